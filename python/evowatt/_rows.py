"""The held-out predictions row by row, and what follows from them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evowatt._library import Array, items, to_array
from evowatt._names import Names
from evowatt._scores import Estimate, read_estimate, sort_classes
from evowatt._target import Target, _vector


@dataclass(frozen=True)
class HeldOutRows:
    """The columns of held_out.csv. `row` is a position in X; repeats and folds count from 0.

    `probabilities` has a column for each of `classes`. `called` says whether the row counts as
    positive, under its fold's threshold if one was asked for.
    """

    row: Array
    repeat: Array
    fold: Array
    observed: Array
    prediction: Array
    classes: list[Any]
    probabilities: Array | None
    event: Array | None
    called: Array | None


@dataclass(frozen=True)
class Diagnosis:
    """The panel as a test for the positive class. `ppv` and `npv` are at `prevalence`.

    A row of `calibration` is a bin's mean probability, its share of positives, and its rows.
    """

    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate
    prevalence: float
    brier: float
    calibration: Array = field(repr=False)


def read_rows(held_out: Any, names: Names, target: Target) -> HeldOutRows:
    rows = items(held_out.predictions, held_out.prediction_count)
    row, repeat, fold, called, value = (
        np.array([getattr(own, name) for own in rows])
        for name in ("row", "repeat", "fold", "called", "value")
    )
    observed, order, probabilities = target.values[row], sort_classes(names.classes), None
    if names.classes:
        labels = np.array(names.classes)
        observed, value = labels[observed.astype(int)], labels[value.astype(int)]
    if rows[0].probabilities:
        probabilities = np.array([to_array(own.probabilities, len(order)) for own in rows])[
            :, order
        ]
    return HeldOutRows(
        np.flatnonzero(names.rows)[row],
        repeat,
        fold,
        observed,
        value,
        [names.classes[code] for code in order],
        probabilities,
        None if target.events is None else target.events[row].astype(bool),
        called if held_out.diagnosis else None,
    )


def read_diagnosis(found: Any) -> Diagnosis | None:
    if not found:
        return None
    bins = [(own.predicted, own.observed, own.rows) for own in items(found.bins, found.bin_count)]
    return Diagnosis(
        read_estimate(found.sensitivity),
        read_estimate(found.specificity),
        read_estimate(found.ppv),
        read_estimate(found.npv),
        found.prevalence,
        found.brier,
        np.array(bins),
    )


def read_subjects(held_out: Any, names: Names, groups: Any) -> dict[Any, float] | None:
    """A subject that the library found by itself goes by the position of one of its rows."""
    if not held_out.subject_count:
        return None
    labels = (
        np.arange(len(names.rows)) if groups is None else _vector(groups, "groups", len(names.rows))
    )
    kept = labels[names.rows].tolist()
    subjects = items(held_out.subjects, held_out.subject_count)
    return {kept[own.first_row]: own.score for own in subjects}
