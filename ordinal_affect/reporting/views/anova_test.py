"""An analysis of variance."""

from ordinal_affect.core.formats import listing, number, p_equals
from ordinal_affect.reporting.blocks import Lead, Methods, Notice, Section, Table
from ordinal_affect.reporting.views import posthoc
from ordinal_affect.reporting.views.hypothesis_test import lead, level_text
from ordinal_affect.significance.results import AnovaTest

_HEADINGS = {
    "statistic": "F",
    "effect_size": "generalised eta squared",
    "pvalue_uncorrected": "p, uncorrected",
    "pvalue_mauchly": "p, Mauchly",
}


def sections(result: AnovaTest, better: str | None = None) -> list[Section]:
    """Show the verdict, the effects, the pairs and the method."""
    effects = result.effects
    table = Table(
        effects[
            [
                "df1",
                "df2",
                "statistic",
                "pvalue",
                "effect_size",
                "epsilon",
                "pvalue_uncorrected",
                "pvalue_mauchly",
            ]
        ],
        "Effects. For p, both degrees of freedom are multiplied by epsilon (Greenhouse-Geisser).",
        headings=_HEADINGS,
    )
    reported = "; ".join(
        f"{row.Index}: F({number(row.df1 * row.epsilon, 2)}, {number(row.df2 * row.epsilon, 2)}) = "
        f"{number(row.statistic, 2)}, {p_equals(row.pvalue)}, {result.effect_name} "
        f"{number(row.effect_size)}"
        for row in effects.itertuples()
    )
    method = f"{result.name} ({result.method}; n = {result.n:,}). {reported}. "
    return [
        Section("Answer", [_lead(result, better), Notice(result.note)]),
        Section("Effects", [table]),
        posthoc.pairs_section(result),
        Section("Method", [Methods((method + posthoc.posthoc_text(result)).strip())]),
    ]


def _lead(result: AnovaTest, better: str | None) -> Lead:
    if len(result.effects) == 1:
        means = result.cells["mean"]
        leaders = means.index[means == (means.min() if better == "lower" else means.max())]
        praise = f"best mean ({better} is better)" if better else "highest mean"
        return lead(result, posthoc.verdict(result, leaders.tolist(), praise))
    pvalues = result.effects["pvalue"]
    groups = {
        f"Significant {level_text(result)}": pvalues < result.significance_level,
        "Not shown": pvalues >= result.significance_level,
        "Undefined": pvalues.isna(),
    }
    said = [
        f"{word}: {listing(pvalues.index[rows])}." for word, rows in groups.items() if rows.any()
    ]
    return Lead(f"{' '.join(said)} A colon marks an interaction.", label=result.name)
