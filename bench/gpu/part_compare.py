"""Runs the suite, and checks that its CUDA versions are seen on a GPU."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import HERE, evowatt, header, row


def figure(spread: Any) -> str:
    return f"{spread['mean']:.3g} ± {spread['deviation']:.1g}" if spread else "-"


def describe(version: Any) -> list[object]:
    if version["status"] != "ran":
        return [f"not run: {version['reason']}".replace("|", "/"), *["-"] * 5]
    repeats, where = version["repeats"], version["ran_on"]
    return [
        f"{where['kind']}: {where['evidence']}",
        version["output"],
        figure(repeats["seconds"]),
        f"{version['speedup']:.2f}",
        figure(repeats["joules"]),
        figure(repeats["estimated_joules"]),
    ]


def check(device: str, folder: Path, quick: bool) -> Iterator[str]:
    yield "\n## The suite\n\nEach version picks its own device: the first GPU, if it can use one."
    # Machines with a driver often lack OpenCL's headers, and nvcc is often off the path.
    os.environ["CPATH"] = ":".join(filter(None, [os.environ.get("CPATH"), str(HERE / "include")]))
    os.environ["PATH"] += f":{os.environ.get('CUDA_HOME', '/usr/local/cuda')}/bin"
    os.environ.update(SUITE_SCALE="0.01" if quick else "1", TMPDIR=str(folder))
    yield header(
        *("Program", "Version", "Ran on", "Output", "Seconds", "Speed-up"),
        *("Joules, measured", "CPU's joules, estimated"),
    )
    places = []
    # An output that differs makes the command fail, and so the check.
    for manifest in sorted((HERE / "suite").glob("*.json"))[: 1 if quick else None]:
        found = evowatt("compare", manifest, "--repeat", 2 if quick else 3, "--quiet")
        for version in found["result"]["programs"][0]["versions"]:
            yield row(manifest.stem, version["name"], *describe(version))
            if version["name"] == "cuda":
                places.append(version.get("ran_on", {}).get("kind"))
    if not places:
        raise RuntimeError("the bundle lacks the suite")
    if device.startswith("cuda"):
        outcome = "met" if set(places) == {"gpu"} else "MISSED"
        yield f"\n- CUDA versions seen on a GPU: {places.count('gpu')} of {len(places)}: {outcome}"
