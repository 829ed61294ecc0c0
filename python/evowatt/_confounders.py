"""The columns of `adjust`: categories such as a batch, or numbers such as an age."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from evowatt._frames import as_table, dense, is_frame, is_series, take
from evowatt._table import Codes, Columns, RawTable, composed, read_columns


@dataclass(frozen=True)
class Confounders:
    """How a fit read them."""

    names: list[str]
    named: bool  # by a frame, and not only by position
    words: dict[int, Codes]


def _as_columns(given: Any, rows: int) -> Any:
    if is_series(given):
        given = given.to_frame()
    elif not is_frame(given) and np.ndim(given) == 1:
        given = np.asarray(given)[:, None]
    table = dense(as_table(given, "adjust"))
    if table.shape[0] != rows:
        raise ValueError(f"adjust has {table.shape[0]} rows, and X has {rows}")
    return table


def _has_names(table: Any) -> bool:
    return is_frame(table) and all(isinstance(name, str) and name for name in table.columns)


def raw_confounders(given: Any, rows: int) -> tuple[RawTable, Confounders]:
    """The fit adds the words, once the library has found the categories."""
    table = _as_columns(given, rows)
    named = _has_names(table)
    names = list(table.columns) if named else [f"adjust[{i}]" for i in range(table.shape[1])]
    return RawTable(table, "adjust", names, exact=True), Confounders(names, named, {})


def _find_by_name(table: Any, names: list[str]) -> list[int]:
    """Columns that share a name match by their order among themselves."""
    places: dict[str, list[int]] = {}
    for place, name in enumerate(table.columns):
        places.setdefault(composed(name), []).append(place)
    for name, count in Counter(map(composed, names)).items():
        if name not in places:
            raise ValueError(f"adjust lacks the column {name!r}, which the fit had")
        if len(places[name]) != count:
            raise ValueError(
                f"adjust has {len(places[name])} columns named {name!r}, and had {count} in the fit"
            )
    return [places[composed(name)].pop(0) for name in names]


def read_confounders_again(given: Any, rows: int, fitted: Confounders) -> Columns:
    table = _as_columns(given, rows)
    if fitted.named and _has_names(table):
        table = take(table, columns=_find_by_name(table, fitted.names))
    if table.shape[1] != len(fitted.names):
        raise ValueError(
            f"adjust has {table.shape[1]} columns, and had {len(fitted.names)} in the fit"
        )
    return read_columns(table, fitted.names, fitted.words, "adjust")
