"""The reliability of ratings: the answer, then coefficients, raters, items and method."""

from functools import partial
from typing import Any

import pandas as pd

from ordinal_affect.core.estimate import BOUNDS
from ordinal_affect.core.formats import attributed, listing, percent
from ordinal_affect.reliability.ratings.dimension import SHOWN_RATERS
from ordinal_affect.reliability.ratings.flags import MIN_RATINGS
from ordinal_affect.reliability.ratings.order_effects import OrderEffects
from ordinal_affect.reliability.ratings.result import (
    DimensionReliability,
    RatingReliability,
)
from ordinal_affect.reliability.ratings.retest import Retest
from ordinal_affect.reliability.thresholds import RELIABLE, TENTATIVE
from ordinal_affect.reporting.blocks import (
    Block,
    Bullets,
    Figure,
    Lead,
    Methods,
    Paragraph,
    Section,
    Table,
)
from ordinal_affect.reporting.figures import ratings as figures
from ordinal_affect.reporting.figures.intervals import plot_intervals
from ordinal_affect.reporting.figures.style import rows_height
from ordinal_affect.reporting.views import page_view, terminal_view
from ordinal_affect.reporting.views.categories import category_section
from ordinal_affect.reporting.views.labels import label_table, with_intervals, with_ties
from ordinal_affect.reporting.views.rating_methods import methods

_ILLUSTRATED = 8  # dimensions past which only the tables are shown, to keep the page small
_ORDERED = ("ordinal", "interval", "ratio")
_NAMED = 10  # raters, past which they are only counted
_NAMED_LEVELS = 5  # past which only the ends of an ordered scale are named
_MEANINGS = {
    "alpha": "Agreement of one rating with another, beyond chance",
    "ICC1": "One rating, whoever gave it",
    "ICC1k": "An item's mean rating",
    "ICC2": "One rating; raters' offsets count as error",
    "ICC2k": "An item's mean rating; offsets count as error",
    "ICC3": "One rating, ignoring raters' offsets",
    "ICC3k": "An item's mean rating, ignoring offsets",
    "fleiss": "Identical answers, beyond chance",
    "cohen": "Two raters, beyond their own habits",
    "gwet": "Stays high when one answer dominates",
    "spearman": "Two raters' order of the items",
    "concordance": "Two raters' values being equal",
    "cronbach": "The raters' mean, ignoring offsets",
    "kendall": "All raters' order of the items",
}
_GUIDE = (
    f"By Krippendorff's rule of thumb, alpha from {RELIABLE} can be relied on and from {TENTATIVE} "
    "supports tentative conclusions; ratings of emotion often fall below both. The interval of "
    "ICC2 generalises to new raters as well as to new items."
)
_HEADINGS = {
    "ci_low": "from",
    "ci_high": "to",
    "n_items": "items",
    "n_raters": "raters",
    "n_ratings": "ratings",
    "levels_used": "levels used",
    "modal": "top answer",
    "modal_share": "top answer's share",
    "pearson": "Pearson",
    "spearman": "Spearman",
    "alpha_without": "alpha without",
    "bootstrap_se": "bootstrap SE",
}
_FORMATS: dict[str, Any] = {"coverage": percent, "modal_share": partial(percent, digits=0)}
_FORMATS |= dict.fromkeys(["mean", "sd", "bias", "pearson", "spearman", "disagreement"], ".2f")


@page_view.register
def sections(result: RatingReliability) -> list[Section]:
    """Show every dimension, side by side where they can be."""
    dimensions = list(result.dimensions.values())
    several, illustrated = len(dimensions) > 1, len(dimensions) <= _ILLUSTRATED
    details = []
    for found in dimensions:
        parts = [category_section(found.categories, illustrated)] if found.categories else []
        parts += [_raters(found, illustrated), _items(found)]
        parts += [_repeats(found.retest)] if found.retest else []
        parts += _order(found.order) if found.order else []
        if several:
            parts = [Section(f"{part.title}: {found.name}", part.blocks) for part in parts]
        details += parts
    method = Section("Method", [Methods(methods(dimensions)), Paragraph(_GUIDE)])
    return [_answer(result), _coefficients(dimensions), *details, method]


@terminal_view.register
def summary(result: RatingReliability) -> list[Section]:
    """Give what a terminal shows: the answer, and the coefficients to five decimals."""
    table = result.to_frame()[["estimate", "ci_low", "ci_high", "n_items"]]
    formats = dict.fromkeys(table.columns[:3], ".5f")
    if len(result.dimensions) == 1:
        table = table.droplevel("dimension")
    table = table.rename_axis(index={"name": "coefficient"})
    dimensions = list(result.dimensions.values())
    coefficients = Table(table, formats=formats, headings=_HEADINGS, max_rows=len(table))
    orders = [
        Section("", [Paragraph(f"{found.name}:" * (len(dimensions) > 1)), *each.blocks])
        for found in dimensions
        for each in (_order(found.order) if found.order else [])
    ]
    categories = [
        Section(
            "Categories" + f": {found.name}" * (len(dimensions) > 1),
            [label_table(found.categories.to_frame(), result.confidence_level)],
        )
        for found in dimensions
        if found.categories
    ]
    shown = Section("Coefficients", [coefficients, _notes(dimensions)])
    return [_answer(result), shown, *categories, *orders]


