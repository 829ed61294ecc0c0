"""The target and the groups of rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import column_or_1d

from evowatt._frames import cells_of, is_frame, is_polars, is_series
from evowatt._library import Array
from evowatt._table import Codes, RawTable, code, composed, recode, spell_out


@dataclass(frozen=True)
class Target:
    values: Array  # a class code or a number for each row; NaN for a gap
    codes: Codes  # empty for a number
    events: Array | None = None  # for survival, whose values are times


def _vector(given: Any, name: str, rows: int) -> Array:
    if isinstance(given, list | tuple):  # NumPy would turn NaN among words into "nan"
        given = np.array(given, object)
    cells = cells_of(given.to_frame(), 0) if is_polars(given, "Series") else np.asarray(given)
    if cells.ndim != 1:
        cells = column_or_1d(cells, warn=True)
    if cells.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    if len(cells) != rows:
        raise ValueError(f"{name} has {len(cells)} rows, and X has {rows}: inconsistent lengths")
    return cells


def _name_of(y: Any) -> str:
    name = getattr(y, "name", None)
    return name if isinstance(name, str) and name else "y"


def raw_target(y: Any, rows: int) -> RawTable:
    cells = _vector(y, "y", rows)
    column = y.to_frame() if is_series(y) else y
    return RawTable(column if is_frame(column) else cells[:, None], "y", [_name_of(y)], exact=True)


def split_outcome(y: Any, event: Any) -> tuple[Any, Any]:
    """Takes apart scikit-survival's records of an event and a time, which suit a Pipeline."""
    fields = y.dtype.names if isinstance(y, np.ndarray) else None
    if not fields:
        return y, event
    flags = [name for name in fields if y.dtype[name].kind == "b"]
    if len(fields) != 2 or len(flags) != 1 or event is not None:
        raise ValueError("records in y need a boolean event and a time, and no further `event`")
    return y[fields[fields[0] == flags[0]]], y[flags[0]]


def read_events(event: Any, rows: int) -> Array:
    """1 or 0, and NaN for a gap."""
    coded, codes = code(_vector(event, "event", rows))
    for cell in codes:
        if cell not in (0, 1):
            raise ValueError(
                f"event holds {cell!r}; it needs True or 1 for an event, and False or 0 for "
                "censored, as from status == 'dead'"
            )
    return spell_out(coded, codes)


def read_target(y: Any, rows: int, known: Codes) -> Target:
    """New rows' target in the fit's terms; `known` is empty for a number."""
    target = Target(*recode(_vector(y, "y", rows), "y", _name_of(y), known, is_target=True))
    if np.isnan(target.values).all():
        raise ValueError("y has no values")
    return target


def code_groups(groups: Any, rows: int) -> Array:
    """A gap is NaN."""
    coded, codes = code(_vector(groups, "groups", rows))
    same: Codes = {}
    return spell_out(coded, [same.setdefault(composed(name), len(same)) for name in codes])


def read_groups(groups: Any, rows: Array) -> Array | None:
    if groups is None:
        return None
    coded = code_groups(groups, len(rows))
    for row in np.flatnonzero(rows & np.isnan(coded))[:1]:
        raise ValueError(f"row {row} has no group; fill it in, or remove the row")
    return np.asarray(coded[rows])
