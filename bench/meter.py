"""What metering costs a busy program, beside CodeCarbon if the peers' Python has it.

The meter and the program share one core, which is the worst case.
"""

import argparse
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import BUILD, print_header, print_row

# It times its own work, so that no start-up counts. A meter outside it shows as CPU time of its
# parent, and one inside it as that of its other threads.
PROGRAM = """
import json, os, sys, time
def metering():
    tasks = f"/proc/{os.getppid()}/task"
    lines = [open(f"{tasks}/{task}/schedstat").read() for task in os.listdir(tasks)]
    outside = sum(int(line.split()[0]) for line in lines)
    return outside / 1e9 + time.process_time() - time.thread_time()
def work(steps):
    for step in range(steps):
        step * step
%s
before, wall, own = metering(), time.perf_counter(), time.thread_time()
work(int(sys.argv[1]))
wall, own = time.perf_counter() - wall, time.thread_time() - own
print(json.dumps([wall, own, metering() - before]))
%s
"""
# The offline tracker, which asks no server where it is.
TRACKER = """
from codecarbon import OfflineEmissionsTracker
tracker = OfflineEmissionsTracker(
    country_iso_code="FRA", measure_power_secs=%g, output_methods=[], log_level="error"
)
tracker.start()
"""


def make_two_sockets(root: Path) -> None:
    for socket in range(2):
        for place, name in (("", f"package-{socket}"), (":0", "core"), (":1", "dram")):
            zone = root / "class" / "powercap" / f"intel-rapl:{socket}{place}"
            zone.mkdir(parents=True)
            for file, text in (("name", name), ("energy_uj", 1), ("max_energy_range_uj", 2**38)):
                (zone / file).write_text(f"{text}\n")


def contenders(tree: Path) -> dict[str, list[str]]:
    plain = [sys.executable, "-c", PROGRAM % ("", "")]
    measure = [str(BUILD / "evowatt"), "measure", "--"]
    files = ["--trace", str(tree / "trace.csv"), "--prometheus", str(tree / "job.prom")]
    live = [*measure[:-1], *files, "--"]
    found = {
        "none": plain,
        "evowatt, no sensor": [*measure, *plain],
        "evowatt, six RAPL files": ["env", f"EVOWATT_SYSFS={tree}", *measure, *plain],
        "the same, with a trace and metrics": ["env", f"EVOWATT_SYSFS={tree}", *live, *plain],
    }
    for seconds in (0.1, 15) if importlib.util.find_spec("codecarbon") else ():
        program = PROGRAM % (TRACKER % seconds, "tracker.stop()")
        found[f"CodeCarbon, every {seconds} s"] = [sys.executable, "-c", program]
    return found


def run(command: list[str], steps: int) -> tuple[float, float, float]:
    """The work's wall time over its CPU time, the meter's share, and the seconds around it."""
    started = time.perf_counter()
    done = subprocess.run([*command, str(steps)], capture_output=True, check=True)
    wall, own, meter = json.loads(done.stdout)
    return wall / own, meter / own, time.perf_counter() - started - wall


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--steps", type=int, default=10**8, help="of the busy loop")
    options.add_argument("--rounds", type=int, default=3)
    arguments = options.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        make_two_sockets(Path(folder))
        commands = contenders(Path(folder))
        rounds = [
            {name: run(command, arguments.steps) for name, command in commands.items()}
            for _ in range(arguments.rounds)
        ]
    usual, _, usual_around = zip(*(each["none"] for each in rounds))
    print_header("Meter", "Its CPU time, of the program's", "Slowdown", "Start and end")
    for name in list(commands)[1:]:
        stretch, share, around = zip(*(each[name] for each in rounds))
        print_row(
            name,
            f"{statistics.median(share):.3%}",
            f"{min(stretch) / min(usual) - 1:.2%}",
            f"{1000 * (min(around) - min(usual_around)):.0f} ms",
        )


if __name__ == "__main__":
    main()
