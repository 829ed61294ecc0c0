"""Errors and regret of `evowatt plan` on recorded tables of time and power.

Each task is trained on its corners and centre, and judged on its other settings.
"""

import csv
import itertools
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import ROOT, Array, evowatt, parser, print_header, print_row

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


def judge(path: Path, form: str, lend: bool) -> Array:
    """Percent errors of time and power, and the mean and worst regret.

    With `lend`, every other task is sampled in full, and the rest are judged.
    """
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    knobs = [name for name in rows[0] if name not in ("task", *FIGURES)]
    tasks: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        tasks[row["task"]].append(row)
    lenders = set(list(tasks)[1::2]) if lend else set()
    seen = {name: training(own, knobs) for name, own in tasks.items()}
    samples = [
        row
        for name, own in tasks.items()
        for row, is_seen in zip(own, seen[name])
        if is_seen or name in lenders
    ]
    with tempfile.TemporaryDirectory() as folder:
        planned = evowatt(
            "plan",
            write(Path(folder, "samples.csv"), samples, list(rows[0])),
            "--candidates",
            write(Path(folder, "candidates.csv"), rows, ["task", *knobs]),
            "--energy-weight=1",
            f"--form={form}",
        )["result"]["tasks"]
    scores = []
    for plan in (plan for plan in planned if plan["task"] not in lenders):
        own = tasks[plan["task"]]
        true = np.array([[float(row[key]) for key in FIGURES] for row in own])
        guess = np.array([[row[key] for key in FIGURES] for row in plan["predictions"]])
        errors = np.abs(guess / true - 1)[~np.array(seen[plan["task"]])].mean(axis=0)
        joules = true.prod(axis=1)
        scores.append([*errors, joules[plan["predictions"].index(plan["chosen"])] / min(joules) - 1])
    table = 100 * np.array(scores)
    return np.append(table.mean(axis=0), table[:, 2].max())


def has_gpu_clocks(path: Path) -> bool:
    header = path.read_text().partition("\n")[0]
    return "core_mhz" in header and "threads" not in header


def cell(scores: Array) -> str:
    return "-" if np.isnan(scores[0]) else ", ".join(f"{score:.1f}" for score in scores[:3])


def main() -> None:
    arguments = parser(__doc__)
    arguments.set_defaults(data=ROOT.parent / "shared" / "data" / "dvfs")
    print("Percent: error in time, error in power, regret in energy")
    print_header("File", "linear", "mei", "shaped", "Its worst regret", "shaped, with lenders")
    table = []
    for path in sorted(arguments.parse_args().data.glob("*.csv")):
        mei = judge(path, "mei", False) if has_gpu_clocks(path) else np.full(4, np.nan)
        linear, shaped = judge(path, "linear", False), judge(path, "shaped", False)
        lent = judge(path, "shaped", True)
        table.append([linear, mei, shaped, lent])
        print_row(path.stem, cell(linear), cell(mei), cell(shaped), f"{shaped[3]:.1f}", cell(lent))
    linear, mei, shaped, lent = np.nanmean(table, axis=0)
    means = ", ".join(f"{score:.2f}" for score in shaped[:3])
    print_row("Mean", cell(linear), cell(mei), means, "", cell(lent))


if __name__ == "__main__":
    main()
