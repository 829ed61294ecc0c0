"""Scores subsets with the caller's own model."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import check_scoring
from sklearn.utils.parallel import Parallel, delayed

from evowatt._frames import take, with_numbers
from evowatt._library import Array, ffi, lib, to_array, whole
from evowatt._names import Names
from evowatt._selection import HeldOut

Split = tuple[Array, Array]


def _cut(blocks: Array, target: Array, folds: int, seed: int) -> list[Split]:
    """Deals whole blocks out in the order of their mean target, which stratifies any task."""
    block_of = np.unique(blocks, return_inverse=True)[1]
    means = np.bincount(block_of, target) / np.bincount(block_of)
    order = np.lexsort((np.random.default_rng(seed).permutation(len(means)), means))
    folds = min(folds, len(means))
    fold_of = (np.argsort(order) % folds)[block_of]
    return [(np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k)) for k in range(folds)]


def _scores(model: Any, scorer: Any, table: Any, y: Array, splits: Sequence[Split]) -> list[float]:
    def score(training: Array, tests: Array) -> float:
        fitted = clone(model).fit(take(table, training), y[training])
        return float(scorer(fitted, take(table, tests), y[tests]))

    return [score(*split) for split in splits]


class Scorer:
    """The library's ew_subset_scorer. A loss is minus the mean score of a cross-validation."""

    def __init__(
        self, selector: Any, seed: int, table: Any, names: Names, categories: Collection[int]
    ) -> None:
        self._model = clone(selector.estimator)
        settings = self._model.get_params()
        # The same subset must get the same loss.
        unseeded = [name for name in settings if name.rpartition("__")[2] == "random_state"]
        self._model.set_params(
            **{name: seed % 2**32 for name in unseeded if settings[name] is None}
        )
        self._scorer = check_scoring(self._model, selector.scoring)
        self._folds, self._jobs = whole("cv", selector.cv, 2), selector.n_jobs
        self._seed, self._table, self._names = seed, table, names
        self._categories, self._preprocessed = set(categories), dict[int, Array]()

    def _preprocess(self, transformed: Any, features: Array) -> None:
        """Raw counts would show the model their depth. Only the columns in use are made dense."""
        for feature in np.unique(features).tolist():
            column = int(self._names.columns[feature])
            if column not in self._categories and column not in self._preprocessed:
                values = self._preprocessed[column] = np.empty(transformed.rows, np.float32)
                lib.ew_table_read_feature(transformed, feature, ffi.from_buffer("float[]", values))

    def _take(self, rows: Any, columns: Any) -> Any:
        table = take(self._table, rows, columns)
        places = np.flatnonzero([column in self._preprocessed for column in columns])
        values = np.array([self._preprocessed[columns[place]][rows] for place in places])
        return with_numbers(table, places, values) if len(places) else table

    def _labels(self, target: Array) -> Array:
        classes = self._names.classes
        return np.array(classes)[target.astype(int)] if classes else target

    def _run(self, y: Array, work: Iterator[tuple[Any, Sequence[Split]]]) -> Array:
        tasks = (
            delayed(_scores)(self._model, self._scorer, own, y, splits) for own, splits in work
        )
        return np.array(Parallel(self._jobs)(tasks))

    def __call__(self, batch: Any, losses: Any) -> None:
        rows = to_array(batch.rows, batch.row_count)
        order = np.argsort(rows)
        rows, blocks = rows[order], to_array(batch.blocks, batch.row_count)[order]
        target = to_array(batch.target, self._table.shape[0])[rows]
        splits = _cut(blocks, target, self._folds, self._seed)
        starts = to_array(batch.starts, batch.count + 1).astype(int)
        features = to_array(batch.features, starts[-1])
        if batch.transformed:
            self._preprocess(batch.transformed, features)
        subsets = np.split(self._names.columns[features], starts[1:-1])
        scores = self._run(
            self._labels(target), ((self._take(rows, own), splits) for own in subsets)
        )
        # A fold may lack the classes for a score such as AUC, and then does so for every subset.
        usable = ~np.isnan(scores).all(axis=0)
        if not usable.any():
            raise ValueError("the estimator's score is NaN in every fold; check `scoring` and `cv`")
        losses[0 : batch.count] = (-scores[:, usable].mean(axis=1)).tolist()

    def validate(self, held_out: HeldOut, target: Array) -> Array:
        """The model's score on each fold, with the subset that was chosen without its rows."""

        def work() -> Iterator[tuple[Any, Sequence[Split]]]:
            for number, subset in enumerate(held_out.selected_by_fold):
                repeat, fold = divmod(number, held_out.folds)
                tests = held_out.fold_of[repeat, self._names.rows] == fold
                split = np.flatnonzero(~tests), np.flatnonzero(tests)
                yield self._take(slice(None), subset.indices), [split]

        return self._run(self._labels(target), work()).ravel()
