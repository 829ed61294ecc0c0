"""Where a search runs, and what it cost. Workers live for one call, so none crosses a fork."""

import ctypes
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from evowatt._library import Loans, call, ffi, freed, lib, make, record, warn, whole
from evowatt._meter import Energy, Meter, Trace

_DRIVERS = ("libcuda.so.1", "libOpenCL.so.1")
_drivers_are_inherited = False


@dataclass(frozen=True)
class Device:
    """`reason` says why it is not usable, or else why "auto" leaves it out."""

    id: str
    name: str | None
    driver: str | None
    isa: str | None
    threads: int
    memory: int
    usable: bool
    automatic: bool
    reason: str | None


@dataclass(frozen=True)
class Worker:
    id: str
    name: str | None
    isa: str | None
    threads: int
    evaluations: int
    failure: str | None


@dataclass(frozen=True)
class Run:
    """All that depends on the machine. `evaluations` were computed, not found in a cache."""

    seconds: float
    evaluations: int
    workers: list[Worker]
    energy: Energy
    trace: Trace = field(repr=False)


def _is_loaded(library: str) -> bool:
    try:
        ctypes.CDLL(library, os.RTLD_NOLOAD)
    except OSError:
        return False
    return True


def _note_fork() -> None:
    global _drivers_are_inherited
    _drivers_are_inherited = any(map(_is_loaded, _DRIVERS))


os.register_at_fork(after_in_child=_note_fork)


def _refuse_inherited_drivers() -> None:
    if _drivers_are_inherited:
        raise RuntimeError(
            "this process was forked after a GPU driver was loaded, and drivers do not survive "
            "that; use devices='cpu', or start processes with 'spawn' or joblib's default"
        )


def devices() -> list[Device]:
    """Lists the CPU and the GPUs, and says why any is unavailable. It loads their drivers."""
    _refuse_inherited_drivers()
    with freed(make(lib.ew_inventory_new), lib.ew_inventory_free) as inventory:
        entries = range(lib.ew_inventory_count(inventory))
        return [record(Device, lib.ew_inventory_report(inventory, i)) for i in entries]


def _choose_threads(threads: int | None) -> int:
    if threads is not None:
        return whole("threads", threads)
    # joblib gives each of its processes a share of the cores in this way.
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    return min(int(limit), len(os.sched_getaffinity(0))) if limit.isdecimal() else 0


def _choose_devices(wanted: str | Sequence[str]) -> str:
    listed = wanted if isinstance(wanted, str) else ",".join(wanted)
    if listed.lower() == "cpu" or (listed.lower() == "auto" and _drivers_are_inherited):
        return "cpu"
    _refuse_inherited_drivers()
    return listed


def new_runtime(threads: int | None, listed: str = "cpu") -> Any:
    loans = Loans()
    options = {"threads": _choose_threads(threads), "devices": loans.text(listed)}
    return make(lib.ew_runtime_new, ffi.new("ew_runtime_options *", options))


class Runtime:
    """The workers and the meter of one search."""

    def __init__(self, handle: Any, meter: Meter) -> None:
        self.handle, self._meter = handle, meter

    def finish(self) -> Run:
        lib.ew_runtime_end_plan(self.handle, ffi.NULL)
        if self._meter.handle:
            self._meter.__exit__()
        count = lib.ew_runtime_worker_count(self.handle)
        workers = [
            record(Worker, lib.ew_runtime_worker_report(self.handle, i)) for i in range(count)
        ]
        energy, evaluations = self._meter.energy, sum(worker.evaluations for worker in workers)
        return Run(energy.seconds, evaluations, workers, energy, self._meter.trace)


@contextmanager
def open_runtime(
    threads: int | None, wanted: str | Sequence[str] = "cpu", energy_weight: float | None = None
) -> Iterator[Runtime]:
    if energy_weight is not None and not 0 <= energy_weight <= 1:
        raise ValueError(f"energy_weight must be from 0 to 1, not {energy_weight!r}")
    listed = _choose_devices(wanted)
    meter = Meter(drivers=listed != "cpu")
    runtime = Runtime(new_runtime(threads, listed), meter)
    try:
        meter.__enter__()
        try:
            if energy_weight is not None:
                planning = {"energy_weight": energy_weight, "meter": meter.handle}
                call(lib.ew_runtime_plan, runtime.handle, ffi.new("ew_planning *", planning))
            yield runtime
        finally:
            workers = runtime.finish().workers
    finally:
        all_ended = lib.ew_runtime_free(runtime.handle)
    for worker in workers:
        if worker.failure:
            warn(f"{worker.id} went out of use, and others did its work: {worker.failure}")
    if not all_ended:
        warn("a GPU driver is slow or hung; the result stands, and a thread still waits for it")
