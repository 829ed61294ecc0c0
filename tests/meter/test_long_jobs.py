"""`evowatt measure` for jobs that are killed, watched, or spread over nodes."""

import csv
import json
import os
import re
import shutil
import signal
import subprocess
import time
from datetime import datetime, timezone

import pytest
from machine import Machine, setting
from pytest import approx
from support import EVOWATT

JOULE = 10**6


def node_at(machine, watts):
    machine.chip(0, "amdgpu", power1_input=watts * JOULE, in1_label="vddnb")
    return machine


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_trace_survives_a_kill(machine):
    script = "until [ $(cat t.csv 2> /dev/null | wc -l) -gt 4 ]; do sleep 0.01; done; kill -9 $PPID"
    done = node_at(machine, 40).run("measure", "--trace", "t.csv", "sh", "-c", script)
    rows = rows_of(machine.folder / "t.csv")
    assert done.returncode == -signal.SIGKILL and len(rows) >= 4
    assert [float(row["measured_w"]) for row in rows] == approx([40] * len(rows))


def test_the_trace_of_a_slow_counter_adds_up(machine):
    counter = machine.gpu(milliwatts=70000)
    options = ["--trace", "t.csv", "--repeat", 2]
    run = machine.measure(setting(counter / "milliwatts", 90000), options=options, seconds=0.43)
    for number, each in enumerate(run["runs"], 1):
        rows = [row for row in rows_of(machine.folder / "t.csv") if row["run"] == str(number)]
        ends = [0, *(float(row["seconds"]) for row in rows)]
        steps = [float(row["measured_w"]) * (ends[i + 1] - ends[i]) for i, row in enumerate(rows)]
        assert sum(steps) == approx(each["joules"], rel=1e-4)


def test_a_trace_is_kept_from_a_command_that_cannot_start_or_overwrites_it(machine):
    script = "until [ -s t.csv ]; do sleep 0.01; done; echo mine > t.csv; sleep 0.05"
    assert machine.run("measure", "--trace", "t.csv", "true").returncode == 0
    before = (machine.folder / "t.csv").read_text()
    assert machine.run("measure", "--trace", "t.csv", "--interval", 5, "./no").returncode == 127
    assert (machine.folder / "t.csv").read_text() == before
    (machine.folder / "t.csv").unlink()
    assert machine.run("measure", "--trace", "t.csv", "sh", "-c", script).returncode == 2
    assert (machine.folder / "t.csv").read_text() == "mine\n"


def metrics_of(text):
    """By the grammar of Prometheus's text format."""
    found, typed = {}, set()
    for line in text.splitlines():
        if heading := re.fullmatch(r"# (HELP \w+ .+|TYPE (\w+) (counter|gauge))", line):
            typed.add(heading[2])
            continue
        sample = re.fullmatch(r'(\w+)\{((?:\w+="(?:[^"\\]|\\["\\n])*",?)+)\} (\S+)', line)
        assert sample and sample[1] in typed, line
        found[sample[1].removeprefix("evowatt_")] = float(sample[3])
    return found


def test_metrics_are_there_during_and_after_the_run(machine):
    node_at(machine, 40).environment |= {"SLURM_JOB_ID": '7"\\', "EVOWATT_NODE": "n1"}
    script = "until [ -s m.prom ]; do sleep 0.01; done; cp m.prom during"
    run = machine.measure(script, options=["--prometheus", "m.prom"])
    during, after = (metrics_of((machine.folder / n).read_text()) for n in ("during", "m.prom"))
    assert (during["running"], during["measured_watts"]) == (1, approx(40))
    assert (after["running"], after["measured_joules_total"]) == (0, run["energy"]["joules"])
    assert not any("estimated" in name or "co2" in name for name in after)
    assert "exists" in machine.run("measure", "--prometheus", "sys/../nvml/count", "true").stderr


def test_the_result_has_its_origin_and_footprint(machine):
    machine.environment |= {"SLURM_JOB_ID": "4711", "TZ": "Asia/Tokyo"}
    site = ["--carbon-intensity", 400, "--pue", 1.5]
    run = machine.measure(setting(machine.zone(0, "package-0"), 3600 * JOULE), options=site)
    started = datetime.strptime(run["started"], "%Y-%m-%dT%H:%M:%S%z")
    assert 0 <= (datetime.now(timezone.utc) - started).total_seconds() < 600
    assert (run["host"], run["slurm_job_id"]) == (os.uname().nodename, "4711")
    footprint = run["footprint"]
    assert (footprint["kwh"], footprint["co2_grams"]) == approx((0.001, 0.6))
    assert footprint["estimated_kwh"] is footprint["estimated_co2_grams"] is None
    guessed = machine.measure(options=site)["footprint"]
    assert guessed["co2_grams"] is None and guessed["estimated_co2_grams"] > 0
    assert "CO2" in machine.run("measure", *site, "true").stderr
    assert machine.run("measure", "--pue", 0.5, "true").returncode == 2


