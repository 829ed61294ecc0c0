"""Names in new tables, sheets and stored models find the columns and rows that they mean."""

from pathlib import Path

import numpy as np
import pytest
from support import SHORT, document, run

STORED = Path(__file__).with_name("format-1")
NAMES = ["sample_id", "EGFR", "TP53", "TP53", "TP53", "MYC", "dx"]
COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"


def cohort(path, seed, order=range(7), names=NAMES):
    """Only the second TP53 tells the classes apart. Column 7 is an age, and 8 one more TP53."""
    random = np.random.RandomState(seed)
    values = random.normal(size=(60, 6)).round(2)
    values[:, 2] += 4 * (np.arange(60) % 2)
    lines = [[*names, "age", "TP53"]]
    for row, own in enumerate(values.round(2).tolist()):
        lines.append([f"S{seed}x{row}", *own[:5], ["tea", COMPOSED][row % 2], 30 + row % 7, own[5]])
    path.write_text("".join(",".join(str(own[i]) for i in order) + "\n" for own in lines), "utf-8")
    return path


LAYOUTS = [range(7), [0, 7, 1, 2, 3, 4, 5, 6], range(1, 7), [6, 5, 2, 3, 4, 1]]


def predictions(model, table):
    result = document("apply", model, table)["result"]
    assert result["scores"]["accuracy"] > 0.9 and result["unseen"] == []
    return result["probabilities"]


def refusal(model, table):
    done = run("apply", model, table)
    assert done.returncode == 2
    return done.stderr


@pytest.fixture
def model(tmp_path):
    given = ("--target", "dx", "--max-features", 1, "--folds", 0, "--out", tmp_path / "run")
    found = document("select", cohort(tmp_path / "train.csv", 1), *given, *SHORT)
    assert found["result"]["selected"] == ["TP53#4"]
    return tmp_path / "run"


def test_columns_of_one_name_match_by_their_order(model, tmp_path):
    layouts = [*LAYOUTS, [2, 1, 3, 7, 4, 6]]
    found = [predictions(model, cohort(tmp_path / "new.csv", 2, order)) for order in layouts]
    assert all(own == found[0] for own in found)
    numbered = [*NAMES[:3], "TP53#4", *NAMES[4:]]
    assert predictions(model, cohort(tmp_path / "new.csv", 2, [3, 6], numbered)) == found[0]


@pytest.mark.parametrize("order", [[0, 1, 2, 3, 6], [0, 1, 8, 2, 3, 4, 6], [3, 6]])
def test_another_count_of_them_is_refused(model, order, tmp_path):
    said = refusal(model, cohort(tmp_path / "new.csv", 2, order))
    assert "named 'TP53', and the model's table had 3" in said


def test_a_name_that_was_one_columns_is_refused_for_several(model, tmp_path):
    table = cohort(tmp_path / "one.csv", 1, [1, 3, 6])
    document("select", table, "--target", "dx", *SHORT, "--out", model, "--overwrite")
    assert "the model's table had 1" in refusal(model, cohort(tmp_path / "new.csv", 2))


def test_a_stored_model_that_holds_them_all_knows_their_order(tmp_path):
    """Its table spelt a class and the column MYC, here renamed, in decomposed form."""
    names = [COMPOSED if name == "MYC" else name for name in NAMES]
    tables = (cohort(tmp_path / "new.csv", 2, order, names) for order in LAYOUTS)
    found = [predictions(STORED / "all-namesakes", table) for table in tables]
    assert all(own == found[0] for own in found)
    more = cohort(tmp_path / "new.csv", 2, [1, 8, 2, 3, 4, 5, 6], names)
    assert "4 columns named 'TP53'" in refusal(STORED / "all-namesakes", more)


def test_a_stored_model_that_holds_one_of_them_needs_it_named(tmp_path):
    stored = STORED / "one-namesake"
    assert "its 'TP53#4', column 4" in refusal(stored, cohort(tmp_path / "new.csv", 2, LAYOUTS[1]))
    predictions(stored, cohort(tmp_path / "new.csv", 2, names=[*NAMES[:3], "TP53#4", *NAMES[4:]]))


def test_equal_text_joins_rows_and_names_columns(tmp_path):
    values = np.random.RandomState(0).normal(size=(12, 3)).round(2)
    rows = [f"{COMPOSED}{row},{a},{b},{c}\n" for row, (a, b, c) in enumerate(values)]
    header = f"id,{DECOMPOSED} a,{COMPOSED} b,c\n"
    (tmp_path / "table.csv").write_text(header + "".join(rows), "utf-8")
    labels = "".join(f"{DECOMPOSED}{row},{'pq'[row % 2]}\n" for row in reversed(range(12)))
    (tmp_path / "sheet.csv").write_text(f"id,{COMPOSED}\n{labels}", "utf-8")
    (tmp_path / "subsets").write_text(f"{DECOMPOSED} a\n{COMPOSED} a\n", "utf-8")
    given = (tmp_path / "table.csv", "--labels", tmp_path / "sheet.csv", "--target", DECOMPOSED)
    found = document("select", *given, "--ignore", f"{DECOMPOSED} b", "--keep", f"{DECOMPOSED}*")
    assert (found["result"]["rows"], found["result"]["features"]) == (12, 2)
    assert f"{COMPOSED} a" in found["result"]["selected"]
    first, second = document("score", *given, "--subsets", tmp_path / "subsets")["result"]["scores"]
    assert first == second
