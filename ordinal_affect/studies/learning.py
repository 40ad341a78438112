"""What `compare` and `fit` share: a table of items, and preferences that are matched to it."""

from collections.abc import Callable, Hashable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from ordinal_affect.core.columns import column_names, fold, has_column
from ordinal_affect.core.errors import counted, preview, warn
from ordinal_affect.core.reading import note_file
from ordinal_affect.core.roles.unused import person_column
from ordinal_affect.preferences.container import Preferences, load_preferences
from ordinal_affect.studies.analysis import Analysis
from ordinal_affect.studies.options.shared import LearningOptions

Own = TypeVar("Own", bound=LearningOptions)
_ROW = "row of the table"


class Learning(Analysis[Own]):
    """An analysis that learns from a column of ratings, or from a preference file."""

    @cached_property
    def preferences(self) -> Any:
        """The preferences that the options give, or None."""
        source: Any = self.options.preferences
        if not isinstance(source, Path):
            return source
        note_file(source)
        return load_preferences(source)

    def is_label(self) -> Callable[[Hashable], bool]:
        by_role, y = super().is_label(), self.preferences
        levels = y.items.to_frame(index=False).items() if isinstance(y, Preferences) else ()
        worded = {fold(name) for name, cells in levels if cells.dtype.kind == "O"}
        worded |= set(map(fold, column_names(self.options.on))) if worded else set()
        return lambda name: by_role(name) or fold(name) in worded

    def labelled(self, table: pd.DataFrame, options: Any) -> tuple[pd.DataFrame, Any]:
        """Match the preferences to the rows by label, keeping all of the table's columns."""
        y, subject = self.preferences, column_names(options.subject)
        is_file = isinstance(options.preferences, Path)
        selects = options.given("where by on unmatched")
        if y is None or not (is_file or selects or not getattr(y, "aligned", True)):
            return table, y
        numbered, groups = table.assign(**{_ROW: range(len(table))}), None
        if subject and all(has_column(table, name) for name in subject):
            people = person_column(table, subject, "subject", [options.within, options.on])
            numbered[people.name], groups = people, people.name
        missing = "drop" if options.where or options.by else options.unmatched
        rows, aligned = y.align(numbered, on=options.on, groups=groups, missing=missing)
        kept = aligned.items
        kept = kept.droplevel(0) if kept.nlevels > y.items.nlevels else kept
        if len(lost := y.items[~y.items.isin(kept)]):
            warn(
                f"Left out for lack of a row of features: {counted(len(lost), 'annotated item')} "
                f"of {len(y):,}, such as {preview(lost, 3)}."
            )
        return table.iloc[rows[_ROW]].set_axis(aligned.items), aligned
