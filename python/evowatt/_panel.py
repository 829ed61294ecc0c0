"""What a panel may hold: kept features, groups of features, and costs."""

import numbers
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from evowatt._library import Array, Loans, positive
from evowatt._table import code, composed


class Catalogue:
    """Finds columns of X by name, by position or by a mask."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for index, name in enumerate(self.names):
            places.setdefault(composed(name), []).append(index)
            if name.endswith(f"#{index + 1}"):  # a shared name means all its columns
                places.setdefault(composed(name.rpartition("#")[0]), []).append(index)
        return places

    def find(self, parameter: str, given: Any) -> list[int]:
        if given is None:
            return []
        listed = [given] if isinstance(given, str | numbers.Integral) else list(given)
        if listed and all(isinstance(item, bool | np.bool_) for item in listed):
            return [index for index, chosen in enumerate(self.each(parameter, listed)) if chosen]
        return [index for item in listed for index in self._find_all(parameter, item)]

    def _find_all(self, parameter: str, item: Any) -> list[int]:
        if isinstance(item, numbers.Integral) and -len(self.names) <= int(item) < len(self.names):
            return [int(item) % len(self.names)]
        if composed(item) not in self._places:
            raise ValueError(f"{parameter} lists {item!r}, which is no column of X")
        return self._places[composed(item)]

    def each(self, parameter: str, given: Any) -> list[Any]:
        if len(given) != len(self.names):
            raise ValueError(f"{parameter} has {len(given)} items for {len(self.names)} columns")
        return list(given)


def _as_mapping(given: Any) -> Any:
    """A pandas Series with names in its index goes by them, and not by position."""
    named = hasattr(given, "iloc") and all(isinstance(name, str) for name in given.index)
    return given.to_dict() if named else given


def _read_groups(given: Any, catalogue: Catalogue, used: Array) -> list[tuple[str, list[int]]]:
    """Each group's columns. A column that is in none forms its own."""
    if isinstance(given, Mapping):
        groups = {name: catalogue.find("feature_groups", own) for name, own in given.items()}
    else:
        labels = _as_mapping(given)
        if isinstance(labels, Mapping):
            by_name = {composed(name): label for name, label in labels.items()}
            labels = [by_name.get(composed(name)) for name in catalogue.names]
        coded, codes = code(catalogue.each("feature_groups", labels))
        members: list[list[int]] = [[] for _ in codes]
        for column in np.flatnonzero(~np.isnan(coded)).tolist():
            members[int(coded[column])].append(column)
        groups = dict(zip(codes, members))
    usable = set(used.tolist())
    listed = [(str(name), sorted(usable.intersection(own))) for name, own in groups.items()]
    loners = sorted(usable.difference(*groups.values()))
    return [group for group in listed if group[1]] + [(catalogue.names[i], [i]) for i in loners]


def _read_costs(given: Any, catalogue: Catalogue, groups: list[tuple[str, list[int]]]) -> Array:
    """A group that is not named costs what its features do together."""
    given, by_column, by_group = _as_mapping(given), np.full(len(catalogue.names), np.nan), {}
    if isinstance(given, Mapping):
        names = {name for name, _ in groups}
        for name, cost in given.items():
            if name in names:
                by_group[name] = cost
            else:
                by_column[catalogue.find("costs", name)] = cost
    else:
        by_column[:] = catalogue.each("costs", given)
    costs = np.array([by_group.get(name, sum(by_column[own])) for name, own in groups], float)
    for index in np.flatnonzero(~((costs >= 0) & (costs < np.inf)))[:1]:
        raise ValueError(f"costs needs a number from 0 up for {groups[index][0]!r}")
    return costs


def set_panel(
    options: Any, loans: Loans, selector: Any, catalogue: Catalogue, used: Array
) -> list[str] | None:
    """Returns the names of the feature groups. `used` are the columns that the library sees."""
    if keep := catalogue.find("keep", selector.keep):
        if lost := np.setdiff1d(keep, used).tolist():
            raise ValueError(f"keep lists {catalogue.names[lost[0]]!r}, which cannot be a feature")
        options.keep = loans.array("uint32_t", np.searchsorted(used, keep))
        options.keep_count = len(keep)
    if selector.max_cost is not None:
        options.max_cost = positive("max_cost", selector.max_cost)
    grouped = selector.feature_groups is not None
    if not grouped and selector.costs is None:
        return None
    groups = _read_groups(selector.feature_groups if grouped else {}, catalogue, used)
    if selector.costs is not None:
        options.costs = loans.array("double", _read_costs(selector.costs, catalogue, groups))
    if not grouped:
        return None
    starts = np.cumsum([0, *(len(own) for _, own in groups)])
    features = np.searchsorted(used, [column for _, own in groups for column in own])
    options.feature_groups = (
        len(groups),
        loans.array("size_t", starts),
        loans.array("uint32_t", features),
    )
    return [name for name, _ in groups]
