"""The savings of `evowatt schedule`, its distance from the optimum, and its time and memory.

The default policy was tuned on seeds from 100 up, so these runs use lower ones.
"""

import argparse
import csv
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

from common import ROOT, command, evowatt, print_header, print_row
from schedule_oracle import least_joules

PAIRS = (1, 4, 16)
SEEDS = range(1, 11)
BASELINES = ("edf-best-fit", "edf-worst-fit", "lpt-first-fit")


def schedule(*arguments: object) -> Any:
    result = evowatt("schedule", *arguments)["result"]
    assert result["late"] == 0
    return result


def over_seeds(pairs: int, *arguments: object) -> list[Any]:
    return [schedule("--pairs-per-server", pairs, "--seed", seed, *arguments) for seed in SEEDS]


def percent(shares: list[float]) -> str:
    return f"{100 * mean(shares):.1f}"


def papers(online: bool) -> None:
    workload = ("--generate", 4096, "--online") if online else ("--generate", 2048)
    print_header(f"Saving {'online' if online else 'offline'}, %", *map(str, PAIRS))
    ours = [over_seeds(pairs, *workload) for pairs in PAIRS]
    print_row("marginal", *(percent([r["saving"] for r in runs]) for runs in ours))
    print_row("its worst seed", *(percent([min(r["saving"] for r in runs)]) for runs in ours))
    for policy in (("edl",), ("edl", "--theta", 0.7), *((name,) for name in BASELINES)):
        theirs = [over_seeds(pairs, *workload, "--policy", *policy) for pairs in PAIRS]
        name = " ".join(map(str, policy))
        print_row(name, *(percent([r["saving"] for r in runs]) for runs in theirs))
    gaps = [[100 * (r["joules"] / r["lower_bound_joules"] - 1) for r in runs] for runs in ours]
    print_row(
        "marginal over the bound: mean, worst", *(f"{mean(g):.2f}, {max(g):.2f}" for g in gaps)
    )


def light() -> None:
    print_header("Saving online at 16 pairs, %", "10 tasks", "30 tasks", "100 tasks")
    for policy in ("marginal", "edl", "lpt-first-fit"):
        runs = (
            over_seeds(16, "--generate", n, "--online", "--policy", policy) for n in (10, 30, 100)
        )
        print_row(policy, *(percent([r["saving"] for r in seeds]) for seeds in runs))


def waking() -> None:
    costs = (1e5, 1e6, 1e7, 1e8)
    print_header("Saving on EDL online, % (seeds that EDL wins)", *(f"{j:.0e} J" for j in costs))
    for pairs in PAIRS:
        cells = []
        for joules in costs:
            options = ("--generate", 500, "--online", "--wake-joules", joules)
            ours, edl = over_seeds(pairs, *options), over_seeds(pairs, *options, "--policy", "edl")
            saving = percent([1 - a["joules"] / b["joules"] for a, b in zip(ours, edl)])
            cells.append(f"{saving} ({sum(r['options']['policy'] == 'edl' for r in ours)})")
        print_row(str(pairs), *cells)


def capped() -> None:
    shares = (0.95, 0.9, 0.8, 0.7)
    print_header("Under a cap: more energy, late tasks, %", *map(str, shares))
    for mode in (("--online",), ()):
        options = ("--generate", 500, "--effort", 0.1, *mode)
        free, cells = over_seeds(4, *options), []
        for share in shares:
            runs = [
                evowatt(
                    "schedule",
                    *(*options, "--pairs-per-server", 4, "--seed", seed, "--allow-late"),
                    *("--power-cap", share * first["peak_watts"]),
                )["result"]
                for seed, first in zip(SEEDS, free)
            ]
            more = percent([a["joules"] / b["joules"] - 1 for a, b in zip(runs, free)])
            cells.append(f"{more}, {percent([r['late'] / r['tasks'] for r in runs])}")
        print_row("online" if mode else "offline", *cells)


