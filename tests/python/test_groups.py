"""Subjects are found, and make the same groups in the command and in Python."""

import numpy as np
import pandas as pd
import pytest
from both_ways import BUDGET, NAMES, both, frame, noise, partition, subjects
from evowatt import EvowattWarning, FeatureSelector
from evowatt._dataset import read_dataset
from support import document, run


@pytest.mark.parametrize("name", ["subject", "name"])
@pytest.mark.parametrize("form", ["words", "numbers", "scattered"])
@pytest.mark.parametrize(("count", "repeats"), [(4, 30), (20, 6), (8, [5, 20, 9, 14] * 2)])
def test_subjects_make_the_groups(name, form, count, repeats, tmp_path):
    who, values, y = subjects(count, repeats)
    column = {"words": NAMES[who], "numbers": who + 1, "scattered": who * 7919 % 1009}[form]
    found = both(frame(values, y, **{name: column}), tmp_path)
    assert (found.groups, found.beats_chance) == (count, False)
    assert name not in found.features and f"{count} groups of rows" in found.said


def test_subjects_with_mislabelled_rows_and_gaps(tmp_path):
    who, values, y = subjects()
    y[:2] = np.where(y[:2] == "ill", "well", "ill")
    column = pd.Series(who, dtype="Int64").mask(np.arange(120) % 50 == 7)
    found = both(frame(values, y, tag=column), tmp_path)
    assert (found.groups, found.rows) == (20, 117) and "tag" not in found.features


def test_subjects_of_a_numeric_target(tmp_path):
    who, values, _ = subjects()
    y = np.random.default_rng(2).normal(size=20).round(3)[who]
    found = both(frame(values, y, tag=who), tmp_path)
    assert (found.groups, found.beats_chance) == (20, False)


@pytest.mark.parametrize("name", ["subject", "tag"])
def test_rows_without_a_subject_are_left_out_unless_they_are_the_rule(name, tmp_path):
    who, values, y = subjects()
    gaps = np.arange(120) % 10 < 3
    found = both(frame(values, y, **{name: np.where(gaps, None, NAMES[who])}), tmp_path)
    assert (found.groups, found.rows, found.beats_chance) == (20, 84, False)
    assert "20 groups of rows" in found.said and "36 rows have no value" in found.said
    twins = np.where(who % 5 < 2, NAMES[who], None)
    found = both(frame(values, y, **{name: twins}), tmp_path)
    assert (found.groups, found.rows) == (8 + 72, 120) and "a group of its own" in found.said


@pytest.mark.parametrize("form", ["numbers", "scattered", "words"])
@pytest.mark.parametrize("repeats", [5, [2, 7, 4, 6, 3] * 5])
def test_subjects_whose_numeric_target_varies(form, repeats, tmp_path):
    who, values, _ = subjects(25, repeats)
    random = np.random.default_rng(2)
    y = (random.normal(50, 10, 25)[who] + random.normal(0, 3, len(who))).round(1)
    column = {"numbers": who + 101, "scattered": who * 7919 % 1009, "words": NAMES[who]}[form]
    found = both(frame(values, y, RID=column), tmp_path)
    assert (found.groups, found.beats_chance, "RID" in found.features) == (25, False, False)


def test_a_dose_or_a_district_that_explains_a_number_stays(tmp_path):
    random, values, _ = noise(400)
    dose, district = np.arange(400) % 10, random.integers(0, 25, 400)
    values += ((dose - 4.5) ** 2 / 5)[:, None] + random.normal(size=(25, 8))[district]
    y = (dose - 4.5) ** 2 / 5 + random.normal(size=25)[district] + random.normal(0, 0.5, 400)
    found = both(frame(values, y.round(2), dose=dose, district=NAMES[district]), tmp_path)
    assert (found.groups, len(found.features)) == (0, 10)


@pytest.mark.parametrize("form", ["P{0:02}_v{1}", "phon_R01_S{0}_{1}", "P{0}v{1}", "x{2}-P{0}-{1}"])
def test_the_subject_within_a_samples_name(form, tmp_path):
    who, values, y = subjects()
    visits = pd.Series(who).groupby(who).cumcount()
    names = [form.format(*own) for own in zip(who, visits, range(120))]
    found = both(frame(values, y, sample=names), tmp_path)
    assert (found.groups, found.beats_chance) == (20, False) and "a part, such as" in found.said
    reduced = pd.read_csv(tmp_path / "run" / "reduced.csv")
    assert reduced["sample"].tolist() == names and reduced["sample_group"].nunique() == 20


def test_names_that_hold_the_class_make_groups_only_of_like_rows(tmp_path):
    _, values, y = noise()
    names = [f"{NAMES[own]}_plate{row // 8}_{row % 8}" for row, own in enumerate(y)]
    assert both(frame(values, y, sample=names), tmp_path).groups == 0
    who, values, y = subjects()
    names = [f"{own}_{who[row] % 10}_{row}" for row, own in enumerate(y)]
    assert both(frame(values, y, sample=names), tmp_path).groups == 20


def test_subjects_by_numbers_with_fractions(tmp_path):
    who, values, y = subjects()
    found = both(frame(values, y, tag=who + 100.5), tmp_path)
    assert (found.groups, found.beats_chance, "tag" in found.features) == (20, False, False)
    weight = np.random.default_rng(3).normal(70, 9, 20).round(3)[who]
    found = both(frame(values, y, weight=weight), tmp_path)
    assert (found.groups, "weight" in found.features) == (20, True)


