"""Everything about the reliability of one rated dimension."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ordinal_affect.core.errors import counted
from ordinal_affect.core.estimate import Estimate
from ordinal_affect.core.groups import cells
from ordinal_affect.core.ratings import Ratings
from ordinal_affect.core.scales import level_values
from ordinal_affect.reliability.alpha.coefficient import krippendorff_alpha
from ordinal_affect.reliability.alpha.cross_check import recomputed_alpha
from ordinal_affect.reliability.alpha.distances import level_names
from ordinal_affect.reliability.overlap import pairable
from ordinal_affect.reliability.ratings.categories import category_agreement
from ordinal_affect.reliability.ratings.coefficients import (
    choose_level,
    further_coefficients,
    is_continuous,
)
from ordinal_affect.reliability.ratings.diagnostics import (
    item_diagnostics,
    rater_agreement,
    rater_diagnostics,
    raters_needed,
)
from ordinal_affect.reliability.ratings.flags import with_dissenters
from ordinal_affect.reliability.ratings.order_effects import effects_of_order
from ordinal_affect.reliability.ratings.result import DimensionReliability
from ordinal_affect.reliability.ratings.retest import Occasions
from ordinal_affect.reliability.ratings.slips import misspelt_raters
from ordinal_affect.reliability.teams import separate_teams
from ordinal_affect.reliability.thresholds import RELIABLE, verdict

SHOWN_RATERS = 24  # in the tables that have a cell per level or per other rater
_SHOWN_ITEMS = 10
_BINS = 10


def analyse_dimension(
    name: str,
    data: Any,
    ratings: Ratings,
    left_out: list[str],
    exclusions: list[str],
    *,
    level: str | None,
    distance: Any,
    occasion: Hashable | None,
    order: Hashable | None,
    all_coefficients: bool,
    interval: str | None,
    confidence_level: float | None,
) -> DimensionReliability:
    """Analyse ratings that were checked from `data`, as `rating_reliability` describes."""
    level = level or choose_level(ratings)
    nominal = level == "nominal" or distance is not None
    measured: dict[str, Any] = {"level": level, "distance": distance}
    retest, left_out = None, [*left_out, *exclusions]
    if occasion is not None:
        occasions = Occasions(data, ratings, occasion)
        retest = occasions.retest(level, distance, confidence_level)
        ratings = ratings.subset(occasions.first)
        left_out = [
            *left_out,
            f"{counted(len(occasions.after), 'repeat rating')} entered only the retest; agreement "
            "between raters uses each rater's first rating of an item."
            if retest
            else "No rater rated an item on two occasions, so there is no retest.",
        ]
    paired, unused = pairable(ratings)
    # What was left out is said once, not in the note of every coefficient.
    ratings, paired = replace(ratings, n_missing=0), replace(paired, n_missing=0)
    alpha = krippendorff_alpha(paired, **measured, confidence_level=confidence_level)
    others, reasons = further_coefficients(
        ratings,
        nominal=nominal,
        everything=all_coefficients,
        interval=interval,
        confidence_level=confidence_level,
    )
    categories = None
    if level == "nominal" and distance is None:
        categories, reason = category_agreement(paired, confidence_level)
        reasons.append(reason)
    raters, without_flagged, pairs, shown = None, None, None, np.zeros(0, dtype=np.int64)
    if ratings.raters is not None:
        raters = rater_diagnostics(ratings, **measured)
        if retest:
            flags = raters["flag"].to_numpy(object)
            raters["flag"] = with_dissenters(flags, occasions.repeats, nominal=nominal)
        flagged = (raters["flag"] != "").to_numpy()
        trusted = ~flagged[ratings.raters]
        if flagged.any() and np.bincount(ratings.items, trusted).max() > 1:
            without_flagged = krippendorff_alpha(
                ratings.subset(trusted), **measured, confidence_level=confidence_level
            )
        shown = _raters_to_show(raters["n_ratings"].to_numpy(), flagged)
        some = ratings.subset(np.isin(ratings.raters, shown))
        if some.sizes.max() > 1:
            pairs = rater_agreement(some, coefficient="kappa" if nominal else "spearman")
        raters = raters.iloc[np.lexsort((-raters["alpha_without"].round(12), ~flagged))]
    items = item_diagnostics(ratings, **measured, confidence_level=confidence_level)
    return DimensionReliability(
        name=name,
        level=level if distance is None else "own distance",
        levels=ratings.levels,
        value_range=None if ratings.levels else (ratings.values.min(), ratings.values.max()),
        n_ratings=len(ratings.values),
        n_items=ratings.n_items,
        n_raters=ratings.n_raters,
        verdict=verdict(alpha.estimate),
        alpha=alpha,
        alpha_recomputed=recomputed_alpha(paired, level) if distance is None else None,
        coefficients={"alpha": alpha} | others,
        raw_agreement=_raw_agreement(paired),
        left_out=[part for part in (*left_out, unused, *reasons) if part],
        exclusions=exclusions,
        note=misspelt_raters(ratings),
        teams=separate_teams(ratings),
        raters=raters,
        without_flagged=without_flagged,
        items=items,
        disputed=items[items["disagreement"] > 1e-12].head(_SHOWN_ITEMS),
        needed=_needed(others.get("ICC2") or others.get("ICC1")),
        scale_use=_scale_use(ratings, shown, binned=not nominal and is_continuous(ratings)),
        pairs=pairs,
        categories=categories,
        retest=retest,
        order=None if order is None else effects_of_order(data, ratings, order, confidence_level),
        is_clustered=ratings.clusters is not None,
    )


def _raters_to_show(n_ratings: np.ndarray, flagged: np.ndarray) -> np.ndarray:
    """Choose the busiest raters, with up to a third of the places kept for flagged ones."""
    busiest = np.argsort(-n_ratings, kind="stable")
    favoured = np.isin(busiest, busiest[flagged[busiest]][: SHOWN_RATERS // 3])
    return np.sort(busiest[np.argsort(~favoured, kind="stable")][:SHOWN_RATERS])


def _raw_agreement(ratings: Ratings) -> float:
    _, item, _, counts = cells(ratings.items, ratings.coded[0])
    same = np.bincount(item, counts * (counts - 1))
    return float(np.mean(same / (ratings.sizes * (ratings.sizes - 1))))


def _needed(single: Estimate | None) -> pd.DataFrame | None:
    if single is None or np.isnan(single.estimate):
        return None
    targets = pd.Index([0.7, RELIABLE, 0.9], name="target")
    ends = {"needed": single.estimate, "fewest": single.ci_high, "most": single.ci_low}
    return pd.DataFrame(
        {
            name: [raters_needed(float(np.clip(end, 0, 1)), target) for target in targets]
            for name, end in ends.items()
        },
        index=targets,
    )


def _scale_use(ratings: Ratings, shown: np.ndarray, *, binned: bool) -> pd.DataFrame:
    codes, points = ratings.coded
    if binned:
        edges = np.linspace(points[0], points[-1], _BINS + 1)
        codes = np.digitize(ratings.values, edges[1:-1])
        digits = 3 + max(0, int(np.log10(np.abs(edges).max() / np.ptp(edges))))
        names: list[Any] = [f"from {edge:.{digits}g}" for edge in edges[:-1]]
    elif ratings.levels is not None:
        codes, names = np.searchsorted(level_values(ratings.levels), points)[codes], ratings.levels
    else:
        names = level_names(ratings, points)
    rows, labels = [codes], ["All raters"]
    if ratings.raters is not None and ratings.rater_labels is not None:
        rows += [codes[ratings.raters == at] for at in shown]
        labels += ratings.rater_labels[shown].tolist()
    shares = [np.bincount(row, minlength=len(names)) / len(row) for row in rows]
    index = pd.Index(labels, name="rater", dtype=object, tupleize_cols=False)
    return pd.DataFrame(shares, index=index, columns=names)
