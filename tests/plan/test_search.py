"""Searches that plan themselves, on an invented machine."""

import threading
import time

import pytest
from machine import Machine
from support import planted, write_table

FAST = 3000000


@pytest.fixture
def machine(tmp_path):
    made = Machine(tmp_path)
    made.environment["EVOWATT_CACHE"] = str(tmp_path / "cache")
    made.search = ("select", write_table(tmp_path / "t.csv", *planted()), "--target=y", "--folds=0")
    return made


def feed_counter(counter, policy, seen, stop):
    """The invented package draws far less at a lower clock, and the real CPU is no slower."""
    microjoules, before = 0, time.monotonic()
    while not stop.wait(0.002):
        clock = int((policy / "scaling_max_freq").read_text() or FAST)
        seen.add(clock)
        now = time.monotonic()
        microjoules += int((now - before) * 100e6 * (clock / FAST) ** 3)
        before = now
        counter.with_suffix(".new").write_text(f"{microjoules}\n")
        counter.with_suffix(".new").replace(counter)


def run_for(machine, wait, *options):
    """Starts what looks like a long search, so that it may calibrate, and interrupts it."""
    with machine.start(*machine.search, "--time=100", "--threads=1", *options) as process:
        wait(process)
        process.terminate()
        return process.communicate(timeout=120)


def test_a_plan_changes_no_result(machine):
    search = (*machine.search, "--evaluations=150000", "--threads=3")
    plain, planned = machine.document(*search), machine.document(*search, "--energy-weight=1")
    assert planned["result"] == plain["result"]
    assert plain["run"]["plan"] is None
    plan = planned["run"]["plan"]
    assert (plan["energy_weight"], plan["planned"], plan["power"]) == (1, True, "estimated")
    assert plan["actual"] is None or plan["actual"]["joules"] is None


def test_measured_power_moves_the_clock_which_is_then_restored(machine):
    policy = machine.policy(0, affected_cpus=" ".join(map(str, range(256))))
    counter, before = machine.zone(0, "package-0"), machine.settings()
    seen, stop = set(), threading.Event()
    feeder = threading.Thread(target=feed_counter, args=(counter, policy, seen, stop))
    feeder.start()

    def until_it_has_calibrated(process):
        while len(seen) < 3 and process.poll() is None:
            time.sleep(0.02)
        time.sleep(0.7)

    try:
        output, _ = run_for(machine, until_it_has_calibrated, "--energy-weight=1", "--set-clocks")
    finally:
        stop.set()
        feeder.join()
    assert min(seen) < FAST
    assert machine.settings() == before
    assert "from measured power" in output or "a sensor gave no figures" in output


def test_without_a_sensor_no_clock_moves_and_the_model_is_remembered(machine):
    policy = machine.policy(0, affected_cpus=" ".join(map(str, range(256))))
    written = (policy / "scaling_max_freq").stat().st_mtime_ns
    options = ("--energy-weight=1", "--set-clocks", "--threads=2")
    for seconds in (0.7, 0.7, 3, 3, 12, 12):  # a loaded machine needs longer for a trial
        output, _ = run_for(machine, lambda _, pause=seconds: time.sleep(pause), *options)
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
