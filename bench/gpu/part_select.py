"""Compares `select` and `score` on a device with the CPU, bit for bit and in speed."""

import ctypes
import importlib
import math
import random
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import TALL_FEATURES, TALL_ROWS, aim, evowatt, header, made_table, row, tall_table

FITNESSES = ("ridge", "margin", "error", "regression", "kmeans")


def compare_bits(device: str, folder: Path, quick: bool) -> Iterator[str]:
    yield header("Table", "Fitness", "Workers", "Result")
    for rows in (60,) if quick else (60, 700):
        table = made_table(folder / f"{rows}.csv", rows, 80)
        for fitness in FITNESSES:
            search = [
                "select",
                *table,
                "--fitness",
                fitness,
                "--evaluations",
                200 if quick else 3000,
            ]
            expected = evowatt(*search, "--devices", "cpu")["result"]
            for workers in ([device], [f"cpu,{device}"], [f"cpu,{device}", "--split", "1,2"]):
                same = evowatt(*search, "--devices", *workers)["result"] == expected
                yield row(f"{rows} rows", fitness, " ".join(workers), "same" if same else "DIFFERS")


def peak_multiply_adds(device: str) -> float:
    """Multiprocessors, times their fp32 lanes, times the highest clock; NaN if unknown."""
    if not device.startswith("cuda:"):
        return math.nan
    cuda, handle = ctypes.CDLL("libcuda.so.1"), ctypes.c_int()
    if cuda.cuInit(0) or cuda.cuDeviceGet(ctypes.byref(handle), int(device[5:])):
        return math.nan
    facts = []
    for attribute in (16, 13, 75, 76):  # multiprocessors, clock in kHz, compute capability
        value = ctypes.c_int()
        if cuda.cuDeviceGetAttribute(ctypes.byref(value), attribute, handle):
            return math.nan
        facts.append(value.value)
    count, kilohertz, major, minor = facts
    return (
        count * (64 if major == 7 or (major, minor) in ((6, 0), (8, 0)) else 128) * kilohertz * 1e3
    )


def time_torch(rows: int, subsets: list[list[int]]) -> float:
    """Batched float32 Gram matrices and top-k, on random data of this shape."""
    torch = importlib.import_module("torch")
    columns = torch.randn(TALL_FEATURES, rows, device="cuda")
    y, chosen = (
        torch.randint(2, (rows,), device="cuda"),
        torch.tensor(subsets[:4096], device="cuda"),
    )
    best = math.inf
    for _ in range(3):
        torch.cuda.synchronize()
        started = time.perf_counter()
        for batch in chosen.split(max(1, 2**28 // rows**2)):
            values = columns[batch]
            norms = values.square().sum(1, keepdim=True)
            distances = torch.baddbmm(norms, values.transpose(1, 2), values, alpha=-2)
            distances.diagonal(dim1=1, dim2=2).fill_(math.inf)
            near = distances.topk(5, largest=False, sorted=False).indices
            ((y[near].sum(2) > 2) != y).sum(1)
        torch.cuda.synchronize()
        best = min(best, time.perf_counter() - started)
    return len(chosen) / best


def torch_rate(rows: int, subsets: list[list[int]]) -> float:
    try:
        return time_torch(rows, subsets)
    except Exception as failure:  # absent, broken or without CUDA: none is the device's fault
        print(f"PyTorch is left out: {failure}", file=sys.stderr)
        return math.nan


def rate_of(found: Any) -> float:
    """Evaluations a second from end to end, but for reading and the devices' start-up."""
    run = found["run"]
    start_up = max(worker.get("startup_seconds", 0) for worker in run["workers"])
    return float(run["evaluations"] / (run["seconds"] - start_up))


def score_rate(
    table: list[object], subsets: list[list[int]], device: str, folder: Path
) -> tuple[float, Any]:
    """Subsets a second after start-up, and their scores."""
    listing = folder / "subsets"
    listing.write_text("".join(",".join(f"x{i + 1}" for i in subset) + "\n" for subset in subsets))
    found = evowatt(
        "score", *table, "--subsets", listing, "--fitness", "error", "--devices", device
    )
    return rate_of(found), found["result"]["scores"]


def compare_speed(device: str, folder: Path, quick: bool) -> Iterator[str]:
    yield header(
        "Table",
        "Features",
        "Subsets a second",
        "Of fp32 peak",
        "To PyTorch",
        "To the CPU",
        "Scores",
    )
    peak, draw = peak_multiply_adds(device), random.Random(0)
    for rows, count in ((60, 20),) if quick else ((60, 100000), (TALL_ROWS, 8000)):
        table = (
            tall_table(folder)
            if rows == TALL_ROWS
            else made_table(folder / "short.csv", rows, TALL_FEATURES)
        )
        for size in (10, 100):
            subsets = [draw.sample(range(1, TALL_FEATURES), size) for _ in range(count)]
            rate, scores = score_rate(table, subsets, device, folder)
            cpu_rate, cpu_scores = score_rate(table, subsets, "cpu", folder)
            of_peak, to_torch = rate * rows * rows * size / peak, rate / torch_rate(rows, subsets)
            yield row(
                f"{rows} rows",
                size,
                f"{rate:,.0f}",
                f"{of_peak:.0%}",
                f"{to_torch:.1f}x",
                f"{rate / cpu_rate:.1f}x",
                "same" if scores == cpu_scores else "DIFFERS",
            )
    yield "\nOn the last row, with the aims of an H100 beside 16 cores:\n"
    yield aim("share of peak", of_peak, 0.3)
    yield aim("to PyTorch", to_torch, 3)
    yield aim("to the CPU", rate / cpu_rate, 15)


def compare_searches(device: str, folder: Path, quick: bool) -> Iterator[str]:
    table = made_table(folder / "short.csv", 60, 80) if quick else tall_table(folder)
    search = ["select", *table, "--model", "knn", "--evaluations", 200 if quick else 60000]
    yield header("Workers", "Evaluations a second")
    rates = []
    for workers in ("cpu", device, f"cpu,{device}"):
        rates.append(rate_of(evowatt(*search, "--devices", workers)))
        yield row(workers, f"{rates[-1]:,.0f}")
    yield ""
    yield aim("together, of the sum", rates[2] / sum(rates[:2]), 0.9)
    yield aim("together, of the best", rates[2] / max(rates[:2]), 0.95)


def check(device: str, folder: Path, quick: bool) -> Iterator[str]:
    yield f"\n## The same bits on {device}"
    yield from compare_bits(device, folder, quick)
    yield f"\n## Speed of {device}"
    yield from compare_speed(device, folder, quick)
    yield "\n## A whole search"
    yield from compare_searches(device, folder, quick)
