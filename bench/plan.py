"""Errors and regret of `evowatt plan` on recorded tables of time and power.

Each task is trained on its corners and centre, and judged on its other settings.
"""

import csv
import itertools
import json
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import BUILD, ROOT, Array, parser, print_header, print_row

Row = dict[str, str]
FIGURES = ("time_s", "power_w")


def write(path: Path, rows: list[Row], columns: list[str]) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def training(rows: list[Row], knobs: list[str]) -> list[bool]:
    levels = [sorted({float(row[knob]) for row in rows}) for knob in knobs]
    wanted = set(itertools.product(*[(own[0], own[-1]) for own in levels]))
    wanted.add(tuple(own[len(own) // 2] for own in levels))
    return [tuple(float(row[knob]) for knob in knobs) in wanted for row in rows]


def judge(command: Path, path: Path, form: str = "shaped", lend: bool | None = None) -> Array:
    """Percent errors of time and power, and the mean and worst regret.

    Unless `lend` is None, every other task is not judged; with `lend`, those are sampled in full.
    """
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    knobs = [name for name in rows[0] if name not in ("task", *FIGURES)]
    tasks: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        tasks[row["task"]].append(row)
    lenders = set() if lend is None else set(list(tasks)[1::2])
    seen = {name: training(own, knobs) for name, own in tasks.items()}
    samples = [
        row
        for name, own in tasks.items()
        for row, is_seen in zip(own, seen[name])
        if is_seen or (lend and name in lenders)
    ]
    with tempfile.TemporaryDirectory() as folder:
        listed = write(Path(folder, "candidates.csv"), rows, ["task", *knobs])
        sampled = write(Path(folder, "samples.csv"), samples, list(rows[0]))
        options = [f"--candidates={listed}", "--energy-weight=1", f"--form={form}", "--json"]
        output = subprocess.check_output([str(command), "plan", str(sampled), *options])
    planned = json.loads(output)["result"]["tasks"]
    scores = []
    for plan in (plan for plan in planned if plan["task"] not in lenders):
        own = tasks[plan["task"]]
        true = np.array([[float(row[key]) for key in FIGURES] for row in own])
        guess = np.array([[row[key] for key in FIGURES] for row in plan["predictions"]])
        errors = np.abs(guess / true - 1)[~np.array(seen[plan["task"]])].mean(axis=0)
        joules = true.prod(axis=1)
        scores.append(
            [*errors, joules[plan["predictions"].index(plan["chosen"])] / min(joules) - 1]
        )
    table = 100 * np.array(scores)
    return np.append(table.mean(axis=0), table[:, 2].max())


def has_gpu_clocks(path: Path) -> bool:
    header = path.read_text().partition("\n")[0]
    return "core_mhz" in header and "threads" not in header


def cell(scores: Array, digits: int = 1) -> str:
    return "-" if np.isnan(scores[0]) else ", ".join(f"{score:.{digits}f}" for score in scores[:3])


def rivals(command: Path, path: Path) -> list[Array]:
    return [
        judge(command, path, "linear"),
        judge(command, path, "mei") if has_gpu_clocks(path) else np.full(4, np.nan),
        judge(command, path, lend=False),
        judge(command, path, lend=True),
    ]


def main() -> None:
    arguments = parser(__doc__)
    arguments.set_defaults(data=ROOT.parent / "shared" / "data" / "dvfs")
    arguments.add_argument("--command", type=Path, default=BUILD / "evowatt")
    arguments.add_argument("--only-shaped", action="store_true")
    options = arguments.parse_args()
    others = [] if options.only_shaped else ["linear", "mei", "Half, alone", "Half, with lenders"]
    print("Percent: error in time, error in power, regret in energy")
    print_header("File", "shaped", "Worst regret", *others)
    table = []
    for path in sorted(options.data.glob("*.csv")):
        row = [judge(options.command, path), *(rivals(options.command, path) if others else [])]
        table.append(row)
        print_row(path.stem, cell(row[0]), f"{row[0][3]:.1f}", *map(cell, row[1:]))
    means = np.nanmean(table, axis=0)
    print_row("Mean", cell(means[0], 2), "", *map(cell, means[1:]))


if __name__ == "__main__":
    main()
