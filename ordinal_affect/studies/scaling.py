"""From a file of comparisons or rankings to a scale."""

import zipfile
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ordinal_affect.convert.choices import from_choices
from ordinal_affect.convert.pairs import from_pairs
from ordinal_affect.core.columns import column, fold, numbers
from ordinal_affect.core.errors import InputError, preview
from ordinal_affect.core.files import FilePath
from ordinal_affect.core.scales import Scale
from ordinal_affect.io.annotations.formats import read_annotations
from ordinal_affect.preferences.container import Preferences
from ordinal_affect.scaling.paired import bradley_terry
from ordinal_affect.scaling.scores import ItemScores

# For each layout of a table, the columns that it must have and those that it may have.
LAYOUTS = {
    "pairs": (("winner", "loser"), ("weight", "tie", "side", "rater")),
    "choices": (("first", "second", "choice"), ("rater",)),
    "counts": (("first", "second", "wins_first", "wins_second"), ("ties_column", "rater")),
    "rankings": (("item", "rank"), ("ranking", "rater")),
}
_ROLES = {role for layout in LAYOUTS.values() for roles in layout for role in roles}


def scale_file(
    path: FilePath, *, format: str | None = None, sheet: str | None = None, **settings: Any
) -> ItemScores:
    """Scale a preference file, or a table of comparisons or rankings.

    `settings` are the columns of `table_preferences`, and the keywords of `bradley_terry` or
    `plackett_luce`. One that does not apply to the file is an error.
    """
    columns = {role: settings.pop(role) for role in sorted(_ROLES & set(settings))}
    if _is_archive(path):
        from ordinal_affect.preferences.container import load_preferences

        _refuse(columns | settings, _ROLES | {"scale", "top", "offered"}, "a preference file")
        return bradley_terry(load_preferences(path), **settings)
    data = read_annotations(path, format, sheet=sheet)
    layout, names = _layout(data, columns)
    if layout != "rankings":
        _refuse(settings, {"top", "offered"}, f"a table of {layout}")
        # The scale does not depend on who judged, so a gap in that column need not stop it.
        given = {**columns, "rater": None, "scale": settings.pop("scale", None)}
        return bradley_terry(table_preferences(data, **given), **settings)
    from ordinal_affect.scaling.ranked import plackett_luce

    _refuse(settings, {"link", "ties", "order_effect", "scale"}, "a table of rankings")
    keys = [names[role] for role in ("rater", "ranking") if role in names]
    return plackett_luce(data, ranking=keys, item=names["item"], rank=names["rank"], **settings)


def table_preferences(
    data: pd.DataFrame, *, scale: Scale | None = None, **columns: Hashable | None
) -> Preferences:
    """Read a table of comparisons in the layout that its columns show.

    Parameters
    ----------
    data : DataFrame
        With `winner` and `loser` (and perhaps `weight`, `tie`, `side`); or `first`, `second`
        and `choice`; or `first`, `second`, `wins_first` and `wins_second` (and perhaps `ties`).
        Any of them may have `rater`.
    scale : list, optional
        The possible choices, as in `from_choices`.
    **columns
        The table's own names for those columns, such as ``winner="preferred"``, and
        `ties_column` for `ties`. None ignores an optional column.

    Examples
    --------
    >>> table_preferences(pd.DataFrame({"A": ["x"], "B": ["y"]}), winner="A", loser="B")
    <Preferences: 2 items, 1 pair, 0 ties, 1 group>
    """
    layout, names = _layout(data, columns)
    if layout == "rankings":
        raise InputError("The table holds rankings. Turn them into pairs with from_rankings.")
    found = {role: column(data, name, role) for role, name in names.items()}
    if layout == "choices":
        return from_choices(**found, scale=scale)
    _refuse({} if scale is None else {"scale": scale}, {"scale"}, f"a table of {layout}")
    return from_pairs(**(found if layout == "pairs" else _counts_as_pairs(found)))


def _layout(data: pd.DataFrame, columns: dict[str, Any]) -> tuple[str, dict[str, Hashable]]:
    """Find the one layout that has all the named columns and all the needed ones."""
    present = set(map(fold, data.columns))
    names = {role: role.removesuffix("_column") for role in _ROLES}
    names = {role: name for role, name in names.items() if name in present} | columns
    names = {role: name for role, name in names.items() if name is not None}
    named = {role for role in columns if role in names}
    fitting = [
        layout
        for layout, (needed, optional) in LAYOUTS.items()
        if set(needed) <= set(names) and named <= {*needed, *optional}
    ]
    if not fitting:
        raise InputError(
            f"Cannot tell what the table holds from its columns ({preview(data.columns, 12)})"
            f"{f' and the settings {preview(sorted(named), 12)}' if named else ''}. Name the "
            "columns of one layout: winner and loser; first, second and choice; first, second, "
            "wins_first and wins_second; or ranking, item and rank. For two columns without a "
            "header, the preferred item first, use format plt."
        )
    if len(fitting) > 1:
        raise InputError(
            f"The table could be read as {' or as '.join(fitting)}. Name a column that only one "
            f"of them has, such as {' or '.join(LAYOUTS[each][0][-1] for each in fitting)}."
        )
    needed, optional = LAYOUTS[fitting[0]]
    return fitting[0], {role: names[role] for role in (*needed, *optional) if role in names}


def _counts_as_pairs(found: dict[str, pd.Series]) -> dict[str, Any]:
    first, second = found["first"], found["second"]
    counts = [found[role] for role in ("wins_first", "wins_second", "ties_column") if role in found]
    outcome = np.repeat(np.arange(len(counts)), len(first))
    weight = np.nan_to_num(np.concatenate([numbers(each) for each in counts]))
    pairs = {
        "winner": pd.concat([first, second, first][: len(counts)]),
        "loser": pd.concat([second, first, second][: len(counts)]),
        "weight": weight,
        "tie": outcome == 2,
        "side": np.where(outcome == 1, -1, 1),
    }
    if "rater" in found:
        pairs["rater"] = pd.concat([found["rater"]] * len(counts))
    return {role: values[weight != 0] for role, values in pairs.items()}


def _is_archive(path: FilePath) -> bool:
    """Tell our own zip files from workbooks and zipped tables."""
    try:
        with zipfile.ZipFile(Path(path).expanduser()) as archive:
            return "manifest.json" in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def _refuse(settings: dict[str, Any], foreign: set[str], kind: str) -> None:
    if found := sorted(foreign & set(settings)):
        raise InputError(
            f"The input is {kind}, to which {preview(found)} cannot apply. Leave that out."
        )
