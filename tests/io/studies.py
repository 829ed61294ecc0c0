"""One small study, and the means to write it as laboratories do."""

import numpy as np
from support import document, run

SAMPLES = [f"S{i:02}" for i in range(1, 21)]
GENES = [f"GENE{letter}" for letter in "ABCDEFGH"]
RANDOM = np.random.default_rng(0)
ILL = RANDOM.permutation(20) % 2
STATUS = ["ill" if ill else "healthy" for ill in ILL]
VALUES = (RANDOM.normal(8, 1, (20, 8)) + 6 * np.outer(ILL, np.arange(8) == 3)).round(2)
QUICK = ("--max-features", 2, "--folds", 0, "--threads", 1)


def write(path, rows, separator=",", encoding="utf-8"):
    """A row is a list of cells, or a line as it stands."""
    lines = [row if isinstance(row, str) else separator.join(map(str, row)) for row in rows]
    path.write_text("\n".join(lines) + "\n", encoding=encoding)
    return path


def by_sample(names=SAMPLES):
    return [["sample", *GENES], *([name, *row] for name, row in zip(names, VALUES))]


def by_gene(names=SAMPLES, corner="gene", genes=GENES):
    return [[corner, *names], *([gene, *row] for gene, row in zip(genes, VALUES.T))]


def sheet(folder, names=SAMPLES, file="sheet.csv"):
    """In another order than the table's."""
    return write(folder / file, [["sample", "status"], *list(zip(names, STATUS))[::-1]])


def read(table, *arguments):
    """What depends on every value, name and label that was read."""
    result = document("select", table, *QUICK, *arguments)["result"]
    return {key: result[key] for key in ("rows", "features", "selected", "front")}


def notes(table, *arguments):
    done = run("select", table, *QUICK, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stderr


def refusal(table, *arguments):
    done = run("select", table, *QUICK, *arguments)
    assert done.returncode == 2, done.stderr
    return done.stderr
