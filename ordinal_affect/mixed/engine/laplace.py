"""The Laplace approximation of a mixed model's likelihood, and its exact gradient.

The loss is `-log p(responses | modes) + |modes|^2 / 2 + log det(precision) / 2`. It is exact for
the Gaussian family. Coefficients may be integrated out along with the random effects, which gives
the restricted likelihood (REML).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from ordinal_affect.core.arrays import Floats
from ordinal_affect.mixed.engine.effects import Effects, Loadings
from ordinal_affect.mixed.engine.elimination import Precision
from ordinal_affect.mixed.engine.families import Family, Rows

_MOST_MODE_STEPS = 60


@dataclass(frozen=True)
class Model:
    """A likelihood. Its parameters are the family's, those of `fixed`, then the effects'.

    The coefficients of `integrated` are integrated out, under a prior of precision `prior` around
    0. If `held` is given, the family's parameters stay at those values.
    """

    family: Family
    effects: Effects
    fixed: Floats
    integrated: Floats
    offset: Floats | float = 0.0
    prior: float = 0.0
    held: Floats | None = None

    @property
    def n_own(self) -> int:
        """The number of the family's parameters that vary."""
        return self.family.n_parameters if self.held is None else 0

    def split(self, parameters: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the family's parameters, the coefficients and the entries of the roots."""
        middle = self.n_own + self.fixed.shape[1]
        own = parameters[: self.n_own] if self.held is None else self.held
        return own, parameters[self.n_own : middle], parameters[middle:]


class Joint:
    """The joint precision of the random effects and then the integrated coefficients."""

    def __init__(self, model: Model, loadings: Loadings, weight: Floats) -> None:
        self.random = Precision(model.effects.pattern, loadings.rows, weight)
        self.log_determinant, self.size = self.random.log_determinant, model.effects.size
        self.covariance = np.zeros((0, 0))
        if n_integrated := model.integrated.shape[1]:
            # What the random effects absorb of each column, and what is left of it.
            weighted = weight[:, None] * model.integrated
            self.absorbed = self.random.solve(loadings.to_effects(weighted))
            self.left = model.integrated - loadings.to_rows(self.absorbed)
            self.weighted_left = weight[:, None] * self.left
            precision = self.left.T @ self.weighted_left + self.absorbed.T @ self.absorbed
            precision.flat[:: n_integrated + 1] += model.prior
            root, failed = lapack.dpotrf(precision)
            self.log_determinant += np.nan if failed else 2 * np.log(root.diagonal()).sum()
            self.covariance = lapack.dpotrs(root, np.eye(n_integrated))[0]

    def solve(self, right: Floats) -> Floats:
        """Multiply a vector or matrix by the inverse."""
        random = self.random.solve(right[: self.size])
        if not len(self.covariance):
            return random
        coefficients = self.covariance @ (right[self.size :] - self.absorbed.T @ right[: self.size])
        return np.concatenate([random - self.absorbed @ coefficients, coefficients])


class Point:
    """The model at one value of its parameters. The loss is infinite where they are impossible.

    The search for the modes starts from `near`, a point or its modes, and ends when no step is
    longer than `tolerance`.
    """

    def __init__(
        self, model: Model, parameters: Floats, near: "Near" = None, tolerance: float = 1e-8
    ) -> None:
        self.model, self.parameters = model, parameters
        own, coefficients, root_entries = model.split(parameters)
        self.loss = np.inf
        if not (np.diff(own[: model.family.n_thresholds]) > 0).all():
            return
        self.loadings = Loadings(model.effects, root_entries)
        self._offset = model.offset + np.dot(model.fixed, coefficients)
        self._rows_at: Callable[[Floats], Rows] = model.family.at(own)
        if self._find_modes(near, tolerance):
            self.weighted = self.joint
            if self.rows.weight is not self.rows.curvature:
                self.weighted = Joint(model, self.loadings, self.rows.weight)
            self.loss = self.weighted.log_determinant / 2 - self._height

    def _to_rows(self, modes: Floats) -> Floats:
        size = self.model.effects.size
        return self.loadings.to_rows(modes[:size]) + np.dot(self.model.integrated, modes[size:])

    def _to_modes(self, values: Floats) -> Floats:
        return np.concatenate([self.loadings.to_effects(values), self.model.integrated.T @ values])

    def _shrinkage(self, modes: Floats) -> Floats:
        size = self.model.effects.size
        return np.concatenate([modes[:size], self.model.prior * modes[size:]])

    def _move_to(self, modes: Floats) -> None:
        self.modes, self.rows = modes, self._rows_at(self._offset + self._to_rows(modes))
        shrinkage = self._shrinkage(modes)
        self._height = self.rows.log_likelihood - float(shrinkage @ modes) / 2
        self._totals = self.model.effects.transposed @ self.rows.score
        by_effect = self.loadings.scaled(self._totals, transposed=True)
        self._ascent = np.append(by_effect, self.rows.score @ self.model.integrated) - shrinkage

    def _climb(self, step: Floats) -> bool:
        """Take as much of the step as raises the joint density."""
        modes, least = self.modes, self._height - 1e-11 * (1 + abs(self._height))
        for halvings in range(30):
            self._move_to(modes + step / 2**halvings)
            if self._height >= least:
                return True
        return False

    def _find_modes(self, near: "Near", tolerance: float) -> bool:
        model = self.model
        modes = near.modes if isinstance(near, Point) else near
        if modes is None:
            modes = np.zeros(model.effects.size + model.integrated.shape[1])
        self._move_to(modes)
        if model.family.is_quadratic:
            self.joint = Joint(model, self.loadings, self.rows.curvature)
            self._move_to(modes + self.joint.solve(self._ascent))
            self._next_step = np.zeros_like(modes)
            return True
        # The neighbour's factor serves for a first step, and saves one of our own.
        if isinstance(near, Point):
            self._climb(near.joint.solve(self._ascent))
        for _ in range(_MOST_MODE_STEPS):
            self.joint = Joint(model, self.loadings, self.rows.curvature)
            step = self._next_step = self.joint.solve(self._ascent)
            if self.remaining < tolerance:
                return True
            if not np.isfinite(self.remaining) or not self._climb(step):
                break
        return False

    @property
    def remaining(self) -> float:
        """The longest step that the modes have yet to take."""
        return float(np.abs(self._next_step).max())

    @cached_property
    def _solved_rows(self) -> Floats:
        return self.weighted.random.solved_rows()

    @cached_property
    def determinant_slopes(self) -> list[Floats]:
        """Half the log-determinant's derivative by each root, at fixed weights."""
        effects, joint = self.model.effects, self.weighted
        weighted = self._solved_rows * self.rows.weight
        random = [
            each.columns @ weighted[span].T
            for each, span in zip(effects.groupings, effects.column_spans, strict=True)
        ]
        if not len(joint.covariance):
            return random
        totals = effects.blocks(effects.transposed @ joint.weighted_left)
        absorbed = effects.blocks(joint.absorbed @ joint.covariance)
        return [part - a @ b.T for part, a, b in zip(random, totals, absorbed, strict=True)]

    @cached_property
    def _score_totals(self) -> list[Floats]:
        return self.model.effects.blocks(self._totals)

    @cached_property
    def _leverage(self) -> Floats:
        """The variance of each row's predictor, given the responses."""
        joint, leverage = self.weighted, (self.loadings.rows * self._solved_rows).sum(axis=0)
        if len(joint.covariance):
            leverage += np.einsum("ij,ij->i", joint.left @ joint.covariance, joint.left)
        return leverage

    @cached_property
    def _adjoint(self) -> tuple[Floats, Floats]:
        """Half the log-determinant's derivative by each predictor, and the adjoint of the modes.

        The determinant depends on the modes through the weights. One solve gives the effect of
        their movement for all parameters, and corrects for what is left of their own gradient.
        """
        by_weights = self._leverage * self.rows.weight_slope / 2
        return by_weights, self.joint.solve(self._to_modes(by_weights) - self._ascent)

    def settled_loss(self) -> float:
        """Return the loss that one more step towards the modes would give, to first order."""
        if not np.isfinite(self.loss) or self.model.family.is_quadratic:
            return self.loss
        return self.loss + float(self._ascent @ (self._adjoint[1] + self._next_step / 2))

    @cached_property
    def gradient(self) -> Floats:
        """The derivatives of the loss, following the modes as they move."""
        model, effects, rows = self.model, self.model.effects, self.rows
        if model.family.is_quadratic:  # the weights do not depend on the modes
            adjoint, moved, by_predictor = 0 * self.modes, np.zeros(1), -rows.score
        else:
            by_weights, adjoint = self._adjoint
            moved = self._to_rows(adjoint)
            by_predictor = by_weights - rows.score - moved * rows.curvature
        by_root = [
            pulled @ modes.T + scores @ adjoints.T + slopes
            for pulled, modes, scores, adjoints, slopes in zip(
                effects.blocks(effects.transposed @ by_predictor),
                effects.blocks(self.modes),
                self._score_totals,
                effects.blocks(adjoint),
                self.determinant_slopes,
                strict=True,
            )
        ]
        by_own = rows.gradient(self._leverage, moved) if model.n_own else np.empty(0)
        return np.concatenate([by_own, by_predictor @ model.fixed, effects.packed(by_root)])

    def rough_hessian(self) -> Floats:
        """Return a Hessian that is never indefinite, and costs about one gradient.

        It is the information in the linear model that approximates this one at the modes. For
        the variances that is the mean of the observed and the expected information.
        """
        model = self.model
        variates = np.column_stack([model.fixed, *self._variance_variates()])
        shared = self.rows.curvature[:, None] * variates
        given_modes = variates.T @ shared
        if model.n_own:
            own, own_shared = self.rows.information()
            across = own_shared.T @ variates
            given_modes = np.vstack([np.hstack([own, across]), np.hstack([across.T, given_modes])])
            shared = np.hstack([own_shared, shared])
        on_modes = self._to_modes(shared)
        hessian = given_modes - on_modes.T @ self.joint.solve(on_modes)
        start = len(hessian) - model.effects.n_parameters
        for bend in self._root_bends():
            span = slice(start, start := start + len(bend))
            hessian[span, span] += bend
        return hessian

    def _variance_variates(self) -> list[Floats]:
        """For each entry of a root, the change in the rows' covariance times their scores."""
        effects, variates = self.model.effects, []
        for each, root, scores in zip(
            effects.groupings, self.loadings.roots, self._score_totals, strict=True
        ):
            for row, column in np.argwhere(each.free):
                change = np.outer(root[:, column], scores[row])
                change[row] += root[:, column] @ scores
                variates.append((each.columns * change.take(each.codes, axis=1)).sum(axis=0))
        return [variate / np.sqrt(2) for variate in variates]

    def _root_bends(self) -> list[Floats]:
        """The curvature that comes from squaring each root. It alone remains at a variance of 0."""
        bends = []
        for each, root, scores, slopes in zip(
            self.model.effects.groupings,
            self.loadings.roots,
            self._score_totals,
            self.determinant_slopes,
            strict=True,
        ):
            by_covariance = over_root(slopes, root) - scores @ scores.T
            row, column = np.nonzero(each.free)
            values, axes = np.linalg.eigh(by_covariance[row][:, row] * (column == column[:, None]))
            bends.append((axes * np.abs(values)) @ axes.T)
        return bends


Near = Point | Floats | None


def over_root(slope: Floats, root: Floats) -> Floats:
    """Divide one of the `determinant_slopes` by its root.

    This gives the precision of the grouping's effects, with everything else integrated out and
    their own variance included, summed over the levels.
    """
    if len(root) == 1:
        return slope / (root.item() or 1)
    lengths = np.sqrt((root**2).sum(axis=0))
    return (slope / lengths) @ np.linalg.pinv(root / lengths, rcond=1e-9)
