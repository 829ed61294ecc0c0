"""Two unequal workers, each pinned to its own core: a CPU thread and PoCL's one-thread device."""

import json
import os
import subprocess
import time
from pathlib import Path

from common import command, parser, print_header, print_row

DEVICE = "opencl:0"
SECONDS = 3
REPEATS = 3


def rate(table: Path, isa: str, devices: str) -> tuple[float, float]:
    """Evaluations a second after start-up, and the device's share of them."""
    cores = sorted(os.sched_getaffinity(0))[:2]
    # A fixed size and no validation keep the work alike, however far a run gets.
    call = command(
        "select",
        table,
        "--fitness",
        "error",
        "--max-features",
        10,
        "--folds",
        0,
        "--sample",
        256,
        "--time",
        SECONDS,
        "--threads",
        1,
        "--isa",
        isa,
        "--devices",
        devices,
    )
    environment = {**os.environ, "POCL_DEVICES": "basic"}
    with subprocess.Popen(call, stdout=subprocess.PIPE, env=environment) as process:
        time.sleep(0.3)
        for task in Path(f"/proc/{process.pid}/task").iterdir():
            feeds_device = (task / "comm").read_text().strip() == DEVICE
            os.sched_setaffinity(int(task.name), {cores[feeds_device]})
        run = json.loads(process.communicate()[0])["run"]
    start_up = max(worker.get("startup_seconds", 0) for worker in run["workers"])
    return run["evaluations"] / (run["seconds"] - start_up), 1 - run["workers"][0][
        "evaluations"
    ] / run["evaluations"]


def main() -> None:
    table = parser(__doc__).parse_args().data / "madelon.mat"
    rate(table, "auto", DEVICE)  # fills the kernel cache
    print_header(
        "CPU kernels",
        "CPU alone",
        "PoCL alone",
        "Together",
        "PoCL's share",
        "Of the sum",
        "Of the best",
    )
    for isa in ("auto", "plain"):
        tries = [
            [rate(table, isa, devices) for devices in ("cpu", DEVICE, f"cpu,{DEVICE}")]
            for _ in range(REPEATS)
        ]
        (cpu, _), (device, _), (both, share) = map(max, zip(*tries))
        print_row(
            f"`--isa {isa}`",
            f"{cpu:,.0f}",
            f"{device:,.0f}",
            f"{both:,.0f}",
            f"{share:.0%}",
            f"{both / (cpu + device):.0%}",
            f"{both / max(cpu, device):.2f}x",
        )


if __name__ == "__main__":
    main()
