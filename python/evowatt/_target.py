"""The target and the groups of rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import column_or_1d

from evowatt._library import Array
from evowatt._table import Codes, code, holds_words

_MANY_CLASSES = 20


@dataclass(frozen=True)
class Target:
    values: Array  # a class code or a number for each row; NaN for a gap
    codes: Codes  # empty for a number


def _vector(given: Any, name: str, rows: int) -> Array:
    if isinstance(given, list | tuple):  # NumPy would turn NaN among words into "nan"
        given = np.array(given, object)
    cells = np.asarray(given)
    if cells.ndim != 1:
        cells = column_or_1d(cells, warn=True)
    if cells.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    if len(cells) != rows:
        raise ValueError(f"{name} has {len(cells)} rows, and X has {rows}: inconsistent lengths")
    return cells


def _are_classes(numbers: Array) -> bool:
    """The command's rule: whole numbers that repeat, and if many, about evenly."""
    distinct, counts = np.unique(numbers, return_counts=True)
    if (distinct != np.floor(distinct)).any() or len(distinct) > max(2, len(numbers) / 2):
        return False
    rare = np.count_nonzero((counts <= 2) | (4 * counts * len(distinct) <= len(numbers)))
    even = 10 * rare < len(distinct) or counts.max() < 4 * counts.min()
    return bool(len(distinct) <= _MANY_CLASSES or even)


def read_target(y: Any, rows: int, task: str | None, known: Codes | None = None) -> Target:
    cells = _vector(y, "y", rows)
    coded, codes = code(cells, known)
    present = ~np.isnan(coded)
    if not present.any():
        raise ValueError("y has no values")
    declared = getattr(getattr(y, "dtype", None), "name", "") == "category"
    remedy = "give task='classification'"
    if task is None and (declared or holds_words(coded, codes, "y", remedy)):
        task = "classification"
    if task == "classification":
        return Target(coded, codes)
    numbers = np.full(rows, np.nan)
    try:
        numbers[present] = cells[present]
    except (TypeError, ValueError) as failure:
        raise ValueError(f"regression needs numbers in y: {failure}") from None
    if np.isinf(numbers).any():
        raise ValueError("y holds infinity; use NaN for a gap")
    if task is None and _are_classes(numbers[present]):
        return Target(coded, codes)
    return Target(numbers, {})


def read_groups(groups: Any, rows: Array) -> Array | None:
    if groups is None:
        return None
    coded = code(_vector(groups, "groups", len(rows))[rows])[0]
    if np.isnan(coded).any():
        row = np.flatnonzero(rows)[np.isnan(coded)][0]
        raise ValueError(f"row {row} has no group; fill it in, or remove the row")
    return coded
