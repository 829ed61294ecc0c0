"""`evowatt devices`, on machines that the drivers' doubles invent."""

import os

from support import document, run


def machine(cuda, opencl, **more):
    variables = {"EW_CUDA_DOUBLE_DEVICES": str(cuda), "EW_OPENCL_DOUBLE_PLATFORMS": opencl}
    return {**os.environ, **variables, **more}


def test_json_separates_workers_from_what_is_unavailable():
    found = document("devices", env=machine(1, "empty;pci=0,cpu,inexact,gpu"))
    assert found["format"] == 1
    devices = {device["id"]: device for device in found["result"]["devices"]}
    assert {name: device["auto"] for name, device in devices.items()} == {
        "cpu": True,
        "cuda:0": True,
        "opencl:0": False,
        "opencl:1": False,
        "opencl:3": True,
    }
    assert devices["cuda:0"] == {
        "id": "cuda:0",
        "name": "CUDA test double",
        "memory_bytes": 2**30,
        "driver": "CUDA 13.0, NVRTC 13.0, sm_90",
        "auto": True,
    }
    assert "same device as cuda:0" in devices["opencl:0"]["reason"]
    assert "CPU again" in devices["opencl:1"]["reason"]
    platform, inexact = found["result"]["unavailable"]
    assert platform == {"id": "opencl", "reason": "the platform 'test double 0' has no device"}
    assert inexact["id"] == "opencl:2"
    assert "correctly rounded" in inexact["reason"]


def test_without_drivers_the_cpu_remains_and_the_text_says_why():
    done = run("devices", env=machine(1, "none", EW_CUDA_DOUBLE_FAULT="init"))
    assert (done.returncode, done.stderr) == (0, "")
    workers, unavailable = done.stdout.split("Unavailable:")
    assert workers.startswith("This machine has 1 worker.") and "\n  cpu " in workers
    assert "cuda" not in workers
    assert "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH" in unavailable
    assert "no OpenCL driver is installed" in unavailable


def test_the_cpu_shows_what_the_process_may_use(tmp_path):
    cgroup = tmp_path / "fs" / "cgroup"
    cgroup.mkdir(parents=True)
    (cgroup / "cpu.max").write_text("100000 100000\n")
    (cgroup / "memory.max").write_text("500000000\n")
    found = document("devices", env=machine(0, "none", EVOWATT_SYSFS=str(tmp_path)))
    (cpu,) = found["result"]["devices"]
    assert (cpu["threads"], cpu["memory_bytes"]) == (1, 500_000_000)
    assert cpu["isa"] in {"avx512", "avx2", "neon", "plain"}


def test_an_argument_is_refused():
    done = run("devices", "table.csv")
    assert done.returncode == 2
    assert "takes only options" in done.stderr
