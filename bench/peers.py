"""evowatt, cv.glmnet and abess, each choosing features and predicting with its own model."""

import subprocess
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
from common import ROOT, Array, evowatt
from sklearn.metrics import balanced_accuracy_score, log_loss, r2_score, roc_auc_score
from sklearn.model_selection import KFold, StratifiedGroupKFold, StratifiedKFold
from sklearn.utils.class_weight import compute_sample_weight

FOLDS = 5
Split = tuple[Array, Array]


@dataclass
class Table:
    values: Array
    y: Array
    classes: int  # 0 for a number
    groups: Array | None = None

    def splits(self, repeats: int) -> list[Split]:
        grouped = StratifiedKFold if self.groups is None else StratifiedGroupKFold
        kind = grouped if self.classes else KFold
        cuts = (kind(FOLDS, shuffle=True, random_state=seed) for seed in range(repeats))
        return [split for cut in cuts for split in cut.split(self.values, self.y, self.groups)]


@dataclass
class Fit:
    features: set[int]
    predicted: Array  # a column a class, or one for a number
    seconds: float = np.nan
    loss: float = np.nan  # of evowatt's search


def fit_evowatt(table: Table, options: tuple[object, ...], split: Split) -> Fit:
    training, tests = split
    values = table.values
    task: list[object] = ["--task", "classification" if table.classes else "regression"]
    if table.groups is not None:
        values = np.column_stack([values, table.groups])
        task += ["--group", values.shape[1]]
    with tempfile.TemporaryDirectory() as folder:
        old, labels, new, run = (Path(folder, name) for name in ("x.npy", "y.npy", "z.npy", "run"))
        for path, array in (
            (old, values[training]),
            (labels, table.y[training]),
            (new, values[tests]),
        ):
            np.save(path, array)
        arguments = (old, "--labels", labels, *task, "--folds", 0, "--threads", 1, *options)
        found = evowatt("select", *arguments, "--out", run)["result"]
        applied = evowatt("apply", run, new)["result"]
    predicted = np.array(applied["probabilities"] or applied["predictions"]).reshape(len(tests), -1)
    order = np.argsort(np.array(applied["classes"] or [0], float))
    features = {int(name[1:]) - 1 for name in found["selected"]}
    return Fit(features, predicted[:, order], loss=found["front"][-1]["search_loss"])


def by_evowatt(table: Table, splits: list[Split], *options: object) -> list[Fit]:
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(partial(fit_evowatt, table, options), splits))


def by_glmnet(table: Table, splits: list[Split], alpha: float, processes: int = 2) -> list[Fit]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{number}" for number in range(len(splits))]
        for path, (training, tests) in zip(paths, splits):
            columns = table.values[np.concatenate([training, tests])].T.ravel()
            counts = [len(training), len(tests), table.classes]
            np.concatenate([counts, table.y[training], columns]).astype(float).tofile(path)
        call = ["Rscript", str(ROOT / "bench" / "glmnet.R"), str(alpha)]
        calls = [call + paths[first::processes] for first in range(processes)]
        with ThreadPoolExecutor(processes) as pool:
            list(pool.map(partial(subprocess.run, check=True), calls))
        fits = []
        for path, (_, tests) in zip(paths, splits):
            seconds, count, *rest = np.fromfile(f"{path}.out")
            predicted = np.reshape(rest[int(count) :], (-1, len(tests))).T
            fits.append(Fit(set(map(int, rest[: int(count)])), predicted, seconds))
    return fits


def by_abess(table: Table, splits: list[Split], sizes: list[int] | None = None) -> list[Fit]:
    """It chooses the size by five inner folds, and classes weigh the same."""
    from abess import LinearRegression, LogisticRegression, MultinomialRegression

    warnings.simplefilter("ignore")
    kind = {0: LinearRegression, 2: LogisticRegression}.get(table.classes, MultinomialRegression)
    fits = []
    for training, tests in splits:
        varying = np.flatnonzero(table.values[training].std(axis=0) > 0)
        values, y = table.values[:, varying].astype(float), table.y[training]
        weights = compute_sample_weight("balanced", y) if table.classes else None
        model = kind(support_size=sizes, cv=5).fit(values[training], y, sample_weight=weights)
        predict = model.predict_proba if table.classes else model.predict
        used = np.flatnonzero(np.reshape(model.coef_, (len(varying), -1)).any(axis=1))
        fits.append(Fit(set(varying[used]), predict(values[tests]).reshape(len(tests), -1)))
    return fits


def score_repeat(table: Table, splits: list[Split], fits: list[Fit]) -> list[float]:
    y = table.y[np.concatenate([tests for _, tests in splits])]
    predicted = np.concatenate([fit.predicted for fit in fits])
    sets = [fit.features for fit in fits]
    overlap = np.mean([len(a & b) / max(1, len(a | b)) for a, b in combinations(sets, 2)])
    sizes = [float(np.mean([len(own) for own in sets])), float(overlap)]
    if not table.classes:
        return [100 * r2_score(y, predicted), np.nan, np.nan, *sizes]
    predicted = np.nan_to_num(predicted, nan=1).clip(1e-6, None)
    predicted /= predicted.sum(axis=1, keepdims=True)
    areas = [roc_auc_score(y == own, predicted[:, own]) for own in range(table.classes)]
    return [
        100 * balanced_accuracy_score(y, predicted.argmax(axis=1)),
        100 * float(np.mean(areas)),
        log_loss(y, predicted, sample_weight=compute_sample_weight("balanced", y)),
        *sizes,
    ]


def score(table: Table, splits: list[Split], fits: list[Fit]) -> Array:
    """Balanced accuracy or R2, AUC, balanced log loss, size and overlap: means over the repeats."""
    repeats = [slice(first, first + FOLDS) for first in range(0, len(splits), FOLDS)]
    means: Array = np.mean([score_repeat(table, splits[own], fits[own]) for own in repeats], axis=0)
    return means
