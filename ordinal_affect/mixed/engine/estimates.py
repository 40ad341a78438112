"""Intervals and tests for combinations of the estimates, on Satterthwaite's degrees of freedom."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from ordinal_affect.core.arrays import Bools, Floats

CONFIDENCE_LEVEL = 0.95
# A combination has no estimate if a flat direction moves it by this share of its variance.
_LEAK = 0.003


@dataclass(frozen=True)
class Estimates:
    """A model's estimates: the family's parameters, and then the coefficients.

    `covariance` is as R reports it, and `widened` allows for few levels of the groupings.
    `placement` (estimates x coefficients) says how they follow the design's coefficients.
    `errors` (many x coefficients x coefficients) holds independent errors, each of one standard
    error, in those coefficients' covariance. The likelihood has no maximum along `flat`.

    With a spread, the latent scale's unit is the noise at the reference levels, which may be one
    rater's and poorly known. Tests must not depend on that choice, so they measure effects against
    the average noise, whose logarithm is the combination `log_unit`.

    Each method takes combinations of the estimates as rows. A row of NaN is not estimable.
    """

    values: Floats
    covariance: Floats
    widened: Floats
    placement: Floats
    errors: Floats
    flat: Floats
    log_unit: Floats
    residual_df: int

    @property
    def has_tests(self) -> bool:
        """Whether `widened` is known. It is NaN after a search that failed."""
        return not np.isnan(self.widened).any()

    @property
    def unitless(self) -> "Estimates":
        """The same, for combinations that are not on the latent scale, such as log spreads."""
        return replace(self, log_unit=0 * self.log_unit)

    def unbounded(self, rows: Floats) -> Bools:
        """Mark the combinations on which the data set no limit."""
        return ((rows @ self.flat) ** 2).sum(axis=1) > _LEAK * _variances(rows, self.covariance)

    def df(self, rows: Floats) -> Floats:
        """Return each combination's degrees of freedom."""
        placed = rows @ self.placement
        doubt = (((placed @ self.errors) * placed).sum(axis=2) ** 2).sum(axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.minimum(2 * _variances(rows, self.widened) ** 2 / doubt, self.residual_df)

    def _in_average_units(self, rows: Floats) -> Floats:
        """Return how the combinations vary when they are measured against the average noise."""
        return rows - (rows @ self.values)[:, None] * self.log_unit

    def table(self, rows: Floats, n_together: int = 1) -> dict[str, Floats]:
        """Return t tests, with intervals of which `n_together` hold at once (Bonferroni)."""
        rows = np.where(self.unbounded(rows)[:, None], np.nan, rows)
        estimate, tested = rows @ self.values, self._in_average_units(rows)
        df, variance = self.df(tested), _variances(tested, self.widened)
        critical = special.stdtrit(df, (1 - CONFIDENCE_LEVEL) / 2 / n_together) ** 2
        # Fieller's interval for a ratio to the unit. It is the usual one if the unit is known.
        with_unit = self.widened @ self.log_unit
        shared, doubt = critical * (tested @ with_unit), critical * (self.log_unit @ with_unit)
        with np.errstate(divide="ignore", invalid="ignore"):
            squared = shared * (shared + 2 * estimate) + doubt * estimate**2
            reach = np.sqrt(squared + (1 - doubt) * critical * variance) / (1 - doubt)
            centre, reach = (estimate + shared) / (1 - doubt), np.where(doubt >= 1, np.inf, reach)
            se, statistic = np.sqrt(_variances(rows, self.covariance)), estimate / np.sqrt(variance)
        return {
            "estimate": estimate,
            "se": se,
            "df": df,
            "ci_low": centre - reach,
            "ci_high": centre + reach,
            "statistic": statistic,
            "pvalue": 2 * special.stdtr(df, -np.abs(statistic)),
        }

    def joint_test(self, rows: Floats) -> tuple[float, float, float, float]:
        """Test that all the combinations are 0. Return F, its two df and the p-value.

        The denominator's df pools those of uncorrelated combinations, as lmerTest does.
        """
        if not len(rows) or self.unbounded(rows).any() or not self.has_tests:
            return np.nan, len(rows), np.nan, np.nan
        tested = self._in_average_units(rows)
        variances, axes = np.linalg.eigh(tested @ self.widened @ tested.T)
        statistic = ((rows @ self.values @ axes) ** 2 / variances).mean()
        each = self.df(axes.T @ tested)
        if each.min() > 2:
            mean = (each / (each - 2)).mean()
            df = 2 * mean / (mean - 1)
        else:
            df = min(each.mean(), 2)
        return statistic, len(rows), df, special.fdtrc(len(rows), df, statistic)


def _variances(rows: Floats, covariance: Floats) -> Floats:
    return ((rows @ covariance) * rows).sum(axis=1)
