"""An external command as the function, however it reads, writes and fails."""

import json
import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import command, document, run

SMALL = ("--dim", 2, "--bounds", "-1:5", "--evaluations", 60)


def arguments(habits, *more, mark=""):
    line = shlex.join([os.environ["PROGRAM"], habits, *([str(mark)] if mark else [])])
    return ("optimize", "--command", line, *SMALL, *more)


def is_alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    "habits, threads", [("flush", 3), ("buffer", 1), ("buffer", 3), ("once", 2), ("whole", 2)]
)
def test_every_habit_of_reading_and_writing_gives_one_result(habits, threads):
    found = document(*arguments(habits, "--threads", threads))
    assert found["result"] == document(*arguments("flush", "--threads", 1))["result"]
    best = found["result"]["best"]
    assert best["f"] == sum((x - 1) * (x - 1) for x in best["x"]) < 1e-6
    assert found["run"]["evaluations"] == 60
    assert found["run"]["command"]["crashes"] == 0


@pytest.mark.parametrize(
    "habits, counted",
    [("flush crash", "crashes"), ("buffer crash", "crashes"), ("flush babble", "bad_answers")],
)
def test_a_point_that_always_fails_is_retried_counted_and_then_like_nan(habits, counted):
    options = ("--algorithm", "de", "--threads", 2)
    done = document(*arguments(habits, *options))
    assert done["result"] == document(*arguments("flush nan", *options))["result"]
    tally = done["run"]["command"]
    assert tally[counted] >= 3 * tally["lost_points"] > 0


@pytest.mark.parametrize(
    "line",
    [
        "read x; case $x in -*) echo -9; exit 1;; esac; echo $x",
        "read x; case $x in -*) printf %s -9; kill -9 $$;; esac; echo $x",
        "read x; case $x in -*) echo -9; sleep 0.02; exit 1;; esac; echo $x",
        "while read x; do case $x in -*) echo -9; exit 1;; esac; echo $x; done",
        "while read x; do case $x in -*) echo -9; sleep 0.02; exit 1;; esac; echo $x; done",
        "{ read x; case $x in -*) echo -9; exit 1;; esac; echo $x; } | tail -n 1",
        "while read x; do case $x in -*) echo -9; exit 1;; esac; echo $x; done | cat",
        "tee log | { read x; case $x in -*) echo -9; exit 1;; esac; echo $x; }",
        "tee log | while read x; do case $x in -*) echo -9; exit 1;; esac; echo $x; done",
    ],
)
@pytest.mark.parametrize("threads", [1, 3])
def test_an_answer_before_a_crash_is_no_value(tmp_path, line, threads):
    more = (*SMALL, "--dim", 1, "--evaluations", 40, "--threads", threads, "--retries", 0)
    found = document("optimize", "--command", line, *more, cwd=tmp_path)
    honest = "while read x; do case $x in -*) x=nan;; esac; echo $x; done"
    expected = document("optimize", "--command", honest, *more)["result"]
    assert (found["result"]["best"], found["result"]["history"]) == (
        expected["best"],
        expected["history"],
    )
    assert found["run"]["command"]["crashes"] >= found["run"]["command"]["lost_points"] > 0


def test_a_failure_long_after_the_last_answer_is_awaited():
    line = "while read x; do echo $x; case $x in -*) sleep 2.5; exit 1;; esac; done"
    more = ("--evaluate", "-", "--threads", 1, "--retries", 0)
    found = document("optimize", "--command", line, *more, input="2\n3\n-1\n")
    assert found["result"]["values"] == [2, 3, None]


def test_a_complaint_after_an_answer_is_not_taken_for_the_next_answer():
    line = "while read x; do echo $x; case $x in -*) sleep 0.1; echo diverged; exit 1;; esac; done"
    more = ("--evaluate", "-", "--threads", 1)
    done = run("optimize", "--command", line, *more, input="-1\n2\n")
    assert (done.returncode, "more lines" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "line",
    [
        "read x; yes $x | head -n 1",
        "while sleep 0.1; do :; done & while read x; do echo $x; done",
        'while read x; do echo "$x\\c" | cat; echo; done',
    ],
)
def test_a_sound_pipeline_or_background_job_is_no_failure(line):
    more = ("--evaluate", "-", "--threads", 1, "--retries", 0)
    found = document("optimize", "--command", line, *more, input="2\n3\n")
    assert (found["result"]["values"], found["run"]["command"]["crashes"]) == ([2, 3], 0)


