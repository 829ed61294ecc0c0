"""Finds the columns of a fit in a new frame: by name, and by order among those of one name."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from evowatt._frames import is_frame, renamed
from evowatt._table import composed


def _labels(frame: Any) -> list[Any]:
    return list(frame.columns.tolist() if hasattr(frame, "iloc") else frame.columns)


def names_of(table: Any) -> list[str] | None:
    """Columns that share a name get their number too, as in the command."""
    if not is_frame(table):
        return None
    names: list[str] = _labels(table)
    if not all(isinstance(name, str) for name in names):
        return None
    if len(set(names)) == len(names):
        return names
    counts = Counter(names)
    return [f"{name}#{i + 1}" if counts[name] > 1 else name for i, name in enumerate(names)]


def with_names(table: Any, fitted: Any) -> Any:
    """Numbers a frame's shared names, and takes the fit's if they are the same text."""
    names, known = names_of(table), getattr(fitted, "feature_names_in_", None)
    if names is None:
        return table
    if known is not None and names != known.tolist():
        names = known.tolist() if [*map(composed, names)] == [*map(composed, known)] else names
    return table if names == _labels(table) else renamed(table, names)


def _namesakes(names: Sequence[str]) -> dict[str, list[int]]:
    """The columns of each name in a file, where pandas reads the second TP53 as TP53.1."""
    places = {composed(name): index for index, name in enumerate(names)}
    found: dict[str, list[int]] = {}
    for name, index in places.items():
        shared, sign, number = name.rpartition("#")
        found.setdefault(shared if sign and number == str(index + 1) else name, []).append(index)
    for name, columns in list(found.items()):
        while name in found and (later := f"{name}.{len(columns)}") in found:
            columns += found.pop(later)
    return found


def match_columns(fitted: Sequence[str], names: Sequence[str], wanted: Sequence[int]) -> list[int]:
    """The new place of each wanted column of the fit."""
    old, new = _namesakes(fitted), _namesakes(names)
    shared_name = {index: name for name, columns in old.items() for index in columns}
    places = {composed(name): index for index, name in enumerate(names)}
    only_wanted = set(places) <= {composed(fitted[index]) for index in wanted}
    twins = Counter(name.lower() for name in old) | Counter(name.lower() for name in new)
    folded = {name.lower(): own for name, own in new.items() if twins[name.lower()] == 1}
    found, lacking = [], []
    for index in wanted:
        name = composed(fitted[index])
        shared = shared_name.get(index, name)
        before, now = old[shared], new.get(shared) or folded.get(shared.lower(), [])
        if len(now) == len(before):
            found.append(now[before.index(index)])
        elif name in places and (only_wanted or not now or (name != shared and len(now) == 1)):
            found.append(places[name])
        elif now:
            raise ValueError(
                f"X has {len(now)} columns named {shared!r}, and had {len(before)} in the fit, so "
                "they cannot be matched by their order; give it the same ones"
            )
        else:
            lacking.append(name)
    if lacking:
        more = f" and {len(lacking) - 5} more" if len(lacking) > 5 else ""
        listed = ", ".join(map(repr, lacking[:5]))
        raise ValueError(f"X lacks columns that the model needs: {listed}{more}")
    return found


def find_inputs(selector: Any, names: list[str] | None) -> tuple[list[int], list[int]]:
    """The columns of X that the model reads, and those that were no features in the fit."""
    frozen, known = selector._frozen, getattr(selector, "feature_names_in_", None)
    inputs = list(frozen.inputs or selector.selected_.indices)
    if known is None or names is None or names == known.tolist():
        return inputs, list(frozen.left_out)
    old, left_out = _namesakes(known), set(frozen.left_out)
    features = {name.lower() for name, own in old.items() if not left_out.issuperset(own)}
    new = _namesakes(names)
    inputs = match_columns(known, names, inputs)
    others = {index for name in new if name.lower() not in features for index in new[name]}
    return inputs, sorted(others.difference(inputs))
