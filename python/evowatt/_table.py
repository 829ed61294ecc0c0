"""Turns arrays and data frames into the library's tables, coded as the command codes a file."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.utils import check_array

from evowatt._library import Array, Loans, ffi, lib

Codes = dict[Any, int]
_CELLS_A_BLOCK = 1 << 16  # turning a table round is several times as fast within the cache
_MANY_NAMES, _FEWEST_NAMED_ROWS, _FEWEST_COUNTED_ROWS, _FEW_CODES = 20, 4, 10, 10
_DATE_OR_TIME = re.compile(r"(\d\d?|\d{4})([-/. ])(\d\d?|[A-Za-z]{3})\2\d|\d\d?:\d\d")


@dataclass
class Columns:
    values: Array  # float32, a row for each column
    words: dict[int, Codes] = field(default_factory=dict)  # of the columns of categories
    left_out: dict[int, str] = field(default_factory=dict)  # with the reason
    unseen: dict[str, list[Any]] = field(default_factory=dict)  # beyond the known codes, by name

    def keep_rows(self, rows: Array) -> None:
        if rows.all():
            return
        self.values = self.values[:, rows]
        for index, codes in self.words.items():
            words = list(codes)
            self.values[index], remaining = code(self.values[index])
            self.words[index] = {words[int(old)]: new for old, new in remaining.items()}

    def take(self, columns: Array) -> "Columns":
        if len(columns) == len(self.values):
            return self
        places = {old: int(np.searchsorted(columns, old)) for old in self.words if old in columns}
        return Columns(self.values[columns], {new: self.words[old] for old, new in places.items()})

    def lend(self, loans: Loans) -> Any:
        features, rows = self.values.shape
        table = loans.hold(ffi.new("ew_table *", {"rows": rows, "features": features}))
        table.values = loans.array("float", self.values)
        if self.words:
            levels = np.zeros(features, np.uint32)
            levels[list(self.words)] = [len(codes) for codes in self.words.values()]
            table.levels = loans.array("uint32_t", levels)
        return table


def is_frame(table: Any) -> bool:
    return hasattr(table, "iloc") and table.ndim == 2


def as_table(given: Any, name: str, least_rows: int = 1) -> Any:
    """A data frame as it is; anything else as an array or a sparse matrix."""
    if is_frame(given) and given.shape[0] >= least_rows and given.shape[1]:
        return given
    return check_array(
        given,
        dtype=None,
        accept_sparse="csc",
        ensure_all_finite=False,
        ensure_min_samples=least_rows,
        input_name=name,
    )


def take(table: Any, rows: Any = slice(None), columns: Any = slice(None)) -> Any:
    return table.iloc[:, columns].iloc[rows] if is_frame(table) else table[:, columns][rows]


def _is_gap(cell: Any) -> bool:
    same = cell == cell  # pandas' NA answers NA
    return cell is None or not isinstance(same, bool | np.bool_) or not same or cell == ""


def code(cells: Any, known: Codes | None = None) -> tuple[Array, Codes]:
    """Numbers the values as they first appear, after those that are known. A gap is NaN."""
    listed, codes = np.asarray(cells, object).tolist(), dict(known or {})
    try:
        lookup: dict[Any, float] = dict.fromkeys(listed, np.nan)
    except TypeError as failure:
        raise TypeError(f"each argument must be a string or a number ({failure})") from None
    for cell in lookup:
        if not _is_gap(cell):
            lookup[cell] = codes.setdefault(cell, len(codes))
    return np.fromiter(map(lookup.__getitem__, listed), float, len(listed)), codes


def _number(cell: Any) -> float | None:
    try:
        return float(cell)
    except (TypeError, ValueError):
        return None


def _spell_out(coded: Array, numbers: Sequence[float | None]) -> Array:
    return np.take(np.array([*numbers, np.nan], float), np.nan_to_num(coded, nan=-1).astype(int))


def holds_words(coded: Array, codes: Codes, name: str, remedy: str) -> bool:
    """False for numbers, even if written as text. A few words among numbers are an accident."""
    numbers = [*map(_number, codes)]
    if not (words := numbers.count(None)):
        return False
    counts = [np.count_nonzero(~np.isnan(own)) for own in (_spell_out(coded, numbers), coded)]
    if 2 * counts[0] >= counts[1] or len(codes) - words > max(_FEW_CODES, words):
        raise ValueError(
            f"{name!r} is a column of numbers, but for {[*codes][numbers.index(None)]!r}. Correct "
            f"it, make it NaN if it means no value, or {remedy}"
        )
    return True


def _judge_words(coded: Array, codes: Codes) -> str | None:
    """Why a column with text is no feature; None for categories."""
    present, distinct = np.count_nonzero(~np.isnan(coded)), len(codes)
    if all(_DATE_OR_TIME.match(str(word)) for word in codes):
        return "dates"
    nearly_all = distinct >= _MANY_NAMES and 10 * distinct >= 9 * present
    if (distinct == present >= _FEWEST_NAMED_ROWS) or nearly_all:
        return "identifiers"
    return "text with too many values" if distinct > lib.EW_MAX_LEVELS else None


def _read_cells(columns: Columns, index: int, cells: Any, name: str, declared: bool) -> None:
    coded, codes = code(cells)
    if not declared and not holds_words(coded, codes, name, "list it in `categorical`"):
        columns.values[index] = _spell_out(coded, [*map(_number, codes)])
        return
    if reason := None if declared else _judge_words(coded, codes):
        columns.left_out[index] = reason
    elif len(codes) > lib.EW_MAX_LEVELS:
        raise ValueError(
            f"{name!r} has over {lib.EW_MAX_LEVELS} categories; merge some, or drop it"
        )
    else:
        columns.words[index] = codes
    columns.values[index] = coded


def _turn(numbers: Array) -> Array:
    if numbers.flags.f_contiguous:
        return np.asarray(numbers.T, np.float32)
    turned = np.empty(numbers.shape[::-1], np.float32)
    step = max(64, _CELLS_A_BLOCK // numbers.shape[1])
    for first in range(0, len(numbers), step):
        turned[:, first : first + step] = numbers[first : first + step].T
    return turned


def _read_numbers(table: Any, wanted: Array) -> Array:
    if scipy.sparse.issparse(table):
        return np.asarray(table.T.astype(np.float32).toarray(order="C"))
    if wanted.all() and is_frame(table):
        nullable = not all(isinstance(dtype, np.dtype) for dtype in table.dtypes.to_numpy())
        return _turn(table.to_numpy(np.float32, **({"na_value": np.nan} if nullable else {})))
    if wanted.all():
        return _turn(table)
    values = np.zeros(table.shape[::-1], np.float32)
    if wanted.any():
        values[wanted] = _read_numbers(take(table, columns=wanted), wanted[wanted])
    return values


def _cells(table: Any, index: int) -> Any:
    if scipy.sparse.issparse(table):
        return table[:, [index]].toarray().ravel()
    return table.iloc[:, index] if is_frame(table) else table[:, index]


def read_columns(
    table: Any,
    names: Sequence[str],
    categorical: Collection[int] = (),
    known: dict[int, Codes] | None = None,
) -> Columns:
    """With `known`, those columns are categories under those codes, and all others numbers."""
    dtypes = table.dtypes.to_numpy() if is_frame(table) else [table.dtype]
    kinds = np.resize([dtype.kind for dtype in dtypes], table.shape[1])
    if (kinds == "c").any():
        raise ValueError("Complex data not supported")
    plain = np.isin(kinds, list("biuf"))
    plain[[*categorical, *(known or ())]] = False
    with np.errstate(over="ignore"):
        columns = Columns(_read_numbers(table, plain))
        for index in np.flatnonzero(~plain).tolist():
            cells = _cells(table, index)
            if known is not None and index in known:
                columns.values[index], codes = code(cells, known[index])
                if new := list(codes)[len(known[index]) :]:
                    columns.unseen[names[index]] = new
            elif kinds[index] in "Mm" and index not in categorical:
                columns.left_out[index] = "dates"
            else:
                typed = known is None and cells.dtype.name == "category"
                _read_cells(columns, index, cells, names[index], typed or index in categorical)
    if known is not None and (strays := [*columns.words, *columns.left_out]):
        raise ValueError(f"{names[strays[0]]!r} held numbers in the fit, and now does not")
    for index in np.flatnonzero(np.isinf(columns.values).any(axis=1))[:1]:
        raise ValueError(
            f"{names[index]!r} holds infinity, or a value beyond the float32 limit of 3.4e38; "
            "rescale it, or use NaN for a gap"
        )
    return columns


def find_empty(columns: Columns) -> None:
    for index in np.flatnonzero(np.isnan(columns.values[:, 0])).tolist():
        if np.isnan(columns.values[index]).all():
            columns.left_out[index] = "empty"


def find_row_numbers(columns: Columns, spared: Collection[int]) -> None:
    """They would give away the target of a table that is sorted by it."""
    values, rows = columns.values, columns.values.shape[1]
    for index in np.flatnonzero(values[:, -1] == values[:, 0] + (rows - 1)).tolist():
        first = values[index, 0]
        starts = first in (0, 1) or (index == 0 and first == np.floor(first))
        counts = starts and rows >= _FEWEST_COUNTED_ROWS and (np.diff(values[index]) == 1).all()
        if counts and index not in columns.words and index not in spared:
            columns.left_out[index] = "row numbers"
