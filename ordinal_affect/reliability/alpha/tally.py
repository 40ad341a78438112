"""Counts of each level per item, taken straight from a wide table of a few distinct numbers.

Listing a million ratings takes ten times as long as comparing the table with each level.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ordinal_affect.core.arrays import Floats, Ints

MAX_LEVELS = 32
BLOCK = 16_384  # items at a time, so that each pass finds them in the processor's cache


@dataclass(frozen=True)
class Tally:
    """`counts` is levels by items, with sums `totals` and `sizes`; `n_raters` meet another."""

    levels: Floats
    counts: NDArray[Any]
    totals: Ints
    sizes: NDArray[Any]
    n_raters: int
    n_missing: int


def tally(grid: NDArray[Any]) -> Tally | None:
    """Count a table of raters by items, or give None if it has many distinct values."""
    kind = np.min_scalar_type(len(grid))
    counts, sizes = np.zeros((0, grid.shape[1]), kind), np.empty(grid.shape[1], kind)
    levels: list[Any] = []
    active, totals = np.zeros(len(grid), dtype=bool), [0] * MAX_LEVELS

    def count(marks: NDArray[np.bool_], out: NDArray[Any]) -> None:
        np.add.reduce(marks.view(np.uint8), axis=0, dtype=kind, out=out)

    for start in range(0, grid.shape[1], BLOCK):
        span = slice(start, start + BLOCK)
        block = grid[:, span] if grid.flags.c_contiguous else np.ascontiguousarray(grid[:, span])
        present = block == block
        count(present, sizes[span])
        active = active if active.all() else active | (present & (sizes[span] > 1)).any(axis=1)
        done, unseen = 0, int(np.count_nonzero(present))
        while True:
            for at in range(done, len(levels)):
                marks = block == levels[at]
                count(marks, counts[at, span])
                found = int(np.count_nonzero(marks))
                unseen, totals[at] = unseen - found, totals[at] + found
            if not unseen:
                break
            done = len(levels)
            # The next few cells nearly always hold the levels that are still unknown.
            unknown = (present & ~np.isin(block, levels) if levels else present).ravel()
            first = slice(at := int(unknown.argmax()), at + 2000)
            levels.extend(np.unique(block.flat[first][unknown[first]]))
            if len(levels) > MAX_LEVELS:
                return None
            counts = np.pad(counts, ((0, len(levels) - done), (0, 0)))
    values, n_missing = np.array(levels, dtype=np.float64), grid.size - sum(totals)
    return Tally(
        values, counts, np.array(totals[: len(levels)]), sizes, int(active.sum()), n_missing
    )
