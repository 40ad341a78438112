"""CARMA and DARMA, which write the mean rating of each bin at the time that ends it."""

import re
from pathlib import PureWindowsPath
from typing import Unpack

import numpy as np
import pandas as pd

from ordinal_affect.core.arrays import Floats
from ordinal_affect.core.columns import column, fold, numbers
from ordinal_affect.core.errors import InputError, preview
from ordinal_affect.core.reading import assume, recorded
from ordinal_affect.core.roles.labels import label_codes
from ordinal_affect.io.annotations.opening import (
    RaterFile,
    Source,
    header_row,
    open_grid,
    rater_files,
    require_rows,
    table_under,
)
from ordinal_affect.io.annotations.tidy import Trace, stack, without_remarks
from ordinal_affect.io.dialect import Dialect, Settings
from ordinal_affect.io.grid import Grid
from ordinal_affect.io.sources import naming, refusal
from ordinal_affect.io.tables import rows_from

EARLY_CARMA = ("Filename", "Second", "Rating")
_SCALE = ("lower label", "upper label", "minimum value", "maximum value", "magnitude")


@recorded
def read_carma(
    path: Source, *, pattern: str | None = None, **settings: Unpack[Settings]
) -> pd.DataFrame:
    """Read a CARMA file, or a folder of them, as traces.

    CARMA's time marks the end of a bin. Here a row stands at its bin's start, and a row without
    a value closes the last bin, and any bin that a gap follows. The flat table of early
    versions is read too.

    Parameters
    ----------
    path : str or path
    pattern : str, optional
        Where a file's name holds the rater, such as ``"{rater}/*.csv"``. By default the rater
        is the file's place in the folder, less the name of the video.
    **settings
        `sheet`, `separator`, `decimal`, `encoding` and `missing`, as in `read_table`.

    Returns
    -------
    DataFrame
        `stimulus` (the multimedia file), `rater`, `time` in seconds and `value`.
        ``attrs["scale"]`` holds the labels and the range, which all files must share.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "ann_clip.csv"
    >>> _ = path.write_text("Multimedia File,clip.mp4\\nSecond,Rating\\n%%%,%%%\\n1,20\\n2,35")
    >>> read_carma(path)
       stimulus rater  time  value
    0  clip.mp4   ann   0.0   20.0
    1  clip.mp4   ann   1.0   35.0
    2  clip.mp4   ann   2.0    NaN
    """
    return _read_files(path, pattern, "CARMA", Dialect(**settings))


@recorded
def read_darma(
    path: Source, *, pattern: str | None = None, **settings: Unpack[Settings]
) -> pd.DataFrame:
    """Read a DARMA file, or a folder of them, as traces on two axes.

    Times and raters are treated as in `read_carma`.

    Returns
    -------
    DataFrame
        `stimulus`, `rater`, `time` in seconds, a column for each axis under the user's own
        label, in lower case, and `button`. ``attrs["scale"]`` holds the magnitude.
    """
    return _read_files(path, pattern, "DARMA", Dialect(**settings))


def binned_format(grid: Grid) -> str | None:
    """Say which of the two tools wrote a file, if either did."""
    if header_row(grid, (*EARLY_CARMA, "Lower Label")) is not None:
        return "carma"
    top = header_row(grid, ["Second"])
    if top is None or header_row(grid, ["Multimedia File"]) in (None, top):
        return None
    return "carma" if header_row(grid, ["Second", "Rating"]) == top else "darma"


def _read_files(path: Source, pattern: str | None, tool: str, dialect: Dialect) -> pd.DataFrame:
    traces: list[Trace] = []
    scales = []
    for file in rater_files(path, pattern):
        grid = open_grid(file.source, dialect)
        with naming(grid.path):
            for video, table, settings in _tables(grid, tool):
                stimulus = file.stimulus or PureWindowsPath(video).name or file.name
                columns = _bin_starts(column(table, "Second"), _axes(table, tool))
                traces.append(Trace(grid.path, stimulus, _rater(file, stimulus), columns))
                scales.append({name: settings[name] for name in _SCALE if name in settings})
        if any(fold(scales[0].get(name, now)) != fold(now) for name, now in scales[-1].items()):
            raise refusal(
                grid.path,
                f"was rated on the scale {scales[-1]}, but '{traces[0].path}' on "
                f"{scales[0]}. Read the files of each scale separately.",
            )
    stacked = stack(traces, tool.lower(), dialect)
    assume("time", "the end of a bin, in seconds")
    if pattern is None:
        assume("rater", "the file's name, less the video's")
    stacked.attrs["scale"] = scales[0]
    return stacked


