"""What the parts of the GPU check share: running the command, and writing Markdown."""

import json
import math
import os
import random
import subprocess
import time
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
# Runs stop being started after this long, which keeps the whole check under ten minutes.
BUDGET_SECONDS = 480
RUN_SECONDS = 100
TALL_ROWS, TALL_FEATURES = 2600, 500
STARTED = time.monotonic()


def library_path() -> str:
    return ":".join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), str(HERE / "lib")]))


def evowatt(*arguments: object) -> Any:
    if time.monotonic() - STARTED > BUDGET_SECONDS:
        raise RuntimeError("the check ran out of time")
    done = subprocess.run(
        [HERE / "evowatt", *map(str, arguments), "--json"],
        capture_output=True,
        text=True,
        check=False,
        timeout=RUN_SECONDS,
        env={**os.environ, "LD_LIBRARY_PATH": library_path()},
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    found = json.loads(done.stdout)
    for worker in found.get("run", {}).get("workers", []):
        if worker.get("failure"):
            raise RuntimeError(f"{worker['id']}: {worker['failure']}")
    return found


def made_table(path: Path, rows: int, features: int) -> list[object]:
    """Three-valued and continuous columns, a text column and gaps."""
    draw = random.Random(rows)
    with path.open("w") as file:
        print(*(f"x{i + 1}" for i in range(features)), "y", sep=",", file=file)
        for _ in range(rows):
            y = draw.randrange(3)
            cells: list[object] = [
                draw.choice(["red", "green", "blue", "NA"]),
                *(draw.randrange(3) for _ in range(9)),
            ]
            cells += [round(draw.gauss(y * (i < 20), 1), 4) for i in range(10, features)]
            print(*cells, y, sep=",", file=file)
    return [path, "--target", "y"]


def tall_table(folder: Path) -> list[object]:
    madelon = HERE / "madelon.mat"
    return (
        [madelon] if madelon.exists() else made_table(folder / "tall.csv", TALL_ROWS, TALL_FEATURES)
    )


def row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def header(*titles: str) -> str:
    return "\n" + row(*titles) + "\n" + "|---" * len(titles) + "|"


def aim(name: str, found: float, least: float) -> str:
    outcome = "not measured" if math.isnan(found) else "met" if found >= least else "MISSED"
    return f"- {name}: {found:.2f}, for an aim of {least}: {outcome}"
