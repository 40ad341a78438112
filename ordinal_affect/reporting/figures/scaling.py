"""Figures of a scale of items, and of the raters whose comparisons made it."""

from typing import TYPE_CHECKING

import numpy as np

from ordinal_affect.core.errors import InputError
from ordinal_affect.reporting.figures.intervals import plot_intervals
from ordinal_affect.reporting.figures.style import BLUE, GREY, RED, SKY, styled

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ordinal_affect.reliability.pairs.result import PreferenceReliability
    from ordinal_affect.scaling.scores import ItemScores

MOST_LABELS = 40
_MOST_POINTS = 500


def plot_scores(result: "ItemScores", *, item_set: int = 1, ax: "Axes | None" = None) -> "Axes":
    """Draw the items' scores with their intervals, best first.

    Past 40 items, the scores are a curve over their ranks, without labels.

    Parameters
    ----------
    result : ItemScores
    item_set : int, default=1
        Which set to draw, if the items fall into sets that were never compared.
    ax : Axes, optional
    """
    if item_set not in range(1, result.n_sets + 1):
        raise InputError(f"item_set must be from 1 to {result.n_sets}; got {item_set!r}.")
    table, label = result.to_frame(), f"{result.model} score"
    table = table[result.sets.reindex(table.index) == item_set]
    if len(table) <= MOST_LABELS:
        return plot_intervals(table, estimate="score", reference=0, xlabel=label, ax=ax)
    rows = np.linspace(0, len(table) - 1, min(len(table), _MOST_POINTS)).round().astype(int)
    shown = table.iloc[rows]
    with styled(ax) as ax:
        ax.fill_between(rows + 1, shown["ci_low"], shown["ci_high"], color=SKY, alpha=0.4, lw=0)
        ax.plot(rows + 1, shown["score"], color=BLUE)
        ax.set(xlabel="Rank", ylabel=label)
        ax.grid(axis="y")
    return ax


def plot_choice_agreement(result: "PreferenceReliability", *, ax: "Axes | None" = None) -> "Axes":
    """Draw how often each rater's choices follow the others' scale, marking flagged raters."""
    if "agreement" not in result.raters:
        raise InputError("This figure needs two or more named raters who compared the same items.")
    raters = result.raters.dropna(subset="agreement").sort_values("agreement", kind="stable")
    place, flagged = np.arange(1, len(raters) + 1), (raters["flag"] != "").to_numpy()
    honest = np.flatnonzero(~flagged)
    kinds = [(honest, BLUE, "o", "Not flagged"), (np.flatnonzero(flagged), RED, "D", "Flagged")]
    with styled(ax) as ax:
        ax.axhline(0.5, color=GREY, linestyle="--", linewidth=0.9)
        for rows, color, marker, label in kinds:
            if len(rows := rows[:: 1 + len(rows) // _MOST_POINTS]):
                shares = raters["agreement"].iloc[rows]
                ax.plot(place[rows], shares, marker, color=color, markersize=4, label=label)
        ax.set(
            xlabel="Raters, lowest first",
            ylabel="Choices that follow the others",
            ylim=(-0.03, 1.03),
        )
        ax.yaxis.set_major_formatter("{x:.0%}")
        ax.locator_params(axis="x", integer=True)
        if flagged.any():
            ax.legend(loc="lower right")
    return ax
