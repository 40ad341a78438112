"""Rows and columns of means, totals or spreads, which would pass for a rater or an item."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ordinal_affect.core.arrays import Bools, Floats, Ints
from ordinal_affect.core.columns import fold
from ordinal_affect.core.conduct import keyword
from ordinal_affect.core.errors import InputError, preview

_EVIDENCE, _EVIDENCE_IF_NAMED = 5, 2  # cells that fit, each from values that are not all equal
_ENOUGH_CELLS = 200
_MOST_CELLS = 10_000_000
_MANY_LINES = 2_000  # among more, only the names at the two ends are looked at


def _count(lines: Floats, axis: int) -> Floats:
    return np.isfinite(lines).sum(axis)


def _mode(lines: Floats, axis: int) -> Floats:
    return pd.DataFrame(lines).mode(axis).iloc[0].to_numpy()


def _standard_error(lines: Floats, axis: int) -> Floats:
    return np.nanstd(lines, axis, ddof=1) / np.sqrt(_count(lines, axis))


# Each summary, the names that it goes by, and the ways in which it is computed.
_SUMMARIES: dict[str, tuple[str, list[Any]]] = {
    "mean": ("mean m average avg mos mittelwert", [np.nanmean]),
    "sum": ("sum total totals summe gesamt", [np.nansum]),
    "standard deviation": ("sd std stdev stddev", [np.nanstd, partial(np.nanstd, ddof=1)]),
    "variance": ("variance var", [np.nanvar, partial(np.nanvar, ddof=1)]),
    "standard error": ("se sem", [_standard_error]),
    "median": ("median med mdn md", [np.nanmedian]),
    "mode": ("mode modus", [_mode, lambda lines, axis: -_mode(-lines, axis)]),
    "minimum": ("minimum min", [np.nanmin]),
    "maximum": ("maximum max", [np.nanmax]),
    "count": ("count n", [_count]),
}
_BY_NAME = {name: kind for kind, (names, _) in _SUMMARIES.items() for name in names.split()}
_BY_NAME["standard deviation"] = "standard deviation"
# A real rater can equal the others' median throughout, but not their mean or spread.
_UNNAMED = ("mean", "sum", "standard deviation", "variance")
_NEVER_A_RATER = {"mean", "average", "median", "total", "stdev", "variance", "standard deviation"}


def named_summaries(labels: pd.Index) -> dict[int, str]:
    """Find, by position, the labels that are names of a summary."""
    size = len(labels)
    places = range(size) if size <= _MANY_LINES else [*range(5), *range(size - 20, size)]
    names = map(fold, labels[list(places)].tolist())
    found = {at: _BY_NAME.get(name.rstrip(".:")) for at, name in zip(places, names, strict=True)}
    return {at: kind for at, kind in found.items() if kind}


def refuse_summary_raters(labels: pd.Index) -> None:
    """Refuse a rater called Mean or the like, whatever it is the mean of."""
    if found := [
        labels[at] for at in named_summaries(labels) if fold(labels[at]) in _NEVER_A_RATER
    ]:
        raise InputError(
            f"{preview(found)} would count as a person, but is named like a summary of the others. "
            "Remove it or leave it out or, if it is a person, rename it.",
            values=found,
        )


def refuse_summaries(table: pd.DataFrame, nouns: tuple[str, str] = ("Row", "Column")) -> None:
    """Refuse a table of numbers in which a row or a column summarises the others."""
    if any(kind.kind not in "iuf" for kind in set(table.dtypes)):
        return
    for axis in (1, 0):
        labels = table.axes[axis]
        named = named_summaries(labels)
        # An array's lines have no names, and a summary that is typed in always gets one.
        if len(labels) < 3 or not (named or _may_hide_one(labels)):
            continue
        part = table.iloc[:_ENOUGH_CELLS].T if axis else table.iloc[:, :_ENOUGH_CELLS]
        lines = part.to_numpy(np.float64, na_value=np.nan)
        for at, kind, others, evidence in _suspects(len(lines), named):
            if _summarises(lines[at], lines[others], kind, evidence):
                choosing = f", or name the ratings as {keyword('columns')}" * (
                    nouns[axis] == "Column"
                )
                raise InputError(
                    f"{nouns[axis]} {preview(labels[[at]])} is the {kind} of the other "
                    f"{nouns[axis].lower()}s, and would count as more data. Remove it{choosing}.",
                    values=[labels[at]],
                )


def refuse_long_summaries(
    rows: tuple[Ints, pd.Index],
    columns: tuple[Ints, pd.Index],
    values: Floats,
    nouns: tuple[str, str],
) -> None:
    """Do the same for a long table, given each value's code and the labels in two roles.

    A wide table that was made long may have brought its means along.
    """
    (row, row_labels), (column, column_labels) = rows, columns
    is_small = len(row_labels) * len(column_labels) <= _MOST_CELLS
    if is_small and (named_summaries(row_labels) or named_summaries(column_labels)):
        grid = np.full((len(row_labels), len(column_labels)), np.nan)
        grid[row, column] = values
        refuse_summaries(pd.DataFrame(grid, row_labels, column_labels), nouns)


def _may_hide_one(labels: pd.Index) -> bool:
    return labels.dtype.kind not in "iu" and len(labels) <= _MANY_LINES


def _suspects(size: int, named: dict[int, str]) -> Iterator[tuple[int, str, Bools, int]]:
    """List each line that may be a summary, its kind, what it would summarise, and the proof."""
    places = np.arange(size)
    unnamed = ~np.isin(places, list(named))
    for at, kind in named.items():
        # A rater may be called Max, so try the others with and without the named ones.
        for others in (unnamed, places != at, places < at):
            if others.sum() > 1:
                yield at, kind, others, _EVIDENCE_IF_NAMED
    for kind in _UNNAMED if size <= _MANY_LINES else ():
        yield from ((at, kind, places < at, _EVIDENCE) for at in range(max(2, size - 3), size))
        yield 0, kind, places > 0, 2 * _EVIDENCE


def _summarises(line: Floats, others: Floats, kind: str, evidence: int) -> bool:
    known = ~np.isnan(line) & (_count(others, 0) > 1)
    line, others = line[known], others[:, known]
    if len(line) < evidence:
        return False
    spread = np.fmax.reduce(others) - np.fmin.reduce(others)
    if np.count_nonzero(spread) < evidence:
        return False
    rounding = min(0.0501, np.median(spread[spread > 0]) / 15)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return any((np.abs(line - way(others, 0)) <= rounding).all() for way in _SUMMARIES[kind][1])
