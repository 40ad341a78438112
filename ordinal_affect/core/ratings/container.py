"""Checked ratings, as codes and numbers."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ordinal_affect.core.arrays import Bools, Floats, Ints
from ordinal_affect.core.ranks import tie_codes


@dataclass(frozen=True, eq=False)
class Ratings:
    """The ratings that are present, one entry each, as codes and numbers.

    `items` and `raters` index `item_labels` and `rater_labels`, and every label is in use.
    `raters` is None when the raters are anonymous. `levels` is the declared scale or, when
    `ordered` is false, the categories found; `values` are their `level_values`. `rows` is
    each rating's position in a long table, and `clusters` each item's cluster.
    """

    items: Ints
    raters: Ints | None
    values: Floats
    item_labels: pd.Index
    rater_labels: pd.Index | None
    levels: list[Any] | None = None
    ordered: bool = True
    rows: Ints | None = None
    clusters: Ints | None = None
    n_missing: int = 0

    @property
    def n_items(self) -> int:
        return len(self.item_labels)

    @property
    def n_raters(self) -> int | None:
        return None if self.rater_labels is None else len(self.rater_labels)

    @cached_property
    def sizes(self) -> Ints:
        """The number of ratings of each item."""
        return np.bincount(self.items, minlength=self.n_items)

    @cached_property
    def coded(self) -> tuple[Ints, Floats]:
        """Each rating's position among the distinct values, and those values in rising order.

        Values that differ only by rounding, such as 0.3 and 0.1 + 0.2, are one value.
        """
        codes, distinct = pd.factorize(self.values)
        position, levels = tie_codes(distinct)
        return position[codes], levels

    def subset(self, keep: Bools) -> "Ratings":
        """Keep some ratings, and only the items and raters that still have one."""
        if keep.all():
            return self
        items, used = _renumber(self.items[keep], self.n_items)
        raters, rater_labels = None, None
        if self.raters is not None and self.rater_labels is not None:
            raters, active = _renumber(self.raters[keep], len(self.rater_labels))
            rater_labels = self.rater_labels[active]
        return replace(
            self,
            items=items,
            raters=raters,
            values=self.values[keep],
            item_labels=self.item_labels[used],
            rater_labels=rater_labels,
            rows=None if self.rows is None else self.rows[keep],
            clusters=None if self.clusters is None else self.clusters[used],
        )


def _renumber(codes: Ints, size: int) -> tuple[Ints, Bools]:
    used = np.bincount(codes, minlength=size) > 0
    return (np.cumsum(used) - 1)[codes], used
