"""The labels of episodes: their column, and cells that hold several."""

import re
from collections.abc import Hashable

import pandas as pd

from ordinal_affect.core.columns import find_column, fold, has_column
from ordinal_affect.core.conduct import keyword
from ordinal_affect.core.errors import InputError, counted, preview, warn
from ordinal_affect.core.reading import assume, note
from ordinal_affect.core.roles.bounds import bound_columns
from ordinal_affect.core.roles.categories import BETWEEN_LABELS, refuse_marks
from ordinal_affect.core.roles.labels import refuse_similar

_NAMES = {"labels", "emotion", "emotions", "annotation", "category", "behaviour", "behavior"}


def label_name(data: pd.DataFrame, label: Hashable, used: list[Hashable]) -> Hashable:
    """Find the labels' column. By default it may have another usual name, or be the one left."""
    if label != "label" or has_column(data, label):
        return find_column(data, label, "label")
    bounds = [name for names in bound_columns(data.columns).values() for name in names]
    taken = {*map(fold, [*used, *bounds]), "rater", "stimulus", "file"}
    left = [name for name in data if fold(name) not in taken]
    usual = [name for name in left if fold(name) in _NAMES]
    found = usual or [name for name in left if len(left) == 1 and data[name].dtype.kind == "O"]
    if len(found) != 1:
        raise InputError(
            f"There is no column 'label'. Name the column of the episodes' labels with "
            f"{keyword('label')}. The table has {preview(data.columns, 12)}.",
            setting="label",
        )
    assume("label", f"column {found[0]!r}")
    return find_column(data, found[0], "label")


def single_labels(cells: pd.Series, separator: str | None) -> pd.Series:
    """List each label as text, under the position of its row. An empty cell has none."""
    if separator == "":
        raise InputError(f"{keyword('label_separator')} is empty.", setting="label_separator")
    text = cells.reset_index(drop=True).dropna().convert_dtypes().astype(str).str.strip()
    refuse_marks(text.unique().tolist(), cells.name)
    between = BETWEEN_LABELS.pattern if separator is None else re.escape(separator)
    labels = text.str.split(between, regex=True).explode().astype(str).str.strip()
    labels = labels[labels != ""]
    if len(several := text[labels.index[labels.index.duplicated()].unique()]):
        note(
            f"{counted(len(several), 'cell')} of {cells.name!r} held several labels, such as "
            f"{preview(several.unique(), 2)}, and counted for each of them."
        )
    known = set(distinct := labels.unique())
    refuse_similar(pd.Index(distinct), cells.name)
    spaced = [each for each in distinct if " " in each and set(each.split()) <= known]
    if spaced and separator is None:
        warn(
            f"{counted(int(labels.isin(spaced).sum()), 'cell')} of {cells.name!r} may hold several "
            f"labels, such as {preview(spaced, 2)}, but each counted as a label of its own. To "
            f"count them for each of their words, give {keyword('label_separator', ' ')}."
        )
    return labels
