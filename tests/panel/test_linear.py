"""Linear models, the lasso and the clinical measures, against scikit-learn and glmnet."""

import itertools
import shutil
import subprocess

import numpy as np
import pytest
from scipy.stats import zscore
from sklearn.linear_model import LogisticRegressionCV, Ridge, RidgeCV, lasso_path
from sklearn.metrics import confusion_matrix, r2_score, recall_score, roc_auc_score
from sklearn.model_selection import KFold, LeaveOneOut, StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import ROOT, indices, score, select, write_table

QUICK = ("--evaluations", 600, "--max-features", 6)
NEIGHBOURS = make_pipeline(StandardScaler(), KNeighborsClassifier())


def bounded(rows, features, classes, seed=0):
    """No value is wild, and no class rare, so scaling and weights are scikit-learn's."""
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(rows) % classes)
    values = random.uniform(size=(rows, features))
    values[:, :12] += 0.25 * random.uniform(-1, 1, (classes, 12))[y]
    return values.astype(np.float32).astype(float), y


def by_fold(values, y, subsets, model):
    shares = np.empty((len(y), y.max() + 1))
    for (train, test), columns in zip(StratifiedKFold(5).split(values, y), subsets):
        own = values[:, columns]
        shares[test] = model.fit(own[train], y[train]).predict_proba(own[test])
    return shares


def auc(y, shares):
    return np.mean([roc_auc_score(y == label, shares[:, label]) for label in np.unique(y)])


@pytest.mark.parametrize(("rows", "features"), [(150, 20), (60, 301)])
def test_the_measures_match(tmp_path, rows, features):
    values, y = bounded(rows, features, 2)
    result = select(write_table(tmp_path / "t.csv", values, y), *QUICK)
    held_out, order = result["held_out"], list(map(int, result["classes"]))
    subsets = list(map(indices, held_out["selected_by_fold"]))
    everything = by_fold(values, y, [slice(None)] * 5, NEIGHBOURS)
    assert held_out["knn"]["all_features"]["auc"] == pytest.approx(auc(y, everything), abs=1e-3)

    shares, found = by_fold(values, y, subsets, NEIGHBOURS), held_out["knn"]
    predicted = shares.argmax(axis=1)
    assert found["confusion"] == confusion_matrix(y, predicted, labels=order).tolist()
    for label, own in zip(order, found["by_class"]):
        assert own["sensitivity"] == pytest.approx(recall_score(y == label, predicted == label))
        assert own["specificity"] == pytest.approx(recall_score(y != label, predicted != label))
        assert own["auc"] == pytest.approx(roc_auc_score(y == label, shares[:, label]), abs=1e-3)
        assert own["auc_interval"][0] < own["auc"] < own["auc_interval"][1]
        false, true = np.array(own["roc"]).T
        assert np.diff(false) @ (true[1:] + true[:-1]) / 2 == pytest.approx(own["auc"], abs=2e-3)
    rival = found["all_features"]
    assert rival["lead"] == pytest.approx(
        found["selection"]["balanced_accuracy"] - rival["balanced_accuracy"]
    )
    assert rival["headline_lead"] == pytest.approx(
        held_out["balanced_accuracy"] - rival["balanced_accuracy"]
    )


def jaccard(subsets):
    return np.mean(
        [len(a & b) / len(a | b) for a, b in itertools.combinations(map(set, subsets), 2)]
    )


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_lasso_matches_glmnet(tmp_path):
    values, y = bounded(100, 60, 4)
    tables = [tmp_path / str(fold) for fold in range(5)]
    for table, (train, _) in zip(tables, StratifiedKFold(5).split(values, y)):
        np.concatenate([[len(train)], y[train], values[train].T.ravel()]).tofile(table)
    done = subprocess.run(
        ["Rscript", ROOT / "bench/lasso.R", "6", *tables],
        capture_output=True,
        text=True,
        check=False,
    )
    if "no package called" in done.stderr:
        pytest.skip("glmnet is not installed")
    subsets = [list(map(int, line.split())) for line in done.stdout.splitlines()]
    held_out = select(write_table(tmp_path / "t.csv", values, y), *QUICK)["held_out"]
    assert held_out["knn"]["lasso_limit"]["auc"] == pytest.approx(
        auc(y, by_fold(values, y, subsets, NEIGHBOURS)), abs=3e-4
    )


