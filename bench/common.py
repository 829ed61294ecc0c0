"""What the benchmarks share: the tables, the command and the timing."""

import argparse
import importlib
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
from numpy.typing import NDArray

Array = NDArray[Any]
ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument(
        "--data",
        type=Path,
        default=ROOT.parent / "shared" / "data" / "tables",
        help="the folder of the tables that docs/benchmarks.md credits",
    )
    return made


def load(folder: Path, name: str) -> tuple[Array, Array]:
    variables = scipy.io.loadmat(folder / f"{name}.mat")
    return variables["X"].astype(float), np.unique(variables["Y"].ravel(), return_inverse=True)[1]


def standardise(values: Array, training: Array) -> Array:
    deviation = training.std(axis=0)
    scaled: Array = (values - training.mean(axis=0)) / np.where(deviation > 0, deviation, 1)
    return scaled


def command(*arguments: object) -> list[str]:
    return [str(BUILD / "evowatt"), *map(str, arguments), "--json", "--quiet"]


def evowatt(*arguments: object) -> Any:
    return json.loads(
        subprocess.run(command(*arguments), stdout=subprocess.PIPE, check=True).stdout
    )


def package() -> Any:
    """The Python package of this checkout, around the library that was built."""
    folder = BUILD / "bench-package" / "evowatt"
    shutil.copytree(ROOT / "python" / "evowatt", folder, dirs_exist_ok=True)
    (folder / "libevowatt.so").unlink(missing_ok=True)  # another benchmark may have it loaded
    shutil.copy(BUILD / "libevowatt.so", folder)
    declare = [sys.executable, ROOT / "python" / "declare.py", "cc", folder / "_abi.py"]
    subprocess.run([str(word) for word in declare], stdout=subprocess.DEVNULL, check=True)
    sys.path.insert(0, str(folder.parent))
    return importlib.import_module("evowatt")


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|---" * len(titles) + "|")
