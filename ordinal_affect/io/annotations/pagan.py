"""PAGAN's log of RankTrace, GTrace and BTrace annotations."""

import re
from typing import Unpack

import numpy as np
import pandas as pd

from ordinal_affect.core.arrays import Bools, Floats, Ints
from ordinal_affect.core.columns import column, fold, numbers
from ordinal_affect.core.conduct import keyword
from ordinal_affect.core.errors import InputError, counted, preview, warn
from ordinal_affect.core.files import FilePath
from ordinal_affect.core.reading import assume, recorded
from ordinal_affect.core.roles.labels import combine_codes, label_codes
from ordinal_affect.core.settings import check_choice
from ordinal_affect.io.annotations.opening import Source, open_export, table_under
from ordinal_affect.io.annotations.tidy import described
from ordinal_affect.io.dialect import Settings
from ordinal_affect.io.sources import naming, quoted_name, refusal

COLUMNS = (
    "OriginalName",
    "DatabaseName",
    "Participant",
    "SessionID",
    "Timestamp",
    "VideoTime",
    "Value",
)
_DURATION = re.compile(r" [-\u2013\u2014] (\d+(\.\d+)?|NaN|undefined|Infinity)$")
_CLOSING_VALUES = (0, -100)
# Browsers disagree on a video's length by up to a second, and the last frame may come early.
_END_TOLERANCE = 2.0