@pytest.mark.parametrize("seed", range(10))
def test_rounded_measurements_make_no_groups(seed):
    random = np.random.default_rng(seed)
    z = random.normal(size=100)
    X = np.c_[(2 * z).round() / 2, np.abs(z).round(1), z * z + random.normal(0, 0.2, 100)]
    assert read_dataset(X, ["a", "b", "c"], np.abs(z) > 0.7).groups is None


def test_subjects_with_both_classes(tmp_path):
    who, values, y = subjects()
    assert both(frame(values, np.roll(y, 1), name=NAMES[who]), tmp_path).groups == 20


def test_sessions_join_their_subjects_and_an_age_stays(tmp_path):
    who, values, y = subjects()
    session = 2 * who + pd.Series(who).groupby(who).cumcount().to_numpy() % 2
    age = 20 + who * 37 % 61
    table = frame(values, y, name=NAMES[who], visit=session + 500, age=age)
    found = both(table, tmp_path)
    assert found.groups == 20 and {"name", "visit", "age"} & {*found.features} == {"age"}
    given = both(table, tmp_path, "--group", "visit", groups="visit")
    assert given.groups == 20 and "With the other groups" in given.said


def test_an_identifier_takes_in_subjects_only_if_none_lies_across_it(tmp_path):
    who, values, y = subjects()
    assert both(frame(values, y, name=NAMES[who], site_id=who % 5), tmp_path).groups == 5
    crossed = frame(values, y, name=NAMES[who], site_id=np.arange(120) % 5)
    assert both(crossed, tmp_path).groups == 20
    with pytest.raises(ValueError, match="'name' share their target too, and it runs across"):
        FeatureSelector().fit(crossed.drop(columns="y"), y, crossed.site_id)


def test_options_undo_the_grouping(tmp_path):
    who, values, y = subjects()
    table = frame(values, y, name=NAMES[who])
    for option in ("keep", "categorical"):
        found = both(table, tmp_path, f"--{option}", "name", **{option: ["name"]})
        assert found.groups == 0 and "name" in found.features
    ignoring = run("select", tmp_path / "table.csv", "--target", "y", "--ignore", "name")
    assert "12 features" in ignoring.stderr and "groups of rows" not in ignoring.stderr


def test_one_subject_a_class_cannot_be_validated(tmp_path):
    who, values, y = subjects(2, 30)
    assert "no score can be validated" in both(frame(values, y, name=NAMES[who]), tmp_path).said
    table = frame(values, y, patient=NAMES[who])
    table.to_csv(tmp_path / "table.csv", index=False)
    refused = run("select", tmp_path / "table.csv", "--target", "y")
    assert refused.returncode == 2 and "no score can be validated" in refused.stderr
    with pytest.raises(ValueError, match=r"no score can be validated.*dropping 'patient'"):
        FeatureSelector().fit(table.drop(columns="y"), y)


def test_a_plain_array_is_judged_like_a_frame():
    who, values, y = subjects()
    X = np.asfortranarray(np.c_[values, who, y == "ill"], np.float32)
    X[3, 2] = -np.nan
    before = X.tobytes()
    with pytest.warns(EvowattWarning) as caught:
        selector = FeatureSelector(evaluations=BUDGET).fit(X, y)
    said = " ".join(str(warning.message) for warning in caught)
    assert "'x12'" in said and "another coding (see keep): x13" in said
    assert pd.Series(selector.held_out_.fold_of[0]).groupby(who).nunique().max() == 1
    assert X.tobytes() == before


def test_subjects_in_a_wide_table_of_counts():
    who, _, y = subjects(40, 2)
    X = np.random.default_rng(0).poisson(8, (80, 3000))
    X[:, 1234] = who * 7919 % 1009
    found = read_dataset(X, [f"x{i}" for i in range(3000)], y)
    assert partition(found.groups) == partition(who) and len(found.columns) == 2999


@pytest.mark.parametrize("name", ["subject", "cage"])
def test_a_sheets_columns_make_groups_too(name, tmp_path):
    who, values, y = subjects()
    ids = [f"e{row}" for row in range(120)]
    frame(values, y, id=ids).drop(columns="y").to_csv(tmp_path / "table.csv", index=False)
    sheet = pd.DataFrame({"id": ids, name: NAMES[who], "sex": ["f", "m"] * 60, "y": y})
    sheet[::-1].to_csv(tmp_path / "sheet.csv", index=False)
    given = ("select", tmp_path / "table.csv", "--labels", tmp_path / "sheet.csv", "--target", "y")
    found = document(*given, "--evaluations", BUDGET)
    notes = " ".join(found["run"]["notes"])
    assert "20 groups of rows" in notes and "--adjust): sex." in notes
    assert not found["result"]["held_out"]["beats_chance"]
    assert found["result"] == document(*given, "--evaluations", BUDGET, "--group", name)["result"]
    assert "groups of rows" not in run(*given, "--folds", 0, "--ignore", name).stderr


def test_new_rows_are_grouped_as_the_fit_was(tmp_path):
    who, values, y = subjects(40, 4)
    table = frame(values, y, name=NAMES[who])
    old, new = table[who % 2 == 0], table[who % 2 == 1]
    both(old, tmp_path)
    new.to_csv(tmp_path / "new.csv", index=False)
    theirs = document("apply", tmp_path / "run", tmp_path / "new.csv")["result"]["scores"]
    with pytest.warns(EvowattWarning):
        selector = FeatureSelector(evaluations=BUDGET).fit(old.drop(columns="y"), old.y)
    for groups in (None, new.name):
        accuracy = selector.apply(new.drop(columns="y"), new.y, groups).scores.accuracy
        assert [accuracy.low, accuracy.high] == theirs["accuracy_interval"]
    said = run("apply", tmp_path / "run", tmp_path / "new.csv").stderr
    assert "20 groups of rows" in said and "--ignore" not in said
