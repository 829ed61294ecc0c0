"""The tables of the benchmark `quality`, and its calls of evowatt and glmnet."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from common import ROOT, Array, evowatt, load

TABLES = [
    "colon",
    "leukemia",
    "lung_small",
    "Prostate-GE",
    "warpAR10P",
    "TOX-171",
    "ORL",
    "madelon",
]
MADELON_ROWS = 600


def load_table(folder: Path, name: str) -> tuple[Array, Array]:
    values, y = load(folder, name)
    return (values[:MADELON_ROWS], y[:MADELON_ROWS]) if name == "madelon" else (values, y)


def selected(values: Array, y: Array, *options: object) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        table, labels = Path(folder, "table.npy"), Path(folder, "labels.npy")
        np.save(table, values)
        np.save(labels, y)
        found = evowatt(
            "select",
            table,
            "--labels",
            labels,
            "--folds",
            0,
            "--threads",
            1,
            "--devices",
            "cpu",
            *options,
        )
    return np.array([int(name[1:]) - 1 for name in found["result"]["selected"]])


def glmnet(tables: list[tuple[Array, Array]], limits: list[int]) -> list[list[Array]]:
    """For each table and limit, the features of the grouped multinomial lasso."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [str(Path(folder, str(i))) for i in range(len(tables))]
        for path, (values, y) in zip(paths, tables):
            np.concatenate([[len(y)], y, values.T.ravel()]).astype(float).tofile(path)
        call = ["Rscript", str(ROOT / "bench" / "lasso.R"), ",".join(map(str, limits)), *paths]
        lines = iter(subprocess.run(call, stdout=subprocess.PIPE, check=True).stdout.splitlines())
    return [[np.array(next(lines).split(), int) for _ in limits] for _ in tables]


def by_nearest(near: Array) -> Array:
    """The vote of each row of neighbours' classes. A tie goes to the nearest."""
    return np.array([row[np.bincount(row)[row].argmax()] for row in near])
