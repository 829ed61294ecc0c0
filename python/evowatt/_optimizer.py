"""A search of a box, which the caller drives or which runs a compiled objective."""

import copy
import math
import tempfile
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from evowatt._library import (
    Array,
    Loans,
    Path,
    call,
    choice,
    enum_names,
    ffi,
    freed,
    items,
    lib,
    make,
    positive,
    set_checkpoint,
    set_counts,
    text,
    to_array,
)
from evowatt._objective import Objective
from evowatt._progress import Progress
from evowatt._variables import Start, Variables, rows_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

AN_OBJECTIVE = "to minimise, or NaN for a point that failed"
AT_OR_BELOW_ZERO = "that is met at 0 or below, such as 4 - x[0] for x[0] >= 4"
_PICKLED = "_variables", "_options", "_counts", "_is_waiting"
_MESSAGES = {
    "evaluations": "The budget of evaluations is spent.",
    "time": "The time limit was reached.",
    "stall": "The search stalled.",
    "exhausted": "Nothing new was left to try.",
    "interrupted": "The search was stopped before any limit.",
    "target": "The target was reached.",
    "generations": "The limit of generations was reached.",
}


class SearchOptions(TypedDict, total=False):
    """As the options of `evowatt optimize`."""

    algorithm: str | None
    seed: int
    evaluations: float | None
    generations: int | None
    time: float | None
    stall: int | None
    target: float | None
    population: int | None
    islands: int | None
    topology: str
    migration_interval: int | None
    migrants: int | None
    reference: ArrayLike | None
    checkpoint: Path | None
    resume: bool
    verbose: bool | None
    tolerance: float | None
    noisy: bool


def _read_options(given: SearchOptions, objectives: int, loans: Loans) -> Any:
    if unknown := sorted(given.keys() - SearchOptions.__annotations__.keys()):
        known = ", ".join(SearchOptions.__annotations__)
        raise TypeError(f"there is no option {unknown[0]!r}; a search takes {known}")
    options = ffi.new("ew_optimize_options *", lib.ew_optimize_defaults())
    counts = "evaluations generations stall population islands migration_interval migrants"
    set_counts(options, 1, **{name: given.get(name) for name in counts.split()})
    set_counts(options, 0, seed=given.get("seed"))
    set_checkpoint(options, loans, given.get("checkpoint"), given.get("resume", False))
    options.algorithm = loans.text(given.get("algorithm"))
    options.topology = choice("topology", given.get("topology", "ring"), enum_names("ew_topology"))
    if given.get("time") is not None:
        options.seconds = positive("time", given["time"])
    if given.get("target") is not None:
        options.target = given["target"]
    if (reference := given.get("reference")) is not None:
        options.reference = loans.array("double", rows_of("reference", reference, objectives))
    return options


def _read_optimum(optimum: Any, variables: Variables) -> Any:
    from scipy.optimize import OptimizeResult  # slow to import

    solutions, stop = items(optimum.solutions, optimum.count), text(lib.ew_stop_name(optimum.stop))
    x = np.array([to_array(each.x, optimum.variables) for each in solutions])
    values = np.array([to_array(each.f, optimum.objectives) for each in solutions])
    missed = not math.isnan(optimum.options.target) and stop != "target"
    result = OptimizeResult(
        x=x,
        fun=values,
        success=optimum.feasible and not missed and stop != "interrupted",
        status=optimum.stop,
        message=_MESSAGES[stop] + ("" if optimum.feasible else " No point met the constraints."),
        nfev=optimum.evaluations,
        nit=optimum.generations,
        stop=stop,
        feasible=optimum.feasible,
        constr_violation=solutions[0].violation,
        algorithm=text(optimum.options.algorithm),
        history=np.array(
            [(at.evaluations, at.value) for at in items(optimum.history, optimum.history_count)]
        ),
    )
    if optimum.objectives == 1:
        result.update(x=x[0], fun=float(values[0, 0]))
    else:
        reference = to_array(optimum.reference, optimum.objectives) if optimum.reference else None
        result.update(hypervolume=optimum.hypervolume, reference=reference)
    if variables.names:
        result.named = variables.named(result.x)
    if repeats := optimum.noise.repeats:
        result.update(repeats=repeats, standard_error=optimum.noise.deviation / math.sqrt(repeats))
    return result


