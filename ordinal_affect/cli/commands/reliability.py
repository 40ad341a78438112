"""`ordinal-affect reliability`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from ordinal_affect.cli import options
from ordinal_affect.cli.options import Json, Output, Scale, Sheet, column_list, listed

Text = str | None
Several = list[str] | None
Seconds = float | None


def command(
    file: Annotated[Path, typer.Argument(help="A table, a tool's export or a folder of traces.")],
    item: Annotated[
        Text, Option(help="The column (or a,b) that names what was rated.", show_default="item")
    ] = None,
    rater: Annotated[Text, Option(help="The column of raters.", show_default="rater")] = None,
    value: Annotated[
        Several,
        Option(
            help="The column of ratings; repeat it, or write a,b, for several dimensions. In a "
            "wide table, the start or end of the columns' names, as V,A for clip1-V, clip1-A.",
            show_default="value",
        ),
    ] = None,
    raters: Annotated[
        Text,
        Option(
            help="For a wide table, where the raters are: columns or rows. Or counts, of votes."
        ),
    ] = None,
    columns: Annotated[
        Text, Option(help="For a wide table, the columns that hold ratings: a,b,c or 'Q1_*'.")
    ] = None,
    dimension: Annotated[
        Text, Option(help="A column that says what was judged, if all ratings are in one column.")
    ] = None,
    anonymous: Annotated[bool, Option("--anonymous", help="Raters are not recorded.")] = False,
    level: Annotated[
        Text,
        Option(
            help="nominal, ordinal, interval or ratio.",
            show_default="ordinal; interval for continuous values",
        ),
    ] = None,
    scale: Scale = None,
    missing: options.Missing = None,
    occasion: Annotated[Text, Option(help="The column that tells repeated ratings apart.")] = None,
    order: Annotated[Text, Option(help="A column of trial numbers or time stamps.")] = None,
    cluster: Annotated[Text, Option(help="A column that groups items which are alike.")] = None,
    exclude_raters: Annotated[Text, Option(help="Raters to leave out, as a,b.")] = None,
    exclude_items: Annotated[Text, Option(help="Items to leave out, as a,b.")] = None,
    all_coefficients: Annotated[
        bool, Option("--all-coefficients", help="Give every coefficient that the data allow.")
    ] = False,
    kind: Annotated[
        Text, Option(help="ratings, traces or comparisons, if the columns do not tell.")
    ] = None,
    time: Annotated[Text, Option(help="Traces: the column of seconds.")] = None,
    stimulus: Annotated[Text, Option(help="Traces: the column of stimuli.")] = None,
    window: Annotated[Seconds, Option(help="Traces: seconds per window.", show_default="3")] = None,
    lag: Annotated[Seconds, Option(help="Traces: seconds to move the annotations earlier.")] = None,
    threshold: Annotated[
        Text, Option(help="Traces: the largest step that is rest, as 0.5 or 5%.")
    ] = None,
    interpolate: Annotated[
        bool, Option("--interpolate", help="Traces: join samples by lines.")
    ] = False,
    max_gap: Annotated[Seconds, Option(help="Traces: how long a value holds, in seconds.")] = None,
    winner: options.Winner = None,
    loser: options.Loser = None,
    weight: options.Weight = None,
    tie: options.Tie = None,
    side: options.Side = None,
    first: options.First = None,
    second: options.Second = None,
    choice: options.Choice = None,
    weights: Annotated[
        Text, Option(help="Pairs: counts, if weights count judgements, or ignore.")
    ] = None,
    random_state: Annotated[int | None, Option(help="Pairs: the seed of the splits.")] = None,
    confidence_level: options.Confidence = 0.95,
    format: Annotated[Text, Option(help="The tool that wrote the file, such as plt.")] = None,
    sheet: Sheet = None,
    output: Output = None,
    tables: options.Tables = None,
    json: Json = False,
) -> None:
    """Find out whether ratings, traces or comparisons can be trusted.

    Prints the answer, and writes a report with its JSON twin to -o, by default
    FILE-reliability.html. With --json alone, nothing is written. Run it with no options to be
    told which ones your table seems to need.

    \b
    A row per rating:    --item Clip --rater Annotator --value Valence,Arousal
    A column per rater:  --raters columns --item Clip
    A row per rater:     --raters rows --rater ResponseId --columns 'Q1_*'
    """
    from ordinal_affect.core.errors import InputError
    from ordinal_affect.io.annotations.formats import read_annotations
    from ordinal_affect.reporting.report import Report
    from ordinal_affect.reporting.serialize import to_json
    from ordinal_affect.reporting.terminal import result_text
    from ordinal_affect.studies.reliability import analyse_reliability

    if anonymous and rater is not None:
        raise InputError("--anonymous says that there is no rater column. Leave out one of them.")
    data = read_annotations(file, format, sheet=sheet)

    keys = column_list(data, item)
    given: dict[str, Any] = {
        "item": keys if len(keys) > 1 else item,
        "rater": rater,
        "value": column_list(data, *value or []) or None,
        "raters": raters,
        "columns": column_list(data, columns) or None,
        "dimension": dimension,
        "missing": listed(missing),
        "level": level,
        "scale": listed(scale),
        "occasion": occasion,
        "order": order,
        "cluster": cluster,
        "exclude_raters": listed(exclude_raters),
        "exclude_items": listed(exclude_items),
        "all_coefficients": all_coefficients or None,
        "kind": kind,
        "time": time,
        "stimulus": stimulus,
        "window": window,
        "lag": lag,
        "threshold": threshold,
        "interpolate": interpolate or None,
        "max_gap": max_gap,
        "winner": winner,
        "loser": loser,
        "tie": tie,
        "side": side,
        "first": first,
        "second": second,
        "choice": choice,
        "weight": weight,
        "weights": weights,
        "random_state": random_state,
        "confidence_level": confidence_level,
    }
    settings = {name: setting for name, setting in given.items() if setting is not None}
    settings |= {"rater": None} if anonymous else {}
    results = analyse_reliability(data, **settings)
    several = len(results) > 1
    if path := options.report_path(file, "reliability", output=output, tables=tables, json=json):
        report = Report(
            f"Reliability of {file.absolute().name}",
            inputs=file,
            settings=settings | ({"sheet": sheet} if sheet else {}),
            random_state=random_state,
        )
        for title, result in results.items():
            report.add(result, title if several else None)
        typer.echo(f"Wrote {report.save(path, tables=tables)}", err=True)
    if json:
        typer.echo(to_json(results if several else next(iter(results.values()))))
    else:
        typer.echo(result_text(results))
