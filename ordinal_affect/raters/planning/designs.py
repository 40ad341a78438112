"""The designs that can be planned, and what a study of a given size achieves in each.

Every formula takes the variances as numbers, or as arrays of values that a pilot leaves possible.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from ordinal_affect.reliability.icc.bounds import f_quantiles, mls_bounds
from ordinal_affect.reliability.icc.variances import Variances

Components = Mapping[str, Any]
COMPONENTS = ("item", "rater", "residual", "item_slope", "rater_slope")
# Whether each condition has its own raters, and its own items.
DESIGNS = {
    "items-nested": (False, True),
    "raters-nested": (True, False),
    "both-nested": (True, True),
    "crossed": (False, False),
}


@dataclass(frozen=True)
class Agreement:
    """A study whose result is an intraclass correlation of some `form`."""

    form: str
    confidence_level: float

    @property
    def needs(self) -> list[str]:
        """The variances on which the plan depends."""
        return ["item", *["rater"] * self.form.startswith("ICC2"), "residual"]

    def totals(self, n_raters: int, n_items: float) -> dict[str, float]:
        """Count what is paid for. Under ICC1, each item has its own raters."""
        n_ratings = n_raters * n_items
        people = n_ratings if self.form.startswith("ICC1") else n_raters
        return {"rater": people, "item": n_items, "rating": n_ratings}

    def reliability(self, variances: Components, n_raters: int, n_items: float) -> Any:
        """Return the coefficient, which does not depend on the number of items."""
        return self._coefficient(variances["item"], self._error(variances), n_raters)

    def width(self, variances: Components, n_raters: int, n_items: float) -> Any:
        """Return the width of `icc`'s interval when the mean squares are as expected."""
        error = self._error(variances)
        rater = variances["rater"] if self.form.startswith("ICC2") else 0.0
        return np.vectorize(self._width)(variances["item"], rater, error - rater, n_raters, n_items)

    def _error(self, variances: Components) -> Any:
        is_consistency = self.form.startswith("ICC3")
        return variances["residual"] + (0 if is_consistency else variances.get("rater", 0))

    def _coefficient(self, item: Any, error: Any, n_raters: int) -> Any:
        return item / (item + error / (n_raters if self.form.endswith("k") else 1))

    def _width(self, item: float, rater: float, residual: float, k: int, n: int) -> float:
        df = (k - 1) * (n if self.form.startswith("ICC1") else n - 1)
        parts = Variances(item, rater, residual, k, n, n - 1, k - 1, df, "")
        is_absolute = self.form.startswith("ICC2")
        down, up = f_quantiles(parts, is_absolute, self.confidence_level)
        low, high = (
            self._coefficient((item + residual / k) * factor - residual / k, rater + residual, k)
            for factor in (1 / down, up)
        )
        if is_absolute:
            bottom, top = mls_bounds(parts, self.confidence_level)
            # As in `icc`, the F interval serves below 0, where these bounds stop.
            low = self._coefficient(bottom, 1 - bottom, k) or min(low, 0)
            high = self._coefficient(top, 1 - top, k)
        return float(high - low)


@dataclass(frozen=True)
class Experiment:
    """A comparison of two conditions. Its raters and items are counted per condition."""

    design: str
    effect: float
    confidence_level: float

    @property
    def needs(self) -> list[str]:
        """The variances on which the plan depends."""
        pairs = zip(("rater", "item"), DESIGNS[self.design], strict=True)
        return [*(name if is_nested else f"{name}_slope" for name, is_nested in pairs), "residual"]

    def totals(self, n_raters: int, n_items: float) -> dict[str, float]:
        """Count what is paid for, over both conditions."""
        own_raters, own_items = DESIGNS[self.design]
        people, items = n_raters * (1 + own_raters), n_items * (1 + own_items)
        return {"rater": people, "item": items, "rating": 2 * n_raters * n_items}

    def power(self, variances: Components, n_raters: int, n_items: float) -> Any:
        """Return the power of the two-sided test on Satterthwaite's degrees of freedom."""
        own_raters, own_items = DESIGNS[self.design]
        # A slope is the difference of two deviations, one in each condition.
        rater = variances["rater"] if own_raters else variances["rater_slope"] / 2
        item = variances["item"] if own_items else variances["item_slope"] / 2
        noise = variances["residual"]
        of_raters, of_items = noise + n_items * rater, noise + n_raters * item
        mean_square = of_raters + of_items - noise
        df = mean_square**2 / (
            of_raters**2 / ((n_raters - 1) * (1 + own_raters))
            + of_items**2 / ((n_items - 1) * (1 + own_items))
            + noise**2 / ((n_raters - 1) * (n_items - 1) * (1 + (own_raters or own_items)))
        )
        noncentrality = self.effect**2 * n_raters * n_items / (2 * mean_square)
        critical = special.fdtri(1, df, self.confidence_level)
        # The square of a noncentral t is a noncentral F. scipy's fails for extreme noncentralities,
        # where the power no longer changes, and is NaN where it underflows.
        noncentrality = np.clip(noncentrality, 1e-8, 1e6)
        return 1 - np.nan_to_num(special.ncfdtr(1, df, noncentrality, critical))
