"""From all of a study's recordings to one table of features."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ordinal_affect.core.arrays import Ints
from ordinal_affect.core.columns import column_names, has_column, is_quality
from ordinal_affect.core.errors import InputError, preview, warn
from ordinal_affect.core.files import FilePath
from ordinal_affect.core.formats import listing
from ordinal_affect.core.parallel import run_jobs
from ordinal_affect.core.reading import assume, note
from ordinal_affect.core.roles.labels import label_codes
from ordinal_affect.features.events import event_contrasts, event_windows
from ordinal_affect.features.study import StudyFeatures, failure_note
from ordinal_affect.features.window_tables import check_one_clock, check_sliding, split_windows
from ordinal_affect.preferences.container import Preferences
from ordinal_affect.studies.features import cache as stored
from ordinal_affect.studies.features.job import Job, Outcome, failure, run, shared_rest
from ordinal_affect.studies.features.plan import assign_windows, list_recordings, placed_bins

_READING = ("time", "time_unit", "rate", "signals", "kinds", "face", "decimal", "encoding")


def measure_study(recordings: pd.DataFrame, options: Any) -> StudyFeatures:
    """Measure the recordings of a manifest. The tables among the `options` have been read."""
    window, step, windows = options.window, options.step, options.windows
    onsets, events, statistics = options.onsets, options.events, options.statistics or False
    before, during, after = options.before, options.during, options.after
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
    reading = {name: getattr(options, name) for name in _READING}
    reading["signals"] = column_names(options.signals) or None
    statistics = statistics == "all" or statistics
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
    outcomes, reused = _work(jobs, keys, options.cache, options.given("n_jobs scheduler"))
    names = [" ".join(map(str, row)) for row in keys.itertuples(index=False)]
    _report(outcomes, names)
    for path, outcome in zip(paths, outcomes, strict=True):
        if outcome.error:
            warn(failure_note(path.name, outcome.error))

    good = [at for at, outcome in enumerate(outcomes) if not outcome.error]
    features = _joined(keys, {at: outcomes[at].features for at in good}, labels, rows)
    fared = keys.assign(
        file=[path.name for path in paths],
        status=np.select(
            [[bool(one.error) for one in outcomes], reused], ["failed", "reused"], "done"
        ),
        n_windows=[len(outcome.features) for outcome in outcomes],
        error=[outcome.error for outcome in outcomes],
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
            outcomes[at] = failure(InputError("No window is given for it."), job.path)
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


def _report(outcomes: list[Outcome], names: list[str]) -> None:
    """Pass on each distinct warning, note and assumption once."""
    errors = [
        f"{name}: {one.error}" for name, one in zip(names, outcomes, strict=True) if one.error
    ]
    if len(errors) == len(outcomes):
        raise InputError(errors[0] if len(errors) == 1 else f"Every recording failed. {errors[0]}")
    for say, field in ((warn, "warnings"), (note, "notes")):
        said: dict[str, list[str]] = {}
        for name, outcome in zip(names, outcomes, strict=True):
            for message in getattr(outcome, field):
                said.setdefault(message, []).append(name)
        for message, who in said.items():
            say(f"{preview(who)}: {message}")
    for what in dict.fromkeys(what for one in outcomes for what in one.assumed):
        assume(what, listing(dict.fromkeys(o.assumed[what] for o in outcomes if what in o.assumed)))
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
