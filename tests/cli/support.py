"""Runs the command as a user would."""

import csv
import json
import os
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
EVOWATT = os.environ.get("EVOWATT", str(ROOT / "build" / "evowatt"))
SANITIZED = bool(os.environ.get("EVOWATT_SANITIZE"))
SHORT = ("--evaluations", 3000)


def command(*arguments):
    return [EVOWATT, *map(str, arguments)]


def run(*arguments, **options):
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run(
        command(*arguments), stderr=subprocess.PIPE, text=True, timeout=300, check=False, **options
    )


def document(*arguments, **options):
    done = run(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def select(table, *arguments):
    """A short search on the column y; later arguments override."""
    return document("select", table, "--target", "y", *SHORT, *arguments)["result"]


def score(table, subsets, *arguments):
    listing = table.with_suffix(".subsets")
    listing.write_text("".join(",".join(f"f{i}" for i in subset) + "\n" for subset in subsets))
    return document("score", table, "--target", "y", "--subsets", listing, *arguments)["result"][
        "scores"
    ]


def write_table(path, values, y, **more):
    """Features are f0, f1, ...; the target is y."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([f"f{i}" for i in range(values.shape[1])] + [*more, "y"])
        for row, rest in zip(values.tolist(), zip(*more.values(), y)):
            writer.writerow([*row, *rest])
    return path


def planted(rows=80, features=100, informative=3, classes=2, shift=2.0, seed=0):
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(rows) % classes)
    values = random.normal(size=(rows, features))
    values[:, :informative] += shift * y[:, None]
    return values.astype(np.float32).astype(float), y


def indices(names):
    return [int(name[1:]) for name in names]


def counts(rows=60, genes=400, ratio=3, level=2.0, seed=0):
    """Reads of genes that do not differ between the classes; class 1 is `ratio` times shallower."""
    random = np.random.default_rng(seed)
    y = random.permutation(rows) % 2
    depths = random.lognormal(0, 0.2, rows) / np.where(y, ratio, 1)
    means = (
        random.lognormal(level, 1.8, genes) * depths[:, None] * random.gamma(10, 0.1, (rows, genes))
    )
    return random.poisson(means), y


def replicates(samples=50, features=30, copies=3, jitter=0.02, seed=0):
    """Rows in random order, whose classes are noise. The third result is each row's sample."""
    random = np.random.default_rng(seed)
    sample = random.permutation(np.repeat(np.arange(samples), copies))
    values = random.normal(size=(samples, features))[sample]
    return values + jitter * random.normal(size=values.shape), sample % 2, sample


def glucose(rows=100, seed=0):
    """The first feature is in mmol/L, and tells the classes apart."""
    random = np.random.default_rng(seed)
    y, values = random.permutation(rows) % 2, random.normal(size=(rows, 8))
    values[:, 0] = 5.2 + 2.4 * y + 0.7 * values[:, 0]
    return values.round(3), y
