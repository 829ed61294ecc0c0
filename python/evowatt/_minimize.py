"""Minimises a function within a box, in the manner of scipy.optimize."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from evowatt._library import Array
from evowatt._objective import Objective
from evowatt._optimizer import (
    AN_OBJECTIVE,
    AT_OR_BELOW_ZERO,
    Optimizer,
    SearchOptions,
    read_numbers,
)
from evowatt._run import open_runtime

if TYPE_CHECKING:
    from typing_extensions import Unpack

Function = Callable[..., Any]
Map = Callable[[Function, Iterable[Array]], Iterable[Any]]
_ALL_GENERATIONS = 2**64 - 1


@dataclass(frozen=True)
class _Bound:
    """A function with its further arguments, which a pool of processes can pickle."""

    function: Function
    arguments: Sequence[Any] = ()
    advice: str = AN_OBJECTIVE  # which number it should return

    def __call__(self, x: Array) -> Any:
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

    def violation(self, points: Array) -> Array:
        values = self.values(points)
        with np.errstate(invalid="ignore"):  # an infinite value at an infinite limit is within it
            excess = np.fmax(0, np.fmax(self.low - values, values - self.high))
        total: Array = np.where(np.isnan(values), np.nan, excess).sum(axis=1)
        return total


def _over_rows(function: _Bound, batch: bool, spread: Map) -> Callable[[Array], Array]:
    def evaluate(points: Array) -> Array:
        own = points.copy()  # the function may write into it
        values = function(own) if batch else np.array([*map(np.ravel, spread(function, own))])
        if values.shape[:1] != (len(points),):
            raise ValueError(
                f"with batch=True a function needs a row for each of the {len(points)} rows of x, "
                f"and {function.function!r} gave the shape {values.shape}"
            )
        return values.reshape(len(points), -1)

    return evaluate


def _read_limit(given: Any, arguments: Sequence[Any], batch: bool, spread: Map) -> _Limit:
    if callable(given):
        return _Limit(_over_rows(_Bound(given, arguments, AT_OR_BELOW_ZERO), batch, spread))
    if isinstance(given, dict):
        advice = "that is met at 0 or above, as in SciPy, such as x[0] - 4 for x[0] >= 4"
        values = _over_rows(_Bound(given["fun"], given.get("args", ()), advice), False, spread)
        limit = _Limit(values, 0.0, np.inf if given["type"] == "ineq" else 0.0)
    elif hasattr(given, "fun"):
        advice = "that is met between lb and ub, such as x[0] with lb=4 for x[0] >= 4"
        limit = _Limit(_over_rows(_Bound(given.fun, (), advice), False, spread), given.lb, given.ub)
    elif hasattr(given, "A"):
        limit = _Limit(lambda points: np.asarray(given.A @ points.T).T, given.lb, given.ub)
    else:
        raise TypeError(f"a constraint is a function, or one of SciPy's constraints, not {given!r}")
    if np.any(np.equal(limit.low, limit.high)):
        raise ValueError(
            "a search cannot hit an equality exactly; allow a band, as in "
            "NonlinearConstraint(f, -1e-4, 1e-4), or solve it for one variable"
        )
    return limit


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
    x0: ArrayLike | None = None,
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
    bounds : a pair (low, high) for each variable, or SciPy's Bounds.
    x0 : a point to start from, or a row for each of several.
    batch : `fun` and plain constraints take a row for each of many points, and answer likewise.
    objectives : how many values `fun` gives.
    constraints : one or a list of: a function like `fun` whose values are met at 0 or below, or
        SciPy's NonlinearConstraint, LinearConstraint or "ineq" dictionary. None may answer a bool.
    integrality : True for each variable that is a whole number.
    callback : gets the result so far after each generation; returning True stops the search.
    workers : a `map`, such as a pool's, that evaluates the points of a generation.
    **options : algorithm, seed, evaluations, generations, time, stall, target, population,
        islands, topology, migration_interval, migrants, reference, checkpoint, resume, verbose.

    Returns
    -------
    SciPy's OptimizeResult. With several objectives, `x` and `fun` have a row for each point of
    the front. All but `run`, which holds the seconds and the energy, depends only on the
    arguments and the seed.
    """
    listed = constraints if isinstance(constraints, list | tuple) else [constraints]
    limits = [_read_limit(each, args, batch, workers) for each in listed]
    if not callable(workers):
        raise TypeError("workers needs a map, such as ProcessPoolExecutor(4).map")
    compiled = fun if isinstance(fun, Objective) else None
    if compiled and (limits or args):
        raise ValueError("an Objective takes no args, and its source holds its constraints")
    evaluate = _over_rows(_Bound(fun, args), batch, workers)

    def ask_and_tell() -> None:
        if len(points := optimizer.ask()):
            violations = [limit.violation(points) for limit in limits]
            optimizer.tell(evaluate(points), np.transpose(violations) if limits else None)

    def advance() -> None:
        optimizer._advance(1 if callback else _ALL_GENERATIONS)

    machine = (threads, devices, energy_weight) if compiled else (1, "cpu", None)
    with open_runtime(*machine) as runtime:
        optimizer = Optimizer(
            compiled.bounds if compiled and bounds is None else bounds,
            objectives=compiled.objectives if compiled else objectives,
            constraints=len(limits),
            integrality=integrality,
            x0=x0,
            _compiled=(compiled, runtime.handle) if compiled else None,
            **options,
        )
        try:
            result = _drive(optimizer, advance if compiled else ask_and_tell, callback)
        finally:
            optimizer._close()  # before its runtime
        run = runtime.finish()
    result.run = run if compiled else replace(run, evaluations=result.nfev, workers=[])
    return result
