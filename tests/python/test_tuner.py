"""Tuner, on an invented sysfs tree whose power follows its cap."""

import subprocess
import sys
import time

import pytest
from evowatt import EvowattWarning, Tuner

CAP = "300000000\n"


@pytest.fixture
def cap(tmp_path, monkeypatch):
    monkeypatch.setenv("EVOWATT_SYSFS", str(tmp_path))
    chip = tmp_path / "class/hwmon/hwmon0"
    chip.mkdir(parents=True)
    for name, text in {"name": "amdgpu", "power1_cap": CAP, "power1_cap_min": "290000000"}.items():
        (chip / name).write_text(text)
    (chip / "power1_average").symlink_to("power1_cap")
    return chip / "power1_cap"


def test_a_loop_finds_its_threads_and_gets_them_all_back(cap):
    given = []
    with Tuner(given.append, threads=3, energy_weight=0) as tuner:
        for _ in tuner.iterate(range(5000)):
            time.sleep(0.001 if given[-1] == 2 else 0.03)
            if tuner.result.setting == {"threads": 2}:
                break
    assert tuner.result.setting == {"threads": 2} and tuner.result.estimated
    assert (given[0], given[-1], cap.read_text()) == (3, 3, CAP)


UNTIL_CAPPED = """
import os, sys, time, evowatt
with evowatt.Tuner(set_clocks=True, max_slowdown=0.1) as tuner:
    while open(sys.argv[1]).read() == sys.argv[2]:
        tuner.mark(), time.sleep(0.002)
    print(tuner.result.estimated, flush=True)
    exec(sys.argv[3])
"""


@pytest.mark.parametrize("end", ["pass", "raise KeyError", "os.kill(os.getpid(), 9)"])
def test_the_cap_is_restored_however_the_job_ends(cap, end):
    job = [sys.executable, "-c", UNTIL_CAPPED, cap, CAP, end]
    # The guardian holds standard error, so this waits for it.
    done = subprocess.run(job, capture_output=True, text=True, timeout=120)
    assert (done.stdout, cap.read_text()) == ("False\n", CAP)


def test_a_clock_that_no_sensor_sees_stays(cap):
    (cap.parent / "power1_average").unlink()
    with pytest.warns(EvowattWarning, match="no sensor"), Tuner(set_clocks=True) as tuner:
        assert tuner.result.setting == {}


def test_misuse(cap):
    with pytest.raises(ValueError, match="nothing to tune"):
        Tuner()
    with pytest.raises(ValueError, match="energy_weight"):
        Tuner(threads=2, energy_weight=2).__enter__()
    with pytest.raises(RuntimeError, match="inside"):
        Tuner(threads=2).mark()
