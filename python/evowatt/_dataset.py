"""X, y, groups and confounders, as the library's rules for columns leave them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evowatt._confounders import Confounders, raw_confounders
from evowatt._frames import take
from evowatt._library import (
    Array,
    Loans,
    ffi,
    freed,
    items,
    lib,
    make,
    spell,
    to_array,
)
from evowatt._table import Columns, RawTable
from evowatt._target import Target, code_groups, raw_target, read_events, read_groups


@dataclass(frozen=True)
class Dataset:
    rows: Array  # a mask of those that are kept
    columns: Array  # of X, one for each feature
    features: Columns
    target: Target | None
    groups: Array | None
    adjustment: tuple[Columns, Confounders] | None
    notes: list[str]

    def lend(self, loans: Loans) -> Any:
        table = self.features.lend(loans)
        table.groups = loans.array("uint32_t", self.groups)
        if self.target:
            table.target = loans.array("double", self.target.values)
            table.classes = len(self.target.codes)
            table.events = loans.array("uint8_t", self.target.events)
        if self.adjustment:
            table.confounders = self.adjustment[0].lend(loans)
        return table


def _read_target(raw: RawTable, typed: Any) -> Target:
    codes = raw.codes(0, to_array(typed.class_rows, typed.classes)) if typed.classes else {}
    events = to_array(typed.events, typed.rows) if typed.events else None
    return Target(to_array(typed.target, typed.rows), codes, events)


def _read_adjustment(raw: RawTable, named: Confounders, typed: Any) -> tuple[Columns, Confounders]:
    count = len(named.names)
    values = np.array([to_array(own.values, typed.rows) for own in items(typed.confounders, count)])
    words = raw.words(typed.confounders, count)
    return Columns(values, words), replace(named, words=words)


def read_dataset(
    table: Any,
    names: Sequence[str],
    y: Any,
    groups: Any = None,
    adjust: Any = None,
    *,
    event: Any = None,
    task: int = lib.EW_TASK_AUTO,
    min_class_rows: int = 0,
    categorical: Collection[int] = (),
    keep: Collection[int] = (),
) -> Dataset:
    loans, count = Loans(), table.shape[0]
    options = ffi.new("ew_typing_options *", {"task": task, "min_class_rows": min_class_rows})
    target = None if y is None else raw_target(y, count)
    confounders = None if adjust is None else raw_confounders(adjust, count)
    raw = RawTable(table, "X", names, categorical=categorical, keep=keep)
    if target:
        options.target = target.lend(loans)
    if event is not None:
        events = RawTable(read_events(event, count)[:, None], "event", ["event"])
        options.event = events.lend(loans)
    if confounders:
        options.confounders = confounders[0].lend(loans)
    if groups is not None:
        options.groups = loans.array("uint32_t", np.nan_to_num(code_groups(groups, count)))
    with freed(make(lib.ew_table_type, raw.lend(loans), options), lib.ew_typed_table_free) as typed:
        del loans  # lets go of the values, which may be copied without some rows or columns
        rows = np.zeros(count, bool)
        rows[to_array(typed.kept_rows, typed.rows)] = True
        read_groups(groups, rows)  # a gap matters only in a row that is kept
        return Dataset(
            rows,
            to_array(typed.columns, typed.features).astype(np.intp),
            raw.features(typed),
            _read_target(target, typed) if target else None,
            to_array(typed.groups, typed.rows) if typed.groups else None,
            _read_adjustment(*confounders, typed) if confounders else None,
            [spell(typed.notes[i], typed.note_options[i]) for i in range(typed.note_count)],
        )


def find_groups(
    table: Any, names: list[str] | None, features: list[int], others: list[int], target: Target
) -> Array | None:
    """The groups of new rows, by the columns that were no features in the fit."""
    if not others:
        return None
    columns = sorted([*features, *others])
    try:
        found = read_dataset(
            take(table, columns=columns),
            [f"x{column}" if names is None else names[column] for column in columns],
            None if np.isnan(target.values).any() else target.values,
            task=lib.EW_TASK_CLASSIFICATION if target.codes else lib.EW_TASK_REGRESSION,
            min_class_rows=1,
            keep=np.searchsorted(columns, features).tolist(),
        )
    except ValueError:  # no fit could use these rows, as when they have one class
        return None
    if found.groups is None:
        return None
    # Every new row is scored, so one that a fit would leave out is a group of its own.
    groups = len(found.rows) + np.arange(len(found.rows))
    groups[found.rows] = found.groups
    return np.asarray(np.unique(groups, return_inverse=True)[1])
