"""Significance tests: the answer, the conditions, the pairs and the method."""

import math

from ordinal_affect.core.errors import counted, sentences
from ordinal_affect.core.formats import label_text, number, p_equals
from ordinal_affect.reporting.blocks import Figure, Lead, Methods, Notice, Paragraph, Section, Table
from ordinal_affect.reporting.figures import significance as figures
from ordinal_affect.reporting.figures.style import rows_height
from ordinal_affect.reporting.views import page_view
from ordinal_affect.significance.results import (
    AnovaTest,
    FriedmanTest,
    HypothesisTest,
    OmnibusTest,
    RankComparison,
    SignificanceAnalysis,
)
from ordinal_affect.significance.t_results import EquivalenceTest, TTest

_MOST_DRAWN = 30
_EFFECTS = {
    "df1": "df1",
    "df2": "df2",
    "statistic": "F",
    "pvalue": "p",
    "effect_size": "generalised eta squared",
    "epsilon": "epsilon",
    "pvalue_uncorrected": "p, uncorrected",
    "pvalue_mauchly": "p, Mauchly",
}
_PAIRS = {"rank_difference": "difference in mean rank", "pvalue_raw": "p, uncorrected"}


@page_view.register
def _analysis(result: SignificanceAnalysis) -> list[Section]:
    test = result.test
    why = Paragraph(f"Why this test: {result.reason}")
    answer = Section("Answer", [_lead(test, result.answer), Notice(result.discord), why])
    if isinstance(test, OmnibusTest):
        return [answer, conditions(result), *page_view(test)[1:]]
    first, second = map(label_text, result.conditions.index)
    method = f"We compared {result.value} between {first} and {second}. {_method(test)}"
    return [answer, conditions(result), Section("Method", [Methods(method)])]


@page_view.register
def _test(test: HypothesisTest) -> list[Section]:
    return [Section("Answer", [_lead(test, test.answer), Methods(_method(test))])]


@page_view.register
def _ranks(test: RankComparison) -> list[Section]:
    ranks = test.mean_ranks.sort_values(kind="stable", ascending=test.better is not None)
    f_form = ""
    if isinstance(test, FriedmanTest) and not math.isnan(test.iman_davenport.statistic):
        statistic = test.iman_davenport.statistic_text()
        f_form = f"Iman and Davenport's form of the test gives {statistic}."
    diagram = None
    if len(ranks) <= _MOST_DRAWN and test.posthoc["pvalue"].notna().any():
        diagram = Figure(
            lambda ax: figures.plot_critical_difference(test, ax=ax),
            "Critical-difference diagram. A blue bar joins conditions of which no two were shown "
            "to differ.",
            height=figures.critical_difference_height(test),
        )
    caption = f"Mean ranks; rank 1 is the {'best' if test.better else 'lowest'} value."
    table = Table(ranks.to_frame(), caption, headings={"mean_rank": "mean rank"})
    return [
        Section("Answer", [_lead(test, test.answer)]),
        Section("Ranks", [diagram, table]),
        _pairs(test),
        Section("Method", [Methods(sentences(_method(test), f_form, _posthoc_method(test)))]),
    ]


@page_view.register
def _anova(test: AnovaTest) -> list[Section]:
    table = Table(
        test.effects[list(_EFFECTS)],
        "Effects. For p, both degrees of freedom are multiplied by epsilon (Greenhouse-Geisser).",
        headings=_EFFECTS,
    )
    reported = "; ".join(
        f"{row.Index}: F({number(row.df1 * row.epsilon, 2)}, {number(row.df2 * row.epsilon, 2)}) = "
        f"{number(row.statistic, 2)}, {p_equals(row.pvalue)}, {test.effect_name} "
        f"{number(row.effect_size)}"
        for row in test.effects.itertuples()
    )
    method = f"{test.name} ({test.method}; n = {test.n:,}). {reported}."
    return [
        Section("Answer", [_lead(test, test.answer)]),
        Section("Effects", [table]),
        _pairs(test),
        Section("Method", [Methods(sentences(method, _posthoc_method(test)))]),
    ]


def _lead(test: HypothesisTest, answer: str) -> Lead:
    several = isinstance(test, AnovaTest) and len(test.effects) > 1
    return Lead(answer, headline="" if several else test.statistic_text(), label=test.name)


def _method(test: HypothesisTest) -> str:
    sides = "two-sided" if test.alternative == "two-sided" else f"one-sided, {test.alternative}"
    details = [test.method, *([] if isinstance(test, OmnibusTest) else [sides]), f"n = {test.n:,}"]
    if isinstance(test, EquivalenceTest):
        details[1] = f"margin {test.margin:g}"
    return sentences(
        f"{test.name} ({'; '.join(details)}): {test.statistic_text()}; {test.effect_text()}.",
        test.evidence if isinstance(test, TTest) else "",
    )


def _posthoc_method(test: OmnibusTest) -> str:
    if test.posthoc.empty:
        return ""
    correction = f", with the {test.correction.title()} correction"
    if test.correction == "none":
        correction = "" if test.is_nemenyi else ", without a correction for multiple tests"
    return f"Each pair of conditions was compared by {test.posthoc_name}{correction}."


def _pairs(test: OmnibusTest) -> Section:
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
    caption = "Each pair of conditions, the clearest difference first."
    names = dict.fromkeys(["first", "second"], label_text)
    pairs = Table(table, caption, headings=_PAIRS, formats=names)
    return Section("Pairs", [pairs, unclaimed if n_unclaimed else None])


def conditions(result: SignificanceAnalysis) -> Section:
    """Describe the values in each condition."""
    table = result.conditions
    caption = f"Each condition's {result.value}, in the data that entered the test."
    if result.test.is_binary:
        shares = Table(table[["n", "mean"]], caption, headings={"mean": "share positive"})
        return Section("Conditions", [shares])
    figure = Figure(
        lambda ax: figures.plot_conditions(result, ax=ax),
        "Each condition's range (line), middle half (bar), median (circle) and mean (cross).",
        height=rows_height(len(table)),
    )
    drawn = figure if len(table) <= _MOST_DRAWN else None
    return Section("Conditions", [drawn, Table(table, caption)])
