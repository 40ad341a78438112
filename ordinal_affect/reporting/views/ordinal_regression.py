"""A fitted ordinal regression, and the test of proportional odds."""

from ordinal_affect.core.errors import counted
from ordinal_affect.core.formats import number, p_equals
from ordinal_affect.learners.ordinal.proportional_odds import ProportionalOddsTest
from ordinal_affect.learners.ordinal.summary import OrdinalSummary
from ordinal_affect.reporting.blocks import Figure, Lead, Methods, Section, Table
from ordinal_affect.reporting.figures.intervals import plot_intervals
from ordinal_affect.reporting.figures.style import rows_height
from ordinal_affect.reporting.views import page_view

_HEADINGS = {"standard_error": "SE", "ci_low": "lower", "ci_high": "upper", "pvalue": "p"}
_MOST_DRAWN = 30


@page_view.register
def sections(result: OrdinalSummary) -> list[Section]:
    """Show which features go with higher or lower ratings, the estimates and the method."""
    terms, level = result.coefficients, f"{100 * result.confidence_level:g}%"
    figure = Figure(
        lambda ax: plot_intervals(terms, reference=0, xlabel="Coefficient", ax=ax),
        f"Coefficients per unit of each feature, with {level} intervals.",
        height=rows_height(len(terms)),
    )
    estimates = [
        figure if len(terms) <= _MOST_DRAWN else None,
        Table(terms, "Coefficients. A positive one means higher ratings.", headings=_HEADINGS),
        Table(result.thresholds.drop(columns=["z", "pvalue"]), "Thresholds.", headings=_HEADINGS),
    ]
    return [
        Section("Answer", [Lead(result.answer)]),
        Section("Estimates", estimates),
        Section("Method", [Methods(_methods(result, level))]),
    ]


def _methods(result: OrdinalSummary, level: str) -> str:
    penalty = f" with a ridge penalty of {result.alpha:g}" if result.alpha else ""
    text = (
        f"A cumulative {result.link} model was fitted to {result.n_ratings:,.10g} ratings by "
        f"maximum likelihood{penalty} (log-likelihood {number(result.log_likelihood, 2)})."
    )
    if result.n_raters is not None:
        quadrature = f"adaptive Gauss-Hermite quadrature with {result.n_quadrature} nodes"
        text += (
            f" Each of {counted(result.n_raters, 'rater')} had a normally distributed intercept "
            f"(SD {number(result.rater_sd)}), integrated out by "
            + ("the Laplace approximation." if result.n_quadrature == 1 else f"{quadrature}.")
        )
    return f"{text} The {level} intervals are Wald intervals from the observed information."


@page_view.register
def _proportional_odds(result: ProportionalOddsTest) -> list[Section]:
    name = "Brant's test" if result.method == "brant" else "Likelihood-ratio test"
    statistic = f"χ²({result.df}) = {number(result.statistic, 2)}, {p_equals(result.pvalue)}"
    headline = "undefined" if result.outcome == "undefined" else statistic
    table = Table(result.features, "Each feature, uncorrected.")
    return [
        Section("Proportional odds", [Lead(result.answer, headline=headline, label=name), table])
    ]
