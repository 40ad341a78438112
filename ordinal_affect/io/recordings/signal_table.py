"""Any table of signals, with a time column or a stated rate."""

from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ordinal_affect.core.arrays import Floats
from ordinal_affect.core.columns import find_column, fold, numbers, parse_numbers
from ordinal_affect.core.conduct import keyword
from ordinal_affect.core.errors import InputError, preview, warn
from ordinal_affect.core.files import FilePath
from ordinal_affect.core.reading import assume, recorded
from ordinal_affect.core.recording import BeatIntervals, Recording, Signal, kind_of, words
from ordinal_affect.core.settings import check_number
from ordinal_affect.io.recordings.channels import assign_kinds, select_channels
from ordinal_affect.io.recordings.clock import (
    SKIP,
    even_samples,
    keep_empty_rows,
    read_times,
    typical_step,
)
from ordinal_affect.io.tables import read_table

_TIME_WORDS = {"time", "timestamp", "timestamps", "datetime", "seconds", "daqtime"}
_INTERVAL_WORDS = {"ibi", "rr", "rri"}
# Counters tell the time and marks tell the condition, so neither may become a feature unasked.
_NO_SIGNAL = _TIME_WORDS | {
    *("frame", "sample", "index", "counter", "unnamed", "column"),
    *("subject", "participant", "id", "session", "trial", "stimulus", "video"),
    *("label", "condition", "phase", "marker", "trigger", "event", "arousal", "valence", "rating"),
}


