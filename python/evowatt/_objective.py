"""Functions that the library evaluates itself."""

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
    """A test problem or a source file. It runs without Python, on every core and GPU."""

    def __init__(self, made: Any) -> None:
        self.handle = ffi.gc(made, lib.ew_objective_free)
        facts = lib.ew_objective_describe(made)
        self.name: str = text(facts.name)
        self.variables: int = facts.variables
        self.objectives: int = facts.objectives
        self.constraints: int = facts.constraints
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
        data: Path | None = None,
    ) -> "Objective":
        """Such as "rastrigin", "zdt1" or "lsgo1"; `data` is the folder of the LSGO suite."""
        loans = Loans()
        options = ffi.new(
            "ew_problem_options *", {"name": loans.text(name), "data": loans.text(data)}
        )
        set_counts(options, variables=dim, objectives=objectives)
        set_counts(options, 0, shift=shift)
        return cls(make(lib.ew_objective_from_problem, options))

    @classmethod
    def source(cls, path: Path, dim: int) -> "Objective":
        """Compiles a file in the kernel language. The file is code, and runs in this process."""
        return cls(make(lib.ew_objective_from_source, Loans().text(path), whole("dim", dim)))

    def __call__(self, x: ArrayLike) -> Array:
        """The objectives and then the constraints, at a point or at each row."""
        points, loans = np.asarray(x, float), Loans()
        if points.shape[-1:] != (self.variables,):
            raise ValueError(f"{self.name} has {self.variables} variables; x is {points.shape}")
        outputs = np.empty((*points.shape[:-1], self.objectives + self.constraints))
        arguments = loans.array("double", points), points.size // self.variables
        call(lib.ew_objective_evaluate, self.handle, *arguments, loans.array("double", outputs))
        return outputs if outputs.shape[-1] > 1 else np.take(outputs, 0, axis=-1)