def test_ridge_and_the_gaussian_lasso_match(tmp_path):
    values, _ = bounded(400, 14, 2)
    y = 1e6 + values @ np.linspace(1, 0, 14) + np.random.default_rng(1).normal(0, 0.3, 400)
    held_out = select(write_table(tmp_path / "t.csv", values, y), *QUICK)["held_out"]
    ridge = make_pipeline(StandardScaler(), Ridge())
    assert held_out["linear"]["all_features"]["r2"] == pytest.approx(
        r2_score(y, cross_val_predict(ridge, values, y)), abs=2e-3
    )
    nearest = make_pipeline(StandardScaler(), KNeighborsRegressor())
    predictions, subsets = np.empty_like(y), []
    for train, test in KFold(5).split(values):
        path = lasso_path(zscore(values[train]), y[train] - y[train].mean())[1].T
        subsets.append(
            np.argsort(-abs(next(step for step in path if np.count_nonzero(step) > 6)))[:6]
        )
        own = values[:, subsets[-1]]
        predictions[test] = nearest.fit(own[train], y[train]).predict(own[test])
    assert held_out["knn"]["lasso_limit"]["r2"] == pytest.approx(r2_score(y, predictions), abs=1e-4)
    assert held_out["overlap"] == pytest.approx(jaccard(held_out["selected_by_fold"]))
    assert any("The headline loses to all features" in line for line in held_out["verdict"])


def test_ridge_is_tuned_where_features_are_as_many_as_rows(tmp_path):
    values, _ = bounded(100, 80, 2)
    y = values.sum(axis=1) + np.random.default_rng(1).normal(0, 2, 100)
    found = select(write_table(tmp_path / "t.csv", values, y), *QUICK)["held_out"]["linear"]
    tuned = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-2, 4, 13)))
    assert found["all_features"]["r2"] > r2_score(y, cross_val_predict(tuned, values, y)) - 0.1


def test_logistic_regression_on_a_wide_table_is_as_good_as_a_tuned_one(tmp_path):
    values, y = bounded(90, 400, 3)
    values[:, 12:120] += 0.12 * np.random.default_rng(1).uniform(-1, 1, (3, 108))[y]
    found = select(write_table(tmp_path / "t.csv", values, y), *QUICK)["held_out"]
    tuned = make_pipeline(
        StandardScaler(), LogisticRegressionCV(Cs=4, cv=3, scoring="neg_log_loss")
    )
    expected = auc(y, by_fold(values, y, [slice(None)] * 5, tuned))
    assert expected > 0.85
    for model in ("linear", "blend"):
        assert found[model]["all_features"]["auc"] == pytest.approx(expected, abs=0.03)


def test_the_linear_fitness_is_leave_one_out_ridge(tmp_path):
    values, labels = bounded(40, 20, 3)
    y, subsets = values[:, 0] + values[:, 1] ** 2, [[0], range(3), range(20)]
    expected = [
        1 - r2_score(y, cross_val_predict(Ridge(), zscore(values[:, own]), y, cv=LeaveOneOut()))
        for own in subsets
    ]
    table = write_table(tmp_path / "t.csv", values, y)
    assert score(table, subsets, "--fitness", "linear") == pytest.approx(expected, abs=1e-4)
    truth = np.eye(3)[labels]
    fitted = cross_val_predict(Ridge(4), zscore(values), truth, cv=LeaveOneOut())
    lead = (fitted * truth).sum(axis=1) - (fitted - 9 * truth).max(axis=1)
    losses = 1 / (1 + np.exp(4 * np.sqrt(1.5) * lead))
    table = write_table(tmp_path / "t.csv", values, labels)
    assert score(table, [range(20)], "--fitness", "linear") == pytest.approx(
        [np.average(losses, weights=1 / np.bincount(labels)[labels])], abs=1e-4
    )


def test_a_linear_model_takes_the_feature_that_only_cancels_noise(tmp_path):
    random = np.random.default_rng(0)
    values, y = random.normal(size=(200, 60)), np.arange(200) % 2
    values[:, 7] = 3 * values[:, 31] + 2 * y + 0.3 * values[:, 7]
    result = select(write_table(tmp_path / "t.csv", values, y), *QUICK, "--model", "linear")
    held_out = result["held_out"]
    assert (result["fitness"], result["model"]) == ("ridge", "linear")
    assert {member["name"] for member in result["panel"][:2]} == {"f7", "f31"}
    assert held_out["accuracy"] == held_out["linear"]["selection"]["accuracy"] > 0.9
