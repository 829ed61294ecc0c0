"""Time and memory to read a workbook, beside pandas with its fastest and its default engine."""

import importlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import command, parser, print_header, print_row

PEERS = ["pandas", "python-calamine", "openpyxl", "XlsxWriter"]
PANDAS = """
import sys, time, pandas, openpyxl, python_calamine
started = time.perf_counter()
if len(sys.argv) > 1:
    pandas.read_excel(sys.argv[1], engine=sys.argv[2])
print(time.perf_counter() - started)
"""


def measured(arguments: list[str]) -> tuple[str, float]:
    """The output, and the peak memory in MB."""
    done = subprocess.run(
        ["time", "-f", "%M", *arguments], capture_output=True, text=True, check=True
    )
    return done.stdout, int(done.stderr.split()[-1]) / 1000


def write(path: Path, rows: int, columns: int) -> None:
    values = np.random.default_rng(1).normal(8, 2, (rows, columns)).round(4)
    with importlib.import_module("xlsxwriter").Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [f"gene{i}" for i in range(columns)] + ["y"])
        for row, numbers in enumerate(values.tolist(), 1):
            sheet.write_row(row, 0, [*numbers, "ab"[row % 2]])


def ours(path: Path) -> tuple[float, float]:
    subsets = path.with_suffix(".txt")
    subsets.write_text("gene0\n")
    options = ("--target", "y", "--subsets", subsets, "--devices", "cpu", "--threads", 1)
    output, memory = measured(command("score", path, *options))
    return json.loads(output)["run"]["reading_seconds"], memory


def pandas(*arguments: object) -> tuple[float, float]:
    output, memory = measured([sys.executable, "-c", PANDAS, *map(str, arguments)])
    return float(output), memory


def main() -> None:
    parser(__doc__).parse_args()
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *PEERS], check=True)
    print_header("Table", "Reader", "Seconds", "Time / evowatt's", "MB above a tiny table's")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.xlsx"
        write(path, 10, 2)
        our_base, their_base = ours(path)[1], pandas()[1]
        for rows, columns in [(100, 5000), (5000, 100)]:
            write(path, rows, columns)
            seconds, memory = min(ours(path) for _ in range(3))
            shape = f"{rows:,} x {columns:,}"
            print_row(shape, "evowatt", f"{seconds:.2f}", 1, round(memory - our_base))
            for engine, tries in [("calamine", 3), ("openpyxl", 1)]:
                theirs, memory = min(pandas(path, engine) for _ in range(tries))
                ratio = f"{theirs / seconds:.1f}"
                print_row(
                    shape, f"pandas, {engine}", f"{theirs:.2f}", ratio, round(memory - their_base)
                )


if __name__ == "__main__":
    main()
