"""`ordinal-affect significance`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from ordinal_affect.cli import options
from ordinal_affect.cli.options import Json, Output, Scale, Sheet, column_list, listed

Text = str | None


def command(
    file: Annotated[Path, typer.Argument(help="A table with one row per measurement.")],
    paired: Annotated[
        bool | None,
        Option("--paired/--unpaired", help="Whether each subject met every condition. Required."),
    ] = None,
    value: Annotated[str, Option(help="The column of measurements.")] = "value",
    condition: Annotated[
        str, Option(help="The column of conditions, or a,b for two factors within subjects.")
    ] = "condition",
    subject: Annotated[
        Text,
        Option(help="The column or columns that say who was measured.", show_default="subject"),
    ] = None,
    between: Annotated[Text, Option(help="A column that divides the subjects into groups.")] = None,
    columns: Annotated[
        Text, Option(help="For a wide table: a column per condition, as a,b,c.")
    ] = None,
    conditions: Annotated[Text, Option(help="Compare only these conditions, as a,b.")] = None,
    scale: Scale = None,
    missing: options.Missing = None,
    level: Annotated[str, Option(help="ordinal tests ranks; interval tests means.")] = "ordinal",
    aggregate: Annotated[
        Text, Option(help="mean or median: reduce a subject's several values in a condition.")
    ] = None,
    n_train: Annotated[float | None, Option(help="For folds: the size of a training set.")] = None,
    n_test: Annotated[float | None, Option(help="For folds: the size of a test set.")] = None,
    better: Annotated[Text, Option(help="higher or lower: which values are good.")] = None,
    posthoc: Annotated[
        str, Option(help="After Friedman's test: conover, nemenyi or z.")
    ] = "conover",
    correction: Annotated[
        str, Option(help="holm, shaffer, bonferroni, benjamini-hochberg or none.")
    ] = "holm",
    confidence_level: Annotated[
        float, Option(help="Of intervals; one minus it is the significance level.")
    ] = 0.95,
    sheet: Sheet = None,
    output: Output = None,
    tables: options.Tables = None,
    json: Json = False,
) -> None:
    """Test whether conditions differ, by the test that suits the design.

    Prints the answer, the test and the reason for it, and writes a report with its JSON twin to
    -o, by default FILE-significance.html. With --json alone, nothing is written.
    """
    from ordinal_affect.core.errors import InputError
    from ordinal_affect.io.annotations.formats import read_annotations
    from ordinal_affect.reporting.serialize import to_json
    from ordinal_affect.reporting.terminal import result_text
    from ordinal_affect.studies.significance import analyse_significance

    if paired is None:
        raise InputError(
            "Declare the design: --paired if each subject was measured in every condition, "
            "--unpaired if each was measured in one."
        )
    data = read_annotations(file, sheet=sheet)
    settings: dict[str, Any] = {
        "paired": paired,
        "value": value,
        "condition": condition if condition in data else listed(condition),
        "subject": subject if subject in data else listed(subject),
        "between": between,
        "columns": column_list(data, columns) or None,
        "conditions": listed(conditions),
        "scale": listed(scale),
        "missing": listed(missing),
        "level": level,
        "aggregate": aggregate,
        "n_train": n_train,
        "n_test": n_test,
        "better": better,
        "posthoc": posthoc,
        "correction": correction,
        "confidence_level": confidence_level,
    }
    result = analyse_significance(data, **settings)
    if path := options.report_path(file, "significance", output=output, tables=tables, json=json):
        from ordinal_affect.reporting.report import Report

        title = f"Do the conditions differ in {result.value}?"
        report = Report(title, inputs=file, settings=settings | {"sheet": sheet}).add(result)
        typer.echo(f"Wrote {report.save(path, tables=tables)}", err=True)
    typer.echo(to_json(result) if json else result_text(result))
