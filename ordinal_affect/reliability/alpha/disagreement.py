"""The sums behind Krippendorff's alpha, and alpha without each item or cluster."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ordinal_affect.core.arrays import Floats, Ints
from ordinal_affect.core.errors import InputError
from ordinal_affect.core.ratings import Ratings, check_ratings
from ordinal_affect.core.roles.values import stray_values
from ordinal_affect.core.scales import Scale
from ordinal_affect.reliability.alpha.distances import choose_distance, level_points
from ordinal_affect.reliability.alpha.tally import BLOCK, Tally, tally


class _Sums:
    """Alpha from the observed and expected sums of distances among `total` ratings."""

    total: int
    observed: float
    expected: float
    counts: Ints  # of each level
    points: Floats  # of each level, with mean 0 over the ratings

    @property
    def alpha(self) -> float:
        return float(self.after_removing(np.zeros(1), np.zeros(1), np.zeros(1))[0])

    def after_removing(self, count: Any, observed: Any, expected: Any) -> Floats:
        """Give alpha once some ratings, and their share of the two sums, are taken away."""
        left = self.expected - expected
        left = np.where(left > 1e-12 * self.expected, left, np.nan)
        return 1 - (self.total - count - 1) * (self.observed - observed) / left

    def rank_effect(self, observed_slope: NDArray[Any]) -> Floats:
        """Give, by level, how alpha moves when the midranks close over one removed rating."""
        expected_slope = 4 * self.total * self.counts * self.points
        slope = (self.observed / self.expected * expected_slope - observed_slope) / self.expected
        # Higher levels drop one rank and the rating's own level half a rank; the slopes sum to 0.
        return (self.total - 1) * (np.cumsum(slope) - slope / 2)


class Disagreement(_Sums):
    """The sums behind alpha, for ratings in which every item has two or more."""

    def __init__(self, ratings: Ratings, level: str, distance: Any = None) -> None:
        self.ratings, self.total = ratings, len(ratings.values)
        self.ranked = level == "ordinal" and distance is None
        self.sums = choose_distance(ratings, level, distance)
        codes, distinct = ratings.coded
        self.counts = np.bincount(codes)
        if distance is None and level in ("ordinal", "interval"):
            self.points = level_points(ratings, level)
            self.points = self.points - self.counts @ self.points / len(codes)
            self.residuals = self.points[codes]
            means = np.bincount(ratings.items, self.residuals) / ratings.sizes
            self.residuals -= means[ratings.items]
            self.within_item = 2 * ratings.sizes * np.bincount(ratings.items, self.residuals**2)
            self.to_all = len(codes) * self.points**2 + self.counts @ self.points**2
        else:
            self.within_item = np.bincount(ratings.items, self.sums(ratings.items, codes))
            if distance is None and level == "nominal":
                self.to_all = (len(codes) - self.counts).astype(np.float64)
            else:
                self.to_all = np.empty(len(distinct))
                self.to_all[codes] = self.sums(np.zeros_like(codes), codes)
        self.observed_by_item = self.within_item / (ratings.sizes - 1)
        self.observed = float(self.observed_by_item.sum())
        self.expected = float(self.counts @ self.to_all) if len(distinct) > 1 else 0.0

    def without_each_unit(self) -> Floats:
        """Give alpha without each item, or each cluster, in turn."""
        ratings, codes = self.ratings, self.ratings.coded[0]
        if ratings.clusters is None:
            unit, units, inside = np.arange(ratings.n_items), ratings.items, self.within_item
        else:
            unit = np.unique(ratings.clusters, return_inverse=True)[1]
            units = unit[ratings.items]
            inside = np.bincount(units, self.sums(units, codes))
        without = self.after_removing(
            np.bincount(unit, ratings.sizes),
            np.bincount(unit, self.observed_by_item),
            2 * np.bincount(units, self.to_all[codes]) - inside,
        )
        if self.ranked:
            weight = (4 * ratings.sizes / (ratings.sizes - 1))[ratings.items]
            effect = self.rank_effect(np.bincount(codes, weight * self.residuals))
            without += np.bincount(units, effect[codes])
        # The correction for ranks is of first order, and must not carry alpha past 1.
        return np.minimum(without, 1)


class TalliedDisagreement(_Sums):
    """The same sums from counts per item. `levels` holds one rating of each level."""

    def __init__(self, counted: Tally, levels: Ratings, level: str, distance: Any) -> None:
        self.n_raters, self.n_missing = counted.n_raters, counted.n_missing
        self.n_single = int(np.count_nonzero(counted.sizes == 1))
        order = np.argsort(levels.values)
        self.table, self.sizes = counted.counts[order], counted.sizes
        self.counts = counted.totals[order]
        if self.sizes.min() < 2:
            self.counts = self.counts - self.table[:, self.sizes == 1].sum(axis=1, dtype=np.int64)
            self.table, self.sizes = (
                self.table.compress(self.sizes > 1, 1),
                self.sizes[self.sizes > 1],
            )
        self.total, self.level = int(self.counts.sum()), level if distance is None else None
        if self.level == "ordinal":
            self.points = np.cumsum(self.counts) - self.counts / 2 - self.total / 2
            self.apart = (self.points[:, None] - self.points) ** 2
        else:
            codes = np.indices((len(order), len(order))).reshape(2, -1).T.ravel()
            sums = choose_distance(levels, level, distance)(np.arange(len(codes)) // 2, codes)
            self.apart = sums[::2].reshape(len(order), len(order))
        self.expected = float(self.counts @ self.apart @ self.counts)
        self.observed = sum(
            float(self._within(block, sizes) @ (1 / (sizes - 1))) for block, sizes in self._blocks()
        )

    def _blocks(self) -> Iterator[tuple[Floats, Floats]]:
        for start in range(0, len(self.sizes), BLOCK):
            span = slice(start, start + BLOCK)
            yield self.table[:, span].astype(np.float64), self.sizes[span].astype(np.float64)

    def _within(self, block: Floats, sizes: Floats) -> Floats:
        """Sum the distances between the ratings of each item."""
        if self.level == "nominal":
            return sizes**2 - np.einsum("ij,ij->j", block, block)
        if self.level == "ordinal":
            sums, squares = np.array([self.points, self.points**2]) @ block
            return 2 * (sizes * squares - sums**2)
        return np.einsum("ij,ij->j", self.apart @ block, block)

    def without_each_unit(self) -> Floats:
        """Give alpha without each item in turn."""
        effect = np.zeros(len(self.counts))
        if self.level == "ordinal":
            slope = np.zeros(len(self.counts))
            for block, sizes in self._blocks():
                slope += self.points * (block @ (sizes / (sizes - 1)))
                slope -= block @ (self.points @ block / (sizes - 1))
            effect = self.rank_effect(4 * slope)
        without = []
        for block, sizes in self._blocks():
            inside = self._within(block, sizes)
            expected = 2 * self.apart @ self.counts @ block - inside
            without.append(
                effect @ block + self.after_removing(sizes, inside / (sizes - 1), expected)
            )
        return np.minimum(np.concatenate(without), 1)


def tallied_disagreement(
    grid: NDArray[Any], scale: Scale | None, level: str, distance: Any
) -> TalliedDisagreement | None:
    """Take the shortcut for a table of raters by items, unless it has many values or no overlap."""
    counted = tally(grid)
    if counted is None or counted.sizes.max() < 2:
        return None
    if stray_values(
        np.sort(counted.levels), counted.totals[counted.levels.argsort()], "judgement"
    ).any():
        return None
    if scale is None and all(level.is_integer() and abs(level) < 1e9 for level in counted.levels):
        each = np.arange(len(counted.levels))  # plain whole numbers need no further check
        levels = Ratings(each, None, counted.levels, pd.RangeIndex(len(each)), None)
    else:
        try:
            levels = check_ratings(counted.levels[:, None], raters="columns", scale=scale)
        except InputError:  # the long way round names the cell at fault
            return None
    if len(levels.coded[1]) < len(counted.levels):  # levels that differ only by rounding
        return None
    return TalliedDisagreement(counted, levels, level, distance)
