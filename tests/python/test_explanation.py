"""Effects, the formula, held-out rows, survival and bands: Python gives what the command does."""

import csv

import numpy as np
import pandas as pd
import pytest
from evowatt import FeatureSelector, Model
from sklearn.pipeline import make_pipeline
from support import document, select, spectra, survival

QUICK = ("--evaluations", 600)


def saved(table, folder):
    table.to_csv(folder / "table.csv", index=False)
    return folder / "table.csv"


def frame(values):
    return pd.DataFrame(values).add_prefix("f")


def bounds(estimate):
    return [estimate, estimate.low, estimate.high]


def assert_same_effects(selector, result):
    for key in "effects", "confirmed_effects":
        assert [
            (own.feature, own.category, own.direction, own.highest_in, *bounds(own.size))
            for own in getattr(selector, f"{key}_")
        ] == [
            (
                *map(own.get, ("feature", "category", "direction", "highest_in", "effect")),
                *own["effect_interval"],
            )
            for own in result[key]
        ]


def test_classes(study, tmp_path):
    options = (
        "--positive",
        "ill",
        "--sensitivity",
        0.9,
        "--keep",
        "colour",
        "--out",
        tmp_path / "run",
    )
    result = select(saved(study, tmp_path), *QUICK, *options)
    y = study.pop("y")
    selector = FeatureSelector(evaluations=600, positive="ill", sensitivity=0.9, keep="colour")
    held_out = selector.fit(study, y).held_out_
    assert_same_effects(selector, result)
    assert (selector.positive_, selector.threshold_) == ("ill", result["threshold"])
    assert held_out.diagnosis.ppv == result["held_out"]["diagnosis"]["ppv"]
    assert held_out.kept_alone.lead == result["held_out"]["kept_alone"]["lead"]
    formula, order = selector.formula_, [*map(result["classes"].index, sorted(set(y)))]
    assert [own.weights.tolist() for own in formula.terms] == [
        [own["weights"][place] for place in order] for own in result["formula"]["terms"]
    ]
    assert "score of cured = " in str(formula) and "[colour = red]" in str(formula)
    with (tmp_path / "run/held_out.csv").open() as file:
        lines = list(csv.DictReader(file))
    rows = held_out.predictions
    assert [*zip(rows.row + 1, rows.prediction, rows.called, rows.probabilities[:, 1])] == [
        (int(own["row"]), own["prediction"], own["called"] == "1", np.float32(own["p_ill"]))
        for own in lines
    ]
    assert (rows.observed == y[rows.row]).all()
    assert len(selector.plot().axes) == 6


def test_survival(tmp_path):
    values, time, event = survival()
    X, (new, new_time, new_event) = frame(values), survival(seed=1)
    table = saved(X.assign(y=time, dead=event), tmp_path)
    result = select(table, *QUICK, "--event", "dead", "--out", tmp_path / "run")
    selector = FeatureSelector(evaluations=600).fit(X, time, event=event)
    held_out = selector.held_out_
    assert_same_effects(selector, result)
    assert selector.search_.task == "survival"
    assert held_out.headline == held_out.concordance == result["held_out"]["concordance"]
    assert (
        held_out.risk_groups.high.steps.tolist()
        == result["held_out"]["risk_groups"]["high"]["steps"]
    )
    assert selector.plot("predictions").get_title() == "Held-out risk groups"

    table = saved(frame(new).assign(y=new_time, dead=new_event), tmp_path)
    applied = document("apply", tmp_path / "run", table)["result"]
    for model in selector, Model(tmp_path / "run"):
        found = model.apply(frame(new), new_time, event=new_event == 1)
        assert found.values.tolist() == applied["predictions"]
        assert found.scores.concordance == applied["scores"]["concordance"]
    with pytest.raises(ValueError, match="give both"):
        selector.apply(frame(new), new_time)
    with pytest.raises(ValueError, match="event holds 2"):
        selector.fit(X, time, event=event + 1)

    records = np.rec.fromarrays([event == 1, time], names="dead,months")
    pipeline = make_pipeline(FeatureSelector(evaluations=600, folds=0)).fit(X, records)
    assert list(pipeline.get_feature_names_out()) == result["selected"]


def test_bands_and_subjects(tmp_path):
    values, y = spectra()
    X, batches = frame(values), [f"b{row // 8}" for row in range(len(y))]
    table = saved(X.assign(y=y, batch=batches), tmp_path)
    result = select(table, *QUICK, "--bands", 6, "--group", "batch")
    selector = FeatureSelector(evaluations=600, bands=6).fit(X, y, batches)
    held_out, expected = selector.held_out_, result["held_out"]
    assert selector.selected_.groups == result["selected_groups"]
    assert (held_out.pls.r2, held_out.rmse) == (expected["pls"]["r2"], expected["rmse"])
    assert held_out.subjects == {own["name"]: own["score"] for own in expected["subjects"]}
    assert selector.spectrum_.tolist() == result["spectrum"]["means"]
    assert len(selector.plot("spectrum").patches) == len(result["selected"])
