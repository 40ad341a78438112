"""From a table in any layout to `Ratings`."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from ordinal_affect.core.arrays import Floats
from ordinal_affect.core.columns import (
    find_column,
)
from ordinal_affect.core.errors import InputError, LimitError, preview
from ordinal_affect.core.ratings.container import Ratings
from ordinal_affect.core.ratings.labels import as_wide, label_rows
from ordinal_affect.core.ratings.long import from_long, refuse_repeats
from ordinal_affect.core.ratings.wide import from_counts, from_wide
from ordinal_affect.core.roles.labels import Columns
from ordinal_affect.core.roles.summaries import (
    refuse_long_summaries,
    refuse_summaries,
    refuse_summary_raters,
)
from ordinal_affect.core.roles.values import Kind, refuse_stray_values
from ordinal_affect.core.scales import (
    Scale,
)
from ordinal_affect.core.settings import check_choice

MAX_MAGNITUDE = 1e50


def check_ratings(
    data: Any,
    *,
    item: Columns = "item",
    rater: Columns | None = "rater",
    value: Hashable = "value",
    raters: str | None = None,
    scale: Scale | None = None,
    ordered: bool = True,
    cluster: Any = None,
    repeats: bool = False,
    others: Sequence[Hashable] = (),
) -> Ratings:
    """Read a table as `Ratings`. Empty cells are missing ratings, and are counted.

    Parameters
    ----------
    data : DataFrame, 2-D array or Ratings
        Ratings that are already checked pass through.
    item, rater, value : column names
        Several columns may identify an item or a rater. `rater=None` means anonymous raters. In
        a wide table, `item` (or `rater`, when rows are raters) may name a column of labels.
    raters : {None, "columns", "rows", "counts"}
        None for a long table. Otherwise where the raters of a wide table are, or "counts"
        for a row per item and a column of vote counts per level.
    scale : list, optional
        Every level, lowest first.
    ordered : bool
        Whether the caller needs an order, so that text without a scale is an error.
    cluster : column name or array, optional
        Groups of items that are not independent. For a wide table, one label per item.
    repeats : bool
        Whether a rater may rate an item more than once.
    others : list of column names
        The columns to which the caller gives further roles.

    Examples
    --------
    >>> ratings = check_ratings([[1, 2], [3, None]], raters="columns")
    >>> ratings.items, ratings.raters, ratings.values, ratings.n_missing
    (array([0, 0, 1]), array([0, 1, 0]), array([1., 2., 3.]), 1)
    """
    if isinstance(data, Ratings):
        return data
    check_choice("raters", raters, [None, "columns", "rows", "counts"])
    if raters is None:
        ratings = from_long(data, item, rater, value, scale, ordered, cluster, others)
        if ratings.raters is not None and ratings.rater_labels is not None and ratings.ordered:
            roles = (ratings.items, ratings.item_labels), (ratings.raters, ratings.rater_labels)
            refuse_long_summaries(*roles, ratings.values, ("Item", "Rater"))
        if not repeats:
            refuse_repeats(ratings, data, value=value)
    else:
        table = as_wide(data)
        if cluster is not None and not pd.api.types.is_list_like(cluster) and raters != "rows":
            name = find_column(table, cluster, "cluster")
            table, cluster = table.drop(columns=name), table[name]
        role, labels = ("rater", rater) if raters == "rows" else ("item", item)
        table = label_rows(table, labels, role)
        refuse_summaries(table)
        if raters == "counts":
            ratings = from_counts(table, scale, ordered, cluster)
        else:
            ratings = from_wide(table, raters == "rows", scale, ordered, cluster)
        if rater is None:
            ratings = replace(ratings, raters=None, rater_labels=None)
    if len(ratings.values) == 0:
        raise InputError("The table holds no ratings. Check that the right column is named.")
    _refuse_extreme_units(ratings.values)
    if ratings.rater_labels is not None:
        refuse_summary_raters(ratings.rater_labels)
    refuse_stray_ratings(ratings, None if raters else value, ordered)
    return ratings


def refuse_stray_ratings(ratings: Ratings, name: Hashable, ordered: bool) -> None:
    """Refuse typos and codes of a missing answer, unless the scale is declared."""

    def place(at: int) -> str:
        item = f"item {preview(ratings.item_labels[ratings.items[[at]]])}"
        if ratings.raters is None or ratings.rater_labels is None:
            return item
        return f"{item}, rater {preview(ratings.rater_labels[ratings.raters[[at]]])}"

    if ratings.levels is None:
        kind: Kind = "judgement" if ordered else "code"
        refuse_stray_values(ratings.values, name, place, kind, has_scale=True)


def _refuse_extreme_units(values: Floats) -> None:
    """Variances of variances take fourth powers, which must neither overflow nor vanish."""
    largest = max(-values.min(), values.max())
    if largest and not 1 / MAX_MAGNITUDE <= largest <= MAX_MAGNITUDE:
        raise LimitError(
            f"The largest rating has size {largest:.3g}; it must lie between "
            f"{1 / MAX_MAGNITUDE:g} and {MAX_MAGNITUDE:g}. Correct it, or change the unit."
        )
