"""Searches that plan themselves, on an invented machine."""

import json
import shutil
import threading
import time
from contextlib import contextmanager

import pytest
from machine import Machine
from support import planted, write_table

FAST = 3000000
ON_CPU = ("--devices=cpu", "--energy-weight=1", "--set-clocks")


@pytest.fixture
def machine(tmp_path):
    made = Machine(tmp_path)
    made.environment["EVOWATT_CACHE"] = str(tmp_path / "cache")
    made.search = ("select", write_table(tmp_path / "t.csv", *planted()), "--target=y", "--folds=0")
    return made


@contextmanager
def counting(card):
    """Advances a GPU's counter by the watts that its clock implies. Gives the lower clocks seen."""
    seen, stop = set(), threading.Event()

    def feed():
        millijoules, before = 0, time.monotonic()
        while not stop.wait(0.1):
            clock, now = int((card / "core").read_text() or 0) or 1500, time.monotonic()
            seen.update({clock} - {1500})
            millijoules, before = millijoules + (now - before) * 200 * clock, now
            (card / "draft").write_text(f"{int(millijoules)}\n")
            (card / "draft").replace(card / "millijoules")

    feeder = threading.Thread(target=feed)
    feeder.start()
    try:
        yield seen
    finally:
        stop.set()
        feeder.join()


def run_until(machine, is_done, seconds, *options):
    """Starts what looks like a long search, so that it may calibrate, and interrupts it."""
    deadline = time.monotonic() + 120
    with machine.start(*machine.search, "--time=100", "--threads=1", *options) as process:
        while not is_done() and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)
        time.sleep(seconds)
        process.terminate()
        return process.communicate(timeout=120)[0]


def assert_same_without_a_plan(machine, found):
    budget = found["result"]["search"]["evaluations"]
    plain = machine.document(*machine.search, f"--evaluations={budget}", "--devices=cpu")
    assert (plain["result"]["front"], plain["run"]["plan"]) == (found["result"]["front"], None)


def test_an_estimated_plan_reports_no_joules(machine):
    for seconds in (0.5, 2, 8, 32):  # a loaded machine needs longer to follow a plan
        options = (f"--time={seconds}", "--devices=cpu", "--energy-weight=1")
        plan = machine.document(*machine.search, *options)["run"]["plan"]
        if plan["planned"] and plan["actual"]:
            break
    assert (plan["planned"], plan["energy_weight"], plan["power"]) == (True, 1, "estimated")
    for expense in (plan["predicted"], plan["actual"]):
        assert expense["joules"] is None
        assert expense["estimated_joules"] > 0


def test_measured_power_moves_the_clock_which_is_then_restored(machine):
    """The sensor's microwatts are the clock's kilohertz, so no load can make it miss a window."""
    clock = machine.policy(0) / "scaling_max_freq"
    (machine.chip(0, "amdgpu", in1_label="vddnb") / "power1_input").symlink_to(clock)
    before, seen = machine.settings(), {FAST}

    def has_moved():
        seen.add(int(clock.read_text() or FAST))
        return min(seen) < FAST

    found = json.loads(run_until(machine, has_moved, 0.5, *ON_CPU, "--threads=3", "--json"))
    assert min(seen) < FAST
    assert machine.settings() == before
    assert (found["run"]["plan"]["planned"], found["run"]["plan"]["power"]) == (True, "measured")
    assert_same_without_a_plan(machine, found)


@pytest.mark.skipif(not shutil.which("g++"), reason="the double of CUDA needs g++")
def test_a_gpu_is_steered_by_its_own_sensor_and_the_result_stays(machine):
    card = machine.gpu(millijoules=0, bus=0x10)
    before = machine.settings()
    options = ("--devices=cpu,cuda:0", "--energy-weight=1", "--set-clocks", "--json")
    with counting(card) as seen:
        # Calibration gets a share of the time, which must hold a loaded machine's slow trials.
        found = json.loads(run_until(machine, lambda: seen, 0.5, *options, "--time=800"))
    assert seen
    assert machine.settings() == before
    assert_same_without_a_plan(machine, found)


def test_without_a_sensor_no_clock_moves_and_the_model_is_remembered(machine):
    policy = machine.policy(0, affected_cpus=" ".join(map(str, range(256))))
    written = (policy / "scaling_max_freq").stat().st_mtime_ns
    options = (*ON_CPU, "--threads=2")
    for seconds in (0.7, 0.7, 3, 3, 12, 12):  # a loaded machine needs longer for a trial
        output = run_until(machine, lambda: True, seconds, *options)
        if "an earlier run's model" in output:
            break
    assert "on estimated power and an earlier run's model" in output
    assert "an estimate never decides a clock" in output
    assert (policy / "scaling_max_freq").stat().st_mtime_ns == written


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--set-clocks", "needs --energy-weight"), ("--energy-weight=2", "from 0 to 1")],
)
def test_bad_options_are_refused(machine, option, cause):
    done = machine.run(*machine.search, option)
    assert (done.returncode, cause in done.stderr) == (2, True)
