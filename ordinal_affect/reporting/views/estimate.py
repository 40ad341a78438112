"""One coefficient with its interval."""

from ordinal_affect.core.errors import counted
from ordinal_affect.core.estimate import Estimate
from ordinal_affect.core.formats import interval
from ordinal_affect.reporting.blocks import Lead, Notice, Paragraph, Section


def sections(result: Estimate) -> list[Section]:
    """Show the number, what it rests on and how it was computed."""
    raters = "anonymous raters" if result.n_raters is None else counted(result.n_raters, "rater")
    lead = Lead(
        f"From {counted(result.n_items, 'item')} and {raters}.",
        headline=interval(result.estimate, result.ci_low, result.ci_high, result.confidence_level),
    )
    return [
        Section(result.name or "Estimate", [lead, Notice(result.note), Paragraph(result.method)])
    ]
