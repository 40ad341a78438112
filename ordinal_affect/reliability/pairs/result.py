"""What `preference_reliability` returns."""

from dataclasses import dataclass

import pandas as pd

from ordinal_affect.core.estimate import Estimate
from ordinal_affect.core.result import Result


@dataclass(frozen=True, eq=False)
class PreferenceReliability(Result):
    """The reliability of a set of paired comparisons.

    Attributes
    ----------
    split_half, agreement, intransitive : Estimate
    side_bias, consistency : Estimate or None
        None where the sides, or the ratings, were not given.
    raters : DataFrame
        Empty if the raters are anonymous. `agreement` is the share of a rater's choices that
        follow the others' scale, `intransitive` that of their triads that are circular, and
        `repeats_alike` that of their repeated answers that match. There are also `first_chosen`,
        `ties` and `follows_ratings`. `flag` is "constant" (only ties), "one side", "reversed",
        "random" or empty. Flagged raters stay in every coefficient.
    """

    split_half: Estimate
    agreement: Estimate
    intransitive: Estimate
    side_bias: Estimate | None
    consistency: Estimate | None
    raters: pd.DataFrame
    n_items: int
    n_raters: int | None
    n_comparisons: int
    n_ties: int
    confidence_level: float | None
    random_state: int | None
    note: str

    @property
    def estimates(self) -> list[Estimate]:
        """The coefficients that were computed, the headline first."""
        parts = self.split_half, self.agreement, self.intransitive, self.side_bias, self.consistency
        return [part for part in parts if part is not None]

    @property
    def flagged(self) -> pd.Series:
        """The flag of each rater who has one."""
        return self.raters["flag"][self.raters["flag"] != ""]

    def to_frame(self) -> pd.DataFrame:
        """Give a row per coefficient."""
        return pd.concat([part.to_frame() for part in self.estimates])
