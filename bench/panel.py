"""evowatt's panel beside glmnet's lasso at 50 and 10 features: accuracy under 5-NN and logistic
regression, overlap between folds, and agreement between seeds. Stratified 5-fold, twice."""

import itertools
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from common import Array, parser, print_header, print_row, standardise
from protocol import TABLES, by_nearest, glmnet, load_table, selected
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.neighbors import KNeighborsClassifier

LIMITS = [50, 10]
FOLDS = 5
SEEDS = [1, 2, 3]
Split = tuple[Array, Array]


def accuracies(values: Array, y: Array, split: Split, subset: Array) -> list[float]:
    train, test = split
    chosen = standardise(values[:, subset], values[train][:, subset])
    neighbours = KNeighborsClassifier(5).fit(chosen[train], y[train])
    logistic = LogisticRegression(max_iter=1000).fit(chosen[train], y[train])
    return [
        float(np.mean(by_nearest(y[train][neighbours.kneighbors(chosen[test])[1]]) == y[test])),
        neighbours.score(chosen[test], y[test]),
        logistic.score(chosen[test], y[test]),
    ]


def figures(values: Array, y: Array, splits: list[Split], subsets: list[Array]) -> list[float]:
    """The accuracies, the overlap between the folds of a repeat, and the size."""
    scores = np.mean([accuracies(values, y, *pair) for pair in zip(splits, subsets)], axis=0)
    overlaps = [
        len(a & b) / len(a | b)
        for first in range(0, len(subsets), FOLDS)
        for a, b in itertools.combinations(map(set, subsets[first : first + FOLDS]), 2)
    ]
    return [*scores, float(np.mean(overlaps)), float(np.mean(list(map(len, subsets))))]


def compare(data: Path, seed: int, model: str, name: str) -> tuple[Array, float]:
    """Figures by limit and selector, and how many of 10 features two seeds share."""
    warnings.simplefilter("ignore")
    values, y = load_table(data, name)
    splits = list(
        RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=2, random_state=seed).split(values, y)
    )
    training = [(values[train], y[train]) for train, _ in splits]
    lasso = glmnet(training, LIMITS)
    found = []
    for place, limit in enumerate(LIMITS):
        ours = [selected(*table, "--max-features", limit, "--model", model) for table in training]
        found.append(
            [figures(values, y, splits, own) for own in (ours, [each[place] for each in lasso])]
        )
    panels = [
        set(selected(values, y, "--max-features", 10, "--model", model, "--seed", own))
        for own in SEEDS
    ]
    return np.array(found), float(
        np.mean([len(a & b) for a, b in itertools.combinations(panels, 2)])
    )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--seed", type=int, default=0, help="of the folds")
    options.add_argument("--model", default="knn", help="that evowatt aims at")
    arguments = options.parse_args()
    with ProcessPoolExecutor() as pool:
        work = partial(compare, arguments.data, arguments.seed, arguments.model)
        found, shared = map(np.array, zip(*reversed(list(pool.map(work, reversed(TABLES))))))
    rows = [
        *zip(TABLES, found),
        ("**Mean**", found.mean(axis=0)),
        ("Without madelon", found[:-1].mean(axis=0)),
    ]
    for place, limit in enumerate(LIMITS):
        print_header(
            f"At most {limit}: evowatt, lasso",
            "5-NN",
            "5-NN, ties to the lowest label",
            "Logistic",
            "Overlap",
            "Features",
        )
        for name, own in rows:
            print_row(
                name,
                *(
                    f"{a:.{digits}f}, {b:.{digits}f}"
                    for a, b, digits in zip(*own[place], (3, 3, 3, 2, 0))
                ),
            )
    print_header("Of 10 features, two seeds share", *TABLES, "Mean")
    print_row("", *(f"{count:.1f}" for count in [*shared, shared.mean()]))


if __name__ == "__main__":
    main()
