"""Unordered categories: the agreement on each, their confusions, and the majority label."""

import pandas as pd

from ordinal_affect.core.estimate import BOUNDS
from ordinal_affect.core.formats import percent
from ordinal_affect.reliability.ratings.categories import CategoryAgreement
from ordinal_affect.reporting.blocks import Figure, Lead, Section, Table
from ordinal_affect.reporting.figures.ratings import plot_confusion, square_height
from ordinal_affect.reporting.views import page_view
from ordinal_affect.reporting.views.labels import label_figure, label_table, with_intervals

_AGREEMENT = ["agreement", "agreement_low", "agreement_high"]
_HEADINGS = {
    "ci_low": "from",
    "ci_high": "to",
    "agreement_low": "from",
    "agreement_high": "to",
    "n_majority": "majority",
    "n_tied": "tied",
    "n_items": "items",
}


@page_view.register
def sections(result: CategoryAgreement) -> list[Section]:
    """Show the findings, and then the tables and figures."""
    return [Section("Answer", [Lead(result.answer)]), category_section(result, illustrated=True)]


def category_section(result: CategoryAgreement, illustrated: bool) -> Section:
    """Show each category, the confusions between them and the majority label."""
    level, each = result.tied.confidence_level, result.by_category
    intervals, majority = with_intervals(level), result.majority
    specific = Table(
        each[[*_AGREEMENT, "n_majority", "n_tied"]],
        f"The chance that another rater of the item chooses the same category{intervals}, and the "
        "items on which the category has the most votes, alone or tied.",
        formats=dict.fromkeys(_AGREEMENT, percent),
        headings=_HEADINGS,
        max_rows=len(each),
    )
    confused = Table(
        result.confused,
        f"Pairs of categories by their share of all disagreements{intervals}, and the share "
        "expected from how often each is used.",
        formats=dict.fromkeys(["share", "ci_low", "ci_high", "expected"], percent),
        headings=_HEADINGS,
        max_rows=10,
    )
    confusion = Figure(
        lambda ax: plot_confusion(result.confusion, ax=ax),
        "Given one rater's category, what the item's other raters choose. Each row sums to 1.",
        height=square_height(len(each)) + 0.6,
    )
    halves = f" Alpha compares {majority.method}." if majority.method else ""
    of_majority = Table(
        pd.concat([part.to_frame() for part in result.estimates])[[*BOUNDS, "n_items"]],
        f"The majority label, which is the category with the most votes{intervals}.{halves}",
        headings=_HEADINGS,
    )
    blocks = [label_table(each, level), label_figure(each) if illustrated else None, specific]
    if len(each) > 2:
        blocks += [confusion if illustrated else None, confused]
    return Section("Categories", [*blocks, of_majority])
