"""How well a model predicts rows that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evowatt._library import Array, items, to_array


class Estimate(float):
    """A float with its 95% interval, from `low` to `high`."""

    low: float
    high: float

    def __new__(cls, value: float, low: float = np.nan, high: float = np.nan) -> "Estimate":
        made = super().__new__(cls, value)
        made.low, made.high = low, high
        return made

    def __repr__(self) -> str:
        return "nan" if np.isnan(self) else f"{self:.3f} ({self.low:.3f} to {self.high:.3f})"


NO_ESTIMATE = Estimate(np.nan)


@dataclass(frozen=True)
class Scores:
    """Those that do not apply are NaN. `auc` is the mean of each class against the rest."""

    accuracy: Estimate
    balanced_accuracy: Estimate
    auc: Estimate
    r2: Estimate
    # Pickles of format 1 lack these.
    concordance: Estimate = field(default=NO_ESTIMATE, kw_only=True)
    rmse: Estimate = field(default=NO_ESTIMATE, kw_only=True)
    bias: Estimate = field(default=NO_ESTIMATE, kw_only=True)

    @property
    def headline(self) -> Estimate:
        """The balanced accuracy, or for a number R2, or for survival the concordance."""
        if not np.isnan(self.concordance):
            return self.concordance
        return self.r2 if np.isnan(self.accuracy) else self.balanced_accuracy


@dataclass(frozen=True)
class ClassScores:
    """One class against the rest. A row of `roc` is a false and a true positive rate."""

    rows: int
    sensitivity: Estimate
    specificity: Estimate
    auc: Estimate
    roc: Array = field(repr=False)
    # Pickles of format 1 lack these.
    precision: Estimate = NO_ESTIMATE
    average_precision: float = np.nan


@dataclass(frozen=True)
class SurvivalCurve:
    """Kaplan and Meier's. A row of `steps` is a time, the survival, and the rows at risk."""

    rows: int
    events: int
    median: float
    steps: Array = field(repr=False)


@dataclass(frozen=True)
class RiskGroups:
    """The rows at or below their median risk, `cut`, and those above it."""

    cut: float
    hazard_ratio: Estimate
    low: SurvivalCurve
    high: SurvivalCurve


def read_estimate(figure: Any) -> Estimate:
    return Estimate(figure.value, figure.low, figure.high)


def read_scores(scores: Any) -> dict[str, Any]:
    return {name: read_estimate(getattr(scores, name)) for name in Scores.__dataclass_fields__}


def _read_curve(curve: Any) -> SurvivalCurve:
    steps = [(at.time, at.survival, at.at_risk) for at in items(curve.steps, curve.step_count)]
    return SurvivalCurve(curve.rows, curve.events, curve.median, np.reshape(steps, (-1, 3)))


def read_risk_groups(groups: Any) -> RiskGroups | None:
    if not groups:
        return None
    low, high = _read_curve(groups.low), _read_curve(groups.high)
    return RiskGroups(groups.cut, read_estimate(groups.hazard_ratio), low, high)


def read_class_report(report: Any, labels: Sequence[Any]) -> dict[str, Any]:
    """The fields `by_class` and `confusion`, with the classes sorted as scikit-learn has them."""
    order = sort_classes(labels[: report.classes])
    by_class = {}
    for code in order:
        own = report.by_class[code]
        curve = [
            (at.false_positive_rate, at.true_positive_rate) for at in items(own.roc, own.roc_count)
        ]
        figures = {
            name: read_estimate(getattr(own, name))
            for name in ("sensitivity", "specificity", "auc", "precision")
        }
        by_class[labels[code]] = ClassScores(
            own.rows,
            roc=np.reshape(curve, (-1, 2)),
            average_precision=own.average_precision,
            **figures,
        )
    confusion = to_array(report.confusion, report.classes, report.classes).astype(int)
    return {"by_class": by_class, "confusion": confusion[np.ix_(order, order)]}


def sort_classes(labels: Sequence[Any]) -> list[int]:
    return sorted(
        range(len(labels)), key=lambda code: (isinstance(labels[code], str), labels[code])
    )
