"""Threads, output, interruptions and failures of the machine."""

import csv
import json
import os
import resource
import shutil
import signal
import subprocess
import time

import pytest
from support import ROOT, SANITIZED, SHORT, command, document, planted, run, select, write_table

LONG = ("--target", "y", "--evaluations", 30000 if SANITIZED else 150000, "--threads", 1)


@pytest.fixture
def table(tmp_path):
    values, y = planted(62, 200, informative=20, shift=0.7)
    return write_table(tmp_path / "t.csv", values.round().clip(-1, 1), y)


def threads_used(table, *arguments, **options):
    found = document("select", table, "--target", "y", "--evaluations", 100, *arguments, **options)
    return found["run"]["workers"][0]["threads"]


@pytest.mark.parametrize("fitness", ["margin", "error", "regression", "linear", "kmeans"])
def test_one_result_on_any_threads_and_instruction_set(table, fitness):
    arguments = (
        "select",
        table,
        "--target",
        "y",
        "--fitness",
        fitness,
        "--evaluations",
        700,
        "--max-features",
        12,
        "--folds",
        0 if fitness == "kmeans" else 2,
        "--json",
    )
    expected = document(*arguments, "--threads", 1, "--isa", "plain")["result"]
    for threads, isa in [(2, "auto"), (3, "avx2"), (50, "avx512"), (5, "neon")]:
        done = run(*arguments, "--threads", threads, "--isa", isa)
        if "this processor lacks" not in done.stderr:
            assert json.loads(done.stdout)["result"] == expected


def test_run_reports_workers_and_claims_no_energy(table):
    found = document("select", table, "--target", "y", *SHORT, "--devices", "cpu")["run"]
    assert 0 < found["evaluations"] <= 6 * 3000
    assert [(worker["id"], worker["evaluations"]) for worker in found["workers"]] == [
        ("cpu", found["evaluations"])
    ]
    assert found["energy"]["joules"] is None


def test_threads_follow_the_affinity_mask(table):
    one_cpu = {min(os.sched_getaffinity(0))}
    assert threads_used(table, preexec_fn=lambda: os.sched_setaffinity(0, one_cpu)) == 1


@pytest.mark.parametrize(
    ("files", "limited"),
    [
        ({"cpu.max": "100000 100000"}, True),
        ({"cpu.max": "max 100000"}, False),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, True),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, False),
    ],
)
def test_threads_follow_the_cgroup_quota(table, tmp_path, files, limited):
    (tmp_path / "fs/cgroup/cpu").mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / "fs/cgroup" / name).write_text(text + "\n")
    found = threads_used(table, env={**os.environ, "EVOWATT_SYSFS": str(tmp_path)})
    assert found == (1 if limited else len(os.sched_getaffinity(0)))


def start_and_wait(table, folder, *arguments, larger_than=20000):
    """Starts a run, and returns once its checkpoint holds a population."""
    process = subprocess.Popen(
        command("select", table, "--out", folder, "--json", *arguments),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    checkpoint = folder / ("run.partial/checkpoint" if "--overwrite" in arguments else "checkpoint")
    while not (checkpoint.exists() and checkpoint.stat().st_size > larger_than):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)
    return process


def test_a_thread_limit_is_kept_and_the_folder_locked(table, tmp_path):
    process = start_and_wait(
        table,
        tmp_path / "out",
        "--target",
        "y",
        "--time",
        60,
        "--threads",
        3,
        "--devices",
        "cpu",
        larger_than=0,
    )
    threads = len(os.listdir(f"/proc/{process.pid}/task"))
    second = run("select", table, "--target", "y", "--out", tmp_path / "out", "--overwrite")
    process.kill()
    process.communicate()
    assert threads == 3 + 1 or SANITIZED  # the meter's, and a sanitizer may add its own
    assert (second.returncode, "another run" in second.stderr) == (2, True)


