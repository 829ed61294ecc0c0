"""Runs each part_*.py on a device, and writes a report.

It changes no setting of the device. The exit status is 1 if there is no GPU, a part fails, or any
result differs from the CPU's.
"""

import argparse
import importlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import STARTED, evowatt

PARTS = ["select", "default", "optimize", "energy", "probe", "compare"]
SAME = "Every result equals the CPU's"
FAILURES = (RuntimeError, subprocess.TimeoutExpired)


def choose_device(listing: Any, wanted: str | None, any_device: bool) -> str:
    """`auto` takes only GPUs, and each one once."""
    devices = {device["id"]: device for device in listing["devices"] if device["id"] != "cpu"}
    gpus = [name for name, device in devices.items() if device["auto"]]
    if wanted and any_device:
        return wanted
    if not gpus:
        raise RuntimeError("no GPU is usable; the listing above says why")
    if wanted and wanted not in devices:
        raise RuntimeError(f"{wanted} is not among the usable devices in the listing above")
    return wanted or min(gpus)  # CUDA's sort first


def check(arguments: argparse.Namespace) -> Iterator[str]:
    listing = evowatt("devices")["result"]
    yield f"# GPU check\n\n```json\n{json.dumps(listing, indent=2)}\n```"
    device = choose_device(listing, arguments.device, arguments.quick)
    with tempfile.TemporaryDirectory() as folder:
        for part in arguments.part or PARTS:
            try:
                module = importlib.import_module(f"part_{part}")
                yield from module.check(device, Path(folder), arguments.quick)
            except FAILURES as failure:
                yield f"\nFAILED in the part {part}: {failure}"


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--device", help="an id; by default the first GPU")
    options.add_argument("--part", action="append", choices=PARTS, help="by default all")
    options.add_argument("--report", type=Path, default=Path("gpu-report.md"))
    options.add_argument(
        "--quick", action="store_true", help="tiny sizes and any device, to try the check itself"
    )
    arguments = options.parse_args()
    lines = []
    try:
        for line in check(arguments):
            print(line, flush=True)
            lines.append(line)
        failed = any("DIFFERS" in line or "FAILED" in line for line in lines)
        verdict = "FAILED: a part failed, or results differ" if failed else SAME
    except FAILURES as failure:
        verdict = f"FAILED: {failure}"
    lines.append(f"\n{verdict}, after {time.monotonic() - STARTED:.0f} s.\n")
    print(lines[-1])
    partial = arguments.report.with_suffix(".partial")
    partial.write_text("\n".join(lines))
    partial.replace(arguments.report)
    return verdict != SAME


if __name__ == "__main__":
    sys.exit(main())
