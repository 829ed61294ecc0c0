"""Users' names cannot steer the terminal, and files keep them as they are."""

import csv
import json
import unicodedata

import pytest
from support import planted, run

TURNING = "\u202e\u2066\u200f\u061c"
STEERING = "\x1b[2J\x07\x9b\n\t" + TURNING
QUICK = ("--folds", 2, "--evaluations", 200, "--resamples", 0)


def shown(*arguments, status=0):
    done = run(*arguments)
    assert done.returncode == status, done.stderr
    text = done.stdout + done.stderr
    assert {each for each in text if unicodedata.category(each) in ("Cc", "Cf")} <= {"\n"}
    assert "\n?" not in text
    return text


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_columns_classes_and_files_are_masked_on_the_terminal_alone(tmp_path):
    values, y = planted(40, 2, informative=1, shift=4)
    feature, classes = f"größe{TURNING}x", [f"ill{TURNING}y", "well" + "l" * 70]
    table, out = tmp_path / f"t{STEERING}.csv", tmp_path / f"out{STEERING}"
    with table.open("w", newline="", encoding="utf-8") as file:
        rows = ([*row, 1, classes[label]] for row, label in zip(values.tolist(), y))
        csv.writer(file).writerows([[feature, "b\x1b[1m", f"flat{TURNING}", "y"], *rows])
    summary = shown("select", table, "--target", "y", *QUICK, "--out", out)
    assert "größe???" in summary and "ill???" in summary
    result = json.loads((out / "result.json").read_bytes())["result"]
    assert feature in result["selected"] and sorted(result["classes"]) == classes
    assert feature in (out / "panel.csv").read_text(encoding="utf-8")
    assert "Resuming" in shown("select", table, "--target", "y", *QUICK, "--out", out, "--resume")
    assert "Wrote" in shown("report", out)
    cohort = tmp_path / "cohort.csv"
    cohort.write_text(
        table.read_text(encoding="utf-8").replace("1", "2").replace("[2m", "[1m"), "utf-8"
    )
    assert "ill???" in shown("apply", out, cohort, "--out", f"new{STEERING}")
    header = run("apply", out, table).stdout.splitlines()[0]
    assert sorted(header.split(",")[3:]) == [f"p_{name}" for name in classes]
    assert "größe???" in shown("select", table, "--target", "größe", status=2)


@pytest.mark.parametrize(
    "arguments",
    [
        (STEERING,),
        ("select", STEERING),
        ("select", "t.csv", "--seed", STEERING),
        ("report", STEERING),
        ("plan", "--model", STEERING),
        ("measure", "--out", f"{STEERING}/o", "true"),
        ("optimize", "--source", STEERING, "--dim", 1, "--bounds", "0:1"),
    ],
)
def test_an_error_is_one_harmless_line(arguments):
    text = shown(*arguments, status=2)
    assert text.count("\n") == 1 and "[2J" in text


def test_json_escapes_them_and_keeps_the_name(tmp_path):
    name = f"größe{TURNING}\x7fx"
    (tmp_path / "tasks.csv").write_text(
        f"id,arrival_s,deadline_s,p0_w,gamma_w,c_w,d_s,delta,t0_s\nt{TURNING},0,99,6,3,9,9,0.5,1\n",
        encoding="utf-8",
    )
    placed = json.loads(shown("schedule", "tasks.csv", "--json"))["result"]["placements"]
    assert placed[0]["id"] == f"t{TURNING}"
    for out in ((), ("--out", "/dev/stdout")):
        measured = json.loads(shown("measure", "--json", *out, "true", name))
        assert measured["run"]["command"] == ["true", name]


def test_a_note_names_a_file_on_one_line(tmp_path):
    rows = "".join(f"{threads},{8 / threads},{10 * threads},x\n" for threads in (1, 2, 4, 8))
    (tmp_path / STEERING).write_text("threads,time_s,power_w,remark\n" + rows)
    assert "remark" in shown("plan", STEERING)


def test_a_name_that_is_not_utf8_is_masked():
    assert "a?2J" in shown("plan", "--model", "a\udc9b2J", status=2)
