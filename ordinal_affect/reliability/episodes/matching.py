"""Matching one rater's episodes with another's by their overlap."""

import numpy as np
import pandas as pd

from ordinal_affect.core.arrays import Ints, ranges


def event_agreement(rows: pd.DataFrame, n_raters: Ints, overlap: float) -> dict[str, float]:
    """Match one label's episodes one to one, in every pair of raters of a stimulus.

    No two of a rater's episodes may overlap. `n_raters` counts who saw each stimulus.
    """
    rows = rows[rows["end"] > rows["start"]]
    matches = [pair for _, own in rows.groupby("stimulus") for pair in _matches(own, overlap)]
    chances = int((n_raters[rows["stimulus"]] - 1).sum())
    onset, offset = np.median(matches, axis=0) if matches else (np.nan, np.nan)
    return {
        "episodes": len(rows),
        "matches": len(matches),
        "f1": 2 * len(matches) / chances if chances else np.nan,
        "start_difference": onset,
        "end_difference": offset,
    }


def _matches(rows: pd.DataFrame, overlap: float) -> list[tuple[float, float]]:
    """List, for each match on one stimulus, how far apart its starts and its ends are."""
    rows = rows.sort_values("start")
    rater, start, end = (rows[name].to_numpy() for name in ("rater", "start", "end"))
    following, stop = np.arange(1, len(rows) + 1), np.searchsorted(start, end)
    early, late = np.repeat(following - 1, stop - following), ranges(following, stop)
    shared = np.minimum(end[early], end[late]) - start[late]
    union = np.maximum(end[early], end[late]) - start[early]
    close = (shared >= (overlap - 1e-9) * union) & (rater[early] != rater[late])
    # Two raters' candidates never cross, so taking them in order of time finds the most matches.
    taken, found = set[tuple[int, int]](), []
    for second, first in sorted(zip(late[close].tolist(), early[close].tolist(), strict=True)):
        places = {(first, rater[second]), (second, rater[first])}
        if not places & taken:
            taken |= places
            found.append((start[second] - start[first], abs(end[second] - end[first])))
    return found
