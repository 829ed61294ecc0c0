"""Rows that are not independent, gaps that tell, and traces of a confounder."""

import numpy as np
import pytest
from support import document, planted, replicates, run, write_table


def select(folder, values, y, *arguments, **more):
    table = write_table(folder / "t.csv", values, y, **more)
    return document("select", table, "--target", "y", *arguments)


@pytest.mark.parametrize(
    ("samples", "features", "copies", "jitter"),
    [(50, 30, 3, 0.02), (50, 30, 2, 0.3), (30, 600, 4, 0.6), (10, 100, 8, 0.1), (500, 20, 3, 0.05)],
)
def test_near_copies_share_a_fold(tmp_path, samples, features, copies, jitter):
    values, y, _ = replicates(samples, features, copies, jitter)
    found = select(tmp_path, values, y)
    assert not found["result"]["held_out"]["beats_chance"]
    assert found["result"]["search"]["near_copies"] == pytest.approx(len(y) - samples, rel=0.02)
    assert any("near-copies" in note for note in found["run"]["notes"])


def test_near_copies_of_a_number_and_of_some_rows(tmp_path):
    values, _, sample = replicates()
    y = np.random.default_rng(1).normal(size=50)[sample] + 0.02 * values[:, 0]
    assert select(tmp_path, values, y)["result"]["held_out"]["r2"] < 0.1
    values, y = planted(100, 50, informative=0)
    values = np.vstack([values, values[:12] + 0.02 * values[-12:]])
    assert select(tmp_path, values, [*y, *y[:12]])["result"]["search"]["near_copies"] == 12


def test_like_rows_with_the_very_same_number_share_a_fold(tmp_path):
    values, _, sample = replicates(20, 20, 6, jitter=0.6)
    y = np.random.default_rng(1).normal(size=20)[sample]
    assert not select(tmp_path, values, y)["result"]["held_out"]["beats_chance"]
    result = select(tmp_path, values, y, "--order", "independent")["result"]
    assert result["search"]["near_copies"] == 0


@pytest.mark.parametrize(
    "kind", ["noise", "plane", "classes", "two clusters", "subtypes", "switches"]
)
def test_other_rows_are_not_taken_for_copies(tmp_path, kind):
    random = np.random.default_rng(0)
    values, y = random.normal(size=(200, 12)), np.arange(200) % 2
    if kind == "plane":
        values = values[:, :2] @ random.normal(size=(2, 12))
    elif kind == "classes":
        values += 30 * random.normal(size=(10, 12))[y := np.arange(200) % 10]
    elif kind == "two clusters":
        values += 30 * random.normal(size=(4, 12))[np.arange(200) % 4]
    elif kind == "subtypes":
        values += 3 * random.normal(size=(8, 12))[np.arange(200) % 8]
    elif kind == "switches":
        values = np.column_stack([values[:, :4] > 0, 0.1 * values[:, 4]])
        y = values[:, :4].sum(axis=1).astype(int) % 2
    assert select(tmp_path, values, y, "--folds", 0)["result"]["search"]["near_copies"] == 0


def test_the_score_of_shuffled_rows_stands_beside_the_headline(tmp_path):
    random = np.random.default_rng(0)
    batch = np.arange(160) // 16
    values = random.normal(size=(160, 300)) + 0.5 * random.normal(size=(10, 300))[batch]
    found = select(tmp_path, values, batch // 5)
    held_out = found["result"]["held_out"]
    assert not held_out["beats_chance"] and held_out["shuffled"]["balanced_accuracy"] > 0.75
    assert f"{held_out['shuffled']['balanced_accuracy']:.3f}" in found["run"]["notes"][-1]
    order = random.permutation(160)
    held_out = select(tmp_path, values[order], batch[order] // 5)["result"]["held_out"]
    assert held_out["shuffled"] is None and held_out["balanced_accuracy"] > 0.75


@pytest.mark.parametrize("model", ["blend", "linear", "knn"])
@pytest.mark.parametrize("kind", ["number", "constant", "word"])
def test_a_feature_that_is_detected_in_cases_only(tmp_path, model, kind):
    values, y = planted(80, 40, informative=0)
    random = np.random.default_rng(1)
    values[random.random(values.shape) < 0.1] = np.nan
    known = {"number": random.normal(size=80), "constant": [7] * 80, "word": ["seen"] * 80}[kind]
    marker = [value if case else "" for value, case in zip(known, y)]
    if kind != "number":  # a code for exactly the cases would be the target in disguise
        marker[np.flatnonzero(y)[0]] = ""
    options = ("--model", model, "--max-features", 3, "--out", tmp_path / "run")
    result = select(tmp_path, values, y, *options, marker=marker)["result"]
    assert result["telling_gaps"] == result["confirmed"][:1] == ["marker"]
    assert result["held_out"]["balanced_accuracy"] > 0.9
    controls = write_table(tmp_path / "new.csv", values[:20] + 0.1, [0] * 20, marker=[""] * 20)
    assert document("apply", tmp_path / "run", controls)["result"]["scores"]["accuracy"] > 0.9


def test_the_summary_says_that_absence_tells(tmp_path):
    values, y = planted(80, 10, informative=0)
    values[y == 0, 3] = np.nan
    table = write_table(tmp_path / "t.csv", values, y)
    assert "It is the absence of f3 that tells" in run("select", table, "--target", "y").stdout


def test_gaps_of_a_batch_tell_nothing_once_it_is_adjusted_for(tmp_path):
    random = np.random.default_rng(0)
    batch = random.permutation(200) % 2
    y = np.where(random.random(200) < 0.85, batch, 1 - batch)
    values = random.normal(size=(200, 20))
    values[batch == 0, :5] = np.nan
    result = select(tmp_path, values, y, "--adjust", "site", site=batch)["result"]
    assert result["telling_gaps"] == [] and not result["held_out"]["beats_chance"]


@pytest.mark.parametrize("kind", ["genotypes", "sparse"])
def test_a_trace_of_the_confounders_is_no_finding(tmp_path, kind):
    random = np.random.default_rng(0)
    batch = random.permutation(150) % 3
    y = (random.random(150) < np.array([0.1, 0.5, 0.9])[batch]).astype(int)
    values = random.binomial(2, random.uniform(0.1, 0.6, (3, 300))[batch])
    if kind == "sparse":
        values = (values == 2) * random.lognormal(size=values.shape)
    held_out = select(tmp_path, values, y, "--adjust", "c", c=batch)["result"]["held_out"]
    assert not held_out["beats_chance"] and held_out["balanced_accuracy"] < 0.62
    options = ("--adjust", "c", "--model", "knn", "--evaluations", 3000)
    assert not select(tmp_path, values, y, *options, c=batch)["result"]["held_out"]["beats_chance"]
    values = np.column_stack([3 * y + random.normal(size=150), values])
    result = select(tmp_path, values, y, "--adjust", "c", c=batch)["result"]
    assert result["held_out"]["beats_chance"] and result["confirmed"] == ["f0"]


def test_groups_that_near_copies_link_are_refused(tmp_path):
    values, y, _ = replicates()
    table = write_table(tmp_path / "t.csv", values, y, day=np.arange(150) % 6)
    refusal = run("select", table, "--target", "y", "--group", "day")
    assert refusal.returncode == 2 and "near-copies, such as rows" in refusal.stderr
