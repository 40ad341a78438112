"""Each kind of annotation, from a job to preferences."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from ordinal_affect import convert
from ordinal_affect.core.columns import column_names, fold
from ordinal_affect.core.errors import InputError, preview
from ordinal_affect.core.settings import check_choice
from ordinal_affect.preferences.container import Preferences
from ordinal_affect.studies.converting.job import Job

_READING = "stimulus rater time value interpolate max_gap"
_WINDOWING = f"{_READING} window lag reference normalize memory min_coverage"
_ITEMS = "item groups within"


def _alike(parts: list[pd.Series]) -> list[pd.Series]:
    """Make labels text in all columns if they are in one, so that 7 there is 7 here."""
    if len({part.dtype.kind in "iuf" for part in parts if part.notna().any()}) < 2:
        return parts
    return [part.convert_dtypes().astype("string") for part in parts]


def _ratings(job: Job) -> Preferences:
    time = job.needed("time") if job.given("time memory") else None
    settings = job.rows() | job.given("margin scale memory")
    return convert.from_ratings(job.needed("value"), time=time, **settings)


def _consensus(job: Job) -> Preferences:
    settings = job.given("item value raters scale threshold agreement same_rater")
    settings["groups"] = job.name("groups")
    rater = job.options.get("rater", "rater") if "raters" in settings else job.name("rater")
    result = convert.rating_consensus(job.data, rater=rater, **settings)
    job.results.append(result)
    return result.preferences


def _classes(job: Job) -> Preferences:
    return convert.from_classes(job.needed("value"), **job.rows(), **job.given("target scale"))


def _votes(job: Job) -> Preferences:
    settings = job.given("similarity prior")
    settings["target"] = job.required("target", "the class whose relevance orders the items")
    if isinstance(matrix := settings.get("similarity"), pd.DataFrame):
        settings["similarity"] = matrix.set_index(matrix.columns[0])
    if "classes" in job.options:
        relevance = convert.vote_relevance(pd.concat(job.several("classes"), axis=1), **settings)
        return convert.from_ratings(relevance, **job.rows(), **job.given("margin"))
    if not job.has(job.options.get("value", "value")):
        raise InputError(
            "Name the column of individual votes with --value, or the columns of counts with "
            f"--classes. The columns are {preview(job.data.columns, limit=20)}."
        )
    keys = job.several("item") or [job.needed("item")]
    described = pd.concat([*keys, *job.several("groups"), *job.several("within")], axis=1)
    described = described.loc[:, ~described.columns.duplicated()]
    number = described.groupby(list(described), dropna=False).ngroup()
    counts = convert.count_votes(pd.DataFrame({"item": number, "value": job.needed("value")}))
    first_rows = number.drop_duplicates().sort_values().index
    items = Job(described.loc[first_rows], job.options)
    relevance = convert.vote_relevance(counts, **settings).set_axis(first_rows)
    return convert.from_ratings(relevance, **items.rows(), **job.given("margin"))


def _pairs(job: Job) -> Preferences:
    if not job.given("winner loser") and not job.has("winner"):
        raise InputError(
            f"Name the columns with --winner and --loser; they are {preview(job.data.columns)}. "
            "For rows of preferred,other without a header, give --format plt."
        )
    details = {role: job.optional(role) for role in ("weight", "tie", "rater", "side")}
    return convert.from_pairs(*_alike([job.needed("winner"), job.needed("loser")]), **details)


def _choices(job: Job) -> Preferences:
    first, second = _alike([job.needed("first"), job.needed("second")])
    settings: dict[str, Any] = job.given("scale neither") | {"rater": job.optional("rater")}
    return convert.from_choices(first, second, job.needed("choice"), **settings)


def _rankings(job: Job) -> Preferences:
    settings = job.given("item rank raters top offered")
    settings |= {role: job.name(role) for role in job.given("ranking rater")}
    return convert.from_rankings(job.data, **settings)


def _best_worst(job: Job) -> Preferences:
    job.required("options", "the columns that hold the items shown in a trial, as a,b,c,d")
    *options, best, worst = _alike(
        [*job.several("options"), job.needed("best"), job.needed("worst")]
    )
    shown = pd.concat(options, axis=1)
    return convert.from_best_worst(shown, best, worst, rater=job.optional("rater"))


def _wins(job: Job) -> Preferences:
    data = job.data
    # The labels are in the column that names the other columns, wherever it stands.
    headers = {fold(name): name for name in data.columns}
    for name, cells in data.items():
        named = [headers.get(fold(cell)) for cell in cells]
        if named and not {None, name} & set(named) and len(set(named)) == len(named):
            if spare := data.columns.drop([name, *named]).tolist():
                job.notes.append(f"Left out the columns that no row names: {preview(spare)}.")
            return convert.from_win_matrix(data.set_index(name)[named])
    unlabelled = data.shape[1] == len(data)
    return convert.from_win_matrix(
        data.set_axis(data.columns) if unlabelled else data.set_index(data.columns[0])
    )


def _checked_traces(job: Job) -> tuple[Any, dict[str, Any]]:
    """Check the traces, and give them with the settings of their windows."""
    reading = job.timed() | job.given("interpolate max_gap")
    traces = convert.check_traces(job.data, **reading)
    settings = {"window": 3.0} | job.given("window lag normalize")
    if (reference := job.options.get("reference")) is not None:
        if "lag" in settings:
            raise InputError("--reference estimates the lag. Give it or --lag, not both.")
        names: dict[str, Any] = {
            role: reading[role] or role for role in ("stimulus", "time", "value")
        }
        estimate = convert.estimate_lag(traces, reference=reference, **names)
        if pd.isna(estimate.lag):
            raise InputError(f"{estimate.note} Check the reference, or give --lag.")
        job.results.append(estimate)
        settings["lag"] = estimate.lag
    return traces, settings


def _traces(job: Job) -> Preferences:
    traces, settings = _checked_traces(job)
    windows = convert.trace_windows(traces, **settings, **job.given("step"))
    if "fuse" in job.options:
        windows = convert.fuse_raters(windows, method=job.options["fuse"])
    within = [fold(name) for name in column_names(job.options.get("within", "stimulus"))]
    check_choice("within", ",".join(within), ["stimulus", "none"])
    return convert.from_windows(
        windows,
        within=None if within == ["none"] else "stimulus",
        **job.given("statistic margin memory min_coverage"),
    )


def _agreement(job: Job) -> Preferences:
    traces, settings = _checked_traces(job)
    settings |= job.given("threshold agreement memory min_coverage")
    result = convert.qualitative_agreement(traces, **settings)
    job.results.append(result)
    return result.preferences


def _changes(job: Job) -> Preferences:
    return convert.from_changes(job.data, **job.timed(), **job.given("window lag"))


# Each kind of annotation, with its converter and the options that it takes.
KINDS: dict[str, tuple[Callable[[Job], Preferences], str]] = {
    "ratings": (_ratings, f"{_ITEMS} value scale margin time memory"),
    "consensus": (
        _consensus,
        "item rater value raters scale groups threshold agreement same_rater",
    ),
    "classes": (_classes, f"{_ITEMS} value target scale"),
    "votes": (_votes, f"{_ITEMS} value classes target similarity prior margin"),
    "pairs": (_pairs, "winner loser weight tie rater"),
    "choices": (_choices, "first second choice rater scale neither"),
    "rankings": (_rankings, "ranking item rank rater raters top offered"),
    "best-worst": (_best_worst, "options best worst rater"),
    "wins": (_wins, ""),
    "traces": (_traces, f"{_WINDOWING} step statistic fuse margin within"),
    "agreement": (_agreement, f"{_WINDOWING} threshold agreement"),
    "changes": (_changes, "stimulus rater time value window lag"),
}
