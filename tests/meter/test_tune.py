"""`evowatt tune` on scripts that add to an invented counter. At an energy weight of 1 the cost is
that counter's step, so no verdict depends on timing."""

import csv
import json
import os
import subprocess
from pathlib import Path

import pytest
from machine import adding
from pytest import approx
from support import EVOWATT, ROOT

ENERGY = ["--energy-weight", 1, "--repeat", 1]


def work(machine, joules):
    return [
        "--",
        "sh",
        "-c",
        adding(machine.zone(0, "package-0"), f"1000000 * ({joules})") + "; sleep 0.003",
    ]


def tune(machine, *arguments):
    return machine.document("tune", *ENERGY, *arguments)["result"]


def test_a_sweep_finds_the_best_and_its_samples_are_plans_input(machine):
    script = work(machine, "10 + ({threads} - 3) * ({threads} - 3)")
    found = tune(machine, "--sweep", "--threads", "1,2,3,4,5,6", "--out", "o", *script)
    assert (found["choice"], found["verdict"]) == ({"threads": 3}, "recommended")
    assert found["check"]["gain"] == approx(9 / 19)
    rows = list(csv.DictReader((machine.folder / "o" / "samples.csv").open()))
    joules = [float(row["time_s"]) * float(row["power_w"]) for row in rows]
    assert joules == approx([14, 11, 10, 11, 14, 19])
    planned = machine.document("plan", "o/samples.csv", "--energy-weight", 1)["result"]
    assert planned["tasks"][0]["choice"] == {"threads": 3}
    assert "beat the default" in (machine.folder / "o" / "report.html").read_text()
    assert machine.run("tune", "--threads", "1,2", "--out", "o", "true").returncode == 2


def test_a_few_clocks_are_sampled_and_the_line_repeats_the_choice(machine):
    limit = machine.policy(0) / "scaling_max_freq"
    before = machine.settings()
    script = work(machine, f"$(cat {limit}) / 100000")
    found = tune(machine, "--set-clocks", "--cpu-mhz", "auto", *script, "it's $HOME")
    assert [sample["cpu_mhz"] for sample in found["samples"]] == [3000, 2200, 1200]
    assert (found["recommended"], machine.settings()) == (True, before)
    path = f"{Path(EVOWATT).parent}:{os.environ['PATH']}"
    line = found["line"].replace("measure", "measure --json", 1)
    again = subprocess.run(
        ["sh", "-c", line],
        env={**machine.environment, "PATH": path},
        capture_output=True,
        check=True,
    )
    run = json.loads(again.stdout)["run"]
    assert run["energy"]["joules"] == found["choice"]["cpu_mhz"] / 100
    assert run["command"] == [*script[1:], "it's $HOME"]


@pytest.mark.parametrize(
    ("later", "verdict"),
    [("50 + $n % 2 * 20 + {threads}", "within_noise"), ("50 - {threads}", "worse")],
)
def test_a_choice_that_does_not_hold_up_is_not_recommended(machine, later, verdict):
    script = work(machine, f"$n <= 3 ? {{threads}} : {later}")
    script[-1] = "echo >> runs; n=$(wc -l < runs); " + script[-1]
    found = tune(machine, "--threads", "1,2", *script)
    assert (found["choice"], found["verdict"]) == ({"threads": 1}, verdict)
    assert (found["recommended"], found["line"]) == (False, None)


def test_the_noise_is_welchs(machine):
    stats = pytest.importorskip("scipy.stats")
    script = work(machine, "$n <= 3 ? {threads} : 90 + {threads} * ($n * $n % 7)")
    script[-1] = "echo >> runs; n=$(wc -l < runs); " + script[-1]
    check = tune(machine, "--threads", "1,2", "--confirm", 8, *script)["check"]
    usual, chosen = check["default"]["joules"], check["choice"]["joules"]
    apart = check["noise"] * usual["mean"]
    test = stats.ttest_ind_from_stats(
        apart, usual["deviation"], 8, 0, chosen["deviation"], 8, False
    )
    assert test.pvalue == approx(0.05, rel=0.01)


def test_an_ignored_clock_is_recorded_as_observed(machine):
    machine.policy(0, obeys=False)
    done = machine.run("tune", "--json", "--set-clocks", "--cpu-mhz", "auto", *work(machine, 5))
    found = json.loads(done.stdout)["result"]
    assert {sample["cpu_mhz"] for sample in found["samples"]} == {3000}
    assert (found["choice"], found["recommended"]) == ({}, False)
    assert "stayed at 3000" in done.stderr


