"""Held-out 5-NN accuracy of each selector: stratified 5-fold, twice, at most 50 features.

The constants of evowatt's k-NN search were chosen on these tables, which flatters its lead.
"""

import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from common import Array, parser, print_header, print_row, standardise
from protocol import TABLES, by_nearest, glmnet, load_table, selected
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import f_classif
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.neighbors import KNeighborsClassifier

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
    return glmnet([(values, y)], [LIMIT])[0][0]


def search(values: Array, y: Array) -> Array:
    return selected(values, y, "--model", "knn")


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
        predicted = by_nearest(y[train][model.kneighbors(chosen[test])[1]])
        outcomes.append(
            (
                float(np.mean(predicted == y[test])),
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
            values, y = load_table(arguments.data, name)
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
