"""Ranks and means within the blocks of a `Preferences`, without a loop over blocks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ordinal_affect.core.arrays import Bools, Floats, Ints
from ordinal_affect.core.groups import cells, group_mean, group_sum
from ordinal_affect.core.ranks import tie_codes
from ordinal_affect.preferences.container import Preferences


class RatedBlocks:
    """A rule's rated items, in blocks numbered from 0; by default only blocks that have a pair."""

    def __init__(self, y: Preferences, *, every_block: bool = False) -> None:
        rated = ~np.isnan(y.ratings)
        kept = np.bincount(y.blocks, rated if every_block else y.pairs.wins_and_losses[0]) > 0
        self.rows: slice | Ints = slice(None)
        self.block = y.blocks
        if not (kept.all() and rated.all()):
            self.rows = np.flatnonzero(kept[y.blocks] & rated)
            self.block = (np.cumsum(kept) - 1)[y.blocks[self.rows]]
        self.ratings, groups = y.ratings[self.rows], y.group_codes
        self.sizes = np.bincount(self.block)
        self._group = np.empty(len(self.sizes), dtype=np.int64)
        self._group[self.block] = groups[self.rows]
        self._n_groups = int(groups.max()) + 1

    def places(self, values: Floats) -> tuple[Ints, Ints]:
        """For each item, count those of its block that lie above it, and that tie with it.

        An item ties with itself.
        """
        cell, block, _, equal = cells(self.block, tie_codes(values)[0])
        above = np.cumsum(self.sizes)[block] - np.cumsum(equal)
        return above[cell], equal[cell]

    def rising(self, values: NDArray[Any]) -> NDArray[Any]:
        """Sort the values by block, and within each from the lowest up."""
        order = np.argsort(values)
        return values[order[np.argsort(self.block[order], kind="stable")]]

    def per_item(self, values: Floats | Ints) -> Any:
        """Repeat each block's value for its items."""
        return values[self.block]

    def sums(self, values: Floats | Ints | Bools) -> Floats:
        """Add up a value of each item within its block."""
        return group_sum(self.block, values)

    def group_sums(self, values: Floats) -> Floats:
        """Add up a value of each block within its group."""
        return group_sum(self._group, values, self._n_groups)

    def group_means(self, values: Floats) -> Floats:
        """Average a value of each block within its group."""
        return group_mean(self._group, values, self._n_groups)
