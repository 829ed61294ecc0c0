"""How busy `optimize` keeps 32 copies of a simulator that sleeps for log-normal times."""

import shlex
import sys
import tempfile
from pathlib import Path

from common import evowatt, print_header, print_row

COPIES, MEDIAN_SECONDS = 32, 0.05
SIMULATOR = f"""
import random, sys, time
log = open(sys.argv[2], "a", buffering=1)
for line in sys.stdin:
    x = [float(word) for word in line.split()]
    seconds = {MEDIAN_SECONDS} * random.Random(line).lognormvariate(0, float(sys.argv[1]))
    time.sleep(seconds)
    print(seconds, file=log)
    print(sum(100 * (b - a * a) ** 2 + (1 - a) ** 2 for a, b in zip(x, x[1:])))
"""


def busy(sigma: float, evaluations: int, *options: object) -> str:
    """By the simulator's own log, over the whole run."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log"
        line = shlex.join([sys.executable, "-S", "-c", SIMULATOR, str(sigma), str(log)])
        search = ("--command", line, "--dim", 10, "--bounds", "-5:5", "--evaluations", evaluations)
        seconds = evowatt("optimize", *search, "--threads", COPIES, *options)["run"]["seconds"]
        return f"{sum(map(float, log.read_text().split())) / COPIES / seconds:.0%}"


def main() -> None:
    print_header("Deviation of the log", "Default population", "64", "128", "256")
    for sigma in 0.5, 0.75, 1:
        shares = [busy(sigma, 8000, "--population", size) for size in (64, 128, 256)]
        print_row(sigma, busy(sigma, 300), *shares)


if __name__ == "__main__":
    main()
