"""Hands arrays and data frames to the library's rules for columns, and takes back the result."""

import numbers
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.utils import check_array

from evowatt._library import Array, Loans, call, ffi, items, lib, to_array

Codes = dict[Any, int]
_CELLS_A_BLOCK = 1 << 16  # turning a table round is several times as fast within the cache
_ROUNDED_FROM = 2**24  # float32 joins neighbouring whole numbers from here on


@dataclass
class Columns:
    values: Array  # float32, a row for each column
    words: dict[int, Codes] = field(default_factory=dict)  # of the columns of categories
    unseen: dict[str, list[Any]] = field(default_factory=dict)  # beyond the known codes, by name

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


def with_numbers(table: Any, columns: Array, values: Array) -> Any:
    """A dense copy in which those columns hold `values`, which has a row for each."""
    if is_frame(table):
        copy = table.copy()
        copy.isetitem(columns.tolist(), values.T)
        return copy
    dense = table.toarray() if scipy.sparse.issparse(table) else table
    copy = dense.astype(
        np.result_type(dense.dtype, np.float32) if dense.dtype.kind in "biuf" else object
    )
    copy[:, columns] = values.T
    return copy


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


def composed(name: Any) -> Any:
    """Equal Unicode text is one name."""
    return unicodedata.normalize("NFC", name) if isinstance(name, str) else name


def _word(cell: Any) -> str:
    return str(composed(cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)))


def _packed(texts: Sequence[str], loans: Loans) -> Any:
    joined = "\0".join(texts)
    if joined.count("\0") >= len(texts):
        joined = "\0".join(text.replace("\0", " ") for text in texts)
    return loans.hold(ffi.from_buffer(joined.encode(errors="backslashreplace") + b"\0"))


def spell_out(coded: Array, values: Iterable[Any]) -> Array:
    return np.take(np.array([*values, np.nan], float), np.nan_to_num(coded, nan=-1).astype(int))


