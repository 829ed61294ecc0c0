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
def counting(counter, setting, watts, units_a_joule, tick):
    """Advances a counter by the watts that a clock's file implies. Gives the clocks seen."""
    seen, stop = set(), threading.Event()

    def feed():
        joules, before = 0, time.monotonic()
        while not stop.wait(tick):
            if text := setting.read_text():
                seen.add(int(text))
                now = time.monotonic()
                joules, before = joules + (now - before) * watts(int(text)), now
                counter.with_suffix(".new").write_text(f"{int(joules * units_a_joule)}\n")
                counter.with_suffix(".new").replace(counter)

    feeder = threading.Thread(target=feed)
    feeder.start()
    try:
        yield seen
    finally:
        stop.set()
        feeder.join()


def run_until(machine, is_done, seconds, *options):
    """Starts what looks like a long search, so that it may calibrate, and interrupts it."""
    with machine.start(*machine.search, "--time=100", "--threads=1", *options) as process:
        while not is_done() and process.poll() is None:
            time.sleep(0.02)
        time.sleep(seconds)
        process.terminate()
        return process.communicate(timeout=120)[0]


def test_a_plan_changes_no_result(machine):
    search = (*machine.search, "--evaluations=60000", "--threads=3", "--devices=cpu")
    plain, planned = machine.document(*search), machine.document(*search, "--energy-weight=1")
    assert planned["result"] == plain["result"]
    assert plain["run"]["plan"] is None
    plan = planned["run"]["plan"]
    assert (plan["energy_weight"], plan["planned"], plan["power"]) == (1, True, "estimated")
    assert plan["actual"] is None or plan["actual"]["joules"] is None


def test_measured_power_moves_the_clock_which_is_then_restored(machine):
    clock = machine.policy(0, affected_cpus=" ".join(map(str, range(256)))) / "scaling_max_freq"
    counter, before = machine.zone(0, "package-0"), machine.settings()
    with counting(counter, clock, lambda khz: 100 * (khz / FAST) ** 3, 1e6, 0.002) as seen:
        output = run_until(machine, lambda: len(seen) > 2, 0.7, *ON_CPU)
    assert min(seen) < FAST
    assert machine.settings() == before
    assert "from measured power" in output or "a sensor gave no figures" in output


@pytest.mark.skipif(not shutil.which("g++"), reason="the double of CUDA needs g++")
def test_a_gpu_is_steered_by_its_own_sensor_and_the_result_stays(machine):
    card = machine.gpu(millijoules=0, bus=0x10)
    before = machine.settings()
    options = ("--devices=cpu,cuda:0", "--energy-weight=1", "--set-clocks", "--json")
    with counting(
        card / "millijoules", card / "core", lambda mhz: (mhz or 1500) / 5, 1e3, 0.1
    ) as seen:
        found = json.loads(run_until(machine, lambda: len(seen) > 1, 0.5, *options))
    assert min(seen - {0}) < 1500
    assert machine.settings() == before
    budget = found["result"]["search"]["evaluations"]
    plain = machine.document(*machine.search, f"--evaluations={budget}", "--devices=cpu")
    assert found["result"]["front"] == plain["result"]["front"]


def test_without_a_sensor_no_clock_moves_and_the_model_is_remembered(machine):
    policy = machine.policy(0, affected_cpus=" ".join(map(str, range(256))))
    written = (policy / "scaling_max_freq").stat().st_mtime_ns
    options = (*ON_CPU, "--threads=2")
    for seconds in (0.7, 0.7, 3, 3, 12, 12):  # a loaded machine needs longer for a trial
        output = run_until(machine, lambda: True, seconds, *options)
        if "an earlier run's model" in output:
            break
    assert "from estimated power and an earlier run's model" in output
    assert "an estimate never decides a clock" in output
    assert (policy / "scaling_max_freq").stat().st_mtime_ns == written


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--set-clocks", "needs --energy-weight"), ("--energy-weight=2", "from 0 to 1")],
)
def test_bad_options_are_refused(machine, option, cause):
    done = machine.run(*machine.search, option)
    assert (done.returncode, cause in done.stderr) == (2, True)
