"""Checks on `y`, and on how it meets `X` or scores."""

from typing import Any

import numpy as np
import pandas as pd

from ordinal_affect.core.arrays import Floats
from ordinal_affect.core.columns import as_series, numbers
from ordinal_affect.core.errors import InputError, counted, preview
from ordinal_affect.core.scales import ordered_values
from ordinal_affect.preferences.container import Preferences
from ordinal_affect.preferences.items import Handle
from ordinal_affect.preferences.rule import RulePairs


def check_preferences(y: Any) -> Preferences:
    """Give `y` as `Preferences`, from the object, its handles, or plain ratings of one group.

    >>> check_preferences([3, 1, 2, 2]).n_pairs
    5
    """
    if isinstance(y, Preferences):
        return y
    if y is None:
        raise InputError("A ranker requires y to be passed, but the target y is None.")
    if not isinstance(y, pd.Series | pd.Categorical):
        y = np.asarray(y)
        y = y[:, 0] if y.ndim == 2 and y.shape[1] == 1 else y
    values = as_series(y, "y")
    if len(values) and isinstance(values.iloc[0], Handle):
        return Preferences.from_handles(values.tolist())
    items = y.index if isinstance(y, pd.Series) else None
    return Preferences(RulePairs(ordered_values(values)), items=items)


def check_rows(X: Any, y: Preferences, name: str = "X") -> None:
    """Require that the rows of `X` can meet the items of `y` by position."""
    if not y.aligned:
        raise InputError(
            "These preferences were built from labels, so nothing says which row of "
            f"{name} is which item. Call X, y = y.align(features, on=...) first, or pass the "
            "labels in row order as items= when building them."
        )
    n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
    if n_rows != len(y):
        raise InputError(
            f"{name} has {counted(n_rows, 'row')} but y has {counted(len(y), 'item')}: "
            "inconsistent numbers of samples. Give one row per item, or match them by label "
            "with y.align(features, on=...)."
        )
    known = y._source.items
    if known is None or not isinstance(X, pd.DataFrame | pd.Series):
        return
    index, items = X.index, y.items
    if index.equals(items) or index.nlevels != items.nlevels or not index.isin(known).all():
        return
    # A fold of a shuffled table holds only some of this fold's items, so compare those. Labels
    # that share nothing with them are wrong as well, unless they are mere row numbers.
    ours, theirs = items[items.isin(index)], index[index.isin(items)]
    if index.dtype.kind in "iu" and ours.unique().equals(theirs.unique()) and len(ours) < len(y):
        return
    row = int(np.argmax(index.to_numpy() != items.to_numpy()))
    raise InputError(
        f"The index of {name} holds y's items in another order: row {row} is "
        f"{preview(index[[row]])} in {name} but {preview(items[[row]])} in y. Put them in one "
        "order with X, y = y.align(X), or pass an array if the index means nothing."
    )


def check_has_pairs(y: Preferences) -> None:
    """Require at least one decided pair that has weight."""
    if y.pairs.wins_and_losses[0].any():
        return
    if isinstance(y.pairs, RulePairs):
        rated = int(np.count_nonzero(~np.isnan(y.ratings)))
        cause = (
            f"among {counted(rated, 'rated item')}, no two that may be compared differ by more "
            f"than the margin of {y.pairs.margin:g}. Check that the ratings vary within groups, "
            "or loosen margin, within or memory."
        )
    else:
        cause = (
            f"no pair among these {counted(len(y), 'item')} has a winner and a weight. A pair "
            "is kept only if both of its items are, so use larger folds or more pairs."
        )
    raise InputError(f"There is nothing to compare: {cause}")


def check_scores(y: Preferences, scores: Any, name: str = "scores") -> Floats:
    """Give one finite number per item of `y`.

    A Series whose index holds the items of preferences built from labels is matched by label.
    """
    if not y.aligned and isinstance(scores, pd.Series) and scores.index.is_unique:
        if not (found := y.items.isin(scores.index)).all():
            raise InputError(f"{name} has no entry for {preview(y.items[~found])}. Add them.")
        return numbers(as_series(scores.reindex(y.items), name), missing=False)
    values = as_series(scores, name)
    check_rows(scores, y, name)
    return numbers(values, missing=False)


def check_paired_rows(first: Any, second: Any) -> None:
    """Require two inputs that are read row against row to be equally long."""
    if len(first) != len(second):
        raise InputError(
            f"The two inputs are paired row by row, but have {len(first):,} and {len(second):,} "
            "rows. Give equally many."
        )
