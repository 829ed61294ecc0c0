"""A costly command: its variables, its equalities, its log, and the points that are under way."""

import csv
import json
import signal
import subprocess
import time

import pytest
from support import command, document, run

NAMED = "rate=1e-9:1:log,+n=1:9:int,solver=cg/-lu/qr"
MODEL = """while read -r rate n solver; do echo "$rate $n $solver" >> log
awk -v r="$rate" -v n="$n" -v s="$solver" \
'BEGIN { printf "%.17g\\n", log(r / 3e-7) ^ 2 + (n - 4) ^ 2 + (s != "-lu") }'; done"""
# Its time varies with the point, and it answers with the point's first number.
UNEVEN = (
    'while read -r x y; do echo "$x $y" >> log; case $x in *7) sleep 0.02;; esac; echo $x; done'
)
BOX = ("--bounds", "-5:5,-5:5")


def logged(folder):
    return (folder / "log").read_text().splitlines()


def test_names_log_scales_and_categories_reach_the_command_and_the_files(tmp_path):
    more = ("--bounds", NAMED, "--start", "0.003,2,qr", "--evaluations", 250, "--threads", 1)
    best = document("optimize", "--command", MODEL, *more, "--out", "run", cwd=tmp_path)
    best = best["result"]["best"]
    assert best["named"] == {"rate": pytest.approx(3e-7, rel=1e-3), "+n": 4, "solver": "-lu"}
    assert best["x"][1:] == [4, 1]
    lines = [line.split() for line in logged(tmp_path)]
    assert [float(lines[0][0]), *lines[0][1:]] == [0.003, "2", "qr"]
    header, *rows = csv.reader((tmp_path / "run/evaluations.csv").open())
    assert header == ["evaluation", "f1", "rate", "'+n", "solver"]
    assert [(int(row[0]), float(row[2]), row[4].lstrip("'")) for row in rows] == [
        (number, float(line[0]), line[2]) for number, line in enumerate(lines, 1)
    ]
    assert min(float(row[1]) for row in rows) == best["f"]
    assert "solver = -lu" in (tmp_path / "run/report.html").read_text()


@pytest.mark.parametrize(
    "options, words",
    [
        ("--bounds 0:1:log --dim 2", "raise that above 0"),
        ("--bounds 1:2:lin --dim 2", "not '1:2:lin'"),
        ("--bounds a=0:1,0:1", "name all or none"),
        ("--bounds a=0:1,a=0:1", "the name 'a'"),
        ("--bounds k=a/b/a", "the category 'a' twice"),
        ("--bounds k=a//b", "make it one word"),
        ("--bounds k=a/b --start c", "a category that the bounds list"),
        ("--bounds k=0:1 --equalities 1 --tolerance 0", "--tolerance must be above 0"),
    ],
)
def test_bad_variables_are_refused(options, words):
    done = run("optimize", "--command", "cat", *options.split())
    assert done.returncode == 2 and words in done.stderr


@pytest.mark.parametrize("kind", ["command", "source"])
def test_equalities_follow_the_constraints(tmp_path, kind):
    """The least of x + y on the unit circle, with x at -0.6 or above, is at -0.6 and -0.8."""
    (tmp_path / "circle.c").write_text(
        "#define CONSTRAINTS 1\n#define EQUALITIES 1\n"
        "void objective(const double *x, int n, double *f) {\n"
        "f[0] = x[0] + x[1]; f[1] = -0.6 - x[0]; f[2] = x[0] * x[0] + x[1] * x[1] - 1; }\n"
    )
    program = '{ printf "%.17g %.17g %.17g\\n", $1 + $2, -0.6 - $1, $1 * $1 + $2 * $2 - 1 }'
    line = f"while read -r x; do echo $x | awk '{program}'; done"
    ways = {
        "command": ("--command", line, "--constraints", 1, "--equalities", 1),
        "source": ("--source", "circle.c", "--devices", "cpu"),
    }
    more = (*BOX, "--evaluations", 120, "--out", "run")
    result = document("optimize", *ways[kind], *more, cwd=tmp_path)["result"]
    assert result["feasible"] and result["best"]["x"] == pytest.approx([-0.6, -0.8], abs=1e-5)
    assert (tmp_path / "run/evaluations.csv").read_text().startswith("evaluation,f1,g1,h1,x1,x2\n")


def test_a_window_gives_one_result_on_any_number_of_copies(tmp_path):
    search = ("optimize", "--command", UNEVEN, *BOX, "--evaluations", 200, "--population", 16)
    results = []
    for threads in 1, 6:
        (tmp_path / "log").write_text("")
        results.append(document(*search, "--threads", threads, cwd=tmp_path))
        lines = logged(tmp_path)
        assert len(lines) == len(set(lines)) == results[-1]["run"]["evaluations"]
    assert results[0]["result"] == results[1]["result"]


def test_a_straggler_does_not_hold_up_the_window(tmp_path):
    """The first point is answered only once more points than a population have been."""
    wait = "until [ $(wc -l < log) -gt 24 ]; do sleep 0.01; done"
    line = f"while read -r x y; do echo >> log; if [ $x = 1 ]; then {wait}; fi; echo $x; done"
    more = ("--start", "1,1", "--population", 16, "--evaluations", 60, "--threads", 2)
    found = document("optimize", "--command", line, *BOX, *more, "--timeout", 60, cwd=tmp_path)
    assert found["run"]["command"]["timeouts"] == 0


def test_idle_copies_bring_advice(tmp_path):
    more = (*BOX, "--evaluations", 20, "--threads", 16)
    done = run("optimize", "--command", UNEVEN, *more, cwd=tmp_path)
    assert "--population 64" in " ".join(done.stdout.split())


def test_an_interrupted_run_keeps_what_it_paid_for(tmp_path):
    """The command stops answering at its 25th point, in the middle of a generation."""
    line = "while read x; do echo $x >> log; [ $(wc -l < log) = 25 ] && sleep 600; echo $x; done"
    search = ("optimize", "--command", line, "--bounds", "x=-5:5", "--algorithm", "de")
    search += ("--evaluations", 30, "--threads", 1)
    (tmp_path / "log").touch()
    with subprocess.Popen(
        command(*search, "--out", "run"), cwd=tmp_path, stdout=subprocess.DEVNULL
    ) as process:
        while len(logged(tmp_path)) < 25:
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
    resumed = document(*search, "--out", "run", "--resume", cwd=tmp_path)["result"]
    lines = logged(tmp_path)
    assert len(lines) == len(set(lines)) + 1
    assert resumed == document(*search, cwd=tmp_path)["result"]


def test_a_noisy_command_reports_an_average(tmp_path):
    line = "while read x; do od -An -N2 -tu2 /dev/urandom; done"
    more = ("--bounds", "x=0:1", "--evaluations", 80, "--noisy", "--out", tmp_path)
    done = run("optimize", "--command", line, *more)
    result = json.loads((tmp_path / "result.json").read_text())["result"]
    rows = csv.DictReader((tmp_path / "evaluations.csv").open())
    there = [float(row["f1"]) for row in rows if float(row["x"]) == result["best"]["x"][0]]
    fresh = there[-result["noise"]["repeats"] :]
    assert len(fresh) > 1 and result["best"]["f"] == pytest.approx(sum(fresh) / len(fresh))
    assert "noisy" in done.stdout
