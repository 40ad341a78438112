"""Ranks and means within the blocks of a `Preferences`, without a loop over blocks."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ordinal_affect.core.arrays import Bools, Floats, Ints, ratio
from ordinal_affect.core.compiled import kernel
from ordinal_affect.preferences.container import Preferences


@dataclass(frozen=True)
class Places:
    """For each item, how many of its block lie above it, and how many equal it, itself included."""

    above: Ints
    equal: Ints

    @property
    def midranks(self) -> Floats:
        """Ranks from 0 at the top, with ties sharing their mean."""
        return self.above + (self.equal - 1) / 2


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

    def places(self, values: Floats) -> Places:
        """Place each value within its block, highest first."""
        return Places(*_places(np.argsort(values), values, self.block, len(self.sizes)))

    def rising(self, values: Floats) -> Floats:
        """Sort the values by block, and within each from the lowest up."""
        if len(self.sizes) == 1:
            return np.sort(values)
        order = np.argsort(values)
        return values[order[np.argsort(self.block[order], kind="stable")]]

    def per_item(self, values: Floats | Ints) -> Any:
        """Repeat each block's value for its items, or leave a single one to broadcast."""
        return values if len(values) == 1 else values[self.block]

    def sums(self, values: Floats | Ints | Bools) -> Floats:
        """Add up a value of each item within its block."""
        if len(self.sizes) == 1:
            return np.array([values.sum()], dtype=np.float64)
        return np.bincount(self.block, values).astype(np.float64)

    def group_sums(self, values: Floats) -> Floats:
        """Add up a value of each block within its group."""
        return np.bincount(self._group, values, self._n_groups).astype(np.float64)

    def group_means(self, values: Floats) -> Floats:
        """Average a value of each block within its group."""
        return ratio(self.group_sums(values), self.group_sums(np.ones(len(values))))


@kernel
def _places(order: Ints, values: Floats, block: Ints, n_blocks: int) -> tuple[Ints, Ints]:
    """Go down the values once. An item joins its block's last run of equal values, or opens one."""
    seen, last_run = np.zeros(n_blocks, np.int64), np.zeros(n_blocks, np.int64)
    last_value = np.full(n_blocks, np.nan)
    run, firsts, lengths = np.empty_like(order), np.empty_like(order), np.zeros_like(order)
    n_runs = 0
    for item in order[::-1]:
        own = block[item]
        if values[item] != last_value[own]:
            last_value[own], last_run[own], firsts[n_runs] = values[item], n_runs, seen[own]
            n_runs += 1
        run[item] = last_run[own]
        lengths[last_run[own]] += 1
        seen[own] += 1
    return firsts[run], lengths[run]


def means_by(codes: Ints, values: Floats, size: int = 0) -> Floats:
    """Average the values that are not NaN by code; NaN for a code that has none."""
    return _means(codes, values, max(size, int(codes.max(initial=-1)) + 1))


@kernel
def _means(codes: Ints, values: Floats, size: int) -> Floats:
    sums, counts = np.zeros(size), np.zeros(size)
    for row, code in enumerate(codes):
        if not np.isnan(values[row]):
            sums[code] += values[row]
            counts[code] += 1
    return sums / counts
