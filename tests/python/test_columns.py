"""The rules for columns give the right outcome, alike through the command and through Python."""

import unicodedata
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import scipy.io
from evowatt import EvowattWarning, FeatureSelector
from evowatt._dataset import read_dataset
from support import ROOT, document, run

BUDGET = 1000
NAMES = np.array([first + last for first in "BDFGKLMPRT" for last in ("ali", "eno", "isa", "ulo")])
DATA = ROOT.parent / "shared" / "data"


@dataclass
class Outcome:
    features: list
    groups: int  # 0 for none
    classes: list
    rows: int
    beats_chance: bool
    said: str


def partition(values):
    return pd.factorize(np.asarray(values))[0].tolist()


def both(table, folder, *arguments, groups=None, **parameters):
    """Selects in both ways on the column y, and checks that they agree."""
    table.to_csv(folder / "table.csv", index=False)
    given = ("--target", "y", "--evaluations", BUDGET, "--out", folder / "run", "--overwrite")
    theirs = document("select", folder / "table.csv", *given, *arguments)
    result, notes = theirs["result"], theirs["run"]["notes"]
    X, by = table.drop(columns=["y", *filter(None, [groups])]), table.get(groups)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", EvowattWarning)
        selector = FeatureSelector(evaluations=BUDGET, **parameters).fit(X, table.y, by)
    held_out, score = selector.held_out_, "r2" if result["task"] == "regression" else "accuracy"
    assert selector.selected_.features == result["selected"]
    assert getattr(held_out, score) == result["held_out"][score]
    assert held_out.beats_chance == result["held_out"]["beats_chance"]

    listed = {name: parameters.get(name, ()) for name in ("keep", "categorical")}
    own = read_dataset(
        X,
        list(X),
        table.y,
        by,
        min_class_rows=parameters.get("min_class_rows", 0),
        **{name: [list(X).index(column) for column in given] for name, given in listed.items()},
    )
    assert set(own.notes) <= {str(warning.message) for warning in caught}
    features, classes = list(X.columns[own.columns]), list(own.target.codes)
    assert (own.rows.sum(), len(features)) == (result["rows"], result["features"])
    assert [unicodedata.normalize("NFC", str(label)) for label in classes] == (
        result["classes"] or []
    )
    for name in set(X) - set(features):
        assert any(name in note for note in notes) and any(name in note for note in own.notes)
    reduced = pd.read_csv(folder / "run" / "reduced.csv")
    if own.groups is not None:
        captions = reduced.iloc[:, -len(result["selected"]) - 2]
        named = captions.notna().to_numpy()
        assert partition(captions[named]) == partition(own.groups[named])
    count = 0 if own.groups is None else len(set(own.groups))
    assert any("groups of rows" in note for note in notes) == bool(count)
    return Outcome(features, count, classes, result["rows"], held_out.beats_chance, " ".join(notes))


def frame(values, y, **more):
    table = pd.DataFrame(values.round(3), columns=[f"f{i}" for i in range(values.shape[1])])
    for name, column in more.items():
        table.insert(3, name, column)
    return table.assign(y=y)


