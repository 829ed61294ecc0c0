"""What `confirmed` and `pairs` name on real matrices whose targets are noise, or are planted."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
from common import Array, evowatt, load, parser, print_header, print_row
from scipy.stats import rankdata
from studies import load_studies

RUNS, PLANTED_RUNS, PAIR_ROWS, PLANTED = 200, 100, 150, 5
# The values, the target, and the columns that --group or --adjust name.
Run = tuple[Array, Array, dict[str, Array]]
Random = np.random.Generator


def select(run: Run) -> Any:
    values, y, roles = run
    options = [part for i, role in enumerate(roles, 1) for part in (role, values.shape[1] + i)]
    with tempfile.TemporaryDirectory() as folder:
        np.save(table := Path(folder, "x.npy"), np.column_stack([values, *roles.values()]))
        np.save(labels := Path(folder, "y.npy"), y)
        arguments = (table, "--labels", labels, *options, "--folds", 0, "--threads", 1)
        return evowatt("select", *arguments)["result"]


def select_all(runs: Iterable[Run]) -> list[Any]:
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(select, runs))


def shuffled(values: Array, random: Random) -> Run:
    """Even classes, uneven ones, four of them, or a skewed number."""
    order, kind = random.permutation(len(values)), random.integers(4)
    y = [order % 2, order % 5 == 0, order % 4, random.lognormal(size=len(values))][kind]
    return values, y.astype(float), {}


def subjects(values: Array, random: Random) -> Run:
    """Each of 24 rows becomes a subject with five noisy measurements."""
    subject = np.repeat(np.arange(24), 5)
    own = values[random.permutation(len(values))[subject]]
    own = own + values.std(axis=0) * random.normal(size=own.shape)
    return own, random.permutation(24)[subject] % 2, {"--group": subject}


def recording(values: Array, random: Random) -> Run:
    """Each column drifts, and the class changes up to seven times."""
    steps = values[random.permutation(len(values))] - values.mean(axis=0)
    stretches = random.choice([2, 4, 8])
    return steps.cumsum(axis=0), np.arange(len(values)) * stretches // len(values) % 2, {}


def batches(values: Array, random: Random) -> Run:
    """The batch shifts every column, and goes with the class."""
    batch = random.permutation(len(values)) % 3
    shifts = values.std(axis=0) * random.normal(size=(3, values.shape[1]))
    y = random.random(len(values)) < np.array([0.15, 0.5, 0.85])[batch]
    return values + shifts[batch], y.astype(int), {"--adjust": batch}


def count_noise(matrices: list[Array], random: Random) -> None:
    kinds: dict[str, Callable[[Array, Random], Run]] = {
        "Shuffled targets": shuffled,
        "Subjects, with `--group`": subjects,
        "Drifting recordings": recording,
        "Batches, with `--adjust`": batches,
    }
    print_header(f"{RUNS} runs on noise", "Name a feature", "Name a pair", "Name either")
    for name, make in kinds.items():
        results = select_all(make(values, random) for values in islice(cycle(matrices), RUNS))
        named = np.array([(bool(own["confirmed"]), bool(own["pairs"])) for own in results])
        print_row(name, *named.sum(axis=0), named.any(axis=1).sum())


def plant(matrices: list[Array], count: int, random: Random) -> Iterator[tuple[Array, Array]]:
    """Some rows of a matrix, and columns of it that have many different values there."""
    for values in islice(cycle(matrices), PLANTED_RUNS):
        own = values[random.permutation(len(values))[:PAIR_ROWS]]
        varied = (np.diff(np.sort(own, axis=0), axis=0) > 0).sum(axis=0) > PAIR_ROWS / 4
        yield own, random.choice(np.flatnonzero(varied), count, replace=False)


def matches(values: Array, planted: Array, names: Iterable[str]) -> Array:
    """Whether each named column is a planted one, or stands in for it, as [planted, named]."""
    ranks = rankdata(values[:, [*planted, *(int(name[1:]) - 1 for name in names)]], axis=0)
    return np.asarray(abs(np.corrcoef(ranks.T)[: len(planted), len(planted) :]) >= 0.7)


def find_pairs(name: str, matrices: list[Array], random: Random) -> None:
    cases = list(plant(matrices, 2, random))
    sides = (values[:, pair] > np.median(values[:, pair], axis=0) for values, pair in cases)
    targets = (side.sum(axis=1) % 2 for side in sides)
    results = select_all((values, y, {}) for (values, _), y in zip(cases, targets))
    found = [
        [
            matches(*case, names).any(axis=1).all()
            for names in (own["selected"], [name for pair in own["pairs"] for name in pair])
        ]
        for case, own in zip(cases, results)
    ]
    print_row(name, *np.sum(found, axis=0))


def find_features(matrices: list[Array], random: Random) -> None:
    cases, runs = list(plant(matrices, PLANTED, random)), list[Run]()
    for values, planted in cases:
        scores = (rankdata(values[:, planted], axis=0) / PAIR_ROWS - 0.5).sum(axis=1) * 12**0.5
        runs.append((values, (scores + random.normal(size=PAIR_ROWS) > 0).astype(int), {}))
    results = select_all(runs)
    print_header(f"{PLANTED} planted features", "Named a run", "Precision", "Recall")
    for key in ("selected", "confirmed"):
        tables = [matches(*case, own[key]) for case, own in zip(cases, results)]
        true = np.concatenate([table.any(axis=0) for table in tables])
        recall = np.mean([table.any(axis=1) for table in tables])
        print_row(f"`{key}`", *(f"{x:.2f}" for x in (len(true) / len(cases), true.mean(), recall)))


def main() -> None:
    data, random = parser(__doc__).parse_args().data, np.random.default_rng(0)
    studies = [load_studies(data.parent / "studies", aside) for aside in (False, True)]
    matrices = [table.values.astype(float) for part in studies for table in part.values()]
    matrices += [load(data, name)[0] for name in ("TOX-171", "Prostate-GE", "colon", "ORL")]
    tall = [values for values in matrices if len(values) >= PAIR_ROWS]
    count_noise(matrices, random)
    print_header(f"{PLANTED_RUNS} planted XOR pairs", "Selected", "In `pairs`")
    find_pairs(f"{len(tall)} real matrices", tall, random)
    wide = random.lognormal(size=(PAIR_ROWS, 20000)).astype(np.float32)
    find_pairs("20,000 log-normal columns", [wide], random)
    find_features(tall, random)


if __name__ == "__main__":
    main()
