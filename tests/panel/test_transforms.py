"""--transform, and the normalising of sequencing counts."""

import numpy as np
import pytest
from scipy.signal import savgol_filter
from sklearn.datasets import load_digits
from support import counts, document, planted, run, write_table


def select(folder, values, y, *arguments, **more):
    table = write_table(folder / "t.csv", values, y, **more)
    return document("select", table, "--target", "y", *arguments)["result"]


def predict(folder, values, *arguments):
    table = write_table(folder / "new.csv", values, [""] * len(values))
    return np.array(document("apply", folder / "run", table, *arguments)["result"]["predictions"])


def log_cpm(values, training):
    prior = 1e6 / 2 ** np.floor(np.log2(np.median(training.sum(axis=1))))
    return np.log2(1e6 * values / values.sum(axis=1, keepdims=True) + prior)


ORACLES = {
    "log": lambda values, _: np.log2(values),
    "cpm": log_cpm,
    "snv": lambda values, _: (values - values.mean(1)[:, None]) / values.std(1, ddof=1)[:, None],
    "derivative": lambda values, _: savgol_filter(values.astype(float), 11, 2, deriv=2),
}


@pytest.mark.parametrize("name", ORACLES)
def test_a_transform_gives_the_model_of_a_table_that_had_it(tmp_path, name):
    values = 1 + counts(rows=100, genes=40, ratio=1, level=5)[0]
    transformed = ORACLES[name](values, values[:80])
    y = transformed[:, 20] / transformed[:, 20].std() + np.random.default_rng(1).normal(size=100)
    options = ("--keep", "f0,f20,f39", "--max-features", 3, "--model", "linear", "--folds", 0)
    options += ("--out", tmp_path / "run", "--overwrite", "--transform")
    result = select(tmp_path, values[:80], y[:80], *options, name)
    assert (result["transform"], result["thinned_depth"]) == (name, None)
    found = predict(tmp_path, values[80:])
    assert predict(tmp_path, values[80:81]) == found[0]
    select(tmp_path, transformed[:80], y[:80], *options, "none")
    assert found == pytest.approx(predict(tmp_path, transformed[80:]), abs=1e-3)


@pytest.mark.parametrize(("ratio", "level"), [(2, 3), (10, 1), (4, -1)])
def test_depth_is_no_signal(tmp_path, ratio, level):
    values, y = counts(ratio=ratio, level=level)
    result = select(tmp_path, values, y)
    assert result["transform"] == "cpm" and result["thinned_depth"] > 0
    assert not result["held_out"]["beats_chance"] and result["confirmed"] == []
    assert select(tmp_path, values, y, "--transform", "none")["held_out"]["beats_chance"]


def test_a_gene_that_differs_is_found_among_estimated_counts_and_clinical_columns(tmp_path):
    values, y = counts(ratio=2)
    random = np.random.default_rng(1)
    values = values + (values > 0) * (random.random(values.shape) < 0.3) * 0.37
    values[:, 7] = random.poisson(values.sum(axis=1) / 200 * (1 + y))
    clinical = {"age": random.integers(30, 80, 60), "sex": random.integers(2, size=60)}
    table = write_table(tmp_path / "t.csv", values, y, **clinical)
    summary = run("select", table, "--target", "y", "--out", tmp_path / "run").stdout
    assert "normalised for depth" in summary and "changed 400 of the 402" in summary
    assert document("select", table, "--target", "y")["result"]["confirmed"] == ["f7"]
    assert "log counts per million" in (tmp_path / "run/report.html").read_text()


@pytest.mark.parametrize("kind", ["age", "few genes", "sparse", "blank zeros"])
def test_other_tables_of_counts_do_not_give_their_depth_away(tmp_path, kind):
    for seed in range(3):
        genes, level = {"few genes": (20, 3), "sparse": (400, -3)}.get(kind, (300, 2))
        values, y = counts(80, genes, 2.5, level, seed)
        random = np.random.default_rng(seed)
        more = {"age": random.integers(20, 80, 80), "crp": random.lognormal(2, 0.6, 80)}
        values = np.where(values > 0, values, np.nan) if kind == "blank zeros" else values
        result = select(tmp_path, values, y, **(more if kind == "age" else {}))
        assert result["transform"] == "cpm" and result["held_out"]["balanced_accuracy"] < 0.7


@pytest.mark.parametrize(
    "kind", ["volumes", "pixels", "genotypes", "answers", "marks", "laboratory"]
)
def test_other_whole_numbers_are_left_alone(tmp_path, kind):
    random = np.random.default_rng(0)
    values = {
        "volumes": random.lognormal(random.uniform(5, 10, 60), 0.1, (100, 60)).round()
        * random.integers(8, 12, (100, 1)),
        "pixels": load_digits().data[:100],
        "genotypes": random.binomial(2, random.uniform(0.05, 0.5, 300), (100, 300)),
        "answers": random.integers(1, 8, (100, 60)),
        "marks": random.normal(random.uniform(30, 80, 80), 12, (100, 80)).clip(0, 100).round(),
        "laboratory": random.lognormal(random.uniform(1, 6, 40), 0.3, (100, 40)).round(),
    }[kind]
    assert select(tmp_path, values, np.arange(100) % 2, "--folds", 0)["transform"] == "none"


def test_a_model_of_counts_needs_whole_rows_of_counts(tmp_path):
    values, y = counts(rows=120, ratio=1, level=4)
    values[:, 7] = values[:, :20].sum(axis=1) * (1 + 2 * y)
    result = select(tmp_path, values[:80], y[:80], "--out", tmp_path / "run")
    deeper = write_table(tmp_path / "new.csv", 20 * values[80:], y[80:])
    applied = document("apply", tmp_path / "run", deeper)["result"]
    assert applied["scores"]["accuracy"] > 0.9 and applied["selected"] == result["selected"]
    refusal = run("apply", tmp_path / "run", tmp_path / "run/reduced.csv")
    assert refusal.returncode == 2 and "that the model needs" in refusal.stderr
    for wrong, cause in (
        (np.log2(values + 1), "not whole"),
        (values - 1, "raw counts"),
        (values * (np.arange(400) < 200), "have none here"),
    ):
        refusal = run("apply", tmp_path / "run", write_table(deeper, wrong, y))
        assert refusal.returncode == 2 and cause in refusal.stderr


def test_a_transform_that_cannot_apply_is_refused(tmp_path):
    table = write_table(tmp_path / "t.csv", *planted(40, 5))
    for name, cause in ("log", "never negative"), ("root", "snv or derivative"):
        refusal = run("select", table, "--target", "y", "--transform", name)
        assert refusal.returncode == 2 and cause in refusal.stderr
