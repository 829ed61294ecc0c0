"""A frozen panel on a new cohort."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import document, indices, run, select, write_table

LOGISTIC = LogisticRegression(tol=1e-10, max_iter=10000, class_weight="balanced")
QUICK = ("--evaluations", 600, "--max-features", 4, "--folds", 0)


def cohort(rows, seed):
    values = np.random.default_rng(seed).uniform(size=(rows, 12)).astype(np.float32).astype(float)
    return values, np.where(values[:, 2] + values[:, 5] + 0.5 * values[:, 9] > 1.25, "ill", "well")


def rewrite(path, change):
    rows = list(csv.reader(path.read_text().splitlines()))
    path.write_text("".join(",".join(change(row)) + "\n" for row in rows))
    return path


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    values, y = cohort(120, 0)
    table = write_table(folder / "t.csv", values, y)
    result = select(table, *QUICK, "--model", "knn", "--out", folder / "run")
    return folder / "run", values, y, indices(result["selected"])


@pytest.mark.parametrize(("name", "model"), [("knn", KNeighborsClassifier()), ("linear", LOGISTIC)])
def test_predictions_match_a_pipeline_in_any_order_of_columns(trained, tmp_path, name, model):
    folder, values, y, panel = trained
    new, truth = cohort(1500, 1)
    table = rewrite(write_table(tmp_path / "new.csv", new, truth), lambda row: row[::-1])
    result = document("apply", folder, table, "--model", name)["result"]
    if name == "linear":
        model.C = 1 / json.loads((folder / "result.json").read_text())["result"]["linear_penalty"]
    pipeline = make_pipeline(StandardScaler(), model).fit(values[:, panel], y)
    shares = pipeline.predict_proba(new[:, panel])
    order = np.argsort(result["classes"])
    assert np.array(result["probabilities"])[:, order] == pytest.approx(shares, abs=1e-3)
    assert result["scores"]["accuracy"] == pytest.approx(
        pipeline.score(new[:, panel], truth), abs=1e-3
    )
    assert result["scores"]["auc"] == pytest.approx(roc_auc_score(truth, shares[:, 1]), abs=1e-4)


def test_a_row_is_predicted_alone_as_in_company(trained, tmp_path):
    new, truth = cohort(30, 1)
    whole = document("apply", trained[0], write_table(tmp_path / "all.csv", new, truth))["result"]
    alone = rewrite(write_table(tmp_path / "one.csv", new[7:8], truth[7:8]), lambda row: row[:-1])
    result = document("apply", trained[0], alone)["result"]
    assert (result["probabilities"], result["scores"]) == (whole["probabilities"][7:8], None)


def test_unlabelled_rows_stray_words_and_an_unseen_class(trained, tmp_path):
    new, truth = cohort(30, 1)
    truth = ["", "ILL", "cured", "cured", *truth[4:]]
    table = write_table(
        tmp_path / "new.csv",
        new,
        truth,
        id=[f"=s{i}" for i in range(30)],
        note=[1.5] * 29 + ["oops"],
    )
    done = run("apply", trained[0], table)
    assert (done.returncode, "y = cured (2 rows)" in done.stderr, "on the 29" in done.stderr) == (
        0,
        True,
        True,
    )
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [row["observed"] for row in rows[:3]] == ["", "ill", "cured"]
    assert (len(rows), rows[0]["row"]) == (30, "'=s0")
    assert run("apply", trained[0], table, "--out", tmp_path / "out").returncode == 0
    assert (tmp_path / "out/predictions.csv").read_text() == done.stdout
    assert run("apply", trained[0], table, "--out", tmp_path / "out").returncode == 2


def test_faults_are_named_and_lose_nothing(trained, tmp_path):
    folder, _, _, panel = trained
    table = write_table(tmp_path / "new.csv", *cohort(30, 1))
    before = (folder / "result.json").read_bytes()
    (tmp_path / "cut").write_bytes((folder / "model").read_bytes()[:-9])
    name = f"f{panel[0]}"
    renamed = rewrite(
        write_table(tmp_path / "b.csv", *cohort(30, 1)),
        lambda row: [cell.replace(name, "g") for cell in row],
    )
    worded = rewrite(
        write_table(tmp_path / "c.csv", *cohort(30, 1)),
        lambda row: [cell if cell[0] in "fyiw" else "<0.1" for cell in row],
    )
    for arguments, cause in [
        ((folder, renamed), name),
        ((folder, worded), "line 2"),
        ((tmp_path, table), "holds no model"),
        ((tmp_path / "cut", table), "damaged"),
        ((folder, table, "--out", folder, "--overwrite"), "holds a run"),
        ((folder,), "RUN TABLE"),
    ]:
        done = run("apply", *arguments)
        assert (done.returncode, done.stdout, cause in done.stderr) == (2, "", True), done.stderr
    assert (folder / "result.json").read_bytes() == before


def test_sites_and_categories_are_matched_by_name(tmp_path):
    def table(name, seed, sites):
        values, _ = cohort(150, seed)
        colour = np.array(["red", "green", "blue"])[(np.arange(150) // 3 + seed) % 3]
        y = 1e7 + 4 * values[:, 0] + 2 * (colour == "red")
        site = (np.arange(150) + seed) % 3
        values[:, 0] += 10 * site
        return write_table(tmp_path / name, values, y, colour=colour, site=np.array(sites)[site])

    dates = [20240101, 20240102, 20240103]  # a float32 cannot tell them apart
    select(
        table("t.csv", 0, dates),
        *QUICK,
        "--adjust",
        "site",
        "--model",
        "linear",
        "--out",
        tmp_path / "run",
    )
    assert (
        document("apply", tmp_path / "run", table("new.csv", 1, dates))["result"]["scores"]["r2"]
        > 0.95
    )
    moved = table("moved.csv", 1, [*dates[:2], 20240104])
    done = run("apply", tmp_path / "run", moved)
    assert (done.returncode, "site = 20240104 (50 rows)" in done.stderr) == (2, True)
    moved.write_text(moved.read_text().replace("blue", "pink"))
    unseen = document("apply", tmp_path / "run", moved, "--allow-new-sites")["result"]["unseen"]
    assert [(entry["kind"], entry["value"]) for entry in unseen] == [
        ("category", "pink"),
        ("site", "20240104"),
    ]
    assert (tmp_path / "run/model").stat().st_size < 2000  # a linear model holds no rows
    assert (
        "holds the training rows"
        in run("apply", tmp_path / "run", moved, "--allow-new-sites", "--model", "knn").stderr
    )


def test_arrays_without_names_must_have_the_same_columns(tmp_path):
    (values, _), (new, _) = cohort(100, 0), cohort(50, 1)
    y, truth = values[:, 0] + values[:, 1], new[:, 0] + new[:, 1]
    for name, array in {"x": values, "y": y, "new": new, "truth": truth, "cut": new[:, 1:]}.items():
        np.save(tmp_path / f"{name}.npy", array)
    knn = ("--model", "knn", "--out", "run")
    document("select", "x.npy", "--labels", "y.npy", *QUICK, *knn, cwd=tmp_path)
    expected = (
        make_pipeline(StandardScaler(), KNeighborsRegressor())
        .fit(values[:, :2], y)
        .predict(new[:, :2])
    )
    result = document("apply", "run", "new.npy", cwd=tmp_path)["result"]
    assert (result["predictions"], result["scores"]) == (pytest.approx(list(expected)), None)
    result = document("apply", "run", "new.npy", "--labels", "truth.npy", cwd=tmp_path)["result"]
    assert result["scores"]["r2"] == pytest.approx(r2_score(truth, expected))
    assert "11 columns without names" in run("apply", "run", "cut.npy", cwd=tmp_path).stderr


def test_matlab_variables_serve_as_confounders_and_labels(tmp_path):
    for name, seed in (("t", 0), ("new", 1)):
        values, y = cohort(120, seed)
        site = np.arange(120) % 3
        variables = {"X": values + 5 * site[:, None], "site": site}
        savemat(tmp_path / f"{name}.mat", {**variables, "Y": 1 * (y == "ill")})
    savemat(tmp_path / "bare.mat", variables)
    document("select", "t.mat", "--adjust", "site", *QUICK, "--out", "run", cwd=tmp_path)
    new, bare = (
        document("apply", "run", name, cwd=tmp_path)["result"] for name in ("new.mat", "bare.mat")
    )
    assert new["scores"]["accuracy"] > 0.8
    assert (bare["predictions"], bare["scores"]) == (new["predictions"], None)


def test_the_codes_for_a_gap_are_frozen_too(tmp_path):
    (values, y), (new, truth) = cohort(80, 0), cohort(30, 1)
    values[::9, 2] = new[::3, 2] = -200
    options = ("--missing", -200, "--keep", "f2", "--out", tmp_path / "run")
    select(write_table(tmp_path / "t.csv", values, y), *QUICK, *options)
    coded = write_table(tmp_path / "coded.csv", new, truth)
    new[::3, 2] = np.nan
    blank = write_table(tmp_path / "blank.csv", new, truth)
    first, second = (document("apply", tmp_path / "run", table) for table in (coded, blank))
    assert first["result"] == second["result"]


def test_a_lacking_column_is_not_taken_from_its_twin_in_another_case(tmp_path):
    table = write_table(tmp_path / "t.csv", *cohort(60, 0))
    rewrite(table, lambda row: ["F2" if cell == "f0" else cell for cell in row])
    select(table, *QUICK, "--keep", "F2", "--out", tmp_path / "run")
    assert run("apply", tmp_path / "run", table).returncode == 0
    done = run("apply", tmp_path / "run", rewrite(table, lambda row: row[1:]))
    assert (done.returncode, "F2" in done.stderr) == (2, True)


def test_one_class_has_no_balanced_accuracy(trained, tmp_path):
    new, truth = cohort(40, 1)
    table = write_table(tmp_path / "ill.csv", new[truth == "ill"], truth[truth == "ill"])
    result = document("apply", trained[0], table, "--out", tmp_path / "out")["result"]
    scores = result["scores"]
    assert (scores["balanced_accuracy"], scores["auc"]) == (None, None)
    assert scores["accuracy"] == pytest.approx(np.mean(np.array(result["predictions"]) == "ill"))
    assert "with an accuracy of" in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize("noise", [0.3, 3])
def test_the_interval_of_r2_is_as_wide_as_the_bootstraps(tmp_path, noise):
    random = np.random.default_rng(0)
    values = random.normal(size=(1000, 3))
    y = values[:, 0] + noise * random.normal(size=1000)
    table = write_table(tmp_path / "t.csv", values[:400], y[:400])
    select(table, *QUICK, "--model", "linear", "--out", tmp_path / "run")
    table = write_table(tmp_path / "new.csv", values[400:], y[400:])
    result = document("apply", tmp_path / "run", table)["result"]
    draws = random.integers(600, size=(2000, 600))
    truth, predicted = y[400:][draws], np.array(result["predictions"])[draws]
    scores = 1 - ((truth - predicted) ** 2).mean(axis=1) / truth.var(axis=1)
    assert np.ptp(result["scores"]["r2_interval"]) == pytest.approx(3.92 * scores.std(), rel=0.1)


def test_a_model_of_format_1_opens():
    stored = Path(__file__).with_name("format-1")
    for model in ("knn", "linear"):
        done = run("apply", stored, stored / "table.csv", "--model", model)
        assert done.stdout == (stored / f"{model}.csv").read_text()
