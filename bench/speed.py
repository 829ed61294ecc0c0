"""The whole default run on one core, beside cv.glmnet inside the same five outer folds."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from common import command, print_header, print_row
from peers import Table, by_glmnet, score
from scipy.stats import gmean
from sklearn.datasets import make_classification

PLANTED = 10
CLUSTERS = -1  # in place of the classes: two, each made of two clusters
SHAPES = {
    "tuned on": [
        (100, 20000, 2),
        (500, 20000, 2),
        (1000, 5000, 2),
        (5000, 200, 2),
        (500, 5000, 10),
        (500, 5000, 0),
    ],
    "others": [
        (60, 500, 2),
        (250, 60000, 2),
        (2000, 2000, 0),
        (20000, 100, 2),
        (300, 1000, 4),
        (3000, 500, CLUSTERS),
    ],
}


def make_table(rows: int, features: int, classes: int) -> Table:
    if classes == CLUSTERS:
        values, y = make_classification(rows, features, n_informative=PLANTED, random_state=1)
        return Table(values.astype(np.float32), y, 2)
    random = np.random.default_rng(1)
    values = random.standard_normal((rows, features), np.float32)
    planted = random.choice(features, PLANTED, replace=False)
    if not classes:
        return Table(values, values[:, planted].sum(axis=1) + 2 * random.normal(size=rows), 0)
    y = random.integers(classes, size=rows)
    values[:, planted] += y[:, None] if classes == 2 else random.normal(size=(classes, PLANTED))[y]
    return Table(values, y, classes)


def run_evowatt(table: Table) -> tuple[float, float, float]:
    """Seconds, peak MB and score. GNU time starts it, or it would inherit Python's peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        values, labels = Path(folder, "x.npy"), Path(folder, "y.npy")
        np.save(values, table.values)
        np.save(labels, table.y)
        call = command(
            "select", values, "--labels", labels, "--threads", 1, "--out", f"{folder}/run"
        )
        done = subprocess.run(
            ["/usr/bin/time", "--format=%e %M", *call], capture_output=True, check=True
        )
    seconds, kilobytes = map(float, done.stderr.split())
    held_out = json.loads(done.stdout)["result"]["held_out"]
    return seconds, kilobytes * 1024 / 1e6, held_out["balanced_accuracy" if table.classes else "r2"]


def compare(rows: int, features: int, classes: int, alpha: float) -> float:
    table = make_table(rows, features, classes)
    seconds, peak, own = run_evowatt(table)
    splits = table.splits(1)
    fits = by_glmnet(table, splits, alpha, processes=1)
    theirs = sum(fit.seconds for fit in fits)
    kind = {0: ", a number", 2: "", CLUSTERS: ", clusters"}.get(classes, f", {classes} classes")
    print_row(
        f"{rows:,} x {features:,}{kind}",
        f"{seconds:.2f}",
        f"{theirs:.1f}",
        f"{theirs / seconds:.0f}x",
        f"{peak:.0f} of {40 + 2 * table.values.nbytes / 1e6:.0f}",
        f"{100 * own:.1f}, {score(table, splits, fits)[0]:.1f}",
    )
    return theirs / seconds


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--alpha", type=float, default=0.5, help="glmnet's; 1 is the lasso")
    alpha = options.parse_args().alpha
    for name, shapes in SHAPES.items():
        print_header(f"Shapes: {name}", "evowatt, s", "cv.glmnet, s", "Ratio", "Peak MB", "Scores")
        ratios = [compare(*shape, alpha) for shape in shapes]
        print_row("Geometric mean", "", "", f"**{gmean(ratios):.0f}x**", "", "")


if __name__ == "__main__":
    main()
