"""--overwrite keeps the earlier run until the new one is whole."""

import json
import os
import resource

import pytest
from support import document, planted, run, write_table

SELECT = ("select", "t.csv", "--target", "y", "--folds", 0, "--evaluations", 300, "--resamples", 0)
OPTIMIZE = ("optimize", "--problem", "sphere", "--dim", 2, "--evaluations", 100)
RUNS = {
    "select": SELECT,
    "optimize": OPTIMIZE,
    "evaluate": (*OPTIMIZE[:5], "--evaluate", "points"),
    "apply": ("apply", "stored", "t.csv"),
    "plan": ("plan", "samples.csv"),
    "schedule": ("schedule", "--generate", 8),
    "tune": ("tune", "--threads", "1,2", "--confirm", 0, "--", "true", "{threads}"),
}


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table(tmp_path / "t.csv", *planted(30, 6))
    (tmp_path / "points").write_text("1 2\n")
    (tmp_path / "samples.csv").write_text(
        "threads,time_s,power_w\n1,8,10\n2,4,15\n4,2,25\n8,1,45\n"
    )


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("name", RUNS)
def test_a_full_disk_keeps_the_earlier_run(tmp_path, name):
    if name == "apply":
        document(*SELECT, "--out", "stored")
    first, *rest = RUNS[name]
    line = (first, "--out", "out", "--overwrite", *rest)
    assert run(*line).returncode == 0
    before = contents(tmp_path / "out")
    assert sorted(os.listdir("out")) == sorted(before)
    for size in (0, len(before.get("report.html", before["result.json"])) * 3 // 4):
        done = run(*line, preexec_fn=room_for(size))
        assert (done.returncode, "free some space" in done.stderr) == (1, True)
        assert contents(tmp_path / "out") == before
    assert run(*line).returncode == 0
    assert sorted(os.listdir("out")) == sorted(before)


@pytest.mark.parametrize("line", [SELECT, OPTIMIZE])
def test_resume_finishes_a_replacement_that_broke_off(tmp_path, line):
    out = tmp_path / "out"
    document(*line, "--out", out)
    before = contents(out)
    new = (*line, "--seed", 2, "--out", out)
    size = len(before["report.html"]) * 3 // 4
    assert run(*new, "--overwrite", preexec_fn=room_for(size)).returncode == 1
    assert os.listdir(out / "run.partial") == ["checkpoint"]
    assert run(*new).returncode == 2
    expected = document(*line, "--seed", 2)["result"]
    for _ in range(2):
        assert document(*new, "--resume")["result"] == expected
        assert json.loads((out / "result.json").read_text())["result"] == expected
        assert sorted(os.listdir(out)) == sorted(before)


@pytest.mark.parametrize(
    "line",
    [
        ("optimize", "--bounds", "0:1", "--dim", 1, "--evaluations", 8, "--command", "{}; cat"),
        ("tune", "--threads", "1,2", "--confirm", 0, "--", "sh", "-c", "{}", "{{threads}}"),
    ],
)
def test_a_file_that_the_command_makes_is_kept(tmp_path, line):
    first, *rest = (str(word).format("echo mine > out/result.json") for word in line)
    done = run(first, "--out", "out", *rest)
    assert (done.returncode, "it is kept" in done.stderr) == (2, True)
    assert (tmp_path / "out/result.json").read_text() == "mine\n"
    assert json.loads((tmp_path / "out/run.partial/result.json").read_text())["command"] == first
