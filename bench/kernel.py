"""Subsets scored a second on one thread, beside tuned NumPy and scikit-learn's KMeans."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import tuned_numpy
from common import (
    Array,
    evowatt,
    load,
    parser,
    print_header,
    print_row,
    seconds,
    standardise,
)
from sklearn.cluster import KMeans

REPEATS = 5
SUBSETS = {"colon": 20000, "warpAR10P": 6000, "madelon": 50}


def draw(features: int, size: int, count: int) -> Array:
    random = np.random.default_rng(size)
    return np.array([random.choice(features, size, replace=False) for _ in range(count)])


def score(table: Path, subsets: Array, fitness: str, isa: str) -> tuple[float, Array]:
    with tempfile.NamedTemporaryFile("w") as listing:
        listing.writelines(",".join(f"x{i + 1}" for i in subset) + "\n" for subset in subsets)
        listing.flush()
        found = evowatt(
            "score",
            table,
            "--subsets",
            listing.name,
            "--fitness",
            fitness,
            "--threads",
            1,
            "--isa",
            isa,
        )
    return found["run"]["seconds"], np.array(found["result"]["scores"])


def compare_error(data: Path, isa: str) -> None:
    probed = evowatt("probe", "--devices", "cpu", "--threads", 1, "--largest", 4)
    peak = probed["result"]["devices"][0]["thread_rates"]["single_fma_per_second"]
    print_header(
        "Table", "Features", "evowatt", "Tuned NumPy", "Ratio", "Share of FMA peak", "Equal scores"
    )
    ratios = []
    for name, count in SUBSETS.items():
        values, y = load(data, name)
        columns = np.ascontiguousarray(standardise(values, values).T, np.float32)
        for size in (10, 100):
            subsets = draw(len(columns), size, count)
            peer = partial(tuned_numpy.errors, columns, y, subsets)
            ours = theirs = np.inf
            for _ in range(REPEATS):
                taken, scores = score(data / f"{name}.mat", subsets, "error", isa)
                ours, theirs = min(ours, taken), min(theirs, seconds(peer))
            ratios.append(theirs / ours)
            useful = len(y) * (len(y) - 1) / 2 * size * count / ours
            print_row(
                f"{name}, {len(y)} rows",
                size,
                f"{count / ours:,.0f}",
                f"{count / theirs:,.0f}",
                f"{ratios[-1]:.1f}x",
                f"{useful / peak:.0%}",
                f"{np.isclose(scores, peer()).mean():.0%}",
            )
    print(f"\nGeometric mean {np.exp(np.log(ratios).mean()):.1f}x; peak {peak / 1e9:.0f} G FMA/s")


def fit_each(values: Array, subsets: Array) -> None:
    for subset in subsets:
        chosen = np.ascontiguousarray(values[:, subset])
        KMeans(3, init=chosen[:3], n_init=1, max_iter=20).fit(chosen)


def compare_kmeans(data: Path, isa: str) -> None:
    table = data / "eeg-bci-178x480.txt"
    values = np.loadtxt(table, dtype=np.float32)
    values = standardise(values, values)
    print_header("k-means on EEG, features", "evowatt", "scikit-learn", "Ratio")
    for size in (5, 10, 50):
        subsets = draw(values.shape[1], size, 2000)
        ours = theirs = np.inf
        for _ in range(REPEATS):
            ours = min(ours, score(table, subsets, "kmeans", isa)[0])
            theirs = min(theirs, seconds(partial(fit_each, values, subsets)))
        print_row(
            size,
            f"{len(subsets) / ours:,.0f}",
            f"{len(subsets) / theirs:,.0f}",
            f"{theirs / ours:.0f}x",
        )


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--isa", default="auto", help="of evowatt alone")
    arguments = options.parse_args()
    compare_error(arguments.data, arguments.isa)
    compare_kmeans(arguments.data, arguments.isa)
