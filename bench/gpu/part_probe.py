"""Probes the device, and sets the figures beside those published for the H100 (HBM3) by MT4G."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import evowatt, header, row

KIB, MIB = 1 << 10, 1 << 20
# The figure, its place in a device's result, its unit, and the H100's.
FIGURES: list[tuple[str, str, float, float | None]] = [
    ("L1, KiB", "caches.0.bytes", KIB, 233),
    ("L1 line, bytes", "caches.0.line_bytes", 1, 128),
    ("L1 sector, bytes", "caches.0.sector_bytes", 1, 32),
    ("L1 latency, cycles", "caches.0.latency_cycles", 1, 38),
    ("L2, MiB (one of two halves)", "caches.1.bytes", MIB, 25),
    ("L2 line, bytes", "caches.1.line_bytes", 1, 128),
    ("L2 sector, bytes", "caches.1.sector_bytes", 1, 32),
    ("L2 latency, cycles", "caches.1.latency_cycles", 1, 219),
    ("Memory latency, cycles", "memory.latency_cycles", 1, 834),
    ("Memory, GB/s", "rates.memory_bytes_per_second", 1e9, None),
    ("Single FMA, G/s", "rates.single_fma_per_second", 1e9, None),
    ("Double FMA, G/s", "rates.double_fma_per_second", 1e9, None),
    ("Clock, MHz", "hertz", 1e6, None),
    ("Banks", "shared.banks", 1, None),
    ("First TLB's reach, MiB", "tlbs.0.reach_bytes", MIB, None),
]


def value_at(found: Any, path: str, unit: float) -> float | None:
    try:
        for key in path.split("."):
            found = found[int(key) if key.isdigit() else key]
    except (KeyError, IndexError):
        return None
    return None if found is None else float(found) / unit


def check(device: str, _folder: Path, quick: bool) -> Iterator[str]:
    small = ["--largest", 1] if quick else []
    found = evowatt("probe", "--devices", device, "--no-save", *small)["result"]["devices"][0]
    by_level = {cache["level"]: cache for cache in found["claimed"]["caches"]}
    claimed = {**found["claimed"], "caches": [by_level.get(level, {}) for level in (1, 2)]}
    timed = "Single loads were" if found["fine_grained"] else "Only means were"
    yield f"\n## Memory hierarchy\n\n{found['name']}. {timed} timed, in {found['seconds']:.0f} s."
    yield "Published tools disagree by up to 2x on latency."
    yield header("Figure", "Measured", "Driver", "H100, published", "Measured over published")
    for name, path, unit, published in FIGURES:
        own, claim = value_at(found, path, unit), value_at(claimed, path, unit)
        yield row(
            name,
            f"{own:.5g}" if own else "unknown",
            f"{claim:.5g}" if claim else "",
            published or "",
            f"{own / published:.2f}" if own and published else "",
        )
    yield f"\n```json\n{json.dumps(found['caches'])}\n```"
    points = (f"{point['bytes'] / KIB:g}: {point['ns']:.0f}" for point in found["latency"])
    yield f"\nNanoseconds by KiB. {', '.join(points)}."
