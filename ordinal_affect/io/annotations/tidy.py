"""The tidy table that every reader of traces returns."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ordinal_affect.core.arrays import Floats
from ordinal_affect.core.columns import parse_numbers
from ordinal_affect.core.conduct import keyword
from ordinal_affect.core.errors import preview
from ordinal_affect.core.files import FilePath
from ordinal_affect.core.reading import note
from ordinal_affect.io.dialect import Dialect
from ordinal_affect.io.sources import refusal


@dataclass(frozen=True)
class Trace:
    """What one file holds: one rater on one stimulus."""

    path: FilePath
    stimulus: str
    rater: str
    columns: dict[str, Floats]


def stack(traces: list[Trace], format: str, dialect: Dialect) -> pd.DataFrame:
    """Join the traces of several files, which must have the same columns and distinct owners."""
    owners: dict[tuple[str, str], Trace] = {}
    for trace in traces:
        if set(trace.columns) != set(traces[0].columns):
            raise refusal(
                trace.path,
                f"has the columns {preview(trace.columns)}, but '{traces[0].path}' "
                f"has {preview(traces[0].columns)}. Read the two kinds of file separately.",
            )
        other = owners.setdefault((trace.stimulus, trace.rater), trace)
        if other is not trace:
            raise refusal(
                other.path,
                f"and '{trace.path}' both give rater {trace.rater!r} on stimulus "
                f"{trace.stimulus!r}. Remove one, or tell them apart with {keyword('pattern')}.",
            )
    lengths = [len(trace.columns["time"]) for trace in traces]
    table = {
        "stimulus": pd.Index([trace.stimulus for trace in traces]).repeat(lengths),
        "rater": pd.Index([trace.rater for trace in traces]).repeat(lengths),
    }
    for name in traces[0].columns:
        values = np.concatenate([trace.columns[name] for trace in traces])
        table[name] = values if name == "time" else dialect.emptied(values)
    return described(pd.DataFrame(table), format, "traces", dialect)


def without_remarks(table: pd.DataFrame, names: list[Hashable]) -> list[Hashable]:
    """Leave out those of some columns that hold only text, unless all of them do."""
    texts = (table[name] for name in names if names[1:] and table[name].dtype.kind not in "if")
    remarks = [cells.name for cells in texts if len(parse_numbers(cells)[1]) == cells.count() > 0]
    if not 0 < len(remarks) < len(names):
        return names
    note(f"Left out the text in {preview(remarks)} beside the traces.")
    return [name for name in names if name not in remarks]


def described(
    table: pd.DataFrame, format: str, kind: str, dialect: Dialect | None = None
) -> pd.DataFrame:
    """Record where a table came from, and whether it holds traces, events, pairs or a table."""
    table.attrs.update(format=format, kind=kind, missing=dialect.marks if dialect else [])
    return table
