"""Support, stand-ins, repeats, p-values, confounders, feature groups and costs."""

import numpy as np
import pytest
from scipy.stats import zscore
from sklearn.neighbors import KNeighborsClassifier
from support import indices, planted, run, score, select, write_table

QUICK = ("--evaluations", 1200, "--max-features", 6)
TINY = ("--evaluations", 60, "--max-features", 2, "--resamples", 3, "--folds", 3, "--threads", 1)


def test_the_panel_has_support_and_stand_ins_whatever_the_seed(tmp_path):
    values, y = planted(120, 500, informative=3, shift=1.8)
    values[:, 400] = 0.35 * values[:, 400] - values[:, 0]
    table = write_table(tmp_path / "t.csv", values, y)
    first, second = (
        select(table, "--max-features", 3, "--folds", 0, "--seed", seed) for seed in (1, 2)
    )
    assert first["selected"] == second["selected"]
    assert [point["features"] for point in first["front"] if point["selected"]] == [
        first["selected"]
    ]
    panel = {member["name"]: member for member in first["panel"]}
    twin, other = ("f0", "f400") if "f0" in panel else ("f400", "f0")
    assert set(panel) == {twin, "f1", "f2"}
    assert [entry["name"] for entry in panel[twin]["stand_ins"]] == [other]
    assert panel[twin]["stand_ins"][0]["correlation"] == pytest.approx(
        np.corrcoef(values[:, 0], values[:, 400])[0, 1], abs=1e-4
    )
    assert panel[twin]["support_with_stand_ins"] == 1
    assert panel["f1"]["support"] > 0.8
    assert panel["f1"]["stand_ins"] == []


def test_repeats_use_other_folds_and_claim_no_more_rows(tmp_path):
    table = write_table(tmp_path / "t.csv", *planted(80, 30, shift=0.8))
    once, thrice = (select(table, *QUICK, "--repeats", repeats) for repeats in (1, 3))
    assert once["selected"] == thrice["selected"]
    once, thrice = once["held_out"], thrice["held_out"]
    assert thrice["by_repeat"][0]["auc"] == once["auc"]
    assert len({own["auc"] for own in thrice["by_repeat"]}) == 3
    assert thrice["accuracy"] == pytest.approx(
        np.mean([own["accuracy"] for own in thrice["by_repeat"]])
    )
    assert (thrice["rows"], np.sum(thrice["knn"]["confusion"])) == (80, 80)
    assert np.ptp(thrice["accuracy_interval"]) > 0.85 * np.ptp(once["accuracy_interval"])


def p_value(table, *arguments):
    return select(table, *TINY, "--permutations", 19, *arguments)["held_out"]["permutation"][
        "p_value"
    ]


def test_p_values_on_noise_are_not_small_too_often(tmp_path):
    found = np.array(
        [
            p_value(write_table(tmp_path / "t.csv", *planted(30, 15, 0, seed=seed)))
            for seed in range(40)
        ]
    )
    assert np.sum(found <= 0.05) <= 5  # more has a chance of 1.4%
    assert np.sum(found <= 0.25) <= 15
    assert np.mean(found) == pytest.approx(0.55, abs=0.13)
    assert p_value(write_table(tmp_path / "t.csv", *planted(30, 15, shift=3))) == 0.05


def test_groups_trade_their_targets_whole(tmp_path):
    """Shuffled row by row, the null would be that of 200 rows and not of 10 subjects."""
    values, y = planted(10, 15, informative=0)
    noise = np.random.default_rng(1).normal(scale=0.1, size=(200, 15))
    table = write_table(
        tmp_path / "t.csv",
        np.tile(values, (20, 1)) + noise,
        np.tile(y, 20),
        subject=np.arange(200) % 10,
    )
    test = select(table, *TINY, "--permutations", 19, "--group", "subject")["held_out"][
        "permutation"
    ]
    assert np.std(test["scores"]) > 0.1


def batched(rows=240, features=40, seed=0):
    """The class goes with the batch in most rows."""
    random = np.random.default_rng(seed)
    batch = random.permutation(np.arange(rows) % 4)
    y = np.where(random.random(rows) < 0.85, batch % 2, 1 - batch % 2)
    return random.normal(size=(rows, features)), y, batch, random


@pytest.mark.parametrize("effect", ["shift", "spread", "age", "exact"])
def test_a_signal_that_is_only_a_confounder_falls_to_chance(tmp_path, effect):
    values, y, batch, random = batched()
    if effect == "shift":
        values[:, :20] += 2 * random.normal(size=(4, 20))[batch]
        values[5, :20], values[::9, 3] = 1e9, np.nan
    elif effect == "spread":
        values[:, :20] *= 1 + 3 * (batch[:, None] % 2)
    elif effect == "age":
        batch = 40 + 20 * y + 8 * random.normal(size=len(y))
        values[:, :20] += 0.2 * batch[:, None]
    else:
        values[:, :20] = 0.1 + 1000 * random.normal(size=(4, 20))[batch]
    table = write_table(tmp_path / "t.csv", values, y, c=batch)
    assert select(table, *QUICK, "--ignore", "c")["held_out"]["accuracy"] > 0.65
    held_out = select(table, *QUICK, "--adjust", "c")["held_out"]
    assert not held_out["beats_chance"]
    assert max(held_out["accuracy"], held_out["linear"]["all_features"]["accuracy"]) < 0.6
    assert held_out["confounders_alone"]["accuracy"] > 0.78