@recorded
def read_pagan(
    path: Source,
    *,
    mode: str | None = None,
    attempts: str = "last",
    rater: str | None = None,
    **settings: Unpack[Settings],
) -> pd.DataFrame:
    """Read a PAGAN log as traces, or as events if it comes from BTrace.

    PAGAN writes a row when the value changes, so a value holds until the next row. The row that
    closes an attempt carries a made-up 0 or -100; here it carries the last real value. Rows are
    put in order of time, and of two at the same time the later one stands.

    Parameters
    ----------
    path : str or path
    mode : {"ranktrace", "gtrace", "btrace"}, optional
        The file does not say. By default it is BTrace if every value is +1 or -1, and otherwise
        a trace that starts at the cursor's resting 0, as RankTrace does. With "gtrace" that 0
        is no rating, and a trace starts when the rater first moves.
    attempts : {"last", "first", "all"}, default="last"
        Which to keep of a person's attempts that got furthest into a video. With "all", a second
        attempt is a rater of its own, such as "A1 #2".
    rater : {"Participant", "ExternalPID"}, optional
        The column that names the raters. `Participant` is PAGAN's own random id, so by default
        your `ExternalPID` replaces it if the log gives each participant one of their own.
    **settings
        `sheet`, `separator`, `decimal`, `encoding` and `missing`, as in `read_table`.

    Returns
    -------
    DataFrame
        `stimulus` (the video's name without its duration), `rater`, `time` in seconds and
        `value`. The index is the row in the file; ``attrs["kind"]`` is "traces" or "events".

    Examples
    --------
    >>> path = getfixture("tmp_path") / "log.csv"
    >>> rows = ["OriginalName,DatabaseName,Participant,SessionID,Timestamp,VideoTime,Value"]
    >>> rows += [f"Run, Lola - 9.0,d,p,s,{t},{t},{v}" for t, v in [(0, 0), (9000, 0), (500, 2)]]
    >>> _ = path.write_text("\\n".join(rows))
    >>> read_pagan(path)
        stimulus rater  time  value
    2  Run, Lola     p   0.0    0.0
    4  Run, Lola     p   0.5    2.0
    3  Run, Lola     p   9.0    2.0
    """
    check_choice("mode", mode, (None, "ranktrace", "gtrace", "btrace"))
    check_choice("attempts", attempts, ("last", "first", "all"))
    grid = open_export(path, settings)
    table = table_under(
        grid, COLUMNS, "PAGAN", [*COLUMNS[:4], "ExternalPID", rater], spill="OriginalName"
    )
    with naming(grid.path):
        stimulus, stimuli = _stimuli(table)
        if rater is None:
            assume("rater", f"column {(rater := _rater_column(table))!r}")
        person, people = label_codes(column(table, rater, "rater"))
        session = label_codes(column(table, "SessionID"))[0]
        stamp, time, value = (numbers(column(table, name), missing=False) for name in COLUMNS[4:])
    trace = combine_codes(stimulus, person)
    session = combine_codes(trace, session)
    rows = np.lexsort((time, stamp, session))
    attempt, closing = _split_attempts(session[rows], time[rows], value[rows])
    # Within an attempt, go by the video's time; the closing row comes after any at its own.
    order = np.lexsort((closing, time[rows], attempt))
    rows, attempt, closing = rows[order], attempt[order], closing[order]
    time, value = time[rows] / 1000, value[rows]
    begins = np.diff(attempt, prepend=-1) > 0
    opening = begins & (time <= _END_TOLERANCE) & (value == 0)
    real = ~(opening | closing)
    mode = _check_mode(mode, value[real], table.index[rows[real]], grid.path)

    heads = np.flatnonzero(begins)
    log = pd.DataFrame(
        {
            "trace": trace[rows[heads]],
            "began": stamp[rows[heads]],
            "reach": np.maximum.reduceat(time, heads),
            "moved": np.logical_or.reduceat(real, heads),
        }
    )
    number = _number_attempts(log, attempts)
    assume("time unit", "ms")
    assume("attempts", "all" if attempts == "all" else f"the {attempts} that got furthest")
    raters = people[person[rows[heads]]]
    if number.max() > 1:
        raters = pd.Index(
            [f"{r} #{n}" if n > 1 else str(r) for r, n in zip(raters, number, strict=True)]
        )
    _report(log, number, pd.MultiIndex.from_arrays([stimuli[stimulus[rows[heads]]], raters]))

    keep = number[attempt] > 0
    if mode == "btrace":
        keep &= real
    else:
        if mode == "gtrace":
            value[opening] = np.nan
        value[closing] = value[np.flatnonzero(closing) - 1]
        keep[:-1] &= begins[1:] | (np.diff(time) > 0)
    if not keep.any():
        raise refusal(grid.path, "holds only attempts that were opened and left.")
    tidy = {
        "stimulus": stimuli[stimulus[rows[keep]]],
        "rater": raters[attempt[keep]],
        "time": time[keep],
        "value": grid.dialect.emptied(value[keep]),
    }
    kind = "events" if mode == "btrace" else "traces"
    return described(pd.DataFrame(tidy, index=table.index[rows[keep]]), "pagan", kind, grid.dialect)


def _rater_column(table: pd.DataFrame) -> str:
    try:
        external, names = label_codes(column(table, "ExternalPID"))
    except InputError:  # the column is absent, or not filled in
        return "Participant"
    person, people = label_codes(column(table, "Participant"))
    paired = len(names) == len(people) == combine_codes(person, external).max() + 1
    unset = {"undefined", "null", "unknown"} & set(map(fold, names))
    return "ExternalPID" if paired and not unset else "Participant"


