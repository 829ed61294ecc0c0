"""Whole selections on a table so wide that its screening goes to the CUDA double."""

import json
import signal

import numpy as np
import pytest
from support import document, planted, run
from test_faults import doubles, start


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wide")
    values, y = planted(60, 15000)
    np.save(folder / "x.npy", values.astype(np.float32))
    np.save(folder / "y.npy", y)
    table = (folder / "x.npy", "--labels", folder / "y.npy")
    # This fitness keeps to the CPU, so all that a device does is screening.
    options = ("--fitness", "linear", "--evaluations", 200, "--resamples", 0)
    return ("select", *table, *options, "--folds", 2, "--permutations", 4)


@pytest.fixture(scope="module")
def expected(search):
    return document(*search, "--devices", "cpu")["result"]


def test_two_devices_screen_with_the_cpus_result_and_get_the_table_once(search, expected, tmp_path):
    machine = doubles(CUDA_DOUBLE_DEVICES=2, DOUBLE_LOG=tmp_path / "log")
    found = document(*search, "--devices", "cuda:0,cuda:1", "--threads", 3, env=machine)
    assert found["result"] == expected
    devices = found["run"]["workers"][1:]
    assert [(own["offloads"] > 0, own["failure"]) for own in devices] == [(True, None)] * 2
    assert (tmp_path / "log").read_text().count("upload") == 2


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("load", "CUDA_ERROR"),
        ("memory:1", "OUT_OF_MEMORY"),
        ("launch:2", "CUDA_ERROR"),
        ("wrong:1", "differs from the CPU's"),
        ("wrong:2", "differs from the CPU's"),
        ("hang:1", "has not answered"),
    ],
)
def test_the_cpu_redoes_the_step_of_a_failed_device(search, expected, fault, cause):
    machine = {**doubles(CUDA_DOUBLE_FAULT=fault), "EVOWATT_WATCHDOG_SECONDS": "1"}
    done = run(*search, "--json", "--quiet", "--devices", "cuda:0", env=machine)
    found = json.loads(done.stdout)
    assert found["result"] == expected
    assert cause in found["run"]["workers"][1]["failure"]
    assert done.stderr.count("cuda:0 is out of use") == 1


def test_auto_starts_a_gpu_only_for_enough_screening(search, tmp_path):
    log = tmp_path / "log"
    document(*search, "--threads", 1, env=doubles(DOUBLE_LOG=log))
    assert not log.exists()
    document(*search, "--threads", 1, "--permutations", 99, env=doubles(DOUBLE_LOG=log))
    assert "cuda open 0" in log.read_text()


def test_a_device_without_a_share_screens_nothing(search):
    found = document(*search, "--devices", "cpu,cuda:0", "--split", "1,0")
    assert found["run"]["workers"][1]["offloads"] == 0


def test_ctrl_c_ends_the_wait_for_the_only_device(search, tmp_path):
    process = start(search, tmp_path / "log", CUDA_DOUBLE_START_SECONDS=1000)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=60) == 1
