"""The covariance of each grouping's effects, and intervals for the variances.

A level's effect is seen with an error, so what the data measure is a mean square: the variance
plus that error's. The mean square has a chi-square interval, and the error's variance is taken off
both ends. The interval then starts at 0 where it should, and has an upper end even if the estimate
is 0. In a balanced design with many rows per level, it is the exact one.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

from ordinal_affect.core.arrays import Floats
from ordinal_affect.mixed.engine.estimates import CONFIDENCE_LEVEL
from ordinal_affect.mixed.engine.fitting import Fit
from ordinal_affect.mixed.engine.laplace import Point, over_root
from ordinal_affect.mixed.engine.search import Maximum

# The share of the noise's standard deviation below which that of an effect counts as 0.
ZERO = 1e-3


@dataclass(frozen=True)
class Variation:
    """One grouping's fitted covariance, the intervals of its diagonal, and its modes."""

    covariance: Floats
    low: Floats
    high: Floats
    modes: Floats
    is_singular: bool


def chi_square_interval(mean_square: Floats, df: Floats | float) -> tuple[Floats, Floats]:
    """Return the interval of an expected mean square."""
    tail = (1 - CONFIDENCE_LEVEL) / 2
    low, high = (mean_square * df / special.chdtri(df, share) for share in (tail, 1 - tail))
    return low, high


def variations(found: Fit, transforms: list[Floats], noise: float) -> list[Variation]:
    """Describe each grouping, with its effects multiplied by its transform.

    Without a `restricted` fit there are no intervals.
    """
    described, restricted = [], found.restricted
    point = restricted and _off_the_boundary(restricted.point, noise)
    for index, transform in enumerate(transforms):
        root, modes = found.roots[index], found.modes[index]
        covariance = transform @ root @ root.T @ transform.T
        is_zero = covariance.diagonal() < (ZERO * noise) ** 2 * (transform**2).sum(axis=1)
        covariance[is_zero], covariance[:, is_zero] = 0, 0
        low = high = np.full(len(root), np.nan)
        if restricted and point and np.isfinite(point.loss):
            low, high = _interval(restricted, point, index, transform)
        described.append(
            Variation(
                covariance,
                np.clip(low, 0, covariance.diagonal()),
                np.maximum(high, covariance.diagonal()),
                (transform @ root @ modes).T * ~is_zero,
                _is_singular(root, noise),
            )
        )
    return described


def _is_singular(root: Floats, noise: float) -> bool:
    return bool(np.abs(root.diagonal()).min() < ZERO * noise)


def _off_the_boundary(point: Point, noise: float) -> Point:
    """Return a point close by at which every root can be divided by."""
    model, roots = point.model, point.loadings.roots
    if not any(len(root) > 1 and _is_singular(root, noise) for root in roots):
        return point
    least = (ZERO * noise) ** 2
    roots = [linalg.cholesky(r @ r.T + least * np.eye(len(r)), lower=True) for r in roots]
    own = point.parameters[: model.n_own]
    return Point(model, np.append(own, model.effects.packed(roots)), point)


def _interval(
    restricted: Maximum, point: Point, index: int, transform: Floats
) -> tuple[Floats, Floats]:
    effects, root = point.model.effects, point.loadings.roots[index]
    grouping, design = effects.groupings[index], point.model.integrated
    # The fixed effects use up one level for each of their columns that the grouping reproduces.
    df = max(grouping.n_levels - grouping.reproduced(design).max(), 1)
    precision = over_root(point.determinant_slopes[index], root)
    mean_square = df * (transform @ np.linalg.pinv(precision) * transform).sum(axis=1)
    fitted = transform @ restricted.point.loadings.roots[index]
    variance, (row, column) = (fitted**2).sum(axis=1), np.nonzero(grouping.free)
    # Where the error's variance is itself uncertain, the Hessian shows it.
    entries = point.model.n_own + np.arange(effects.n_parameters)[effects.parameter_spans[index]]
    slopes = 2 * transform[:, row] * fitted[:, column]
    doubt = (slopes @ restricted.covariance[entries][:, entries] * slopes).sum(axis=1)
    mean_square = np.maximum(mean_square, np.sqrt(df * doubt / 2))
    low, high = chi_square_interval(mean_square, df)
    return variance + low - mean_square, variance + high - mean_square
