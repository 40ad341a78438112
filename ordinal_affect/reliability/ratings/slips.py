"""Slips in a spreadsheet that would pass for ratings: typos, and columns of other things."""

from difflib import SequenceMatcher
from itertools import combinations

import numpy as np
import pandas as pd

from ordinal_affect.core.columns import fold
from ordinal_affect.core.errors import InputError, counted, preview
from ordinal_affect.core.ratings import Ratings

_WIDEST_SCALE = 10  # from the lowest level to the highest, as on a scale from 0 to 10
_ENOUGH = 20  # ratings, to tell where a scale ends
_FEW_RATERS = 100  # past which names are seldom typed by hand


def refuse_stray_values(ratings: Ratings) -> None:
    """Refuse a few whole numbers far off a short scale: 44 for 4, or a column of ages."""
    codes, points = ratings.coded
    if ratings.levels is not None or len(codes) < _ENOUGH or (points % 1).any():
        return
    counts = np.bincount(codes)
    run = np.cumsum(np.diff(points, prepend=points[0]) > 2)
    main = run == np.argmax(np.bincount(run, counts))
    low, high = points[main][[0, -1]]
    distance = np.maximum(low - points, points - high)[~main]
    is_scale = main.sum() > 2 and high - low <= _WIDEST_SCALE
    if main.all() or not is_scale or distance.min() < max(high - low, 4):
        return
    stray = np.flatnonzero(~main[codes])
    if len(stray) > len(codes) / 4:
        return
    place = f"item {preview(ratings.item_labels[ratings.items[stray[:1]]])}"
    if ratings.raters is not None and ratings.rater_labels is not None:
        place += f", rater {preview(ratings.rater_labels[ratings.raters[stray[:1]]])}"
    raise InputError(
        f"The ratings run from {low:.0f} to {high:.0f}, but for {counted(len(stray), 'cell')} with "
        f"{preview(map(int, points[~main]))} (first at {place}). Correct a typo, declare a mark of "
        "a missing answer (--missing), or leave out a column of other things (--columns). If they "
        f"are ratings, give the scale (--scale {points[0]:.0f}..{points[-1]:.0f})."
    )


def refuse_foreign_columns(ratings: Ratings) -> None:
    """Refuse a rater's column that lies mostly off the others' scale, such as durations."""
    if ratings.levels is not None or ratings.rater_labels is None or ratings.n_items < 10:
        return
    spans = pd.Series(ratings.values).groupby(ratings.raters).agg(["min", "median", "max"])
    low, high = spans["min"].median(), spans["max"].median()
    off = (spans["median"] - (low + high) / 2).abs() > 1.5 * (high - low)
    if len(spans) > 2 and high > low and off.any():
        at = int(off.argmax())
        raise InputError(
            f"Column {preview(ratings.rater_labels[[at]])} runs from {spans['min'].iloc[at]:g} to "
            f"{spans['max'].iloc[at]:g}, and most others from {low:g} to {high:g}. Name the "
            "raters' columns (--columns a,b,c), or all of them if this is one (--columns '*')."
        )


def misspelt_raters(ratings: Ratings) -> str:
    """Name raters who are spelled almost alike and never rate the same item."""
    labels = ratings.rater_labels
    if labels is None or ratings.raters is None or len(labels) > _FEW_RATERS:
        return ""
    names = [fold(label) for label in labels]
    digits = ["".join(filter(str.isdigit, name)) for name in names]
    alike = [
        f"{labels[one]!r} and {labels[other]!r}"
        for one, other in combinations(range(len(names)), 2)
        if digits[one] == digits[other]
        and SequenceMatcher(None, names[one], names[other]).ratio() >= 0.75
        and np.bincount(ratings.items[np.isin(ratings.raters, [one, other])]).max() == 1
    ]
    if not alike:
        return ""
    return (
        f"Raters {'; '.join(alike[:5])} are spelled almost alike and share no item. They count as "
        "different people; if that is a typo, correct it."
    )
