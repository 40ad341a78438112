"""A test of two samples, and the wording that the views of all tests share."""

import math

from ordinal_affect.core.formats import interval, number, p_equals
from ordinal_affect.reporting.blocks import Lead, Methods, Notice, Section
from ordinal_affect.significance.results import HypothesisTest, OmnibusTest


def sections(result: HypothesisTest) -> list[Section]:
    """Show the verdict, the numbers and the method."""
    if math.isnan(result.pvalue):
        verdict = "The test is undefined for these data."
    else:
        is_significant = result.pvalue < result.significance_level
        verdict = (
            f"The result is {'' if is_significant else 'not '}significant {level_text(result)}."
        )
    return [
        Section(
            result.name, [lead(result, verdict), Notice(result.note), Methods(method_text(result))]
        )
    ]


def lead(test: HypothesisTest, verdict: str) -> Lead:
    """Set a verdict under the test's statistic, and follow it with the effect size."""
    return Lead(
        f"{verdict} Effect size: {effect_text(test)}.",
        headline=statistic_text(test),
        label=test.name,
    )


def level_text(test: HypothesisTest) -> str:
    """Write the significance level for a sentence."""
    return f"at the {100 * test.significance_level:g}% level"


def statistic_text(test: HypothesisTest) -> str:
    """Write the statistic as a paper would, such as "F(2, 42) = 7.12, p = 0.002"."""
    if math.isnan(test.statistic):
        return f"{test.statistic_name} undefined"
    df = f"({', '.join(f'{each:.2f}'.removesuffix('.00') for each in test.df)})" if test.df else ""
    statistic = number(test.statistic, 2).removesuffix(".00")
    return f"{test.statistic_name}{df} = {statistic}, {p_equals(test.pvalue)}"


def effect_text(test: HypothesisTest) -> str:
    """Write the effect size with its name and interval."""
    # A difference in small units needs more decimals to show three digits.
    is_small = test.effect_name == "mean difference" and 1e-12 < abs(test.effect_size) < 0.1
    digits = 2 - math.floor(math.log10(abs(test.effect_size))) if is_small else 3
    size = interval(test.effect_size, test.ci_low, test.ci_high, test.confidence_level, digits)
    return f"{test.effect_name} {size}"


def method_text(test: HypothesisTest) -> str:
    """Say which test was run and what it gave."""
    sides = "two-sided" if test.alternative == "two-sided" else f"one-sided, {test.alternative}"
    details = [test.method, *([] if isinstance(test, OmnibusTest) else [sides]), f"n = {test.n:,}"]
    return f"{test.name} ({'; '.join(details)}): {statistic_text(test)}; {effect_text(test)}."
