"""The default run: the ridge search, its turn to neighbours, and the blend."""

import json

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import zscore
from sklearn.datasets import make_friedman1
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from support import document, indices, planted, run, write_table


def select(folder, values, y, *arguments, **more):
    table = write_table(folder / "t.csv", values, y, **more)
    return document("select", table, "--target", "y", *arguments)["result"]


def fit_and_apply(folder, values, y, new, *arguments):
    """The selection, and its predictions for the new rows."""
    result = select(folder, values, y, "--folds", 0, "--out", folder / "run", *arguments)
    table = write_table(folder / "new.csv", new, np.resize(y, len(new)))
    return result, document("apply", folder / "run", table)["result"]


def probability_of_1(applied):
    return np.array(applied["probabilities"])[:, applied["classes"].index("1")]


def xor(rows, features, seed=0, order=2):
    values = np.random.default_rng(seed).normal(size=(rows, features)).astype(np.float32)
    return values.astype(float), (values[:, 3 : 3 + order].prod(axis=1) > 0).astype(int)


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_the_ridge_fitness_is_the_least_penalised_error(tmp_path, classes):
    random = np.random.default_rng(0)
    values = random.uniform(size=(150, 30)).astype(np.float32).astype(float)
    signal = values[:, :8].sum(axis=1) + random.uniform(size=150)
    y = (
        np.digitize(signal, np.quantile(signal, [0.2, 0.5, 0.9][: classes - 1]))
        if classes
        else signal
    )
    result = select(tmp_path, values, y, "--folds", 0, "--fitness", "ridge")
    coded = np.eye(classes)[y] if classes else y[:, None]
    weights = 1 / np.bincount(y)[y] / classes if classes else np.full(150, 1 / 150)
    coded = coded - weights @ coded
    coded /= np.sqrt(weights @ (coded**2).sum(axis=1))
    penalty = result["search"]["penalty"]
    for point in result["front"]:
        own = zscore(values[:, indices(point["features"])])
        ridge = Ridge(penalty).fit(own, coded, weights)
        misses = ((ridge.predict(own).reshape(coded.shape) - coded) ** 2).sum(axis=1)
        loss = weights @ misses + penalty * (ridge.coef_**2).sum()
        assert point["search_loss"] == pytest.approx(loss, abs=2e-5)


def test_the_blend_is_lda_where_that_is_right(tmp_path):
    def draw(rows, seed):
        random = np.random.default_rng(seed)
        y = (random.uniform(size=rows) < 0.2).astype(int)
        values = random.normal(size=(rows, 3)) @ [[1, 0.8, 0], [0, 0.6, 0.5], [0, 0, 1]]
        return values + y[:, None] * [1.2, 0.2, 0.8], y

    (values, y), (new, _) = draw(3000, 0), draw(500, 1)
    _, applied = fit_and_apply(tmp_path, values, y, new, "--keep", "f*")
    expected = LinearDiscriminantAnalysis(priors=[0.5, 0.5]).fit(values, y).predict_proba(new)
    assert abs(probability_of_1(applied) - expected[:, 1]).mean() < 0.03


@pytest.mark.parametrize(("informative", "shift"), [(0, 0), (30, 0.4), (3, 1.0)])
def test_probabilities_are_calibrated_after_a_choice_among_many(tmp_path, informative, shift):
    values, y = planted(1150, 600, informative, shift=shift)
    _, applied = fit_and_apply(tmp_path, values[:150], y[:150], values[150:])
    odds = logit(probability_of_1(applied).clip(1e-6, 1 - 1e-6)) * (2 * y[150:] - 1)
    losses = [-np.log(expit(factor * odds)).mean() for factor in np.linspace(0, 3, 31)]
    assert losses[10] < min(losses) + 0.03


def test_a_rare_class_is_found_as_often_as_a_common_one(tmp_path):
    values, _ = planted(500, 100, informative=0)
    y = (np.arange(500) % 8 == 0).astype(int)
    values[:, :4] += 0.8 * y[:, None]
    by_class = select(tmp_path, values, y)["held_out"]["blend"]["by_class"]
    assert min(own["sensitivity"] for own in by_class) > 0.68


def test_skewed_features_score_as_normal_ones_do(tmp_path):
    values, y = planted(200, 10, informative=10, shift=0.6)
    plain = select(tmp_path, values, y, "--keep", "f*")["held_out"]
    skewed = select(tmp_path, np.exp(2.5 * values), y, "--keep", "f*")["held_out"]
    assert skewed["auc"] == pytest.approx(plain["auc"], abs=0.015)
    assert skewed["auc"] > skewed["linear"]["selection"]["auc"] + 0.02


@pytest.mark.parametrize("model", ["blend", "linear"])
@pytest.mark.parametrize("number", [False, True])
def test_differences_under_a_large_baseline_are_found(tmp_path, model, number):
    random = np.random.default_rng(0)
    y = random.uniform(0, 2, 90) if number else np.arange(90) % 3
    wave = np.linspace(0, 1, 120)
    values = random.normal(size=(90, 1)) + random.normal(size=(90, 1)) * wave / 5
    values += 0.03 * y[:, None] * np.exp(-(((wave - 0.4) / 0.03) ** 2))
    values += 0.002 * random.normal(size=values.shape)
    held_out = select(tmp_path, values, y, "--max-features", 4, "--model", model)["held_out"]
    assert held_out["r2" if number else "balanced_accuracy"] > 0.95


