"""Effects, the formula, held-out rows and spectra, against scikit-learn and SciPy."""

import csv

import numpy as np
import pytest
from scipy.special import expit, softmax
from scipy.stats import pearsonr, ttest_ind
from sklearn import metrics
from sklearn.cross_decomposition import PLSRegression
from support import counts, document, planted, run, select, spectra, write_table

QUICK = ("--evaluations", 600, "--max-features", 6)


def read(path):
    with path.open() as file:
        rows = list(csv.DictReader(file))
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def selected(folder, values, y, *options, **more):
    table = write_table(folder / "t.csv", values, y, **more)
    return select(table, *QUICK, *options, "--out", folder / "run")


def clinic(rows=150, seed=0):
    """A third is ill. f0 is up in them, and f1 down."""
    random = np.random.default_rng(seed)
    ill, values = random.permutation(rows) % 3 == 0, random.normal(size=(rows, 15))
    values[:, :2] += ill[:, None] * [1.3, -1.1]
    return (100 + 7 * values).round(2), np.where(ill, "ill", "control")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, (values, y) = tmp_path_factory.mktemp("study"), clinic()
    options = ("--repeats", 2, "--prevalence", 0.02)
    return selected(folder, values, y, *options), folder / "run", values, y


def test_effects_are_cohens_d_with_the_class_means(study):
    result, folder, values, y = study
    table = read(folder / "panel.csv")
    assert result["positive"] == "ill" and {"f0", "f1"} <= set(table["name"])
    for place, own in enumerate(result["panel"]):
        column = values[:, int(own["name"][1:])]
        d = ttest_ind(column[y == "ill"], column[y != "ill"])[0] * np.sqrt(1 / 50 + 1 / 100)
        reach = 1.96 * np.sqrt(1 / 50 + 1 / 100 + d * d / 300)
        expected = [d, d - reach, d + reach]
        assert [own["effect"], *own["effect_interval"]] == pytest.approx(expected, abs=1e-4)
        assert (own["direction"], own["highest_in"]) == (
            ("up", "ill") if d > 0 else ("down", "control")
        )
        means = [column[y == name].mean() for name in result["classes"]]
        assert own["means"] == pytest.approx(means)
        assert float(table["mean_ill"][place]) == pytest.approx(column[y == "ill"].mean())
        assert float(table["effect"][place]) == pytest.approx(d, 1e-3)
        assert table["direction"][place] == own["direction"]


def test_held_out_rows_give_the_scores_back(study):
    result, folder, _, y = study
    rows, held_out = read(folder / "held_out.csv"), result["held_out"]
    assert list(rows)[:5] == ["row", "repeat", "fold", "observed", "prediction"]
    assert list(rows["observed"]) == list(y[rows["row"].astype(int) - 1])
    truth, called, chance = (
        rows["observed"] == "ill",
        rows["prediction"] == "ill",
        rows["p_ill"].astype(float),
    )
    first = rows["repeat"] == "1"
    assert held_out["accuracy"] == pytest.approx(metrics.accuracy_score(truth, called))
    assert held_out["balanced_accuracy"] == pytest.approx(
        metrics.balanced_accuracy_score(truth, called)
    )
    areas = [metrics.roc_auc_score(truth[own], chance[own]) for own in (first, ~first)]
    assert held_out["auc"] == pytest.approx(np.mean(areas))
    model = held_out[result["model"]]
    matrix = metrics.confusion_matrix(
        rows["observed"][first], rows["prediction"][first], labels=result["classes"]
    )
    assert model["confusion"] == matrix.tolist() and matrix.sum() == len(y)
    own = model["by_class"][result["classes"].index("ill")]
    assert own["precision"] == pytest.approx(metrics.precision_score(truth, called))
    assert own["average_precision"] == pytest.approx(metrics.average_precision_score(truth, chance))

    test, found, false = held_out["diagnosis"], called[truth].mean(), called[~truth].mean()
    assert test["ppv"] == pytest.approx(0.02 * found / (0.02 * found + 0.98 * false))
    assert test["npv"] == pytest.approx(
        0.98 * (1 - false) / (0.98 * (1 - false) + 0.02 * (1 - found))
    )
    moved = chance[first] / (chance[first] + 2 * (1 - chance[first]))
    assert test["brier"] == pytest.approx(metrics.brier_score_loss(truth[first], moved), 1e-5)
    bins = np.argsort(moved).reshape(6, 25)
    assert [own["observed"] for own in test["calibration"]] == pytest.approx(
        truth[first][bins].mean(1)
    )


def test_rows_keep_their_numbers_when_others_are_left_out(tmp_path):
    values, y = clinic(60)
    y[[0, 7]] = ""
    selected(tmp_path, values, y)
    rows = read(tmp_path / "run/held_out.csv")
    assert sorted(rows["row"].astype(int)) == [row + 1 for row in range(60) if y[row]]


