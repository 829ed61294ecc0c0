"""Columns that leak the target are left out, and real measurements stay."""

import numpy as np
import pytest
from both_ways import NAMES, both, by_class, frame, noise
from evowatt._dataset import read_dataset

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
