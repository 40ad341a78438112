"""`ordinal-affect scale`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from ordinal_affect.cli import options
from ordinal_affect.cli.options import Json, Output, Sheet, listed

Text = str | None


def command(
    file: Annotated[
        Path, typer.Argument(help="A table of comparisons or rankings, or a preference file.")
    ],
    winner: options.Winner = None,
    loser: options.Loser = None,
    weight: options.Weight = None,
    tie: options.Tie = None,
    side: options.Side = None,
    first: options.First = None,
    second: options.Second = None,
    choice: options.Choice = None,
    scale: Annotated[
        Text, Option(help="Choices: every answer, from most for the first to most for the second.")
    ] = None,
    wins_first: Annotated[Text, Option(help="Counts: how often the first item won.")] = None,
    wins_second: Annotated[Text, Option(help="Counts: how often the second item won.")] = None,
    ties_column: Annotated[Text, Option(help="Counts: how often they were judged equal.")] = None,
    ranking: Annotated[Text, Option(help="Rankings: what tells a rater's rankings apart.")] = None,
    rater: Annotated[Text, Option(help="Rankings: the column of who ranked.")] = None,
    item: Annotated[Text, Option(help="Rankings: the column of items.")] = None,
    rank: Annotated[Text, Option(help="Rankings: the column of ranks, 1 being best.")] = None,
    top: Annotated[int | None, Option(help="Rankings: later ranks mean not ranked.")] = None,
    offered: Annotated[
        Text, Option(help="Rankings: all, if unlisted items were on offer.", show_default="listed")
    ] = None,
    link: Annotated[
        Text, Option(help="logit (Bradley-Terry) or probit (Thurstone).", show_default="logit")
    ] = None,
    ties: Annotated[
        Text, Option(help="half (half a win each) or davidson.", show_default="half")
    ] = None,
    order_effect: Annotated[
        bool, Option("--order-effect", help="Fit the advantage of being shown first.")
    ] = False,
    prior: Annotated[
        float | None,
        Option(help="Wins and losses added to each item; 0 is plain ML.", show_default="0.5"),
    ] = None,
    reference: Annotated[Text, Option(help="The item whose score is 0.")] = None,
    confidence_level: options.Confidence = 0.95,
    format: Annotated[Text, Option(help="plt, for pairs without a header.")] = None,
    sheet: Sheet = None,
    output: Output = None,
    tables: options.Tables = None,
    json: Json = False,
) -> None:
    """Score items from comparisons (Bradley-Terry, Thurstone) or rankings (Plackett-Luce).

    A column named like its option is found without it. Prints the scores, and writes a report with
    its JSON twin to -o, by default FILE-scale.html. With -o scores.csv (or .xlsx) the scores are
    written as a table instead. With --json alone, nothing is written.
    """
    given: dict[str, Any] = dict(locals(), scale=listed(scale), order_effect=order_effect or None)
    from ordinal_affect.core.errors import InputError
    from ordinal_affect.core.files import protect_inputs
    from ordinal_affect.io.writing import write_table
    from ordinal_affect.reporting.serialize import to_json
    from ordinal_affect.reporting.terminal import result_text
    from ordinal_affect.studies.scaling import scale_file

    settings = {
        name: setting
        for name, setting in given.items()
        if setting is not None and name not in ("file", "output", "tables", "json")
    }
    path = options.report_path(file, "scale", output=output, tables=tables, json=json)
    is_report = path is not None and path.suffix.lower() in (".html", ".htm")
    if tables is not None and not is_report:
        raise InputError("--tables exports a report's tables, so -o must end in .html.")
    protect_inputs([path], [file])
    result = scale_file(file, **settings)
    if path is not None:
        if is_report:
            from ordinal_affect.reporting.report import Report

            report = Report(f"Item scores from {file.name}", inputs=file, settings=settings)
            report.add(result).save(path, tables=tables)
        else:
            write_table(result.to_frame(), path)
        typer.echo(f"Wrote {path}", err=True)
    typer.echo(to_json(result) if json else result_text(result))
