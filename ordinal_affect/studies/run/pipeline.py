"""Running a study file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ordinal_affect.core.errors import warn
from ordinal_affect.core.files import FilePath
from ordinal_affect.core.result import Result
from ordinal_affect.io.writing import write_table
from ordinal_affect.reporting.report import Report
from ordinal_affect.reporting.terminal import result_text
from ordinal_affect.studies.conversion import write_preferences
from ordinal_affect.studies.run.mistakes import Mistakes
from ordinal_affect.studies.run.noting import Noting, StudyWarnings
from ordinal_affect.studies.run.plan import Plan, plan_study

if TYPE_CHECKING:
    from ordinal_affect.evaluation.compare.result import Comparison
    from ordinal_affect.features.study import StudyFeatures
    from ordinal_affect.preferences.container import Preferences


@dataclass(frozen=True, eq=False)
class StudyRun:
    """What a study file gave. A part that the file does not ask for is None, or empty.

    Attributes
    ----------
    reliability : dict
        As `analyse_reliability` gives it.
    extraction : StudyFeatures or None
        Every window's features, beside its labels, and how each recording fared.
    preferences : Preferences or None
        What `[preferences]` made of the annotations.
    comparison : Comparison or None
    warnings : list of str
        What was left out or assumed on the way to the comparison, which has its own.
    files : list of Path
        What was written, the report first.
    """

    reliability: dict[str, Result]
    extraction: "StudyFeatures | None" = field(metadata={"json": False})
    preferences: "Preferences | None" = field(metadata={"json": False})
    comparison: "Comparison | None"
    warnings: list[str]
    files: list[Path]

    def __str__(self) -> str:
        parts = [result_text(self.reliability)]
        if self.extraction is not None:
            fared = self.extraction.recordings["status"].value_counts()
            parts.append(f"Recordings: {', '.join(f'{n} {word}' for word, n in fared.items())}.")
        if self.preferences is not None:
            parts.append(str(self.preferences.summary()))
        if self.comparison is not None:
            parts.append(str(self.comparison))
        return "\n\n".join(filter(None, parts))


def check_study(path: FilePath, *, output: FilePath | None = None) -> None:
    """Check a study file, its tables and their columns, and write nothing.

    Raises
    ------
    InputError
        One error, which names every mistake by its key.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "study.toml"
    >>> _ = path.write_text("version = 1\\n[reliability]\\nlevle = 'ordinal'")
    >>> check_study(path)
    Traceback (most recent call last):
    ordinal_affect.core.errors.InputError: ... has 2 mistakes:
      reliability.levle: There is no such key. Did you mean 'level'?
      annotations.path: Missing. Name the file of ratings, traces or labels.
    """
    _plan(path, output, [])


def run_study(
    path: FilePath,
    *,
    output: FilePath | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
) -> StudyRun:
    """Run a study file: from its raw files, through features and preferences, to a report.

    The file is checked first, as by `check_study`. Each recording and each fold is kept as it
    finishes, so a run that is interrupted resumes. Work is reused only while its data, its
    settings and the code are unchanged.

    Parameters
    ----------
    path : str or path
        A TOML file. The paths in it start from its folder.
    output : str or path, optional
        The report, in place of the file's `output`. By default it is named after the file.
    n_jobs : int, optional
        The number of processes, in place of the file's `n_jobs`; -1 for every core.
    scheduler : str, optional
        The address of a Dask scheduler. Its workers must see the recordings under the same paths.

    Examples
    --------
    >>> folder = getfixture("tmp_path")
    >>> _ = (folder / "pilot.csv").write_text("ann,bo\\n1,1\\n2,3\\n4,4\\n5,5\\n")
    >>> _ = (folder / "pilot.toml").write_text(
    ...     "version = 1\\nannotations.path = 'pilot.csv'\\nreliability.raters = 'columns'"
    ... )
    >>> run = run_study(folder / "pilot.toml")
    >>> run.reliability["ratings"]["value"].verdict, run.files[0].name
    ('reliable', 'pilot.html')
    """
    remarks: list[str] = []
    plan = _plan(path, output, remarks)
    study = plan.study
    where = {"n_jobs": study.n_jobs if n_jobs is None else n_jobs, "scheduler": scheduler}
    # The inputs are hashed now, since one may be edited while a long run goes on.
    report = Report(
        study.title or f"Study {plan.file.stem}",
        inputs=plan.inputs.files,
        settings=study.settings(),
        random_state=study.random_state,
        notices=study.notices or (),
    )
    files = [plan.outputs.report, plan.outputs.report.with_suffix(".json")]
    preferences = plan.conversion.preferences if plan.conversion else None
    if plan.conversion and study.preferences and study.preferences.output:
        write_preferences(plan.conversion.preferences, study.preferences.output)
        files.append(study.preferences.output)
    extraction, comparison = _learn(plan, where, remarks, files)
    run = StudyRun(plan.reliability, extraction, preferences, comparison, remarks, files)
    _fill(report, plan, run).save(plan.outputs.report, tables=study.tables)
    return run


def _plan(path: FilePath, output: FilePath | None, remarks: list[str]) -> Plan:
    with Noting(remarks):
        report = None if output is None else Path(output).expanduser()
        plan = plan_study(Path(path).expanduser(), report)
        for note in plan.conversion.notes if plan.conversion else []:
            warn(note.replace("--groups none", "groups = false"))
    return plan


def _learn(
    plan: Plan, where: dict[str, Any], remarks: list[str], files: list[Path]
) -> tuple["StudyFeatures | None", "Comparison | None"]:
    """Extract and compare. A study of reliability alone loads neither."""
    study, measured = plan.study, None
    if study.extracts and study.features is not None:
        from ordinal_affect.studies.run.measuring import measure, measured_rows

        with _step(plan, "features"), Noting(remarks):
            measured = measure(plan, where)
        if study.features.output is not None:
            write_table(measured.result.features, study.features.output)
            files.append(study.features.output)
    extraction = None if measured is None else measured.result
    if study.compare is None:
        return extraction, None
    from ordinal_affect.studies.run.rows import attach, compare_rows, table_rows

    with _step(plan, "compare"):
        with Noting(remarks):
            rows = table_rows(plan) if measured is None else measured_rows(plan, measured, where)
            rows = attach(plan, rows)
        return extraction, compare_rows(plan, rows, where)


@contextmanager
def _step(plan: Plan, section: str) -> Iterator[None]:
    """Name the section whose settings an error in the block is about."""
    mistakes = Mistakes(plan.file)
    with mistakes.under(section):
        yield
    mistakes.raise_any()


def _fill(report: Report, plan: Plan, run: StudyRun) -> Report:
    """Put the warnings first, then the answer, then what it was built from."""
    remarks = [_without_folders(remark, plan.inputs.files) for remark in run.warnings]
    report.add(StudyWarnings(remarks))
    parts: list[tuple[str, Result]] = []
    if run.comparison is not None:
        parts.append(("Comparison", run.comparison))
    for name, result in run.reliability.items():
        parts.append(("Reliability" + f" of {name}" * (len(run.reliability) > 1), result))
    if plan.conversion is not None:
        parts.append(("Annotations", plan.conversion.preferences.summary()))
        parts += [("Agreement of the raters", result) for result in plan.conversion.results]
    if run.extraction is not None:
        # A resumed run gives the same bytes as an unbroken one, and no copy of the features.
        fared = run.extraction.recordings.replace({"status": {"reused": "done"}})
        windows = run.extraction.features.filter(["subject", "stimulus", "start", "end"])
        parts.append(("Signals", replace(run.extraction, recordings=fared, features=windows)))
    for title, result in parts:
        report.add(result, title if len(parts) > 1 else None)
    return report


def _without_folders(text: str, inputs: list[Path]) -> str:
    for path in inputs:
        for spelling in (path.absolute(), path):
            text = text.replace(f"'{spelling}", f"'{path.name}")
    return text