def _stimuli(table: pd.DataFrame) -> tuple[Ints, pd.Index]:
    """Name each video. Two entries of a project stay apart, even if their files are named alike."""
    name, names = label_codes(column(table, "OriginalName"))
    entry, entries = label_codes(column(table, "DatabaseName"))
    pair, pairs = pd.factorize(name * len(entries) + entry)
    videos = pd.DataFrame(
        {"full": names[pairs // len(entries)].astype(str), "entry": entries[pairs % len(entries)]}
    )
    labels = pd.Series([_DURATION.sub("", full) for full in videos["full"]])
    shared = videos.groupby(labels)["entry"].transform("nunique") > 1
    if shared.any():
        # In "Take - 1" and "Take - 2" the number is part of the name.
        numbered = ~(videos["full"].duplicated(keep=False) | videos["entry"].duplicated(keep=False))
        labels = labels.mask(shared, labels + " (" + videos["entry"].astype(str) + ")")
        labels = labels.mask(shared & numbered, videos["full"])
        warn(f"Entries that share a name stay apart: {preview(labels[shared].unique())}.")
    codes, stimuli = pd.factorize(labels, sort=True)
    return codes[pair], stimuli


def _split_attempts(session: Ints, time: Floats, value: Floats) -> tuple[Ints, Bools]:
    """Number the attempts among rows in the order they were sent, and mark the closing rows."""
    begins = np.diff(session, prepend=-1) != 0
    begins[1:] |= (time[1:] == 0) & (value[1:] == 0) & (time[:-1] > 1000 * _END_TOLERANCE)
    attempt = np.cumsum(begins) - 1
    reach = np.maximum.reduceat(time, np.flatnonzero(begins))[attempt]
    # A real row may share the closing row's millisecond, and come after it in the file.
    near_end = np.append(begins[1:], True) | (time == reach)
    closing = np.flatnonzero(near_end & ~begins & np.isin(value, _CLOSING_VALUES))
    marked = np.zeros(len(time), dtype=bool)
    marked[closing[np.diff(attempt[closing], append=-1) != 0]] = True
    # Sorted by time, a closing row needs a row before it to take its value from.
    earliest = np.minimum.reduceat(np.where(marked, np.inf, time), np.flatnonzero(begins))
    return attempt, marked & (time >= earliest[attempt])


def _check_mode(mode: str | None, values: Floats, rows: pd.Index, path: FilePath) -> str:
    is_event = np.abs(values) == 1
    if mode == "btrace" and not is_event.all():
        raise InputError(
            f"BTrace writes only +1 and -1, but '{path}' has {values[~is_event][0]:g} in row "
            f"{rows[~is_event][0]}. Leave out {keyword('mode')}, or name the right one.",
            path=path,
        )
    if mode is None and len(values) > 1 and is_event.all():
        warn(
            f"Every value in {quoted_name(path)} is +1 or -1, so it was read as BTrace events, for "
            f"from_changes. If it is a trace, give {keyword('mode', 'ranktrace')}."
        )
        assume("mode", "BTrace")
        return "btrace"
    assume("mode", f"{mode}, as given" if mode else "RankTrace")
    return mode or "ranktrace"


def _number_attempts(log: pd.DataFrame, attempts: str) -> Ints:
    """Number each person's kept attempts at a video from 1, and give the others 0."""
    kept = log[log["moved"] | (log["reach"] > _END_TOLERANCE)].sort_values("began", kind="stable")
    if attempts != "all":
        kept = kept[kept["moved"] == kept.groupby("trace")["moved"].transform("max")]
        furthest = kept.groupby("trace")["reach"].transform("max")
        kept = kept[kept["reach"] >= furthest - _END_TOLERANCE].drop_duplicates(
            "trace", keep=attempts
        )
    number = np.zeros(len(log), dtype=np.int64)
    number[kept.index] = kept.groupby("trace").cumcount() + 1
    return number


def _report(log: pd.DataFrame, number: Ints, owners: pd.MultiIndex) -> None:
    moved = log["moved"].to_numpy()
    if (repeats := (number == 0) & moved).any():
        warn(
            f"Left out {counted(int(repeats.sum()), 'attempt')} at a video that the same person "
            f"annotated again: {preview(owners[repeats], limit=3)}. "
            f"{keyword('attempts', 'all')} keeps them."
        )
    if (opened := (number == 0) & ~moved).any():
        warn(f"Left out {counted(int(opened.sum()), 'attempt')} with no input from the rater.")
    if (idle := (number > 0) & ~moved).any():
        warn(
            f"The rater gave no input throughout {counted(int(idle.sum()), 'video')}: "
            f"{preview(owners[idle], limit=3)}."
        )
