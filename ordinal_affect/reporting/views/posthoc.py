"""What the views of tests of several conditions share: their verdict and their pairs."""

import math

from ordinal_affect.core.errors import counted
from ordinal_affect.core.formats import listing
from ordinal_affect.reporting.blocks import Notice, Section, Table
from ordinal_affect.reporting.tables import label_text
from ordinal_affect.reporting.views.hypothesis_test import level_text
from ordinal_affect.significance.results import OmnibusTest

_HEADINGS = {"rank_difference": "difference in mean rank", "pvalue_raw": "p, uncorrected"}


def verdict(test: OmnibusTest, leaders: list, praise: str) -> str:
    """Say whether the conditions differ, and from which of the others the leader does.

    `leaders` share first place, and `praise` completes "has the ...".
    """
    if math.isnan(test.pvalue):
        return "The test is undefined for these data."
    if test.pvalue >= test.significance_level:
        return f"No difference between the conditions was shown {level_text(test)}."
    noun, verb = ("Condition", "has") if len(leaders) == 1 else ("Conditions", "share")
    opening = (
        f"The conditions differ {level_text(test)}. "
        f"{noun} {listing(map(label_text, leaders))} {verb} the {praise}"
    )
    if test.posthoc["pvalue"].isna().all():
        return f"{opening}; the test of each pair is undefined."
    if len(leaders) == 1 and len(beaten := _apart_from(test, leaders[0])):
        opening += f", and differs from {listing(map(label_text, beaten))}"
    elif len(leaders) == 1:
        opening += ", but was not shown to differ from any one other"
    return f"{opening}. Pairs that differ: {len(test.different):,} of {len(test.posthoc):,}."


def _apart_from(test: OmnibusTest, label: object) -> list:
    pairs = zip(test.different["first"].tolist(), test.different["second"].tolist(), strict=True)
    return [pair[pair[0] == label] for pair in pairs if label in pair]


def posthoc_text(test: OmnibusTest) -> str:
    """Say how the pairs were tested."""
    if test.posthoc.empty:
        return ""
    correction = f", with the {test.correction.title()} correction"
    if test.correction == "none":
        is_nemenyi = test.posthoc_name.startswith("Nemenyi")
        correction = "" if is_nemenyi else ", without a correction for multiple tests"
    return f"Each pair of conditions was compared by {test.posthoc_name}{correction}."


def pairs_section(test: OmnibusTest) -> Section:
    """Tabulate the post-hoc tests, the clearest difference first."""
    if test.posthoc.empty:
        return Section("Pairs", [])
    table = test.posthoc.assign(differ=test.posthoc.index.isin(test.different.index))
    n_unclaimed = int((table["pvalue"] < test.significance_level).sum()) - len(test.different)
    unclaimed = Notice(
        f"The overall test is not significant, so no pair is claimed to differ, though the test "
        f"of {counted(n_unclaimed, 'pair')} is."
    )
    table = table.sort_values("pvalue_raw", kind="stable", ignore_index=True)
    table = table.drop(columns="pvalue_raw") if test.correction == "none" else table
    names = dict.fromkeys(["first", "second"], label_text)
    return Section(
        "Pairs",
        [
            Table(table, posthoc_text(test), headings=_HEADINGS, formats=names),
            unclaimed if n_unclaimed else None,
        ],
    )
