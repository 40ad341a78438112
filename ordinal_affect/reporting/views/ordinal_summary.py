"""A fitted ordinal regression."""

from typing import TYPE_CHECKING

from ordinal_affect.core.errors import counted
from ordinal_affect.core.formats import listing, number
from ordinal_affect.reporting.blocks import Figure, Lead, Methods, Notice, Section, Table
from ordinal_affect.reporting.figures.intervals import plot_intervals
from ordinal_affect.reporting.figures.style import rows_height

if TYPE_CHECKING:
    from ordinal_affect.learners.ordinal.summary import OrdinalSummary

_HEADINGS = {"standard_error": "SE", "ci_low": "lower", "ci_high": "upper", "pvalue": "p"}
_MOST_DRAWN = 30


def sections(result: "OrdinalSummary") -> list[Section]:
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
        Section("Answer", [Lead(_answer(result, level)), Notice(result.note)]),
        Section("Estimates", estimates),
        Section("Method", [Methods(_methods(result, level))]),
    ]


def _answer(result: "OrdinalSummary", level: str) -> str:
    terms = result.coefficients
    if terms["standard_error"].isna().all():
        return "The coefficients have no standard errors, so no effect can be tested."
    found = {"rise": terms.index[terms["ci_low"] > 0], "fall": terms.index[terms["ci_high"] < 0]}
    effects = [f"{way} with {listing(names)}" for way, names in found.items() if len(names)]
    if not effects:
        return f"No feature has a clear effect: every {level} interval includes 0."
    return (
        f"With the other features held equal, ratings {', and '.join(effects)}. This goes by "
        f"{level} intervals, not corrected for the number of features."
    )


def _methods(result: "OrdinalSummary", level: str) -> str:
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
