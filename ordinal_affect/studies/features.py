"""From all of a study's recordings to one table of features."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ordinal_affect.core.arrays import Ints
from ordinal_affect.core.columns import column_names, has_column, is_quality
from ordinal_affect.core.errors import InputError, counted, preview, warn
from ordinal_affect.core.files import FilePath
from ordinal_affect.core.parallel import run_jobs
from ordinal_affect.core.roles.labels import label_codes
from ordinal_affect.features.events import event_contrasts, event_windows
from ordinal_affect.features.study import StudyFeatures
from ordinal_affect.features.window_tables import check_one_clock, check_sliding, split_windows
from ordinal_affect.preferences.container import Preferences
from ordinal_affect.studies.extraction import cache as stored
from ordinal_affect.studies.extraction.job import Job, Outcome, failure, run, shared_rest
from ordinal_affect.studies.extraction.plan import (
    Recordings,
    assign_windows,
    list_recordings,
    placed_bins,
)


def extract_study(
    recordings: Recordings,
    *,
    window: float = 60.0,
    step: float | None = None,
    windows: pd.DataFrame | Preferences | None = None,
    onsets: pd.DataFrame | None = None,
    events: pd.DataFrame | None = None,
    before: float | None = None,
    during: float | None = None,
    after: float | None = None,
    signals: str | Sequence[str] | None = None,
    statistics: str | Sequence[str] | bool = False,
    time: Hashable | None = None,
    time_unit: str | None = None,
    rate: float | None = None,
    kinds: Mapping[str, str] | None = None,
    face: int | str | None = None,
    cache: FilePath | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
) -> StudyFeatures:
    """Extract the features of every recording in a study.

    Each process holds one recording at a time. A recording that cannot be read is named in a
    warning and in the result, and the others are kept.

    Parameters
    ----------
    recordings : path, list of paths, dict or DataFrame
        A folder of recordings, each named after its subject; their paths; a dict from subject
        to path; or a manifest with `subject`, `path` and any further keys, such as `session`.
    window, step : float
        Sliding windows, as in `extract_features`.
    windows : DataFrame or Preferences, optional
        `start`, `end` and any keys. A recording gets the rows that agree with it in `subject`
        and the manifest's other keys, as far as the table has them. Preferences from traces give
        their items, and need `onsets`.
    onsets : DataFrame, optional
        `subject`, `stimulus` and `onset`. With it, `windows` are annotation bins in their
        stimulus's seconds, placed by `onset_windows`.
    events : DataFrame, optional
        `time`, or `start` and `end`, and any keys. By default the recordings' own marks.
    before, during, after : float, optional
        Give one row per event, as `event_windows` and `event_contrasts` make it.
    signals, statistics
        As in `extract_features`.
    time, time_unit, rate, kinds, face
        As in `read_recording`.
    cache : path, optional
        A folder for finished work. A rerun skips each recording whose content, windows and
        settings are the same, under the same code.
    n_jobs : int, optional
        The number of processes: one by default, -1 for every core.
    scheduler : str, optional
        The address of a Dask scheduler. Its workers must see the files under the same paths.

    Returns
    -------
    StudyFeatures
        The table is its `features`.

    Examples
    --------
    >>> folder = getfixture("tmp_path")
    >>> _ = (folder / "S1.csv").write_text("time,temp\\n0,30\\n1,31\\n2,33\\n3,35\\n")
    >>> extract_study(folder, window=2).features[["subject", "start", "temp_mean"]]
      subject  start  temp_mean
    0      S1    0.0       30.5
    1      S1    2.0       34.0
    """
    keys, paths = list_recordings(recordings)
    parts: dict[str, Any] = {}
    if events is not None or (before, during, after) != (None, None, None):
        if windows is not None or onsets is not None:
            raise InputError("Events and a table of windows cannot be combined. Give one of them.")
        parts = {"before": before or 0, "during": during, "after": after or 0}
        # With no table of events, an event at time 0 has the lengths checked before any work.
        laid = event_windows([0.0] if events is None else events, **parts)
        windows = None if events is None else laid
    if onsets is not None:
        if windows is None:
            raise InputError("onsets place annotation bins, so give those bins as windows.")
        windows = placed_bins(windows, onsets, keys)
    elif isinstance(windows, Preferences):
        raise InputError(
            "The windows of preferences count seconds from the start of each stimulus. Give "
            "onsets, a table of subject, stimulus and onset, to place them in the recordings."
        )
    check_sliding(window, step, sliding=windows is None and not parts)
    reading = {
        "time": time,
        "time_unit": time_unit,
        "rate": rate,
        "signals": None if signals is None else column_names(signals),
        "kinds": kinds and dict(kinds),
        "face": face,
    }
    settings = {
        "window": window,
        "step": step,
        "parts": parts,
        "statistics": statistics if isinstance(statistics, bool) else column_names(statistics),
        "reading": reading,
    }

    jobs = [Job(path.absolute(), None, settings) for path in paths]
    labels, rows = None, []
    if windows is not None:
        assert not isinstance(windows, Preferences)
        labels, bounds = split_windows(windows)
        rows = assign_windows(windows, keys)
        for own in rows:
            check_one_clock(windows.iloc[own])
        jobs = [
            replace(
                job, windows=pd.DataFrame({"start": bounds.starts[own], "end": bounds.ends[own]})
            )
            for job, own in zip(jobs, rows, strict=True)
        ]
    outcomes, reused = _work(jobs, keys, cache, {"n_jobs": n_jobs, "scheduler": scheduler})
    names = [" ".join(map(str, row)) for row in keys.itertuples(index=False)]
    _report(outcomes, names)

    good = [at for at, outcome in enumerate(outcomes) if not outcome.error]
    features = _joined(keys, {at: outcomes[at].features for at in good}, labels, rows)
    fared = keys.assign(
        file=[path.name for path in paths],
        status=np.select(
            [[bool(one.error) for one in outcomes], reused], ["failed", "reused"], "done"
        ),
        n_windows=[len(outcome.features) for outcome in outcomes],
        error=[
            _without_folder(one.error, job.path) for one, job in zip(outcomes, jobs, strict=True)
        ],
    )
    quality = pd.DataFrame(
        {"recording": names[at]} | row for at in good for row in outcomes[at].quality
    )
    return StudyFeatures(
        event_contrasts(features) if parts else features,
        fared,
        quality.set_index(["recording", "signal"]),
        settings,
    )


def _work(
    jobs: list[Job], keys: pd.DataFrame, cache: FilePath | None, where: dict[str, Any]
) -> tuple[list[Outcome], list[bool]]:
    """Do the jobs that the cache does not hold, storing each as it finishes."""
    person = label_codes(keys["subject"])[0]
    fellows = pd.Series(person).groupby(person).indices
    outcomes: dict[int, Outcome] = {}
    if cache is not None:
        contents = [stored.content_digest(job.path) for job in jobs]
        # A face's resting level comes from all of that person's recordings.
        digests = [
            stored.job_digest(job, [contents[one] for one in (at, *fellows[person[at]])])
            for at, job in enumerate(jobs)
        ]
        entries = [
            stored.entry_path(Path(cache).expanduser(), job, list(row))
            for job, row in zip(jobs, keys.itertuples(index=False), strict=True)
        ]
        found = map(stored.load, entries, digests)
        outcomes = {at: outcome for at, outcome in enumerate(found) if outcome is not None}
    reused = [at in outcomes for at in range(len(jobs))]
    for at, job in enumerate(jobs):
        if job.windows is not None and job.windows.empty:
            outcomes[at] = failure(InputError("No window is given for it."))
    pending = [at for at in range(len(jobs)) if at not in outcomes]

    people = [who for who in np.unique(person[pending]) if len(fellows[who]) > 1]
    groups = [[jobs[at] for at in fellows[who]] for who in people]
    rests = run_jobs(shared_rest, groups, description="Resting levels", **where)
    resting = {people[position]: levels for position, levels in rests}
    todo = [replace(jobs[at], resting=resting.get(person[at])) for at in pending]
    for position, outcome in run_jobs(run, todo, description="Recordings", **where):
        outcomes[at := pending[position]] = outcome
        # A file that changed while it was read is not the one that the digest speaks of.
        keep = cache is not None and not outcome.error
        if keep and stored.content_digest(jobs[at].path) == contents[at] != "":
            stored.store(entries[at], digests[at], outcome)
    return [outcomes[at] for at in range(len(jobs))], reused


def _without_folder(message: str, path: Path) -> str:
    """Keep the user's folders out of a result, which may go into a report."""
    return message.replace(str(path), path.name)


