"""The part of a table that holds each rated dimension."""

import re
from collections.abc import Hashable, Iterator
from typing import Any

import pandas as pd

from ordinal_affect.core.columns import column, find_column, fold, select_columns
from ordinal_affect.core.conduct import keyword
from ordinal_affect.core.errors import InputError, preview
from ordinal_affect.core.ratings import Columns
from ordinal_affect.core.reading import note_role
from ordinal_affect.core.roles.labels import label_codes

_JOINT = r"[-_.: ]+"  # between a rater or an item and a dimension in a wide table's header

# A dimension's name, the table that holds it, its column if that table is long, and a remark.
Part = tuple[str, Any, Hashable, str]


def long_parts(data: Any, names: list[Hashable], dimension: Hashable | None) -> Iterator[Part]:
    """Split a long table by its columns of ratings, and by a column that names dimensions."""
    if dimension is None:
        yield from ((str(name), data, name, "") for name in names)
        return
    codes, labels = label_codes(column(data, dimension, "dimension"))
    for name in names:
        for code, label in enumerate(labels):
            title = f"{label} {name}" if len(names) > 1 else str(label)
            yield title, data[codes == code], name, ""


def wide_parts(
    data: Any, names: list[Hashable], raters: str, keys: list[Hashable], columns: Columns | None
) -> Iterator[Part]:
    """Split a wide table by the starts or ends of its headers. `keys` name its labels."""
    if not isinstance(data, pd.DataFrame):
        if len(names) > 1 or columns is not None:
            raise InputError("An array holds one dimension. Use a table with named columns.")
        yield str(names[0]), data, None, ""
        return
    labels = [label for label in data.columns if fold(label) in map(fold, keys)]
    chosen = data.columns if columns is None else select_columns(data, columns, "columns")
    rest = [label for label in chosen if label not in labels]
    if names == ["value"]:
        if columns is None and data.attrs.get("format") == "qualtrics":
            raise InputError(
                "A Qualtrics export holds more than ratings. Name the questions that were rated "
                f"as the columns, such as {keyword('columns', 'Q1_*')}."
            )
        pooled = "" if raters == "counts" else _pooling(rest)
        if pooled and columns is None:
            raise InputError(
                f"{pooled} To pool them, name them all as the columns: {keyword('columns', '*')}."
            )
        yield "value", data if columns is None else data[labels + rest], None, pooled
    elif raters == "counts":
        yield "votes", data[labels + [find_column(data, name, "value") for name in names]], None, ""
    else:
        for name in names:
            found = _headed(rest, name)
            note_role("value", found)
            yield str(name), data[labels + list(found)].rename(columns=found), None, ""


def _headed(columns: list[Hashable], name: Hashable) -> dict[Hashable, str]:
    """Find the headers that end, or else begin, with a name, and give what is left of each."""
    word = re.escape(str(name).strip())
    for pattern in (rf"(.+?){_JOINT}{word}", rf"{word}{_JOINT}(.+)"):
        matches = {at: re.fullmatch(pattern, str(at).strip(), re.I) for at in columns}
        if found := {at: match[1] for at, match in matches.items() if match}:
            return found
    raise InputError(
        f"No column begins or ends with {name!r}, as in 'x_{name}'. In a wide table, value names "
        "a dimension that several headers share. To choose among the columns "
        f"({preview(columns)}), give {keyword('columns')}."
    )


def _pooling(columns: list[Hashable]) -> str:
    """Notice a header that crosses two sets of names: clip1-V, clip1-A, clip2-V, clip2-A."""
    parts = [re.fullmatch(rf"(.+?){_JOINT}([^-_.: ]+)", str(label).strip()) for label in columns]
    starts, ends = (list(dict.fromkeys(match[at] for match in parts if match)) for at in (1, 2))
    if min(len(starts), len(ends)) < 2 or len(starts) * len(ends) != sum(map(bool, parts)):
        return ""
    return (
        f"The headers cross {preview(starts, 3)} with {preview(ends, 3)}, which are pooled unless "
        f"the dimensions among them are named as {keyword('value')}."
    )