def test_only_the_obedient_knob_of_a_gpu_is_chosen(machine):
    gpu = machine.gpu(millijoules=0, ignores="")
    before = machine.settings()
    script = adding(gpu / "millijoules", f"$(cat {gpu}/limit)") + "; sleep 0.2"
    knobs = ["--set-clocks", "--core-mhz", "600,1200", "--power-limit-w", "150,250", "--confirm", 2]
    found = tune(machine, *knobs, "sh", "-c", script)
    assert {sample["core_mhz"] for sample in found["samples"]} == {1500}
    assert (found["choice"], found["recommended"]) == ({"power_limit_w": 150}, True)
    assert (found["sensors_cover"], machine.settings()) == (["gpu"], before)


def test_without_permission_the_other_knobs_are_used(machine):
    machine.gpu(millijoules=0, set_fails=4)
    knobs = ["--set-clocks", "--core-mhz", "auto", "--threads", "1,2"]
    done = machine.run("tune", "--json", *ENERGY, *knobs, *work(machine, "{threads}"))
    assert "no permission" in done.stderr
    assert json.loads(done.stdout)["result"]["choice"] == {"threads": 1}


@pytest.mark.parametrize("allowed", [[], ["--set-clocks", "--cpu-mhz", "auto"]])
def test_an_estimate_never_touches_a_clock(machine, allowed):
    limit = machine.policy(0) / "scaling_min_freq"
    script = ["sh", "-c", f"cat {limit} >> seen"]
    found = tune(machine, *allowed, "--threads", "1,2", "--confirm", 0, *script)
    assert set((machine.folder / "seen").read_text().split()) == {"900000"}
    assert list(found["samples"][0]) == ["threads", "time_s", "estimated_power_w"]


def test_any_command_is_confined_to_its_threads(machine):
    script = ["sh", "-c", "echo $OMP_NUM_THREADS $(env -u OMP_NUM_THREADS nproc) >> seen"]
    tune(machine, "--sweep", "--threads", "1,9999", "--confirm", 0, *script)
    cpus = len(os.sched_getaffinity(0))
    assert (machine.folder / "seen").read_text() == f"{cpus}\n1 1\n9999 {cpus}\n"


def test_a_search_gets_its_threads_and_split(machine):
    search = machine.folder / "evowatt"
    search.write_text('#!/bin/sh\necho "$@" >> seen\n')
    search.chmod(0o755)
    knobs = ["--sweep", "--threads", 3, "--gpu-share", "0,0.75", "--confirm", 0]
    tune(machine, *knobs, search, "select", "--devices", "cuda:0,cpu")
    ends = ["", " --threads=3 --split=0,1", " --threads=3 --split=0.75,0.25"]
    seen = (machine.folder / "seen").read_text().splitlines()
    assert seen == ["select --devices cuda:0,cpu" + end for end in ends]


