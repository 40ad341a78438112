"""Telling a recording's format, and finding the recordings in a study's folder."""

import zipfile
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path

from ordinal_affect.core.errors import InputError, preview
from ordinal_affect.core.files import FilePath
from ordinal_affect.core.reading import recorded
from ordinal_affect.core.recording import Recording
from ordinal_affect.io.dialect import Dialect
from ordinal_affect.io.recordings.channels import select_channels
from ordinal_affect.io.recordings.e4 import read_e4, sensor_of
from ordinal_affect.io.recordings.faces import (
    face_recording,
    has_action_units,
    read_without_landmarks,
)
from ordinal_affect.io.recordings.signal_table import table_recording
from ordinal_affect.io.sources import is_hidden, refusal

SUFFIXES = (".csv", ".tsv", ".gz", ".zip", ".edf", ".xlsx", ".parquet")


@recorded
def read_recording(
    path: FilePath,
    *,
    time: Hashable | None = None,
    time_unit: str | None = None,
    rate: float | None = None,
    signals: str | Sequence[str] | None = None,
    kinds: Mapping[str, str] | None = None,
    face: int | str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Recording:
    """Read an E4 folder or zip, an EDF file, a face tracker's output or a table of signals.

    The keywords are those of `read_signals`, `read_edf` and `read_faces`. Each format takes
    the ones that apply to it, so one set serves a study that mixes formats.
    """
    file = Path(path).expanduser()
    if file.is_dir() or _is_e4_zip(file):
        return _only(read_e4(file), signals)
    if file.suffix.lower() == ".edf":
        from ordinal_affect.io.recordings.edf import read_edf

        return read_edf(file, signals=signals, kinds=kinds)
    table = read_without_landmarks(file, Dialect(decimal=decimal, encoding=encoding))
    if has_action_units(table):
        return _only(face_recording(table, file, rate, face), signals)
    return table_recording(table, file, time, time_unit, rate, signals, kinds)


def _only(recording: Recording, signals: str | Sequence[str] | None) -> Recording:
    if signals is None:
        return recording
    kept = {name: recording[name] for name in select_channels(list(recording), signals)}
    return Recording(
        kept, start_time=recording.start_time, events=recording.events, name=recording.name
    )


def _is_e4_zip(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(map(sensor_of, archive.namelist()))
    except (OSError, zipfile.BadZipFile):  # the table reader words what is wrong with the file
        return False


def session_files(path: Path) -> list[Path]:
    """List the files that reading a recording opens."""
    if path.is_dir():
        return sorted(file for file in path.iterdir() if sensor_of(file.name))
    return [path]


def find_recordings(path: FilePath) -> list[Path]:
    """List the recordings in a folder, or give the one that `path` is."""
    folder = Path(path).expanduser()
    if not folder.exists():
        raise InputError(f"There is no file or folder '{path}'. Check its name.", path=path)
    if not folder.is_dir() or session_files(folder):
        return [folder]
    found = [
        entry
        for entry in sorted(folder.iterdir())
        if not is_hidden(entry.name) and entry.name != "__MACOSX"
        if entry.is_dir() or entry.suffix.lower() in SUFFIXES
    ]
    if not found:
        raise refusal(
            path,
            f"holds no recordings: no folder, and no file that ends in "
            f"{preview(SUFFIXES, limit=9)}.",
        )
    return found
