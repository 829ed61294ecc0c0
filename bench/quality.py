"""Held-out 5-NN accuracy of each selector: stratified 5-fold, twice, at most 50 features."""

import subprocess
import tempfile
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from common import ROOT, Array, evowatt, load, parser, print_header, print_row, standardise
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import f_classif
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.neighbors import KNeighborsClassifier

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
LIMIT = 50


def best(merits: Array) -> Array:
    return np.argsort(-np.nan_to_num(merits), kind="stable")[:LIMIT]


def mrmr(values: Array, y: Array) -> Array:
    """The F statistic over the mean absolute correlation with the features chosen so far."""
    relevance = np.nan_to_num(f_classif(values, y)[0])
    chosen, redundancy = [relevance.argmax()], np.zeros(len(relevance))
    while len(chosen) < LIMIT:
        redundancy += np.abs(values.T @ values[:, chosen[-1]]) / len(y)
        merits = relevance / np.maximum(redundancy / len(chosen), 1e-3)
        merits[chosen] = -1
        chosen.append(merits.argmax())
    return np.array(chosen)


def ridge_elimination(values: Array, y: Array) -> Array:
    """Drops the weakest fifth at a time, with a penalty that suits wide tables."""
    left = np.arange(values.shape[1])
    while len(left) > LIMIT:
        weights = np.atleast_2d(RidgeClassifier(alpha=len(y)).fit(values[:, left], y).coef_)
        left = left[np.argsort(-(weights**2).sum(axis=0))[: max(LIMIT, len(left) * 4 // 5)]]
    return left


def lasso(values: Array, y: Array) -> Array:
    with tempfile.NamedTemporaryFile() as table:
        np.column_stack([y, values]).T.tofile(table.name)
        call = ["Rscript", str(ROOT / "bench" / "lasso.R"), table.name, str(len(y)), str(LIMIT)]
        return np.array(
            subprocess.run(call, stdout=subprocess.PIPE, check=True).stdout.split(), int
        )


def search(values: Array, y: Array) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        table, labels = Path(folder, "table.npy"), Path(folder, "labels.npy")
        np.save(table, values)
        np.save(labels, y)
        found = evowatt("select", table, "--labels", labels, "--folds", 0, "--threads", 1)
    return np.array([int(name[1:]) - 1 for name in found["result"]["selected"]])


SELECTORS: dict[str, Callable[[Array, Array], Array]] = {
    "All features": lambda values, y: np.arange(values.shape[1]),
    "ANOVA": lambda values, y: best(f_classif(values, y)[0]),
    "mRMR": mrmr,
    "Ridge RFE": ridge_elimination,
    "Extra trees": lambda values, y: best(
        ExtraTreesClassifier(500, random_state=0).fit(values, y).feature_importances_
    ),
    "Lasso": lasso,
    "evowatt": search,
}


def judge(values: Array, y: Array, split: tuple[Array, Array]) -> list[tuple[float, float, int]]:
    """For each selector: accuracy under both rules for a tied vote, and the subset's size."""
    warnings.simplefilter("ignore")
    train, test = split
    scaled, outcomes = standardise(values, values[train]), []
    for selector in SELECTORS.values():
        chosen = scaled[:, selector(scaled[train], y[train])]
        model = KNeighborsClassifier(5).fit(chosen[train], y[train])
        near = y[train][model.kneighbors(chosen[test])[1]]
        by_nearest = [row[np.bincount(row)[row].argmax()] for row in near]
        outcomes.append(
            (
                float(np.mean(by_nearest == y[test])),
                model.score(chosen[test], y[test]),
                chosen.shape[1],
            )
        )
    return outcomes


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--seed", type=int, default=0, help="of the folds")
    arguments = options.parse_args()
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=arguments.seed)
    print_header("Table", *SELECTORS, "Its features")
    tables = []
    with ProcessPoolExecutor() as pool:
        for name in TABLES:
            values, y = load(arguments.data, name)
            if name == "madelon":
                values, y = values[:MADELON_ROWS], y[:MADELON_ROWS]
            means = np.mean(
                list(pool.map(partial(judge, values, y), folds.split(values, y))), axis=0
            )
            tables.append(means)
            print_row(name, *(f"{mean:.3f}" for mean in means[:, 0]), f"{means[-1, 2]:.0f}")
    overall = np.mean(tables, axis=0)
    for label, means in zip(("**Mean**", "Mean, ties to the lowest label"), overall.T):
        print_row(label, *(f"{mean:.3f}" for mean in means), "")


if __name__ == "__main__":
    main()