def _turn(cells: Array, dtype: Any) -> Array:
    if cells.flags.f_contiguous:
        return np.asarray(cells.T, dtype)
    turned = np.empty(cells.shape[::-1], dtype)
    step = max(64, _CELLS_A_BLOCK // cells.shape[1])
    for first in range(0, len(cells), step):
        turned[:, first : first + step] = cells[first : first + step].T
    return turned


def _read_numbers(table: Any, wanted: Array, dtype: Any) -> Array:
    if scipy.sparse.issparse(table):
        return np.asarray(table.T.astype(dtype).toarray(order="C"))
    if wanted.all() and is_frame(table):
        nullable = not all(isinstance(own, np.dtype) for own in table.dtypes.to_numpy())
        return _turn(table.to_numpy(dtype, **({"na_value": np.nan} if nullable else {})), dtype)
    if wanted.all():
        return _turn(table, dtype)
    values = np.zeros(table.shape[::-1], dtype)
    if wanted.any():
        values[wanted] = _read_numbers(take(table, columns=wanted), wanted[wanted], dtype)
    return values


def _cells(table: Any, index: int) -> Any:
    if scipy.sparse.issparse(table):
        return table[:, [index]].toarray().ravel()
    return table.iloc[:, index] if is_frame(table) else table[:, index]


def _kinds(table: Any) -> Array:
    if is_frame(table):
        kinds = np.array([dtype.kind for dtype in table.dtypes.to_numpy()])
    else:
        kinds = np.full(table.shape[1], table.dtype.kind)
    if (kinds == "c").any():
        raise ValueError("Complex data not supported")
    return kinds


class RawTable:
    """The library's ew_raw_table. `exact` keeps all digits, at three times the memory."""

    def __init__(
        self,
        table: Any,
        title: str,
        names: Sequence[str],
        *,
        categorical: Collection[int] = (),
        keep: Collection[int] = (),
        exact: bool = False,
    ) -> None:
        self.table, self._title, self._names, self._words = table, title, names, dict[str, int]()
        self._flags = np.zeros(table.shape[1], np.uint8)
        self._flags[list(categorical)] |= lib.EW_COLUMN_CATEGORICAL
        self._flags[list(keep)] |= lib.EW_COLUMN_KEPT
        kinds = _kinds(table)
        plain = np.isin(kinds, list("biuf"))
        plain[list(categorical)] = False
        with np.errstate(over="ignore"):
            self.values = _read_numbers(table, plain, np.float64 if exact else np.float32)
            for index in np.flatnonzero(~plain).tolist():
                self._read_cells(index, is_time=kinds[index] in "Mm")
        if is_frame(table) and not exact:
            self._spell_long_identifiers()

    def _read_cells(self, index: int, is_time: bool) -> None:
        cells = _cells(self.table, index)
        coded, codes = code(cells)
        self._flags[index] |= lib.EW_COLUMN_DATES if is_time else 0
        self._flags[index] |= lib.EW_COLUMN_NOMINAL if cells.dtype.name == "category" else 0
        typed = self._flags[index] not in (0, lib.EW_COLUMN_KEPT)
        if not typed and all(isinstance(cell, numbers.Real) for cell in codes):
            self.values[index] = spell_out(coded, codes)
        else:
            self._set_words(index, coded, codes)

    def _set_words(self, index: int, coded: Array, cells: Iterable[Any]) -> None:
        places = [self._words.setdefault(_word(cell), len(self._words)) for cell in cells]
        self.values[index] = spell_out(coded, places)
        self._flags[index] |= lib.EW_COLUMN_WORDS

    def _spell_long_identifiers(self) -> None:
        ends = np.maximum(self.values[:, 0], self.values[:, -1])
        long = np.flatnonzero(~(ends < _ROUNDED_FROM)).tolist()
        long = [index for index in long if not self._flags[index] & lib.EW_COLUMN_WORDS]
        named = [
            i for i in long if lib.ew_name_suggests_identifier(_packed([self._names[i]], Loans()))
        ]
        if named:
            self.values = np.array(self.values)  # it may be the caller's own memory
        for index in named:
            self._set_words(index, *code(_cells(self.table, index)))

    def lend(self, loans: Loans) -> Any:
        columns, rows = self.values.shape
        raw = loans.hold(ffi.new("ew_raw_table *", {"rows": rows, "columns": columns}))
        raw.name, raw.names = loans.text(self._title), _packed(self._names, loans)
        raw.words, raw.word_count = _packed(list(self._words), loans), len(self._words)
        raw.flags = loans.hold(ffi.from_buffer("uint8_t[]", self._flags))
        with np.errstate(over="ignore"):
            raw.values = loans.array("float", self.values)
        if self.values.dtype == np.float64:
            raw.exact = loans.array("double", self.values)
        return raw

    def codes(self, index: int, first_rows: Array) -> Codes:
        """Each category or class goes by its first cell, as the caller has it."""
        cells = np.asarray(_cells(self.table, index), object)[first_rows].tolist()
        return {cell: number for number, cell in enumerate(cells)}

    def words(self, typed: Any, count: int) -> dict[int, Codes]:
        """The categories of ew_typed_column structs, by column."""
        return {
            own.column: self.codes(own.column, to_array(own.level_rows, own.levels))
            for own in items(typed, count)
            if own.levels
        }

    def features(self, typed: Any) -> Columns:
        """What an ew_typed_table made of this table. It uses up `values`."""
        used, rows = to_array(typed.columns, typed.features), to_array(typed.kept_rows, typed.rows)
        values = self.values
        del self.values
        if len(rows) < values.shape[1]:
            values = values.take(rows, axis=1)
        if len(used) < len(values):
            values = values.take(used, axis=0)
        recoded = items(typed.recoded, typed.recoded_count)
        for own, place in zip(recoded, np.searchsorted(used, [own.column for own in recoded])):
            values[place] = to_array(own.values, typed.rows)
        words = self.words(typed.recoded, typed.recoded_count)
        return Columns(values, dict(zip(np.searchsorted(used, [*words]).tolist(), words.values())))


def recode(
    cells: Any, title: str, name: str, known: Codes, is_target: bool = False
) -> tuple[Array, Codes]:
    """A new column's values under the fit's codes, which those of unseen categories follow.

    Without codes, it holds numbers.
    """
    coded, found = code(cells)
    fitted = {cell: cell for cell in known}  # to Python, True and 1 are one label
    loans, values = Loans(), np.empty(len(coded))
    raw = loans.hold(ffi.new("ew_raw_table *", {"rows": len(coded), "columns": 1}))
    raw.name, raw.names = loans.text(title), _packed([name], loans)
    raw.flags = loans.hold(ffi.new("uint8_t[]", [lib.EW_COLUMN_WORDS]))
    raw.values, raw.word_count = loans.array("float", coded), len(found)
    raw.words = _packed([_word(fitted.get(cell, cell)) for cell in found], loans)
    words = ffi.new(
        "ew_known_words *", (_packed([*map(_word, known)], loans), len(known), is_target)
    )
    call(lib.ew_table_recode, raw, 0, words, loans.array("double", values))
    if not known:
        return values, {}
    listed, codes = list(found), dict(known)
    for row in np.flatnonzero(values >= len(known)).tolist():
        if values[row] == len(codes):
            codes[listed[int(coded[row])]] = len(codes)
    return values, codes


def read_columns(
    table: Any, names: Sequence[str], known: dict[int, Codes], title: str = "X"
) -> Columns:
    """A new table in a fit's terms: the `known` columns are categories, and all others numbers."""
    plain = np.isin(_kinds(table), list("biuf"))
    plain[list(known)] = False
    with np.errstate(over="ignore"):
        columns = Columns(_read_numbers(table, plain, np.float32))
    # The library refuses an infinity, and names its place.
    for index in np.flatnonzero(~plain | np.isinf(columns.values).any(axis=1)).tolist():
        fitted = known.get(index, {})
        columns.values[index], codes = recode(_cells(table, index), title, names[index], fitted)
        if new := list(codes)[len(fitted) :]:
            columns.unseen[names[index]] = new
    return columns