def _report(outcomes: list[Outcome], names: list[str]) -> None:
    """Pass on each distinct warning once, and name the failures."""
    errors = [
        f"{name}: {one.error}" for name, one in zip(names, outcomes, strict=True) if one.error
    ]
    if len(errors) == len(outcomes):
        raise InputError(errors[0] if len(errors) == 1 else f"Every recording failed. {errors[0]}")
    issued: dict[str, list[str]] = {}
    for name, outcome in zip(names, outcomes, strict=True):
        for message in outcome.warnings:
            issued.setdefault(message, []).append(name)
    for message, who in issued.items():
        warn(f"{preview(who)}: {message}")
    held = {
        name: {row["signal"] for row in one.quality}
        for name, one in zip(names, outcomes, strict=True)
        if not one.error
    }
    for signal in sorted(set.union(*held.values()) - set.intersection(*held.values()))[:10]:
        lacking = [name for name, own in held.items() if signal not in own]
        warn(
            f"There is no signal {signal!r} in {preview(lacking)}, so its columns are empty there."
        )
    if errors:
        warn(
            "\n  ".join([f"{counted(len(errors), 'recording')} failed and gave no rows:", *errors])
        )


def _joined(
    keys: pd.DataFrame,
    tables: dict[int, pd.DataFrame],
    labels: pd.DataFrame | None,
    rows: list[Ints],
) -> pd.DataFrame:
    """Stack the recordings' features, each beside its keys and its windows' labels."""
    features = pd.concat(tables.values(), ignore_index=True)
    features = features[sorted(features, key=is_quality)]
    own = keys.iloc[np.repeat(list(tables), [len(table) for table in tables.values()])]
    pieces, order = [own, features], None
    if labels is not None:
        used = np.concatenate([rows[at] for at in tables])
        own = own[[name for name in own if not has_column(labels, name)]]
        pieces = [own, labels.iloc[used], features.drop(columns=["start", "end"])]
        # If each window is one recording's, the table's order and index can be kept.
        order = np.argsort(used) if has_column(labels, "subject") else None
    table = pd.concat([piece.reset_index(drop=True) for piece in pieces], axis=1)
    if table.columns.has_duplicates:
        raise InputError(
            f"The columns {preview(table.columns[table.columns.duplicated()])} would come twice. "
            "Remove them from the manifest or the table of windows."
        )
    return table if order is None else table.iloc[order].set_axis(pieces[1].index[order])