@page_view.register
def _dimension(result: DimensionReliability) -> list[Section]:
    return sections(RatingReliability({result.name: result}, result.alpha.confidence_level))


@page_view.register
def _retest(result: Retest) -> list[Section]:
    return [Section("Retest", [Lead(result.answer), *_repeats(result).blocks])]


def _repeats(result: Retest) -> Section:
    raters = result.raters[result.raters["n_repeats"] > 0]
    table = Table(
        raters.sort_values("same" if result.shift is None else "correlation", kind="stable"),
        "Each rater against their own repeats, the least consistent first. Occasions were taken "
        f"in the order {listing(result.occasions)}.",
        formats={"same": percent},
        headings={"n_repeats": "repeats", "same": "identical", "shift": "mean change"},
        max_rows=10,
    )
    return Section("Retest", [table])


@page_view.register
def _order(result: OrderEffects) -> list[Section]:
    table = Table(
        result.to_frame()[BOUNDS].rename_axis("effect"),
        "Effects of order, with item and rater held fixed: the first two in points of the scale, "
        "the third per point. The verdict is corrected for there being three; the intervals "
        "are not.",
        headings=_HEADINGS,
    )
    return [Section("Order", [Paragraph(result.answer), table])]


def _who_and_what(found: DimensionReliability) -> list[str]:
    """Name the raters and the values, so that a column taken for a rater is seen at once."""
    who = ""
    if found.raters is not None and len(found.raters) <= _NAMED:
        who = f"The raters are {listing(sorted(map(str, found.raters.index)), _NAMED)}."
    if found.value_range:
        values = "run from {:g} to {:g}".format(*found.value_range)
    elif len(levels := found.levels or []) > _NAMED_LEVELS and found.level in _ORDERED:
        values = f"have the {len(levels):,} levels {levels[0]} to {levels[-1]}"
    else:
        values = f"have the levels {listing(levels)}"
    return [who, f"The ratings {values}."]


def _answer(result: RatingReliability) -> Section:
    dimensions = list(result.dimensions.values())
    read = attributed({found.name: _who_and_what(found) for found in dimensions})
    findings = attributed({found.name: found.findings for found in dimensions})
    closing: list[Block] = [Paragraph(" ".join(read)), Bullets(findings)]
    if len(dimensions) == 1:
        (found,) = dimensions
        label = found.alpha.name + ("" if found.name == "value" else f" of {found.name}")
        lead = Lead(result.answer, headline=found.alpha.stated(), label=label)
        return Section("Answer", [lead, *closing])
    table = pd.DataFrame(
        {
            "alpha": found.alpha.estimate,
            "ci_low": found.alpha.ci_low,
            "ci_high": found.alpha.ci_high,
            "verdict": found.verdict,
            "level": found.level,
            "n_items": found.n_items,
            "n_ratings": found.n_ratings,
        }
        for found in dimensions
    ).set_axis(pd.Index([found.name for found in dimensions], name="dimension"))
    caption = f"Krippendorff's alpha of each dimension{_with_intervals(dimensions)}."
    side_by_side = Table(table, caption, headings=_HEADINGS, max_rows=100)
    return Section("Answer", [Lead(result.answer), side_by_side, *closing])


def _with_intervals(dimensions: list[DimensionReliability]) -> str:
    return with_intervals(dimensions[0].alpha.confidence_level)


def _notes(dimensions: list[DimensionReliability]) -> Bullets:
    notes = {found.name: [found.confirmation, *found.coefficient_notes] for found in dimensions}
    return Bullets(attributed(notes))


def _coefficients(dimensions: list[DimensionReliability]) -> Section:
    meanings = {
        estimate.name: _MEANINGS[key]
        for found in dimensions
        for key, estimate in found.coefficients.items()
    }
    intervals = _with_intervals(dimensions)
    if len(dimensions) == 1:
        plotted = dimensions[0].to_frame()[["estimate", "ci_low", "ci_high"]]
        table = plotted.assign(measures=meanings).rename_axis("coefficient")
        plotted = plotted.rename(index={dimensions[0].alpha.name: "Alpha"})
        blocks: list[Block] = [Table(table, f"Coefficients{intervals}.", headings=_HEADINGS)]
    else:
        plotted = pd.concat([found.alpha.to_frame() for found in dimensions])
        plotted.index = [found.name for found in dimensions]
        frames = {found.name: found.to_frame() for found in dimensions}
        wide = pd.DataFrame({name: frame["estimate"] for name, frame in frames.items()})
        long = pd.concat(frames, names=["dimension", "coefficient"])
        means = [
            (found.name, estimate.name)
            for found in dimensions
            for key, estimate in found.coefficients.items()
            if key in ("ICC1k", "ICC2k", "ICC3k")
        ]
        blocks = [
            Table(wide.reindex(list(meanings)).rename_axis("coefficient"), "Coefficients."),
            Bullets([f"{name}: {meaning}." for name, meaning in meanings.items()]),
            Table(
                long.loc[long.index.isin(means), BOUNDS],
                f"The reliability of an item's mean rating{intervals}.",
                headings=_HEADINGS,
            ),
        ]
    what = "Each coefficient" if len(dimensions) == 1 else "Krippendorff's alpha of each dimension"
    figure = Figure(
        lambda ax: plot_intervals(plotted, reference=RELIABLE, ax=ax),
        f"{what}{intervals}. The dashed line marks {RELIABLE}.",
        height=rows_height(len(plotted)),
    )
    drawn = figure if plotted["estimate"].notna().any() else None
    return Section("Coefficients", [*blocks, _notes(dimensions), drawn, _needed(dimensions)])


