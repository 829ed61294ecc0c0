"""Calls into libevowatt: errors, options, arrays and callbacks. Every call releases the GIL."""

import dataclasses
import math
import numbers
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from evowatt import _abi

Array = NDArray[Any]
Path = str | os.PathLike[str]
Record = TypeVar("Record")

ffi = _abi.ffi
lib = ffi.dlopen(os.path.join(os.path.dirname(_abi.__file__), "libevowatt.so"))

_EXCEPTIONS = {lib.EW_BAD_INPUT: ValueError, lib.EW_NO_MEMORY: MemoryError}
_PARAMETERS = {
    "group": "groups",
    "target": "y",
    "dim": "variables",
    "transform": "preprocess",
    "rescale": "rescale=True",
    "same-units": "same_units=True",
}
# An option, with any value that belongs to it.
_OPTION = re.compile(rb"--([a-z-]+)(?: (\d+)\b| (classification|regression|linear|none)\b)?")
_DTYPES = {
    "float": np.float32,
    "double": np.float64,
    "uint8_t": np.uint8,
    "uint32_t": np.uint32,
    "size_t": np.uintp,
    "_Bool": np.bool_,
}


class EvowattWarning(UserWarning):
    """Something that the work survived, or that bears on its result."""


def warn(message: str) -> None:
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, EvowattWarning, stacklevel=level)


def text(pointer: Any) -> str:
    return str(ffi.string(pointer), errors="replace") if pointer else ""


def known(figure: float) -> float | None:
    return None if math.isnan(figure) else figure


def _as_parameter(option: re.Match[bytes]) -> bytes:
    flag, number, word = (part.decode() for part in option.groups(b""))
    name = _PARAMETERS.get(flag, flag.replace("-", "_"))
    return (f"{name}={word!r}" if word else f"{name}={number}" if number else name).encode()


def spell(message: Any, places: Any = None) -> str:
    """Spells the options at those `places` of a message as parameters.

    Without places it spells all, which suits only a message that holds no text of the user's.
    """
    raw = ffi.string(message)
    starts = None if places is None else items(places.at, places.count)
    spelt = _OPTION.sub(
        lambda found: (
            _as_parameter(found) if starts is None or found.start() in starts else found[0]
        ),
        raw,
    )
    return spelt.decode(errors="replace").replace("'evowatt devices'", "evowatt.devices()")


def call(function: Callable[..., int], *arguments: Any) -> None:
    """Adds the ew_error, and raises it."""
    error = ffi.new("ew_error *")
    status = function(*arguments, error)
    if status != lib.EW_OK:
        raise _EXCEPTIONS.get(status, RuntimeError)(spell(error.message, error.options))


def make(function: Callable[..., int], *arguments: Any) -> Any:
    """Calls a function that gives what it made through its last argument but one."""
    made = ffi.new(ffi.typeof(function).args[-2])
    call(function, *arguments, made)
    return made[0]


@contextmanager
def freed(pointer: Any, free: Callable[[Any], None]) -> Iterator[Any]:
    try:
        yield pointer
    finally:
        free(pointer)


def whole(name: str, value: Any, least: int = 1, most: int = 2**31 - 1) -> int:
    valid = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (valid and least <= value <= most and value == int(value)):
        raise ValueError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
    return int(value)


def positive(name: str, value: Any) -> float:
    if not isinstance(value, numbers.Real) or not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be a number above 0, not {value!r}")
    return float(value)


def choice(name: str, value: Any, choices: Sequence[str]) -> int:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return choices.index(value)


def enum_names(ctype: str) -> list[str]:
    """By value, as users write them: EW_ORDER_TIME is 'time'."""
    elements = ffi.typeof(ctype).elements
    return [elements[value].split("_", 2)[2].lower() for value in range(len(elements))]


def set_counts(options: Any, least: int = 1, **counts: Any) -> None:
    """None leaves the choice to the library."""
    members = dict(ffi.typeof(options[0] if _is_pointer(options) else options).fields)
    for name, value in counts.items():
        if value is not None:
            wide = ffi.sizeof(members[name].type) == 8
            setattr(options, name, whole(name, value, least, 2 ** (63 if wide else 31) - 1))


def _is_pointer(value: Any) -> bool:
    return bool(ffi.typeof(value).kind == "pointer")


def to_array(pointer: Any, *shape: int) -> Array:
    """A copy of the library's numbers."""
    item, count = ffi.typeof(pointer).item, math.prod(shape)
    memory = ffi.buffer(pointer, count * ffi.sizeof(item)) if count else b""
    return np.frombuffer(memory, _DTYPES[item.cname]).reshape(shape).copy()


def items(pointer: Any, count: int) -> list[Any]:
    return [pointer[index] for index in range(count)]


def record(kind: type[Record], struct: Any, **given: Any) -> Record:
    """Fills the dataclass's other fields from the struct's members of the same names."""
    for field in dataclasses.fields(kind):  # type: ignore[arg-type]
        if field.name not in given and field.default is dataclasses.MISSING:
            value = getattr(struct, field.name)
            given[field.name] = text(value) or None if isinstance(value, ffi.CData) else value
    return kind(**given)


class Loans:
    """Keeps alive what the library's structs point to, and carries exceptions past the library."""

    def __init__(self) -> None:
        self._held: list[Any] = []
        self._failures: list[BaseException] = []

    def hold(self, pointer: Any) -> Any:
        self._held.append(pointer)
        return pointer

    def array(self, ctype: str, values: Any) -> Any:
        if values is None:
            return ffi.NULL
        block: Array = np.ascontiguousarray(values, _DTYPES[ctype])
        return self.hold(ffi.from_buffer(f"{ctype}[]", block))

    def text(self, value: Path | None) -> Any:
        if value is None:
            return ffi.NULL
        if b"\0" in os.fsencode(value):
            raise ValueError(f"{value!r} holds a null character")
        return self.hold(ffi.new("char[]", os.fsencode(value)))

    def callback(self, ctype: str, function: Callable[..., None]) -> Any:
        """An exception, Ctrl-C included, tells the library to stop; `raising` passes it on."""
        failures = self._failures

        def go_on(*arguments: Any) -> bool:
            if not failures:
                function(*arguments[:-1])
            return not failures

        def fail(_kind: type, failure: BaseException, traceback: Any) -> None:
            failures.append(failure.with_traceback(traceback))

        return self.hold(ffi.callback(ctype, go_on, error=False, onerror=fail))

    @contextmanager
    def raising(self) -> Iterator[None]:
        """Around a call that calls back. A callback's exception outranks the library's."""
        try:
            yield
        finally:
            if self._failures:
                failure = self._failures[0]
                self._failures.clear()
                raise failure from failure.__cause__


def set_checkpoint(options: Any, loans: Loans, path: Path | None, resume: bool) -> None:
    if resume and path is None:
        raise ValueError("resume needs a checkpoint")
    exists = path is not None and os.path.exists(path)
    if exists and not resume:
        raise FileExistsError(f"{str(path)!r} exists; go on from it with resume=True, or remove it")
    options.checkpoint, options.resume = loans.text(path), exists
