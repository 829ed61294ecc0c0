"""Hands arrays and data frames to the library's rules for columns, and takes back the result."""

import numbers
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy.sparse

from evowatt._frames import cells_of, is_frame, is_nominal, kinds_of, numbers_of, take
from evowatt._library import Array, Loans, call, ffi, items, lib, to_array

Codes = dict[Any, int]
_CELLS_A_BLOCK = 1 << 16  # turning a table round is several times as fast within the cache
_ROUNDED_FROM = 2**24  # float32 joins neighbouring whole numbers from here on


@dataclass
class Columns:
    values: Any  # float32, dense or CSR, with a row for each column
    words: dict[int, Codes] = field(default_factory=dict)  # of the columns of categories
    unseen: dict[str, list[Any]] = field(default_factory=dict)  # beyond the known codes, by name

    def lend(self, loans: Loans) -> Any:
        features, rows = self.values.shape
        table = loans.hold(ffi.new("ew_table *", {"rows": rows, "features": features}))
        _lend_values(self.values, table, loans)
        if self.words:
            levels = np.zeros(features, np.uint32)
            levels[list(self.words)] = [len(codes) for codes in self.words.values()]
            table.levels = loans.array("uint32_t", levels)
        return table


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


def _read_numbers(table: Any, wanted: Array, dtype: Any) -> Any:
    """A row for each column. A sparse matrix stays one, and shares what it can with the table."""
    if scipy.sparse.issparse(table):
        if not table.has_canonical_format:
            table = table.copy()
            table.sum_duplicates()
        parts = table.data.astype(dtype, copy=False), table.indices, table.indptr
        return scipy.sparse.csr_array(parts, table.shape[::-1])
    if wanted.all():
        return _turn(numbers_of(table, dtype) if is_frame(table) else table, dtype)
    values = np.zeros(table.shape[::-1], dtype)
    if wanted.any():
        values[wanted] = _read_numbers(take(table, columns=wanted), wanted[wanted], dtype)
    return values


def _replace(values: Any, columns: Iterable[tuple[int, Array]]) -> Any:
    """Writes the listed columns, which ascend, over those of a dense table or of a sparse copy."""
    parts, first = [], 0
    for index, own in columns:
        if scipy.sparse.issparse(values):
            parts += [values[first:index], scipy.sparse.csr_array(own[None], dtype=values.dtype)]
            first = index + 1
        else:
            values[index] = own
    return scipy.sparse.vstack([*parts, values[first:]], "csr") if parts else values


def _infinite(values: Any) -> Array:
    """A mask of the columns."""
    if not scipy.sparse.issparse(values):
        return np.asarray(np.isinf(values).any(axis=1))
    before = np.searchsorted(np.flatnonzero(np.isinf(values.data)), values.indptr)
    return np.asarray(np.diff(before) > 0)


def _lend_values(values: Any, table: Any, loans: Loans) -> None:
    """To an ew_table or an ew_raw_table."""
    if scipy.sparse.issparse(values):
        rows = values.indices
        table.starts = loans.array("size_t", values.indptr)
        table.value_rows = loans.array("uint32_t", rows.view("u4") if rows.itemsize == 4 else rows)
        values = values.data
    with np.errstate(over="ignore"):
        table.values = loans.array("float", values)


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
        kinds = kinds_of(table)
        plain = np.isin(kinds, list("biuf"))
        plain[list(categorical)] = False
        with np.errstate(over="ignore"):
            self.values = _replace(
                _read_numbers(table, plain, np.float64 if exact else np.float32),
                (
                    (index, self._read_cells(index, is_time=kinds[index] in "Mm"))
                    for index in np.flatnonzero(~plain).tolist()
                ),
            )
        if is_frame(table) and not exact:
            self._spell_long_identifiers()

    def _read_cells(self, index: int, is_time: bool) -> Array:
        coded, codes = code(cells_of(self.table, index))
        self._flags[index] |= lib.EW_COLUMN_DATES if is_time else 0
        self._flags[index] |= lib.EW_COLUMN_NOMINAL if is_nominal(self.table, index) else 0
        typed = self._flags[index] not in (0, lib.EW_COLUMN_KEPT)
        if not typed and all(isinstance(cell, numbers.Real) for cell in codes):
            return spell_out(coded, codes)
        return self._as_words(index, coded, codes)

    def _as_words(self, index: int, coded: Array, cells: Iterable[Any]) -> Array:
        places = [self._words.setdefault(_word(cell), len(self._words)) for cell in cells]
        self._flags[index] |= lib.EW_COLUMN_WORDS
        return spell_out(coded, places)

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
            self.values[index] = self._as_words(index, *code(cells_of(self.table, index)))

    def lend(self, loans: Loans) -> Any:
        columns, rows = self.values.shape
        raw = loans.hold(ffi.new("ew_raw_table *", {"rows": rows, "columns": columns}))
        raw.name, raw.names = loans.text(self._title), _packed(self._names, loans)
        raw.words, raw.word_count = _packed(list(self._words), loans), len(self._words)
        raw.flags = loans.hold(ffi.from_buffer("uint8_t[]", self._flags))
        _lend_values(self.values, raw, loans)
        if self.values.dtype == np.float64:
            raw.exact = loans.array("double", self.values)
        return raw

    def codes(self, index: int, first_rows: Array) -> Codes:
        """Each category or class goes by its first cell, as the caller has it."""
        cells = np.asarray(cells_of(self.table, index), object)[first_rows].tolist()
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
            values = values[:, rows] if scipy.sparse.issparse(values) else values.take(rows, axis=1)
        if len(used) < values.shape[0]:
            values = values[used]
        recoded = items(typed.recoded, typed.recoded_count)
        places = np.searchsorted(used, [own.column for own in recoded]).tolist()
        values = _replace(
            values, zip(places, (to_array(own.values, typed.rows) for own in recoded))
        )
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
    plain = np.isin(kinds_of(table), list("biuf"))
    plain[list(known)] = False
    with np.errstate(over="ignore"):
        values = _read_numbers(table, plain, np.float32)
    unseen = {}

    def read(index: int) -> tuple[int, Array]:
        fitted = known.get(index, {})
        own, codes = recode(cells_of(table, index), title, names[index], fitted)
        if new := list(codes)[len(fitted) :]:
            unseen[names[index]] = new
        return index, own

    # The library refuses an infinity, and names its place.
    others = np.flatnonzero(~plain | _infinite(values)).tolist()
    return Columns(_replace(values, map(read, others)), unseen=unseen)
