"""Missing, misspelt and rare labels make no classes."""

import numpy as np
import pytest
from both_ways import both, frame, labelled, noise
from support import document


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
