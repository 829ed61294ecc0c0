"""A loop that tunes itself while it runs."""

import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from evowatt import _abi
from evowatt._library import Loans, call, ffi, lib, make, record, set_counts, text, warn

Item = TypeVar("Item")

# The wheel has no command, so the process that guards the clocks is a bare Python on the library.
_GUARDIAN = """
import ctypes, sys
report, error = ctypes.create_string_buffer(4096), ctypes.create_string_buffer(4096)
if ctypes.CDLL(sys.argv[1]).ew_clocks_recover_at_end_of_input(report, error):
    sys.exit("evowatt: " + error.value.decode(errors="replace"))
"""


@dataclass(frozen=True)
class Tuning:
    """The best setting so far. `saving` and `slowdown` are predicted against the fastest one."""

    setting: dict[str, float]
    iterations: int
    trials: int
    searches: int
    saving: float
    slowdown: float
    estimated: bool
    note: str | None


class Tuner:
    """Finds the threads and clocks of least cost for a loop, and looks again if its work changes.

    Parameters
    ----------
    set_threads : called with the number of threads whenever that changes, such as
        `torch.set_num_threads`. Without it or `threads`, the threads are not tuned.
    threads : the most that the loop can use; by default all that the process may.
    energy_weight : from 0, for the least time, to 1, for the least energy; by default 0.5, or 1
        with `max_slowdown`.
    max_slowdown : 0.1 allows 10% over the fastest setting's time.
    set_clocks : allows changes to the whole machine's clocks, which are restored.

    Attributes
    ----------
    result : a `Tuning`; inside the `with` block, of the loop so far.
    """

    def __init__(
        self,
        set_threads: Callable[[int], object] | None = None,
        *,
        threads: int | None = None,
        energy_weight: float | None = None,
        max_slowdown: float | None = None,
        set_clocks: bool = False,
    ) -> None:
        self._options = options = ffi.new("ew_autotuner_options *", lib.ew_autotuner_defaults())
        options.keep_threads = set_threads is None and threads is None
        if options.keep_threads and not set_clocks:
            raise ValueError("there is nothing to tune; give set_threads, threads or set_clocks")
        set_counts(options, threads=threads)
        options.energy_weight = math.nan if energy_weight is None else energy_weight
        options.max_slowdown = math.inf if max_slowdown is None else max_slowdown
        options.set_clocks = set_clocks
        library = os.path.join(os.path.dirname(_abi.__file__), "libevowatt.so")
        self._loans = loans = Loans()
        words = [loans.text(word) for word in (sys.executable, "-I", "-c", _GUARDIAN, library)]
        options.restorer = loans.hold(ffi.new("char *[]", [*words, ffi.NULL]))
        self._set_threads = set_threads
        self._mark = lib.ew_autotuner_mark
        self._handle: Any = None
        self._running = False
        self._threads = self._most_threads = 0

    def __enter__(self) -> "Tuner":
        if self._running:
            raise RuntimeError("this tuner is running already")
        self._handle = ffi.gc(make(lib.ew_autotuner_new, self._options), lib.ew_autotuner_free)
        self._running, self._threads, self._most_threads = True, 0, 0
        if note := self.result.note:
            warn(note)
        return self

    def __exit__(self, *failure: object) -> None:
        self._running = False
        call(lib.ew_autotuner_stop, self._handle)
        if self._set_threads and self._threads != self._most_threads:
            self._set_threads(self._most_threads)

    def mark(self) -> int:
        """Call it at the start of each iteration. It gives the threads to run that on."""
        if not self._running:
            raise RuntimeError("a mark belongs inside the tuner's `with` block")
        threads: int = self._mark(self._handle)
        if threads != self._threads:
            self._threads, self._most_threads = threads, max(threads, self._most_threads)
            if self._set_threads:
                self._set_threads(threads)
        return threads

    def iterate(self, items: Iterable[Item]) -> Iterator[Item]:
        """Marks an iteration for each of the items."""
        for item in items:
            self.mark()
            yield item

    @property
    def result(self) -> Tuning:
        if not self._handle:
            raise RuntimeError("nothing was tuned yet; use `with Tuner(...) as tuner:`")
        report = lib.ew_autotuner_get_report(self._handle)
        knobs = enumerate(report.setting.knobs)
        setting = {text(lib.ew_knob_name(knob)): value for knob, value in knobs if value}
        return record(Tuning, report, setting=setting)
