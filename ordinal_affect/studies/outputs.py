"""The files that an analysis writes: their names, checked before the work, and their reports."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ordinal_affect.core.errors import InputError, preview
from ordinal_affect.core.files import protect_inputs
from ordinal_affect.core.result import Result
from ordinal_affect.reporting.provenance import files_in

PAGES = (".html", ".htm")


def is_page(path: Path | None) -> bool:
    """Tell whether a name is a report's."""
    return path is not None and path.suffix.lower() in PAGES


def check_output(
    name: str, path: Path, endings: tuple[str, ...] | None, inputs: Iterable[Path]
) -> None:
    """Refuse an output that cannot or must not be written. `endings` is None for a folder."""
    try:
        twin = [path.with_suffix(".json")] if is_page(path) else []
        protect_inputs([path, *twin], [file for each in inputs for file in files_in(each)])
        if endings and not path.name.lower().endswith(endings):
            raise InputError(f"The name '{path}' must end in {preview(endings, limit=10)}.")
        nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
        wants_folder = endings is None or nearest != path
        if nearest.is_dir() != wants_folder:
            found = "file" if wants_folder else "folder"
            raise InputError(f"'{nearest}' is a {found}. Choose another name.")
    except InputError as error:
        raise error.amended(setting=name) from None


def of_group(path: Path, group: Any) -> Path:
    """Name the file of one group's output.

    >>> of_group(Path("arousal.csv.gz"), "A/B, 2").name
    'arousal-A_B_2.csv.gz'
    """
    start, dot, endings = path.name.partition(".")
    word = re.sub(r"[^\w-]+", "_", str(group))
    return path.with_name(f"{start}-{word}{dot}{endings}")


def write_report(
    path: Path, title: str, parts: Mapping[str, Result], tables: Path | None = None, **record: Any
) -> None:
    """Write a report of some results. `record` holds the keywords of `Report`."""
    from ordinal_affect.reporting.report import Report

    report = Report(title, **record)
    for heading, result in parts.items():
        report.add(result, heading or None)
    report.save(path, tables=tables)
