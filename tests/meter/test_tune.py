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
            ["--threads", "1,2", "sh", "-c", "echo no >&2; [ {threads} = 2 ]"],
            1,
            "threads 1; its last words: no",
        ),
    ],
)
def test_trouble_is_explained(machine, arguments, status, words):
    done = machine.run("tune", *arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert words in done.stderr
