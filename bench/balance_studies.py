"""The two case studies on real workers: each rule beside the best of all fixed splits."""

import argparse
import os
import statistics
import subprocess

from common import BUILD

Times = dict[str, list[float]]


def run(study: str, workers: str, rules: list[str], rounds: int) -> tuple[Times, Times]:
    """Each rule's seconds, and those that it spent on deciding."""
    options = ["--pin", "--workers", workers, "--rules", ",".join(rules), "--rounds", str(rounds)]
    # PoCL gets one core, as a `cpu` worker has. Its variable was renamed in version 4.
    one_thread = {"POCL_MAX_PTHREAD_COUNT": "1", "POCL_CPU_MAX_CU_COUNT": "1"}
    output = subprocess.check_output(
        [str(BUILD / "examples" / study), *options], env={**one_thread, **os.environ}, text=True
    )
    seconds: Times = {}
    deciding: Times = {}
    for rule, taken, spent, *_ in (line.split() for line in output.splitlines()[3:-2]):
        seconds.setdefault(rule, []).append(float(taken))
        deciding.setdefault(rule, []).append(float(spent))
    return seconds, deciding


def best_share(study: str, workers: str) -> str:
    """The first worker's: every twentieth, and then every hundredth near the best of those."""

    def best_of(percents: range, rounds: int, repeats: int) -> int:
        rules = {f"{percent / 100:.2f}": percent for percent in percents if 0 <= percent <= 100}
        seconds, _ = run(study, workers, list(rules) * repeats, rounds)
        return rules[min(rules, key=lambda rule: min(seconds[rule]))]

    coarse = best_of(range(0, 101, 5), 4, 2)
    return f"{best_of(range(coarse - 4, coarse + 5), 20, 3) / 100:.2f}"


def ratio(ours: list[float], theirs: list[float]) -> str:
    """Of runs that were made side by side: the median, and the range."""
    ratios = [one / other for one, other in zip(ours, theirs, strict=True)]
    return f"{statistics.median(ratios):.3f} ({min(ratios):.2f} to {max(ratios):.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", default="cpu,opencl:0", help="two of unequal speed")
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()

    print("| Study | Best share | Its seconds | Balancer | Authors' rule | Equal split |")
    print("|---|---|---|---|---|---|")
    for study in ("matrix", "allocation"):
        best = best_share(study, options.workers)
        rules = [best, "balancer", "authors"] * options.repeats + ["equal"]
        seconds, _ = run(study, options.workers, rules, options.rounds)
        usual = statistics.median(seconds[best])
        cells = " | ".join(ratio(seconds[rule], seconds[best]) for rule in ("balancer", "authors"))
        print(f"| {study} | {best} | {usual:.3f} | {cells} | {seconds['equal'][0] / usual:.2f} |")

    rules = ["equal", "balancer", "balancer", "equal"] * options.repeats
    seconds, deciding = run("matrix", "cpu,cpu", rules, options.rounds)
    print(
        f"\nEqual workers: the balancer takes {ratio(seconds['balancer'], seconds['equal'])}"
        f" of the equal split's {statistics.median(seconds['equal']):.3f} seconds;"
        f" updates are {sum(deciding['balancer']) / sum(seconds['balancer']):.2%} of its time."
    )


if __name__ == "__main__":
    main()