def _tables(grid: Grid, tool: str) -> list[tuple[str, pd.DataFrame, dict[str, str]]]:
    """Give each video in a file with its rows and its settings."""
    if tool == "CARMA" and header_row(grid, EARLY_CARMA) is not None:
        table = table_under(grid, EARLY_CARMA, tool, ["Filename"], spill="Filename")
        codes, videos = label_codes(column(table, "Filename"))
        settings = {fold(name): str(cell) for name, cell in table.iloc[0].items()}
        return [(str(videos[code]), rows, settings) for code, rows in table.groupby(codes)]
    top = header_row(grid, ["Second"])
    rows = ([cell for cell in row if cell] for row in grid.head[: top or 0])
    settings = {fold(row[0]): ", ".join(row[1:]) for row in rows if row}
    if top is None or "multimedia file" not in settings or binned_format(grid) != tool.lower():
        raise refusal(
            grid.path,
            f"is not a file as {tool} writes it, with a row 'Multimedia File' above "
            f"a row of 'Second' and {'Rating' if tool == 'CARMA' else 'the two axes'}. Use the "
            "tool's own export, or read_annotations, which recognises the tool.",
        )
    below = enumerate(grid.head[top + 1 : top + 4], top + 1)
    rule = max((at for at, row in below if "%%" in "".join(row)), default=top)
    table = require_rows(rows_from(grid, rule + 1, grid.head[top]), grid.path)
    return [(settings["multimedia file"], table, settings)]


def _axes(table: pd.DataFrame, tool: str) -> dict[str, Floats]:
    if tool == "CARMA":
        return {"value": numbers(column(table, "Rating"))}
    buttons = [name for name in table if fold(name) in ("button", "b")][-1:]
    names = [name for name in table if fold(name) != "second" and name not in buttons]
    names = without_remarks(table, names) if len(names) > 2 else names
    if len({"stimulus", "rater", "time", *map(fold, names)}) != 5:
        raise InputError(
            f"Expected two axes, not called stimulus, rater or time; got {preview(names)}. "
            "Rename or remove columns in the file."
        )
    axes = {fold(name): numbers(table[name]) for name in names}
    return (axes | {"button": numbers(table[buttons[0]])}) if buttons else axes


def _rater(file: RaterFile, stimulus: str) -> str:
    """The tools propose the video's name for the file, and users add the rater's to it."""
    video = re.escape(PureWindowsPath(stimulus).stem)
    rest = re.sub(rf"(?i)(^|[/_\-. ]+){video}(?=$|[/_\-. ])", "", file.name, count=1)
    return file.rater or rest.strip("/_-. ") or file.name


def _bin_starts(seconds: pd.Series, axes: dict[str, Floats]) -> dict[str, Floats]:
    """Move each rating to the start of its bin, and close the bins that none follows."""
    ends = numbers(seconds, missing=False)
    steps = np.diff(ends)
    if (steps <= 0).any():
        raise InputError(
            f"The time does not rise at row {seconds.index[1:][steps <= 0][0]}. "
            "Keep one annotation of a video in each file, in the order of time."
        )
    # Lost rows make some steps longer, so the bin is a short step rather than the mean one.
    width = np.sort(steps)[len(steps) // 4] if len(steps) else ends[0]
    before_gap = np.flatnonzero(np.append(steps > 1.5 * width, True))
    starts = np.append(0.0, ends[:-1])
    after_gap = np.append(0, before_gap[:-1] + 1)
    starts[after_gap] = (ends[after_gap] - width).round(9)
    if abs(starts[0]) < width / 100:  # the times are written with few digits
        starts[0] = 0
    closed = {name: np.insert(values, before_gap + 1, np.nan) for name, values in axes.items()}
    return {"time": np.insert(starts, before_gap + 1, ends[before_gap]), **closed}
