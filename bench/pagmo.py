"""PSO, differential evolution and NSGA-II beside pagmo, on one core."""

import argparse
import subprocess
from typing import NamedTuple

import numpy as np
from common import BUILD, Array, evowatt, print_header, print_row
from pymoo.indicators.hv import HV

PEER = BUILD / "bench" / "pagmo_peer"


class Case(NamedTuple):
    algorithm: str
    problem: str
    variables: int
    population: int
    generations: int


CASES = [
    *[Case(name, "rastrigin", 30, 100, 3000) for name in ("pso", "de")],
    *[Case(name, "rastrigin", 1000, 100, 200) for name in ("pso", "de")],
    Case("nsga2", "zdt1", 30, 100, 250),
    Case("nsga2", "zdt4", 10, 100, 250),
    Case("nsga2", "dtlz2", 12, 100, 250),
    Case("nsga2", "zdt1", 30, 10000, 2),
    Case("nsga2", "dtlz2", 12, 10000, 2),
]


def quality(values: Array) -> float:
    if values.shape[1] == 1:
        return float(values.min())
    return float(HV(ref_point=np.full(values.shape[1], 1.1))(values))


def with_pagmo(case: Case, seed: int) -> tuple[float, float]:
    """Its first population is not timed, and counts as a generation."""
    arguments = [*case._replace(generations=case.generations - 1), seed]
    output = subprocess.check_output([PEER, *map(str, arguments)], text=True).splitlines()
    seconds, evaluations = map(float, output[0].split())
    return evaluations / seconds, quality(np.loadtxt(output[1:], ndmin=2))


def with_evowatt(case: Case, seed: int) -> tuple[float, float]:
    found = evowatt(
        *("optimize", "--algorithm", case.algorithm, "--problem", case.problem),
        *("--dim", case.variables, "--population", case.population, "--seed", seed),
        *("--evaluations", case.population * case.generations, "--threads", 1, "--devices", "cpu"),
    )
    result, run = found["result"], found["run"]
    points = (
        [point["f"] for point in result["front"]] if "front" in result else [[result["best"]["f"]]]
    )
    return run["evaluations"] / run["seconds"], quality(np.array(points))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    seeds = range(1, parser.parse_args().seeds + 1)
    if not PEER.exists():
        parser.error("pagmo is missing; install libpagmo-dev")
    print_header(
        *(
            "Algorithm",
            "Problem",
            "Variables",
            "Population",
            "pagmo, a second",
            "evowatt, a second",
        ),
        *("Ratio", "pagmo's result", "evowatt's"),
    )
    for case in CASES:
        # pagmo takes seconds for one large generation. evowatt's get dearer as the front fills.
        large = case.population > 1000
        ours = case._replace(generations=50) if large else case
        runs = [
            (*with_pagmo(case, s), *with_evowatt(ours, s)) for s in (seeds[:1] if large else seeds)
        ]
        their_rate, theirs, our_rate, own = np.median(runs, axis=0)
        results = ("", "") if large else (f"{theirs:.4g}", f"{own:.4g}")
        rates = (f"{their_rate:,.0f}", f"{our_rate:,.0f}", f"{our_rate / their_rate:.1f}")
        print_row(*case[:4], *rates, *results)


if __name__ == "__main__":
    main()
