"""The variables of a search: their bounds, names, scales and categories."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evowatt._library import Array, Loans, ffi

Start = ArrayLike | Mapping[str, Any] | Sequence[Mapping[str, Any]]
_NEEDS = "bounds needs a finite pair (low, high) for each variable"


def rows_of(name: str, values: ArrayLike, width: int) -> Array:
    rows = np.atleast_2d(np.asarray(values, float))
    if rows.ndim != 2 or rows.shape[1] != width:
        raise ValueError(f"{name} needs {width} numbers a point, and has the shape {rows.shape}")
    return rows


class Variables:
    def __init__(self, bounds: Any, integrality: ArrayLike | None, x0: Start | None) -> None:
        if hasattr(bounds, "lb"):  # SciPy's Bounds, in which one number may stand for all
            like = np.empty(() if x0 is None else np.shape(np.asarray(x0))[-1:])
            bounds = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub, like)[:2])
        self.names = list(bounds) if isinstance(bounds, Mapping) else None
        self.categories: dict[int, list[str]] = {}
        self.marks: dict[int, Sequence[str]] = {}
        if self.names is not None or isinstance(bounds, list | tuple):
            given = bounds if self.names is None else bounds.values()
            bounds = [self._read_pair(axis, each) for axis, each in enumerate(given)]
        self.box = np.array(bounds, float)
        if self.box.ndim != 2 or self.box.shape[1] != 2 or not np.isfinite(self.box).all():
            raise ValueError(_NEEDS)
        self.integer = self._read_integrality(False if integrality is None else integrality)
        self.starts = None if x0 is None else self._read_starts(x0)

    def _read_pair(self, axis: int, given: Any) -> Any:
        if not isinstance(given, list | tuple):
            return given
        if given and all(isinstance(each, str) for each in given):
            self.categories[axis], self.marks[axis] = list(given), ["int"]
            return 0, len(given) - 1
        if any(mark not in ("log", "int") for mark in given[2:]):
            raise ValueError(f"{_NEEDS}, then perhaps 'log' or 'int'; or strings, not {given!r}")
        if given[2:]:
            self.marks[axis] = given[2:]
        return given[:2]

    def _read_integrality(self, given: ArrayLike) -> Array:
        flags = np.full(len(self.box), given) if np.ndim(given) == 0 else given
        if not np.isin(flags, (0, 1)).all():
            raise ValueError("integrality needs True or False for each variable, not indices")
        integer: Array = rows_of("integrality", flags, len(self.box))[0].astype(bool)
        integer[[axis for axis, marks in self.marks.items() if "int" in marks]] = True
        return integer

    def _read_starts(self, x0: Any) -> Array:
        points: Any = [x0] if isinstance(x0, Mapping) else x0
        if self.names and len(points) and isinstance(points[0], Mapping):
            points = [self._number(point, self.names) for point in points]
        return rows_of("x0", points, len(self.box)).copy()

    def _number(self, point: Mapping[str, Any], names: list[str]) -> list[Any]:
        if point.keys() != set(names):
            raise ValueError(f"x0 needs a value for each of {names}, and has {list(point)}")
        values = [point[name] for name in names]
        for axis, words in self.categories.items():
            if values[axis] not in words:
                raise ValueError(f"x0 needs one of {words}, not {values[axis]!r}")
            values[axis] = words.index(values[axis])
        return values

    def named(self, points: Array) -> dict[str, Any]:
        """A value for each name, or for rows of points a column."""
        if self.names is None:
            raise ValueError("the variables have no names; give bounds as a dictionary")
        columns = {}
        for axis, name in enumerate(self.names):
            column = points[..., axis].astype(int if self.integer[axis] else float)
            if axis in self.categories:
                column = np.array(self.categories[axis])[column]
            columns[name] = column if points.ndim > 1 else column.item()
        return columns

    def describe(self, problem: Any, loans: Loans) -> None:
        problem.variables = len(self.box)
        problem.lower, problem.upper = (loans.array("double", side) for side in self.box.T)
        problem.integer = loans.array("_Bool", self.integer)
        if self.names is None and not self.marks:
            return
        problem.described = described = loans.hold(ffi.new("ew_variable[]", len(self.box)))
        for axis, name in enumerate(self.names or ()):
            described[axis].name = loans.text(str(name))
        for axis, marks in self.marks.items():
            described[axis].log = "log" in marks
        for axis, words in self.categories.items():
            described[axis].categories = loans.hold(ffi.new("char *[]", [*map(loans.text, words)]))
            described[axis].category_count = len(words)
