"""The labels of a table of ratings: item keys, and the row labels of a wide table."""

from typing import Any

import numpy as np
import pandas as pd

from ordinal_affect.core.columns import (
    as_series,
    column_names,
    find_column,
    has_column,
    parse_numbers,
)
from ordinal_affect.core.conduct import keyword
from ordinal_affect.core.errors import InputError, preview
from ordinal_affect.core.reading import note_role
from ordinal_affect.core.roles.labels import Columns, key_codes, refuse_similar


def one_each(cluster: Any, size: int, noun: str) -> pd.Series:
    """Check that clusters come one to each row or item."""
    labels = as_series(cluster, "cluster")
    if len(labels) != size:
        raise InputError(f"cluster must hold one label per {noun} ({size:,}); got {len(labels):,}.")
    return labels


def as_wide(data: Any) -> pd.DataFrame:
    """Wrap an array or a list of rows in a DataFrame."""
    if isinstance(data, pd.DataFrame):
        return data
    if np.ma.isMaskedArray(data):
        return pd.DataFrame(data)
    cells = data if isinstance(data, np.ndarray) else np.array(data, dtype=object)
    if cells.ndim != 2:
        raise InputError(
            f"A wide table needs rows of equal length; got shape {cells.shape}. "
            "Mark missing ratings with None or NaN."
        )
    return pd.DataFrame(cells, copy=False)


def label_rows(table: pd.DataFrame, names: Columns | None, role: str) -> pd.DataFrame:
    """Move a wide table's column of labels, if it has one, to the index."""
    numbered = table.columns.dtype.kind in "iu"
    if names is None or (names == role and (numbered or not has_column(table, role))):
        _refuse_labels_as_ratings(table, role)
    else:
        found = [find_column(table, name, role) for name in column_names(names)]
        table = table.dropna(how="all")
        key_codes([table[name] for name in found])
        table = table.set_index(found)
    note_role("value", table.columns)
    for labels in (table.index, table.columns):
        if labels.has_duplicates:
            raise InputError(
                f"The wide table has {preview(labels[labels.duplicated()].unique())} more than "
                "once. Give each rater and each item one row or column."
            )
        if labels.nlevels == 1 and labels.dtype.kind not in "iuf":
            refuse_similar(labels, labels.name or "header")
    return table


def _refuse_labels_as_ratings(table: pd.DataFrame, role: str) -> None:
    """Row numbers or names taken for one more rater would give a wrong number silently."""
    if len(table) < 3 or table.shape[1] < 2 or table.columns.dtype.kind in "iu":
        return
    for position in (0, table.shape[1] - 1):
        edge = table.iloc[:, position].dropna()
        if len(edge) < 3 or (edge.dtype.kind == "f" and (edge % 1 != 0).any()):
            continue
        if not edge.iloc[:100].is_unique or not edge.is_unique:
            continue
        others = pd.Series(table.drop(columns=edge.name).to_numpy().ravel()).dropna()
        if edge.dtype.kind in "iuf":
            rest = pd.to_numeric(others, errors="coerce")
            outside = 1 - edge.between(rest.min(), rest.max()).mean()
            rising = edge.is_monotonic_increasing and len(edge) > 5
            is_labels = outside > (0.2 if rising else 0.9) and (rising or len(edge) > 20)
            is_labels |= rising and len(edge) > 10 and (edge.diff().iloc[1:] == 1).all()
            is_labels &= not (rest.nunique() == len(edge) and rest.isin(edge).all())  # rankings
            is_labels &= table.shape[1] > 2 or (len(edge) > 10 and rising and outside > 0.5)
        else:
            is_labels = len(parse_numbers(edge)[1]) > 0 and not edge.isin(others).any()
            is_labels &= table.shape[1] > 2 or len(edge) > 10
        if is_labels:
            raise InputError(
                f"Column {edge.name!r} looks like labels ({preview(edge, limit=3)}), not ratings. "
                f"Name it as the {role} ({keyword(role, edge.name)}). If it does hold "
                f"ratings, add a column {role!r} that labels the rows."
            )
