"""Runs the command as a user would."""

import csv
import json
import os
import re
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


def blocks(page):
    """The language, the text and the line number of each code block in a page of the manual."""
    text = page.read_text()
    for block in re.finditer(r"^```(\w*)\n(.*?)^```", text, re.M | re.S):
        yield *block.groups(), text.count("\n", 0, block.start(2))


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


def survival(rows=160, features=20, seed=0):
    """Whole months, so with ties. The hazard rises with f0 and f2, and falls with f1."""
    random = np.random.default_rng(seed)
    values = random.uniform(-1.7, 1.7, (rows, features)).round(3)
    death = random.exponential(20 * np.exp(values[:, 1] - values[:, 0] - values[:, 2]))
    end = random.uniform(5, 60, rows)
    return values, np.ceil(np.minimum(death, end)), (death <= end).astype(int)


def spectra(rows=80, columns=120, seed=0):
    """Six peaks of random height. The target is that of the peak at column 50."""
    random = np.random.default_rng(seed)
    heights = random.uniform(0.5, 1.5, (rows, 6))
    peaks = np.exp(-(((np.arange(columns) - np.arange(10, 120, 20)[:, None]) / 4) ** 2))
    values = heights @ peaks + random.uniform(-0.05, 0.05, (rows, columns))
    return values.round(4), (10 * heights[:, 2] + random.normal(0, 0.3, rows)).round(3)