def _needed(dimensions: list[DimensionReliability]) -> Table | None:
    frames = {found.name: found.needed for found in dimensions if found.needed is not None}
    if not frames:
        return None
    caption = "Ratings per item for the mean to reach a target reliability"
    if len(dimensions) == 1:
        (table,) = frames.values()
        caption += ", and the range that the ICC's interval allows"
    else:
        table = pd.DataFrame({name: frame["needed"] for name, frame in frames.items()})
    table = table.rename(index=str)
    return Table(table, f"{caption}.", formats=dict.fromkeys(table.columns, ",.0f"))


def _raters(found: DimensionReliability, illustrated: bool) -> Section:
    raters, pairs, use = found.raters, found.pairs, found.scale_use
    which = ""
    if raters is not None and len(raters) > SHOWN_RATERS:
        which = (
            f" Of {len(raters):,} raters, {SHOWN_RATERS} are shown: the busiest, and flagged ones."
        )
    scale_use = Figure(
        lambda ax: figures.plot_scale_use(use, ax=ax),
        f"Use of the scale.{which}",
        height=2.2 if raters is None else 1.2 + 0.19 * len(use),
    )
    if raters is None:
        anonymous = Paragraph("The raters are anonymous, so none can be singled out.")
        return Section("Raters", [anonymous, scale_use if illustrated else None])
    ordered = "bias" in raters
    verdict = f"Flagged: {len(found.flagged):,} of {len(raters):,}. " * bool(len(found.flagged))
    text = (verdict or "No rater is flagged. ") + (
        f"A flag marks answers that look constant, random or reversed, and needs {MIN_RATINGS} "
        "ratings of items that others rated too. It is a reason to look, not proof."
    )
    if found.retest:
        text += " A dissenting rater agrees as little as a random one, but repeats their ratings."
    table = Table(
        raters[["flag", "alpha_without", *raters.columns.drop(["flag", "alpha_without"])]],
        "Each rater, those who lower alpha most first. "
        + ("Bias and correlations" if ordered else "Agreement and kappa")
        + " are against the others who rated the same items.",
        formats=_FORMATS,
        headings=_HEADINGS,
        max_rows=15,
    )
    drawn = [scale_use]
    # On a handful of shared items the colours would show only noise.
    if pairs is not None and len(raters) > 2 and pairs["n_items"].median() >= MIN_RATINGS:
        label = "Spearman correlation" if ordered else "Cohen's kappa"
        drawn.append(
            Figure(
                lambda ax: figures.plot_rater_agreement(pairs, label=label, ax=ax),
                f"Each pair of raters, on the items that both rated.{which}",
                height=figures.square_height(len(use) - 1),
            )
        )
    if len(raters) > SHOWN_RATERS:
        caption = "Every rater whose agreement with the others is defined."
        drawn.insert(0, Figure(lambda ax: figures.plot_raters(raters, ax=ax), caption))
    return Section("Raters", [Paragraph(text), table, _teams(found), *drawn * illustrated])


def _teams(found: DimensionReliability) -> Table | None:
    if found.teams is None:
        return None
    table = found.teams.rename(columns={"raters": "members"})
    table["members"] = [listing(members, len(members)) for members in table["members"]]
    caption = "Teams of raters that share no item with one another, the smallest first."
    return Table(table, caption, formats=_FORMATS, headings=_HEADINGS, max_rows=15)


def _items(found: DimensionReliability) -> Section:
    caption = "Items, the most disputed first. At disagreement 1, an item's ratings are as far "
    caption += "apart as ratings of different items."
    if "mean" in found.items:
        caption += " The last columns show how stable its mean is."
        if found.levels and pd.to_numeric(pd.Index(found.levels), errors="coerce").hasnans:
            caption += " Levels that are words count 0, 1, 2 and so on."
    formats = _FORMATS | dict.fromkeys(["bootstrap_se", "ci_low", "ci_high"], ".2f")
    rows = max(len(found.disputed), 1)
    items = with_ties(found.items) if "tied" in found.items else found.items
    table = Table(items, caption, formats=formats, headings=_HEADINGS, max_rows=rows)
    return Section("Items", [table])
