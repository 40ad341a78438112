"""A study's recordings, and the windows that belong to each."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ordinal_affect.core.arrays import Ints
from ordinal_affect.core.columns import column, find_column, fold, has_column
from ordinal_affect.core.errors import InputError, preview, warn
from ordinal_affect.core.files import FilePath
from ordinal_affect.features.onsets import match_keys, place_bins
from ordinal_affect.io.recordings.formats import find_recordings
from ordinal_affect.io.recordings.signal_table import file_name
from ordinal_affect.preferences.container import Preferences

Recordings: TypeAlias = FilePath | Iterable[FilePath] | Mapping[Any, FilePath] | pd.DataFrame


def list_recordings(recordings: Recordings) -> tuple[pd.DataFrame, list[Path]]:
    """Give each recording's keys, of which `subject` is the first, and its path."""
    if isinstance(recordings, Mapping):
        recordings = pd.DataFrame({"subject": list(recordings), "path": list(recordings.values())})
    if isinstance(recordings, pd.DataFrame):
        cells, subject = column(recordings, "path"), find_column(recordings, "subject")
        if cells.isna().any():
            raise InputError(f"Row {preview(cells.index[cells.isna()])} has no path. Fill it in.")
        paths = [Path(cell).expanduser() for cell in cells.astype(str)]
        keys = recordings.drop(columns=[cells.name, subject]).reset_index(drop=True)
        keys.insert(0, "subject", recordings[subject].to_numpy())
    else:
        given = [recordings] if isinstance(recordings, str | os.PathLike) else list(recordings)
        paths = [path for each in given for path in _expanded(each, alone=len(given) == 1)]
        names = [path.resolve().name if path.is_dir() else file_name(path) for path in paths]
        keys = pd.DataFrame({"subject": names})
    if not paths:
        raise InputError("There is no recording to read. Name at least one.")
    if (twice := match_keys(keys, list(keys)).duplicated(keep=False)).any():
        raise InputError(
            f"Nothing tells the recordings {preview(np.array(paths)[twice].astype(str))} apart. "
            "List them in a manifest with the columns subject, path and another, such as session."
        )
    return keys, paths


def _expanded(path: FilePath, *, alone: bool) -> list[Path]:
    """Among several paths, one that is absent or empty is a broken recording, not the end."""
    try:
        return find_recordings(path)
    except InputError:
        if alone:
            raise
        return [Path(path)]


def placed_bins(
    bins: pd.DataFrame | Preferences, onsets: pd.DataFrame, keys: pd.DataFrame
) -> pd.DataFrame:
    """Join bins to onsets, keeping the onsets' columns that say which recording they are in."""
    further = [name for name in keys if fold(name) not in ("subject", "rater", "stimulus")]
    windows, rows = place_bins(bins, onsets)
    return windows.assign(
        **{
            name: column(onsets, name).to_numpy()[rows]
            for name in further
            if has_column(onsets, name)
        }
    )


def assign_windows(windows: pd.DataFrame, keys: pd.DataFrame) -> list[Ints]:
    """Give each recording the rows of `windows` that agree with it in the keys they share."""
    shared = [name for name in keys if has_column(windows, name)]
    if not shared:
        return [np.arange(len(windows))] * len(keys)
    wanted, offered = match_keys(keys, shared), match_keys(windows, shared)
    if "subject" in shared and wanted.has_duplicates:
        raise InputError(
            f"Several recordings fit the windows of {preview(wanted[wanted.duplicated()])}. Add "
            f"the column that tells them apart ({preview(keys.columns.difference(shared))}) to the "
            "windows or onsets."
        )
    distinct = wanted.unique()
    owner = distinct.get_indexer(offered)
    if (owner < 0).all():
        raise InputError(
            f"The windows are for {preview(offered.unique())}, but the recordings are "
            f"{preview(wanted)}. Name the files after the subjects, or list them in a manifest."
        )
    if (owner < 0).any():
        warn(f"There is no recording for the windows of {preview(offered[owner < 0].unique())}.")
    rows = pd.Series(owner).groupby(owner).indices
    return [rows.get(code, np.empty(0, dtype=np.int64)) for code in distinct.get_indexer(wanted)]
