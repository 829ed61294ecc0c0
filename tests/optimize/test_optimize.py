"""evowatt optimize, as a user runs it."""

import csv
import json
import math
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import command, document, run

RASTRIGIN = ("optimize", "--problem", "rastrigin", "--dim", 6)
STORED = Path(__file__).parent / "format-1"


def rastrigin(point):
    return sum(x * x - 10 * math.cos(2 * math.pi * x) + 10 for x in point)


@pytest.mark.parametrize(
    "choice",
    [
        *[("--problem", "ackley", "--algorithm", name) for name in ("pso", "cso", "de", "cmaes")],
        ("--problem", "rosenbrock", "--dim", 150, "--shift", 2),
        ("--problem", "ackley", "--algorithm", "de", "--target", 15),
        ("--problem", "zdt3"),
        ("--problem", "dtlz2", "--objectives", 4),
    ],
)
def test_threads_instruction_sets_and_resumes_give_one_result(tmp_path, choice):
    search = ("optimize", *choice, "--evaluations", 6001, "--islands", 3, "--population", 20)
    search += ("--migration-interval", 9)
    expected = document(*search, "--threads", 1)
    assert expected["run"]["evaluations"] == expected["result"]["evaluations"]
    for machine in ("--threads", 2), ("--threads", 5), ("--isa", "plain"):
        assert document(*search, *machine)["result"] == expected["result"]
    document(*search, "--out", tmp_path, "--generations", 11)
    for _ in range(2):
        assert document(*search, "--out", tmp_path, "--resume")["result"] == expected["result"]


def test_the_generation_at_which_time_ran_out_repeats_the_run():
    timed = document(*RASTRIGIN, "--time", 0.05)["result"]
    again = document(*RASTRIGIN, "--generations", timed["generations"])["result"]
    assert timed["stop"] == "time"
    assert {**again, "stop": "time"} == timed


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_was_ended_resumes(tmp_path, sent):
    search = (*RASTRIGIN, "--evaluations", 1e13, "--threads", 1)
    with subprocess.Popen(
        command(*search, "--out", tmp_path), stdout=subprocess.DEVNULL
    ) as process:
        while not (tmp_path / "checkpoint").exists():
            assert process.poll() is None
            time.sleep(0.005)
        time.sleep(0.03)
        process.send_signal(sent)
    resumed = document(*search, "--out", tmp_path, "--resume", "--generations", 3000)["result"]
    assert resumed == document(*search, "--generations", resumed["generations"])["result"]


def test_the_folder_holds_the_result_and_keeps_it(tmp_path):
    search = (*RASTRIGIN, "--evaluations", 300, "--integers", "2-3", "--out", tmp_path)
    printed = document(*search)
    best = printed["result"]["best"]
    assert best["f"] == pytest.approx(rastrigin(best["x"]), abs=1e-9)
    assert [isinstance(x, int) for x in best["x"]] == [False, True, True, False, False, False]
    assert json.loads((tmp_path / "result.json").read_text()) == printed
    rows = list(csv.reader((tmp_path / "solutions.csv").open()))
    assert rows[0][:2] == ["f1", "x1"] and list(map(float, rows[1])) == [best["f"], *best["x"]]
    history = [
        list(map(float, row)) for row in list(csv.reader((tmp_path / "history.csv").open()))[1:]
    ]
    assert history == printed["result"]["history"] and history[-1] == [300, best["f"]]
    assert "The least value found in 300 evaluations" in (tmp_path / "report.html").read_text()
    assert "holds an earlier run" in run(*search).stderr
    assert "a different --bounds" in run(*search, "--resume", "--bounds", "-4:4").stderr
    (tmp_path / "checkpoint").write_bytes((tmp_path / "checkpoint").read_bytes()[:-9])
    assert "damaged" in run(*search, "--resume").stderr
    assert json.loads((tmp_path / "result.json").read_text()) == printed


def test_a_stored_checkpoint_resumes(tmp_path):
    """format-1/checkpoint is this search's, with --generations 60."""
    search = ("optimize", "--problem", "rosenbrock", "--dim", 2, "--evaluations", 2000)
    shutil.copy(STORED / "checkpoint", tmp_path)
    stored = document(*search, "--out", tmp_path, "--resume", "--generations", 1)["result"]
    assert stored["generations"] == 60
    ended = document(*search, "--out", tmp_path, "--resume")["result"]
    assert ended["evaluations"] == 2000 and ended["best"]["f"] < min(1e-8, stored["best"]["f"])


def test_a_short_stall_does_not_end_the_default_during_an_explorers_turn():
    result = document("optimize", "--problem", "rosenbrock", "--dim", 10, "--stall", 3)["result"]
    assert result["stop"] == "stall" and result["best"]["f"] < 1e-8


