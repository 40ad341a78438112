"""`ordinal-affect compare`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ordinal_affect.cli import options
from ordinal_affect.cli.options import (
    Json,
    Missing,
    Output,
    Scale,
    Seed,
    Sheet,
    Tables,
    column_list,
    listed,
    report_path,
)

Text = str | None
Number = float | None


def command(
    file: options.ItemTable,
    features: options.Features,
    target: options.Target = None,
    subject: options.Subject = "subject",
    within: options.Within = None,
    stimulus: Annotated[Text, Option(help="The column of stimuli, for their controls.")] = None,
    time: Annotated[Text, Option(help="The column of seconds, for the clock control.")] = None,
    window: Annotated[Number, Option(help="Each row's length in seconds.")] = None,
    margin: options.Margin = 0.0,
    memory: options.Memory = None,
    scale: Scale = None,
    preferences: options.PreferenceFile = None,
    on: options.On = None,
    methods: Annotated[
        Text, Option(help="linear, nonlinear, or names such as RankSVM,RankNet.")
    ] = None,
    cv: Annotated[int | None, Option(help="The number of folds.", show_default="5")] = None,
    split: Annotated[
        str, Option(help="What is held out: subject, stimulus, within-subject, time or items.")
    ] = "subject",
    repeats: Annotated[int, Option(help="How often the folds are dealt afresh.")] = 1,
    scaling: options.Scaling = "global",
    k: Annotated[float, Option(help="Precision at K: a share under 1, or a count.")] = 0.1,
    curves: Annotated[bool, Option(help="Accuracy by margin and by number of pairs.")] = True,
    keep_copies: Annotated[
        bool, Option("--keep-copies", help="Keep features that copy the target.")
    ] = False,
    confidence_level: Annotated[float, Option(help="Of the intervals.")] = 0.95,
    random_state: Seed = 0,
    n_jobs: Annotated[int, Option(help="Folds to run at once; -1 for every core.")] = 1,
    scheduler: Annotated[Text, Option(help="The address of a Dask scheduler.")] = None,
    checkpoint: Annotated[
        Path | None, Option(help="A folder from which an interrupted run resumes.")
    ] = None,
    missing: Missing = None,
    sheet: Sheet = None,
    output: Output = None,
    tables: Tables = None,
    json: Json = False,
) -> None:
    """Test whether treating the labels as ordinal helps on this table.

    Prints the audit, the verdict and the controls. The full report goes to -o, by default
    FILE-comparison.html, with its numbers in a .json file beside it. With --json alone,
    nothing is written.
    """
    from ordinal_affect.evaluation.compare.analysis import compare
    from ordinal_affect.evaluation.splitters.folds import named_splitter
    from ordinal_affect.io.tables import read_table
    from ordinal_affect.reporting.report import Report
    from ordinal_affect.reporting.serialize import to_json
    from ordinal_affect.studies.comparison import attach_preferences, check_report_path

    output = report_path(file, "comparison", output=output, tables=tables, json=json)
    inputs = [file] if preferences is None else [file, preferences]
    check_report_path(output, inputs)
    data, y = read_table(file, sheet=sheet, missing=listed(missing) or ()), None
    if preferences is not None:
        data, y = attach_preferences(data, preferences, on=listed(on), subject=subject)

    result = compare(
        data,
        target=target,
        features=column_list(data, *features),
        subject=subject,
        within=column_list(data, within),
        stimulus=stimulus,
        time=time,
        window=window,
        margin=margin,
        memory=memory,
        scale=listed(scale),
        preferences=y,
        methods=listed(methods),
        cv=named_splitter(split, cv, random_state=random_state),
        repeats=repeats,
        scaling=scaling,  # type: ignore[arg-type]
        k=int(k) if k >= 1 and k.is_integer() else k,
        curves=curves,
        keep_copies=keep_copies,
        confidence_level=confidence_level,
        random_state=random_state,
        n_jobs=n_jobs,
        scheduler=scheduler,
        checkpoint=checkpoint,
    )
    if output is not None:
        title = f"Does ordinal learning help with {target or 'these preferences'}?"
        report = Report(title, inputs=inputs, settings=result.settings, random_state=random_state)
        typer.echo(f"Wrote {report.add(result).save(output, tables=tables)}", err=True)
    typer.echo(to_json(result) if json else result)
