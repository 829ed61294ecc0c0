"""Python reads and writes the command's `model` file."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from evowatt import FeatureSelector, Model
from support import ROOT, SHORT, counts, document, planted

BUDGET = {"evaluations": SHORT[1], "folds": 0, "max_features": 4}
STORED = ROOT / "tests" / "panel" / "format-1"


def run_select(table, path, *options):
    table.to_csv(path, index=False)
    out = path.with_suffix(".run")
    given = ("--target", "y", *SHORT, "--folds", 0, "--max-features", 4, "--out", out)
    return document("select", path, *given, *options)["result"], out


def assert_same(found, model, path, *options):
    wanted = document("apply", model, path, *options)["result"]
    assert [str(value) for value in found.values] == wanted["predictions"]
    order = [wanted["classes"].index(str(label)) for label in found.classes]
    assert np.array_equal(found.probabilities, np.float32(wanted["probabilities"])[:, order])
    return wanted


def test_both_write_the_same_bytes(study, tmp_path):
    study["site"] = np.resize(["north", "south", "east", "south"], len(study))
    options = ("--adjust", "site", "--keep", "colour")
    result, run = run_select(study[:60], tmp_path / "old.csv", *options)
    old, new = study[:60], study[60:][study.columns[::-1]]
    selector = FeatureSelector(keep="colour", **BUDGET)
    selector.fit(old.drop(columns=["y", "site"]), old.y, adjust=old.site).save(tmp_path / "saved")
    assert (tmp_path / "saved").read_bytes() == (run / "model").read_bytes()

    model = Model(run)
    assert (model.selected, model.confounders, model.target) == (result["selected"], ["site"], "y")
    new.to_csv(tmp_path / "new.csv", index=False)
    found = model.apply(new, new.y)
    wanted = assert_same(found, run, tmp_path / "new.csv")
    assert found.scores.accuracy == wanted["scores"]["accuracy"]
    apart = model.apply(pl.read_csv(tmp_path / "new.csv").drop("site"), adjust=new.site.tolist())
    assert np.array_equal(apart.probabilities, found.probabilities)
    with pytest.raises(ValueError, match="X lacks 1 column that the model needs: site"):
        model.apply(new.drop(columns="site"))


@pytest.mark.parametrize("kind", ["knn", "linear"])
def test_a_file_of_format_1_predicts_what_it_did(kind):
    found = Model(STORED / "model").apply(pd.read_csv(STORED / "table.csv"), model=kind)
    wanted = pd.read_csv(STORED / f"{kind}.csv")
    assert found.values.tolist() == wanted.prediction.tolist()
    assert np.allclose(found.probabilities, wanted[[f"p_{label}" for label in found.classes]])


def test_arrays_go_by_position_and_keep_whole_labels(tmp_path):
    values, y = planted(features=10)
    selector = FeatureSelector(**BUDGET).fit(values[:60], y[:60])
    selector.save(tmp_path / "model")
    model = Model(tmp_path / "model")
    found = model.apply(values[60:])
    assert found.values.tolist() == selector.apply(values[60:]).values.tolist()
    np.save(tmp_path / "new.npy", values[60:])
    assert_same(found, tmp_path / "model", tmp_path / "new.npy")
    with pytest.raises(ValueError, match="9 columns without names, and the model's table had 10"):
        model.apply(values[:, 1:])


def test_shared_names_match_by_order_however_they_are_spelt(tmp_path):
    values, y = planted(features=5, informative=1)
    table = pd.DataFrame(values[:, [1, 2, 0, 3]], columns=["TP53", "b", "TP53", "TP53"])
    _, run = run_select(table.assign(y=y), tmp_path / "table.csv")
    FeatureSelector(**BUDGET).fit(table, y).save(tmp_path / "saved")
    assert (tmp_path / "saved").read_bytes() == (run / "model").read_bytes()
    assert "TP53#3" in Model(run).selected
    for new in (table.iloc[:, [1, 0, 2, 3]], pd.read_csv(tmp_path / "table.csv")):
        assert_same(Model(run).apply(new), run, tmp_path / "table.csv")
    with pytest.raises(ValueError, match="cannot be matched by their order"):
        Model(run).apply(pd.read_csv(tmp_path / "table.csv").drop(columns="TP53.2"))


def test_the_runs_codes_for_a_gap_hold(tmp_path):
    values, y = planted(features=6)
    values[::7, :3] = -200
    table = pd.DataFrame(values, columns=list("abcdef")).assign(y=y)
    _, run = run_select(table, tmp_path / "table.csv", "--missing=-200,lost", "--keep", "e")
    assert_same(Model(run).apply(table), run, tmp_path / "table.csv")


def test_a_code_with_a_fraction_holds_in_single_precision(tmp_path):
    values, y = planted(features=6)
    values[::7, :3] = -999.9
    table = pd.DataFrame(values, columns=list("abcdef"))
    options = "--missing=-999.9", "--keep", "a,e"
    _, run = run_select(table.assign(y=y), tmp_path / "table.csv", *options)
    found, expected = (Model(run).apply(table.astype(kind)) for kind in (np.float32, float))
    assert found.probabilities == pytest.approx(expected.probabilities, abs=1e-5)


def test_a_model_of_counts_reads_every_gene(tmp_path):
    values, y = counts()
    table = pd.DataFrame(values).add_prefix("g")
    result, run = run_select(table.assign(y=y), tmp_path / "table.csv")
    model = Model(run)
    assert (model.selected, len(model.features) > 300) == (result["selected"], True)
    assert_same(model.apply(table[table.columns[::-1]]), run, tmp_path / "table.csv")


def test_what_is_no_model_is_refused(tmp_path):
    (tmp_path / "cut").write_bytes((STORED / "model").read_bytes()[:-9])
    with pytest.raises(ValueError, match="damaged or cut short"):
        Model(tmp_path / "cut")
    values, _ = planted(features=6)
    with pytest.raises(ValueError, match="no model to save"):
        FeatureSelector(fitness="kmeans", evaluations=100).fit(values).save(tmp_path / "model")
