"""Krippendorff's customary thresholds for relying on data, and for tentative conclusions."""

import math

from ordinal_affect.core.estimate import Estimate

RELIABLE, TENTATIVE = 0.8, 0.667


def verdict(alpha: float) -> str:
    """Place a value of alpha against the customary thresholds."""
    if math.isnan(alpha):
        return "undefined"
    return "reliable" if alpha >= RELIABLE else "tentative" if alpha >= TENTATIVE else "unreliable"


def verdict_range(alpha: Estimate) -> str:
    """Name the verdicts at the two ends of an interval, if they differ.

    >>> verdict_range(Estimate(0.75, 0.6, 0.9, n_items=20, n_raters=3))
    'from unreliable to reliable'
    """
    low, high = verdict(alpha.ci_low), verdict(alpha.ci_high)
    return "" if low in (high, "undefined") else f"from {low} to {high}"
