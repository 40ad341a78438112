"""The files that a study names, opened, and the columns that it names, found."""

import inspect
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from ordinal_affect import io
from ordinal_affect.core.columns import column_names, find_column, fold, has_column
from ordinal_affect.core.errors import InputError, preview
from ordinal_affect.io.annotations.tidy import described
from ordinal_affect.studies.run.mistakes import Mistakes, suggestion
from ordinal_affect.studies.run.schema import AnnotationKeys, FeatureKeys, Study, TableKeys

# The keys of [reliability] and [preferences] that name columns of the annotations.
_COLUMN_KEYS = (
    "item rater value stimulus time winner loser weight tie side first second choice occasion "
    "order cluster groups within classes ranking rank options best worst"
)


@dataclass
class Inputs:
    """What could be opened. `recordings` has `subject`, any further keys, and `path`."""

    files: list[Path] = field(default_factory=list)
    annotations: pd.DataFrame | None = None
    table: pd.DataFrame | None = None
    onsets: pd.DataFrame | None = None
    recordings: pd.DataFrame | None = None


def open_inputs(study: Study, mistakes: Mistakes) -> Inputs:
    """Read the tables and list the recordings."""
    inputs = Inputs()
    if study.annotations is not None and study.annotations.path is not None:
        with mistakes.under("annotations.path"):
            inputs.files.append(_existing(study.annotations.path))
            inputs.annotations = _read_annotations(study.annotations, mistakes)
    keys = study.features
    if keys is None:
        inputs.table = inputs.annotations
    elif study.extracts:
        _open_recordings(keys, inputs, mistakes)
    elif keys.path is not None:
        with mistakes.under("features.path"):
            inputs.files.append(_existing(keys.path))
            reading = {
                name: v for name, v in keys.given().items() if name in TableKeys.model_fields
            }
            inputs.table = io.read_table(**reading)
    return inputs


def _existing(path: Path) -> Path:
    if not path.exists():
        beside = [each.name for each in path.parent.glob("*")]
        raise InputError(
            f"There is no file or folder '{path}'.{suggestion(path.name, beside)} "
            "A path starts from the study file's folder."
        )
    return path


def _read_annotations(keys: AnnotationKeys, mistakes: Mistakes) -> pd.DataFrame | None:
    """Let the file tell its format, unless a key needs one format's own reader."""
    settings = keys.given("format")
    if not keys.given("path", "format", "sheet"):
        return io.read_annotations(**settings, format=keys.format)
    name = keys.format or "table"
    reader = getattr(io, "read_trace_folder" if name == "folder" else f"read_{name}")
    if foreign := [key for key in settings if key not in inspect.signature(reader).parameters]:
        remedy = "Leave it out." if keys.format else "Name the tool as annotations.format."
        for key in foreign:
            mistakes.add(f"annotations.{key}", f"The format {name!r} does not take it. {remedy}")
        return None
    table = reader(**settings)
    return described(table, "table", "table") if name == "table" else table


def _open_recordings(keys: FeatureKeys, inputs: Inputs, mistakes: Mistakes) -> None:
    from ordinal_affect.studies.extraction.files import list_study

    if keys.onsets is not None:
        with mistakes.under("features.onsets"):
            inputs.files.append(_existing(keys.onsets))
            inputs.onsets = io.read_table(keys.onsets)
    with mistakes.under("features.recordings" if keys.recordings else "features.manifest"):
        if keys.recordings is not None:
            recordings = list_study([_existing(keys.recordings)], None, inputs.files)
        else:
            assert keys.manifest is not None
            inputs.files.append(_existing(keys.manifest))
            recordings = list_study([], keys.manifest, [])
        if absent := [str(path) for path in recordings["path"] if not path.exists()]:
            raise InputError(f"There is no recording {preview(absent)}. Check the paths.")
        if recordings.empty:
            raise InputError("The folder holds no recording beside the study's own tables.")
        inputs.recordings = recordings.reset_index(drop=True)
        inputs.files += recordings["path"].tolist()


def check_columns(study: Study, inputs: Inputs, mistakes: Mistakes) -> None:
    """Look for every column that a key names."""
    for section in ("reliability", "preferences"):
        keys = getattr(study, section)
        if keys is not None and inputs.annotations is not None:
            named = {key: v for key, v in keys.given().items() if key in _COLUMN_KEYS.split()}
            # In a wide table, these keys name parts of headers or label the result.
            if keys.raters is None:
                _find(inputs.annotations, section, named, mistakes)
    if study.compare is None:
        return
    given = study.compare.given()
    named = {key: given.get(key) for key in ("target", "within", "stimulus", "time", "on")}
    if study.extracts:
        if study.preferences is None and inputs.annotations is not None:
            # A manifest's keys, such as the session, describe the windows too.
            known = [] if inputs.recordings is None else inputs.recordings.columns.drop("path")
            extra = [name for name in known if not has_column(inputs.annotations, name)]
            table = pd.DataFrame(columns=[*inputs.annotations, *extra])
            _find(table, "compare", named, mistakes)
    elif inputs.table is not None:
        optional = study.preferences is not None and study.context is None
        named["subject"] = given.get("subject", None if optional else "subject")
        _find(inputs.table, "compare", named, mistakes)
        if study.context is not None:
            _find(inputs.table, "context", study.context.given("span", "centered"), mistakes)
        with mistakes.under("compare.features"):
            feature_columns(inputs.table, study.compare.features, named.values())


def _find(table: pd.DataFrame, section: str, named: Mapping[str, Any], mistakes: Mistakes) -> None:
    for key, names in named.items():
        with mistakes.under(f"{section}.{key}"):
            for name in column_names(names):
                find_column(table, name)


def feature_columns(table: pd.DataFrame, wanted: Any, labels: Iterable[Any]) -> list[Hashable]:
    """Find the features, as `compare` would. No pattern selects one of the `labels`."""
    from ordinal_affect.evaluation.compare.design import match_features

    taken = {fold(name) for names in labels for name in column_names(names)}
    return match_features(table, wanted, [name for name in table if fold(name) in taken])
