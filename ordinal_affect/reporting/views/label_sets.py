"""The reliability of sets of labels."""

import math

from ordinal_affect.core.errors import counted
from ordinal_affect.core.estimate import BOUNDS
from ordinal_affect.core.formats import percent
from ordinal_affect.reliability.sets.result import LabelSetReliability
from ordinal_affect.reporting.blocks import Bullets, Lead, Methods, Section, Table
from ordinal_affect.reporting.views import page_view, terminal_view
from ordinal_affect.reporting.views.labels import (
    label_figure,
    label_table,
    with_intervals,
    with_ties,
)

_HEADINGS = {
    "ci_low": "from",
    "ci_high": "to",
    "n_ratings": "answers",
    "mean_size": "labels per answer",
    "alpha_without": "alpha without",
    "modal": "top answer",
    "modal_share": "top answer's share",
}


@terminal_view.register
def _short(result: LabelSetReliability) -> list[Section]:
    level = result.masi.confidence_level
    lead = Lead(result.answer, headline=result.masi.stated(), label=result.masi.name)
    coefficients = Table(
        result.to_frame()[BOUNDS].rename_axis("coefficient"),
        f"Coefficients{with_intervals(level)}. Jaccard credits sets for their overlap, and MASI "
        "does so more strictly.",
        headings=_HEADINGS,
    )
    return [
        Section("Answer", [lead, Bullets(result.findings)]),
        Section("Coefficients", [coefficients]),
        Section("Labels", [label_table(result.labels, level)]),
    ]


@page_view.register
def sections(result: LabelSetReliability) -> list[Section]:
    """Show the answer, the coefficients, the labels, the raters, the items and the method."""
    *opening, labels = _short(result)
    raters = None
    if result.raters is not None:
        raters = Table(
            result.raters.sort_values("alpha_without", ascending=False, kind="stable"),
            "Each rater, those who lower alpha (MASI) most first.",
            headings=_HEADINGS,
            max_rows=15,
        )
    items = Table(
        with_ties(result.items),
        "Items, the most disputed first. At disagreement 1, an item's sets are as far apart as "
        "sets of different items.",
        formats={"modal_share": percent},
        headings=_HEADINGS,
        max_rows=10,
    )
    return [
        *opening,
        Section(labels.title, [*labels.blocks, label_figure(result.labels)]),
        Section("Raters", [raters]),
        Section("Items", [items]),
        Section("Method", [Methods(_methods(result))]),
    ]


def _methods(result: LabelSetReliability) -> str:
    who = "Anonymous raters" if result.n_raters is None else counted(result.n_raters, "rater")
    parts = [
        f"{who} gave {counted(result.n_items, 'item')} sets out of "
        f"{counted(len(result.labels), 'label')} ({counted(result.n_ratings, 'answer')}).",
        f"Krippendorff's alpha was {result.masi.stated(2)} with the MASI distance (weights 1, 2/3, "
        f"1/3 and 0), and {result.jaccard.stated(2)} with the Jaccard distance.",
    ]
    if result.n_empty:
        parts.append(
            f"The empty set ({counted(result.n_empty, 'answer')}) was at distance 0 from itself "
            "and 1 from every other set."
        )
    if not math.isnan(result.masi.ci_low):
        parts.append(f"Alpha is {result.masi.method}.")
    return " ".join([*parts, *result.left_out])
