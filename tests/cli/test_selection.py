"""What the search finds, and that its scores are honest."""

import json

import numpy as np
import pytest
from support import ROOT, SHORT, document, indices, planted, run, score, select, write_table


def test_the_example_runs_with_defaults():
    done = run("select", ROOT / "examples" / "golub.csv.gz", "--target", "leukaemia")
    assert done.returncode == 0
    assert "38 rows and 3051 features" in done.stderr
    assert "* This selection" in done.stdout
    assert "no better than chance" not in done.stdout


def test_shuffled_labels_score_chance(tmp_path):
    results = []
    for seed in range(8):
        values, y = planted(60, 300, informative=0, seed=seed)
        results.append(
            select(write_table(tmp_path / "t.csv", values, y), "--max-features", 10)["held_out"]
        )
    assert np.mean([result["balanced_accuracy"] for result in results]) == pytest.approx(
        0.5, abs=0.06
    )
    assert sum(result["beats_chance"] for result in results) <= 1
    table = write_table(tmp_path / "t.csv", *planted(60, 300, informative=0))
    summary = run("select", table, "--target", "y", *SHORT).stdout
    assert "no better than chance" in summary
    assert "ties with the ANOVA filter" in summary


def test_copies_of_rows_do_not_leak(tmp_path):
    values, y = planted(100, 50, informative=0)
    result = select(write_table(tmp_path / "t.csv", np.tile(values, (6, 1)), np.tile(y, 6)))
    assert result["search"]["repeated_rows"] == 500
    assert result["held_out"]["accuracy"] < 0.62
    low, high = result["held_out"]["accuracy_interval"]
    assert high - low > 0.15  # 100 rows' worth, not 600


def test_no_fold_crosses_a_group(tmp_path):
    values, y = planted(60, 40, informative=0)
    noise = np.random.default_rng(1).normal(scale=0.9, size=(360, 40))
    table = write_table(
        tmp_path / "t.csv",
        np.tile(values, (6, 1)) + noise,
        np.tile(y, 6),
        subject=np.arange(360) % 60,
    )
    assert select(table, "--ignore", "subject")["held_out"]["beats_chance"]
    assert not select(table, "--group", "subject")["held_out"]["beats_chance"]


def test_drift_neither_leaks_nor_misleads(tmp_path):
    random = np.random.default_rng(0)
    values, y = random.normal(size=(400, 40)).cumsum(axis=0), np.arange(400) // 20 % 2
    result = select(write_table(tmp_path / "noise.csv", values, y))
    assert result["search"]["time_ordered"]
    assert not result["held_out"]["beats_chance"]

    values[:, 0] = 2.5 * y + random.normal(size=400)
    table = write_table(tmp_path / "signal.csv", values, y)
    guarded, unguarded = select(table), select(table, "--order", "independent")
    assert "f0" in guarded["selected"]
    assert guarded["held_out"]["accuracy"] > unguarded["held_out"]["accuracy"] + 0.1


def test_a_table_sorted_by_its_target_is_validated_fairly(tmp_path):
    values, y = planted(shift=3)
    order = np.argsort(y, kind="stable")
    result = select(write_table(tmp_path / "t.csv", values[order], y[order]))
    assert result["held_out"]["accuracy"] > 0.85
    assert not result["search"]["time_ordered"]
    values = values[np.argsort(values[:, 5] + 0.05 * values[:, 6])]
    y = values[:, 5] + 0.02 * values[:, 7]
    assert select(write_table(tmp_path / "t.csv", values, y))["held_out"]["r2"] > 0.85


def test_at_most_10_of_2000(tmp_path):
    table = write_table(tmp_path / "t.csv", *planted(60, 2000, informative=40, shift=1))
    for evaluations in (1, 3000):
        result = select(table, "--max-features", 10, "--evaluations", evaluations)
        assert result["search"]["evaluations"] == evaluations
        assert all(1 <= len(point["features"]) <= 10 for point in result["front"])


