"""The columns of `adjust`: categories such as a batch, or numbers such as an age."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evowatt._library import Array
from evowatt._table import Codes, Columns, as_table, find_empty, is_frame, read_columns, take

_FEW_CODES, _ROWS_A_CODE = 10, 3


@dataclass(frozen=True)
class Confounders:
    """How a fit read them."""

    names: list[str]
    named: bool  # by a frame, and not only by position
    words: dict[int, Codes]


def _as_columns(given: Any, rows: int) -> Any:
    if np.ndim(given) == 1:
        given = given.to_frame() if hasattr(given, "iloc") else np.asarray(given)[:, None]
    table = as_table(given, "adjust")
    if table.shape[0] != rows:
        raise ValueError(f"adjust has {table.shape[0]} rows, and X has {rows}")
    return table


def _has_names(table: Any) -> bool:
    return is_frame(table) and all(isinstance(name, str) for name in table.columns)


def _holds_codes(values: Array) -> bool:
    """Whole numbers name batches or sites if they are few, or count up and repeat."""
    present = values[~np.isnan(values)]
    distinct = np.unique(present)
    if (distinct % 1).any() or _ROWS_A_CODE * len(distinct) > len(present):
        return False
    return bool(len(distinct) <= _FEW_CODES or (distinct[0] >= 0 and distinct[-1] <= len(distinct)))


def read_confounders(given: Any, rows: Array) -> tuple[Columns, Confounders]:
    table = take(_as_columns(given, len(rows)), rows)
    named = _has_names(table)
    names = list(table.columns) if named else [f"adjust[{i}]" for i in range(table.shape[1])]
    columns = read_columns(table, names)
    find_empty(columns)
    for index, reason in columns.left_out.items():
        raise ValueError(f"cannot adjust for {names[index]!r} ({reason}); recode it, or drop it")
    if batches := [index for index, values in enumerate(columns.values) if _holds_codes(values)]:
        columns = read_columns(table, names, batches)
    return columns, Confounders(names, named, columns.words)


def read_confounders_again(given: Any, rows: int, fitted: Confounders) -> Columns:
    table = _as_columns(given, rows)
    if fitted.named and _has_names(table):
        if absent := [name for name in fitted.names if name not in table.columns]:
            raise ValueError(f"adjust lacks the column {absent[0]!r}, which the fit had")
        table = table[fitted.names]
    if table.shape[1] != len(fitted.names):
        raise ValueError(
            f"adjust has {table.shape[1]} columns, and had {len(fitted.names)} in the fit"
        )
    return read_columns(table, fitted.names, known=fitted.words)
