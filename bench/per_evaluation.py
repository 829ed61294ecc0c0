"""What `optimize` gets for its evaluations, on problems that others wrote: BBOB beside pycma and
SLSQP, CEC2006 and the tension spring beside SLSQP, and functions that fail or are noisy."""

import argparse
import contextlib
import warnings
from collections.abc import Callable
from statistics import mean, median
from typing import Any

import cma
import cocoex
import numpy as np
import scipy.optimize
from common import Array, package, print_header, print_row
from pymoo.problems import get_problem

evowatt = package()
BBOB_SIZES = (5, 500), (20, 2000), (5, 5000), (20, 20000)
BBOB_TARGETS = 10 ** np.linspace(2, -8, 51)
BBOB_INSTANCES = range(6, 11)  # the portfolio was tuned on 1 to 5
# No feasible point of g20 is known, and no published method solves g22.
CEC_PROBLEMS = [number for number in range(1, 25) if number not in (20, 22)]
CEC_SEEDS = 101, 102
TOLERANCE = 1e-6


class FinishedError(Exception):
    pass


class Trial:
    """Counts a solver's different points, and ends it at the goal or the budget.

    `outputs` gives rows of the objective, the inequalities and then the equalities."""

    def __init__(
        self, outputs: Callable[[Array], Array], box: Array, budget: int, goal: float, *counts: int
    ) -> None:
        self.outputs, self.box, self.budget, self.goal = outputs, box, budget, goal
        self.inequalities, self.equalities = counts or (0, 0)
        self.best, self.spent = np.inf, 0
        self.known: dict[bytes, Array] = {}

    def rows(self, points: Array, slack: float = 0) -> Array:
        rows = self.outputs(points)
        for row in rows:
            self.spent += 1
            sides, equalities = np.split(row[1:], [self.inequalities])
            if len(row) == 1 or ((sides <= slack).all() and (abs(equalities) <= TOLERANCE).all()):
                self.best = min(self.best, row[0])
            if self.best <= self.goal or self.spent == self.budget:
                raise FinishedError
        return rows

    def at(self, x: Array) -> Array:
        """SLSQP may stay outside an inequality by the tolerance."""
        x = np.clip(x, *self.box.T)
        if x.tobytes() not in self.known:
            self.known[x.tobytes()] = self.rows(x[None], TOLERANCE)[0]
        return self.known[x.tobytes()]

    def run(self, solver: "Solver", seed: int) -> "Trial":
        with contextlib.suppress(FinishedError), np.errstate(all="ignore"):
            solver(self, seed)
        return self


Solver = Callable[[Trial, int], None]


def ours(trial: Trial, seed: int, algorithm: str | None = None) -> None:
    counts = {"constraints": trial.inequalities, "equalities": trial.equalities}
    search = evowatt.Optimizer(
        trial.box, **counts, evaluations=trial.budget, seed=seed, algorithm=algorithm
    )
    while len(points := search.ask()):
        rows = trial.rows(points)
        search.tell(rows[:, 0], rows[:, 1:] if rows.shape[1] > 1 else None)


def pycma(trial: Trial, seed: int) -> None:
    """IPOP, as pycma runs BBOB: from within -4 to 4, with a step of 2 and no bounds."""
    draw, size = np.random.default_rng(seed), len(trial.box)
    for restart in range(30):
        options = {"popsize": int(4 + 3 * np.log(size)) << restart, "verbose": -9}
        options["seed"] = 100 * seed + restart
        strategy = cma.CMAEvolutionStrategy(draw.uniform(-4, 4, size), 2, options)
        while not strategy.stop():
            points = strategy.ask()
            strategy.tell(points, trial.rows(np.array(points))[:, 0].tolist())


def slsqp(trial: Trial, seed: int) -> None:
    """Restarted from random points."""
    draw, split = np.random.default_rng(seed), 1 + trial.inequalities
    constraints = [{"type": "ineq", "fun": lambda x: -trial.at(x)[1:split]}] * (split > 1)
    constraints += [{"type": "eq", "fun": lambda x: trial.at(x)[split:]}] * (trial.equalities > 0)
    while True:
        scipy.optimize.minimize(
            lambda x: trial.at(x)[0],
            draw.uniform(*trial.box.T),
            method="SLSQP",
            bounds=trial.box,
            constraints=constraints,
            options={"ftol": 1e-11, "maxiter": 1000},
        )


