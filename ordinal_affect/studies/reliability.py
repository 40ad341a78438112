"""From a file of annotations to its reliability: ratings, traces or comparisons."""

from typing import Any

import pandas as pd

from ordinal_affect import reliability
from ordinal_affect.core.columns import column_names, has_column
from ordinal_affect.core.errors import InputError, preview
from ordinal_affect.core.result import Result
from ordinal_affect.core.settings import check_choice
from ordinal_affect.studies.layout_hint import layout_hint

_SHARED = {"rater", "confidence_level"}
_PAIR_COLUMNS = {"winner", "loser", "tie", "side", "weight", "first", "second", "choice"}
SETTINGS = {
    "ratings": _SHARED
    | {"item", "value", "raters", "level", "scale", "distance", "occasion", "order", "cluster"}
    | {"exclude_raters", "exclude_items", "all_coefficients", "columns", "dimension", "missing"},
    "traces": _SHARED
    | {"value", "stimulus", "time", "window", "lag", "threshold", "windows", "lags"}
    | {"interpolate", "max_gap"},
    "comparisons": _SHARED | _PAIR_COLUMNS | {"scale", "weights", "random_state"},
}


def analyse_reliability(
    data: pd.DataFrame, *, kind: str | None = None, **settings: Any
) -> dict[str, Result]:
    """Measure the reliability of a table of ratings, traces or comparisons.

    Parameters
    ----------
    data : DataFrame
        As `read_annotations` or `read_table` gives it.
    kind : {"ratings", "traces", "comparisons"}, optional
        By default it follows from the tool that wrote the file, from the settings (`time`
        means traces, `winner` comparisons), or from columns of those names.
    **settings
        Keywords of `rating_reliability` or `trace_reliability`, or for comparisons the
        columns of `table_preferences`, `weights` and `random_state`. One that does not apply to the
        kind of table is an error.

    Returns
    -------
    dict
        The results by title: one, or one for each value column of traces.

    Examples
    --------
    >>> table = pd.DataFrame({"a": [1, 2, 4, 5], "b": [1, 3, 4, 5]})
    >>> analyse_reliability(table, raters="columns")["ratings"]["value"].verdict
    'reliable'
    """
    check_choice("kind", kind, [None, *SETTINGS])
    kind = kind or _kind_of(data, settings)
    if foreign := sorted(set(settings) - SETTINGS[kind]):
        raise InputError(
            f"The table is read as {kind}, to which {preview(foreign)} cannot apply. Leave that "
            "out, or say what the table holds: kind (--kind) is ratings, traces or comparisons."
        )
    if kind == "ratings":
        _require_layout(data, settings)
        return {kind: reliability.rating_reliability(data, **settings)}
    if kind == "comparisons":
        return {kind: _of_comparisons(data, settings)}
    if "stimulus" not in settings and not has_column(data, "stimulus"):
        settings["stimulus"] = None
    names = column_names(settings.pop("value", "value"))
    return {
        str(name): reliability.trace_reliability(data, value=name, **settings) for name in names
    }


def _require_layout(data: pd.DataFrame, settings: dict[str, Any]) -> None:
    """Answer a table that comes with no word on its layout by offering the likely options."""
    unnamed = [role for role in ("item", "rater", "value") if role not in settings]
    if "raters" in settings or all(has_column(data, role) for role in unnamed):
        return
    lacking = " or ".join(repr(role) for role in unnamed if not has_column(data, role))
    raise InputError(
        f"There is no column {lacking}; the table has {preview(data.columns, 12)}. For a row "
        "per rating, name the columns with --item, --rater (or --anonymous) and --value. For "
        f"a wide table, say where the raters are with --raters columns or rows.\n"
        f"{layout_hint(data)}".rstrip()
    )


def _kind_of(data: pd.DataFrame, settings: dict[str, Any]) -> str:
    written = data.attrs.get("kind")
    if written == "events":
        raise InputError(
            "The file holds reported changes (events), not ratings or traces. Turn them into "
            "comparisons first, with from_changes or `ordinal-affect convert`."
        )
    if written in ("traces", "pairs"):
        return "traces" if written == "traces" else "comparisons"
    if {"time", "stimulus", "window"} & set(settings):
        return "traces"
    if _PAIR_COLUMNS & set(settings):
        return "comparisons"
    if {"item", "raters", "columns"} & set(settings) or has_column(data, "item"):
        return "ratings"
    if has_column(data, "winner") or (has_column(data, "first") and has_column(data, "second")):
        return "comparisons"
    return "traces" if has_column(data, "time") else "ratings"


def _of_comparisons(data: pd.DataFrame, settings: dict[str, Any]) -> Result:
    from ordinal_affect.studies.scaling import table_preferences

    layout = {
        name: settings.pop(name) for name in {*_PAIR_COLUMNS, "rater", "scale"} & set(settings)
    }
    return reliability.preference_reliability(table_preferences(data, **layout), **settings)