@pytest.mark.parametrize("features", [1, 2])
@pytest.mark.parametrize("fitness", ["margin", "error", "kmeans"])
def test_one_or_two_features(tmp_path, features, fitness):
    table = write_table(tmp_path / "t.csv", *planted(40, features, informative=1, shift=6))
    found = document(
        "select",
        table,
        "--target",
        "y",
        "--fitness",
        fitness,
        "--folds",
        0,
        "--islands",
        1,
        "--clusters",
        2,
        "--resamples",
        0,
    )
    assert "f0" in found["result"]["selected"]
    assert found["result"]["search"]["stopped_by"] == "exhausted"
    assert found["run"]["evaluations"] == 2**features - 1  # no subset is scored twice


def test_one_coarse_feature_still_predicts(tmp_path):
    y = np.arange(100) % 2
    values = np.where(np.arange(100) % 11 == 0, 1 - y, y)[:, None]
    assert select(write_table(tmp_path / "t.csv", values, y))["held_out"]["accuracy"] > 0.85


def test_features_that_matter_only_together(tmp_path):
    values, _ = planted(300, 30, informative=0)
    y = (values[:, 11] * values[:, 23] > 0).astype(int)
    result = select(write_table(tmp_path / "t.csv", values, y), "--evaluations", 10000)
    assert result["selected"] == ["f11", "f23"]
    assert result["held_out"]["beats_anova"]
    assert result["held_out"]["chosen"][:2] == [
        {"feature": name, "folds": 5} for name in ("f11", "f23")
    ]


def test_wild_values_do_not_hide_a_column(tmp_path):
    values, y = planted(100, informative=1, shift=5)
    values[[4, 40, 77], 0] = [1e7, -1e30, 3e5]
    result = select(write_table(tmp_path / "t.csv", values, y))
    assert result["front"][0]["features"] == ["f0"]
    assert result["held_out"]["accuracy"] > 0.9


def test_rare_classes_count(tmp_path):
    values, y = planted(200, informative=2, shift=3)
    y[:8], y[8:10], y[10] = 2, 3, 4
    values[:8, 50] += 6
    values[8:10, 60] += 8
    table = write_table(tmp_path / "t.csv", values, y)
    result = select(table, "--evaluations", 10000, "--min-class-rows", 1)
    assert {0, 1, 50, 60} <= set(indices(result["selected"]))
    assert result["held_out"]["chance"] == pytest.approx(0.2)


def test_a_text_column_is_one_feature(tmp_path):
    values, y = planted(120, 10, informative=0, classes=4)
    colour = np.array(["red", "green", "blue", "grey"])[y]
    table = write_table(tmp_path / "t.csv", values, y % 2, colour=colour)
    result = select(table, "--max-features", 1)
    assert (result["features"], result["selected"]) == (11, ["colour"])
    assert result["held_out"]["accuracy"] == 1


@pytest.mark.parametrize("fitness", ["margin", "error"])
def test_renamed_labels_change_nothing(tmp_path, fitness):
    values, y = planted(70, 30, classes=4, shift=0.4)
    values = np.sign(values.round())
    first = write_table(tmp_path / "a.csv", values, y)
    second = write_table(tmp_path / "b.csv", values, np.array(["z", "c", "m", "a"])[y])
    one, other = (json.dumps(select(table, "--fitness", fitness)) for table in (first, second))
    for number, letter in enumerate("zcma"):
        other = other.replace(f'"{letter}"', f'"{number}"')
    assert one == other
    assert score(first, [[0], [1, 2]], "--fitness", fitness) == score(
        second, [[0], [1, 2]], "--fitness", fitness
    )


def test_kept_and_ignored_columns(tmp_path):
    table = write_table(tmp_path / "t.csv", *planted())
    result = select(table, "--keep", "f90", "--keep", "f91", "--ignore", "f0", "--max-features", 4)
    assert result["features"] == 99
    assert result["selected"] == ["f1", "f2", "f90", "f91"]
    assert all({"f90", "f91"} <= set(point["features"]) for point in result["front"])


def test_task_follows_the_target_unless_given(tmp_path):
    values, y = planted(classes=4)
    table = write_table(tmp_path / "t.csv", values, y)
    assert select(table)["task"] == "classification"
    assert select(table, "--task", "regression")["held_out"]["r2"] > 0.8