def bbob_share(solver: Solver, variables: int, budget: int, function: int, instance: int) -> float:
    problem = cocoex.BareProblem("bbob", function, variables, instance)
    least, box = problem.best_value(), np.array([[-5.0, 5]] * variables)
    trial = Trial(lambda x: np.array([[problem(row) - least] for row in x]), box, budget, 1e-8)
    return float(np.mean(trial.run(solver, 100 * function + instance).best <= BBOB_TARGETS))


def bbob(peers: bool) -> None:
    solvers: dict[str, Solver] = {"evowatt": ours}
    solvers["its `cmaes`"] = lambda trial, seed: ours(trial, seed, "cmaes")
    solvers |= {"pycma": pycma, "SLSQP": slsqp} if peers else {}
    cases = [(function, instance) for function in range(1, 25) for instance in BBOB_INSTANCES]
    print_header("Variables", "Evaluations", *solvers)
    for size in BBOB_SIZES:
        shares = [
            mean(bbob_share(each, *size, *case) for case in cases) for each in solvers.values()
        ]
        print_row(size[0], f"{size[1]:,}", *(f"{share:.3f}" for share in shares))


def cec_trial(number: int) -> Trial:
    problem = get_problem(f"g{number}")
    least, box = problem.pareto_front().item(), np.column_stack(problem.bounds()).astype(float)
    return Trial(
        lambda x: np.hstack(problem.evaluate(x, return_values_of=["F", "G", "H"])),
        box,
        10000,
        least + 1e-4 * max(1, abs(least)),
        problem.n_ieq_constr,
        problem.n_eq_constr,
    )


def spring(x: Array) -> Array:
    """Arora's tension spring, whose least weight is 0.0126652."""
    wire, coil, turns = x.T
    stress = (4 * coil**2 - wire * coil) / (12566 * (coil * wire**3 - wire**4))
    columns = [(turns + 2) * coil * wire**2, 1 - coil**3 * turns / (71785 * wire**4)]
    columns += [stress + 1 / (5108 * wire**2) - 1, 1 - 140.45 * wire / (coil**2 * turns)]
    return np.column_stack([*columns, (wire + coil) / 1.5 - 1])


def summarise(trials: list[Trial]) -> str:
    solved = [trial.spent for trial in trials if trial.best <= trial.goal]
    return f"{len(solved)} of {len(trials)}, {median(solved or [np.nan]):,.0f}"


def constrained(peers: bool) -> None:
    solvers: dict[str, Solver] = {"evowatt": ours, **({"SLSQP": slsqp} if peers else {})}
    box = np.array([[0.05, 2], [0.25, 1.3], [2, 15]])
    print_header("Problems", *solvers)
    cec = [
        [cec_trial(number).run(each, seed) for number in CEC_PROBLEMS for seed in CEC_SEEDS]
        for each in solvers.values()
    ]
    for name, wanted in ("CEC2006, inequalities only", False), ("CEC2006, with equalities", True):
        groups = [[each for each in own if bool(each.equalities) == wanted] for own in cec]
        print_row(name, *map(summarise, groups))
    springs = [
        [Trial(spring, box, 10000, 0.0126652 * 1.0001, 4, 0).run(each, 101 + i) for i in range(11)]
        for each in solvers.values()
    ]
    print_row("The tension spring", *map(summarise, springs))


def failing(seed: int) -> Any:
    draw = np.random.default_rng(seed)
    return evowatt.minimize(
        lambda x: np.nan if draw.random() < 0.2 else scipy.optimize.rosen(x),
        [(-5, 10)] * 12,
        evaluations=30000,
        target=1e-8,
        seed=seed,
    )


def noisy(seed: int) -> Any:
    draw = np.random.default_rng(seed)
    return evowatt.minimize(
        lambda x: ((x - 1) ** 2).sum() + draw.normal(), [(-5, 5)] * 5, evaluations=5000, seed=seed
    )


def awkward(_peers: bool) -> None:
    seeds = range(101, 112)
    reached = [found.nfev for found in map(failing, seeds) if found.success]
    print(
        f"\nRosenbrock, 12 variables, 20% NaN: {len(reached)} of {len(seeds)} reach 1e-8,", end=""
    )
    print(f" in a median of {median(reached):,.0f} evaluations and at most {max(reached):,}.")
    pairs = [(((found.x - 1) ** 2).sum(), found.fun) for found in map(noisy, seeds)]
    true, reported = np.mean(pairs, axis=0)
    print(f"Noisy sphere: the mean true value is {true:.3f}, and the reported one {reported:.3f}.")


def main() -> None:
    parts = {"bbob": bbob, "constrained": constrained, "awkward": awkward}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in [options.only] if options.only else parts:
        parts[name](not options.no_peers)


if __name__ == "__main__":
    main()