@pytest.mark.parametrize("aim", ["sensitivity", "specificity"])
def test_a_threshold_from_training_rows_holds_on_new_ones(tmp_path, aim):
    result = selected(tmp_path, *clinic(450), f"--{aim}", 0.95)
    rows = read(tmp_path / "run/held_out.csv")
    side = (rows["observed"] == "ill") == (aim == "sensitivity")
    reached = ((rows["called"] == "1") == (rows["observed"] == "ill"))[side].mean()
    assert result["held_out"]["diagnosis"][aim] == pytest.approx(reached)
    assert 0.9 < reached < 0.99 and (rows["prediction"] == rows["observed"])[side].mean() < 0.88
    values, y = clinic(900, seed=1)
    new = document("apply", tmp_path / "run", write_table(tmp_path / "n.csv", values, y))["result"]
    called = np.array(new["probabilities"])[:, new["classes"].index("ill")] >= result["threshold"]
    assert 0.9 < (called == (y == "ill"))[(y == "ill") == (aim == "sensitivity")].mean() < 0.99


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (("--positive", "dead"), "has the classes"),
        (("--sensitivity", 0.9, "--specificity", 0.9), "give one"),
        (("--prevalence", 1), "between 0 and 1"),
        (("--prevalence", 0), "between 0 and 1"),
        (("--bands", 16), "from 2 to the table's 15"),
        (("--bands", 3, "--feature-pattern", "f."), "takes no others"),
    ],
)
def test_options_that_make_no_sense_are_refused(study, options, complaint):
    done = run("select", study[1].parent / "t.csv", "--target", "y", *options)
    assert done.returncode == 2 and complaint in done.stderr


def test_naming_the_other_class_turns_the_directions(study):
    turned = select(study[1].parent / "t.csv", *QUICK, "--folds", 0, "--positive", "control")
    assert [-own["effect"] for own in turned["panel"]] == pytest.approx(
        [own["effect"] for own in study[0]["panel"]]
    )


def by_hand(folder, table, added=None):
    """The scores of formula.csv, as docs/results.md tells a reader to work them out."""
    formula, cells = read(folder / "formula.csv"), read(table)
    weights = np.array([formula[name] for name in formula if name.startswith("weight")], float).T
    values = [np.ones(len(cells["y"]))]
    numbers = {
        name: np.array([cell or "nan" for cell in own], float)
        for name, own in cells.items()
        if name[0] == "f"
    }
    whole = np.array(list(numbers.values()))
    steps = {
        "": lambda value: value,
        "log": lambda value: np.log2(np.maximum(value, 1e-300)),
        "cpm": lambda value: np.log2(1e6 * value / whole.sum(0) + added),
        "snv": lambda value: (value - whole.mean(0)) / whole.std(0, ddof=1),
    }
    for place, name in enumerate(formula["feature"][1:], 1):
        if category := formula["category"][place]:
            value = np.where(cells[name] == "", np.nan, cells[name] == category)
        else:
            value = steps[formula["transform"][place]](numbers[name])
        low, high = float(formula["low"][place] or "-inf"), float(formula["high"][place] or "inf")
        values.append(
            np.nan_to_num(np.clip(value, low, high), nan=float(formula["missing"][place]))
        )
    return np.transpose(values) @ weights


