"""Means and correlations within items or raters, for all of them at once."""

import math

import numpy as np

from ordinal_affect.core.arrays import Bools, Floats, Ints, ratio
from ordinal_affect.core.ratings import Ratings
from ordinal_affect.reliability.alpha.distances import cells

_MAX_SWEEPS = 500


def others_mean(ratings: Ratings, values: Floats, trusted: Bools | None = None) -> Floats:
    """Give, for each rating, the mean of the item's other (trusted) ratings; NaN if it has none."""
    weights = np.ones(len(values)) if trusted is None else trusted
    counts = np.bincount(ratings.items, weights)[ratings.items] - weights
    totals = np.bincount(ratings.items, weights * values)[ratings.items] - weights * values
    return ratio(totals, counts)


def group_correlation(groups: Ints, first: Floats, second: Floats, size: int) -> Floats:
    """Give Pearson's correlation within each of `size` groups; NaN where either is constant."""
    centred, squares = [], np.ones(size)
    for values in (first, second):
        deviations = values - group_mean(groups, values, size)[groups]
        spread = np.bincount(groups, deviations**2, size)
        squares *= np.where(spread > 1e-24 * np.bincount(groups, values**2, size), spread, 0)
        centred.append(deviations)
    return ratio(np.bincount(groups, centred[0] * centred[1], size), np.sqrt(squares)).clip(-1, 1)


def group_mean(groups: Ints, values: Floats | Bools, size: int) -> Floats:
    """Give the mean within each of `size` groups; NaN for an empty one."""
    return ratio(np.bincount(groups, values, size), np.bincount(groups, minlength=size))


def group_variance(groups: Ints, values: Floats, size: int) -> Floats:
    """Give the sample variance within each of `size` groups; NaN below two values."""
    deviations = values - group_mean(groups, values, size)[groups]
    return ratio(np.bincount(groups, deviations**2, size), np.bincount(groups, minlength=size) - 1)


def most_frequent(groups: Ints, codes: Ints) -> tuple[Ints, Floats, Ints]:
    """Give each group's most frequent code (the last, if tied), its share, and how many occur."""
    _, owner, code, counts = cells(groups, codes)
    used = np.bincount(owner)
    starts = np.cumsum(used) - used
    most = np.maximum.reduceat(counts, starts)
    usual = np.maximum.reduceat(np.where(counts == most[owner], code, -1), starts)
    return usual, most / np.bincount(groups), used


def apart_from(items: Ints, raters: Ints, values: Floats) -> Floats:
    """Take out the fixed effects of items and raters, by conjugate gradients on the raters'."""
    if not len(values):
        return values
    n_items, n_raters = int(items.max()) + 1, int(raters.max()) + 1
    loads = np.maximum(np.bincount(raters), 1)

    def within_items(vector: Floats) -> Floats:
        return vector - group_mean(items, vector, n_items)[items]

    rest = within_items(values)
    tolerance, direction, before = 1e-18 * float(rest @ rest), np.zeros(n_raters), math.inf
    for _ in range(_MAX_SWEEPS):
        totals = np.bincount(raters, rest)
        if (size := float(totals @ (totals / loads))) <= tolerance:
            break
        direction, before = totals / loads + size / before * direction, size
        change = within_items(direction[raters])
        if not change.any():
            break
        rest = rest - (change @ rest) / (change @ change) * change
    return rest