@recorded
def read_signals(
    source: FilePath | pd.DataFrame,
    *,
    time: Hashable | None = None,
    time_unit: str | None = None,
    rate: float | None = None,
    signals: str | Sequence[str] | None = None,
    kinds: Mapping[str, str] | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Recording:
    """Read a table with one column per signal.

    A column's name tells its kind: ECG, BVP or PPG, EDA or GSR, temp, resp, EMG, pupil,
    acc_x and its fellows, electrodes such as F3, and IBI or RR for beat intervals. Any other
    column of numbers is a generic signal. A column that is filled in only every so many rows
    keeps its own, lower rate. Rows that are skipped in time become missing samples.

    Parameters
    ----------
    source : path or DataFrame
    time : column name, optional
        By default the one column named like time or timestamp. Numbers are kept as the
        recording's clock; dates and Unix times count from the first.
    time_unit : {"s", "ms", "us", "ns"}, optional
        By default seconds, unless the column's name or the size of a Unix time shows otherwise.
    rate : float, optional
        Rows per second, for a table without times or with times too coarse to tell rows apart.
    signals : str or list of str, optional
        The columns to read. By default all, except text, counters, identifiers and labels.
    kinds : dict, optional
        The kind of columns whose name does not tell it, as ``{"channel 1": "ecg"}``;
        "beats" for beat intervals.
    decimal, encoding : str, optional
        As in `read_table`.

    Examples
    --------
    >>> table = pd.DataFrame({"time (ms)": [0, 250, 750, 1000], "GSR": [1.0, 1.1, 1.3, 1.4]})
    >>> skin = read_signals(table)["gsr"]
    >>> skin.kind, skin.rate, skin.values
    ('eda', 4.0, array([1. , 1.1, nan, 1.3, 1.4]))
    """
    if isinstance(source, pd.DataFrame):
        if source.index.name is not None or source.index.dtype.kind in "mM":
            source = source.rename_axis(source.index.name or "time").reset_index()
        return table_recording(source, None, time, time_unit, rate, signals, kinds)
    table = read_table(source, decimal=decimal, encoding=encoding)
    return table_recording(table, source, time, time_unit, rate, signals, kinds)


def table_recording(
    table: pd.DataFrame,
    path: FilePath | None,
    time: Hashable | None,
    time_unit: str | None,
    rate: float | None,
    signals: str | Sequence[str] | None,
    kinds: Mapping[str, str] | None,
) -> Recording:
    """Do the work of `read_signals` on a table that was read from `path`, or given."""
    if table.empty:
        raise InputError("The table of signals has no rows. Export it again.")
    if rate is not None:
        check_number("rate", rate, above=0)
    for name in table:
        if fold(name) in ("subject", "participant") and table[name].nunique() > 1:
            raise InputError(
                f"Column {name!r} holds several people ({preview(table[name].dropna().unique())}), "
                "but a recording is one person's. Give each a table of their own."
            )
    stated = {find_column(table, name, "kinds"): kind for name, kind in (kinds or {}).items()}
    time = _time_column(table) if time is None else find_column(table, time, "time")
    names = _signal_columns(table, time, signals, stated)
    times, start_time = None, None
    if time is not None:
        times, start_time = read_times(table[time], time_unit)
        if rate is None:
            _check_rising(times, table[time])
        else:
            times = _at_rate(times, rate, time)
    elif rate is not None:
        table = table if path is None else keep_empty_rows(table, path)
        times = np.arange(len(table)) / rate

    channels, beats, uneven = {}, {}, []
    for name in names:
        values = numbers(table[name])
        known = ~np.isnan(values)
        if stated.get(name, "beats" if _INTERVAL_WORDS & set(words(name)) else "") == "beats":
            beats[str(name)] = _beats(values[known], None if times is None else times[known], name)
        elif times is None:
            raise InputError(
                f"No column holds the time: the table has {preview(table.columns, limit=20)}. "
                f"Name it as {keyword('time')}, or give the rows per second as "
                f"{keyword('rate')}."
            )
        else:
            used = known if known.sum() > 1 else np.ones(len(values), dtype=bool)
            samples, own_rate = even_samples(times[used], values[used], f"Column {name!r}", rate)
            if (
                rate is None
                and (np.diff(times[used]) * own_rate > SKIP).sum() > 10 + len(times) / 20
            ):
                uneven.append(name)
            channels[str(name)] = Signal(samples, own_rate, times[used][0])
    if uneven:
        warn(
            f"The times of {preview(uneven)} often skip a sample, and those count as missing. If "
            "the times are merely coarse or come in bursts, give the rows per second as "
            f"{keyword('rate')}."
        )
    own_kinds = {str(name): kind for name, kind in stated.items() if str(name) in channels}
    return Recording(
        {**assign_kinds(channels, own_kinds), **beats},
        start_time=start_time,
        name="" if path is None else file_name(path),
    )


def file_name(path: FilePath) -> str:
    """Give a file's name without its suffixes."""
    plain = Path(path)
    return (plain.with_suffix("") if plain.suffix.lower() in (".gz", ".bz2", ".xz") else plain).stem


def _time_column(table: pd.DataFrame) -> Hashable | None:
    found = [name for name in table if _TIME_WORDS & set(words(name)) or fold(name) == "t"]
    found = [name for name in found if fold(name) == "time"] or found
    if len(found) > 1:
        raise InputError(
            f"Several columns could be the time: {preview(found)}. Name one as {keyword('time')}."
        )
    if found:
        assume("time", f"column {found[0]!r}")
    return found[0] if found else None


def _signal_columns(
    table: pd.DataFrame,
    time: Hashable | None,
    signals: str | Sequence[str] | None,
    stated: Mapping[Hashable, str],
) -> list[Hashable]:
    if signals is not None:
        return select_channels(table.columns, signals)
    names: list[Hashable] = []
    left_out: list[Hashable] = []
    for name in table.columns.drop([] if time is None else [time]):
        is_signal = name in stated or kind_of(name) != "generic"
        if not is_signal and not _NO_SIGNAL & set(words(name)):
            values, text = parse_numbers(table[name])
            is_signal = np.isfinite(values).sum() > len(text)
        (names if is_signal else left_out).append(name)
    if not names:
        raise InputError(
            f"None of the columns {preview(left_out)} holds a signal. "
            f"Name the signals as {keyword('signals')}."
        )
    if left_out:
        warn(
            f"Left out {preview(left_out, limit=20)}, which look like text, counters or labels. "
            f"To choose the columns yourself, name them as {keyword('signals')}."
        )
    return names


def _check_rising(times: Floats, cells: pd.Series) -> None:
    if len(stuck := np.flatnonzero(np.diff(times) <= 0)):
        row = stuck[0] + 1
        raise InputError(
            f"Column {cells.name!r} goes from {cells.iloc[row - 1]} to {cells.iloc[row]} in row "
            f"{cells.index[row]}, but time must rise. Keep one recording per table, sorted by "
            "time; if the times are merely coarse, give the rows per second as "
            f"{keyword('rate')}."
        )


def _at_rate(times: Floats, rate: float, name: Hashable) -> Floats:
    """Keep times that step at the stated rate, and even out those that are coarse or in bursts."""
    steps = np.diff(times)
    if not len(steps) or ((steps > 0).all() and 1 / SKIP < typical_step(times) * rate < SKIP):
        return times
    even = np.arange(len(times)) / rate
    ticks = steps[steps * rate > 1]
    tick = np.median(ticks) if len(ticks) > 1 else 0
    if np.ptp(times - even) > 2 * tick + 1e-4 * even[-1]:
        raise InputError(
            f"At {rate:g} Hz the {len(times):,} rows last {len(times) / rate:g} s, but column "
            f"{name!r} spans {np.ptp(times):g} s. Correct {keyword('rate')} or "
            f"{keyword('time_unit')}, or remove the column."
        )
    return times[0] + even


def _beats(intervals: Floats, times: Floats | None, name: Hashable) -> BeatIntervals:
    seconds = intervals / 1000 if len(intervals) and np.median(intervals) > 10 else intervals
    assume(f"unit of {name!r}", "s" if seconds is intervals else "ms")
    if len(seconds) > 2 and (
        np.median(seconds) > 3
        or np.median(seconds) < 0.2
        or (times is not None and np.median(np.diff(times) / seconds[1:]) < 0.8)
    ):
        raise InputError(
            f"Column {name!r} does not hold one interval per heartbeat, in seconds or "
            "milliseconds. Keep one row per beat, or give it the kind 'generic'."
        )
    if times is not None and len(times) > 2:
        # Some devices time an interval by the beat that begins it.
        steps = np.diff(times)
        if np.median(np.abs(steps - seconds[:-1])) < np.median(np.abs(steps - seconds[1:])):
            times = times + seconds
    return BeatIntervals(seconds, times)
