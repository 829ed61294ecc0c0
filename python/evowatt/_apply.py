"""Predicts new rows with the panel, scaling and model that a selection froze."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evowatt._confounders import Confounders, read_confounders_again
from evowatt._dataset import find_groups
from evowatt._fit import Frozen, threads_of
from evowatt._frames import take, with_numbers
from evowatt._library import (
    Array,
    Loans,
    call,
    choice,
    enum_names,
    ffi,
    freed,
    lib,
    make,
    to_array,
    warn,
)
from evowatt._matching import find_inputs
from evowatt._run import new_runtime
from evowatt._scores import (
    ClassScores,
    RiskGroups,
    Scores,
    read_class_report,
    read_risk_groups,
    read_scores,
    sort_classes,
)
from evowatt._table import Columns, read_columns
from evowatt._target import read_events, read_groups, read_target


@dataclass(frozen=True)
class Predictions:
    """`probabilities` has a column for each of `classes`. The scores need the true target.

    For survival the values are risks, which are higher for an earlier event.
    The scores leave out the rows that the fit was trained on. A row without a value in any selected
    feature has the prediction None, or NaN for a number.
    """

    values: Array
    classes: list[Any]
    probabilities: Array | None = field(repr=False)
    scores: Scores | None
    by_class: dict[Any, ClassScores] = field(repr=False)
    confusion: Array = field(repr=False)
    training_rows: int = 0
    risk_groups: RiskGroups | None = field(default=None, repr=False)


def read_options(model: str, rescale: bool, same_units: bool) -> Any:
    if rescale and same_units:
        raise ValueError("rescale and same_units contradict each other; give one")
    options = ffi.new("ew_apply_options *")
    options.model = choice("model", model, enum_names("ew_model_kind"))
    if rescale or same_units:
        options.units = lib.EW_UNITS_RESCALED if rescale else lib.EW_UNITS_SAME
    return options


def _read_sites(adjust: Any, rows: int, fitted: Confounders, allow_new: bool) -> Columns:
    columns = read_confounders_again(adjust, rows, fitted)
    for name, values in columns.unseen.items():
        news = f"{name!r} holds {values[0]!r}, whose effect the fit could not learn"
        if not allow_new:
            raise ValueError(f"{news}; allow_new_sites=True gives it the average correction")
        warn(f"{news}; it gets the average correction")
    return columns


def _read_predictions(found: Any, trained: list[Any], labels: list[Any]) -> Predictions:
    values, order, probabilities = to_array(found.values, found.rows), sort_classes(trained), None
    if found.probabilities:
        probabilities = to_array(found.probabilities, found.rows, found.classes)[:, order]
    if trained:
        classes = np.array([*trained, None] if found.empty_rows else trained)
        values = classes[np.nan_to_num(values, nan=-1).astype(int)]
    if found.empty_rows:
        warn(f"{found.empty_rows} rows have no value in any selected feature, and no prediction")
    return Predictions(
        values,
        [trained[code] for code in order],
        probabilities,
        Scores(**read_scores(found.scores)) if found.scored_rows else None,
        **read_class_report(found.report, labels),
        training_rows=found.training_rows,
        risk_groups=read_risk_groups(found.risk_groups),
    )


def _read_inputs(selector: Any, X: Any, places: list[int]) -> tuple[Columns, list[str]]:
    inputs = selector._frozen.inputs or selector.selected_.indices
    known = getattr(selector, "feature_names_in_", None)
    names = [f"x{index}" if known is None else known[index] for index in inputs]
    return read_columns(take(X, columns=places), names, known=selector._frozen.words), names


def preprocess(selector: Any, X: Any) -> Any:
    """The selected columns after the fit's preprocessing."""
    frozen: Frozen = selector._frozen
    loans, selected = Loans(), selector.selected_.indices
    values = np.empty((len(selected), X.shape[0]), np.float32)
    table = _read_inputs(selector, X, frozen.inputs or selected)[0].lend(loans)
    stored = ffi.from_buffer(frozen.model)
    call(lib.ew_frozen_transform, (stored, len(stored)), table, loans.array("float", values))
    numeric = ~np.isin(np.searchsorted(frozen.inputs or selected, selected), list(frozen.words))
    return with_numbers(take(X, columns=selected), np.flatnonzero(numeric), values[numeric])


def _check_event(stored: Any, y: Any, event: Any) -> None:
    facts = ffi.new("ew_frozen_facts *")
    call(lib.ew_frozen_describe, stored, facts)
    if facts.task != lib.EW_TASK_SURVIVAL and event is not None:
        raise ValueError("the model is not of survival; leave `event` out")
    if facts.task == lib.EW_TASK_SURVIVAL and (y is None) != (event is None):
        raise ValueError("to score the risks, give both the times as y and `event`")


def apply(
    selector: Any,
    X: Any,
    header: list[str] | None,
    y: Any,
    event: Any,
    groups: Any,
    adjust: Any,
    options: Any,
    allow_new_sites: bool,
) -> Predictions:
    frozen: Frozen = selector._frozen
    if not frozen.model:
        raise ValueError("kmeans predicts nothing, so it has no model to apply")
    if (adjust is None) != (frozen.confounders is None):
        raise ValueError("give `adjust` if the fit had it, and only then")
    loans, rows = Loans(), np.ones(X.shape[0], bool)
    places, others = find_inputs(selector, header)
    columns, names = _read_inputs(selector, X, places)
    options.names = loans.hold(ffi.new("char *[]", [*map(loans.text, names)]))
    for name, values in columns.unseen.items():
        warn(f"{name!r} holds a category that the fit did not see, such as {values[0]!r}")
    table, codes = columns.lend(loans), frozen.classes
    table.groups = loans.array("uint32_t", read_groups(groups, rows))
    if frozen.confounders:
        sites = _read_sites(adjust, len(rows), frozen.confounders, allow_new_sites)
        table.confounders = sites.lend(loans)
    stored = loans.hold(ffi.from_buffer(frozen.model)), len(frozen.model)
    _check_event(stored, y, event)
    if y is not None:
        target = read_target(y, len(rows), frozen.classes)
        if event is not None:
            events = read_events(event, len(rows))
            target.values[np.isnan(events)] = np.nan
            table.events = loans.array("uint8_t", events == 1)
        if groups is None:
            panel = np.isin(frozen.inputs or selector.selected_.indices, selector.selected_.indices)
            grouped = find_groups(X, header, np.compress(panel, places).tolist(), others, target)
            table.groups = loans.array("uint32_t", grouped)
        table.target, codes = loans.array("double", target.values), target.codes
        if unseen := list(codes)[len(frozen.classes) :]:
            warn(f"y holds classes that the fit did not see, such as {unseen[0]!r}")
    table.classes = len(codes)
    with freed(new_runtime(threads_of(selector)), lib.ew_runtime_free) as runtime:
        made = make(lib.ew_apply_with, runtime, stored, options, table)
        with freed(made, lib.ew_predictions_free) as found:
            if y is not None and (seen := found.training_rows):
                warn(f"the fit was trained on {seen} of these rows, so they are not scored")
            return _read_predictions(found, list(frozen.classes), list(codes))
