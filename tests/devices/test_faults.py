"""Whole searches on the drivers' doubles, with devices that fail, hang, or are not worth it."""

import json
import os
import re
import signal
import subprocess
import time

import pytest
from support import EVOWATT, ROOT, SANITIZED, command, document, planted, run, write_table


@pytest.fixture
def search(tmp_path):
    table = write_table(tmp_path / "t.csv", *planted(40, 60))
    return ("select", table, "--target", "y", "--folds", 2, "--evaluations", 1000)


def doubles(**variables):
    return {**os.environ, **{f"EW_{name}": str(value) for name, value in variables.items()}}


@pytest.fixture
def watchdog_seconds(monkeypatch):
    """Short, yet more than a loaded machine keeps a healthy device waiting."""
    monkeypatch.setenv("EVOWATT_WATCHDOG_SECONDS", "2")
    return 2


def workers(found):
    return {worker["id"]: worker for worker in found["run"]["workers"]}


@pytest.mark.parametrize(
    "devices", [("cuda:0",), ("cuda:0,cuda:1", "--split", "1,1"), ("cpu,cuda:0", "--split", "1,1")]
)
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("open", "CUDA_ERROR"),
        ("load", "CUDA_ERROR"),
        ("wrong:1", "known-answer check"),
        ("memory:1", "OUT_OF_MEMORY"),
        ("launch:4", "CUDA_ERROR"),
        ("wait:4", "CUDA_ERROR"),
    ],
)
def test_a_failed_device_is_reported_and_its_work_redone(search, devices, fault, cause):
    machine = doubles(CUDA_DOUBLE_DEVICES=2, CUDA_DOUBLE_FAULT_DEVICE=0, CUDA_DOUBLE_FAULT=fault)
    done = run(*search, "--json", "--quiet", "--devices", *devices, env=machine)
    assert done.returncode == 0, done.stderr
    found, expected = json.loads(done.stdout), document(*search, "--devices", "cpu")
    assert found["result"] == expected["result"]
    assert found["run"]["evaluations"] == expected["run"]["evaluations"]
    assert cause in workers(found)["cuda:0"]["failure"]
    assert done.stderr.count("cuda:0 is out of use") == 1
    assert (workers(found)["cuda:0"]["evaluations"] > 0) == fault.endswith(":4")


def test_a_table_beyond_the_devices_memory_is_searched_elsewhere(tmp_path):
    table = write_table(tmp_path / "t.csv", *planted(64, 4000))
    search = ("select", table, "--target", "y", "--evaluations", 300, "--resamples", 0)
    found = document(*search, "--devices", "cuda:0", env=doubles(CUDA_DOUBLE_MEMORY=2000000))
    assert "OUT_OF_MEMORY" in workers(found)["cuda:0"]["failure"]
    assert found["result"] == document(*search)["result"]


def test_others_take_over_from_a_device_that_hangs(search):
    machine = doubles(CUDA_DOUBLE_DEVICES=2, CUDA_DOUBLE_FAULT_DEVICE=0, CUDA_DOUBLE_FAULT="hang:3")
    found = document(*search, "--devices", "cuda:0,cuda:1", env=machine)
    assert found["result"] == document(*search)["result"]
    assert (workers(found)["cuda:0"]["evaluations"], workers(found)["cpu"]["evaluations"]) == (1, 0)


def test_the_cpu_takes_over_when_the_only_device_hangs(search, watchdog_seconds):
    found = document(*search, "--devices", "cuda:0", env=doubles(CUDA_DOUBLE_FAULT="hang:3"))
    assert found["result"] == document(*search)["result"]
    waited = re.search(r"has not answered for (\d+) s", workers(found)["cuda:0"]["failure"])
    assert watchdog_seconds <= int(waited[1]) < 10


@pytest.mark.parametrize("seconds", ["0", "-1", "1.5", "soon"])
def test_a_bad_limit_for_the_watchdog_is_refused(search, seconds):
    done = run(*search, env={**os.environ, "EVOWATT_WATCHDOG_SECONDS": seconds})
    assert (done.returncode, "EVOWATT_WATCHDOG_SECONDS needs" in done.stderr) == (2, True)


def test_a_named_device_gets_work_however_slow_and_the_summary_shows_it(search):
    machine = doubles(CUDA_DOUBLE_DELAY=0.2)
    found = document(*search, "--devices", "cpu,cuda:0", env=machine)
    assert 0 < workers(found)["cuda:0"]["evaluations"] < workers(found)["cpu"]["evaluations"]
    summary = run(*search, "--devices", "cpu,cuda:0", "--verbose", env=machine).stdout
    assert re.search(r"^  cuda:0 +[\d,]+ +[\d.]+%  CUDA test double", summary, re.M)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--devices", "cuda:1"), "cuda:1"),
        (("--devices", "cpu,opencl:1"), "correctly rounded"),
        (("--devices", "cuda:0,opencl:0"), "same device"),
        (("--devices", "cpu,cuda:0", "--split", "1"), "a share for each"),
        (("--devices", "cpu,cuda:0", "--split", "0,0"), "a share for each"),
        (("--split", "1,1"), "--devices"),
    ],
)
def test_a_missing_device_or_a_bad_split_is_an_error(search, options, cause):
    done = run(*search, *options, env=doubles(OPENCL_DOUBLE_PLATFORMS="pci=0,inexact"))
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.mark.parametrize(
    "options", [("--evaluations", 100), ("--devices", "cpu", "--time", 1.5, "--evaluations", 1e9)]
)
def test_a_short_job_or_the_cpu_alone_loads_no_driver(search, tmp_path, options):
    found = document(*search, *options, env=doubles(DOUBLE_LOG=tmp_path / "log"))
    assert list(workers(found)) == ["cpu"]
    assert not (tmp_path / "log").exists()


