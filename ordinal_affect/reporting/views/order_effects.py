"""Drift, fatigue and carry-over."""

import math

from ordinal_affect.core.formats import listing
from ordinal_affect.reliability.ratings.order_effects import OrderEffects
from ordinal_affect.reporting.blocks import Notice, Paragraph, Section, Table


def sections(result: OrderEffects) -> list[Section]:
    """Say which effects are clear, and show all three."""
    findings = [
        (result.drift, "ratings rise as a session goes on", "ratings fall as a session goes on"),
        (result.fatigue, "raters grow apart with time", "raters grow closer with time"),
        (
            result.carry_over,
            "ratings are pulled towards the previous item",
            "ratings are pushed away from the previous item",
        ),
    ]
    clear = [
        rising if effect.ci_low > 0 else falling
        for effect, rising, falling in findings
        if effect.ci_low > 0 or effect.ci_high < 0
    ]
    text = (
        f"The intervals suggest that {listing(clear)}." if clear else "No effect of order is clear."
    )
    judged = any(not math.isnan(effect.ci_low) for effect, _, _ in findings)
    frame = result.to_frame().rename_axis("effect")
    table = Table(
        frame[["estimate", "ci_low", "ci_high"]],
        "Effects of order, with item and rater held fixed: the first two in points of the scale, "
        "the third per point. The intervals are not corrected for there being three.",
        headings={"ci_low": "from", "ci_high": "to"},
    )
    notes = " ".join(frame["note"].unique()).strip()
    return [Section("Order", [Paragraph(text if judged else ""), Notice(notes), table])]
