"""Wall time and peak memory of a default run on sparse counts of single cells, from Python."""

import argparse
import importlib
import resource
import subprocess
import sys
import time
import warnings
from typing import Any

import numpy as np
import scipy.sparse
from common import ROOT, Array, print_header, print_row

MARKERS = 10  # for each class


def make_counts(cells: int, genes: int, density: float, y: Array) -> tuple[Any, Array]:
    """Gene by gene and in place, so that making them does not set the peak."""
    random = np.random.default_rng(0)
    depths = random.lognormal(0, 0.4, cells)
    means = random.lognormal(0, 1.5, genes)
    for _ in range(10):
        means *= density / np.mean(1 - np.exp(-means * depths.mean()))
    markers = np.argsort(abs(means - 0.3))[: MARKERS * (y.max() + 1)]
    class_of = dict(zip(markers.tolist(), np.arange(len(markers)) // MARKERS))
    room = int(1.1 * density * cells * genes) + cells
    values, rows = np.empty(room, np.float32), np.empty(room, np.int32)
    starts = np.zeros(genes + 1, np.int32)
    for gene, mean in enumerate(means):
        column = random.poisson(mean * depths * np.where(y == class_of.get(gene, -1), 3, 1))
        found = np.flatnonzero(column)
        starts[gene + 1] = starts[gene] + len(found)
        own = slice(starts[gene], starts[gene + 1])
        values[own], rows[own] = column[found], found
    parts = values[: starts[-1]], rows[: starts[-1]], starts
    return scipy.sparse.csc_array(parts, (cells, genes)), markers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=50_000)
    parser.add_argument("--genes", type=int, default=20_000)
    parser.add_argument("--density", type=float, default=0.1)
    parser.add_argument("--classes", type=int, default=2)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--format", choices=("csc", "csr", "dense"), default="csc")
    parser.add_argument("--installed", action="store_true", help="do not run pip first")
    asked = parser.parse_args()
    if not asked.installed:
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", ROOT], check=True)
        importlib.invalidate_caches()
    selector = importlib.import_module("evowatt").FeatureSelector(n_jobs=asked.threads)
    y = np.random.default_rng(1).integers(asked.classes, size=asked.cells)
    X, markers = make_counts(asked.cells, asked.genes, asked.density, y)
    share = X.nnz / asked.cells / asked.genes
    table = f"{asked.cells:,} x {asked.genes:,}, {share:.1%} not 0, {asked.format}"
    X = X.toarray() if asked.format == "dense" else X.asformat(asked.format)
    warnings.simplefilter("ignore")
    started, before = time.perf_counter(), time.process_time()
    selector.fit(X, y)
    print_header("Table", "Seconds", "CPU seconds", "Peak MB", "Selected", "Markers", "Accuracy")
    print_row(
        table,
        f"{time.perf_counter() - started:.1f}",
        f"{time.process_time() - before:.1f}",
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6:.0f}",
        selector.selected_.size,
        np.isin(selector.selected_.indices, markers).sum(),
        f"{selector.held_out_.accuracy:.4f}",
    )


if __name__ == "__main__":
    main()