def test_auto_starts_each_gpu_once_for_a_long_job_and_never_the_cpu_again(search):
    machine = doubles(OPENCL_DOUBLE_PLATFORMS="cpu;broken;pci=0")
    found = document(*search, "--time", 4, "--evaluations", 1e9, env=machine)
    assert list(workers(found)) == ["cpu", "cuda:0"]
    assert workers(found)["cuda:0"]["failure"] is None
    repeated = document(
        *search, "--devices", "cpu", "--evaluations", found["result"]["search"]["evaluations"]
    )
    assert found["result"]["front"] == repeated["result"]["front"]


def test_auto_without_drivers_runs_on_the_cpu(search):
    machine = doubles(OPENCL_DOUBLE_PLATFORMS="none", CUDA_DOUBLE_FAULT="init")
    assert list(workers(document(*search, "--time", 1.5, "--evaluations", 1e9, env=machine))) == [
        "cpu"
    ]


def test_the_table_is_uploaded_once_and_launches_hold_many_islands(search, tmp_path):
    machine = doubles(DOUBLE_LOG=tmp_path / "log", CUDA_DOUBLE_DELAY=0.005)
    found = document(*search, "--devices", "cuda:0", env=machine)
    log = (tmp_path / "log").read_text()
    assert found["run"]["evaluations"] / log.count("launch") > 32
    assert log.count("upload") == 1 + 3 * 12  # the known-answer check, then a view a search


@pytest.mark.skipif(SANITIZED, reason="a bundle leaves the sanitizer's library behind")
def test_the_gpu_check_runs_from_a_moved_bundle(tmp_path):
    subprocess.run([ROOT / "scripts/gpu-bundle", tmp_path / "made", EVOWATT], check=True)
    bundle = (tmp_path / "made").rename(tmp_path / "moved")
    assert sum(path.stat().st_size for path in bundle.rglob("*")) < 50e6
    assert all(any(bundle.glob(f"lib/{name}*")) for name in ("libmatio", "libhdf5", "libzip"))
    check = [bundle / "check", "--quick", "--part", "select", "--report", tmp_path / "report.md"]
    assert subprocess.run([*check, "--part", "default"], check=False).returncode == 0
    report = (tmp_path / "report.md").read_text()
    assert (report.count("| same |"), "test double" in report) == (19, True)
    assert (
        subprocess.run(check, env=doubles(CUDA_DOUBLE_FAULT="wrong:2"), check=False).returncode == 1
    )
    assert "FAILED" in (tmp_path / "report.md").read_text()


@pytest.mark.parametrize(
    "trouble", [{"CUDA_DOUBLE_START_SECONDS": 1000}, {"CUDA_DOUBLE_FAULT": "copy:100000"}]
)
def test_auto_ends_without_a_device_that_never_gets_ready(tmp_path, trouble):
    table = write_table(tmp_path / "t.csv", *planted(40, 1000))
    found = document(
        "select", table, "--target", "y", "--time", 4, "--resamples", 0, env=doubles(**trouble)
    )
    assert workers(found)["cuda:0"]["evaluations"] == 0
    assert found["result"]["search"]["stopped_by"] == "time"


def start(search, log, *options, **variables):
    """Returns once the device has been opened."""
    process = subprocess.Popen(
        command(*search, "--json", "--devices", "cuda:0", *options),
        stdout=subprocess.PIPE,
        env=doubles(DOUBLE_LOG=log, **variables),
    )
    while process.poll() is None and not (log.exists() and "open" in log.read_text()):
        time.sleep(0.01)
    return process


def test_ctrl_c_ends_the_wait_for_a_named_device(search, tmp_path):
    process = start(search, tmp_path / "log", CUDA_DOUBLE_START_SECONDS=1000)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode == 1


@pytest.mark.skipif(SANITIZED, reason="it only waits")
def test_a_suspended_run_keeps_its_device(search, tmp_path, watchdog_seconds):
    log = tmp_path / "log"
    process = start(search, log, "--threads", 2, CUDA_DOUBLE_DELAY=0.03)
    while process.poll() is None and log.read_text().count("launch") < 5:
        time.sleep(0.01)
    process.send_signal(signal.SIGSTOP)
    time.sleep(watchdog_seconds + 1.5)
    assert process.poll() is None
    process.send_signal(signal.SIGCONT)
    assert workers(json.loads(process.communicate()[0]))["cuda:0"]["failure"] is None


def test_each_share_of_a_tiny_job_gets_work(search, tmp_path):
    (tmp_path / "subsets").write_text("f0\nf1\nf2\n")
    found = document(
        "score",
        *search[1:4],
        "--subsets",
        tmp_path / "subsets",
        "--devices",
        "cpu,cuda:0,cuda:1",
        "--split",
        "9,1,1",
        env=doubles(CUDA_DOUBLE_DEVICES=2),
    )
    assert [worker["evaluations"] for worker in workers(found).values()] == [1, 1, 1]


def test_a_large_table_arrives_whole_in_pieces(tmp_path):
    table = write_table(tmp_path / "t.csv", *planted(17, 40000))
    search = (
        "select",
        table,
        "--target",
        "y",
        "--folds",
        4,
        "--resamples",
        0,
        "--max-features",
        3,
        "--population",
        8,
        "--evaluations",
        64,
    )
    found = document(*search, "--devices", "cuda:0")
    assert workers(found)["cpu"]["evaluations"] == 0
    assert found["result"] == document(*search, "--devices", "cpu")["result"]