@pytest.mark.parametrize("kind", ["two", "three", "number", "survival", "log", "cpm", "snv"])
def test_the_formula_gives_the_linear_models_predictions(tmp_path, kind):
    values, y = planted(rows=90, features=20, classes=3 if kind == "three" else 2, shift=1)
    options, more = ["--folds", 0, "--keep", "f0,f1"], {}
    if kind in ("log", "cpm", "snv"):
        values, y = counts(rows=90, genes=100, ratio=1, level=1)
        options += ["--transform", kind]
    else:
        values = 50 + 3 * values
        values[3, 0], values[[4, 9], 1] = 5000, np.nan
        more["colour"] = np.array(["red", "green", "blue", ""])[(y + np.arange(90) % 7 // 3) % 4]
        options[-1] += ",colour"
    if kind in ("number", "survival"):
        y = 100 + 10 * y + values[:, 5]
    if kind == "survival":
        more["dead"] = np.arange(90) % 4 > 0
        options += ["--event", "dead"]
    result = selected(tmp_path, np.where(np.isnan(values), None, values), y, *options, **more)
    applied = document("apply", tmp_path / "run", tmp_path / "t.csv", "--model", "linear")["result"]
    scores = by_hand(tmp_path / "run", tmp_path / "t.csv", result["formula"]["added_cpm"])
    if kind in ("number", "survival"):
        assert scores[:, 0] == pytest.approx(applied["predictions"], abs=1e-3)
    elif kind == "three":
        assert softmax(scores, 1) == pytest.approx(np.array(applied["probabilities"]), abs=1e-4)
    else:
        expected = np.array(applied["probabilities"])[:, applied["classes"].index("1")]
        assert expit(scores[:, 0]) == pytest.approx(expected, abs=1e-4) and expected.std() > 1e-3


def test_a_number_has_correlations_errors_and_scores_by_subject(tmp_path):
    values, _ = planted(rows=120, features=10, shift=0)
    y = 30 + 2 * values[:, 0] - values[:, 1] + np.random.default_rng(1).normal(size=120)
    subjects = [f"s{row // 6}" for row in range(120)]
    result = selected(tmp_path, values, y, "--group", "subject", subject=subjects)
    rows, held_out = read(tmp_path / "run/held_out.csv"), result["held_out"]
    truth, predicted = rows["observed"].astype(float), rows["prediction"].astype(float)
    assert held_out["r2"] == pytest.approx(metrics.r2_score(truth, predicted))
    assert held_out["rmse"] == pytest.approx(metrics.mean_squared_error(truth, predicted) ** 0.5)
    assert held_out["bias"] == pytest.approx((predicted - truth).mean())
    assert len(held_out["subjects"]) == 20
    for own in held_out["subjects"]:
        misses = (predicted - truth)[rows["group"] == own["name"]]
        assert (own["rows"], own["score"]) == (6, pytest.approx((misses**2).mean() ** 0.5))
    for own in result["panel"]:
        found = pearsonr(values[:, int(own["name"][1:])], y)
        low, high = found.confidence_interval()
        assert own["effect"] == pytest.approx(found[0], abs=1e-5)
        assert own["effect_interval"][0] < low + 1e-5 and own["effect_interval"][1] > high - 1e-5


def test_subjects_are_scored_by_their_mean_probabilities(tmp_path):
    values, y = planted(rows=120, features=10, shift=0.6)
    order = np.argsort(y, kind="stable")
    subjects = [f"s{row // 5}" for row in range(120)]
    result = selected(tmp_path, values[order], y[order], "--group", "subject", subject=subjects)
    rows = read(tmp_path / "run/held_out.csv")
    each = [rows["group"] == name for name in sorted(set(subjects))]
    truth = [rows["observed"][own][0] == "1" for own in each]
    means = np.array([rows["p_1"][own].astype(float).mean() for own in each])
    found = result["held_out"]["by_subject"]
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(truth, means > 0.5))
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(truth, means))
    assert "s11" not in (tmp_path / "run/report.html").read_text().split("<body>")[1]


def test_kept_features_are_scored_alone(tmp_path):
    values, y = clinic()
    both = selected(tmp_path, values, y, "--keep", "f1", "--model", "knn")["held_out"]
    alone = select(tmp_path / "t.csv", "--keep", "f1", "--model", "knn", "--max-features", 1)
    kept = both["kept_alone"]
    assert kept["balanced_accuracy"] == alone["held_out"]["balanced_accuracy"]
    assert kept["lead"] == pytest.approx(both["balanced_accuracy"] - kept["balanced_accuracy"])
    assert any("the kept features alone" in line for line in both["verdict"])


def test_the_smallest_panel_is_the_first_within_a_standard_error(tmp_path):
    result = selected(tmp_path, *planted(rows=100, features=30, informative=8, shift=1.5))
    held_out = result["held_out"]
    least = (held_out["balanced_accuracy"] + held_out["balanced_accuracy_interval"][0]) / 2
    first = next(own for own in held_out["by_size"] if own["balanced_accuracy"] >= least)
    assert held_out["smallest"]["size"] == first["size"] < len(result["selected"])
    assert held_out["smallest"]["features"] in [own["features"] for own in result["front"]]


def test_bands_are_contiguous_and_stand_beside_pls(tmp_path):
    values, y = spectra()
    result = selected(tmp_path, values, y, "--bands", 6, "--max-features", 1)
    assert result["selected_groups"] == ["f40 to f59"]
    assert result["selected"] == [f"f{i}" for i in range(40, 60)]
    assert result["spectrum"]["means"] == pytest.approx(values.mean(0), abs=1e-6)
    rows = read(tmp_path / "run/held_out.csv")
    fold_of, scores = rows["fold"][np.argsort(rows["row"].astype(int))], []
    for components in range(2, 10):
        predicted = np.empty(len(y))
        for test in (fold_of == fold for fold in set(fold_of)):
            model = PLSRegression(components).fit(values[~test], y[~test])
            predicted[test] = model.predict(values[test]).ravel()
        scores.append(metrics.r2_score(y, predicted))
    assert result["held_out"]["pls"]["r2"] == pytest.approx(max(scores), abs=0.01)
    assert "The selection on the mean spectrum" in (tmp_path / "run/report.html").read_text()
