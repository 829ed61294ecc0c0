"""A whole search on colon beside pymoo's NSGA-II, with equal evaluations; and two threads."""

import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import tuned_numpy
from common import Array, evowatt, load, parser, print_header, print_row, seconds, standardise
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.operators.crossover.pntx import TwoPointCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.optimize import minimize
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

POPULATION = 60
EVALUATIONS = 18000
Fitness = Callable[[list[Array]], Array]


class Selection(Problem):  # type: ignore[misc]
    def __init__(self, features: int, fitness: Fitness) -> None:
        super().__init__(n_var=features, n_obj=2, xl=0, xu=1, vtype=bool)
        self.fitness = fitness

    def _evaluate(self, masks: Array, out: dict[str, Array], *_: Any, **__: Any) -> None:
        subsets = [np.flatnonzero(mask) if mask.any() else np.zeros(1, int) for mask in masks]
        out["F"] = np.column_stack([self.fitness(subsets), [len(subset) for subset in subsets]])


def run_pymoo(features: int, fitness: Fitness) -> None:
    """A sparse start and no search for duplicates: both make it faster than its defaults."""
    start = np.random.default_rng(1).random((POPULATION, features)) < 10 / features
    algorithm = NSGA2(
        POPULATION,
        sampling=start,
        crossover=TwoPointCrossover(),
        mutation=BitflipMutation(),
        eliminate_duplicates=False,
    )
    minimize(Selection(features, fitness), algorithm, ("n_eval", EVALUATIONS), seed=1)


def scikit_fitness(values: Array, y: Array, subsets: list[Array]) -> Array:
    return np.array(
        [1 - cross_val_score(KNeighborsClassifier(), values[:, s], y).mean() for s in subsets]
    )


def numpy_fitness(columns: Array, y: Array, subsets: list[Array]) -> Array:
    """The last of `columns` is zero, and pads the subsets to one size."""
    padded = np.full((len(subsets), max(map(len, subsets))), len(columns) - 1)
    for row, subset in zip(padded, subsets):
        row[: len(subset)] = subset
    return tuned_numpy.errors(columns, y, padded)


def main() -> None:
    data = parser(__doc__).parse_args().data
    values, y = load(data, "colon")
    values = standardise(values, values)
    features = values.shape[1]
    columns = np.vstack([values.T, np.zeros(len(y))]).astype(np.float32, order="C")
    with_scikit = seconds(partial(run_pymoo, features, partial(scikit_fitness, values, y)))
    with_numpy = min(
        seconds(partial(run_pymoo, features, partial(numpy_fitness, columns, y))) for _ in range(3)
    )

    print_header(
        f"{EVALUATIONS:,} evaluations", "Seconds", "To pymoo with scikit-learn", "With tuned NumPy"
    )
    print_row("pymoo with scikit-learn", f"{with_scikit:.1f}", "", "")
    print_row("pymoo with tuned NumPy", f"{with_numpy:.2f}", "", "")
    select = partial(evowatt, "select", data / "colon.mat")
    for fitness in ("error", "margin"):
        search = partial(
            select,
            "--fitness",
            fitness,
            "--folds",
            0,
            "--threads",
            1,
            "--islands",
            1,
            "--population",
            POPULATION,
            "--evaluations",
            EVALUATIONS,
        )
        for label, taken in [
            ("search", min(search()["run"]["seconds"] for _ in range(9))),
            ("whole command", min(seconds(search) for _ in range(9))),
        ]:
            print_row(
                f"evowatt, {fitness}, {label}",
                f"{taken:.3f}",
                f"{with_scikit / taken:,.0f}x",
                f"{with_numpy / taken:.0f}x",
            )

    print_header("Default search", "One thread, s", "Two threads, s", "Ratio")
    for label, folds in (("with validation", 5), ("`--folds 0`", 0)):
        pairs = [
            [select("--folds", folds, "--threads", threads)["run"]["seconds"] for threads in (1, 2)]
            for _ in range(15)
        ]
        one, two = map(statistics.median, zip(*pairs))
        print_row(label, f"{one:.3f}", f"{two:.3f}", f"{one / two:.2f}x")


if __name__ == "__main__":
    main()