@pytest.mark.parametrize(
    ("rows", "features", "order"), [(150, 1500, 2), (600, 900, 2), (900, 20, 3)]
)
def test_features_that_matter_only_together_are_found(tmp_path, rows, features, order):
    result = select(tmp_path, *xor(rows, features, order=order))
    assert (result["fitness"], indices(result["selected"])) == ("margin", [3, 4, 5][:order])
    assert result["held_out"]["balanced_accuracy"] > 0.85


@pytest.mark.parametrize("shape", ["wave", "stripes"])
def test_a_single_feature_with_a_curved_effect_is_found_and_fitted(tmp_path, shape):
    random = np.random.default_rng(0)
    values = random.uniform(-1, 1, (600, 100))
    y = np.cos(9 * values[:, 7]) if shape == "wave" else np.floor(3 * values[:, 7]) % 2
    result = select(tmp_path, values, y + 0.05 * random.normal(size=600))
    assert (result["selected"], result["held_out"]["r2"] > 0.9) == (["f7"], True)


def test_a_feature_that_explains_all_stands_alone(tmp_path):
    values, _ = planted(120, 30, informative=0)
    y = 3 * values[:, 4] + np.random.default_rng(1).normal(0, 0.02, 120)
    assert select(tmp_path, values, y, "--folds", 0)["selected"] == ["f4"]


def test_over_a_hundred_classes_of_two_rows_are_told_apart(tmp_path):
    random = np.random.default_rng(0)
    values = np.tile(random.normal(size=(110, 8)), (2, 1)) + 0.02 * random.normal(size=(220, 8))
    y = [f"c{row % 110}" for row in range(220)]
    assert select(tmp_path, values, y, "--evaluations", 600)["held_out"]["accuracy"] > 0.95


def test_weak_additive_signal_keeps_the_ridge_search(tmp_path):
    for seed in range(8):
        values, y = planted(60 + 10 * seed, 800, informative=10, shift=0.9, seed=seed)
        assert select(tmp_path, values, y, "--folds", 0)["fitness"] == "ridge"


def test_the_gaussian_process_is_near_an_exact_one(tmp_path):
    values, y = make_friedman1(1100, 20, noise=0.5, random_state=0)
    result, applied = fit_and_apply(tmp_path, values[:600], y[:600], values[600:])
    assert indices(result["selected"]) == [0, 1, 2, 3, 4]
    own = zscore(values[:, :5])
    exact = GaussianProcessRegressor(RBF(2.5**0.5) + DotProduct(), alpha=0.01, optimizer=None)
    expected = r2_score(y[600:], exact.fit(own[:600], y[:600]).predict(own[600:]))
    assert r2_score(y[600:], applied["predictions"]) > expected - 0.03 > 0.9


def stored_floats(folder):
    data = (folder / "run" / "model").read_bytes()
    views = [np.frombuffer(data, np.float32, (len(data) - at) // 4, at) for at in range(4)]
    return np.concatenate([view[np.isfinite(view)] for view in views])


@pytest.mark.parametrize("target", ["classes", "number", "many classes", "copies"])
def test_the_default_model_holds_no_training_row(tmp_path, target):
    random = np.random.default_rng(0)
    values = random.uniform(-1, 1, (420, 2)).astype(np.float32).astype(float)
    if target == "copies":
        values = np.tile(values[:140], (3, 1))
    y = {
        "copies": (values.prod(axis=1) > 0).astype(int),
        "classes": (values.prod(axis=1) > 0).astype(int),
        "number": values.prod(axis=1),
        "many classes": [f"c{int(6 * a + 6)}-{int(6 * b + 6)}" for a, b in values],
    }[target]
    found = {}
    for model in ("knn", "auto"):
        arguments = ("--keep", "f*", "--model", model, "--overwrite", "--min-class-rows", 1)
        _, applied = fit_and_apply(tmp_path, values, y, values + 1e-3, *arguments)
        assert applied["scores"]["r2" if target == "number" else "accuracy"] > 0.5
        close = np.isclose(zscore(values)[..., None], stored_floats(tmp_path), rtol=0, atol=1e-6)
        found[model] = close.any(axis=2).all(axis=1).sum()
    assert found == {"knn": 420, "auto": 0}
    refusal = run("apply", tmp_path / "run", tmp_path / "new.csv", "--model", "knn")
    assert (refusal.returncode, "select again with --model knn" in refusal.stderr) == (2, True)


def test_a_text_feature_is_taken_whole_and_only_on_merit(tmp_path):
    random = np.random.default_rng(0)
    values, y = planted(300, 20, informative=1, shift=1.5)
    colour = np.array(["red", "green", "blue", "grey"])[
        2 * y + random.integers(-1, 3, 300).clip(0, 1)
    ]
    colour = np.where(random.uniform(size=300) < 0.4, random.permutation(colour), colour)
    town = [f"town{number}" for number in random.integers(25, size=300)]
    result = select(tmp_path, values, y, "--max-features", 2, colour=colour, town=town)
    assert (result["fitness"], result["selected"]) == ("ridge", ["f0", "colour"])


def test_the_report_describes_the_blend(tmp_path):
    select(tmp_path, *planted(), "--out", tmp_path / "run")
    result = json.loads((tmp_path / "run" / "result.json").read_text())["result"]
    assert result["held_out"]["auc"] == result["held_out"]["blend"]["selection"]["auc"]
    page = (tmp_path / "run" / "report.html").read_text()
    for words in ("With the LDA blend", "With 5-NN", "With logistic regression", "Greedy ridge"):
        assert words in page
