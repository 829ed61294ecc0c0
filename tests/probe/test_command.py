"""The command, on the CPU and on the double of the CUDA driver. No timing is judged."""

import json
import os
import shutil

import pytest
from support import document, run

SMALL = ("probe", "--largest", 1)
SEARCH = ("optimize", "--problem", "griewank", "--dim", 6, "--algorithm", "de", "--population", 9)
needs_double = pytest.mark.skipif(not shutil.which("g++"), reason="the double compiles with g++")


def with_variables(**variables):
    return {**os.environ, **{name: str(value) for name, value in variables.items()}}


def lying_machine(root):
    for cpu in os.sched_getaffinity(0):
        for index, (kind, level, size) in enumerate(
            [("Data", 1, 7777), ("Instruction", 1, 5), ("Unified", 5, 99999)]
        ):
            folder = root / f"devices/system/cpu/cpu{cpu}/cache/index{index}"
            folder.mkdir(parents=True)
            files = {"type": kind, "level": level, "size": f"{size}K", "coherency_line_size": 4096}
            for name, text in files.items():
                (folder / name).write_text(f"{text}\n")
    return root


def test_claims_stand_beside_the_findings_and_never_in_their_place(tmp_path):
    environment = with_variables(
        EVOWATT_SYSFS=lying_machine(tmp_path / "sys"),
        EVOWATT_CACHE=tmp_path / "cache",
        EW_DOUBLE_LOG=tmp_path / "log",
    )
    done = run(*SMALL, "--devices", "cpu", "--out", tmp_path / "out", env=environment)
    assert done.returncode == 0, done.stderr
    result = json.loads((tmp_path / "out/result.json").read_text())["result"]
    (cpu,) = result["devices"]
    assert cpu["claimed"]["caches"] == [
        {"level": 1, "bytes": 7777 << 10, "line_bytes": 4096, "ways": None},
        {"level": 5, "bytes": 99999 << 10, "line_bytes": 4096, "ways": None},
    ]
    assert result["caches"] == cpu["caches"]
    for level, cache in enumerate(result["caches"], 1):
        assert cache["level"] == level and cache["latency_ns"] > 0
        assert cache["bytes"] < 2 << 20 and cache["line_bytes"] != 4096
    assert cpu["memory"]["latency_ns"] is None
    assert cpu["rates"]["memory_bytes_per_second"] is None
    assert cpu["latency"][-1]["bytes"] == 1 << 20
    lines = [line.split() for line in done.stdout.splitlines()]
    assert ["Memory", "latency", "unknown"] in lines
    assert any(line[-2:] == ["7.59", "MiB"] for line in lines)
    assert "Latency against size" in (tmp_path / "out/report.html").read_text()
    assert not (tmp_path / "cache").exists() and not (tmp_path / "log").exists()
    again = run(*SMALL, "--devices", "cpu", "--out", tmp_path / "out")
    assert again.returncode == 2 and "--overwrite" in again.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--devices", "gpu"), "there is no device 'gpu'"),
        (("--devices", "cpu,cpu"), "twice"),
        (("--devices", "cuda:7"), "there is no device 'cuda:7'"),
        (("--largest", 0), "--largest"),
        (("--largest", 1 << 20), "in MiB"),
        (("--devices", "cuda:0", "--largest", 1000), "at most 512"),
    ],
)
def test_bad_input_is_refused(arguments, words):
    done = run("probe", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


@needs_double
def test_a_saved_probe_reaches_the_mapping_and_changes_no_result(tmp_path):
    environment = with_variables(EVOWATT_CACHE=tmp_path)

    def search():
        options = ("--evaluations", 500, "--devices", "cuda:0", "--explain-mapping")
        found = document(*SEARCH, *options, env=environment)
        return found["result"], found["run"]["mapping"]["workers"][-1]["hardware"]

    result, hardware = search()
    assert "from probe" not in hardware
    (device,) = document(*SMALL, "--devices", "cuda:0", env=environment)["result"]["devices"]
    assert device["saved"] and not device["fine_grained"]
    result_after, hardware = search()
    assert hardware.endswith("from probe") and result_after == result
    if rate := device["rates"]["double_fma_per_second"]:
        assert f" {rate / 1e9:.0f} G multiply-adds/s" in hardware


@needs_double
@pytest.mark.parametrize(
    ("fault", "words"), [("open", "context"), ("launch:50", "LAUNCH_FAILED"), ("wrong:1", "wrong")]
)
def test_a_failed_device_gives_no_figure_and_saves_none(tmp_path, fault, words):
    environment = with_variables(EVOWATT_CACHE=tmp_path, EW_CUDA_DOUBLE_FAULT=fault)
    done = run(*SMALL, "--devices", "cuda:0", "--json", "--out", tmp_path / "out", env=environment)
    assert done.returncode == 1 and words in done.stderr
    result = json.loads(done.stdout)["result"]
    assert result["caches"] == []
    assert set(result["devices"][0]) == {"id", "name", "seconds", "failure"}
    assert not list(tmp_path.glob("*.probe"))
    assert "could not be probed" in (tmp_path / "out/report.html").read_text()