def test_adjusting_uncovers_a_signal_under_a_batch_effect(tmp_path):
    values, _, batch, random = batched()
    y = np.arange(240) % 2
    values[:, 0] = np.where(random.random(240) < 0.3 * y + 0.005, 5.0, 0)
    values[:, 1] += 2.5 * y + 30 * random.normal(size=60)[np.arange(240) // 4]
    table = write_table(
        tmp_path / "t.csv", values, y, site=np.array(list("abcd"))[batch], plate=np.arange(240) // 4
    )
    sparse = select(table, *QUICK, "--adjust", "site", "--ignore", "plate,f1", "--folds", 0)
    assert "f0" in sparse["selected"]
    result = select(table, *QUICK, "--adjust", "site,plate", "--folds", 0)
    assert "f1" in result["selected"]
    assert (result["features"], result["options"]["adjust"]) == (40, ["site", "plate"])


def test_adjusting_for_numbers_is_least_squares(tmp_path):
    random = np.random.default_rng(0)
    age, y = random.uniform(20, 80, 100), np.arange(100) % 2
    design = np.column_stack([np.ones(100), age, age**2])
    values = (
        random.uniform(size=(100, 4)) + 0.3 * y[:, None] + design @ random.normal(0, 0.002, (3, 4))
    )
    rest = zscore(values - design @ np.linalg.lstsq(design, values, rcond=None)[0])
    near = KNeighborsClassifier(5).fit(rest, y).kneighbors()[1]
    table = write_table(tmp_path / "t.csv", values, y, age=age, age2=age**2)
    found = score(table, [range(4)], "--fitness", "error", "--adjust", "age*")
    assert found == pytest.approx([np.mean(y[near].mean(axis=1).round() != y)])


@pytest.fixture
def channels(tmp_path):
    """Thirty channels of five bands. Each band of C7 and C19 is weak, and one of C3 stronger."""
    values, y = planted(160, 150, informative=0)
    values[:, [*range(35, 40), *range(95, 100)]] += 0.7 * y[:, None]
    values[:, 15] += 0.9 * y
    table = write_table(tmp_path / "t.csv", values, y)
    lines = table.read_text().splitlines()
    names = [f"C{i // 5}_{'dtabg'[i % 5]}" for i in range(150)]
    table.write_text("\n".join([",".join([*names, "y"]), *lines[1:]]) + "\n")
    return table, names


def test_planted_channels_are_found_however_the_groups_are_given(channels, tmp_path):
    table, names = channels
    two = ("--evaluations", 600, "--max-features", 2, "--folds", 2)
    result = select(table, *two, "--feature-pattern", "^[^_]+")
    assert result["selected_groups"] == ["C7", "C19"]
    assert result["selected"] == names[35:40] + names[95:100]
    assert result["held_out"]["lasso_overlap"] == 1
    pairs = [(name, name[:-2]) for name in names]
    files = {
        "headed.csv": "\ufeffGroup;Feature\r\n" + "".join(f"{b};{a}\r\n" for a, b in pairs),
        "bare.tsv": "".join(f"{a}\t{b}\n" for a, b in pairs),
        "sets.gmt": "".join(
            f"C{i}\tabout\t" + "\t".join([*names[5 * i : 5 * i + 5], "absent"]) + "\n"
            for i in range(30)
        ),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
        assert select(table, *two, "--feature-groups", tmp_path / name) == result
    kept = select(table, *two, "--feature-pattern", "^[^_]+", "--keep", "C0_a")
    assert kept["selected"][:5] == names[:5]


def test_groups_may_overlap_and_leave_features_on_their_own(channels, tmp_path):
    table, names = channels
    sets = tmp_path / "sets.gmt"
    sets.write_text(
        "\n".join(
            "\t".join([name, "", *members])
            for name, members in (("A", names[35:40] + names[95:96]), ("B", names[95:100]))
        )
    )
    result = select(table, *QUICK, "--max-features", 3, "--folds", 0, "--feature-groups", sets)
    assert result["selected_groups"] == ["A", "B", "C3_d"]
    assert result["selected"] == ["C3_d", *names[35:40], *names[95:100]]


def test_costs_replace_the_count(tmp_path):
    values, y = planted(150, 12, informative=3, shift=1.5)
    values[:, 11] = values[:, 0]
    table, costs = write_table(tmp_path / "t.csv", values, y), tmp_path / "costs.csv"
    costs.write_text("feature;cost\nf0;100\nf1;0,1\nf2;0,2\n*;1\n")
    price = np.array([100, 0.1, 0.2] + [1] * 9)
    result = select(table, "--costs", costs)
    assert {1, 2, 11} <= set(indices(result["selected"])) - {0}
    assert "f0" not in result["selected"]
    found = [point["cost"] for point in result["front"]]
    assert (
        found
        == sorted(found)
        == pytest.approx([price[indices(point["features"])].sum() for point in result["front"]])
    )
    limited = select(table, "--costs", costs, "--max-cost", 0.3)
    assert (
        limited["held_out"]["selected_by_fold"] == [limited["selected"]] * 5 == [["f1", "f2"]] * 5
    )


@pytest.mark.parametrize(
    ("option", "text", "cause"),
    [
        ("--costs", "f0,1\nf1,2\n", "no cost for f2"),
        ("--costs", "f0,1\nf1,cheap\n*,1\n", "line 2"),
        ("--costs", "f0,1\nf1,-2\n*,1\n", "from 0"),
        ("--costs", "f0,1\nf7,2\n*,1\n", "'f7'"),
        ("--costs", "f0,1\nf0,2\n*,1\n", "another cost"),
        ("--feature-groups", "gene,set\na,b\n", "none of the table's features"),
    ],
)
def test_a_bad_list_is_refused(tmp_path, option, text, cause):
    (tmp_path / "list.csv").write_text(text)
    done = run(
        "select",
        write_table(tmp_path / "t.csv", *planted(20, 3)),
        "--target",
        "y",
        option,
        tmp_path / "list.csv",
    )
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
