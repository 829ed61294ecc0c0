"""What the selected features do, and the panel as a formula."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from evowatt._library import Array, items, known, lib, text, to_array
from evowatt._names import Names
from evowatt._scores import Estimate, read_estimate, sort_classes


@dataclass(frozen=True)
class Effect:
    """Of one feature alone. It was selected for this effect, which is therefore biased upwards.

    `size` is Cohen's d, Pearson's r, or the hazard ratio for one standard deviation. `direction`
    is "up" or "down" with the positive class, the number or the hazard.
    """

    feature: str
    category: Any
    direction: str | None
    highest_in: Any
    size: Estimate
    means: dict[Any, float]

    @property
    def name(self) -> str:
        return self.feature if self.category is None else f"{self.feature} = {self.category}"


@dataclass(frozen=True)
class Term:
    """A value is clipped to `low` and `high`, and a missing value counts as `missing`.

    With a `category`, the value is 1 in that category and else 0. Each score has its own weight.
    """

    feature: str
    category: Any
    transform: str | None
    low: float
    high: float
    missing: float
    weights: Array


@dataclass(frozen=True)
class Formula:
    """A score is its intercept, plus each term's value times its weight.

    One score is the prediction, the log hazard ratio, or the log odds of the positive class. Over
    two classes have a score each. `held_out_.linear["selection"]` has its held-out scores.
    """

    classes: list[Any]
    intercepts: Array
    terms: list[Term] = field(repr=False)
    added_cpm: float = 0

    def __str__(self) -> str:
        lines = []
        for place, intercept in enumerate(self.intercepts):
            whose = f" of {self.classes[place]}" if len(self.classes) > 1 else ""
            lines.append(f"score{whose} = {intercept:.6g}")
            for term in self.terms:
                name, weight = term.feature, term.weights[place]
                name = name if term.category is None else f"[{name} = {term.category}]"
                name = f"{term.transform}({name})" if term.transform else name
                lines.append(f"    {'-' if weight < 0 else '+'} {abs(weight):.6g} * {name}")
        return "\n".join(lines)


def name_bands(bands: Any, names: Names) -> list[str]:
    ends = [
        [names.feature(bands.features[place]) for place in sorted({start, end - 1})]
        for start, end in pairwise(items(bands.starts, bands.count + 1))
    ]
    return [" to ".join(own) for own in ends]


def _read_effect(effect: Any, names: Names) -> Effect:
    return Effect(
        names.feature(effect.feature),
        names.category(effect.feature, effect.level),
        {1: "up", -1: "down"}.get(effect.direction),
        names.classes[effect.highest_in] if names.classes else None,
        read_estimate(effect.size),
        {names.classes[code]: effect.means[code] for code in sort_classes(names.classes)},
    )


def _read_formula(selection: Any, names: Names, positive: Any) -> Formula | None:
    if not (formula := selection.formula):
        return None
    order = sort_classes(names.classes) if formula.scores > 1 else [0]
    transform = text(lib.ew_transform_name(selection.options.transform))
    terms = [
        Term(
            names.feature(own.feature),
            names.category(own.feature, own.level),
            transform if own.transformed else None,
            own.low,
            own.high,
            own.missing,
            to_array(own.weights, formula.scores)[order],
        )
        for own in items(formula.terms, formula.term_count)
    ]
    classes = [names.classes[code] for code in order] if formula.scores > 1 else [positive]
    intercepts = to_array(formula.intercepts, formula.scores)[order]
    return Formula(classes if names.classes else [], intercepts, terms, formula.added_cpm)


def read_explanation(selection: Any, names: Names) -> dict[str, Any]:
    code, spectrum = selection.options.positive, None
    positive = names.classes[code - 1] if code else None
    if selection.spectrum:
        spectrum = np.full(len(names.features), np.nan)
        spectrum[names.columns] = to_array(selection.spectrum, len(names.columns))
    effects = items(selection.effects, selection.effect_count)
    confirmed = items(selection.confirmed_effects, selection.confirmed_count)
    return {
        "effects_": [_read_effect(own, names) for own in effects],
        "confirmed_effects_": [_read_effect(own, names) for own in confirmed],
        "formula_": _read_formula(selection, names, positive),
        "positive_": positive,
        "threshold_": known(selection.threshold),
        "spectrum_": spectrum,
    }
