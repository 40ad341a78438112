"""From a table's times, or its row numbers, to evenly spaced samples."""

import numpy as np
import pandas as pd

from ordinal_affect.core.arrays import Floats
from ordinal_affect.core.columns import numbers, parse_numbers
from ordinal_affect.core.errors import InputError, LimitError, counted, preview, warn
from ordinal_affect.core.files import FilePath
from ordinal_affect.core.reading import assume
from ordinal_affect.core.recording import UNIX_TIMES_FROM, words
from ordinal_affect.core.settings import check_choice
from ordinal_affect.io.sources import quoted_name

PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_UNIT_WORDS = {"msec": "ms", "millis": "ms", "milliseconds": "ms", "microseconds": "us", "µs": "us"}
SKIP = 1.6  # a step of this many periods has skipped a sample
# Gaps may add this many values to a signal: a day at 1,000 Hz.
MAX_FILLED = 100_000_000


def read_times(cells: pd.Series, unit: str | None = None) -> tuple[Floats, float | None]:
    """Read times as seconds. Dates count from the first, whose Unix time is given too."""
    check_choice("time_unit", unit, [None, *PER_SECOND])
    if cells.dtype.kind == "m":
        return numbers(cells.dt.total_seconds(), missing=False), None
    floats, text = parse_numbers(cells)
    if len(text) > len(cells) / 2:
        return _read_dates(cells)
    floats = numbers(cells, missing=False)
    if unit is None:
        named = [_UNIT_WORDS.get(word, word) for word in words(cells.name)]
        unit = next((word for word in named if word in PER_SECOND), None)
    if unit is None:  # a date between 2001 and 2096 shows its unit by its size
        unit = next((u for u, per in PER_SECOND.items() if 1e9 < floats[0] / per < 4e9), "s")
        assume("time unit", unit)
    per_second, first = PER_SECOND[unit], floats.min()
    if first / per_second > UNIX_TIMES_FROM:
        return (floats - first) / per_second, float(first / per_second)
    return floats / per_second, None


def _read_dates(cells: pd.Series) -> tuple[Floats, float | None]:
    dates = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")
    if dates.notna().all():
        return (dates - dates.min()).dt.total_seconds().to_numpy(), dates.min().timestamp()
    if cells.astype(str).str.fullmatch(r"\d+:\d\d:\d\d(\.\d+)?").all():
        seconds = pd.to_timedelta(cells.astype(str)).dt.total_seconds().to_numpy()
        return seconds - seconds.min(), None
    odd = cells[dates.isna()]
    raise InputError(
        f"Column {cells.name!r} holds {preview(odd[:1])} (row {odd.index[0]}), which is no time. "
        "Write times as numbers, as 2024-05-31 14:00:00.25, or as 14:00:00.25."
    )


def typical_step(times: Floats) -> float:
    """Give the step between most of the rising `times`."""
    return float(np.quantile(np.diff(times), 0.5, method="lower"))


def even_samples(
    times: Floats, values: Floats, name: str, stated: float | None = None
) -> tuple[Floats, float]:
    """Give samples at rising `times` an even grid from the first, and its rate.

    Each point of the grid takes the nearest sample, or NaN if none is within 3/4 of a period.
    A `stated` rate is that of the table's rows, of which these may be only some.
    """
    if len(times) < 2:
        raise InputError(f"{name} has {counted(len(times), 'sample')}, too few to show a rate.")
    steps = np.diff(times)
    period = typical_step(times)
    if stated is not None and period * stated < SKIP:
        period = 1 / stated
    else:  # times are often rounded, so take the mean of the steps that skip no sample
        period = float(steps[steps < SKIP * period].mean())
    # Across gaps, too, a whole number of periods has passed.
    span = float(times[-1] - times[0])
    length = int(np.maximum(np.rint(steps / period), 1).sum()) + 1
    rate = 1 / period
    if abs((length - 1) / span - rate) < 0.01 * rate:
        rate = (length - 1) / span
    if abs(rate - round(rate)) * span < 0.1 and round(rate):
        rate = float(round(rate))
    length = round(span * rate) + 1
    if (length - len(times)) * values[0].size > MAX_FILLED:
        raise LimitError(
            f"{name} has a gap of {steps.max():g} s after time {times[steps.argmax()]:g}; at "
            f"{rate:g} Hz its gaps exceed the limit of {MAX_FILLED:,} values. Correct that time, "
            "or split the file there."
        )
    places = (times - times[0]) * rate
    grid = np.arange(length)
    if length == len(times) and np.abs(places - grid).max() < 0.75:
        return values, rate
    nearest = np.searchsorted((places[1:] + places[:-1]) / 2, grid)
    even = values[nearest]
    even[np.abs(places[nearest] - grid) >= 0.75] = np.nan
    return even, rate


def keep_empty_rows(table: pd.DataFrame, path: FilePath) -> pd.DataFrame:
    """Put back the empty rows of a file that has no times, since each is a missing sample."""
    steps = np.diff(table.index)
    if len(steps) == 0 or steps.min() == steps.max():  # none, or the file is double-spaced
        return table
    whole = table.reindex(pd.RangeIndex(table.index[0], table.index[-1] + 1))
    empty = whole.index.difference(table.index)
    warn(
        f"{quoted_name(path)} has {counted(len(empty), 'empty row')} among its samples "
        f"({preview(empty)}), each taken as a missing sample. Remove them if no time passed there."
    )
    return whole
