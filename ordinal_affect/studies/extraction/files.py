"""A study given as files, with its table and its quality report written as files."""

import warnings
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

import pandas as pd

from ordinal_affect.core.errors import InputError, OrdinalAffectWarning, preview
from ordinal_affect.core.files import protect_inputs
from ordinal_affect.features.quality import signal_quality
from ordinal_affect.features.study import StudyFeatures
from ordinal_affect.io.recordings.formats import read_recording, session_files
from ordinal_affect.io.tables import read_table
from ordinal_affect.io.writing import SUFFIXES, write_table
from ordinal_affect.preferences.container import Preferences, load_preferences
from ordinal_affect.studies.extraction.plan import list_recordings
from ordinal_affect.studies.features import extract_study

# Starting a process costs about as much as measuring this many bytes of recordings.
PARALLEL_FROM_BYTES = 100_000_000


def extract_files(
    recordings: list[Path],
    manifest: Path | None,
    tables: dict[str, Path | None],
    *,
    output: Path | None,
    report: Path | None,
    cache: Path | None,
    n_jobs: int | None,
    **settings: Any,
) -> StudyFeatures:
    """Run `extract_study` with its `tables` read from files, and write what was asked for."""
    if output is not None and not output.name.lower().endswith(SUFFIXES):
        raise InputError(f"The name '{output}' must end in one of {preview(SUFFIXES, limit=9)}.")
    if report is not None and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The name of the report, '{report}', must end in .html.")
    named = [path for path in tables.values() if path is not None]
    own_cache = output and output.with_name(f".{output.name}.cache")
    # An output that has its cache beside it is ours from an earlier run, and no recording.
    earlier = [output] if output and own_cache and own_cache.is_dir() else []
    study = list_study(recordings, manifest, named + earlier)
    files = [file for path in study["path"] for file in session_files(path)]
    twin = report and report.with_suffix(".json")
    protect_inputs([output, report, twin], [manifest, *named, *files])
    if n_jobs is None and sum(f.stat().st_size for f in files if f.exists()) > PARALLEL_FROM_BYTES:
        n_jobs = -1
    settings |= {name: _read(name, path) for name, path in tables.items() if path is not None}
    result = extract_study(study, cache=cache or own_cache, n_jobs=n_jobs, **settings)
    if output is not None:
        write_table(result.features, output)
    if report is not None:
        _write_report(result, list(study["path"]), report)
    return result


def _read(role: str, path: Path) -> pd.DataFrame | Preferences:
    """Read a table or, for the windows, whatever `convert` wrote as a preference file."""
    is_preferences = not path.name.lower().endswith((*SUFFIXES, ".zip")) and is_zipfile(path)
    return load_preferences(path) if role == "windows" and is_preferences else read_table(path)


def list_study(recordings: list[Path], manifest: Path | None, tables: list[Path]) -> pd.DataFrame:
    """Give the manifest of the named recordings, without the study's other `tables`."""
    if bool(recordings) == (manifest is not None):
        raise InputError("Name the recordings, or a table of them as --manifest, but not both.")
    if manifest is None:
        keys, paths = list_recordings(recordings)
        # The table of windows or onsets may well lie in the folder of recordings.
        own = {path.resolve() for path in tables}
        return keys.assign(path=paths)[[path.resolve() not in own for path in paths]]
    keys, paths = list_recordings(read_table(manifest))
    return keys.assign(path=[manifest.parent / path for path in paths])


def _write_report(result: StudyFeatures, paths: list[Path], report: Path) -> None:
    """Draw the signals of a single recording; for a study, draw where they can be used."""
    from ordinal_affect.reporting.report import Report

    settings, reading = result.settings, result.settings["reading"]
    given = {name: value for name, value in reading.items() if value is not None}
    if len(paths) > 1:
        Report("Signal quality", settings=given).add(result).save(report)
        return
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", OrdinalAffectWarning)  # each has been shown already
        recording = read_recording(paths[0], **reading)
    sliding = {"window": min(settings["window"], recording.end - recording.start)}
    quality = signal_quality(recording, **sliding, step=settings["step"])
    Report(f"Signal quality of {recording.name}", settings=sliding | given).add(quality).save(
        report
    )
