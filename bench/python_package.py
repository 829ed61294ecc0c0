"""FeatureSelector beside sklearn-genetic-opt, mlxtend and Boruta."""

import importlib
import random
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from common import ROOT, Array, load, parser, print_header, print_row, standardise
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier

PEERS = ("sklearn-genetic-opt", "mlxtend", "Boruta")
TABLES = ("colon", "warpAR10P")
SIZE, SHORTLIST, FOLDS, INNER_FOLDS = 10, 100, 5, 3
Selector = Callable[[Array, Array], Any]


def feature_selector(**parameters: Any) -> Any:
    return importlib.import_module("evowatt").FeatureSelector(**parameters)


def ours(size: int) -> Selector:
    return lambda X, y: feature_selector(max_features=size, folds=0, n_jobs=1).fit(X, y).support_


def shortlisted(select: Selector) -> Selector:
    """The wrappers would take twenty times as long on all columns, or never reach small subsets."""

    def run(X: Array, y: Array) -> Array:
        best = np.argsort(-np.nan_to_num(f_classif(X, y)[0]), kind="stable")[:SHORTLIST]
        chosen: Array = best[select(X[:, best], y)]
        return chosen

    return run


def genetic(X: Array, y: Array) -> Any:
    from sklearn_genetic import GAFeatureSelectionCV

    random.seed(1)  # it draws from both global generators
    np.random.seed(1)
    search = GAFeatureSelectionCV(
        KNeighborsClassifier(),
        cv=INNER_FOLDS,
        scoring="accuracy",
        max_features=SIZE,
        population_size=30,
        generations=20,
        verbose=False,
    )
    return search.fit(X, y).support_


def forward(X: Array, y: Array) -> Any:
    from mlxtend.feature_selection import SequentialFeatureSelector

    search = SequentialFeatureSelector(KNeighborsClassifier(), k_features=SIZE, cv=INNER_FOLDS)
    return list(search.fit(X, y).k_feature_idx_)


def boruta(X: Array, y: Array) -> Any:
    from boruta import BorutaPy

    forest = RandomForestClassifier(max_depth=5, class_weight="balanced")
    search = BorutaPy(forest, n_estimators=200, max_iter=40, random_state=1).fit(X, y)
    return search.support_ | search.support_weak_


def try_fold(select: Selector, X: Array, y: Array, training: Array, tests: Array) -> list[float]:
    """CPU seconds, features, and the rows that 5-NN and logistic regression get right."""
    scaled = standardise(X, X[training])
    started = time.process_time()
    chosen = select(scaled[training], y[training])
    spent, panel = time.process_time() - started, scaled[:, chosen]
    models = KNeighborsClassifier(), LogisticRegression(max_iter=1000)
    predicted = [own.fit(panel[training], y[training]).predict(panel[tests]) for own in models]
    return [spent, panel.shape[1], *(np.sum(own == y[tests]) for own in predicted)]


def compare_peers(folder: Path) -> None:
    for module in ("evowatt._selector", "sklearn_genetic", "mlxtend.feature_selection", "boruta"):
        importlib.import_module(module)  # before the clock starts
    print(", ".join(f"{name} {metadata.version(name)}" for name in ("scikit-learn", *PEERS)))
    selectors = {
        f"evowatt, at most {SIZE}": ours(SIZE),
        "evowatt, at most 50": ours(50),
        "sklearn-genetic-opt": shortlisted(genetic),
        "mlxtend, forward": shortlisted(forward),
        "Boruta": boruta,
    }
    print_header("Table", "Selector", "Features", "5-NN", "Logistic", "CPU seconds", "Ratio")
    for name in TABLES:
        X, y = load(folder, name)
        splits, first = list(StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(X, y)), 0.0
        for title, select in selectors.items():
            spent, size, *right = np.sum(
                [try_fold(select, X, y, *split) for split in splits], axis=0
            )
            first = first or spent
            scores = (f"{count / len(y):.3f}" for count in right)
            print_row(
                name,
                title,
                f"{size / FOLDS:.0f}",
                *scores,
                f"{spent / FOLDS:.2f}",
                f"{spent / first:.0f}x",
            )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--installed", action="store_true", help="do not run pip first")
    given = options.parse_args()
    if not given.installed:
        pip = sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"
        subprocess.run([*pip, ROOT, *PEERS], check=True)
        importlib.invalidate_caches()
    warnings.simplefilter("ignore")
    compare_peers(given.data)


if __name__ == "__main__":
    main()