def exhaustive(folder: Path) -> None:
    print_header("Over exhaustive search, %: mean, worst", "1", "2", "4")
    for title, count, spread, steps in (
        ("6 tasks at time 0", 6, 0, 1500),
        ("4 over 3 h", 4, 10800, 1000),
    ):
        cells = []
        for pairs in (1, 2, 4):
            gaps = []
            for seed in SEEDS:
                path = folder / "small.csv"
                schedule(
                    "--generate",
                    count,
                    "--seed",
                    seed,
                    "--effort",
                    0,
                    "--save-tasks",
                    path,
                    "--overwrite",
                )
                rows = list(csv.DictReader(path.read_text().splitlines()))
                tasks = [{k: float(v) for k, v in row.items() if k != "id"} for row in rows]
                for index, task in enumerate(tasks):
                    task["arrival_s"] = spread * index / count
                    task["deadline_s"] += task["arrival_s"]
                lines = [",".join(map(str, [i, *task.values()])) for i, task in enumerate(tasks)]
                path.write_text("\n".join([",".join(rows[0]), *lines]))
                ours = schedule(path, "--pairs-per-server", pairs)["joules"]
                gaps.append(100 * (ours / least_joules(tasks, pairs, 85, 12000, steps) - 1))
            cells.append(f"{mean(gaps):.2f}, {max(gaps):.2f}")
        print_row(title, *cells)


def split_saving(result: Any) -> str:
    running = 1 - result["running_joules"] / result["default_clocks"]["running_joules"]
    return f"{100 * result['saving']:.1f} ({100 * running:.1f})"


def fit(data: Path, name: str, folder: Path) -> Path:
    clocks = ("--default-core-mhz", 1800, "--default-mem-mhz", 5000) if name == "gtx1080ti" else ()
    evowatt("plan", data / "dvfs" / f"{name}.csv", *clocks, "--save-model", folder / name)
    return folder / name


def realistic(data: Path, folder: Path) -> None:
    models = {name: fit(data, name, folder) for name in ("gtx1080ti", "p100", "v100", "zeus_v100")}
    day = ("--generate", 4096)
    nasa = (data / "traces" / "NASA-iPSC-1993-3.1-cln.swf.gz", "--slack", 2)
    cases: dict[str, tuple[object, ...]] = {
        f"papers' arrivals, {name}": (*day, "--model", path) for name, path in models.items()
    }
    cases["NASA, gtx1080ti"] = (*nasa, "--model", models["gtx1080ti"])
    cases["NASA, papers' response"] = (*nasa, "--response", "papers")
    cases["the same, --clocks wide"] = (*nasa, "--response", "papers", "--clocks", "wide")
    print_header("Saving online, % (of running alone)", *map(str, PAIRS))
    for title, options in cases.items():
        runs = (schedule(*options, "--online", "--pairs-per-server", pairs) for pairs in PAIRS)
        print_row(title, *map(split_saving, runs))


def cost(*arguments: object) -> tuple[float, float]:
    """CPU seconds and peak megabytes of a run, which has one thread."""
    process = subprocess.Popen(command("schedule", *arguments), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def scale(folder: Path) -> None:
    print_header("From CSV to JSON", "100,000 tasks", "1,000,000 tasks", "Ratio of times")
    for mode in (("--online",), ()):
        costs = []
        for count in (100_000, 1_000_000):
            path = folder / "large.csv"
            cost(
                "--generate",
                count,
                *mode,
                "--policy",
                "edl",
                "--clocks",
                "default",
                "--save-tasks",
                path,
                "--overwrite",
            )
            costs.append(cost(path, *mode, "--pairs-per-server", 16))
        cells = (f"{seconds:.1f} s, {megabytes:.0f} MB" for seconds, megabytes in costs)
        print_row("online" if mode else "offline", *cells, f"{costs[1][0] / costs[0][0]:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, default=ROOT.parent / "shared" / "data", help="holds dvfs and traces"
    )
    parser.add_argument(
        "parts",
        nargs="*",
        help="online, offline, light, waking, cap, exhaustive, realistic or scale",
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        parts: dict[str, Callable[[], None]] = {
            "online": lambda: papers(True),
            "offline": lambda: papers(False),
            "light": light,
            "waking": waking,
            "cap": capped,
            "exhaustive": lambda: exhaustive(Path(name)),
            "realistic": lambda: realistic(options.data, Path(name)),
            "scale": lambda: scale(Path(name)),
        }
        for part in options.parts or parts:
            parts[part]()


if __name__ == "__main__":
    main()
