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


@dataclass(frozen=True)
class Scores:
    """Those that do not apply are NaN. `auc` is the mean of each class against the rest."""

    accuracy: Estimate
    balanced_accuracy: Estimate
    auc: Estimate
    r2: Estimate

    @property
    def headline(self) -> Estimate:
        """The balanced accuracy, or for a number R2."""
        return self.r2 if np.isnan(self.accuracy) else self.balanced_accuracy


@dataclass(frozen=True)
class ClassScores:
    """One class against the rest. A row of `roc` is a false and a true positive rate."""

    rows: int
    sensitivity: Estimate
    specificity: Estimate
    auc: Estimate
    roc: Array = field(repr=False)


def read_estimate(figure: Any) -> Estimate:
    return Estimate(figure.value, figure.low, figure.high)


def read_scores(scores: Any) -> dict[str, Any]:
    return {name: read_estimate(getattr(scores, name)) for name in Scores.__dataclass_fields__}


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
            for name in ("sensitivity", "specificity", "auc")
        }
        by_class[labels[code]] = ClassScores(own.rows, roc=np.reshape(curve, (-1, 2)), **figures)
    confusion = to_array(report.confusion, report.classes, report.classes).astype(int)
    return {"by_class": by_class, "confusion": confusion[np.ix_(order, order)]}


def sort_classes(labels: Sequence[Any]) -> list[int]:
    return sorted(
        range(len(labels)), key=lambda code: (isinstance(labels[code], str), labels[code])
    )
