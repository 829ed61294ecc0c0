"""What the default of `evowatt optimize` reaches: shifted problems of 30 variables, and CEC'2013
LSGO beside published results."""

import argparse
from pathlib import Path
from statistics import median
from typing import Any

from common import ROOT, evowatt, print_header, print_row

# Mean errors of F1 to F15 after 120,000 evaluations; docs/benchmarks/optimize.md has the sources.
SHADE_ILS = (
    *(6.10e4, 2.65e3, 2.03e1, 3.13e10, 2.50e6, 1.05e6, 3.95e8, 2.12e14),
    *(2.88e8, 9.43e7, 6.55e9, 2.67e3, 1.29e10, 1.62e11, 9.12e7),
)
DEEPSO = (
    *(2.99e10, 3.45e4, 2.12e1, 4.27e11, 1.56e7, 1.05e6, 3.50e9, 8.33e14),
    *(1.03e9, 9.41e7, 7.52e11, 7.80e11, 1.82e11, 2.18e12, 6.60e12),
)


def optimize(*arguments: object) -> Any:
    return evowatt("optimize", *arguments, "--threads", 1, "--devices", "cpu")["result"]


def shifted() -> None:
    print_header("Problem", "Seeds of 11 that reach 1e-8", "Median evaluations")
    for name in "rosenbrock", "rastrigin", "ackley", "griewank", "ridge", "levy":
        search = ("--problem", name, "--dim", 30, "--evaluations", 300000, "--target", 1e-8)
        results = [optimize(*search, "--shift", seed, "--seed", seed) for seed in range(1, 12)]
        reached = sum(result["stop"] == "target" for result in results)
        print_row(name, reached, f"{median(result['evaluations'] for result in results):,}")


def lsgo(data: Path, seeds: int) -> None:
    print_header("Function", f"evowatt, median of {seeds}", "SHADE-ILS", "DEEPSO")
    rows = []
    for number, published in enumerate(zip(SHADE_ILS, DEEPSO), 1):
        search = ("--problem", f"lsgo{number}", "--data", data, "--evaluations", 120000)
        ours = median(optimize(*search, "--seed", seed + 1)["best"]["f"] for seed in range(seeds))
        rows.append((ours, *published))
        print_row(number, *(f"{value:.2e}" for value in rows[-1]))
    print(
        f"\nBelow DEEPSO on {sum(ours < deepso for ours, _, deepso in rows)},",
        f"within 10 times SHADE-ILS on {sum(ours < 10 * shade for ours, shade, _ in rows)},",
        f"and below it on {sum(ours < shade for ours, shade, _ in rows)}.",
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