def test_resume_after_a_kill_gives_the_uninterrupted_result(table, tmp_path):
    process = start_and_wait(table, tmp_path / "out", *LONG)
    process.kill()
    process.communicate()
    resumed = document(
        "select",
        table,
        *LONG,
        "--out",
        tmp_path / "out",
        "--resume",
        "--threads",
        2,
        "--energy-weight",
        1,
    )
    whole = document("select", table, *LONG, "--threads", 2)
    assert resumed["result"] == whole["result"]
    assert resumed["run"]["evaluations"] < whole["run"]["evaluations"]


@pytest.mark.parametrize("request_to_stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_keeps_the_best_so_far(table, tmp_path, request_to_stop):
    process = start_and_wait(table, tmp_path / "out", "--target", "y", "--evaluations", 1e12)
    process.send_signal(request_to_stop)
    output, messages = process.communicate(timeout=60)
    result = json.loads(output)["result"]
    assert (process.returncode, "--resume" in messages) == (1, True)
    assert result["search"]["stopped_by"] == "interrupted"
    assert result["held_out"]["beats_chance"]
    assert json.loads((tmp_path / "out/result.json").read_text())["result"] == result


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ((), "--overwrite"),
        (("--resume", "--seed", 2), "--seed"),
        (("--resume", "--max-features", 5), "--max-features"),
        (("--resume", "--evaluations", 5000), "--evaluations"),
        (("--resume", "--fitness", "error"), "--fitness"),
        (("--resume", "--keep", "f3"), "--keep"),
        (("--resume", "--model", "linear"), "--model"),
        (("--resume", "--adjust", "f3"), "--adjust"),
        (("--resume", "--feature-pattern", "f."), "feature groups"),
        (("--resume", "--ignore", "f3"), "different table"),
        (("--overwrite", "--folds", 1), "--folds"),
    ],
)
def test_an_earlier_run_is_protected(table, tmp_path, change, cause):
    change = ("--folds", 0, *change)
    select(table, "--folds", 0, "--out", tmp_path / "out")
    before = contents(tmp_path / "out")
    done = run("select", table, "--target", "y", *SHORT, "--out", tmp_path / "out", *change)
    assert (done.returncode, cause in done.stderr) == (2, True)
    assert contents(tmp_path / "out") == before


def test_resume_refuses_one_changed_cell_and_a_damaged_checkpoint(table, tmp_path):
    arguments = ("select", table, "--target", "y", *SHORT, "--out", tmp_path / "out", "--resume")
    document(*arguments)
    table.write_text(table.read_text().replace("1.0", "2.0", 1))
    assert "different table" in run(*arguments).stderr
    os.truncate(tmp_path / "out/checkpoint", 5000)
    assert "damaged" in run(*arguments).stderr


def test_a_run_that_format_1_began_ends_as_it_would_have(tmp_path):
    stored = ROOT / "tests" / "cli" / "format-1"
    shutil.copy(stored / "unfinished-checkpoint", tmp_path / "checkpoint")
    call = ("select", ROOT / "examples" / "golub.csv.gz", "--target", "leukaemia", "--folds", 0)
    call += ("--resamples", 2, "--out", tmp_path, "--resume")
    resumed, again = document(*call), document(*call)
    expected = json.loads((stored / "unfinished-front.json").read_text())
    assert resumed["result"]["front"] == again["result"]["front"] == expected
    assert resumed["run"]["evaluations"] > again["run"]["evaluations"] == 0


def test_a_checkpoint_of_format_1_opens(tmp_path):
    stored = ROOT / "tests" / "cli" / "format-1"
    shutil.copy(stored / "checkpoint", tmp_path)
    found = document(
        "select",
        ROOT / "examples" / "golub.csv.gz",
        "--target",
        "leukaemia",
        "--max-features",
        3,
        "--folds",
        0,
        "--resamples",
        2,
        "--population",
        8,
        "--evaluations",
        400,
        "--out",
        tmp_path,
        "--resume",
    )
    assert found["run"]["evaluations"] == 0
    assert (
        found["result"]["front"]
        == json.loads((stored / "result.json").read_text())["result"]["front"]
    )


