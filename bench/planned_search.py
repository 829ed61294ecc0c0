"""A search's predicted time beside its actual time, on this machine's real workers."""

import os
import tempfile
from pathlib import Path
from typing import Any

from common import evowatt, parser, print_header, print_row


def duty(worker: dict[str, Any]) -> str:
    threads = f" x{worker['threads']}" if "threads" in worker else ""
    return f"{worker['id']}{threads} {worker['share']:.0%}"


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--table", default="madelon")
    arguments.add_argument("--seconds", type=float, default=8)
    arguments.add_argument("--device", default="opencl:0")
    options = arguments.parse_args()
    search = (
        "select",
        options.data / f"{options.table}.mat",
        "--target=Y",
        "--folds=0",
        "--model=knn",
    )
    both = f"cpu,{options.device}"
    print_header(
        "Devices", "Threads", "W", "Plan", "Trials", "Calibration", "Replans", "Predicted", "Actual"
    )
    for devices, threads, weight in (("cpu", 2, 0), (both, 1, 0), (both, 2, 0), (both, 2, 1)):
        with tempfile.TemporaryDirectory() as cache:
            os.environ["EVOWATT_CACHE"] = str(Path(cache))  # no run learns from the one before
            run = evowatt(
                *search,
                f"--time={options.seconds}",
                f"--devices={devices}",
                f"--threads={threads}",
                f"--energy-weight={weight}",
            )["run"]
        plan = run["plan"]
        predicted, actual = plan["predicted"]["seconds"], plan["actual"]["seconds"]
        print_row(
            devices,
            threads,
            weight,
            ", ".join(duty(worker) for worker in plan["workers"] if not worker["left_out"]),
            plan["trials"],
            f"{plan['calibration_seconds'] / options.seconds:.1%}",
            plan["replans"],
            f"{predicted:.2f} s",
            f"{actual:.2f} s ({actual / predicted - 1:+.1%})",
        )


if __name__ == "__main__":
    main()