def as_srun(folder, machines, scripts, variables=({},) * 9, options=("--json",)):
    """Starts a rank on each of the machines, with what srun would tell it."""
    step = {"SLURM_JOB_ID": "1", "SLURM_STEP_ID": "0", "XDG_STATE_HOME": str(folder / "home")}
    ranks = []
    for rank, (machine, script) in enumerate(zip(machines, scripts)):
        own = {"SLURM_PROCID": str(rank), "SLURM_STEP_NUM_TASKS": str(len(machines))}
        own |= {"EVOWATT_NODE": machine.folder.name, **variables[rank]}
        environment = machine.environment | step | own
        ranks.append(machine.start("measure", *options, "sh", "-c", script, env=environment))
    return [rank.communicate(timeout=120)[0] for rank in ranks]


def test_each_node_counts_once_for_as_long_as_any_of_its_ranks_runs(tmp_path):
    near, far = node_at(Machine(tmp_path / "near"), 100), node_at(Machine(tmp_path / "far"), 10)
    first, *others = as_srun(
        tmp_path, [near, far, near, far], ["true", "true", "sleep 0.2", "true"]
    )
    run = json.loads(first)["run"]
    seconds = [rank["seconds"] for rank in run["ranks"]]
    assert run["energy"]["joules"] == approx(100 * max(seconds[::2]) + 10 * max(seconds[1::2]))
    assert run["footprint"]["kwh"] == approx(run["energy"]["joules"] / 3.6e6)
    assert (others, run["seconds"], run["missing_ranks"]) == ([""] * 3, max(seconds), [])
    assert not list((tmp_path / "home/evowatt").iterdir())


def test_ranks_add_their_own_cards_and_share_the_idle_cpus(machine, tmp_path):
    for number in range(3):
        machine.amd_card(number, 1 + number, 100 << number)
    cards = [{"ROCR_VISIBLE_DEVICES": str(number)} for number in range(2)]
    run = json.loads(as_srun(tmp_path, [machine] * 2, ["true"] * 2, cards)[0])["run"]
    first, second = (rank["seconds"] for rank in run["ranks"])
    assert run["energy"]["joules"] == approx(100 * first + 200 * second)
    threads = machine.document("devices")["result"]["devices"][0]["threads"]
    allotted = min(2 * threads, len(os.sched_getaffinity(0)))
    guess = 0.74 * allotted * run["seconds"] + 2.76 * run["cpu_seconds"]
    assert run["energy"]["estimate"]["joules"] == approx(guess)


def test_a_failed_rank_does_not_wait_and_the_total_says_what_it_lacks(machine, tmp_path):
    scripts = ["exit 3", "until [ -s out.json ] && grep -q missing out.json; do sleep 0.02; done"]
    as_srun(tmp_path, [node_at(machine, 5)] * 2, scripts, options=("--out", "out.json"))
    run = json.loads((tmp_path / "out.json").read_text())["run"]
    assert (run["missing_ranks"], "cpu" in run["energy"]["lacks"]) == ([1], True)
    assert json.loads((tmp_path / "out.rank1.json").read_text())["run"]["exit_status"] == 0


def test_two_launches_without_an_id_never_mix_their_ranks(machine, tmp_path):
    def start(rank, script):
        return subprocess.Popen(
            [EVOWATT, "measure", "--json", "--gather", ".", "--", "sh", "-c", script],
            env=machine.environment | {"PMI_RANK": str(rank), "PMI_SIZE": "2"},
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    ranks = [start(0, "touch began; until [ -e go ]; do sleep 0.02; done"), start(1, "sleep 0.3")]
    try:
        while not (tmp_path / "began").exists() or not any(
            path.stat().st_size for path in tmp_path.glob(".evowatt-*.1")
        ):
            assert ranks[0].poll() is None and ranks[1].poll() is None
            time.sleep(0.02)
        for rank in range(2):
            assert "its own --gather" in start(rank, "true").communicate(timeout=60)[1]
    finally:
        (tmp_path / "go").touch()
    run = json.loads(ranks[0].communicate()[0])["run"]
    ranks[1].communicate()
    assert run["missing_ranks"] == [] and run["ranks"][1]["seconds"] >= 0.3


@pytest.mark.skipif(not shutil.which("mpirun"), reason="mpirun is not installed")
def test_mpirun_gives_one_total_and_one_file_of_metrics(machine):
    launch = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2"]
    launch += ["--mca", "oob_tcp_if_include", "lo"]
    measure = [EVOWATT, "measure", "--json", "--prometheus", "m.prom", "true"]
    environment = node_at(machine, 50).environment
    output = subprocess.check_output([*launch, *measure], env=environment, cwd=machine.folder)
    run = json.loads(output)["run"]
    assert (len(run["ranks"]), run["energy"]["joules"]) == (2, approx(50 * run["seconds"]))
    assert [path.name for path in machine.folder.glob("*.prom")] == ["m.prom"]
