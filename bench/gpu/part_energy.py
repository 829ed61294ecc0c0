"""Sets the joules that evowatt reads beside NVML's power, integrated here. It only reads."""

import ctypes
import itertools
import json
import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import HERE, RUN_SECONDS, aim, evowatt, header, library_path, made_table, row

POLL_SECONDS = 0.05  # some GPUs answer 0 if asked more often
# The power is a mean over the last second on recent GPUs, so the window ends well after the work.
STAMPED = 'date +%s.%N > start; "$@" > search.json && sleep $0 && date +%s.%N > end'


def poll_power(process: "subprocess.Popen[str]", index: int) -> list[tuple[float, float]]:
    nvml, gpu, milliwatts = ctypes.CDLL("libnvidia-ml.so.1"), ctypes.c_void_p(), ctypes.c_uint()
    usable = not nvml.nvmlInit_v2() and not nvml.nvmlDeviceGetHandleByIndex_v2(
        index, ctypes.byref(gpu)
    )
    points, deadline = [], time.monotonic() + RUN_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if usable and not nvml.nvmlDeviceGetPowerUsage(gpu, ctypes.byref(milliwatts)):
            points.append((time.time(), milliwatts.value / 1000))
        time.sleep(POLL_SECONDS)
    process.kill()
    return [point for point in points if point[1]]


def integrate(points: list[tuple[float, float]], start: float, end: float) -> float:
    if not points:
        return float("nan")
    inside = [point for point in points if start < point[0] < end] or points[:1]
    edged = [(start, inside[0][1]), *inside, (end, inside[-1][1])]
    return sum((b - a) * (p + q) / 2 for (a, p), (b, q) in itertools.pairwise(edged))


def reading(run: Any, sensor: str, key: str = "joules") -> float:
    found = [each[key] for each in run["energy"]["sensors"] if each["id"] == sensor]
    return float(found[0] if found and found[0] is not None else "nan")


def compare_with_power(
    search: list[object], sensor: Any, folder: Path, tail: float
) -> Iterator[str]:
    command = [HERE / "evowatt", "measure", "--json", "--out", "measured.json", "--"]
    command += ["sh", "-c", STAMPED, tail, HERE / "evowatt", *search, "--json", "--quiet"]
    with subprocess.Popen(
        [str(word) for word in command],
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, "LD_LIBRARY_PATH": library_path()},
    ) as process:
        points = poll_power(process, int(sensor["id"].removeprefix("nvml:")))
        complaint = process.communicate()[1]
    if process.returncode:
        raise RuntimeError(complaint or "the measured search ran out of time")
    run = json.loads((folder / "measured.json").read_text())["run"]
    start, end = (float((folder / name).read_text()) for name in ("start", "end"))
    joules, integral = reading(run, sensor["id"]), integrate(points, start, end)
    yield header("Source", "Seconds", "Joules, measured")
    source = "samples of the power" if sensor["sampled"] else "the energy counter"
    yield row(f"evowatt measure, from {source}", f"{run['seconds']:.2f}", f"{joules:.1f}")
    yield row(f"{len(points)} readings of the power", f"{end - start:.2f}", f"{integral:.1f}")
    yield ""
    yield aim("the lesser over the greater", min(joules / integral, integral / joules), 0.95)


def per_million(name: str, run: Any, sensor: str) -> str:
    millions, energy = run["evaluations"] / 1e6, run["energy"]
    gpu = [
        f"{reading(run, sensor, key) / millions:,.0f}" for key in ("joules", "above_idle_joules")
    ]
    cpu = [each for each in energy["sensors"] if each["counted"] and "cpu" in each["parts"]]
    if energy["estimate"]:
        rest = f"{energy['estimate']['joules'] / millions:,.0f}, estimated"
    else:
        rest = f"{sum(each['joules'] or 0 for each in cpu) / millions:,.0f}, measured"
    return row(name, f"{run['evaluations'] / run['seconds']:,.0f}", *gpu, rest)


def settings() -> object:
    found = evowatt("clocks")["result"]
    return found["changed"], [each["now"] for each in found["clocks"] if each["unit"] == "W"]


def check(device: str, folder: Path, quick: bool) -> Iterator[str]:
    yield f"\n## Energy of {device}\n"
    listing = evowatt("devices")["result"]
    sensors = [each for each in listing["sensors"] if each["id"].startswith("nvml:")]
    if not sensors:
        yield f"Not measured: NVML gives no sensor. {listing['unavailable_sensors']}"
        return
    before = settings()
    table = made_table(folder / "energy.csv", *((60, 80) if quick else (1000, 500)))
    seconds, idle, tail = (0.2, 0.15, 0) if quick else (8, 2, 2)
    search = [
        "select",
        *table,
        "--model",
        "knn",
        "--folds",
        0,
        "--time",
        seconds,
        "--islands",
        16,
        "--devices",
    ]
    runs = {
        workers: evowatt(*search, workers, "--idle", idle)["run"]
        for workers in ([device] if quick else [device, f"cpu,{device}"])
    }
    sensor = max(sensors, key=lambda each: reading(runs[device], each["id"], "above_idle_joules"))
    yield f"{sensor['id']} is {sensor['name']}. Joules are for a million evaluations."
    yield header("Workers", "Evaluations a second", "GPU, measured", "Of that, above idle", "CPU")
    for workers, run in runs.items():
        yield per_million(workers, run, sensor["id"])
    yield from compare_with_power([*search, device], sensor, folder, tail)
    if settings() != before:
        raise RuntimeError("a clock or power limit changed during the check")
    yield "- no clock or power limit was changed"
