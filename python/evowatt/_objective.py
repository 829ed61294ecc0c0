"""Functions that the library evaluates itself."""

import os
import tempfile
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evowatt._library import (
    Array,
    Loans,
    Path,
    call,
    ffi,
    lib,
    make,
    set_counts,
    text,
    to_array,
    whole,
)


class Objective:
    """A test problem or a source file. It runs without Python, on every core and GPU.

    Its pickle holds a source file's text, but only the name of the LSGO suite's folder.
    """

    def __init__(self, made: Any, recipe: dict[str, Any]) -> None:
        self._recipe = recipe
        self.handle = ffi.gc(made, lib.ew_objective_free)
        facts = lib.ew_objective_describe(made)
        self.name: str = text(facts.name)
        self.variables: int = facts.variables
        self.objectives: int = facts.objectives
        self.constraints: int = facts.constraints - facts.equalities
        self.equalities: int = facts.equalities
        self.bounds: Array | None = None
        if facts.lower:
            sides = [to_array(side, facts.variables) for side in (facts.lower, facts.upper)]
            self.bounds = np.column_stack(sides)

    @classmethod
    def problem(
        cls,
        name: str,
        dim: int | None = None,
        *,
        objectives: int | None = None,
        shift: int = 0,
        offset: float = 0.0,
        data: Path | None = None,
    ) -> "Objective":
        """Such as "rastrigin", "zdt1" or "lsgo1"; `data` is the folder of the LSGO suite."""
        loans = Loans()
        options = ffi.new(
            "ew_problem_options *",
            {"name": loans.text(name), "data": loans.text(data), "offset": offset},
        )
        set_counts(options, variables=dim, objectives=objectives)
        set_counts(options, 0, shift=shift)
        recipe: dict[str, Any] = {"name": name, "dim": dim, "objectives": objectives}
        recipe |= {"shift": shift, "offset": offset, "data": data and os.path.abspath(data)}
        return cls(make(lib.ew_objective_from_problem, options), recipe)

    @classmethod
    def source(cls, path: Path, dim: int) -> "Objective":
        """Compiles a file in the kernel language. The file is code, and runs in this process."""
        made = cls(make(lib.ew_objective_from_source, Loans().text(path), whole("dim", dim)), {})
        with open(path, "rb") as file:
            made._recipe = {"text": file.read(), "dim": dim}
        return made

    def __reduce__(self) -> tuple[Any, ...]:
        return _remake, (self._recipe, self.name, lib.ew_objective_describe(self.handle).identity)

    def __call__(self, x: ArrayLike) -> Array:
        """The objectives, the constraints and the equalities, at a point or at each row."""
        points, loans = np.asarray(x, float), Loans()
        if points.shape[-1:] != (self.variables,):
            raise ValueError(f"{self.name} has {self.variables} variables; x is {points.shape}")
        width = self.objectives + self.constraints + self.equalities
        outputs = np.empty((*points.shape[:-1], width))
        arguments = loans.array("double", points), points.size // self.variables
        call(lib.ew_objective_evaluate, self.handle, *arguments, loans.array("double", outputs))
        return outputs if outputs.shape[-1] > 1 else np.take(outputs, 0, axis=-1)


def _remake(recipe: dict[str, Any], name: str, identity: int) -> Objective:
    if "text" in recipe:
        with tempfile.NamedTemporaryFile(suffix=".c") as file:
            file.write(recipe["text"])
            file.flush()
            made = Objective.source(file.name, recipe["dim"])
    else:
        made = Objective.problem(**recipe)
    if lib.ew_objective_describe(made.handle).identity != identity:
        raise ValueError(f"the files of {name!r} have changed since it was pickled; make it anew")
    made.name = name
    return made
