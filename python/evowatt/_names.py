"""Leads from the library's numbers back to the caller's table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evowatt._library import Array, lib


@dataclass(frozen=True)
class Names:
    features: Sequence[str]  # of all columns of X
    columns: Array  # of X, one for each feature that the library saw
    groups: Sequence[str] | None
    classes: Sequence[Any]
    rows: Array  # a mask of those that it saw
    categories: Mapping[int, Mapping[Any, int]]  # by column of X

    def feature(self, number: int) -> str:
        return self.features[int(self.columns[number])]

    def group(self, number: int) -> str:
        return self.groups[number] if self.groups else self.feature(number)

    def category(self, feature: int, level: int) -> Any:
        if level == lib.EW_NO_LEVEL:
            return None
        return list(self.categories[int(self.columns[feature])])[level]