def test_out_holds_the_result_and_names_stay_text(table, tmp_path):
    table.write_text(table.read_text().replace("f0,f1,", '=1+1,"a,""\x1bb",', 1))
    result = select(table, "--out", tmp_path / "new" / "out", "--keep", '=1+1,"a,"" b"')
    files = contents(tmp_path / "new" / "out")
    assert sorted(files) == [
        "checkpoint",
        "formula.csv",
        "front.csv",
        "held_out.csv",
        "model",
        "panel.csv",
        "reduced.csv",
        "report.html",
        "result.json",
    ]
    stored = json.loads(files["result.json"])
    assert (stored["format"], stored["result"]) == (1, result)
    front = list(csv.DictReader(files["front.csv"].decode().splitlines()))
    assert [int(point["size"]) for point in front] == [point["size"] for point in result["front"]]
    assert (front[0]["feature_1"], front[0]["feature_2"]) == ("'=1+1", 'a," b')
    reduced = list(csv.reader(files["reduced.csv"].decode().splitlines()))
    assert (reduced[0], len(reduced)) == (["'=1+1", *result["selected"][1:], "y"], 63)
    done = run("select", table, "--target", "y", *SHORT, "--keep", '"a,"" b"')
    assert (done.returncode, "\x1b" in done.stdout + done.stderr) == (0, False)


def test_a_full_disk_loses_no_result(table, tmp_path):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    done = run(
        "select",
        table,
        "--target",
        "y",
        *SHORT,
        "--out",
        tmp_path / "out",
        "--json",
        preexec_fn=fill_disk,
    )
    assert (done.returncode, "free some space" in done.stderr) == (1, True)
    expected = select(table)
    assert json.loads(done.stdout)["result"] == expected
    assert os.listdir(tmp_path / "out") == ["checkpoint"]
    assert select(table, "--out", tmp_path / "out", "--resume") == expected
    with open("/dev/full", "w") as full:
        done = run("select", table, "--target", "y", *SHORT, stdout=full)
    assert (done.returncode, "No space left" in done.stderr) == (1, True)


def test_a_search_beyond_memory_is_refused(table):
    done = run("select", table, "--target", "y", "--population", 1000000, "--islands", 4000)
    assert (done.returncode, "MB of memory" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--target", "yy"), "'y'"),
        ((), "--fitness kmeans"),
        (("--target", "y", "--max-feature5", 3), "--max-features"),
        (("--target",), "needs a value"),
        (("--target", "y", "--max-features", 0), "whole number"),
        (("--target", "y", "--time", "soon"), "a time"),
        (("--target", "y", "--folds", 63), "--folds 62"),
        (("--target", "y", "--keep", "f1,f2", "--max-features", 1), "raise it"),
        (("--target", "y", "--fitness", "best"), "margin"),
        (("--target", "y", "--devices", "abacus"), "no device 'abacus'"),
        (("--target", "y", "--resume"), "--out"),
        (("--target", "y", "--model", "tree"), "knn, linear, blend"),
        (("--target", "y", "--adjust", "y"), "both the target"),
        (("--target", "y", "--max-cost", 3), "--costs"),
        (("--target", "y", "--folds", 0, "--permutations", 9), "--folds 0"),
        (("--target", "y", "other.csv"), "one table"),
    ],
)
def test_bad_usage_names_the_cause(table, arguments, cause):
    done = run("select", table, *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_standard_input_gives_the_same_result(table):
    piped = document("select", "-", "--target", "y", *SHORT, input=table.read_text())
    assert piped["result"] == select(table)


def test_overwriting_never_mixes_two_runs_or_replaces_the_input(table, tmp_path):
    out = tmp_path / "out"
    select(table, "--out", out, "--folds", 0, "--islands", 1, "--resamples", 0)
    done = run("select", out / "reduced.csv", "--target", "y", "--out", out, "--overwrite")
    assert (done.returncode, "its own table" in done.stderr) == (2, True)
    before = contents(out)
    process = start_and_wait(
        table, out, "--target", "y", "--time", 60, "--overwrite", larger_than=200000
    )
    process.kill()
    process.communicate()
    assert contents(out) == before
