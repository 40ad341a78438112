"""What `rating_reliability` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ordinal_affect.core.estimate import Estimate
from ordinal_affect.core.result import Result
from ordinal_affect.reliability.ratings.order_effects import OrderEffects
from ordinal_affect.reliability.ratings.retest import Retest

# Krippendorff's customary thresholds for relying on data, and for tentative conclusions.
RELIABLE, TENTATIVE = 0.8, 0.667


@dataclass(frozen=True, eq=False)
class DimensionReliability(Result):
    """The reliability of one rated dimension.

    Attributes
    ----------
    name, level : str
        The dimension, and its level of measurement ("own distance" if one was given).
    levels : list or None
        The declared scale, or the categories found.
    value_range : tuple or None
        The lowest and the highest rating, if there are no `levels`.
    n_ratings, n_items, n_raters : int
        What was analysed. `n_raters` is None for anonymous raters.
    verdict : {"reliable", "tentative", "unreliable", "undefined"}
        Where alpha lies against 0.8 and 0.667.
    alpha : Estimate
        The headline: Krippendorff's alpha.
    coefficients : dict of Estimate
        Alpha and the others that suit the data, under keys such as "ICC2" and "gwet".
    raw_agreement : float
        The share of pairs of ratings of one item that are identical, averaged over items.
    left_out : list of str
        What did not enter, in sentences.
    note : str
        Raters whose names look like misspellings of each other, if any.
    raters : DataFrame or None
        As `rater_diagnostics` gives, flagged raters first and then by `alpha_without`.
    without_flagged : Estimate or None
        Alpha without the flagged raters, if there are any. All other figures include them.
    items, disputed : DataFrame
        As `item_diagnostics` gives: every item, and the ten most disputed.
    needed : DataFrame or None
        By target reliability, the ratings per item that it needs, with a range.
    scale_use : DataFrame
        The share of each level among all ratings, and for up to 24 raters.
    pairs : DataFrame or None
        As `rater_agreement` gives, for those raters.
    retest : Retest or None
    order : OrderEffects or None
    """

    name: str
    level: str
    levels: list[Any] | None
    value_range: tuple[float, float] | None
    n_ratings: int
    n_items: int
    n_raters: int | None
    verdict: str
    alpha: Estimate
    coefficients: dict[str, Estimate]
    raw_agreement: float
    left_out: list[str]
    note: str
    raters: pd.DataFrame | None
    without_flagged: Estimate | None
    items: pd.DataFrame = field(metadata={"json": False}, repr=False)
    disputed: pd.DataFrame
    needed: pd.DataFrame | None
    scale_use: pd.DataFrame
    pairs: pd.DataFrame | None
    retest: Retest | None
    order: OrderEffects | None

    @property
    def flagged(self) -> pd.Series:
        """The flag of each rater who has one."""
        flags = pd.Series(dtype=str) if self.raters is None else self.raters["flag"]
        return flags[flags != ""]

    def to_frame(self) -> pd.DataFrame:
        """Give the coefficients, a row each."""
        shared = Estimate.__dataclass_fields__
        rows = [{name: getattr(e, name) for name in shared} for e in self.coefficients.values()]
        return pd.DataFrame(rows).set_index("name")


@dataclass(frozen=True, eq=False, repr=False)
class RatingReliability(Result):
    """The reliability of each rated dimension. `result["arousal"]` gives one of them.

    Attributes
    ----------
    dimensions : dict of DimensionReliability
    confidence_level : float or None
    """

    dimensions: dict[str, DimensionReliability]
    confidence_level: float | None

    def __getitem__(self, name: str) -> DimensionReliability:
        return self.dimensions[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.dimensions)

    def to_frame(self) -> pd.DataFrame:
        """Give every coefficient of every dimension, a row each."""
        frames = {name: each.to_frame() for name, each in self.dimensions.items()}
        return pd.concat(frames, names=["dimension"])

    def __repr__(self) -> str:
        return self.to_frame()[["estimate", "ci_low", "ci_high", "n_items"]].to_string()


def verdict(alpha: float) -> str:
    """Place a value of alpha against the customary thresholds."""
    if np.isnan(alpha):
        return "undefined"
    return "reliable" if alpha >= RELIABLE else "tentative" if alpha >= TENTATIVE else "unreliable"