def with_scratch_file(folder, name, answer, threads):
    """The first two points are both written before either is read, if two copies run."""
    meet = "touch at$EVOWATT_WORKER; until [ -e at0 -a -e at1 ]; do sleep 0.01; done"
    write = f"echo $x >> log; echo $x > new$$; mv new$$ {name}"
    line = f"while read x; do {write}; {meet}; {answer}; done"
    (folder / "work").mkdir(parents=True)
    if threads == 1:
        (folder / "at1").touch()
    more = ("--dim", 1, "--algorithm", "de", "--threads", threads, "--json", "--quiet")
    done = run("optimize", "--command", line, *SMALL[2:], *more, cwd=folder)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["result"], done.stderr


@pytest.mark.parametrize("name", ["input", "work/input"])
def test_copies_that_share_a_scratch_file_give_the_result_of_one(tmp_path, name):
    found, warning = with_scratch_file(tmp_path / "two", name, f"cat {name}", 2)
    assert (found, "") == with_scratch_file(tmp_path / "one", name, f"cat {name}", 1)
    assert "$EVOWATT_WORKER" in warning


@pytest.mark.parametrize(
    "answer", ["cut -c 1,2 < in$EVOWATT_WORKER", "read y < in$EVOWATT_WORKER; wc -l < log"]
)
def test_steps_and_noise_are_not_taken_for_a_shared_file(tmp_path, answer):
    assert with_scratch_file(tmp_path, "in$EVOWATT_WORKER", answer, 2)[1] == ""


def test_equal_answers_cost_nothing_more_without_a_scratch_file(tmp_path):
    with_scratch_file(tmp_path, "input", "echo 1", 2)
    assert len((tmp_path / "log").read_text().splitlines()) == 60


def test_a_crash_at_the_end_of_the_input_spoils_only_its_own_point():
    line = "tac | tac | awk '{ print } $1 < 0 { failed = 1 } END { exit failed }'"
    found = document("optimize", "--command", line, "--evaluate", "-", input="2\n-1\n3\n")
    assert found["result"]["values"] == [2, None, 3]


def test_a_slow_starter_may_fail_at_an_end_of_input_that_it_never_asked_for():
    line = "sleep 0.6; while read x; do echo $x; done; exit 1"
    more = ("--evaluate", "-", "--threads", 1, "--retries", 0)
    assert document("optimize", "--command", line, *more, input="2\n3\n")["result"]["values"] == [
        2,
        3,
    ]


def test_time_ends_a_hung_command_with_the_best_so_far(tmp_path):
    more = ("--algorithm", "de", "--start", "2,1", "--population", 50, "--threads", 1)
    found = document(*arguments("flush hang", *more, "--time", 0.5, mark=tmp_path / "mark"))
    assert found["result"]["stop"] == "time"
    assert found["result"]["best"]["f"] <= 1
    assert found["run"]["command"]["timeouts"] == 0
    wait_until(lambda: not is_alive((tmp_path / "mark").read_text().strip()))


def test_time_ends_a_function_that_never_answers(tmp_path):
    (tmp_path / "points").write_text("1 1\n")
    (tmp_path / "loop.c").write_text(
        "double objective(const double *x, int n) { for (;;) if (x[0] > 9) return n; }"
    )
    ways = [
        ("--command", "sleep 600"),
        ("--command", "sleep 600", "--evaluate", "points"),
        ("--source", "loop.c", "--devices", "cpu"),
    ]
    processes = [
        subprocess.Popen(
            command("optimize", *way, *SMALL, "--time", 0.1, "--threads", 1),
            cwd=tmp_path,
            stderr=subprocess.PIPE,
            text=True,
        )
        for way in ways
    ]
    for process in processes:
        assert "--time" in process.communicate(timeout=120)[1]
        assert process.returncode == 1


def test_a_passing_crash_changes_nothing(tmp_path):
    found = document(*arguments("flush flaky", mark=tmp_path / "mark"))
    assert found["result"] == document(*arguments("flush"))["result"]
    assert (found["run"]["command"]["crashes"], found["run"]["command"]["lost_points"]) == (1, 0)


@pytest.mark.parametrize("habits", ["flush hang", "buffer hang"])
def test_a_hang_is_killed_retried_and_counted(tmp_path, habits):
    (tmp_path / "points").write_text("2 2\n3 1\n-1 0\n1 1\n")
    more = ("--evaluate", tmp_path / "points", "--timeout", 2, "--retries", 1, "--threads", 2)
    found = document(*arguments(habits, *more, mark=tmp_path / "mark"))
    assert found["result"]["values"] == [2, 4, None, 0]
    assert found["run"]["command"]["timeouts"] >= 2
    assert found["run"]["command"]["lost_points"] == 1
    wait_until(lambda: not any(map(is_alive, (tmp_path / "mark").read_text().split())))


