"""The methods paragraph of a report on ratings."""

import math
from collections.abc import Callable
from importlib.metadata import version

from ordinal_affect.core.errors import counted
from ordinal_affect.core.estimate import Estimate
from ordinal_affect.core.formats import listing
from ordinal_affect.reliability.ratings.result import DimensionReliability


def methods(dimensions: list[DimensionReliability]) -> str:
    """Write the paragraph for a paper."""
    parts = []
    for design, group in _grouped(dimensions, _design).items():
        names = listing([found.name for found in group], limit=50)
        parts.append(f"For {names}, {design}" if len(group) < len(dimensions) else design)
    for name, group in _grouped(dimensions, lambda found: found.alpha.name).items():
        values = _values([(found.name, found.alpha) for found in group], len(dimensions))
        parts.append(f"Agreement between raters, by {name}, was {values}.")
    if any(not math.isnan(found.alpha.ci_low) for found in dimensions):
        unit = "clusters of items" if dimensions[0].is_clustered else "items"
        parts.append(
            f"Intervals for alpha come from a jackknife over {unit} on Fisher's scale, and "
            "generalise to new items, with the raters fixed."
        )
    with_mean: dict[str, list[tuple[str, Estimate]]] = {}
    for found in dimensions:
        if mean := found.of_mean:
            is_two_way = "ICC2k" in found.coefficients
            model = "two-way random effects, absolute agreement" if is_two_way else "one-way"
            variant = f"{mean.name}; {model}; {mean.method}"
            with_mean.setdefault(variant, []).append((found.name, mean))
    parts += [
        f"The reliability of an item's mean rating ({variant}) was "
        f"{_values(same, len(dimensions))}."
        for variant, same in with_mean.items()
    ]
    majorities = [
        (found.name, found.categories.majority)
        for found in dimensions
        if found.categories and found.categories.majority.outcome == "estimated"
    ]
    if majorities:
        parts.append(
            "Alpha between the majority labels of two halves of each item's ratings, averaged over "
            "the splits and with a tie shared among its labels, was "
            f"{_values(majorities, len(dimensions))}."
        )
    if retests := [(found.name, found.retest.alpha) for found in dimensions if found.retest]:
        parts.append(
            "These figures use each rater's first rating of an item; alpha between a rater's "
            f"repeated ratings was {_values(retests, len(dimensions))}."
        )
    if flagged := {rater for found in dimensions for rater in found.flagged.index}:
        kinds = "random, dissenting" if retests else "random"
        parts.append(
            f"Screening for constant, {kinds} or reversed answers flagged "
            f"{counted(len(flagged), 'rater')}, whose ratings were kept."
        )
    if split := [found.name for found in dimensions if found.teams is not None]:
        which = f" of {listing(split, limit=50)}" if len(split) < len(dimensions) else ""
        parts.append(
            f"The raters{which} formed teams that shared no item, so differences between teams "
            "are confounded with differences between items."
        )
    parts += dict.fromkeys(remark for found in dimensions for remark in found.exclusions)
    parts.append(f"Coefficients were computed with ordinal_affect {version('ordinal-affect')}.")
    if confirmed := [found.name for found in dimensions if found.is_alpha_confirmed]:
        which = f" of {listing(confirmed, limit=50)}" if len(confirmed) < len(dimensions) else ""
        parts.append(
            f"Alpha{which} was confirmed with the krippendorff package {version('krippendorff')}."
        )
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
    level = "having a custom distance" if found.level == "own distance" else found.level
    return (
        f"{counted(found.n_items, 'item')} were rated {who} on a scale{scale} treated as "
        f"{level} ({found.n_ratings:,} ratings, {found.n_ratings / found.n_items:.1f} per item)."
    )


def _values(estimates: list[tuple[str, Estimate]], n_dimensions: int) -> str:
    if n_dimensions == 1:
        return estimates[0][1].stated(2)
    return "; ".join(f"{estimate.stated(2)} for {name}" for name, estimate in estimates)
