"""A stored schedule is read item by item. A pipe is read whole, so it serves as the reference."""

import json

import pytest
from pages import stored
from support import run


def outcomes(folder, text):
    """The status, the message and the page, from a file and from a pipe."""
    (folder / "run.json").write_text(text)
    for source in (str(folder / "run.json"), "/dev/stdin"):
        page = folder / "run.html"
        page.unlink(missing_ok=True)
        done = run("report", source, "--out", page, "--quiet", input=text)
        yield done.returncode, done.stderr.replace(source, ""), page.exists() and page.read_text()


@pytest.mark.parametrize("late", [0, 150, 450])
@pytest.mark.parametrize("layout", [{"indent": "\t"}, {"separators": ",:", "sort_keys": True}])
def test_the_page_is_the_same(tmp_path, late, layout):
    made = stored("schedule")
    first = made["result"]["placements"][0]
    made["result"]["placements"] = [
        {**first, "id": f"t{i}", "start_s": i, "end_s": i + 1, "late_s": int(i >= 700 - late)}
        for i in range(700)
    ]
    streamed, whole = outcomes(tmp_path, json.dumps(made, **layout))
    assert streamed == whole
    assert (">t199<" in whole[2], ">t699<" in whole[2]) == (late == 0, late == 150)


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ('"placements": [', '"placements": [,', 2),
        ('"placements": [', '"placements" [', 2),
        ('"placements": [', '"placements": [1 ', 2),
        ('"placements": [', '"empty": [1,], "placements": [', 2),
        ('"placements": [', '7: 1, "placements": [', 2),
        ('"result": {', '"result": {"a": 1,}, "b": {', 2),
        ('"result": {', '"result": {}} {"b": {', 2),
        ('"servers": [', '"servers": [{"pairs": 9}], "servers": [', 0),
        ('"placements": [', '"empty": [], "placements": [true,null,-1e2,"a",[],', 0),
    ],
)
def test_odd_punctuation_has_the_same_outcome(tmp_path, old, new, status):
    text = json.dumps(stored("schedule"))
    assert old in text
    streamed, whole = outcomes(tmp_path, text.replace(old, new))
    assert (streamed, streamed[0]) == (whole, status)
