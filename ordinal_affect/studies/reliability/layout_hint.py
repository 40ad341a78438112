"""Options to try, for a table of ratings whose layout was not declared."""

import re
from collections.abc import Hashable
from itertools import combinations, takewhile

import pandas as pd

from ordinal_affect.core.conduct import keywords
from ordinal_affect.core.roles.bounds import bound_columns

_PERSON = re.compile(r"rater|annotator|participant|coder|worker|subject|judge|respondent|listener")
_FIRST_COLUMNS = 40  # among which the labels are sought
_FEW = 5  # columns, past which it is not plain which hold the ratings


def layout_hint(data: pd.DataFrame) -> str:
    """Say how a table seems to be laid out, as options. Nothing is analysed on this guess.

    >>> layout_hint(pd.DataFrame({"Clip": ["a", "b"], "Ann": [1, 2], "Bo": [1, 3]}))
    "If each row is an item and each column a rater, try: raters='columns', item='Clip'"
    """
    if data.empty or not data.columns.is_unique:
        return ""
    if data.attrs.get("format") == "qualtrics":
        return _survey(data)
    numeric = [name for name in data if data[name].dtype.kind in "iuf" and data[name].notna().any()]
    labels, *rest = data.columns
    rated = [name for name in rest if name in numeric]
    if keys := _long_keys(data, numeric):
        others = [name for name in data if name not in keys and data[name].notna().any()]
        times = [name for own in bound_columns(others).values() for name in own]
        others = [name for name in others if name not in times] or others
        values = [name for name in others if name in numeric] or others
        value = _names(values) if len(others) <= _FEW else "COLUMN"
        options = keywords(item=keys[0], rater=keys[1], value=value)
        return f"If each row is one rater's answer to one item, try: {options}"
    if not data[labels].dropna().is_unique:
        seldom = data[labels].duplicated().mean() < 0.4
        if seldom or labels in numeric or rated != rest or not 0 < len(rest) <= _FEW:
            return ""
        options = keywords(item=labels, anonymous=True, value=_names(rest))
        return f"If each row is one answer by a rater who is not recorded, try: {options}"
    if rated and len(rest) - len(rated) > 2:
        return ""
    chosen = {"columns": rated} if 1 < len(rated) < len(rest) < _FIRST_COLUMNS else {}
    if _is_person(labels) and sum(map(_is_person, data)) == 1:
        options = keywords(raters="rows", rater=labels, **chosen)
        return f"If each row is a rater and each column an item, try: {options}"
    options = keywords(raters="columns", item=labels, **chosen)
    return f"If each row is an item and each column a rater, try: {options}"


def _survey(data: pd.DataFrame) -> str:
    questions = [str(name) for name in data if re.search(r"\d", str(name))]
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*questions, strict=False))
    pattern = "".join(letters[0] for letters in shared) + "*"
    return (
        "Each row of a Qualtrics export is a rater. Name the questions that were rated, as in: "
        + keywords(raters="rows", rater="ResponseId", columns=pattern)
    )


def _long_keys(data: pd.DataFrame, numeric: list[Hashable]) -> tuple[Hashable, Hashable] | None:
    """Find the item and the rater: two columns of labels that repeat, but seldom together."""
    sizes = data.iloc[:, :_FIRST_COLUMNS].dropna(axis="columns").nunique()
    repeating = sizes[(sizes > 1) & (sizes <= len(data) / 2)].index
    people = [name for name in repeating if _is_person(name)]
    words = sorted((name for name in repeating if name not in numeric), key=sizes.get, reverse=True)
    pairs: list[tuple[Hashable, Hashable]] = []
    if 0 < len(people) < 3:  # more would be the raters of a wide table
        items = [name for name in repeating if name not in people]
        pairs = [(name, people[0]) for name in sorted(items, key=numeric.__contains__)]
    elif len(data.columns) <= _FEW + 2:
        # Two raters' columns repeat too, but they hold the same answers.
        pairs = [(a, b) for a, b in combinations(words, 2) if not data[a].isin(data[b]).any()]
    for pair in pairs if len(data.columns) > 2 else []:
        if data.duplicated(list(pair)).mean() < 0.6:
            return pair
    return None


def _is_person(name: Hashable) -> bool:
    return bool(_PERSON.search(str(name).lower()))


def _names(names: list[Hashable]) -> Hashable | list[Hashable]:
    return names[0] if len(names) == 1 else names
