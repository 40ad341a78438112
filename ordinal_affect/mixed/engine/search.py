"""Finding the maximum of a likelihood, and the Hessian there."""

from dataclasses import dataclass

import numpy as np

from ordinal_affect.core.arrays import Floats
from ordinal_affect.core.newton import minimise
from ordinal_affect.mixed.engine.laplace import Model, Point

_REMEMBERED_STEPS = 4
_ROUGH_STEPS = 25
_MOST_ROUNDS = 4
_LONGEST_STEP = 3.0
# Within this distance a rough Hessian is used again.
_NEAR = 0.02
# The squared distance from the maximum, in standard errors, at which a search ends. With this
# `_SIZE`, `minimise` ends there too, however many rows there are.
_LEAST_GAIN, _SIZE = 1e-9, 1e3
# The tolerance for the modes, far from the maximum.
LOOSEST = 1e-3
# The step of the differences, in standard errors.
_DIFFERENCE = 1e-4
# A standard error of 30 on the latent scale or more means that the data set no limit.
_LEAST_CURVATURE = 30.0**-2


@dataclass(frozen=True)
class Maximum:
    """Where the search ended.

    `covariance` is the inverse Hessian, without the `flat` directions (parameters x directions),
    in which the likelihood has no maximum. `covariance_errors` holds how the covariance of the
    integrated coefficients changes with independent errors of one standard error in the parameters.
    """

    point: Point
    covariance: Floats
    flat: Floats
    covariance_errors: Floats
    converged: bool


def maximise(start: Point) -> Maximum:
    """Climb with rough Hessians, then check the result against a differenced one."""
    following = start
    for _ in range(_MOST_ROUNDS):
        point = climb(following)
        local = _Differences(point)
        bends, turn = np.linalg.eigh(np.nan_to_num(local.hessian))
        axes, bent = local.basis @ turn, bends > _LEAST_CURVATURE
        covariance = (axes[:, bent] / bends[bent]) @ axes[:, bent].T
        step = covariance @ point.gradient
        at_saddle = bends.min(initial=0) < -0.01
        is_level = np.isfinite(local.hessian).all() and step @ point.gradient < 1e-7
        if converged := bool(is_level and not at_saddle):
            break
        # A root's entry that reaches 0 has no gradient, even if the variance is positive.
        escape = axes[:, 0] / 2 if at_saddle else 0
        following = Point(point.model, point.parameters - step + escape, point)
        if not np.isfinite(following.loss):
            break
    errors = np.tensordot((turn[:, bent] / np.sqrt(bends[bent])).T, local.covariance_slopes, 1)
    return Maximum(point, covariance, axes[:, ~bent], errors, converged)


def climb(start: Point) -> Point:
    """Return the maximum alone, unchecked."""
    return _Search(start).run()


def _reach(model: Model, directions: Floats) -> Floats:
    """Return the most that each direction (a column) moves a predictor or another parameter."""
    fixed = slice(model.n_own, model.n_own + model.fixed.shape[1])
    moved = np.abs(directions.T[:, fixed] @ model.fixed.T).max(axis=1, initial=0)
    return np.maximum(moved, np.abs(directions).max(axis=0, initial=0))


class _Differences:
    """The Hessian from differences of the gradient, in a basis where it is near the identity.

    Steps of one size in standard errors keep the flattest directions as accurate as the steepest.
    """

    def __init__(self, point: Point) -> None:
        bends, axes = np.linalg.eigh(point.rough_hessian())
        lengths = 1 / np.maximum(np.sqrt(np.abs(bends)), _reach(point.model, axes))
        self.basis, self.inverse_basis = axes * lengths, (axes / lengths).T
        changes = np.full_like(self.basis, np.nan)
        slopes = np.zeros((len(bends), *point.weighted.covariance.shape))
        for index, direction in enumerate(self.basis.T):
            moved = Point(point.model, point.parameters + _DIFFERENCE * direction, point)
            if np.isfinite(moved.loss):
                changes[index] = (moved.gradient - point.gradient) @ self.basis
                slopes[index] = moved.weighted.covariance - point.weighted.covariance
        self.hessian = (changes + changes.T) / (2 * _DIFFERENCE)
        self.covariance_slopes = slopes / _DIFFERENCE


class _Search:
    """Quasi-Newton steps: a rough Hessian, corrected by the last few steps (BFGS)."""

    def __init__(self, start: Point) -> None:
        self.latest = start
        self.rough, self.rough_at = start.rough_hessian(), start.parameters
        self.path: list[tuple[Floats, Floats]] = []

    def run(self) -> Point:
        start = self.latest.parameters
        point = minimise(self._evaluate, start, _SIZE, _Trial(self, self.latest)).point.point
        if point.remaining < 1e-8:
            return point
        settled = Point(point.model, point.parameters, point)
        return settled if np.isfinite(settled.loss) else point

    def _evaluate(self, parameters: Floats) -> "_Trial":
        distance = np.abs(parameters - self.latest.parameters).max(initial=0)
        tolerance = float(np.clip(1e-3 * distance**2, 1e-8, LOOSEST))
        return _Trial(self, Point(self.latest.model, parameters, self.latest, tolerance))

    def step_from(self, point: Point) -> Floats:
        self.latest = point
        self.path.append((point.parameters, point.gradient))
        if len(self.path) > _ROUGH_STEPS + len(point.parameters):
            local = _Differences(point)
            hessian = local.inverse_basis.T @ local.hessian @ local.inverse_basis
        else:
            if not np.abs(point.parameters - self.rough_at).max(initial=0) < _NEAR:
                self.rough, self.rough_at = point.rough_hessian(), point.parameters
            hessian = self._corrected(self.rough.copy())
        bends, axes = np.linalg.eigh(np.nan_to_num(hessian))
        along = point.gradient @ axes / np.maximum(np.abs(bends), 1e-10)
        return axes @ np.clip(along, -_LONGEST_STEP, _LONGEST_STEP)

    def _corrected(self, hessian: Floats) -> Floats:
        recent = np.array(self.path[-_REMEMBERED_STEPS - 1 :])
        for step, change in np.diff(recent, axis=0):
            expected = hessian @ step
            seen, foreseen = step @ change, step @ expected
            # A step of many standard errors tells little about the curvature at its end.
            if 0.01 * foreseen < seen < 1:
                hessian += np.outer(change, change) / seen - np.outer(expected, expected) / foreseen
        return hessian


class _Trial:
    """A point as `minimise` takes it."""

    def __init__(self, search: _Search, point: Point) -> None:
        self.search, self.point, self.loss = search, point, point.settled_loss()

    def newton(self) -> tuple[Floats, Floats]:
        gradient, step = self.point.gradient, self.search.step_from(self.point)
        # A step of 0 ends the search at once, where a tiny one would cost another point.
        return gradient, step * (gradient @ step >= _LEAST_GAIN)
