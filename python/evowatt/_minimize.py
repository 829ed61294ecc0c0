"""Minimises a function within a box, in the manner of scipy.optimize."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from evowatt._library import Array, choice, lib
from evowatt._objective import Objective
from evowatt._optimizer import (
    AN_OBJECTIVE,
    AT_OR_BELOW_ZERO,
    Optimizer,
    SearchOptions,
    read_numbers,
)
from evowatt._run import open_runtime
from evowatt._variables import Start, Variables

if TYPE_CHECKING:
    from typing_extensions import Unpack

Function = Callable[..., Any]
Map = Callable[[Function, Iterable[Any]], Iterable[Any]]
_ALL_GENERATIONS = 2**64 - 1


@dataclass(frozen=True)
class _Bound:
    """A function with its further arguments, which a pool of processes can pickle."""

    function: Function
    arguments: Sequence[Any] = ()
    advice: str = AN_OBJECTIVE  # which number it should return

    def __call__(self, x: Any) -> Any:
        value = self.function(x, *self.arguments)
        if value is None:  # NumPy would take it for NaN
            raise TypeError(f"{self.function!r} returned None, and not a number")
        return read_numbers(value, self.function, self.advice)


@dataclass(frozen=True)
class _Limit:
    """Met where low <= values(points) <= high."""

    values: Callable[[Array], Array]
    low: Any = -np.inf
    high: Any = 0.0

    def split(self, values: Array) -> tuple[Array, Array]:
        """The columns that are met at 0 or below, and those that are met at 0."""
        low, high = (np.broadcast_to(side, values.shape[1:]) for side in (self.low, self.high))
        equal = low == high
        below, above = (low > -np.inf) & ~equal, (high < np.inf) & ~equal
        sides = [low[below] - values[:, below], values[:, above] - high[above]]
        return np.hstack(sides), values[:, equal] - low[equal]


class _Constraints:
    """All limits as columns. It learns their number at the search's first point."""

    def __init__(self, limits: list[_Limit], first: Array) -> None:
        self._limits = limits
        columns = self._evaluate(first)
        self.inequalities, self.equalities = (part.shape[1] for part in columns)
        self._known: tuple[Array, Array] | None = first, np.hstack(columns)

    def _evaluate(self, points: Array) -> tuple[Array, Array]:
        parts = [limit.split(limit.values(points)) for limit in self._limits]
        sides, equalities = (np.hstack(each) for each in zip(*parts))
        room = max(1, lib.EW_MOST_CONSTRAINTS - equalities.shape[1])
        if sides.shape[1] > room:  # the rest count as one
            rest = np.maximum(0, sides[:, room - 1 :]).sum(axis=1, keepdims=True)
            sides = np.hstack([sides[:, : room - 1], rest])
        return sides, equalities

    def __call__(self, points: Array) -> Array:
        known, self._known = self._known, None
        if known and (known[0] == points[:1]).all():
            return np.vstack([known[1], self(points[1:])]) if len(points) > 1 else known[1]
        return np.hstack(self._evaluate(points))


def _over_rows(
    function: _Bound, batch: bool, spread: Map, variables: Variables
) -> Callable[[Array], Array]:
    def evaluate(points: Array) -> Array:
        own: Any = points.copy()  # the function may write into it
        if variables.names:
            own = variables.named(own) if batch else [*map(variables.named, own)]
        values = function(own) if batch else np.array([*map(np.ravel, spread(function, own))])
        if values.shape[:1] != (len(points),):
            raise ValueError(
                f"with batch=True a function needs a row for each of the {len(points)} rows of x, "
                f"and {function.function!r} gave the shape {values.shape}"
            )
        return values.reshape(len(points), -1)

    return evaluate


def _read_limit(
    given: Any, arguments: Sequence[Any], batch: bool, over_rows: Callable[[_Bound, bool], Function]
) -> _Limit:
    if callable(given):
        return _Limit(over_rows(_Bound(given, arguments, AT_OR_BELOW_ZERO), batch))
    if isinstance(given, dict):
        is_equality = choice("a constraint's type", str(given["type"]).lower(), ["ineq", "eq"])
        advice = "that is met at 0 or above, as in SciPy, such as x[0] - 4 for x[0] >= 4"
        advice = "that is met at 0, such as x[0] - 4 for x[0] == 4" if is_equality else advice
        values = over_rows(_Bound(given["fun"], given.get("args", ()), advice), False)
        return _Limit(values, 0.0, 0.0 if is_equality else np.inf)
    if hasattr(given, "fun"):
        advice = "that is met between lb and ub, such as x[0] with lb=4 for x[0] >= 4"
        return _Limit(over_rows(_Bound(given.fun, (), advice), False), given.lb, given.ub)
    if hasattr(given, "A"):
        return _Limit(lambda points: np.asarray(given.A @ points.T).T, given.lb, given.ub)
    raise TypeError(f"a constraint is a function, or one of SciPy's constraints, not {given!r}")


