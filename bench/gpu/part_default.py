"""Times the default `select` with and without a device, and its pair scan beside PyTorch."""

import array
import importlib
import math
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from harness import HERE, RUN_SECONDS, aim, evowatt, header, row, tall_table

PLANTED, PERMUTATIONS = 10, 199


def write_npy(path: Path, shape: tuple[int, ...], parts: Iterator["array.array[float]"]) -> None:
    head = repr({"descr": "<f4", "fortran_order": False, "shape": shape}).ljust(117) + "\n"
    with path.open("wb") as file:
        file.write(b"\x93NUMPY\x01\x00" + len(head).to_bytes(2, "little") + head.encode())
        for part in parts:
            part.tofile(file)


def wide_table(folder: Path, rows: int, features: int) -> list[object]:
    """Normal noise, with a few columns shifted by the class. Each row is a stretch of one pool."""
    draw = random.Random(rows)
    pool = array.array("f", (draw.gauss(0, 1) for _ in range(features + 100 * rows)))
    classes = array.array("f", (draw.randrange(2) for _ in range(rows)))

    def make_rows() -> Iterator["array.array[float]"]:
        for start, y in zip(draw.sample(range(100 * rows), rows), classes, strict=True):
            values = pool[start : start + features]
            for column in range(PLANTED):
                values[column] += y
            yield values

    write_npy(folder / "wide.npy", (rows, features), make_rows())
    write_npy(folder / "classes.npy", (rows,), iter([classes]))
    return [folder / "wide.npy", "--labels", folder / "classes.npy"]


def time_runs(name: str, call: list[object], workers: tuple[str, ...]) -> Iterator[str]:
    """The whole command, with the driver's start and end."""
    seconds, results = [], []
    for devices in workers:
        started = time.monotonic()
        results.append(evowatt("select", *call, "--devices", devices)["result"])
        seconds.append(time.monotonic() - started)
    same = all(result == results[0] for result in results)
    gain = f"{seconds[0] / seconds[1]:.2f}"
    yield row(name, *(f"{own:.2f}" for own in seconds), gain, "same" if same else "DIFFERS")


def time_default_runs(device: str, folder: Path, quick: bool) -> Iterator[str]:
    workers = ("cpu", "auto", f"cpu,{device}")
    yield header("Table and options", *(f"Seconds, {own}" for own in workers), "Gain", "Result")
    permutations: list[object] = ["--permutations", 1 if quick else PERMUTATIONS]
    cases: list[tuple[int, int, list[object]]] = [
        (100, 20000, []),
        (100, 20000, permutations),
        (300, 100000, ["--permutations", 39]),
        (2000, 20000, ["--repeats", 5]),
        (200, 300000, ["--all-pairs"]),
    ]
    for rows, features, options in [(40, 80, permutations)] if quick else cases:
        name = " ".join(map(str, [f"{rows:,} x {features:,}", *options]))
        yield from time_runs(name, [*wide_table(folder, rows, features), *options], workers)
    if not quick:
        name = " ".join(map(str, ["2,600 x 500", *permutations]))
        yield from time_runs(name, [*tall_table(folder), *permutations], workers)


def time_scan(devices: str, rows: int, columns: int) -> tuple[float, str]:
    command = [str(HERE / "pair_scan"), devices, str(rows), str(columns)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=RUN_SECONDS)
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds, digest = done.stdout.split()
    return float(seconds), digest


def time_torch(rows: int, columns: int) -> tuple[float, float]:
    """Half-precision products of one triangle, with the signs already on the GPU: the products
    alone, and with each column's extremes. Each is the best of several block sizes."""
    torch = importlib.import_module("torch")
    signs = (2 * torch.randint(2, (columns, rows), device="cuda") - 1).half()
    queries, best = signs * signs[0], [math.inf, math.inf]
    for reduces, block in [(r, b) for r in (False, True) for b in (2048, 4096, 8192)] * 2:
        torch.cuda.synchronize()
        started = time.perf_counter()
        for first in range(0, columns, block):
            products = queries[first : first + block] @ signs[: first + block].T
            if reduces:
                products.aminmax(dim=1)
        torch.cuda.synchronize()
        best[reduces] = min(best[reduces], time.perf_counter() - started)
    return best[0], best[1]


def time_pair_scans(device: str, quick: bool) -> Iterator[str]:
    yield header(
        *("Rows x columns", "CPU, ms", f"{device}, ms", "PyTorch's products, ms"),
        *("With their extremes, ms", "Result"),
    )
    least = math.nan
    for rows, columns in [(24, 256)] if quick else [(192, 20096), (192, 200064), (1024, 100096)]:
        (cpu, known), (own, found) = (time_scan(each, rows, columns) for each in ("cpu", device))
        try:
            torch = time_torch(rows, columns)
        except Exception as failure:  # absent, broken or without CUDA: none is the device's fault
            print(f"PyTorch is left out: {failure}", file=sys.stderr)
            torch = (math.nan, math.nan)
        least = min(torch[0] / own, least)
        times = (f"{1e3 * seconds:.2f}" for seconds in (cpu, own, *torch))
        yield row(f"{rows:,} x {columns:,}", *times, "same" if found == known else "DIFFERS")
    yield ""
    yield aim("the speed over that of PyTorch's products alone, at worst", least, 1)


def check(device: str, folder: Path, quick: bool) -> Iterator[str]:
    yield "\n## The default run\n\nThe gain is that of `auto` over the CPU alone."
    yield from time_default_runs(device, folder, quick)
    yield "\n## The pair scan"
    yield from time_pair_scans(device, quick)