def test_kmeans_has_a_fixed_scale(tmp_path):
    table = write_table(tmp_path / "t.csv", *planted(90, 60, classes=3, shift=5))
    short, long = (
        select(table, "--fitness", "kmeans", "--evaluations", count) for count in (3000, 9000)
    )
    assert long["held_out"] is None
    history = [entry["hypervolume"] for entry in long["search"]["history"]]
    assert history == sorted(history)
    assert 0 < history[0] < history[-1] <= long["hypervolume"] < 1
    assert short["search"]["history"] == long["search"]["history"][:2]
    assert set(indices(long["selected"])) <= {0, 1, 2}
    area, covered = 0, 1
    for point in reversed(long["front"]):
        within, between = point["within"] / 90, point["between"] / 3
        area += (covered - within / (1 + within)) * between / (1 + between)
        covered = within / (1 + within)
    assert long["hypervolume"] == pytest.approx(area, abs=1e-5)


def test_stall_ends_a_search(tmp_path):
    table = write_table(tmp_path / "t.csv", *planted(40, 40))
    result = document(
        "select", table, "--target", "y", "--stall", 20, "--folds", 0, "--resamples", 0
    )["result"]
    assert result["search"]["stopped_by"] == "stall"
    assert len({entry["hypervolume"] for entry in result["search"]["history"][-3:]}) == 1


@pytest.mark.parametrize("runs", [2, 6])
def test_long_runs_of_a_class_on_a_drifting_signal_do_not_beat_chance(tmp_path, runs):
    values = np.random.default_rng(runs).normal(size=(300, 60)).cumsum(axis=0)
    y = np.arange(300) * runs // 300 % 2
    held_out = select(write_table(tmp_path / "t.csv", values, y))["held_out"]
    assert not held_out["beats_chance"]
    if runs == 2:  # no fold can separate the class from the time
        assert "time alone" in held_out["verdict"][0]
    else:
        assert held_out["accuracy"] < 0.6


def test_a_rising_target_on_a_drifting_signal_does_not_beat_chance(tmp_path):
    values = np.random.default_rng(0).normal(size=(300, 60)).cumsum(axis=0)
    held_out = select(write_table(tmp_path / "t.csv", values, np.arange(300) / 2))["held_out"]
    assert not held_out["beats_chance"]
    assert held_out["time_alone"]["r2"] > held_out["r2"]


def test_a_rare_class_can_win_the_held_out_vote(tmp_path):
    values, _ = planted(60, 5, informative=0)
    y = (np.arange(60) % 20 == 7).astype(int)
    values[:, 0] += 12 * y
    assert select(write_table(tmp_path / "t.csv", values, y))["held_out"]["balanced_accuracy"] > 0.9


def test_a_tall_table_gets_no_useless_feature(tmp_path):
    assert select(write_table(tmp_path / "t.csv", *planted(4000, 5, 1, shift=1)))["selected"] == [
        "f0"
    ]


def test_a_feature_that_differs_only_in_spread_ranks_high(tmp_path):
    values, _ = planted(150, 3000, informative=0)
    table = write_table(tmp_path / "t.csv", values, (abs(values[:, 1234]) > 0.67).astype(int))
    result = select(table, "--evaluations", 600, "--max-features", 5, "--folds", 2)
    assert result["selected"] == ["f1234"]
    assert result["held_out"]["beats_anova"]


def test_blank_rows_do_not_join_groups(tmp_path):
    values, y = planted(100, 10)
    values[:10] = np.nan
    result = select(
        write_table(tmp_path / "t.csv", values, y, g=np.arange(100) % 10), "--group", "g"
    )
    assert (result["search"]["merged_groups"], result["held_out"]["folds"]) == (0, 5)


def test_a_repeating_identifier_groups_the_rows(tmp_path):
    values, y = planted(60, 40, informative=0)
    values = np.tile(values, (4, 1)) + np.random.default_rng(1).normal(scale=0.1, size=(240, 40))
    result = select(
        write_table(tmp_path / "t.csv", values, np.tile(y, 4), patient_id=np.arange(240) % 60)
    )
    assert (result["features"], result["held_out"]["beats_chance"]) == (40, False)
