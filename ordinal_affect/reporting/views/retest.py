"""How well raters repeat their own ratings."""

from ordinal_affect.core.formats import interval, listing, percent
from ordinal_affect.reliability.ratings.retest import Retest
from ordinal_affect.reporting.blocks import Notice, Paragraph, Section, Table


def sections(result: Retest) -> list[Section]:
    """Show the overall agreement, then the raters who repeat themselves least."""
    alpha, shift = result.alpha, result.shift
    text = (
        "Raters agree with their own repeats at alpha "
        f"{interval(alpha.estimate, alpha.ci_low, alpha.ci_high, alpha.confidence_level)}, and "
        f"{percent(result.same.estimate, 0)} of repeats are identical. "
    )
    if shift is not None:
        change = interval(shift.estimate, shift.ci_low, shift.ci_high, shift.confidence_level)
        text += f"A repeat differs from the rating before it by {change} points on average. "
    text += f"Occasions were taken in the order {listing(result.occasions)}."
    raters = result.raters[result.raters["n_repeats"] > 0]
    table = Table(
        raters.sort_values("same" if shift is None else "correlation", kind="stable"),
        "Each rater against their own repeats, the least consistent first.",
        formats={"same": percent},
        headings={"n_repeats": "repeats", "same": "identical", "shift": "mean change"},
        max_rows=10,
    )
    return [Section("Retest", [Paragraph(text), Notice(alpha.note), table])]
