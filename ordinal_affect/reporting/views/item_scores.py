"""A scale of items."""

from ordinal_affect.core.errors import counted
from ordinal_affect.reporting.blocks import Figure, Lead, Methods, Section, Table
from ordinal_affect.reporting.figures.scaling import MOST_LABELS, plot_scores
from ordinal_affect.reporting.figures.style import rows_height
from ordinal_affect.reporting.views import page_view, terminal_view
from ordinal_affect.scaling.scores import ItemScores

_HEADINGS = {"standard_error": "SE", "ci_low": "lower", "ci_high": "upper", "n_comparisons": "n"}
_EFFECTS = {"order": "Advantage of being shown first", "log_tie": "Log of the tie parameter"}


@page_view.register
def sections(result: ItemScores) -> list[Section]:
    """Show which items lead, the scores, and how they were fitted."""
    return [*summary(result), Section("Method", [Methods(_methods(result))])]


@terminal_view.register
def summary(result: ItemScores) -> list[Section]:
    """Give the answer and the scores."""
    table, level = result.to_frame(), f"{100 * result.confidence_level:g}%"
    table = table.dropna(axis="columns", how="all")
    intervals = f", with {level} intervals" if "ci_low" in table else ""
    size = int((result.sets == 1).sum())
    figure = Figure(
        lambda ax: plot_scores(result, ax=ax),
        f"The scores{' of set 1' if result.n_sets > 1 else ''}{intervals}.",
        height=rows_height(size) if size <= MOST_LABELS else 3.0,
    )
    scores = Table(
        table,
        f"Scores about {_origin(result)}{intervals}.",
        headings=_HEADINGS,
        max_rows=MOST_LABELS,
    )
    effects = Table(
        result.effects.rename(_EFFECTS),
        f"Further parameters, in the units of the scores{intervals}.",
        headings=_HEADINGS,
    )
    return [
        Section("Answer", [Lead(result.answer)]),
        Section("Scores", [figure, scores, effects]),
    ]


def _origin(result: ItemScores) -> str:
    if result.reference is None:
        return "a mean of 0" + " in each set" * (result.n_sets > 1)
    return f"item {result.reference}" + " (in other sets, their mean)" * (result.n_sets > 1)


def _methods(result: ItemScores) -> str:
    noun = "ranking" if result.model == "Plackett-Luce" else "comparison"
    sentences = [
        f"{counted(int(result.scores.count()), 'item')} were scaled from "
        f"{result.n_observations:,.10g} {noun}{'s' * (result.n_observations != 1)} with a "
        f"{result.model} model, fitted by maximum likelihood."
    ]
    if result.prior:
        sentences.append(
            f"To keep every score finite, each item was given {result.prior:g} wins and as many "
            "losses against an imaginary item of score 0."
        )
    if result.ties is not None:
        half = result.ties == "half"
        sentences.append(
            "A tie counted as half a win each." if half else "Ties followed Davidson's model."
        )
    if "order" in result.effects.index:
        sentences.append("The model included an advantage for the item shown first.")
    sentences.append(f"Scores are given about {_origin(result)}.")
    if result.standard_errors.notna().any():
        sentences.append(f"Uncertainty is given by {result.interval_method}.")
    return " ".join(sentences)
