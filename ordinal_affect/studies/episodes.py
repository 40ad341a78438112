"""What the analyses of episodes share: their options, and the raters whom a selection loses."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from ordinal_affect.convert.episodes.table import LAST_ENDS, stimulus_labels
from ordinal_affect.core.columns import column_names, find_column, has_column
from ordinal_affect.core.errors import InputError, preview, warn
from ordinal_affect.core.reading import recording
from ordinal_affect.core.roles.bounds import bound_columns, episode_bounds
from ordinal_affect.core.roles.labels import label_column, merge_similar_labels
from ordinal_affect.studies.options.model import refuse
from ordinal_affect.studies.sources import FILE


def episode_settings(options: Any) -> dict[str, Any]:
    """Return the keywords that say how episodes are read."""
    return options.given("label duration rater stimulus time_unit label_separator all_seen")


def selected_episodes(whole: pd.DataFrame, table: pd.DataFrame, options: Any) -> pd.DataFrame:
    """Complete the rows that were selected from `whole` with who saw which stimulus."""
    rater = options.given().get("rater", "rater")
    if rater is None:
        refuse({"rater": "Episodes need their raters. Name the column."})
    names = [*column_names(rater), *column_names(options.given().get("stimulus", "stimulus"))]
    keys = [find_column(table, name) for name in names if has_column(table, name)]
    if (empty := whole.attrs.get("empty_files")) and keys == [FILE]:
        whole = pd.concat([whole, pd.DataFrame({FILE: empty})])
    elif empty:
        warn(f"Left out {preview(empty)}, where no row names a rater and a stimulus.")
    if len(table) < len(whole) and all(has_column(table, name) for name in column_names(rater)):
        table = _with_viewings(whole, table, keys, options)
        every, kept = (label_column(each, rater, "rater") for each in (whole, table))
        if options.similar_labels != "merge" and len(lost := every[~every.isin(kept)].unique()):
            warn(f"No row of {preview(lost)} is selected, so they are not among the raters.")
    if options.similar_labels == "merge":  # the labels' column may be one that no option names
        for name in table.columns.difference(["start", "end"], sort=False):
            table = merge_similar_labels(table, name)
    return table


def _with_viewings(
    whole: pd.DataFrame, table: pd.DataFrame, keys: list[Hashable], options: Any
) -> pd.DataFrame:
    """Add a row without times for each rater and stimulus that lost only its kind of episode.

    Whoever marked nothing on a selected tier still saw the stimulus. A column that is the same
    in all of a rater's rows on a stimulus selects raters or stimuli, and those stay out.
    """
    with recording() as reading:
        selecting = {*reading.columns.get("where", ()), *reading.columns.get("by", ())}
    if times := [n for own in bound_columns(selecting).values() for n in own]:
        raise InputError(
            f"Episodes cannot be selected by {preview(times)}: the time that is left out would "
            "count as agreement. Cut the table to the part that you want, starting from 0 s.",
            column=times[0],
        )
    viewings = whole
    for name in filter(lambda name: str(name) in selecting, table.columns):
        if name in keys or whole.groupby(keys)[name].nunique(dropna=False).max() == 1:
            viewings = viewings[viewings[name].isin(table[name])]
    known = pd.concat([table[keys], viewings[keys]])
    lost = known[len(table) :][~known.duplicated().to_numpy()[len(table) :]]
    completed = pd.concat([table, lost]) if len(lost) else table
    completed.attrs = table.attrs | {LAST_ENDS: _last_ends(viewings, options)}
    return completed


def _last_ends(rows: pd.DataFrame, options: Any) -> dict[str, float]:
    try:
        ends = pd.Series(episode_bounds(rows, options.time_unit or "s")[1])
        shown = stimulus_labels(rows, options.given().get("stimulus", "stimulus"))
    except InputError:  # the selection may be there to leave out a faulty row
        return {}
    return ends.groupby(list(map(str, shown))).max().dropna().to_dict()
