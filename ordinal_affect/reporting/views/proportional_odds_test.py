"""A test of proportional odds."""

import math
from typing import TYPE_CHECKING

from ordinal_affect.core.formats import number, p_equals
from ordinal_affect.reporting.blocks import Lead, Notice, Section, Table

if TYPE_CHECKING:
    from ordinal_affect.learners.ordinal.proportional_odds import ProportionalOddsTest


def sections(result: "ProportionalOddsTest") -> list[Section]:
    """Say whether one set of coefficients serves every threshold."""
    name = "Brant's test" if result.method == "brant" else "Likelihood-ratio test"
    headline = f"χ²({result.df}) = {number(result.statistic, 2)}, {p_equals(result.pvalue)}"
    if math.isnan(result.pvalue):
        text, headline = "The test cannot be made on these data.", "undefined"
    elif result.pvalue < 0.05:
        text = "Effects differ between thresholds, so each coefficient is only an average."
    else:
        text = "There is no clear evidence that effects differ between thresholds."
    table = Table(result.features, "Each feature, uncorrected.", headings={"pvalue": "p"})
    lead = Lead(text, headline=headline, label=name)
    return [Section("Proportional odds", [lead, Notice(result.note), table])]
