"""`evowatt devices`, on machines that the drivers' doubles invent."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import EVOWATT, ROOT, document, run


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


def test_nvrtc_is_found_where_pip_puts_it(tmp_path):
    doubles = Path(os.environ["EVOWATT_NVRTC"]).parent
    wheel = tmp_path / "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib"
    for folder in (wheel, tmp_path / "bin", tmp_path / "driver"):
        folder.mkdir(parents=True)
    (tmp_path / "driver/libcuda.so.1").symlink_to(doubles / "libcuda.so.1")
    (wheel / "libnvrtc.so.12").symlink_to(doubles / "libnvrtc.so.13")
    paths = {"LD_LIBRARY_PATH": str(tmp_path / "driver"), "PATH": f"{tmp_path}/bin:/usr/bin:/bin"}
    # No toolkit has this version, so the test tells the wheel from one that is installed.
    versions = {"EW_CUDA_DOUBLE_VERSION": "12040", "EW_NVRTC_DOUBLE_VERSION": "12990"}
    found = document("devices", env=machine(1, "none", EVOWATT_NVRTC="", **paths, **versions))
    if "NVRTC 12.99" not in str(found) and "NVRTC 12." in str(found["result"]["devices"]):
        pytest.skip("an installed NVRTC 12 comes before pip's")
    assert "NVRTC 12.99" in found["result"]["devices"][1]["driver"]


def test_an_amd_card_is_known_by_its_bus_unless_two_domains_have_that(tmp_path):
    def is_known_as_the_same():
        found = document("devices", env=machine(1, "amd=0", EVOWATT_SYSFS=str(tmp_path)))
        return not found["result"]["devices"][-1]["auto"]

    cards = tmp_path / "bus/pci/drivers/amdgpu"
    (cards / "0000:10:00.0").mkdir(parents=True)
    assert is_known_as_the_same()
    (cards / "0001:10:00.0").mkdir()
    assert not is_known_as_the_same()


def test_the_gpu_check_fails_without_a_gpu(tmp_path):
    bundle = shutil.copytree(ROOT / "bench/gpu", tmp_path / "bundle")
    (bundle / "evowatt").symlink_to(EVOWATT)
    check = [bundle / "check", "--part", "compare", "--device", "cuda:0"]
    assert subprocess.run(check, cwd=bundle, env=machine(0, "cpu"), check=False).returncode == 1
    assert "no GPU is usable" in (bundle / "gpu-report.md").read_text()
