"""Plain traces: a file of times and values for each rater."""

import re
from pathlib import Path, PurePosixPath
from typing import Unpack

import numpy as np
import pandas as pd

from ordinal_affect.core.arrays import Floats
from ordinal_affect.core.columns import find_column, fold, numbers, parse_numbers
from ordinal_affect.core.errors import InputError, preview
from ordinal_affect.core.files import FilePath
from ordinal_affect.io.annotations.opening import open_grid, rater_files, trace_rows
from ordinal_affect.io.annotations.tidy import Trace, naming, stack
from ordinal_affect.io.cells import is_number
from ordinal_affect.io.dialect import Dialect, Settings
from ordinal_affect.io.grid import Grid
from ordinal_affect.io.layout import first_row

_TIME = re.compile(r"time|^(t|s|ms|(milli)?sec(ond)?s?|minutes?)\b")
_SECONDS_PER = {r"(?<![a-z])(ms|msecs?|millis\w*)\b": 1e-3, r"(?<![a-z])min(ute)?s?\b": 60.0}


def read_trace_folder(
    path: FilePath,
    *,
    pattern: str | None = None,
    time: str | None = None,
    value: str | None = None,
    **settings: Unpack[Settings],
) -> pd.DataFrame:
    """Read a folder with one file of times and values per rater, as from FeelTrace or GTrace.

    A header is optional. Times are seconds, unless their column's name says ms or minutes.

    Parameters
    ----------
    path : str or path
        A folder, or a single file.
    pattern : str, optional
        Where the names hold the labels, such as ``"{stimulus}_{rater}.csv"`` or
        ``"{rater}/{stimulus}.csv"``; ``*`` stands for anything. By default the rater is the
        file's name, and the stimulus is the folder or subfolder that holds it.
    time : str, optional
        By default the column whose name speaks of time, or else the first.
    value : str, optional
        By default every other column that holds numbers.
    **settings
        `sheet`, `separator`, `decimal`, `encoding` and `missing`, as in `read_table`.

    Returns
    -------
    DataFrame
        `stimulus`, `rater`, `time` in seconds and `value`. Several columns of values keep their
        names, in lower case, or become `value_1`, `value_2`, ...

    Examples
    --------
    >>> folder = getfixture("tmp_path")
    >>> _ = (folder / "clip_ann.csv").write_text("Time (ms),Data\\n0,3\\n500,4\\n")
    >>> read_trace_folder(folder, pattern="{stimulus}_{rater}.csv")
      stimulus rater  time  value
    0     clip   ann   0.0    3.0
    1     clip   ann   0.5    4.0
    """
    files, traces = rater_files(path, pattern), []
    dialect = Dialect(**settings)
    root = Path(path).expanduser().resolve()
    home = (root if root.is_dir() else root.parent).name
    for file in files:
        grid, place = open_grid(file.source, dialect), PurePosixPath(file.name)
        stimulus = file.stimulus or (str(place.parent) if place.parent.name else home)
        with naming(grid.path):
            columns = _columns(grid, time, value)
        traces.append(Trace(grid.path, stimulus, file.rater or place.name, columns))
    return stack(traces, "folder")


def _columns(grid: Grid, time: str | None, value: str | None) -> dict[str, Floats]:
    top = first_row(grid.head, header=True)
    header = not any(map(is_number, grid.head[top]))
    table = trace_rows(grid, top + header, grid.head[top] if header else None)
    if "column 1" in table and table.shape[1] > 2:  # the row numbers that pandas and R add
        table = table.drop(columns="column 1")
    clocks = [name for name in table if _TIME.search(fold(name))] or [table.columns[0]]
    if time is None and len(clocks) > 1:
        raise InputError(f"{preview(clocks)} could each be the time. Name one, as time=.")
    clock = clocks[0] if time is None else find_column(table, time, "time")
    others = [name for name in table if name != clock]
    if len(others) > 1:
        others = [name for name in others if not _is_remarks(table[name])] or others
    others = others if value is None else [find_column(table, value, "value")]
    if not others:
        raise InputError("There is only one column. A trace needs a time and a value in each row.")
    times = numbers(table[clock], missing=False)
    steps = np.diff(times)
    if (
        time is None
        and not _TIME.search(fold(clock))
        and (steps < 0).sum() > (steps > 0).sum() / 10
    ):
        raise InputError(
            f"The first column ({preview(times, limit=3)}) often falls, so it is not the time. "
            "Put the time first, or name its column, as time=."
        )
    unit = next((s for name, s in _SECONDS_PER.items() if re.search(name, fold(clock))), None)
    labels = [fold(name) if header else f"value_{at}" for at, name in enumerate(others, 1)]
    labels = labels if len(others) > 1 else ["value"]
    if len({"stimulus", "rater", "time", *labels}) < len(labels) + 3:
        raise InputError(f"Not all of {preview(others)} can be values. Name one, as value=.")
    values = {
        label: grid.dialect.emptied(numbers(table[name]))
        for label, name in zip(labels, others, strict=True)
    }
    return {"time": times if unit is None else (times * unit).round(9), **values}


def _is_remarks(cells: pd.Series) -> bool:
    return cells.dtype.kind not in "if" and len(parse_numbers(cells)[1]) == cells.count() > 0