class Optimizer:
    """A search by ask and tell. It takes the options of `minimize`, and gives the same result.

    `constraints` and `equalities` are the numbers of each that `tell` gets for a point.
    It can be pickled at any time, even between an `ask` and its `tell`.

    >>> optimizer = Optimizer([(-5, 5)] * 3, evaluations=2000)
    >>> while len(points := optimizer.ask()):
    ...     optimizer.tell((points**2).sum(axis=1))
    >>> best = optimizer.result().x
    """

    def __init__(
        self,
        bounds: Any,
        *,
        objectives: int = 1,
        constraints: int = 0,
        equalities: int = 0,
        integrality: ArrayLike | None = None,
        x0: Start | None = None,
        _compiled: tuple[Objective, Any] | None = None,
        **options: "Unpack[SearchOptions]",
    ) -> None:
        self._variables, self._options = Variables(bounds, integrality, x0), copy.deepcopy(options)
        self._counts = objectives, constraints, equalities
        self._is_waiting = False
        self._open(options, _compiled, None)

    def _open(
        self, options: SearchOptions, compiled: tuple[Objective, Any] | None, saved: str | None
    ) -> None:
        loans, problem = Loans(), ffi.new("ew_optimize_problem *")
        self._variables.describe(problem, loans)
        set_counts(problem, objectives=self._counts[0])
        set_counts(problem, 0, constraints=self._counts[1], equalities=self._counts[2])
        problem.constraints += problem.equalities
        problem.noisy = bool(options.get("noisy"))
        if options.get("tolerance") is not None:
            problem.tolerance = positive("tolerance", options["tolerance"])
        settings = _read_options(options, problem.objectives, loans)
        settings.resume_from = loans.text(saved)
        if (starts := self._variables.starts) is not None:
            settings.starts, settings.start_count = loans.array("double", starts), len(starts)
        self._progress = Progress(options.get("verbose"))
        settings.progress = self._progress.callback(loans)
        runtime = ffi.NULL
        if compiled:
            problem.objective, runtime = loans.hold(compiled[0].handle), compiled[1]
        made = make(lib.ew_optimizer_new, runtime, problem, settings)
        self._handle = ffi.gc(made, lib.ew_optimizer_free)
        self._loans, self._lock = loans, threading.Lock()
        self._shape = problem.variables, problem.objectives, problem.constraints

    def __getstate__(self) -> dict[str, Any]:
        with tempfile.TemporaryDirectory() as folder:
            self.save(f"{folder}/state")
            with open(f"{folder}/state", "rb") as file:
                state = {"format": 1, "saved": file.read()}
        return state | {name: getattr(self, name) for name in _PICKLED}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] > 1:
            raise ValueError("a later release pickled this Optimizer; upgrade evowatt")
        vars(self).update({name: state[name] for name in _PICKLED})
        options = self._options.copy()
        options["resume"] = options.get("checkpoint") is not None
        with tempfile.NamedTemporaryFile() as file:
            file.write(state["saved"])
            file.flush()
            self._open(options, None, file.name)
        if self._is_waiting:
            self.ask()

    def _call(self, way: Callable[..., Any], function: Any, *arguments: Any) -> Any:
        with self._lock, self._loans.raising():
            return way(function, self._handle, *arguments)

    @property
    def stopped(self) -> bool:
        return bool(lib.ew_optimizer_has_stopped(self._handle))

    def ask(self) -> Array:
        """Points to evaluate, a row each: the same until `tell`, and none once it has stopped."""
        points, count = ffi.new("double **"), ffi.new("size_t *")
        with self._lock, self._loans.raising():
            call(lib.ew_optimizer_ask, self._handle, points, count)
            asked = to_array(points[0], count[0], self._shape[0])
            self._is_waiting = len(asked) > 0
        if not len(asked):
            self._progress.__exit__()
        return asked

    def named(self, points: ArrayLike) -> dict[str, Any]:
        """For bounds that are a dictionary: a point's value for each name, or rows' columns."""
        return self._variables.named(np.asarray(points, float))

    def tell(self, values: ArrayLike, constraints: ArrayLike | None = None) -> None:
        """Takes the objectives and the constraints (met at 0 or below), a row for each point.

        The equalities follow the constraints in each row. A point with a NaN has failed, and is
        worse than any other.
        """
        values = read_numbers(values, None, AN_OBJECTIVE)
        outputs = per_point("the objectives", values, self._shape[1])
        if constraints is not None or self._shape[2]:
            if constraints is None:
                raise ValueError(f"tell needs the {self._shape[2]} constraints of each point too")
            constraints = read_numbers(constraints, None, AT_OR_BELOW_ZERO)
            outputs = np.hstack(
                [outputs, per_point("the constraints", constraints, self._shape[2])]
            )
        self._call(call, lib.ew_optimizer_tell, Loans().array("double", outputs), len(outputs))
        self._is_waiting = False

    def result(self) -> Any:
        """The best so far, as SciPy's OptimizeResult. Not between an `ask` and its `tell`."""
        with freed(self._call(make, lib.ew_optimizer_result), lib.ew_optimum_free) as optimum:
            return _read_optimum(optimum, self._variables)

    def save(self, path: Path) -> None:
        """Writes the state, from which `checkpoint=path, resume=True` goes on."""
        self._call(call, lib.ew_optimizer_save, Loans().text(path))

    def _advance(self, generations: int) -> None:
        self._call(call, lib.ew_optimizer_run, generations)

    def _close(self) -> None:
        self._progress.__exit__()
        ffi.release(self._handle)


def _plain(values: Any, function: Callable[..., Any] | None, advice: str) -> Any:
    """It looks into lists, since NumPy would turn True or a masked value there into a number."""
    if isinstance(values, float):
        return values
    if isinstance(values, list | tuple):
        return [_plain(each, function, advice) for each in values]
    array = np.asarray(values)
    if array.dtype == bool or (
        array.dtype == object and any(isinstance(each, bool | np.bool_) for each in array.flat)
    ):
        source = "tell got" if function is None else f"{function!r} returned"
        raise TypeError(f"{source} True or False; return a number {advice}")
    if array.dtype.kind == "c":
        array = np.where(array.imag == 0, array.real, np.nan)
    return np.where(values.mask, np.nan, array) if isinstance(values, np.ma.MaskedArray) else array


def read_numbers(values: Any, function: Callable[..., Any] | None, advice: str) -> Array:
    """A copy, as a function may reuse its array. A value that is masked or not real is NaN."""
    return np.array(_plain(values, function, advice), float)


def per_point(name: str, values: ArrayLike, width: int) -> Array:
    rows = np.asarray(values, float)
    rows = rows[:, None] if rows.ndim == 1 else rows
    if rows.ndim != 2 or rows.shape[1] != width:
        raise ValueError(
            f"{name} need a row of {width} for each point, and have the shape {np.shape(values)}; "
            "check `objectives` and `constraints`"
        )
    return rows
