"""Fitting a mixed model, with what its tests need to allow for few raters or stimuli.

Maximum likelihood underestimates a variance that rests on few levels. So the ordinal and binomial
families are fitted twice. The first fit gives the estimates and standard errors. The second
re-estimates the variances alone, with the coefficients integrated out as in REML, and its
uncertainty gives Satterthwaite's degrees of freedom. The Gaussian family needs only the second.
"""

from dataclasses import dataclass, replace

import numpy as np

from ordinal_affect.core.arrays import Floats
from ordinal_affect.core.groups import group_sum
from ordinal_affect.mixed.engine.effects import Effects
from ordinal_affect.mixed.engine.estimates import Estimates
from ordinal_affect.mixed.engine.families import Family
from ordinal_affect.mixed.engine.laplace import Model, Point
from ordinal_affect.mixed.engine.search import LOOSEST, Maximum, maximise

# Keeps a coefficient that runs to infinity from doing so a second time.
_WEAK_PRIOR = 1e-6


@dataclass(frozen=True)
class Fit:
    """A fitted model, with each grouping's root and its modes in standard units.

    `restricted` is None unless both searches converged.
    """

    estimates: Estimates
    log_likelihood: float
    roots: list[Floats]
    modes: list[Floats]
    restricted: Maximum | None


def fit(family: Family, effects: Effects, design: Floats) -> Fit:
    """Fit a model whose design has orthogonal columns of mean square 1.

    For a family with thresholds, the first column holds ones, and the thresholds stand for it.
    """
    with np.errstate(all="ignore"):
        if family.is_quadratic:
            return _fit_gaussian(family, effects, design)
        first = _fit_by_laplace(family, effects, design)
        return _widen(first, family, effects, design)


def gaussian_start(family: Family, effects: Effects, design: Floats) -> Point:
    """Return a first point of a Gaussian model's restricted likelihood."""
    own, _, root_entries = _first_guess(family, effects, design)
    return Point(Model(family, effects, design[:, :0], design), np.append(own, root_entries))


def _fit_gaussian(family: Family, effects: Effects, design: Floats) -> Fit:
    n_own, (n_rows, width) = family.n_parameters, design.shape
    best = maximise(gaussian_start(family, effects, design))
    point, covariance = best.point, np.zeros((n_own + width, n_own + width))
    covariance[:n_own, :n_own] = best.covariance[:n_own, :n_own]
    covariance[n_own:, n_own:] = point.joint.covariance
    estimates = Estimates(
        values=np.append(point.parameters[:n_own], point.modes[effects.size :]),
        covariance=covariance,
        widened=covariance,
        placement=np.eye(n_own + width, width, -n_own),
        errors=best.covariance_errors,
        flat=np.eye(n_own + width, n_own) @ best.flat[:n_own],
        log_unit=np.zeros(n_own + width),
        residual_df=n_rows - width,
    )
    log_likelihood = width * np.log(2 * np.pi) / 2 - point.loss
    roots, modes = point.loadings.roots, effects.blocks(point.modes)
    return Fit(estimates, log_likelihood, roots, modes, best if best.converged else None)


def _laplace_start(family: Family, effects: Effects, design: Floats) -> Point:
    n_absorbed = min(family.n_thresholds, 1)
    model = Model(family, effects, design[:, n_absorbed:], design[:, :0])
    own, coefficients, root_entries = _first_guess(family, effects, design)
    # An outlying predictor can put a row too far into a tail. Coefficients of 0 never do.
    for share in (1, 0):
        guess = np.concatenate([own, share * coefficients[n_absorbed:], root_entries])
        if np.isfinite((start := Point(model, guess, tolerance=LOOSEST)).loss):
            break
    return start


def _fit_by_laplace(family: Family, effects: Effects, design: Floats) -> Fit:
    """Maximise the likelihood. The estimates have no `widened` covariance if that fails."""
    best, (n_rows, width) = maximise(_laplace_start(family, effects, design)), design.shape
    point, size = best.point, len(best.covariance) - effects.n_parameters
    placement, log_unit = np.eye(size, width, width - size), np.zeros(size)
    if family.n_thresholds:  # a higher intercept is lower thresholds
        placement[:, 0] = np.where(np.arange(size) < family.n_thresholds, -1, 0)
    log_unit[family.n_thresholds : family.n_parameters] = family.spread.mean(axis=0)
    covariance = best.covariance[:size, :size]
    estimates = Estimates(
        values=point.parameters[:size],
        covariance=covariance,
        widened=covariance if best.converged else np.full_like(covariance, np.nan),
        placement=placement,
        errors=np.empty((0, width, width)),
        flat=best.flat[:size],
        log_unit=log_unit,
        residual_df=n_rows - width,
    )
    return Fit(estimates, -point.loss, point.loadings.roots, effects.blocks(point.modes), None)


def _widen(first: Fit, family: Family, effects: Effects, design: Floats) -> Fit:
    """Add to the covariance what it gains when the variances are the restricted ones."""
    estimates = first.estimates
    if not estimates.has_tests:
        return first
    own, coefficients = np.split(estimates.values, [family.n_parameters])
    offset = design[:, min(family.n_thresholds, 1) :] @ coefficients
    model = Model(family, effects, design[:, :0], design, offset, _WEAK_PRIOR, own)
    modes = np.concatenate([*(block.ravel() for block in first.modes), np.zeros(design.shape[1])])
    start = Point(model, effects.packed(first.roots), modes)
    if not np.isfinite(start.loss) or not (restricted := maximise(start)).converged:
        return first
    growth = restricted.point.weighted.covariance - start.weighted.covariance
    widened = estimates.covariance + estimates.placement @ growth @ estimates.placement.T
    estimates = replace(estimates, widened=widened, errors=restricted.covariance_errors)
    return replace(first, estimates=estimates, restricted=restricted)


def _first_guess(family: Family, effects: Effects, design: Floats) -> tuple[Floats, Floats, Floats]:
    """Regress the normal scores on the design, then take each effect out of them in turn."""
    scores = family.normal_scores()
    coefficients = scores @ design / len(scores)
    residual, spent = scores - design @ coefficients, design.shape[1]
    squares: list[list[tuple[float, float]]] = [[] for _ in effects.groupings]
    for index in np.argsort([each.n_levels for each in effects.groupings]):
        each = effects.groupings[index]
        for column in each.columns:
            weight = group_sum(each.codes, column**2) + 1e-9
            means = group_sum(each.codes, column * residual) / weight
            residual, spent = residual - column * means[each.codes], spent + each.n_levels - 1
            squares[index].append((weight @ means**2 / weight.sum(), 1 / weight.mean()))
    noise = max(float(residual @ residual) / max(len(scores) - spent, len(scores) / 4), 1e-8)
    own, origin, unit = family.guess(np.sqrt(noise))
    roots = [
        np.diag([np.sqrt(max(seen - noise * chance, noise * chance / 2)) for seen, chance in part])
        for part in squares
    ]
    coefficients = unit * coefficients + origin * design.mean(axis=0)
    return own, coefficients, unit * effects.packed(roots)