def test_a_signal_ends_a_hung_command_with_the_best_so_far(tmp_path):
    mark = tmp_path / "mark"
    more = ("--algorithm", "de", "--start", "2,1", "--population", 50, "--threads", 1)
    search = arguments("flush hang", *more, mark=mark)
    with subprocess.Popen(command(*search), stdout=subprocess.PIPE, text=True) as process:
        wait_until(lambda: mark.exists() and mark.read_text())
        process.send_signal(signal.SIGINT)
        assert "was interrupted" in process.communicate(timeout=120)[0]
    assert process.returncode == 1
    wait_until(lambda: not is_alive(mark.read_text().strip()))


def test_copies_run_at_once_and_know_their_number(tmp_path):
    """No copy answers until all three have started."""
    script = "touch $EVOWATT_WORKER; until [ -e 0 -a -e 1 -a -e 2 ]; do sleep 0.01; done; cat"
    (tmp_path / "points").write_text("0.1\n2\n3\n")
    found = document(
        "optimize", "--command", script, "--evaluate", "points", "--threads", 3, cwd=tmp_path
    )
    assert found["result"]["values"] == [0.1, 2, 3]


def test_points_larger_than_a_pipe_go_through():
    found = document(*arguments("buffer", "--dim", 8000, "--evaluations", 8, "--threads", 2))
    best = found["result"]["best"]
    assert best["f"] == pytest.approx(sum((x - 1) ** 2 for x in best["x"]), rel=1e-12)


def test_objectives_constraints_and_integers():
    more = ("--objectives", 2, "--constraints", 1, "--integers", "all", "--evaluations", 600)
    front = document(*arguments("flush pair limit", *more))["result"]["front"]
    assert front == [
        {"f": [1, 1], "x": [2, 1], "violation": 0},
        {"f": [4, 0], "x": [3, 1], "violation": 0},
    ]


def test_nsga2_implies_two_objectives():
    implied = document(*arguments("flush pair", "--algorithm", "nsga2"))["result"]
    assert implied == document(*arguments("flush pair", "--objectives", 2))["result"]
    assert {len(point["f"]) for point in implied["front"]} == {2}


def test_a_slow_start_is_not_taken_for_a_program_that_never_flushes(tmp_path):
    """The first copy answers only once its input ends. A stalled machine gets further tries."""

    def processes(mark):
        line = f"[ -e {mark} ] && exec cat; touch {mark}; tac"
        found = document(
            "optimize", "--command", line, *SMALL[2:], "--dim", 1, "--threads", 1, cwd=tmp_path
        )
        return found["run"]["command"]["processes"]

    assert any(processes(mark) == 2 for mark in range(5))


def test_python_is_made_to_flush(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    line = 'while read x; do echo "$PYTHONUNBUFFERED"; done'
    assert document("optimize", "--command", line, *SMALL)["result"]["best"]["f"] == 1


def test_true_or_false_is_no_constraint():
    line = "while read x; do echo 1 True; done"
    done = run("optimize", "--command", line, *SMALL, "--constraints", 1, "--retries", 0)
    assert (done.returncode, "met at 0 or below" in done.stderr) == (2, True)


def test_unmet_constraints_are_no_success():
    done = run(
        *arguments("flush limit", "--constraints", 1)[:3],
        *SMALL[:2],
        "--bounds=0:1",
        "--constraints=1",
    )
    assert done.returncode == 1
    assert "No point met the constraints" in done.stdout


@pytest.mark.parametrize(
    "line, words",
    [
        ("./no-such-program", "cannot find the command"),
        ("exit 3", "exited with status 3"),
        ("read x; echo 1; exit 3", "exited with status 3 after its answer"),
        ("true", "exited with status 0 and no answer"),
        ("echo 1 2", "answered '1 2' instead of 1 number (see --objectives"),
        ("printf 'a\\033[2J\\n'", "answered 'a?[2J'"),
        ("PROGRAM flush,chatty", "more lines than it was given points"),
        ("while read x; do echo nan; done", "NaN or infinite at all 60 points"),
    ],
)
def test_a_command_that_cannot_work_is_named(line, words):
    line = line.replace("PROGRAM", shlex.quote(os.environ["PROGRAM"]))
    done = run("optimize", "--command", line, *SMALL)
    assert done.returncode == 2
    assert words in done.stderr
    assert not done.stdout
