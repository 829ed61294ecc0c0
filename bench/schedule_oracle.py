"""Exhaustive search over small clusters' schedules, written apart from the product."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Task = dict[str, float]


def energy_at(task: Task, durations: Array) -> Array:
    """The least energy of a run that takes exactly each duration, in the wide interval."""
    voltage = 0.5 + 0.7 * np.linspace(0, 1, 400)[:, None] ** 2
    core = 0.5 + np.sqrt((voltage - 0.5) / 2)
    left = durations - task["t0_s"] - task["d_s"] * task["delta"] / core
    mem = task["d_s"] * (1 - task["delta"]) / np.maximum(left, 1e-9)
    watts = task["p0_w"] + task["gamma_w"] * mem + task["c_w"] * voltage**2 * core
    joules: Array = np.where((mem >= 0.5) & (mem <= 1.2), watts * durations, np.inf).min(axis=0)
    return joules


def parts(subset: int) -> Iterator[int]:
    """The subsets that hold the lowest member."""
    part = subset
    while part:
        if part & subset & -subset:
            yield part
        part = (part - 1) & subset


def pair_costs(tasks: list[Task], idle: float, times: Array, begins: Array) -> list[Array]:
    """For each subset on one pair, in any order: its energy less the idling that it displaces, by
    the server's begin and end."""
    energies = [energy_at(task, times) - idle * times for task in tasks]
    costs = [np.where(times >= begins[:, None], 0.0, np.inf)]
    for subset in range(1, 1 << len(tasks)):
        ending = np.full_like(costs[0], np.inf)
        for last, task in enumerate(tasks):
            if not subset >> last & 1:
                continue
            before = costs[subset ^ 1 << last]
            first = int(np.searchsorted(times, task["arrival_s"]))
            limit = int(np.searchsorted(times, task["deadline_s"], "right"))
            for steps in np.flatnonzero(np.isfinite(energies[last][: max(0, limit - first)])):
                view = ending[:, first + steps : limit]
                np.minimum(view, before[:, first : limit - steps] + energies[last][steps], out=view)
        costs.append(np.minimum.accumulate(ending, axis=1))
    return costs


def least_joules(tasks: list[Task], pairs: int, idle: float, wake: float, steps: int) -> float:
    """Over every grouping into servers and pairs, every order, and every timing on a grid."""
    times = np.linspace(0, max(task["deadline_s"] for task in tasks), steps)
    arrived = int(np.searchsorted(times, max(task["arrival_s"] for task in tasks)))
    begins = times[np.unique(np.linspace(0, arrived, 24).astype(int))]
    on_pair = on_server = pair_costs(tasks, idle, times, begins)
    for _ in range(min(pairs, len(tasks)) - 1):
        on_server = [on_server[0]] + [
            np.min([on_pair[part] + on_server[subset ^ part] for part in parts(subset)], axis=0)
            for subset in range(1, len(on_pair))
        ]
    overhead = wake + pairs * idle * (times - begins[:, None] + 120)
    alone = [float((cost + overhead).min()) for cost in on_server]
    best = [0.0]
    for subset in range(1, len(alone)):
        best.append(min(alone[part] + best[subset ^ part] for part in parts(subset)))
    return best[-1]
