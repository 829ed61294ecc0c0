"""What threads gain in the default `select`, and what its permutations cost.

The figures for 16 and 64 cores are simulated: each job is timed on one core, and the jobs are then
packed onto that many. The simulation leaves out contention for memory, and reading the table.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from common import BUILD, Array, evowatt, load, parser, print_header, print_row

PLANTED = 10


def wide_table() -> tuple[Array, Array]:
    random = np.random.default_rng(0)
    y = random.integers(2, size=100)
    values = random.standard_normal((100, 20000), np.float32)
    values[:, random.choice(20000, PLANTED, replace=False)] += y[:, None]
    return values, y


def simulate(values: Array, y: Array, cores: int, permutations: int) -> tuple[float, float]:
    """The gain over one core, and the share of the work that a device can take."""
    numbers = (cores, permutations, *values.shape, y.max() + 1)
    done = subprocess.run(
        [str(word) for word in (BUILD / "bench" / "simulate_cores", *numbers)],
        input=values.T.astype(np.float32).tobytes() + y.astype(float).tobytes(),
        stdout=subprocess.PIPE,
        check=True,
    )
    one_core, all_cores, for_devices = map(float, done.stdout.split())
    return one_core / all_cores, for_devices / one_core


def measure(name: str, values: Array, y: Array, folder: Path) -> None:
    np.save(folder / "table.npy", values.astype(np.float32))
    np.save(folder / "labels.npy", y)
    call = ("select", folder / "table.npy", "--labels", folder / "labels.npy", "--devices", "cpu")

    def least_seconds(threads: int, permutations: int, repeats: int) -> float:
        options = ("--threads", threads, "--permutations", permutations)
        return min(float(evowatt(*call, *options)["run"]["seconds"]) for _ in range(repeats))

    one, two, permuted = least_seconds(1, 0, 5), least_seconds(2, 0, 5), least_seconds(1, 99, 1)
    on_16 = np.median([simulate(values, y, 16, 0)[0] for _ in range(5)])
    on_64, share = simulate(values, y, 64, 199)
    cells = (f"{one:.2f}", f"{one / two:.2f}", f"{(permuted - one) / one:.0f}")
    print_row(name, *cells, f"{on_16:.1f}", f"{on_64:.1f}", f"{share:.0%}")


def main() -> None:
    data = parser(__doc__).parse_args().data
    print_header(
        *("Table", "One thread, s", "Gain of two", "99 permutations, in plain runs"),
        *("Gain of 16, simulated", "Gain of 64 with 199 permutations, simulated"),
        "Of that run, work for devices",
    )
    with tempfile.TemporaryDirectory() as folder:
        measure("100 x 20,000", *wide_table(), Path(folder))
        measure("madelon", *load(data, "madelon"), Path(folder))


if __name__ == "__main__":
    main()
