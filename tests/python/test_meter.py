"""Meter, on an invented sysfs tree."""

import pickle
import time

import pytest
from evowatt import Meter


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setenv("EVOWATT_SYSFS", str(tmp_path))
    return tmp_path


@pytest.fixture
def spend(machine):
    zone, total = machine / "class/powercap/intel-rapl:0", [0]
    zone.mkdir(parents=True)
    (zone / "name").write_text("package-0\n")
    (zone / "max_energy_range_uj").write_text("262143328850\n")

    def add(joules):
        total[0] += joules
        (zone / "new").write_text(f"{total[0] * 10**6}\n")
        (zone / "new").replace(zone / "energy_uj")
        time.sleep(0.01)

    add(1)
    return add


def test_measured_joules_add_up_by_region(spend):
    with Meter(drivers=False) as meter:
        spend(2)
        assert meter.joules == pytest.approx(2)
        with meter.region("outer"):
            for _ in range(2):
                with meter.region("inner"):
                    spend(3)
            spend(1)
    spend(50)
    assert (meter.joules, meter.estimate) == (pytest.approx(9), None)
    assert meter.energy.sensors == {"powercap:package-0": pytest.approx(9)}
    assert {
        path: (own.visits, round(own.energy.joules)) for path, own in meter.regions.items()
    } == {
        "outer": (1, 7),
        "outer/inner": (2, 6),
    }
    assert "9 J measured (cpu)" in repr(pickle.loads(pickle.dumps(meter)))


def test_a_guess_is_never_given_as_joules(machine):
    started = time.monotonic()
    with pytest.raises(KeyError), Meter(drivers=False) as meter:
        time.sleep(0.02)
        raise KeyError
    assert 0.02 <= meter.seconds <= time.monotonic() - started
    assert meter.joules is None and meter.unavailable
    assert 0 < meter.estimate.low < meter.estimate.joules < meter.estimate.high
    assert "estimated" in str(meter.energy) and "measured" not in str(meter.energy)


def test_misuse():
    meter = Meter(drivers=False)
    with pytest.raises(RuntimeError, match="nothing was measured"):
        print(meter.joules)
    with meter, pytest.raises(RuntimeError, match="running"):
        meter.__enter__()
    with pytest.raises(RuntimeError, match="inside"), meter.region("late"):
        pass