def test_a_front_is_what_it_claims():
    result = document("optimize", "--problem", "zdt1", "--reference", "1.1,1.1")["result"]
    area, above = 0, 1.1
    for point in result["front"]:
        x, (first, second) = point["x"], point["f"]
        g = 1 + 9 * sum(x[1:]) / 29
        assert (first, second) == pytest.approx((x[0], g - math.sqrt(x[0] * g)), abs=1e-12)
        assert second < above
        area, above = area + (1.1 - first) * (above - second), second
    assert result["hypervolume"]["value"] == pytest.approx(area, rel=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        "0.5 -1.25 30\n2 0 1e-3\n",
        "\ufeff0.5,-1.25,30\r\n\r\n2, 0, 1E-03",
        "Points of run 3;;\nx;y;z\n0,5;-1,25;30\n;;\n2;0;0,001\n",
        "# made by hand\n  0,5\t-1,25\t30\n2 0 0,001\n",
        '"a","b","c"\n"0.5","-1.25","+30",\n2,0,.001,\n',
    ],
)
def test_points_are_evaluated_as_people_save_them(tmp_path, text):
    (tmp_path / "points").write_bytes(text.encode())
    found = document("optimize", "--problem", "rastrigin", "--evaluate", tmp_path / "points")
    expected = [rastrigin([0.5, -1.25, 30]), rastrigin([2, 0, 1e-3])]
    assert found["result"]["values"] == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("encoding", ["UTF-16", "Windows-1252"])
def test_points_are_read_in_the_named_encoding(tmp_path, encoding):
    path = tmp_path / "points"
    path.write_text("Länge;Höhe\n0,5;-1,25\n", encoding)
    call = ("optimize", "--problem", "rastrigin", "--encoding", encoding)
    assert document(*call, "--evaluate", path)["result"]["values"] == [
        pytest.approx(rastrigin([0.5, -1.25]))
    ]
    started = document(*call, "--starts", path, "--evaluations", 1)["result"]
    assert started["best"]["x"] == [0.5, -1.25]


def test_a_missing_or_misplaced_encoding_is_named(tmp_path):
    (tmp_path / "points").write_text("1 2\n", "UTF-16")
    for more in ("--starts", tmp_path / "points"), ("--encoding", "UTF-16"):
        done = run("optimize", "--problem", "sphere", *more)
        assert done.returncode == 2 and "--encoding" in done.stderr


@pytest.mark.parametrize(
    "text, words",
    [
        ("1 2\n3\n", "line 2: the point has 1 number, not 2"),
        ("1.O 2\n3 4\n", "line 1: value 1 is '1.O'"),
        ("nan nan\n3 4\n", "line 1: value 1 is 'nan'"),
        ("1,2\n#DIV/0!,2\n", "line 2: value 1 is '#DIV/0!'"),
        ("about 1,2,3\n4,5,6\n", "line 1: value 1 is 'about 1'"),
        ("1,,2\n", "line 1: value 2 is empty"),
        ("1,5 0.5\n2.5 1\n", "use one decimal mark"),
        ("x y\n", "line 1: value 1 is 'x y'"),
    ],
)
def test_a_bad_file_of_points_is_named(tmp_path, text, words):
    (tmp_path / "points").write_text(text)
    done = run("optimize", "--problem", "sphere", "--starts", tmp_path / "points")
    assert done.returncode == 2 and words in done.stderr


def test_starts_and_bounds_for_each_variable(tmp_path):
    (tmp_path / "starts").write_text("3 -2\n1 -1.5\n")
    search = ("--problem", "sphere", "--bounds", "1:4,-2:-1", "--starts", tmp_path / "starts")
    assert document("optimize", *search, "--evaluations", 2)["result"]["best"]["x"] == [1, -1.5]
    assert document("optimize", *search)["result"]["best"] == {"f": 2, "x": [1, -1]}


@pytest.mark.parametrize(
    "options, words",
    [
        ("", "name one function"),
        ("--problem sphere --command cat", "name one function"),
        ("--command cat --dim 2", "--bounds LO:HI"),
        ("--command cat --bounds 0:1", "--dim D"),
        ("--problem sphere --bounds 5:-5", "lower bound 5 above"),
        ("--problem sphere --bounds 0:inf", "finite numbers"),
        ("--problem sphere --bounds -1e200:0", "within 1e+100"),
        ("--problem sphere --dim 3 --bounds 0:1,0:1", "3, not 2"),
        ("--problem sphere --dim 3 --integers 2-4", "from 1 to 3"),
        ("--problem sphere --bounds 0.2:0.8 --integers all", "none lies from 0.2 to 0.8"),
        ("--problem sphere --start 0,101", "variable 2 is 101"),
        ("--problem sphere --start 0.5 --integers 1", "round it"),
        ("--problem sphere --algorithm bees", "no algorithm 'bees'"),
        ("--problem sphere --algorithm nsga2", "two or more objectives"),
        ("--problem zdt1 --algorithm pso", "for one objective"),
        ("--problem zdt1 --target 0", "target is for one objective"),
        ("--problem zdt1 --reference 1", "2, not 1"),
        ("--problem sphere --topology star", "ring, torus or full"),
        ("--problem sphere --population 5 --migrants 6", "cannot take in 6"),
        ("--problem sphere --islands 8 --evaluations 7", "needs an evaluation"),
        ("--problem sphere --population 2e9", "lower the population"),
        ("--problem sphere --dim 2e9", "at most 1000000 variables"),
        ("--problem sphere --timeout 3", "go with --command"),
    ],
)
def test_bad_options_are_refused(options, words):
    done = run("optimize", *options.split())
    assert done.returncode == 2 and words in done.stderr and not done.stdout


def test_a_search_too_large_for_memory_is_refused():
    done = run("optimize", "--problem", "sphere", "--dim", 1e6, "--algorithm", "cmaes-full")
    assert done.returncode == 1 and "MB of memory" in done.stderr
