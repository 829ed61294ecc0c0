"""The features and pairs that a run confirms."""

import numpy as np
import pytest
from scipy.stats import f_oneway
from support import document, planted, run, write_table


def select(folder, values, y, *arguments):
    np.save(folder / "x.npy", values)
    np.save(folder / "y.npy", y)
    files = (folder / "x.npy", "--labels", folder / "y.npy")
    return document("select", *files, "--folds", 0, "--evaluations", 200, *arguments)["result"]


def xor(values, one, other):
    sides = values[:, [one, other]] > np.median(values[:, [one, other]], axis=0)
    return sides.sum(axis=1) % 2


@pytest.mark.parametrize("classes", [2, 5])
def test_planted_features_are_confirmed_and_their_copies_are_not(tmp_path, classes):
    values, y = planted(300, 500, informative=3, classes=classes, shift=2.4 / classes)
    values[:, 3] = values[:, 0] + 0.5 * values[:, 3]
    result = select(tmp_path, values, y)
    assert sorted(result["confirmed"]) == ["x1", "x2", "x3"] and result["pairs"] == []
    strongest = f_oneway(*(values[y == label] for label in range(classes))).statistic.argmax()
    assert result["confirmed"][0] == f"x{strongest + 1}"
    assert {own["name"] for own in result["panel"] if own["confirmed"]} == {"x1", "x2", "x3"}


@pytest.mark.parametrize(
    "kind", ["classes", "number", "groups", "reused numbers", "drift", "batch"]
)
def test_noise_confirms_nothing(tmp_path, kind):
    named = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        values, y = random.standard_t(3, (100, 200)), random.permutation(100) % 2
        unit, options = np.arange(100) // 5, ()
        if kind == "number":
            y = random.lognormal(size=100)
        elif kind == "drift":
            values, y = values.cumsum(axis=0), np.arange(100) // 50
        elif kind == "groups":
            values, y = values + 2 * values[unit], random.permutation(20)[unit] % 2
        elif kind == "reused numbers":
            values, y, unit = values + 2 * values[unit], unit // 10, unit % 10
        elif kind == "batch":
            unit = np.where(random.random(100) < 0.8, y, 1 - y)
            values = values + 2 * values[unit]
        if kind in ("groups", "reused numbers", "batch"):
            values = np.column_stack([values, unit])
            options = ("--adjust" if kind == "batch" else "--group", "last")
        result = select(tmp_path, values, y, *options)
        named += bool(result["confirmed"] or result["pairs"])
    assert named <= 2


@pytest.mark.parametrize("options", [(), ("--model", "knn", "--evaluations", 6000)])
def test_a_pair_among_many_skewed_columns_enters_the_search(tmp_path, options):
    values = np.random.default_rng(0).lognormal(size=(150, 12000)).astype(np.float32)
    result = select(tmp_path, values, xor(values, 77, 11111), *options)
    assert result["pairs"] == [["x78", "x11112"]] and result["confirmed"] == []
    assert {"x78", "x11112"} <= set(result["selected"])


@pytest.mark.parametrize("kind", ["number", "uneven", "three classes", "tall", "genotypes"])
def test_pairs_are_found_for_any_target(tmp_path, kind):
    random = np.random.default_rng(0)
    values = random.normal(size=(900 if kind == "tall" else 300, 400))
    product = values[:, 5] * values[:, 300]
    if kind == "genotypes":
        values = np.digitize(values, [-0.7, 0.7])
    y = {
        "number": product + values[:, 5] + 0.5 * random.normal(size=len(values)),
        "uneven": product > 0.5,
        "three classes": np.digitize(product, [-0.2, 0.2]),
        "tall": product + 2 * random.normal(size=len(values)) > 0,
    }.get(kind, product > 0)
    assert select(tmp_path, values, y.astype(float))["pairs"] == [["x6", "x301"]]


def test_all_pairs_reaches_beyond_the_best_columns(tmp_path):
    values = np.random.default_rng(0).normal(size=(120, 21000)).astype(np.float32)
    y = xor(values, 1, 2)
    for column in (1, 2):  # so they rank last alone
        for label in (0, 1):
            values[y == label, column] -= values[y == label, column].mean()
    result = select(tmp_path, values, y)
    assert (result["pairs"], result["search"]["paired_columns"]) == ([], 20000)
    assert select(tmp_path, values, y, "--all-pairs")["pairs"] == [["x2", "x3"]]


def test_the_summary_leads_with_the_evidence(tmp_path):
    table = write_table(tmp_path / "t.csv", *planted(informative=0))
    summary = run("select", table, "--target", "y").stdout
    assert summary.startswith("The run found nothing") and "support" not in summary
    write_table(table, *planted(informative=1))
    summary = run("select", table, "--target", "y", "--out", tmp_path / "run").stdout
    assert summary.splitlines()[1:3] == [
        "Confirmed by permutation tests against all 100 features:",
        "  f0 (up in 1)",
    ]
    page = (tmp_path / "run/report.html").read_text()
    assert "against all 100 features:</p>\n<pre><code>f0 (up in 1)</code>" in page
