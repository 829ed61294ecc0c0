"""Scores against scikit-learn and plain NumPy."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import binomtest, zscore
from sklearn.cluster import KMeans
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.metrics import accuracy_score, balanced_accuracy_score, r2_score
from sklearn.model_selection import KFold, LeaveOneGroupOut, StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import indices, planted, score, select, write_table

SUBSETS = [[0], [7], [0, 1], range(5), range(8), range(9), range(3, 40), range(100)]


def bounded(rows, features=100, seed=0):
    """No value is wild, so the scaling is a plain z-score."""
    return np.random.default_rng(seed).uniform(size=(rows, features))


@pytest.mark.parametrize(("rows", "neighbours"), [(17, 5), (62, 5), (700, 5), (130, 1), (130, 9)])
def test_error_is_leave_one_out_knn(tmp_path, rows, neighbours):
    values, y = planted(rows, shift=1, seed=rows)
    values[3, 1] = 500  # the textbook error rate does not tame it
    table = write_table(tmp_path / "t.csv", values, y)
    expected = []
    for subset in SUBSETS:
        model = KNeighborsClassifier(neighbours).fit(zscore(values[:, subset]), y)
        expected.append(np.mean(y[model.kneighbors()[1]].mean(axis=1).round() != y))
    found = score(table, SUBSETS, "--fitness", "error", "--neighbours", neighbours)
    assert found == pytest.approx(expected, abs=1e-12)


def test_a_tied_vote_goes_to_the_nearest_row(tmp_path):
    values, y = planted(150, classes=7, shift=0.5)
    expected = []
    for subset in SUBSETS:
        near = y[KNeighborsClassifier(5).fit(zscore(values[:, subset]), y).kneighbors()[1]]
        expected.append(np.mean([row[np.bincount(row)[row].argmax()] for row in near] != y))
    table = write_table(tmp_path / "t.csv", values, y)
    assert score(table, SUBSETS, "--fitness", "error") == pytest.approx(expected, abs=1e-12)


def test_no_neighbour_comes_from_the_own_group(tmp_path):
    values, y = planted(90, shift=1)
    groups = np.arange(90) % 11
    expected = [
        np.mean(
            cross_val_predict(
                KNeighborsClassifier(),
                zscore(values[:, subset]),
                y,
                groups=groups,
                cv=LeaveOneGroupOut(),
            )
            != y
        )
        for subset in SUBSETS
    ]
    table = write_table(tmp_path / "t.csv", values, y, subject=groups)
    assert score(table, SUBSETS, "--fitness", "error", "--group", "subject") == pytest.approx(
        expected
    )


def test_regression_is_unexplained_variance(tmp_path):
    values = bounded(120)
    y = 1e9 + values[:, 0] + values[:, 1] ** 2
    expected = []
    for subset in SUBSETS:
        near = KNeighborsRegressor(5).fit(zscore(values[:, subset]), y).kneighbors()[1]
        expected.append(1 - r2_score(y, y[near].mean(axis=1)))
    table = write_table(tmp_path / "t.csv", values, y)
    assert score(table, SUBSETS) == pytest.approx(expected, abs=1e-4)


def margin(values, y):
    features = values.shape[1]
    distances = cdist(values, values, "sqeuclidean") + np.diag(np.full(len(y), np.inf))
    losses = []
    for row, label in zip(distances, y):
        own, other = np.sort(row[y == label])[:-1][:3], np.sort(row[y != label])[:3]
        a, b = own.mean() if len(own) else features, other[: max(1, len(own))].mean()
        scale = min(np.sqrt(a + b + 0.02 * features), (a + b + 1e-6 * features**2) * 2 / 3)
        losses.append(1 / (1 + np.exp((b - a) / scale)))
    return np.average(losses, weights=1 / np.maximum(np.bincount(y), 5)[y])


def test_margin_follows_its_definition_with_rare_classes(tmp_path):
    values = bounded(75)
    y = np.random.default_rng(0).permutation([0] * 50 + [1] * 19 + [2] * 3 + [3] * 2 + [4])
    table = write_table(tmp_path / "t.csv", values, y)
    expected = [margin(zscore(values[:, subset]), y) for subset in SUBSETS]
    assert score(table, SUBSETS) == pytest.approx(expected, abs=1e-5)


def test_kmeans_objectives(tmp_path):
    values = bounded(100, 30) + 3 * (np.arange(100)[:, None] % 2)
    subsets = [[0], range(4), range(30)]
    table = write_table(tmp_path / "t.csv", values, np.arange(100) % 2)
    for subset, found in zip(
        subsets, score(table, subsets, "--fitness", "kmeans", "--clusters", 2)
    ):
        scaled = zscore(values[:, subset])
        centres = KMeans(2, n_init=3, random_state=0).fit(scaled).cluster_centers_
        expected = [cdist(scaled, centres).min(axis=1).sum(), pdist(centres).sum()]
        assert found == pytest.approx(expected, rel=1e-4)


def held_out_predictions(values, y, folds, subsets, model):
    predictions = np.empty_like(y)
    for (train, test), names in zip(folds.split(values, y), subsets):
        columns = values[:, indices(names)]
        pipeline = make_pipeline(SimpleImputer(), model).fit(columns[train], y[train])
        predictions[test] = pipeline.predict(columns[test])
    return predictions


@pytest.mark.parametrize("rows", [83, 3000])
def test_held_out_classes_match_a_pipeline(tmp_path, rows):
    values = bounded(rows, 70)
    y = (values[:, 0] + values[:, 1] + 0.3 * values[:, 2] > 1.3).astype(int)
    table = write_table(tmp_path / "t.csv", values, y)
    held_out = select(table, "--sample", 100, "--max-features", 8, "--model", "knn")["held_out"]
    folds, model = StratifiedKFold(5), make_pipeline(StandardScaler(), KNeighborsClassifier())

    predictions = held_out_predictions(values, y, folds, held_out["selected_by_fold"], model)
    assert held_out["accuracy"] == pytest.approx(accuracy_score(y, predictions))
    assert held_out["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(y, predictions))
    worth = rows / 1.5  # folds share training rows
    hits = round(held_out["accuracy"] * worth)
    wilson = binomtest(hits, round(worth)).proportion_ci(method="wilson")
    assert held_out["accuracy_interval"] == pytest.approx(list(wilson), abs=0.02)

    predictions = cross_val_predict(model, values, y, cv=folds)
    assert held_out["knn"]["all_features"]["accuracy"] == pytest.approx(
        accuracy_score(y, predictions)
    )
    predictions = cross_val_predict(
        make_pipeline(SelectKBest(f_classif, k=7), model), values, y, cv=folds
    )
    assert held_out["by_size"][6]["anova"]["accuracy"] == pytest.approx(
        accuracy_score(y, predictions)
    )


def test_held_out_regression_matches_a_pipeline(tmp_path):
    values = bounded(150, 40)
    y = np.sin(3 * values[:, 0]) + values[:, 1]
    result = select(write_table(tmp_path / "t.csv", values, y), "--model", "knn")
    assert result["selected"] == ["f0", "f1"]
    held_out, model = result["held_out"], make_pipeline(StandardScaler(), KNeighborsRegressor())
    predictions = held_out_predictions(values, y, KFold(5), held_out["selected_by_fold"], model)
    assert held_out["r2"] == pytest.approx(r2_score(y, predictions))
    predictions = cross_val_predict(make_pipeline(SelectKBest(f_regression, k=3), model), values, y)
    assert held_out["by_size"][2]["anova"]["r2"] == pytest.approx(r2_score(y, predictions))


def test_gaps_are_filled_from_training_rows(tmp_path):
    values = bounded(100, 12)
    values[:20] += 0.4  # the first fold would move the means
    y = np.arange(100) % 2
    values[np.random.default_rng(1).random(values.shape) < 0.2] = np.nan
    result = select(write_table(tmp_path / "t.csv", values, y))
    assert result["rows"] == 100
    model = make_pipeline(StandardScaler(), SimpleImputer(), KNeighborsClassifier())
    expected = accuracy_score(y, cross_val_predict(model, values, y, cv=StratifiedKFold(5)))
    assert result["held_out"]["knn"]["all_features"]["accuracy"] == pytest.approx(expected)
