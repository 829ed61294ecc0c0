"""Seconds and joules of a block of code."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from evowatt._library import Array, Loans, call, ffi, known, lib, make, positive, record, text


@dataclass(frozen=True)
class EnergyEstimate:
    """The CPU's joules, estimated from time alone."""

    joules: float
    low: float
    high: float


@dataclass(frozen=True)
class Energy:
    """`joules` is a measurement or None. An estimate appears only in `estimate`."""

    seconds: float
    cpu_seconds: float
    joules: float | None
    above_idle: float | None
    estimate: EnergyEstimate | None
    covers: tuple[str, ...]
    lacks: tuple[str, ...]
    sensors: dict[str, float | None]

    def __str__(self) -> str:
        parts = [f"{self.seconds:.3f} s"]
        if self.joules is not None:
            parts.append(f"{self.joules:.4g} J measured ({', '.join(self.covers)})")
        if guess := self.estimate:
            parts.append(
                f"{guess.joules:.3g} J estimated (cpu, {guess.low:.3g} to {guess.high:.3g})"
            )
        return ", ".join(parts)


@dataclass(frozen=True)
class Trace:
    """The mean power of each step, and the second at which it ends. NaN is unknown."""

    seconds: Array
    measured_watts: Array
    estimated_watts: Array


@dataclass(frozen=True)
class Region:
    visits: int
    energy: Energy


def _parts(bits: int) -> tuple[str, ...]:
    each = (1 << place for place in range(bits.bit_length()))
    return tuple(text(lib.ew_part_name(bit)) for bit in each if bits & bit)


def _read_energy(meter: Any, energy: Any) -> Energy:
    sensors = range(lib.ew_meter_sensor_count(meter))
    estimated = known(energy.estimate.joules) is not None
    return record(
        Energy,
        energy,
        joules=known(energy.joules),
        above_idle=known(energy.above_idle),
        estimate=record(EnergyEstimate, energy.estimate) if estimated else None,
        covers=_parts(energy.covers),
        lacks=_parts(energy.lacks),
        sensors={
            text(lib.ew_meter_sensor(meter, i).id): known(energy.sensors[i].joules) for i in sensors
        },
    )


def _read_trace(meter: Any) -> Trace:
    step, rows = ffi.new("ew_energy *"), []
    for index in range(lib.ew_meter_trace_count(meter)):
        end = lib.ew_meter_trace_step(meter, index, step)
        if step.seconds > 0:
            rows.append((end, step.joules / step.seconds, step.estimate.joules / step.seconds))
    return Trace(*np.array(rows).reshape(-1, 3).T)


def _read_regions(meter: Any) -> dict[str, Region]:
    region, regions = ffi.new("ew_region *"), dict[str, Region]()
    paths: list[str] = []
    for index in range(lib.ew_meter_region_count(meter)):
        lib.ew_meter_region(meter, index, region)
        paths.append(("" if region.parent < 0 else paths[region.parent] + "/") + text(region.name))
        regions[paths[-1]] = Region(region.visits, _read_energy(meter, region.energy))
    return regions


class Meter:
    """Measures a `with` block. A sensor sees its whole socket or card, and so other programs too.

    Parameters
    ----------
    idle : seconds to rest before the block, for `energy.above_idle`.
    interval : seconds between samples; about 0.1 by default.
    drivers : False leaves NVIDIA's library unloaded, and its cards unmeasured.

    Attributes
    ----------
    energy, seconds, joules, estimate : of the block; inside it, of the block so far.
    regions : once the block has ended, each `region` under its path, such as "fit/search".
    trace : once the block has ended, the power over time.
    unavailable : why each missing sensor gives nothing, and how to enable it.
    """

    def __init__(
        self, *, idle: float | None = None, interval: float | None = None, drivers: bool = True
    ) -> None:
        self._idle = 0.0 if idle is None else positive("idle", idle)
        self._interval = 0.0 if interval is None else positive("interval", interval)
        self._drivers = drivers
        self._energy: Energy | None = None
        self.handle: Any = None
        self.regions: dict[str, Region] = {}
        self.trace = Trace(*np.empty((3, 0)))
        self.unavailable: dict[str, str] = {}

    def __enter__(self) -> "Meter":
        if self.handle:
            raise RuntimeError("this meter is running; use its region(), or another Meter")
        options = {"interval": self._interval, "no_drivers": not self._drivers}
        made = make(lib.ew_meter_new, ffi.new("ew_meter_options *", options))
        # Freed with its last reference, since another thread may be reading it at the block's end.
        meter = ffi.gc(made, lib.ew_meter_free)
        gaps = (lib.ew_meter_gap(meter, i) for i in range(lib.ew_meter_gap_count(meter)))
        self.unavailable = {text(gap.id): text(gap.reason) for gap in gaps}
        if self._idle and lib.ew_meter_sensor_count(meter):
            call(lib.ew_meter_measure_idle, meter, self._idle)
        call(lib.ew_meter_start, meter)
        self.handle = meter
        return self

    def __exit__(self, *failure: object) -> None:
        energy = ffi.new("ew_energy *")
        lib.ew_meter_stop(self.handle, energy)
        self._energy = _read_energy(self.handle, energy)
        self.regions, self.trace = _read_regions(self.handle), _read_trace(self.handle)
        self.handle = None

    @contextmanager
    def region(self, name: str) -> Iterator[None]:
        """Measures a part of the block. Regions nest, and visits under one name add up."""
        meter = self.handle
        if not meter:
            raise RuntimeError("a region belongs inside the meter's `with` block")
        call(lib.ew_meter_begin, meter, Loans().text(name))
        try:
            yield
        finally:
            lib.ew_meter_end(meter, ffi.NULL, ffi.NULL)  # the block's end may have ended it

    @property
    def energy(self) -> Energy:
        if meter := self.handle:
            now, energy = ffi.new("ew_mark *"), ffi.new("ew_energy *")
            lib.ew_meter_mark(meter, now)
            lib.ew_meter_between(meter, ffi.new("ew_mark *"), now, energy)
            return _read_energy(meter, energy)
        if self._energy is None:
            raise RuntimeError("nothing was measured yet; use `with Meter() as meter:`")
        return self._energy

    @property
    def seconds(self) -> float:
        return self.energy.seconds

    @property
    def joules(self) -> float | None:
        """A measurement, or None."""
        return self.energy.joules

    @property
    def estimate(self) -> EnergyEstimate | None:
        """An estimate for the CPU, where no sensor covers it."""
        return self.energy.estimate

    def __repr__(self) -> str:
        return f"<Meter: {self.energy if self.handle or self._energy else 'not started'}>"
