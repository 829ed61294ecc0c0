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
