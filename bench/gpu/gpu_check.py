"""Runs each part_*.py on a device, and writes a report.

It changes no setting of the device. The exit status is 1 if any result differs from the CPU's.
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

from harness import HERE, STARTED, evowatt

PARTS = sorted(path.stem.removeprefix("part_") for path in HERE.glob("part_*.py"))
SAME = "Every result equals the CPU's"


def check(wanted: str | None, parts: list[str], quick: bool) -> Iterator[str]:
    listing = evowatt("devices")["result"]
    yield f"# GPU check\n\n```json\n{json.dumps(listing, indent=2)}\n```"
    ids = [device["id"] for device in listing["devices"] if device["id"] != "cpu"]
    if not (wanted or ids):
        raise RuntimeError("no device is usable; the listing above says why")
    device = wanted or min(ids)  # CUDA's sort first
    with tempfile.TemporaryDirectory() as folder:
        for part in parts:
            yield from importlib.import_module(f"part_{part}").check(device, Path(folder), quick)


def main() -> int:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--device", help="an id; by default the first GPU")
    options.add_argument("--part", action="append", choices=PARTS, help="by default all")
    options.add_argument("--report", type=Path, default=Path("gpu-report.md"))
    options.add_argument("--quick", action="store_true", help="tiny sizes, to try the check itself")
    arguments = options.parse_args()
    lines = []
    try:
        for line in check(arguments.device, arguments.part or PARTS, arguments.quick):
            print(line, flush=True)
            lines.append(line)
        verdict = "FAILED: results differ" if any("DIFFERS" in line for line in lines) else SAME
    except (RuntimeError, subprocess.TimeoutExpired) as failure:
        verdict = f"FAILED: {failure}"
    lines.append(f"\n{verdict}, after {time.monotonic() - STARTED:.0f} s.\n")
    print(lines[-1])
    partial = arguments.report.with_suffix(".partial")
    partial.write_text("\n".join(lines))
    partial.replace(arguments.report)
    return verdict != SAME


if __name__ == "__main__":
    sys.exit(main())
