"""The work on one recording, wherever it runs."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from ordinal_affect.core.errors import InputError, unspoken
from ordinal_affect.core.recording import Recording
from ordinal_affect.features.events import event_windows
from ordinal_affect.features.extraction import feature_table
from ordinal_affect.features.kinds import Resting, measure_signals
from ordinal_affect.features.quality import summary_row
from ordinal_affect.features.signals.face import resting_levels
from ordinal_affect.features.signals.measurement import Measurement
from ordinal_affect.features.window_tables import place_windows
from ordinal_affect.io.recordings.formats import read_recording


@dataclass(frozen=True)
class Job:
    """A recording's file, the bounds of its windows, and the settings."""

    path: Path
    windows: pd.DataFrame | None
    settings: dict[str, Any]
    resting: Resting | None = None


@dataclass(frozen=True)
class Outcome:
    """A recording's features, or why it has none."""

    features: pd.DataFrame
    quality: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    assumed: dict[str, str] = field(default_factory=dict)
    error: str = ""


def failure(error: BaseException, path: Path) -> Outcome:
    """Word what went wrong with one recording, without the user's folders: it goes in a report."""
    text = str(error) if isinstance(error, InputError | OSError) else repr(error)
    return Outcome(pd.DataFrame(), error=text.replace(str(path), path.name))


def run(job: Job) -> Outcome:
    """Read and measure one recording. Whatever goes wrong with it spares the others."""
    with unspoken() as read:
        try:
            features, quality = _extract(job)
        except Exception as error:
            return failure(error, job.path)
    notes = [text for text in read.notes if text not in read.warned]
    return Outcome(features, quality, read.warned, notes, read.assumed)


def _extract(job: Job) -> tuple[pd.DataFrame, list[dict[str, Any]]]:
    settings, windows, quality = job.settings, job.windows, []
    recording = read_recording(job.path, **settings["reading"])
    if windows is None and settings["parts"]:
        if not len(recording.events):
            raise InputError("It marks no events. Give a table of them as events.")
        windows = event_windows(recording.events, **settings["parts"])
    keys, bounds = place_windows(recording, settings["window"], settings["step"], windows)

    def measured() -> Iterator[tuple[str, Measurement]]:
        choices = None, settings["statistics"], job.resting
        for name, measurement in measure_signals(recording, bounds, *choices):
            quality.append(summary_row(name, recording[name], measurement))
            yield name, measurement

    return feature_table(keys, measured()), quality


def shared_rest(jobs: list[Job]) -> Resting:
    """Find the resting face over one person's recordings. Each reports its own faults later."""

    def readable() -> Iterator[Recording]:
        for job in jobs:
            with suppress(Exception):
                if job.path.suffix.lower() != ".edf" and not job.path.is_dir():
                    yield read_recording(job.path, **job.settings["reading"])

    with unspoken():
        return resting_levels(readable())
