"""Comparisons between labelled items, and their sums per pair of items."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ordinal_affect.core.arrays import Floats, Ints
from ordinal_affect.core.errors import InputError, counted
from ordinal_affect.preferences.container import Preferences
from ordinal_affect.preferences.listed import ListedPairs
from ordinal_affect.scaling.connections import Connections


def labelled_pairs(preferences: Any) -> tuple[ListedPairs, pd.Index, str]:
    """List the pairs that have weight, among items with one row per label, and give a note.

    Labels repeat when each group has its own row for an item. The groups are then the raters.
    """
    if not isinstance(preferences, Preferences):
        raise InputError(
            f"Expected Preferences; got {type(preferences).__name__}. Build them with "
            "from_pairs(winner, loser) or another converter."
        )
    pairs, items, notes = preferences.with_trials(preferences.pairs.listed()), preferences.items, []
    if not pairs.weight.all():
        notes.append(f"Left out: {counted(int((pairs.weight == 0).sum()), 'pair')} of weight 0.")
        pairs = pairs.at(np.flatnonzero(pairs.weight))
    if items.has_duplicates:
        distinct = items.unique()
        codes = distinct.get_indexer(items)
        notes.append(f"Rows with one label are one item: {len(items):,} became {len(distinct):,}.")
        if (same := codes[pairs.winner] == codes[pairs.loser]).any():
            notes.append(f"Left out: {counted(int(same.sum()), 'pair')} of an item with itself.")
            pairs = pairs.at(np.flatnonzero(~same))
        rater = pairs.rater
        if rater is None and len(np.unique(preferences.group_codes)) > 1:
            rater = preferences.groups[pairs.winner]
        winner, loser = codes[pairs.winner], codes[pairs.loser]
        pairs = pairs.but(n_items=len(distinct), winner=winner, loser=loser, rater=rater)
        items = distinct
    unnamed = items.nlevels == 1 and items.name is None
    return pairs, items.rename("item") if unnamed else items, " ".join(notes)


@dataclass(frozen=True)
class Tallies:
    """The comparisons of each two items, summed, in rising order of `first`.

    `wins` is the weight that `first` won, with a tie as half. `side` is 1 where it was shown
    first, -1 where second, and 0 where that is unknown or ignored. `cell` gives the tally
    into which each comparison went.
    """

    n_items: int
    first: Ints
    second: Ints
    side: Floats
    wins: Floats
    ties: Floats
    total: Floats
    cell: Ints

    @classmethod
    def of(cls, pairs: ListedPairs, *, by_side: bool = False) -> "Tallies":
        """Sum the comparisons, keeping the orders of presentation apart if `by_side`."""
        rising = pairs.winner < pairs.loser
        first = np.minimum(pairs.winner, pairs.loser)
        second = pairs.winner + pairs.loser - first
        side = pairs.side * (2 * rising - 1) if by_side else 0
        keys, cell = np.unique((first * pairs.n_items + second) * 4 + side + 1, return_inverse=True)
        tied = pairs.weight * pairs.tie
        weights = (pairs.weight - tied) * rising + tied / 2, tied, pairs.weight
        wins, ties, total = (np.bincount(cell, each).astype(float, copy=False) for each in weights)
        first, second = np.divmod(keys >> 2, pairs.n_items)
        return cls(pairs.n_items, first, second, (keys & 3) - 1.0, wins, ties, total, cell)

    def matrix(self, values: Floats) -> sparse.csr_array:
        """Put one value per tally in row `first` and column `second`."""
        return sparse.csr_array((values, *self._pattern), (self.n_items, self.n_items))

    def by_item(self, values: Floats, sign: int = -1) -> Floats:
        """Sum values into each tally's `first`, and `sign` times them into its `second`."""
        matrix, ones = self.matrix(values), np.ones(self.n_items)
        return matrix @ ones + sign * (ones @ matrix)

    def connections(self) -> Connections:
        """Trace who beat whom."""
        won, lost = self.matrix(self.wins), self.matrix((self.wins < self.total).astype(float))
        return Connections.of(won + lost.T)  # a sum of sparse matrices stores no zeros

    @cached_property
    def _pattern(self) -> tuple[Any, Any]:
        starts = np.searchsorted(self.first, np.arange(self.n_items + 1))
        return self.second.astype(np.int32), starts.astype(np.int32)