def subjects(count=20, repeats=6, seed=1, effect=1.0):
    """Rows that resemble those of their own subject, and say nothing of its class."""
    random = np.random.default_rng(seed)
    who = random.permutation(np.repeat(np.arange(count), repeats))
    values = effect * random.normal(size=(count, 12))[who] + random.normal(0, 0.5, (len(who), 12))
    return who, values, np.array(["well", "ill"], object)[2 * who // count]


def noise(rows=80, seed=1):
    random = np.random.default_rng(seed)
    return random, random.normal(size=(rows, 8)), random.permutation(np.arange(rows) % 2)


def by_class(y, serials):
    given = np.empty_like(serials)
    given[np.argsort(y, kind="stable")] = serials
    return given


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


MEASURED = {
    "fraction": lambda random, y: (random.normal(size=80) + 9 * y).round(3),
    "large count": lambda random, y: (random.normal(5e4 + 3e4 * y, 3e3)).round().astype(int),
    "count": lambda random, y: random.poisson(2 + 30 * y),
    "absent in controls": lambda random, y: y * (1 + random.poisson(3, 80)),
    "score": lambda random, y: random.integers(0, 5, 80) + 5 * y,
    "category": lambda random, y: NAMES[(random.random(80) < 0.3) + 2 * y],
    "stage": lambda random, y: [f"T{own}" for own in 1 + (random.random(80) < 0.3) + 2 * y],
    "serotype": lambda random, y: [f"ST{own}" for own in 2 * random.integers(0, 6, 80) + y],
}


@pytest.mark.parametrize("kind", MEASURED)
def test_a_perfect_measurement_stays_and_is_pointed_out(kind, tmp_path):
    random, values, y = noise()
    found = both(frame(values, y, marker=MEASURED[kind](random, y)), tmp_path)
    assert (found.groups, found.beats_chance, "marker" in found.features) == (0, True, True)
    assert "separate the classes perfectly" in found.said


@pytest.mark.parametrize("level", [0, 2, 4, 6])
def test_counts_that_differ_in_depth_are_all_features(level):
    random, _, y = noise(seed=level)
    means = np.exp(random.normal(level, 1.5, 2000)) * (1 + 9 * y[:, None])
    X = random.poisson(means * random.lognormal(0, 0.2, (80, 1)))
    found = read_dataset(X, [f"x{i}" for i in range(2000)], y)
    assert found.groups is None and len(found.columns) == 2000
    assert "perfectly" not in " ".join(found.notes)


def test_real_categories_and_genotypes_stay(tmp_path):
    random, values, y = noise()
    strong = np.where(random.random(80) < 0.2, 1 - y, y)
    table = frame(values, y, smoker=NAMES[strong], town=NAMES[random.integers(0, 25, 80)])
    found = both(table, tmp_path)
    assert found.groups == 0 and len(found.features) == 10 and "perfectly" not in found.said
    # Among so many columns, some are nested in the target or equal to it by chance.
    X, y = random.integers(0, 2, (14, 50_000)), np.arange(14) % 2
    assert (y[:, None] == X).all(axis=0).any()
    found = read_dataset(X, [f"x{i}" for i in range(50_000)], y)
    assert found.groups is None and "coding" not in " ".join(found.notes)


DISGUISED = {
    "code": lambda random, y: y,
    "fraction": lambda random, y: 2.5 - 1.25 * y,
    "words": lambda random, y: NAMES[y],
    "truth": lambda random, y: y == 1,
    "gaps": lambda random, y: np.where(np.arange(80) % 19, y, np.nan),
    "code for cases": lambda random, y: np.where(y, 2.5, np.nan),
    "word for cases": lambda random, y: np.where(y, "seen", None),
    "typing error": lambda random, y: np.where(np.arange(80) == 9, 1 - y, y),
    "counter": lambda random, y: by_class(y, 5001 + 7 * np.arange(80)),
    "falling": lambda random, y: by_class(y, 900 - np.arange(80)),
    "blocks": lambda random, y: by_class(y, np.cumsum(random.integers(1, 9, 80))) + 7000 * y,
    "batches": lambda random, y: by_class(
        y, 100 + np.argsort(np.arange(80) // 20 % 2, stable=True)
    ),
    "long": lambda random, y: by_class(y, 202_400_000 + 3 * np.arange(80)),
    "random skips": lambda random, y: by_class(y, np.sort(random.choice(90_000, 80, False))),
}


@pytest.mark.parametrize("kind", DISGUISED)
def test_the_target_in_disguise_is_left_out(kind, tmp_path):
    random, values, y = noise()
    table = frame(values, np.array(["case", "control"])[y], extra=DISGUISED[kind](random, y))
    found = both(table, tmp_path)
    assert (found.groups, found.beats_chance, "extra" in found.features) == (0, False, False)
    assert "(see --keep): extra." in found.said
    assert ("in nearly all rows" in found.said) == (kind == "typing error")
    assert "extra" in both(table, tmp_path, "--keep", "extra", keep=["extra"]).features


def test_dummies_of_the_target_are_left_out_but_one_among_traits_stays(tmp_path):
    random, values, _ = noise()
    y = np.arange(80) % 4
    dummies = {f"is{code}": (y == code) * 1 for code in (1, 2, 3)}
    assert len(both(frame(values, NAMES[y], **dummies), tmp_path).features) == 8
    for coarse in (dummies["is1"], NAMES[y // 2], np.where(y, 1, np.nan)):
        assert "is1" not in both(frame(values, NAMES[y], is1=coarse), tmp_path).features
    traits = random.integers(0, 2, (80, 15))
    assert "is1" in both(frame(traits, NAMES[y], is1=dummies["is1"]), tmp_path).features


NUMBER_IN_DISGUISE = {
    "halves": lambda random, y: NAMES[(y > 50) * 1],
    "bands": lambda random, y: np.array([2, 0, 3, 1])[np.digitize(y, [40, 50, 62])],
    "serial": lambda random, y: 5000 + 3 * (y + random.normal(0, 2, 80)).argsort().argsort(),
}


@pytest.mark.parametrize("kind", NUMBER_IN_DISGUISE)
def test_a_numeric_target_in_disguise_is_left_out(kind, tmp_path):
    random, values, _ = noise()
    y = random.normal(50, 10, 80).round(1)
    found = both(frame(values, y, extra=NUMBER_IN_DISGUISE[kind](random, y)), tmp_path)
    assert (found.groups, found.beats_chance, "extra" in found.features) == (0, False, False)


def test_a_cause_with_a_large_effect_is_no_band(tmp_path):
    random, values, treated = noise()
    y = (random.normal(size=80) + 8 * treated).round(2)
    assert "treated" in both(frame(values, y, treated=treated), tmp_path).features


@pytest.mark.parametrize("recode", [lambda y: 32 - 1.8 * y, np.exp, lambda y: y.round(1)])
def test_a_copy_of_a_numeric_target_is_left_out(recode, tmp_path):
    random, values, _ = noise()
    y = random.normal(size=80).round(3)
    close = (y + random.normal(0, 0.05, 80)).round(3)
    copy = np.where(np.arange(80) % 30 == 1, np.nan, recode(y))
    found = both(frame(values, y, copy=copy, close=close), tmp_path)
    assert {"copy", "close"} & {*found.features} == {"close"}


def test_a_clock_goes_only_if_the_target_follows_it(tmp_path):
    random, values, mixed = noise()
    clock = np.cumsum(random.exponential(size=80)).round(3)
    assert "when" not in both(frame(values, np.arange(80) // 20 % 2, when=clock), tmp_path).features
    assert "when" in both(frame(values, mixed, when=clock), tmp_path).features


def labelled(*counts):
    """A table whose first feature tells the first label from the others."""
    y = np.repeat([label for label, _ in counts], [count for _, count in counts]).astype(object)
    random, values, _ = noise(len(y))
    values[:, 0] += 2 * (y == y[0])
    return frame(values, y).iloc[np.r_[0, 1 + random.permutation(len(y) - 1)]]


@pytest.mark.parametrize(
    "word",
    ["n.a.", "na", "ND", "-", ".", "#NV", "missing", "\\N", "Not available", "unknown", "None"],
)
def test_a_word_for_no_value_is_no_class(word, tmp_path):
    found = both(labelled(("case", 30), ("control", 24), (word, 6)), tmp_path)
    assert (found.classes, found.rows) == (["case", "control"], 54)
    assert "a word for no value" in found.said


@pytest.mark.parametrize(
    "labels",
    [
        ("+", "-"),
        ("+", "++", "-"),
        ("D", "ND"),
        ("AD", "MCI", "ND"),
        ("K", "Ca", "Na"),
        ("R", "NR"),
        ("None", "Mild", "Severe"),
    ],
)
def test_such_a_word_may_be_a_real_class(labels, tmp_path):
    found = both(labelled(*((label, 20) for label in labels), ("n.a.", 4)), tmp_path)
    assert sorted(found.classes) == sorted(labels)


def test_a_word_for_no_value_among_numbers(tmp_path):
    _, values, _ = noise()
    y = (values[:, 0] + values[:, 1]).round(2).astype(object)
    y[[4, 9]] = "n.d.", "."
    found = both(frame(values, y), tmp_path)
    assert (found.classes, found.rows) == ([], 78)


@pytest.mark.parametrize("code", [-999, 9, 99, 8888, "None"])
def test_a_code_for_no_value_is_no_class(code, tmp_path):
    found = both(labelled((0, 30), (1, 24), (code, 6)), tmp_path)
    assert ([*map(int, found.classes)], found.rows) == ([0, 1], 54) and "for no value" in found.said
    new = labelled((0, 20), (1, 20), (-999, 5))
    new.assign(f0=new.f0 + 0.25).to_csv(tmp_path / "new.csv", index=False)
    theirs = document("apply", tmp_path / "run", tmp_path / "new.csv")["result"]
    assert (theirs["unseen"], theirs["scores"]["rows"]) == ([], 40)


def test_a_code_for_no_value_is_rare_and_far_from_the_rest(tmp_path):
    for counts in ([(0, 20), (1, 20), (99, 20)], [(5, 30), (7, 24), (9, 6)]):
        assert both(labelled(*counts), tmp_path).rows == 60
    _, values, _ = noise()
    y = np.where(np.arange(80) % 20, values[:, 0] + values[:, 1], -999).round(2)
    assert both(frame(values, y), tmp_path).rows == 76


@pytest.mark.parametrize("spelt", ["ill\u200b", "\ufeffi\u00adll\u00a0", "\uff29\uff4c\uff4c"])
def test_invisible_and_wide_characters_make_no_class(spelt, tmp_path):
    found = both(labelled(("ill", 24), ("w\u00e9ll", 30), (spelt, 6)), tmp_path)
    assert (found.classes, found.rows) == (["ill", "w\u00e9ll"], 60)


def test_a_tiny_class_is_left_out_unless_asked_for(tmp_path):
    table = labelled(("case", 30), ("control", 28), ("contrl", 2))
    found = both(table, tmp_path)
    assert found.classes == ["case", "control"] and "too few to validate: contrl (2)" in found.said
    assert both(table, tmp_path, "--min-class-rows", 1, min_class_rows=1).rows == 60
    tiny = both(labelled(("a", 4), ("b", 3), ("c", 2), ("d", 2)), tmp_path)
    assert tiny.rows == 11 and "too small to validate" in tiny.said


def test_equal_unicode_text_is_one_name(tmp_path):
    one, other = "caf\u00e9", "cafe\u0301"
    table = labelled((one, 20), ("tea", 30), (other, 10))
    table["place"] = [one, "bar", other] * 20
    table = table.rename(columns={"f0": f"{one} f0"})
    found = both(table, tmp_path, "--keep", "place", keep=["place"])
    assert (found.classes, found.rows) == ([one, "tea"], 60)

    X, names = table.drop(columns="y"), [f"{other} f0", "place"]
    selector = FeatureSelector(evaluations=BUDGET, keep=names).fit(X, table.y)
    new = table.replace(one, other).rename(columns={f"{one} f0": names[0]})
    new[names[0]] += 0.25
    new.to_csv(tmp_path / "new.csv", index=False)
    given = ("--target", "y", "--evaluations", BUDGET, "--keep", ",".join(names))
    document("select", tmp_path / "table.csv", *given, "--out", tmp_path / "kept")
    theirs = document("apply", tmp_path / "kept", tmp_path / "new.csv")["result"]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        own = selector.apply(new.drop(columns="y"), new.y)
    assert theirs["unseen"] == [] and own.values.tolist() == theirs["predictions"]
    assert own.scores.accuracy == theirs["scores"]["accuracy"]


def test_apply_reads_spellings_and_absent_labels_alike(tmp_path):
    table = labelled(("Case", 30), ("Control", 30)).assign(smoker=["Yes", "no", "yes"] * 20)
    assert "count as one" in both(table, tmp_path, "--keep", "smoker", keep=["smoker"]).said
    new = table.replace({"Case": "case.", "no": "NO"}).assign(f0=table.f0 + 0.25)
    new.iloc[:5, new.columns.get_loc("y")] = "n.a."
    new.to_csv(tmp_path / "new.csv", index=False)
    theirs = document("apply", tmp_path / "run", tmp_path / "new.csv")["result"]
    with pytest.warns(EvowattWarning, match="count as one"):
        selector = FeatureSelector(evaluations=BUDGET, keep="smoker")
        selector.fit(table.drop(columns="y"), table.y)
    own = selector.apply(new.drop(columns="y"), new.y)
    assert (theirs["unseen"], theirs["scores"]["rows"]) == ([], 55)
    assert (own.scores.accuracy, own.confusion.sum()) == (theirs["scores"]["accuracy"], 55)


def test_confounders_of_one_name_match_by_their_order():
    random, values, y = noise()
    adjust = pd.DataFrame(values[:, :3] + random.normal(size=(80, 3)), columns=["a", "b", "a"])
    selector = FeatureSelector(evaluations=BUDGET, folds=0, keep=[0, 2]).fit(
        values, y, adjust=adjust
    )
    expected = selector.apply(values, adjust=adjust).probabilities
    assert (
        selector.apply(values, adjust=adjust.iloc[:, [1, 0, 2]]).probabilities == expected
    ).all()
    with pytest.raises(ValueError, match="1 columns named 'a', and had 2"):
        selector.apply(values, adjust=adjust.iloc[:, :2])


def namesakes(seed, as_pandas_reads):
    """Only the second TP53 tells the classes apart."""
    _, values, y = noise(seed=seed)
    values[:, 2] += 4 * y
    shared = ["TP53", "TP53.1", "TP53.2"] if as_pandas_reads else ["TP53"] * 3
    return pd.DataFrame(values[:, :5], columns=["EGFR", *shared, "MYC"]), y


@pytest.mark.parametrize("new_renamed", [False, True])
@pytest.mark.parametrize("renamed", [False, True])
def test_apply_finds_columns_by_name_and_by_order_among_namesakes(renamed, new_renamed):
    selector = FeatureSelector(1, evaluations=BUDGET, folds=0).fit(*namesakes(1, renamed))
    assert selector.selected_.features == ["TP53.1" if renamed else "TP53#3"]
    X, y = namesakes(2, new_renamed)
    expected = selector.apply(X, y)
    assert expected.scores.accuracy > 0.9
    aged = pd.concat([pd.DataFrame({"age": np.arange(80) % 7, "note": "seen"}), X], axis=1)
    alone = X.iloc[:, [2]].set_axis(selector.selected_.features, axis=1)
    for other in (
        aged,
        X.iloc[:, 1:],
        X.iloc[:, [4, 1, 0, 2, 3]],
        X.rename(columns=str.lower),
        alone,
    ):
        assert (selector.apply(other, y).probabilities == expected.probabilities).all()
    with pytest.raises(ValueError, match="2 columns named 'TP53', and had 3"):
        selector.apply(X.iloc[:, :3])
    with pytest.raises(ValueError, match="lacks columns that the model needs: 'TP53"):
        selector.apply(X.iloc[:, [0, 4]])
    assert (selector.transform(namesakes(2, renamed)[0])[:, 0] == X.iloc[:, 2]).all()
    with pytest.raises(ValueError, match="feature names"):
        selector.transform(aged)


def test_a_shared_name_keeps_all_its_columns():
    selector = FeatureSelector(keep="TP53", evaluations=BUDGET, folds=0).fit(*namesakes(1, False))
    assert {"TP53#2", "TP53#3", "TP53#4"} <= {*selector.selected_.features}


def test_units_are_refused_and_a_stray_word_leaves_dates_dates(tmp_path):
    _, values, y = noise()
    days = [f"2024-0{1 + own}-{10 + row % 2}" for row, own in enumerate(y)]
    found = both(frame(values, y, day=["pending", *days[1:]]), tmp_path)
    assert "day" not in found.features
    with pytest.raises(ValueError, match="'5 mg' is not a number"):
        FeatureSelector().fit(pd.DataFrame({"a": values[:, 0], "dose": ["5 mg", "9 mg"] * 40}), y)


def messy(seed):
    random = np.random.default_rng(seed)
    count = int(random.integers(12, 36))
    who, values, y = subjects(count, random.integers(2, 6, count), seed, random.choice([0, 1]))
    rows, ill = len(who), (y == "ill") * 1
    values[:, 0] += ill
    values[random.random(values.shape) < 0.02] = np.nan

    def pick(*words):
        return random.choice(np.array(words, object), rows)

    extras = {
        "patient": NAMES[who],
        "tag": who * 31 % 97,
        "mrn": 10**11 + who,
        "age": 20 + who * 37 % 61,
        "code": ill,
        "barcode": by_class(ill, 400 + 3 * np.arange(rows)),
        "number": np.arange(rows),
        "label": [f"tube {row}x" for row in range(rows)],
        "site_id": random.integers(1, 7, rows),
        "run": random.integers(1, 4, rows),
        "taken": pick("2024-01-05", "2024-02-11", "2023-12-30", None),
        "smoker": pick("Yes", "yes", "no", "No.", "NA", " no"),
        "genotype": pick("AA", "Aa", "aa", "?"),
        "flag": pick(True, False, None),
        "drink": pick("caf\u00e9", "cafe\u0301", "tea"),
        "typed": pick("1.5", "2", "2.0", "7e1", "null"),
        "doors": pick("2", "many", "few", "many"),
        "blank": np.full(rows, np.nan),
    }
    chosen = random.permutation(list(extras))[: random.integers(1, 6)].tolist()
    if random.random() < 0.25:
        y = random.normal(size=count).round(2)[who].astype(object)
        odd = ["n.a.", None, "."]
    else:
        odd = ["n.a.", None, "-", "ILL", "other"]
    y[random.choice(rows, 3, replace=False)] = random.choice(np.array(odd, object), 3)
    return frame(values, y, **{name: extras[name] for name in chosen})


@pytest.mark.parametrize("seed", range(40))
def test_messy_tables_keep_the_same_columns_groups_and_classes(seed, tmp_path):
    found = both(messy(seed), tmp_path, "--order", "independent", order="independent")
    assert {f"f{i}" for i in range(12)} <= {*found.features}
    assert not {"patient", "mrn", "number", "label", "taken", "blank"} & {*found.features}


@pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")
def test_no_guard_fires_on_public_tables():
    tables = {path.name: np.load(path) for path in DATA.glob("studies/*.npz")}
    tables |= {path.name: scipy.io.loadmat(path) for path in DATA.glob("tables/*.mat")}
    assert tables
    for name, stored in tables.items():
        X, y = stored["X"], stored["y" if "y" in stored else "Y"]
        found = read_dataset(X, [f"x{i}" for i in range(X.shape[1])], y.reshape(len(X), -1)[:, 0])
        assert (name, found.groups, len(found.columns)) == (name, None, X.shape[1])
        assert found.rows.all(), name
