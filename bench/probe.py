"""Probes the CPU several times, and sets each run beside what the kernel says of the caches."""

import argparse
import resource
from typing import Any

from common import evowatt, print_header, print_row

FACTOR, MOST_SECONDS = 1.5, 30


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def agrees(device: Any) -> bool:
    found, claimed = device["caches"][:2], device["claimed"]["caches"][:2]
    return len(found) == len(claimed) == 2 and all(
        1 / FACTOR <= cache["bytes"] / claim["bytes"] <= FACTOR
        and cache["line_bytes"] == claim["line_bytes"]
        for cache, claim in zip(found, claimed, strict=True)
    )


def listed(items: list[Any], key: str, unit: int = 1) -> str:
    return ", ".join(f"{item[key] / unit:g}" if item[key] else "?" for item in items)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--runs", type=int, default=10)
    runs = options.parse_args().runs
    print_header("Caches, KiB", "Lines", "Ways", "TLBs, KiB", "Seconds", "CPU seconds", "Agrees")
    right = quick = 0
    for _ in range(runs):
        before = cpu_seconds()
        found = evowatt("probe", "--devices", "cpu")
        device, seconds = found["result"]["devices"][0], found["run"]["seconds"]
        right += agrees(device)
        quick += seconds < MOST_SECONDS
        print_row(
            listed(device["caches"], "bytes", 1024),
            listed(device["caches"], "line_bytes"),
            listed(device["caches"], "ways"),
            listed(device["tlbs"], "reach_bytes", 1024),
            f"{seconds:.1f}",
            f"{cpu_seconds() - before:.1f}",
            "yes" if agrees(device) else "NO",
        )
    print(f"\n{right} of {runs} have L1 and L2 within {FACTOR} times, and their lines exactly.")
    print(f"{quick} of {runs} took under {MOST_SECONDS} s.")


if __name__ == "__main__":
    main()
