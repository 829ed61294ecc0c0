"""What the default of `evowatt optimize` reaches: shifted problems of 30 variables, and CEC'2013
LSGO beside published results."""

import argparse
from pathlib import Path
from statistics import mean, median
from typing import Any

from common import ROOT, evowatt, print_header, print_row

# Mean errors of F1 to F15 after 120,000 evaluations; docs/benchmarks.md has the sources.
SHADE_ILS = (
    *(6.10e4, 2.65e3, 2.03e1, 3.13e10, 2.50e6, 1.05e6, 3.95e8, 2.12e14),
    *(2.88e8, 9.43e7, 6.55e9, 2.67e3, 1.29e10, 1.62e11, 9.12e7),
)
DEEPSO = (
    *(2.99e10, 3.45e4, 2.12e1, 4.27e11, 1.56e7, 1.05e6, 3.50e9, 8.33e14),
    *(1.03e9, 9.41e7, 7.52e11, 7.80e11, 1.82e11, 2.18e12, 6.60e12),
)
# The portfolio was tuned on seed 1.
FIRST_SEED = 101
OFFSET = 1000  # a least value of 0 would hide a search that goes by ratios


def optimize(*arguments: object) -> Any:
    return evowatt("optimize", *arguments, "--threads", 1, "--devices", "cpu")["result"]


def shifted() -> None:
    print_header("Problem", "Seeds of 11 that reach 1e-8", "Median evaluations")
    for name in "rosenbrock", "rastrigin", "ackley", "griewank", "ridge", "levy":
        problem = ("--problem", name, "--dim", 30, "--offset", OFFSET)
        search = (*problem, "--evaluations", 300000, "--target", OFFSET + 1e-8)
        results = [optimize(*search, "--shift", seed, "--seed", seed) for seed in range(1, 12)]
        reached = sum(result["stop"] == "target" for result in results)
        print_row(name, reached, f"{median(result['evaluations'] for result in results):,}")


def lsgo(data: Path, seeds: int) -> None:
    print_header("Function", f"evowatt, median of {seeds}", "Mean", "Worst", "SHADE-ILS", "DEEPSO")
    rows = []
    for number, published in enumerate(zip(SHADE_ILS, DEEPSO), 1):
        search = ("--problem", f"lsgo{number}", "--data", data, "--evaluations", 120000)
        errors = [optimize(*search, "--seed", FIRST_SEED + i)["best"]["f"] for i in range(seeds)]
        rows.append((median(errors), mean(errors), max(errors), *published))
        print_row(number, *(f"{value:.2e}" for value in rows[-1]))
    print()
    for column, name in enumerate(("median", "mean", "worst")):
        print(
            f"The {name} is below DEEPSO on {sum(row[column] < row[-1] for row in rows)},",
            f"within 10 times SHADE-ILS on {sum(row[column] < 10 * row[-2] for row in rows)},",
            f"and below it on {sum(row[column] < row[-2] for row in rows)}.",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, default=ROOT.parent / "shared" / "data" / "cec2013lsgo"
    )
    parser.add_argument("--seeds", type=int, default=5, help="for LSGO; 0 leaves it out")
    options = parser.parse_args()
    shifted()
    if options.seeds:
        lsgo(options.data, options.seeds)


if __name__ == "__main__":
    main()
