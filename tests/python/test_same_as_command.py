"""The command reads the same data from a file, and must agree to the bit."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from evowatt import EvowattWarning, FeatureSelector, Objective, minimize
from support import document, planted, select, write_table

pytestmark = pytest.mark.filterwarnings("ignore:the selection is no better")


def short(**parameters):
    return FeatureSelector(evaluations=3000, **parameters)


def saved(table, folder):
    table.to_csv(folder / "table.csv", index=False)
    return folder / "table.csv"


def assert_same(selector, result, names=None):
    def rename(subset):
        return subset.features if names is None else [names[i] for i in subset.indices]

    assert rename(selector.selected_) == result["selected"]
    assert [(rename(own), own.search_loss) for own in selector.front_] == [
        (own["features"], own.get("search_loss")) for own in result["front"]
    ]
    assert selector.search_.task == result["task"]
    if result["held_out"]:
        for name in (
            ["r2"] if result["task"] == "regression" else ["accuracy", "balanced_accuracy", "auc"]
        ):
            own = getattr(selector.held_out_, name)
            assert [own, own.low, own.high] == [
                result["held_out"][name],
                *result["held_out"][f"{name}_interval"],
            ]


def test_text_gaps_and_words_for_classes(study, tmp_path):
    study.loc[[0, 5], "y"] = None
    study.insert(0, "number", np.arange(1, 91))
    study.insert(3, "label", [f"tube {i}x" for i in range(90)])
    study.insert(4, "taken", pd.date_range("2020-01-01", periods=90))
    study.insert(4, "day", ["3/1/2020", "14/2/2020"] * 45)
    study.insert(5, "blank", np.nan)
    result = select(saved(study, tmp_path), "--seed", 7)
    with pytest.warns(EvowattWarning) as caught:
        selector = short(random_state=7).fit(study.drop(columns="y"), study.y)
    said = " ".join(str(warning.message) for warning in caught)
    assert all(words in said for words in ("Left out 2 rows", "number, label", "taken", "blank"))
    assert_same(selector, result)
    assert "colour" in result["selected"]

    held_out, theirs = selector.held_out_, result["held_out"]
    assert held_out.fold_of[0, 5] == -1
    assert [own.features for own in held_out.selected_by_fold] == theirs["selected_by_fold"]
    for name, standing in held_out.linear.items():
        assert (standing.auc, standing.lead) == (
            theirs["linear"][name]["auc"],
            theirs["linear"][name]["lead"],
        )
    assert [(own.size, own.accuracy, own.lasso.accuracy) for own in held_out.by_size] == [
        (own["size"], own["accuracy"], own["lasso"]["accuracy"]) for own in theirs["by_size"]
    ]
    order = [result["classes"].index(label) for label in ("cured", "ill", "well")]
    assert list(held_out.by_class) == ["cured", "ill", "well"]
    assert (
        held_out.confusion.tolist()
        == np.array(theirs["blend"]["confusion"])[np.ix_(order, order)].tolist()
    )
    assert [(own.name, own.support) for own in selector.stability_.panel] == [
        (own["name"], own["support"]) for own in result["panel"]
    ]


def test_every_way_to_hold_one_table_agrees(study, tmp_path):
    result = select(saved(study, tmp_path))
    X = study.drop(columns="y")
    assert_same(short().fit(X.convert_dtypes(), study.y.astype("category")), result)
    assert_same(short().fit(X.astype({"colour": "category"}), study.y.tolist()), result)
    assert_same(
        short(n_jobs=3, energy_weight=0.5).fit(X.to_numpy(object), study.y.to_numpy()),
        result,
        X.columns,
    )
    coded = X.assign(colour=X.colour.map({"red": 9, "green": 4, "blue": 1})).to_numpy(float)
    for table in (np.ascontiguousarray(coded), scipy.sparse.csr_array(coded)):
        assert_same(short(categorical=[1]).fit(table, study.y), result, X.columns)


def test_groups_confounders_and_costs(study, tmp_path):
    rows = pd.DataFrame({"who": [f"p{i * 7 % 30}" for i in range(90)], "batch": [5, 2, 9] * 30})
    rows["age"] = np.random.default_rng(0).uniform(20, 80, 90).astype(np.float32).astype(float)
    X = study.drop(columns="y")
    costs = {name: 1 + i % 3 for i, name in enumerate(X)}
    (tmp_path / "costs.csv").write_text(
        "feature,cost\n" + "".join(f"{k},{v}\n" for k, v in costs.items())
    )
    (tmp_path / "groups.csv").write_text("feature,group\nf0,a\nf5,a\nf1,b\nf5,b\n")
    result = select(
        saved(study.join(rows), tmp_path),
        *("--group", "who", "--adjust", "batch,age", "--keep", "f9", "--model", "linear"),
        *("--feature-groups", tmp_path / "groups.csv", "--costs", tmp_path / "costs.csv"),
        *("--max-cost", 12, "--folds", 3, "--repeats", 2, "--permutations", 2),
    )
    selector = short(
        keep="f9", model="linear", costs=costs, max_cost=12, folds=3, repeats=2, permutations=2
    )
    selector.set_params(feature_groups={"a": ["f0", "f5"], "b": ["f1", "f5"]})
    selector.fit(X, study.y, groups=rows.who, adjust=rows[["batch", "age"]])
    assert_same(selector, result)
    assert (selector.selected_.groups, selector.selected_.cost) == (
        result["selected_groups"],
        result["cost"],
    )
    assert selector.held_out_.p_value == result["held_out"]["permutation"]["p_value"]


@pytest.mark.parametrize("kind", ["fractions", "floats", "ages", "many even", "distinct", "none"])
def test_the_task_is_guessed_alike(kind, tmp_path):
    values, y = planted(rows=120, features=6)
    y = {
        "fractions": values[:, 0] + 0.1 * values[:, 1],
        "floats": y * 2.0,
        "ages": np.round(50 + 6 * values[:, 0] + values[:, 5]),
        "many even": np.arange(120) % 24,
        "distinct": np.round(1000 * values[:, 0] + 100 * values[:, 5]),
    }.get(kind, y)
    fitness = "kmeans" if kind == "none" else "auto"
    result = select(
        write_table(tmp_path / "table.csv", values, y.tolist()), "--fitness", fitness, "--folds", 0
    )
    selector = short(fitness=fitness, folds=0).fit(values, None if kind == "none" else y)
    assert_same(selector, result, [f"f{i}" for i in range(6)])


def test_apply(study, tmp_path):
    old, new = study[:60], study[60:].copy()
    select(saved(old, tmp_path), "--out", tmp_path / "run", "--keep", "colour")
    new.loc[61, "colour"] = "mauve"
    theirs = document("apply", tmp_path / "run", saved(new, tmp_path))["result"]
    selector = short(keep=["colour"]).fit(old.drop(columns="y"), old.y)
    with pytest.warns(EvowattWarning, match="'colour' holds a category"):
        found = selector.apply(new.drop(columns="y"), new.y)
    assert (found.scores.accuracy, found.scores.auc) == (
        theirs["scores"]["accuracy"],
        theirs["scores"]["auc"],
    )
    assert found.scores.accuracy == pytest.approx(np.mean(found.values == new.y))
    assert found.classes == ["cured", "ill", "well"]
    chosen = found.probabilities[np.arange(30), np.searchsorted(found.classes, found.values)]
    assert (chosen == found.probabilities.max(axis=1)).all()


def test_minimize():
    problem = Objective.problem("rosenbrock", 5, shift=3)
    options = {"evaluations": 3000, "islands": 2, "seed": 4, "algorithm": "de"}
    words = [word for name, value in options.items() for word in (f"--{name}", value)]
    best = document("optimize", "--problem", "rosenbrock", "--dim", 5, "--shift", 3, *words)[
        "result"
    ]["best"]
    for found in (
        minimize(problem, **options),
        minimize(problem, callback=lambda so_far: None, **options),
        minimize(lambda x: problem(x), problem.bounds, **options),
        minimize(lambda x: problem(x), problem.bounds, batch=True, **options),
    ):
        assert (found.x.tolist(), found.fun, found.nfev) == (best["x"], best["f"], 3000)
