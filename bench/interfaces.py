"""The same jobs through the command, C, Python and R, each beside its usual peer, on one thread."""

import importlib
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cma
import numpy as np
import scipy.optimize
from common import BUILD, ROOT, command, evowatt, package, print_header, print_row, seconds
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

SHAPES = (80, 300), (400, 20000)
SEARCHES = (5, 2000), (100, 50000)
R_PREDICTS = """
suppressMessages(library(glmnet)); given <- commandArgs(TRUE)
invisible(predict(readRDS(given[1]), as.matrix(read.csv(given[2])), type = "class"))"""
Work = Callable[[], object]


def least(work: Work, times: int = 3) -> float:
    return min(seconds(work) for _ in range(times))


def process(*words: object) -> Work:
    return partial(subprocess.run, list(map(str, words)), capture_output=True, check=True)


def show(job: str, size: str, way: str, ours: float, peer: str, theirs: float) -> None:
    print_row(job, size, way, f"{1000 * ours:,.1f}", peer, f"{theirs / ours:.2f}")


def in_r(folder: Path) -> dict[str, list[float]]:
    lines = subprocess.check_output(["Rscript", ROOT / "bench" / "interfaces.R", folder], text=True)
    return {job: list(map(float, rest)) for job, *rest in map(str.split, lines.splitlines())}


def selection(library: Any, folder: Path, rows: int, columns: int) -> None:
    pandas, size = importlib.import_module("pandas"), f"{rows:,} x {columns:,}"
    values, y = np.random.default_rng(7).normal(size=(rows, columns)).round(4), np.arange(rows) % 2
    values[:, :10] += y[:, None]
    frame, table = pandas.DataFrame(values).add_prefix("g"), folder / "table.csv"
    pandas.concat([pandas.Series(y, name="y"), frame], axis=1).to_csv(table, index=False)
    from_r = in_r(folder)
    select = "select", table, "--target", "y", "--threads", 1
    selector = library.FeatureSelector(n_jobs=1)
    ways = {
        "command": least(process(*command(*select, "--out", folder / "run", "--overwrite"))),
        "C": min(evowatt(*select)["run"]["seconds"] for _ in range(3)),
        "Python": least(partial(selector.fit, frame, y)),
        "R": from_r["select"][0],
    }
    for way, ours in ways.items():
        show("select", size, way, ours, "nested `cv.glmnet`", from_r["select"][1])
    pipeline = make_pipeline(SelectKBest(k=10), LogisticRegression()).fit(frame, y)
    for job, new in ("one", frame[:1] + 0.01), ("all", frame + 0.01):
        size, path = f"{len(new):,} x {columns:,}", folder / "new.csv"
        new.to_csv(path, index=False)
        ours = least(process(*command("apply", folder / "run", path, "--threads", 1)))
        theirs = least(process("Rscript", "-e", R_PREDICTS, folder / "fit.rds", path), 1)
        show("predict", size, "command", ours, "Rscript with glmnet", theirs)
        ours, theirs = (least(partial(own, new), 9) for own in (selector.apply, pipeline.predict))
        show("predict", size, "Python", ours, "scikit-learn", theirs)
        show("predict", size, "R", from_r[job][0], "glmnet", from_r[job][1])
        ours, theirs = (least(partial(own.transform, new), 9) for own in (selector, pipeline[0]))
        show("transform", size, "Python", ours, "`SelectKBest`", theirs)


def search(library: Any, variables: int, evaluations: int) -> None:
    """Seconds for a thousand evaluations, since pycma may stop before the budget."""
    bounds, start = [(-5, 5)] * variables, np.zeros(variables)
    options = {"maxfevals": evaluations, "verbose": -9, "seed": 1}
    counts: list[int] = []
    calls: list[Work] = [
        lambda: counts.append(
            library.minimize(scipy.optimize.rosen, bounds, evaluations=evaluations).nfev
        ),
        lambda: counts.append(cma.fmin2(scipy.optimize.rosen, start, 2, options)[1].countevals),
    ]
    ours, theirs = (1000 * seconds(call) / counts[-1] for call in calls)
    show("1,000 evaluations", f"{variables} variables", "Python", ours, "pycma", theirs)


def report(folder: Path, tasks: int) -> None:
    run = folder / "schedule"
    evowatt("schedule", "--generate", tasks, "--out", run, "--overwrite")
    stored = run / "result.json"
    ours = least(process(BUILD / "evowatt", "report", stored, "--out", folder / f"{tasks}.html"), 1)
    load = "import json, sys; json.load(open(sys.argv[1]))"
    theirs = least(process(sys.executable, "-S", "-c", load, stored))
    size = f"{stored.stat().st_size / 1e6:.2f} MB"
    show("report", size, "command", ours, "Python's `json.load`", theirs)


def start() -> None:
    python, program = (sys.executable, "-c"), BUILD / "evowatt"
    for job, way, ours, peer, theirs in [
        ("start", "command", (program, "--version"), "Python", (*python, "")),
        ("start", "Python", (*python, "import evowatt"), "pycma", (*python, "import cma")),
        (
            "start",
            "R",
            ("Rscript", "-e", "library(evowatt)"),
            "glmnet",
            ("Rscript", "-e", "library(glmnet)"),
        ),
        ("measure", "command", (program, "measure", "--", "true"), "GNU time", ("time", "true")),
    ]:
        show(job, "", way, least(process(*ours), 5), peer, least(process(*theirs), 5))


def main() -> None:
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "pandas"], check=True)
    warnings.simplefilter("ignore")
    library = package()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        process(ROOT / "tests" / "r" / "prepare", BUILD / "libevowatt.so", folder / "r")()
        os.environ.update(R_LIBS=str(folder / "r"), PYTHONPATH=sys.path[0])
        print_header("Job", "Input", "Interface", "ms", "Peer", "Its time / ours")
        start()
        for shape in SHAPES:
            selection(library, folder, *shape)
        for size in SEARCHES:
            search(library, *size)
        for tasks in 100, 50000:
            report(folder, tasks)


if __name__ == "__main__":
    main()