def _drive(optimizer: Optimizer, step: Callable[[], None], callback: Function | None) -> Any:
    reported = 0
    while not optimizer.stopped:
        step()
        try:
            so_far = optimizer.result() if callback else None
        except ValueError:  # no point has had a value yet
            continue
        if callback and so_far and so_far.nit > reported:
            reported = so_far.nit
            try:
                if callback(so_far):
                    break
            except StopIteration:
                break
    return optimizer.result()


def minimize(
    fun: Function | Objective,
    bounds: Any = None,
    *,
    args: Sequence[Any] = (),
    x0: Start | None = None,
    batch: bool = False,
    objectives: int = 1,
    constraints: Any = (),
    integrality: ArrayLike | None = None,
    callback: Function | None = None,
    workers: Map = map,
    threads: int | None = None,
    devices: str | Sequence[str] = "auto",
    energy_weight: float | None = None,
    **options: "Unpack[SearchOptions]",
) -> Any:
    """Finds the least value of `fun` within `bounds`, or the front of its several values.

    Parameters
    ----------
    fun : `fun(x, *args)` gives one number for each objective; NaN marks a point that failed.
        Or an `Objective`, which runs without Python on `threads` and `devices`.
    bounds : a pair (low, high) for each variable, or SciPy's Bounds. "log" or "int" may follow a
        pair, and a list of strings is categories. With a dictionary of these, the functions get a
        dictionary too, and the result has one as `named`.
    x0 : a point to start from, or a row for each of several.
    batch : `fun` and plain constraints take many points as rows, and return a row for each.
    objectives : how many values `fun` gives.
    constraints : one or a list of: a function like `fun` whose values are met at 0 or below, or
        SciPy's NonlinearConstraint, LinearConstraint or dictionary, equalities included, with
        SciPy's signs. A constraint or `fun` that returns a bool raises a TypeError.
    integrality : True for each variable that is a whole number.
    callback : gets the result so far after each generation; returning True stops the search.
    workers : a `map`, such as a pool's, that evaluates the points of a generation.
    **options : algorithm, seed, evaluations, generations, time, stall, target, population,
        islands, topology, migration_interval, migrants, reference, checkpoint, resume, verbose,
        tolerance, noisy.

    Returns
    -------
    SciPy's OptimizeResult. With several objectives, `x` and `fun` have a row for each point of
    the front. All but `run`, which holds the seconds and the energy, depends only on the
    arguments and the seed. It also has `stop`, `feasible`, `constr_violation`, `history`, and for
    a front `hypervolume`. `success` means that the point is feasible, any `target` was reached,
    and a limit ended the search. For a noisy function, `fun` is an average, with its `repeats` and
    `standard_error`.
    """
    if not callable(workers):
        raise TypeError("workers needs a map, such as ProcessPoolExecutor(4).map")
    compiled = fun if isinstance(fun, Objective) else None
    listed = constraints if isinstance(constraints, list | tuple) else [constraints]
    if compiled and (listed or args):
        raise ValueError("an Objective takes no args, and its source holds its constraints")
    bounds = compiled.bounds if compiled and bounds is None else bounds
    variables = Variables(bounds, integrality, x0)
    given: dict[str, Any] = {"integrality": integrality, "x0": x0, **options}
    given["objectives"] = compiled.objectives if compiled else objectives

    def over_rows(function: _Bound, takes_rows: bool) -> Function:
        return _over_rows(function, takes_rows, workers, variables)

    evaluate, limits, calls = over_rows(_Bound(fun, args), batch), None, 0
    if listed:
        unsaved: dict[str, Any] = given | {"checkpoint": None, "resume": False}
        first = Optimizer(bounds, constraints=1, **unsaved).ask()[:1]
        limits = _Constraints([_read_limit(each, args, batch, over_rows) for each in listed], first)
        given |= {"constraints": limits.inequalities, "equalities": limits.equalities}

    def ask_and_tell() -> None:
        nonlocal calls
        if len(points := optimizer.ask()):
            columns = limits(points) if limits else None
            optimizer.tell(evaluate(points), columns)
            calls += len(points)

    def advance() -> None:
        optimizer._advance(1 if callback else _ALL_GENERATIONS)

    machine = (threads, devices, energy_weight) if compiled else (1, "cpu", None)
    with open_runtime(*machine) as runtime:
        optimizer = Optimizer(
            bounds, _compiled=(compiled, runtime.handle) if compiled else None, **given
        )
        try:
            result = _drive(optimizer, advance if compiled else ask_and_tell, callback)
        finally:
            optimizer._close()  # before its runtime
        run = runtime.finish()
    result.run = run if compiled else replace(run, evaluations=calls, workers=[])
    return result
