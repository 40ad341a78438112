"""The sentences of a report on ratings: the answer, and the methods paragraph."""

import math
from collections.abc import Callable
from importlib.metadata import version

from ordinal_affect.core.errors import counted
from ordinal_affect.core.estimate import Estimate
from ordinal_affect.core.formats import interval, listing, number, percent
from ordinal_affect.reliability.ratings.result import (
    RELIABLE,
    TENTATIVE,
    DimensionReliability,
    verdict,
)

MEANINGS = {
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
_ORDERED = ("ordinal", "interval", "ratio")
_NAMED = 10  # raters, past which they are only counted
_NAMED_LEVELS = 5  # past which only the ends of an ordered scale are named
_VERDICTS = {
    "reliable": "The raters agree well enough to rely on a single rating.",
    "tentative": "The raters agree well enough for tentative conclusions from a single rating.",
    "unreliable": "The raters agree too little to rely on a single rating.",
}
_GROUPS = {
    "reliable": "A single rating can be relied on for {}.",
    "tentative": "A single rating supports tentative conclusions for {}.",
    "unreliable": "The raters agree too little to rely on a single rating of {}.",
    "undefined": "Agreement is undefined for {}.",
}


def stated(estimate: Estimate, digits: int = 3) -> str:
    """Write an estimate with its interval."""
    low, high = estimate.ci_low, estimate.ci_high
    return interval(estimate.estimate, low, high, estimate.confidence_level, digits)


def of_mean(found: DimensionReliability) -> Estimate | None:
    """Give the reliability of an item's mean rating, where there is one."""
    mean = found.coefficients.get("ICC2k") or found.coefficients.get("ICC1k")
    return None if mean is None or math.isnan(mean.estimate) else mean


def answer(found: DimensionReliability) -> str:
    """Say whether the labels can be trusted: one rating, then the mean of several."""
    if found.verdict == "undefined":
        return found.alpha.note
    parts = [_VERDICTS[found.verdict]]
    low, high = verdict(found.alpha.ci_low), verdict(found.alpha.ci_high)
    if low != high and low != "undefined":
        parts.append(f"The interval runs from {low} to {high}, so more items could settle it.")
    if (mean := of_mean(found)) and found.verdict != "reliable":
        sure = "is reliable" if mean.estimate >= RELIABLE else f"also falls short of {RELIABLE}"
        parts.append(f"An item's mean rating {sure} ({mean.name.split()[0]} {stated(mean)}).")
        if mean.estimate < RELIABLE and found.needed is not None:
            needed = found.needed.loc[RELIABLE, "needed"]
            if needed < 1000:
                parts.append(f"About {needed:,.0f} ratings per item would reach it.")
    return " ".join(parts)


def joint_answer(dimensions: list[DimensionReliability]) -> str:
    """Give the answer for several dimensions at once."""
    parts = [
        sentence.format(listing(names))
        for kind, sentence in _GROUPS.items()
        if (names := [found.name for found in dimensions if found.verdict == kind])
    ]
    means = {
        found.name: mean.estimate >= RELIABLE
        for found in dimensions
        if (mean := of_mean(found)) and found.verdict != "reliable"
    }
    if good := [name for name in means if means[name]]:
        parts.append(f"An item's mean rating is reliable for {listing(good)}.")
    if poor := [name for name in means if not means[name]]:
        parts.append(f"An item's mean rating falls short of {RELIABLE} for {listing(poor)}.")
    return " ".join(parts)


def what_was_read(found: DimensionReliability) -> str:
    """Count and name what entered, so that a column taken for a rater is seen at once."""
    who = "anonymous raters"
    if found.raters is not None:
        who = counted(len(found.raters), "rater")
        if len(found.raters) <= _NAMED:
            who += f" ({listing(sorted(map(str, found.raters.index)), _NAMED)})"
    if found.value_range:
        values = "from {:g} to {:g}".format(*found.value_range)
    elif len(levels := found.levels or []) > _NAMED_LEVELS and found.level in _ORDERED:
        values = f"with the {len(levels):,} levels {levels[0]} to {levels[-1]}"
    else:
        values = f"with the levels {listing(levels)}"
    return (
        f"Read {counted(found.n_ratings, 'rating')} of {counted(found.n_items, 'item')} by {who}, "
        f"{values}."
    )


def findings(found: DimensionReliability) -> list[str]:
    """List what explains the number: flagged raters, offsets, one dominant answer, retest."""
    points = [found.note, found.alpha.note if found.verdict != "undefined" else ""]
    if len(flagged := found.flagged):
        names = listing([f"{rater} ({flag})" for rater, flag in flagged.items()], limit=5)
        without = found.without_flagged
        points.append(
            f"{counted(len(flagged), 'rater')} flagged, and still included: {names}."
            + (f" Without them alpha is {stated(without)}." if without else "")
        )
    agreement, consistency = found.coefficients.get("ICC2"), found.coefficients.get("ICC3")
    if agreement and consistency and consistency.estimate - agreement.estimate > 0.1:
        points.append(
            "Some raters rate higher than others throughout: ignoring that lifts the ICC from "
            f"{number(agreement.estimate, 2)} to {number(consistency.estimate, 2)}."
        )
    shares = found.scale_use.iloc[0]
    if 0.6 <= shares.max() < 1 and found.verdict != "reliable":
        points.append(
            f'{percent(shares.max(), 0)} of ratings are "{shares.idxmax()}", so raters would often '
            f"match by chance; their raw agreement is {percent(found.raw_agreement, 0)}."
        )
    if found.retest:
        points.append(f"Raters agree with their own repeats at alpha {stated(found.retest.alpha)}.")
    return [point for point in points if point]


def methods(dimensions: list[DimensionReliability]) -> str:
    """Write the paragraph for a paper."""
    parts = []
    for design, group in _grouped(dimensions, _design).items():
        names = listing([found.name for found in group], limit=50)
        parts.append(f"For {names}, {design}" if len(group) < len(dimensions) else design)
    for name, group in _grouped(dimensions, lambda found: found.alpha.name).items():
        values = _values([(found.name, found.alpha) for found in group], len(dimensions))
        parts.append(f"Agreement between raters, by {name}, was {values}.")
    if (first := dimensions[0].alpha).confidence_level and "; " in first.method:
        unit = "clusters of items" if "cluster" in first.method else "items"
        parts.append(
            f"Intervals for alpha come from a jackknife over {unit} on Fisher's scale, and refer "
            "to these raters on new items."
        )
    with_mean = [(found.name, mean) for found in dimensions if (mean := of_mean(found))]
    for name, method in dict.fromkeys((mean.name, mean.method) for _, mean in with_mean):
        same = [pair for pair in with_mean if (pair[1].name, pair[1].method) == (name, method)]
        model = "two-way random effects, absolute agreement" if "2" in name else "one-way"
        parts.append(
            f"The reliability of an item's mean rating ({name}; {model}; {method}) was "
            f"{_values(same, len(dimensions))}."
        )
    if retests := [(found.name, found.retest.alpha) for found in dimensions if found.retest]:
        parts.append(
            "These figures use each rater's first rating of an item; alpha between a rater's "
            f"repeated ratings was {_values(retests, len(dimensions))}."
        )
    if flagged := {rater for found in dimensions for rater in found.flagged.index}:
        parts.append(
            f"Screening for constant, random or reversed answers flagged "
            f"{counted(len(flagged), 'rater')}, whose ratings were kept."
        )
    parts += dict.fromkeys(
        remark for found in dimensions for remark in found.left_out if "on request" in remark
    )
    parts.append(f"Coefficients were computed with ordinal_affect {version('ordinal-affect')}.")
    return " ".join(parts)


def _grouped(
    dimensions: list[DimensionReliability], key: Callable[[DimensionReliability], str]
) -> dict[str, list[DimensionReliability]]:
    groups: dict[str, list[DimensionReliability]] = {}
    for found in dimensions:
        groups.setdefault(key(found), []).append(found)
    return groups


def _design(found: DimensionReliability) -> str:
    who = "by anonymous raters" if found.n_raters is None else f"by {found.n_raters:,} raters"
    scale = f" with {len(found.levels)} levels" if found.levels else ""
    return (
        f"{counted(found.n_items, 'item')} were rated {who} on a scale{scale} treated as "
        f"{found.level.replace('own distance', 'having a custom distance')} "
        f"({found.n_ratings:,} ratings, {found.n_ratings / found.n_items:.1f} per item)."
    )


def _values(estimates: list[tuple[str, Estimate]], n_dimensions: int) -> str:
    if n_dimensions == 1:
        return stated(estimates[0][1], 2)
    return "; ".join(f"{stated(estimate, 2)} for {name}" for name, estimate in estimates)


READING = (
    f"By Krippendorff's rule of thumb, alpha from {RELIABLE} can be relied on and from {TENTATIVE} "
    "supports tentative conclusions; ratings of emotion often fall below both. Alpha's interval "
    "speaks of these raters on new items. That of ICC2 speaks of new raters too."
)
