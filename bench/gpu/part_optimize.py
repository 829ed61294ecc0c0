"""Compares `optimize` on a device with the CPU, and the mapping that it finds with the best."""

import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import aim, evowatt, header, row

SOURCE = """
#define CONSTRAINTS 1
void objective(const double *x, int n, double *f) {
    f[0] = 0;
    for (int i = 0; i < n; i++)
        f[0] += pow(fabs(x[i]), 1.5) + sin(3 * x[i]) * exp(-x[i] / 4) + log(x[i] + 4);
    f[1] = 1 - x[0] - x[1];
}
"""
# Problem, variables, algorithm, islands, population.
SHAPES = (
    ("rastrigin", 10, "pso", 64, 32),
    ("rastrigin", 30, "de", 1, 100),
    ("ackley", 4, "de", 1, 16384),
    ("rosenbrock", 1000, "cso", 2, 500),
    ("lsgo8", 1000, "de", 2, 64),
    ("lsgo8", 1000, "cmaes", 1, 256),
)
LARGE = ("lsgo8", 1000, "de", 4, 512)
Shape = tuple[str, int, str, int, int]


def write_lsgo_data(folder: Path) -> None:
    """Function 8 with made numbers, on which its speed does not depend."""
    draw = random.Random(8)
    parts: dict[str, list[Any]] = {
        "xopt": [draw.uniform(-80, 80) for _ in range(1000)],
        "p": draw.sample(range(1, 1001), 1000),
        "s": [25, 50, 25, 100] * 5,
        "w": [draw.lognormvariate(0, 3) for _ in range(20)],
        **{f"R{n}": [draw.gauss(0, n**-0.5) for _ in range(n * n)] for n in (25, 50, 100)},
    }
    for name, numbers in parts.items():
        (folder / f"F8-{name}.txt").write_text("\n".join(map(str, numbers)))


def search(shape: Shape, folder: Path) -> list[object]:
    problem, variables, algorithm, islands, population = shape
    return [
        *("optimize", "--problem", problem, "--dim", variables, "--algorithm", algorithm),
        *("--islands", islands, "--population", population),
        *(("--data", folder) if problem.startswith("lsgo") else ()),
    ]


def title(shape: Shape) -> str:
    return "{} ({}), {}, {} x {}".format(*shape)


def compare_bits(device: str, folder: Path, quick: bool) -> Iterator[str]:
    (folder / "objective.c").write_text(SOURCE)
    own = ["--source", folder / "objective.c", "--dim", 9, "--bounds", "-5:5", "--integers", 2]
    searches: dict[str, list[object]] = {
        "rastrigin, pso": ["--problem", "rastrigin", "--algorithm", "pso"],
        "lsgo8, cso": ["--problem", "lsgo8", "--data", folder, "--algorithm", "cso"],
        "dtlz4, nsga2": ["--problem", "dtlz4"],
        "a source file, de": [*own, "--algorithm", "de"],
    }
    yield header("Search", "Workers", "Result")
    for name, options in list(searches.items())[: 1 if quick else None]:
        call = ["optimize", *options, "--islands", 3, "--population", 120]
        call += ["--generations", 8 if quick else 120]
        expected = evowatt(*call, "--devices", "cpu")["result"]
        for workers in ([device, "--mapping", "all"], [f"cpu,{device}", "--split", "1,2"]):
            same = evowatt(*call, "--devices", *workers)["result"] == expected
            yield row(name, " ".join(workers), "same" if same else "DIFFERS")


def timed(call: list[object], device: str, seconds: float, *more: object) -> tuple[Any, Any]:
    """The run, and the device's part of its report on mappings."""
    run = evowatt(*call, "--devices", device, "--time", seconds, "--explain-mapping", *more)["run"]
    return run, run["mapping"]["workers"][1]


def chosen(worker: Any) -> Any:
    return next(mapping for mapping in worker["mappings"] if mapping["chosen"])


def compare_with_exhaustion(device: str, folder: Path, quick: bool) -> Iterator[str]:
    yield header(
        "Shape", "Timed", "Model's pick", "Found", "Best", "Predicted", "Measured", "Of the best"
    )
    worst = math.inf
    for shape in SHAPES[: 1 if quick else None]:
        call = search(shape, folder)
        found = chosen(timed(call, device, 0.1 if quick else 3)[1])
        every = timed(call, device, 0.1 if quick else 5, "--mapping", "all")[1]
        feasible = [mapping for mapping in every["mappings"] if not mapping["obstacle"]]
        speeds = {own["name"]: own["measured"]["speed_up"] for own in feasible if own["trials"]}
        share = speeds.get(found["name"], 0) / max(speeds.values(), default=math.inf)
        worst = min(worst, share)
        yield row(
            title(shape),
            f"{len(speeds)} of {len(feasible)}",
            max(feasible, key=lambda own: own["predicted"]["speed_up"])["name"],
            found["name"],
            max(speeds, key=lambda name: speeds[name], default="none"),
            f"{found['predicted']['speed_up']:.2f}x",
            f"{found['measured']['speed_up'] or math.nan:.2f}x",
            f"{share:.0%}",
        )
    yield ""
    yield aim("The found mapping's speed over the best one's, at worst", worst, 0.91)


def rate(run: Any) -> float:
    waiting = sum(worker.get("startup_seconds", 0) for worker in run["workers"])
    return float(run["evaluations"] / (run["seconds"] - waiting))


def time_a_long_run(device: str, folder: Path, quick: bool) -> Iterator[str]:
    shape, seconds = (SHAPES[0], 0.1) if quick else (LARGE, 20)
    call = search(shape, folder)
    one_core = evowatt(*call, "--devices", "cpu", "--threads", 1, "--time", min(2, seconds))["run"]
    run, worker = timed(call, device, seconds)
    yield (
        f"\nIn {seconds} s of {title(shape)}, {chosen(worker)['name']} made "
        f"{rate(run):.0f} evaluations a second, and one core {rate(one_core):.0f}. Finding it cost "
        f"{worker['finding_seconds']:.2f} s, after {run['workers'][1]['startup_seconds']:.2f} s of "
        "start-up.\n"
    )
    yield aim("Share of the run not lost to finding", 1 - worker["finding_seconds"] / seconds, 0.95)
    yield aim("Speed-up over one core", rate(run) / rate(one_core), 300)


def check(device: str, folder: Path, quick: bool) -> Iterator[str]:
    write_lsgo_data(folder)
    yield f"\n## optimize on {device}"
    yield from compare_bits(device, folder, quick)
    yield from compare_with_exhaustion(device, folder, quick)
    yield from time_a_long_run(device, folder, quick)