def test_a_real_search_is_tuned(machine):
    search = [EVOWATT, "select", ROOT / "examples/golub.csv.gz", "--target", "leukaemia"]
    search += ["--folds", 0, "--evaluations", 200]
    done = machine.run("tune", "--threads", "1,2", "--repeat", 1, "--confirm", 2, *search)
    assert done.returncode == 0, done.stderr
    assert "ESTIMATED" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--threads", "1,x", "true"], 2, "whole numbers"),
        (["--threads", "2", "true"], 2, "only one setting"),
        (["--core-mhz", "auto", "true"], 2, "--set-clocks"),
        (["--gpu-share", "0,1", "true"], 2, "{gpu_share}"),
        (["--confirm", 1, "true"], 2, "no noise"),
        (["--threads", "1,2", "./absent"], 2, "cannot run"),
        (
            ["--threads", "1,2", "sh", "-c", "echo no >&2; exit {threads}"],
            1,
            "status 2 at threads 2; its last words: no",
        ),
        (["--knob", "a=1,2", "echo", "{a}", "{bacth}"], 2, "{bacth} is unknown"),
        (["--threads", "1,2", "echo", "{thread}"], 2, "{thread} is unknown"),
        (["--knob", "a=1,2", "true"], 2, "put {a} in the command"),
        (["--knob", "a=1,1", "echo", "{a}"], 2, "twice"),
        (["--knob", "16,32", "true"], 2, "a name and its values"),
        (["--knob", "time_s=1,2", "echo", "{time_s}"], 2, "is taken"),
        (["--knob", "a=1,2", "--resume", "echo", "{a}"], 2, "--out"),
    ],
)
def test_trouble_is_explained(machine, arguments, status, words):
    done = machine.run("tune", *arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert words in done.stderr


def test_own_knobs_go_with_threads_and_clocks(machine):
    limit = machine.policy(0) / "scaling_max_freq"
    script = work(
        machine, f"({{batch}} - 32) * ({{batch}} - 32) + {{threads}} + $(cat {limit}) / 1000000"
    )
    knobs = [
        "--knob",
        "batch=64,16,32",
        "--threads",
        "1,2",
        "--set-clocks",
        "--cpu-mhz",
        "1000,3000",
    ]
    found = tune(machine, *knobs, "--confirm", 2, "--out", "o", *script)
    assert found["choice"] == {"cpu_mhz": 1000, "threads": 1, "batch": 32}
    assert found["recommended"] and "(32 - 32)" in found["line"]
    assert "batch 32" in (machine.folder / "o/report.html").read_text()
    planned = machine.document("plan", "o/samples.csv")["result"]["tasks"]
    assert [task["task"] for task in planned] == [f"sh batch={n}" for n in (16, 32, 64)]


def test_values_reach_the_command_as_they_are(machine):
    script = ["sh", "-c", 'echo "$#:$*" ${UNSET} >> seen', "sh", "{flag}", "{{x}}{}{a,b}"]
    found = tune(machine, "--knob", "flag=--a=$b c,,007", "--confirm", 0, *script)
    seen = (machine.folder / "seen").read_text().splitlines()[1:]
    assert seen == ["2:--a=$b c {x}{}{a,b}", "1:{x}{}{a,b}", "2:007 {x}{}{a,b}"]
    assert [sample["flag"] for sample in found["samples"]] == ["--a=$b c", "", "007"]


@pytest.mark.parametrize(
    ("values", "verdict"), [("1,2,3,4", "recommended"), ("4,3,2,1", "default_fails")]
)
def test_failing_and_hanging_settings_are_skipped(machine, values, verdict):
    script = work(machine, "10 - {n}")
    script[-1] = "[ {n} != 4 ] || exit 5; [ {n} != 3 ] || sleep 600; " + script[-1]
    found = tune(machine, "--knob", f"n={values}", "--timeout", 1, "--confirm", 2, *script)
    assert (found["choice"], found["verdict"], found["recommended"]) == ({"n": 2}, verdict, True)
    assert [(each["n"], "out of time" in each["cause"]) for each in found["failed"]] == [
        (3, True),
        (4, False),
    ]


def test_a_choice_that_fails_its_check_gives_way(machine):
    script = work(machine, "{n}")
    script[-1] = "[ {n} != 1 ] || mkdir once || exit 1; " + script[-1]
    found = tune(machine, "--knob", "n=3,2,1", "--confirm", 2, *script)
    assert (found["choice"], found["verdict"]) == ({"n": 2}, "recommended")


def test_a_large_grid_is_searched_and_a_killed_search_resumes(machine):
    levels = ",".join(map(str, range(1, 21)))
    knobs = ["--knob", f"a={levels}", "--knob", f"b={levels}", "--knob", "w=xxx,x,xx"]
    options = [*knobs, "--confirm", 0, "--trials", 50, "--out", "o"]
    script = work(machine, "(300 + ({a} - 13) * ({a} - 13) + ({b} - 6) * ({b} - 6)) * (3 + ${#w})")
    counting = (
        "w={w}; echo >> runs; [ $(wc -l < runs) != 6 ] || kill -9 $PPID; [ {b} -lt 18 ] || exit 1; "
    )
    script[-1] = counting + script[-1].replace("0.003", "0.02")
    assert machine.run("tune", *ENERGY, *options, *script).returncode == -9
    before = (machine.folder / "o/samples.csv").read_text()
    assert "another command" in machine.run("tune", *options, "--resume", *script, "x").stderr
    found = tune(machine, *options, "--resume", *script)
    assert (machine.folder / "o/samples.csv").read_text().startswith(before)
    runs = len((machine.folder / "runs").read_text())
    assert runs == len(found["samples"]) + len(found["failed"]) + 3 <= 53  # warm-ups and the kill
    a, b, w = found["choice"].values()
    assert w == "x" and (a - 13) ** 2 + (b - 6) ** 2 < 0.1 * 300
