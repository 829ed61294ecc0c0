"""Two ranks beside one on madelon, and the dispatcher on simulated clusters."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
MADELON = ROOT.parent / "shared/data/tables/madelon.mat"
MPIRUN = "mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader"
SUBSET_MEMBER_BYTES = 232  # 50 features, their count, two objectives and a violation
NETWORKS = {"100 Gb/s, 2 us": (2e-6, 12.5e9), "10 Gb/s, 50 us": (50e-6, 1.25e9)}


def on_ranks(build: Path, ranks: int, arguments: str) -> Any:
    command = [*MPIRUN.split(), "--mca", "oob_tcp_if_include", "lo", "-n", str(ranks)]
    command += [str(build / "evowatt"), *arguments.split(), "--threads", "1", "--json"]
    started = time.monotonic()
    made = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    made["wall"] = time.monotonic() - started
    return made


def speed_up(build: Path, repeats: int) -> None:
    for _ in range(repeats):
        one, two = (on_ranks(build, ranks, f"select {MADELON} --model knn") for ranks in (1, 2))
        assert one["result"] == two["result"]
        for name, alone, both in [
            ("run.seconds", one["run"]["seconds"], two["run"]["seconds"]),
            ("with the launch and the reading", one["wall"], two["wall"]),
        ]:
            print(f"{name}: {alone:.2f} s on 1 rank, {both:.2f} s on 2, {alone / both:.2f}x")


def unit_bytes(made: Any) -> tuple[float, float]:
    traffic = [rank["traffic"] for rank in made["run"]["ranks"]]
    out, back, units = (
        sum(t[key] for t in traffic) for key in ("bytes_out", "bytes_back", "units")
    )
    return out / units, back / units


def island_bytes(build: Path, dimension: int) -> tuple[float, float, float]:
    """Of an island in a step that ends in a migration, and of its whole state."""
    with tempfile.TemporaryDirectory() as folder:
        options = f"--dim {dimension} --algorithm de --population 50 --islands 16 --out {folder}"
        made = on_ranks(
            build,
            2,
            f"optimize --problem rastrigin {options} --migration-interval 1 --generations 30",
        )
        state = (Path(folder) / "checkpoint").stat().st_size / 16
    # A migrant comes in as it goes out; what else went out is the islands that moved.
    return unit_bytes(made)[1], unit_bytes(made)[1], state


def print_row(build: Path, seeds: int, label: str, *arguments: float) -> None:
    cells = []
    for nodes in (16, 256, 1024):
        runs = [
            subprocess.check_output(
                [str(word) for word in (build / "bench/simulate_cluster", nodes, seed, *arguments)]
            ).split()
            for seed in range(1, seeds + 1)
        ]
        efficiency, busy = (statistics.mean(float(run[i]) for run in runs) for i in (0, 1))
        cells.append(f"{nodes}: {efficiency:.0%} (rank 0 busy {busy:.0%})")
    print(f"  {label}: " + ", ".join(cells))


def subset_island_bytes(build: Path) -> tuple[float, float, float]:
    """The most that a step brings back is a population of 32, which it does at a migration."""
    with tempfile.TemporaryDirectory() as folder:
        options = f"--model knn --folds 0 --resamples 2 --evaluations 1280 --out {folder}"
        on_ranks(build, 2, f"select {MADELON} {options}")
        state = (Path(folder) / "checkpoint").stat().st_size / 2
    return 8, 32 * SUBSET_MEMBER_BYTES, state


def simulate(build: Path, seeds: int) -> None:
    subsets = subset_island_bytes(build)
    # Steps, breadth, seconds of a task on one thread, bytes out and back, and bytes of a move.
    jobs = {
        "select, 5 steps of 5 s an island": (5, 32, 5, *subsets),
        "select, 30 steps of 5 s an island": (30, 32, 5, *subsets),
        "optimize, 30 variables, 1 ms a point": (60, 50, 2.5, *island_bytes(build, 30)),
        "optimize, 1,000 variables, 10 us a point": (60, 50, 0.025, *island_bytes(build, 1000)),
    }
    for name, job in jobs.items():
        print(f"{name}: {job[4]:.0f} bytes back, {job[5]:.0f} to move")
        for network, link in NETWORKS.items():
            for load in (4, 1):
                print_row(build, seeds, f"{network}, {load} a thread", *link, load, *job, 0)
    print("select with its default 72 islands, and permutations")
    for network, link in NETWORKS.items():
        for count in (999, 9999, 49999, 99999):
            print_row(build, seeds, f"{network}, {count}", *link, 0, 30, 32, 5, *subsets, count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed-up", "simulation"])
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()
    (speed_up if arguments.part == "speed-up" else simulate)(ROOT / "build", arguments.repeats)


if __name__ == "__main__":
    main()
