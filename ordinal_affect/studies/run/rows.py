"""The rows of a comparison: their context, their preferences and their folds."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ordinal_affect.core.columns import column_names, find_column, has_column
from ordinal_affect.core.errors import InputError, counted, preview, warn
from ordinal_affect.evaluation.compare.analysis import compare
from ordinal_affect.evaluation.compare.result import Comparison
from ordinal_affect.evaluation.splitters.folds import named_splitter
from ordinal_affect.features.personal.context import TemporalContext
from ordinal_affect.studies.run.inputs import feature_columns
from ordinal_affect.studies.run.plan import Plan
from ordinal_affect.studies.run.schema import ContextKeys

_ROW = "row of the table"


@dataclass(frozen=True)
class Rows:
    """A table, its features, and the keywords of `compare` that follow from how it was made."""

    table: pd.DataFrame
    features: list[Hashable]
    known: dict[str, Any] = field(default_factory=dict)


def table_rows(plan: Plan) -> Rows:
    """Choose the features of a ready table, and add their context."""
    table, keys, context = plan.inputs.table, plan.study.compare, plan.study.context
    assert table is not None and keys is not None
    subject = keys.subject or "subject"
    labels = [keys.target, subject, keys.within, keys.stimulus, keys.time, keys.on]
    labels += [context.time, context.recording] if context is not None else []
    if plan.conversion is not None:
        labels.append([name for name in plan.conversion.preferences.items.names if name])
    names = feature_columns(table, keys.features, [*labels, *_annotated(plan)])
    if context is None:
        return Rows(table, names)
    added = context_of(table, names, context, subject, context.time or keys.time, context.recording)
    return Rows(pd.concat([table, added], axis=1), [*names, *added])


def _annotated(plan: Plan) -> list[Any]:
    """Name the columns that [preferences] reads its labels from, which no pattern may select."""
    keys = plan.study.preferences
    return [] if keys is None else [keys.value or "value", keys.classes, keys.rank, keys.within]


def context_of(
    table: pd.DataFrame,
    names: list[Any],
    keys: ContextKeys,
    subject: Hashable,
    time: Hashable,
    recording: Any,
) -> pd.DataFrame:
    """Give the context of the features `names`. It is shown no label."""
    subject, time, *recording = (
        find_column(table, name) for name in (subject, time, *column_names(recording))
    )
    if own := [name for name in names if name in (subject, time, *recording)]:
        raise InputError(f"{preview(own)} places the rows, so it cannot be a feature too.")
    settings = keys.given("time", "recording")
    transformer = TemporalContext(**settings, subject=subject, time=time, recording=recording)
    context = transformer.fit_transform(table[[subject, time, *recording, *names]])
    return context.iloc[:, 1 + len(transformer.features_) :]


def context_span(keys: ContextKeys) -> float:
    """Give the seconds that context reaches, in either direction."""
    return keys.span or TemporalContext().span


def attach(plan: Plan, rows: Rows) -> Rows:
    """Match the rows to the preferences by label. Items without a row are counted and left out."""
    keys, table = plan.study.compare, rows.table
    if plan.conversion is None or keys is None:
        return rows
    y, subject = plan.conversion.preferences, keys.given().get("subject", "subject")
    groups = subject if subject is not None and has_column(table, subject) else None
    numbered = table.assign(**{_ROW: range(len(table))})
    found, aligned = y.align(numbered, on=keys.on, groups=groups, missing="drop")
    kept = aligned.items
    if kept.nlevels > y.items.nlevels:
        kept = kept.droplevel(0)
    if len(lost := y.items[~y.items.isin(kept)]):
        warn(
            f"Not compared, for lack of a row of features: {counted(len(lost), 'annotated item')} "
            f"of {len(y):,}, such as {preview(lost, 3)}."
        )
    table = table.iloc[found[_ROW]].set_axis(aligned.items)
    return Rows(table, rows.features, rows.known | {"preferences": aligned})


def compare_rows(plan: Plan, rows: Rows, where: dict[str, Any]) -> Comparison:
    """Run the comparison, keeping each fold as it finishes."""
    study, keys = plan.study, plan.study.compare
    assert keys is not None
    settings = keys.given("features", "on", "split", "cv") | rows.known | where
    cv = named_splitter(keys.split or "subject", keys.cv, random_state=study.random_state)
    if study.context is not None and hasattr(cv, "buffer"):
        # No window may go into the context of both a training row and a test row.
        cv.buffer = context_span(study.context) * (2 if study.context.centered else 1)
        settings.setdefault("time", study.context.time)
    return compare(
        rows.table,
        features=rows.features,
        cv=cv,
        random_state=study.random_state,
        checkpoint=plan.outputs.cache / "folds",
        **settings,
    )
