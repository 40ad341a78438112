"""The reliability of ratings: the answer, then coefficients, raters, items and method."""

from functools import partial
from typing import Any

import pandas as pd

from ordinal_affect.core.formats import listing, percent
from ordinal_affect.reliability.ratings.dimension import SHOWN_RATERS
from ordinal_affect.reliability.ratings.flags import MIN_RATINGS
from ordinal_affect.reliability.ratings.result import (
    RELIABLE,
    DimensionReliability,
    RatingReliability,
)
from ordinal_affect.reporting import rating_wording as wording
from ordinal_affect.reporting.blocks import (
    Block,
    Bullets,
    Figure,
    Lead,
    Methods,
    Notice,
    Paragraph,
    Section,
    Table,
)
from ordinal_affect.reporting.figures import ratings as figures
from ordinal_affect.reporting.figures.intervals import plot_intervals
from ordinal_affect.reporting.figures.style import rows_height
from ordinal_affect.reporting.views import sections_of

_ILLUSTRATED = 8  # dimensions past which only the tables are shown, to keep the page small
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


def sections(result: RatingReliability) -> list[Section]:
    """Show every dimension, side by side where they can be."""
    dimensions = list(result.dimensions.values())
    several, illustrated = len(dimensions) > 1, len(dimensions) <= _ILLUSTRATED
    details = []
    for found in dimensions:
        parts = [_raters(found, illustrated), _items(found)]
        parts += [
            each for inner in (found.retest, found.order) if inner for each in sections_of(inner)
        ]
        if several:
            parts = [Section(f"{part.title}: {found.name}", part.blocks) for part in parts]
        details += parts
    method = Section("Method", [Methods(wording.methods(dimensions)), Paragraph(wording.READING)])
    return [_answer(dimensions), _coefficients(dimensions), *details, method]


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
        Section(f"Order: {found.name}", sections_of(found.order)[0].blocks)
        for found in dimensions
        if found.order
    ]
    return [
        _answer(dimensions),
        Section("Coefficients", [coefficients, _notes(dimensions)]),
        *orders,
    ]


def _merged(remarks: dict[str, list[str]]) -> list[str]:
    """Say each remark once, with its dimensions unless it holds for all."""
    holders: dict[str, list[str]] = {}
    for name, texts in remarks.items():
        for text in texts:
            holders.setdefault(text, []).append(name)
    return [
        text if len(names) == len(remarks) else f"{listing(names)}: {text}"
        for text, names in holders.items()
    ]


def _answer(dimensions: list[DimensionReliability]) -> Section:
    left_out = " ".join(_merged({found.name: found.left_out for found in dimensions}))
    read = " ".join(_merged({found.name: [wording.what_was_read(found)] for found in dimensions}))
    closing: list[Block] = [
        Paragraph(read if left_out else f"{read} No rating was left out."),
        *([Notice(left_out)] if left_out else []),
        Bullets(_merged({found.name: wording.findings(found) for found in dimensions})),
    ]
    if len(dimensions) == 1:
        (found,) = dimensions
        label = found.alpha.name + ("" if found.name == "value" else f" of {found.name}")
        lead = Lead(wording.answer(found), headline=wording.stated(found.alpha), label=label)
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
    return Section("Answer", [Lead(wording.joint_answer(dimensions)), side_by_side, *closing])


def _with_intervals(dimensions: list[DimensionReliability]) -> str:
    level = dimensions[0].alpha.confidence_level
    return "" if level is None else f", with {100 * level:g}% intervals"


def _notes(dimensions: list[DimensionReliability]) -> Bullets:
    notes = {
        found.name: [
            f"{estimate.name}. {estimate.note}"
            for key, estimate in found.coefficients.items()
            # Alpha's note is in the answer, and ICC2k's repeats ICC2's.
            if estimate.note and key not in ("alpha", "ICC2")
        ]
        for found in dimensions
    }
    return Bullets(_merged(notes))


def _coefficients(dimensions: list[DimensionReliability]) -> Section:
    meanings = {
        estimate.name: wording.MEANINGS[key]
        for found in dimensions
        for key, estimate in found.coefficients.items()
    }
    intervals = _with_intervals(dimensions)
    if len(dimensions) == 1:
        plotted = dimensions[0].to_frame()[["estimate", "ci_low", "ci_high"]]
        table = plotted.assign(measures=meanings).rename_axis("coefficient")
        plotted = plotted.rename(index=lambda name: name.replace("Krippendorff's a", "A"))
        blocks: list[Block] = [Table(table, f"Coefficients{intervals}.", headings=_HEADINGS)]
    else:
        plotted = pd.concat([found.alpha.to_frame() for found in dimensions])
        plotted.index = [found.name for found in dimensions]
        frames = {found.name: found.to_frame() for found in dimensions}
        wide = pd.DataFrame({name: frame["estimate"] for name, frame in frames.items()})
        long = pd.concat(frames, names=["dimension", "coefficient"])
        blocks = [
            Table(wide.reindex(list(meanings)).rename_axis("coefficient"), "Coefficients."),
            Bullets([f"{name}: {meaning}." for name, meaning in meanings.items()]),
            Table(
                long.loc[[name.endswith("k)") for _, name in long.index], "estimate":"ci_high"],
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
    return Section("Raters", [Paragraph(text), table, *drawn * illustrated])


def _items(found: DimensionReliability) -> Section:
    caption = "Items, the most disputed first. At disagreement 1, an item's ratings are as far "
    caption += "apart as ratings of different items."
    if "mean" in found.items:
        caption += " The last columns show how stable its mean is."
        if found.levels and pd.to_numeric(pd.Index(found.levels), errors="coerce").hasnans:
            caption += " Levels that are words count 0, 1, 2 and so on."
    formats = _FORMATS | dict.fromkeys(["bootstrap_se", "ci_low", "ci_high"], ".2f")
    rows = max(len(found.disputed), 1)
    return Section(
        "Items", [Table(found.items, caption, formats=formats, headings=_HEADINGS, max_rows=rows)]
    )
