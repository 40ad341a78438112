"""What a comparison from files needs beside `compare` itself."""

from collections.abc import Hashable, Sequence
from pathlib import Path

import pandas as pd

from ordinal_affect.core.columns import has_column
from ordinal_affect.core.errors import InputError
from ordinal_affect.core.files import FilePath, protect_inputs
from ordinal_affect.preferences.container import Preferences, load_preferences

_ROW = "row of the table"


def attach_preferences(
    data: pd.DataFrame, path: FilePath, *, on: Sequence[Hashable] | None, subject: Hashable
) -> tuple[pd.DataFrame, Preferences]:
    """Match a preference file to a table's rows by label, keeping all of the table's columns."""
    groups = subject if has_column(data, subject) else None
    numbered = data.assign(**{_ROW: range(len(data))})
    rows, y = load_preferences(path).align(numbered, on=on, groups=groups)
    return data.iloc[rows[_ROW]].set_axis(y.items), y


def check_report_path(path: Path | None, inputs: Sequence[FilePath]) -> None:
    """Refuse a report's name before the folds are run, not after."""
    if path is not None:
        protect_inputs([path, path.with_suffix(".json") if path.name else None], inputs)
        if path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"A report's name must end in .html; got '{path}'.")
