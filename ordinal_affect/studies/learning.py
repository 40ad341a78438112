"""What `compare` and `fit` share: a table of items, and preferences that are matched to it."""

from collections.abc import Callable, Hashable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ordinal_affect.core.columns import column_names, find_column, fold, has_column
from ordinal_affect.core.conduct import keyword
from ordinal_affect.core.errors import InputError, counted, preview, warn
from ordinal_affect.core.reading import assume
from ordinal_affect.core.roles.labels import respelled, spelling
from ordinal_affect.core.roles.unused import person_column
from ordinal_affect.preferences.container import Preferences, load_preferences
from ordinal_affect.studies.analysis import Analysis
from ordinal_affect.studies.options.shared import LearningOptions
from ordinal_affect.studies.outputs import PerGroup

Own = TypeVar("Own", bound=LearningOptions)
_ROW = "row of the table"


class Learning(Analysis[Own]):
    """An analysis that learns from a column of ratings, or from a preference file."""

    @cached_property
    def preferences(self) -> PerGroup:
        """The preferences that the options give: none, one set, or a set for each group."""
        return PerGroup(self.options, "preferences", load_preferences)

    def is_label(self) -> Callable[[Hashable], bool]:
        by_role, worded = super().is_label(), set()
        for y in filter(lambda each: isinstance(each, Preferences), self.preferences.all()):
            levels = y.items.to_frame(index=False).items()
            worded |= {fold(name) for name, cells in levels if cells.dtype.kind == "O"}
        worded |= set(map(fold, column_names(self.options.on))) if worded else set()
        return lambda name: by_role(name) or fold(name) in worded

    def labelled(self, table: pd.DataFrame, options: Any) -> tuple[pd.DataFrame, Any]:
        """Match the preferences to the rows by label, keeping all of the table's columns."""
        y, subject = self.preferences.of(table), column_names(options.subject)
        is_file = isinstance(options.preferences, Path)
        selects = options.given("where by on unmatched")
        if y is None or not (is_file or selects or not getattr(y, "aligned", True)):
            return table, y
        numbered, people = table.assign(**{_ROW: range(len(table))}), None
        if subject and all(has_column(table, name) for name in subject):
            people = person_column(table, subject, "subject", [options.within, options.on])
            numbered[people.name] = people
        keys = _key_columns(y, table, options.on)
        if not keys and table.index.get_level_values(-1).dtype.kind == "i":
            _check_row_numbers(y, table, people, is_part=bool(options.where or options.by))
        near = {name: respelled(table[name], labels) for name, labels in keys.items()}
        if options.similar_labels == "merge":
            numbered = numbered.assign(**{str(name): cells for name, cells in near.items()})
        elif options.similar_labels == "refuse":
            _refuse_near_misses(table, near)
        groups = None if people is None else people.name
        rows, aligned = y.align(numbered, on=options.on, groups=groups, missing="drop")
        kept = aligned.items
        kept = kept.droplevel(0) if kept.nlevels > y.items.nlevels else kept
        if len(lost := y.items[~y.items.isin(kept)]):
            lacking = (
                f"{counted(len(lost), 'annotated item')} of {len(y):,}, such as {preview(lost, 3)}"
            )
            if options.unmatched == "raise" and not (options.where or options.by):
                raise InputError(
                    f"There is no row of features for {lacking}. Make the labels agree, add the "
                    f"rows, or leave those items out with {keyword('unmatched', 'drop')}.",
                    values=lost,
                )
            warn(f"Left out for lack of a row of features: {lacking}.")
        return table.iloc[rows[_ROW]].set_axis(aligned.items), aligned


def _key_columns(y: Preferences, table: pd.DataFrame, on: Any) -> dict[Hashable, pd.Index]:
    """Pair the columns that hold the items' labels with those labels. Empty if the index does."""
    levels = list(y.items.names)
    names = column_names(on)
    if not names or set(names) == set(levels):
        names = levels if all(name in table.columns for name in levels) else names
    if len(names) != len(levels) or not all(has_column(table, name) for name in names):
        return {}
    return {find_column(table, name): y.items.unique(at) for at, name in enumerate(names)}


def _refuse_near_misses(table: pd.DataFrame, near: dict[Hashable, pd.Series]) -> None:
    for name, cells in near.items():
        if (differs := (cells.map(str) != table[name].map(str)) & cells.notna()).any():
            raise InputError(
                f"Column {name!r} holds {preview(table[name][differs][:1])} where the preferences "
                f"have {preview(cells[differs][:1])}. If those are the same, give "
                f"{keyword('similar_labels', 'merge')}. If not, give "
                f"{keyword('similar_labels', 'keep')}.",
                column=name,
            )


def _check_row_numbers(
    y: Preferences, table: pd.DataFrame, people: pd.Series | None, *, is_part: bool
) -> None:
    """Allow a match by row number only where nothing says that the rows are in another order."""
    remedy = (
        f"Convert the annotations with {keyword('item')} naming the columns that identify a row, "
        f"or name those columns as {keyword('on')}."
    )
    comparable = y.aligned and y.items.is_unique and y.items.nlevels == table.index.nlevels
    found = y.items.get_indexer(table.index) if comparable else np.array([-1])
    if (found < 0).any() or not (is_part or len(found) == len(y)):
        raise InputError(
            f"No column holds the items' labels ({preview(y.items, 3)}), and they are not the "
            f"numbers of this table's rows. {remedy}"
        )
    reordered = False
    if people is not None and y.item_settings()["groups"] is not None:
        reordered = list(map(spelling, y.groups[found])) != list(map(spelling, people))
    if y.is_rule:
        # A column with the same ratings shows whether the rows have moved.
        ratings = y.ratings[found]
        columns = table.select_dtypes("number").to_numpy(np.float64, na_value=np.nan).T
        same = [c for c in columns if np.array_equal(np.sort(c), np.sort(ratings), equal_nan=True)]
        if any(np.array_equal(cells, ratings, equal_nan=True) for cells in same) and not reordered:
            assume("match of preferences to rows", "by row number")
            return
        reordered |= bool(same)
    if reordered:
        raise InputError(
            "The preferences know their items only by row number, and this table has other people "
            f"or ratings in those rows. {remedy}"
        )
    warn(
        f"The preferences were matched by row number, so both files must be in one order. {remedy}"
    )
