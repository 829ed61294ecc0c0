"""Shows how far a search is: a bar in a notebook, or a line on standard error."""

import math
import sys
import threading
import time
from typing import Any

from evowatt._library import Loans, enum_names, text, warn

_STAGES = enum_names("ew_stage")
_PAUSE_SECONDS = 0.25


def _notebook_display() -> Any:
    ipython: Any = sys.modules.get("IPython")
    in_kernel = ipython and hasattr(ipython.get_ipython(), "kernel")
    on_main_thread = threading.current_thread() is threading.main_thread()
    return sys.modules.get("IPython.display") if in_kernel and on_main_thread else None


class Progress:
    """With `verbose` None, only a notebook shows it, and only for a search that takes a while."""

    def __init__(self, verbose: bool | None) -> None:
        self._display = _notebook_display() if verbose or verbose is None else None
        self._wanted = bool(verbose or self._display)
        self._started = time.monotonic()
        self._due = self._started + (0 if verbose else 2 * _PAUSE_SECONDS)
        self._shown: Any = None

    def callback(self, loans: Loans) -> Any:
        """Needed even when nothing is shown: Python notices Ctrl-C only while it runs."""
        return loans.callback("ew_progress_callback *", self._report)

    def _report(self, progress: Any) -> None:
        if progress.warning:
            warn(text(progress.warning))
        now = time.monotonic()
        if not self._wanted or now < self._due:
            return
        self._due = now + _PAUSE_SECONDS
        share = "" if math.isnan(progress.done) else f" {progress.done:.0%}"
        words = f"evowatt: {_STAGES[progress.stage]}{share}, {now - self._started:.0f} s"
        if not self._display:
            self._shown = True
            print(f"\r{words:40}", end="", file=sys.stderr, flush=True)
            return
        value = f' value="{progress.done:.3f}"' if share else ""
        bundle = {"text/html": f"<progress{value}></progress> {words}", "text/plain": words}
        if self._shown:
            self._shown.update(bundle, raw=True)
        else:
            self._shown = self._display.display(bundle, raw=True, display_id=True)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *failure: object) -> None:
        if self._shown and self._display:
            self._shown.update({"text/html": "", "text/plain": ""}, raw=True)
        elif self._shown:
            print(f"\r{'':40}\r", end="", file=sys.stderr, flush=True)
        self._shown = None
