"""Where the search gains on its starts; interactions; agreement between seeds; noise."""

from itertools import combinations

import numpy as np
from common import load, parser, print_header, print_row
from peers import Table, by_evowatt, fit_evowatt, score
from studies import load_studies

FIRST_GENERATION = ("--evaluations", 12 * 16)
NOISE_TABLES = 40


def compare_with_starts(cases: list[tuple[str, Table, int]]) -> None:
    print_header("Table", "At most", "Starts: score, loss", "Search: score, loss")
    for name, table, size in cases:
        splits, cells = table.splits(2), []
        for budget in (FIRST_GENERATION, ()):
            fits = by_evowatt(table, splits, "--max-features", size, *budget)
            loss = np.mean([fit.loss for fit in fits])
            cells.append(f"{score(table, splits, fits)[0]:.1f}, {loss:.3f}")
        print_row(name, size, *cells)


def count_shared(table: Table) -> float:
    """The features that two seeds share, of every ten, over the three pairs of three seeds."""
    rows = np.arange(len(table.y))
    panels = [
        fit_evowatt(table, ("--max-features", 10, "--seed", seed), (rows, rows)).features
        for seed in (1, 2, 3)
    ]
    return float(np.mean([20 * len(a & b) / (len(a) + len(b)) for a, b in combinations(panels, 2)]))


def score_noise() -> None:
    random, found = np.random.default_rng(0), []
    for _ in range(NOISE_TABLES):
        table = Table(random.normal(size=(100, 1000)), random.permutation(100) % 2, 2)
        splits = table.splits(1)
        found.append(score(table, splits, by_evowatt(table, splits))[:3])
    means, errors = np.mean(found, axis=0), np.std(found, axis=0) / NOISE_TABLES**0.5
    print_header(f"{NOISE_TABLES} tables of noise", "Balanced accuracy", "AUC", "Log loss")
    print_row("100 x 1,000", *(f"{mean:.2f} ± {error:.2f}" for mean, error in zip(means, errors)))


def main() -> None:
    data = parser(__doc__).parse_args().data
    aside = load_studies(data.parent / "studies", True)
    tuned_on = load_studies(data.parent / "studies", False)
    madelon = Table(*load(data, "madelon"), 2)
    compare_with_starts(
        [
            ("madelon", madelon, 50),
            ("madelon", madelon, 6),
            ("mayonnaise", tuned_on["mayonnaise"], 50),
            ("mayonnaise", tuned_on["mayonnaise"], 6),
            ("cookie", aside["cookie"], 4),
            ("gravier", aside["gravier"], 50),
        ]
    )
    shared = [count_shared(table) for table in aside.values()]
    print_header("Of 10 features, two seeds share", "Mean", "Least")
    print_row("Studies set aside", f"{np.mean(shared):.1f}", f"{min(shared):.1f}")
    print_row("madelon", f"{count_shared(madelon):.1f}", "")
    score_noise()


if __name__ == "__main__":
    main()
