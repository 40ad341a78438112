"""A study's recordings as files, with its table and its quality report written as files."""

from pathlib import Path
from typing import Any

import pandas as pd

from ordinal_affect.core.conduct import keyword
from ordinal_affect.core.errors import InputError, unspoken
from ordinal_affect.core.reading import note_file, recording
from ordinal_affect.core.result import Result
from ordinal_affect.features.quality import signal_quality
from ordinal_affect.features.study import StudyFeatures
from ordinal_affect.io.recordings.formats import read_recording, session_files
from ordinal_affect.io.writing import SUFFIXES
from ordinal_affect.preferences.container import load_preferences
from ordinal_affect.studies.analysis import Analysis, takes
from ordinal_affect.studies.features.options import FeatureOptions
from ordinal_affect.studies.features.plan import Recordings, list_recordings
from ordinal_affect.studies.features.study import measure_study
from ordinal_affect.studies.outputs import write_report
from ordinal_affect.studies.selection import select_rows
from ordinal_affect.studies.sources import is_preference_file, read_beside

# Starting a process costs about as much as measuring this many bytes of recordings.
PARALLEL_FROM_BYTES = 100_000_000


@takes(FeatureOptions)
def extract_study(recordings: Recordings | None = None, **options: Any) -> StudyFeatures:
    """Extract the features of every recording in a study.

    Each process holds one recording at a time. A recording that cannot be read is named in a
    warning and in the result, and the others are kept.

    Parameters
    ----------
    recordings : path, list of paths, dict or DataFrame
        A folder of recordings, each named after its subject; their paths; a dict from subject
        to path; or a manifest with `subject`, `path` and any further keys, such as `session`.
    **options
        Those of `ordinal-affect features`. `windows`, `onsets` and `events` may be tables or their
        paths. A recording gets the windows that agree with it in `subject` and the manifest's
        other keys. Preferences from traces give their items as windows, and need `onsets`.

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
    return Features(FeatureOptions.checked(options)).run(recordings)[0]


class Features(Analysis[FeatureOptions]):
    """Measuring each recording, in parallel and from a cache."""

    endings = SUFFIXES

    def run(self, source: Any) -> tuple[Any, list[Path]]:
        with recording():
            study = self.manifest(source)
            files = [file for path in study["path"] for file in session_files(path)]
            self.check_outputs([*files, *self.options.files()])
            result = self.compute([study])
        return result, self.write(result, list(study["path"]))

    def write(self, result: Any, inputs: list[Path]) -> list[Path]:
        options, written = self.options, []
        if options.output is not None:
            self.save(result, options.output)
            written.append(options.output)
        if options.report is not None:
            _write_quality(result, inputs, options.report)
            written.append(options.report)
        return written

    def manifest(self, source: Any, others: list[Path] | None = None) -> pd.DataFrame:
        """List the recordings with their keys, without the study's tables and `others`."""
        options: Any = self.options
        named = source is not None and not (isinstance(source, list | tuple) and not source)
        if named == (options.manifest is not None):
            raise InputError(
                f"Name the recordings, or a table of them as {keyword('manifest')}, but not both."
            )
        keys, paths = list_recordings(source if named else read_beside(options.manifest, options))
        if isinstance(options.manifest, Path):
            paths = [options.manifest.parent / path for path in paths]
        # An output that has its cache beside it is ours from an earlier run, and no recording.
        earlier = [options.output] if options.output and self._own_cache().is_dir() else []
        own = {path.resolve() for path in (*options.files(), *earlier, *(others or ()))}
        study = keys.assign(path=paths)[[path.resolve() not in own for path in paths]]
        if study.empty:
            raise InputError("The folder holds no recording beside the study's own tables.")
        study = select_rows(study, options.where, "recording") if options.where else study
        for path in study["path"]:
            note_file(path)
        return study.reset_index(drop=True)

    def _own_cache(self) -> Path:
        return self.options.output.with_name(f".{self.options.output.name}.cache")

    def read(self, parts: list[Any], **reader: Any) -> Any:
        return parts[0]

    def answer(self, table: Any) -> Result:
        return self.analyse(table, self.options)

    def analyse(self, table: pd.DataFrame, options: FeatureOptions) -> Result:
        changes = {
            name: load_preferences(source)
            if isinstance(source, Path) and name == "windows" and is_preference_file(source)
            else read_beside(source, options)
            for name, source in options.given("windows onsets events").items()
        }
        if options.cache is None and options.output is not None:
            changes["cache"] = self._own_cache()
        files = [file for path in table["path"] for file in session_files(path) if file.exists()]
        if options.n_jobs is None and sum(f.stat().st_size for f in files) > PARALLEL_FROM_BYTES:
            changes["n_jobs"] = -1
        return measure_study(table, options.but(**changes))


def _write_quality(result: StudyFeatures, paths: list[Path], report: Path) -> None:
    """Draw the signals of a single recording; for a study, draw where they can be used."""
    settings, reading = result.settings, result.settings["reading"]
    given = {name: value for name, value in reading.items() if value is not None}
    if len(paths) > 1:
        write_report(report, "Signal quality", {"": result}, settings=given)
        return
    with unspoken():  # each warning has been shown already
        signals = read_recording(paths[0], **reading)
    sliding = {"window": min(settings["window"], signals.end - signals.start)}
    parts = {"": signal_quality(signals, **sliding, step=settings["step"])}
    title = f"Signal quality of {signals.name}"
    write_report(report, title, parts, settings=sliding | given, reading=result.reading)
