"""How a response depends on its linear predictor: ordinal, binomial and Gaussian.

A family has parameters of its own: thresholds, if any, and then the coefficients of the logarithm
of its noise's spread. `Family.at` fixes them, and the `Rows` that it leads to hold each row's
log-probability and the derivatives that the Laplace approximation needs.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from ordinal_affect.core.arrays import Floats, Ints
from ordinal_affect.core.groups import group_sum
from ordinal_affect.mixed.links import FAR, LINKS, Intervals, Link, normal_scores


class Rows(ABC):
    """All rows, at one value of their linear predictors.

    `score` and `curvature` are the first and minus the second derivative of the log-probability by
    the predictor. `weight` is what stands for the curvature in the determinant.
    """

    log_likelihood: float
    score: Floats

    @property
    @abstractmethod
    def curvature(self) -> Floats: ...

    @property
    def weight(self) -> Floats:
        return self.curvature

    @property
    @abstractmethod
    def weight_slope(self) -> Floats:
        """The derivative of the weight by the predictor."""

    @abstractmethod
    def gradient(self, leverage: Floats, moved: Floats) -> Floats:
        """Differentiate `leverage @ weight / 2 + moved @ score - log_likelihood`.

        The derivatives are by the family's own parameters.
        """

    @abstractmethod
    def information(self) -> tuple[Floats, Floats]:
        """Return roughly the information on the family's parameters, given the predictors.

        The second array (rows x parameters) is the part that they share with each predictor.
        """


class Family(ABC):
    """A response, and the columns (rows x coefficients) that predict its log spread."""

    is_quadratic = False
    n_thresholds = 0

    def __init__(self, spread: Floats) -> None:
        self.spread = spread

    @property
    def n_parameters(self) -> int:
        return self.n_thresholds + self.spread.shape[1]

    def sharpness(self, parameters: Floats) -> Floats:
        """Return 1 over each row's spread."""
        return np.exp(-np.dot(self.spread, parameters[self.n_thresholds :]))

    @abstractmethod
    def at(self, parameters: Floats) -> Callable[[Floats], Rows]:
        """Return the function from linear predictors to rows."""

    @abstractmethod
    def normal_scores(self) -> Floats:
        """Return the responses on a scale of variance at most 1, for a first guess."""

    @abstractmethod
    def guess(self, noise: float) -> tuple[Floats, float, float]:
        """Guess the parameters from the standard deviation of the noise in the normal scores.

        Also return the origin and the unit of those scores on the scale of the predictor.
        """


class Gaussian(Family):
    """Values of unit variance. The first column of `spread` holds ones."""

    is_quadratic = True

    def __init__(self, values: Floats, spread: Floats) -> None:
        super().__init__(spread)
        self.values = values

    def at(self, parameters: Floats) -> Callable[[Floats], Rows]:
        log_spread = np.dot(self.spread, parameters)
        constant = -log_spread.sum() - len(log_spread) * np.log(2 * np.pi) / 2
        return partial(_GaussianRows, self, np.exp(-2 * log_spread), constant)

    def normal_scores(self) -> Floats:
        return self.values

    def guess(self, noise: float) -> tuple[Floats, float, float]:
        return np.append(np.log(noise), np.zeros(self.n_parameters - 1)), 0.0, 1.0


class _GaussianRows(Rows):
    def __init__(
        self, family: Gaussian, precision: Floats, constant: float, predictor: Floats
    ) -> None:
        self.spread, self.precision = family.spread, precision
        residual = family.values - predictor
        self.score = precision * residual
        self.squares = self.score * residual
        self.log_likelihood = constant - self.squares.sum() / 2

    @property
    def curvature(self) -> Floats:
        return self.precision

    @property
    def weight_slope(self) -> Floats:
        return np.zeros_like(self.score)

    def gradient(self, leverage: Floats, moved: Floats) -> Floats:
        return (1 - self.squares - leverage * self.precision) @ self.spread

    def information(self) -> tuple[Floats, Floats]:
        # The mean of the observed and the expected information.
        own = 2 * (self.spread.T * self.squares) @ self.spread
        return own, np.sqrt(2) * self.score[:, None] * self.spread


class Ordinal(Family):
    """Levels 0, 1, ..., all in use, with P(level <= j) = F((threshold j - predictor) / spread)."""

    # How the bounds of a row's interval move when its predictor rises.
    direction = -1

    def __init__(self, level: Ints, link: Link, spread: Floats) -> None:
        super().__init__(spread)
        self.level, self.link, self.n_thresholds = level, link, int(level.max())

    def limits(self, parameters: Floats) -> tuple[Floats, Floats]:
        """Return the bounds of each row's interval, for a predictor of 0."""
        cuts = np.concatenate([[-FAR], parameters[: self.n_thresholds], [FAR]])
        return cuts[:-1].take(self.level), cuts[1:].take(self.level)

    def at(self, parameters: Floats) -> Callable[[Floats], Rows]:
        return partial(_IntervalRows, self, self.limits(parameters), self.sharpness(parameters))

    @cached_property
    def _normal(self) -> tuple[Floats, Floats]:
        return normal_scores(np.bincount(self.level) / np.float64(len(self.level)))

    def normal_scores(self) -> Floats:
        scores = self._normal[1][self.level]
        return scores / scores.std()

    def guess(self, noise: float) -> tuple[Floats, float, float]:
        middle, sd = self.link.like_normal()
        unit = sd / max(noise, 0.25)
        thresholds = middle + unit * self._normal[0]
        return np.append(thresholds, np.zeros(self.spread.shape[1])), 0.0, unit


class Binomial(Ordinal):
    """Levels 0 and 1, with P(1) = F(predictor / spread).

    As in lme4, the determinant takes the expected curvature. Under the logit link that is the
    observed one.
    """

    direction = 1

    def __init__(self, level: Ints, link: Link, spread: Floats) -> None:
        super().__init__(level, link, spread)
        self.n_thresholds = 0

    def limits(self, parameters: Floats) -> tuple[Floats, Floats]:
        return np.where(self.level, -FAR, 0.0), np.where(self.level, 0.0, FAR)

    def at(self, parameters: Floats) -> Callable[[Floats], Rows]:
        rows = _IntervalRows if self.link is LINKS["logit"] else _ExpectedRows
        return partial(rows, self, self.limits(parameters), self.sharpness(parameters))

    def guess(self, noise: float) -> tuple[Floats, float, float]:
        parameters, _, unit = super().guess(noise)
        return parameters[1:], parameters[0] - 2 * unit * self._normal[0][0], unit


class _IntervalRows(Rows):
    def __init__(
        self, family: Ordinal, limits: tuple[Floats, Floats], sharpness: Floats, predictor: Floats
    ) -> None:
        self.family, self.sharpness = family, sharpness
        # The derivative of both bounds by the predictor.
        self.rate = family.direction * sharpness
        self.shift = self.rate * predictor
        lower, upper = (limit * sharpness + self.shift for limit in limits)
        self.intervals = Intervals(family.link, lower, upper)
        self.log_likelihood = float(self.intervals.log_p.sum())
        self.score = self.rate * self.intervals.pull

    @cached_property
    def curvature(self) -> Floats:
        return self.sharpness**2 * self.intervals.curvature

    @cached_property
    def _bends(self) -> tuple[Floats, Floats]:
        """The derivatives of the weight by the lower and the upper bound."""
        lower, upper = self.intervals.shifted_twice()
        return self.sharpness**2 * lower, -(self.sharpness**2) * upper

    @property
    def weight_slope(self) -> Floats:
        return self.rate * (self._bends[0] + self._bends[1])

    def gradient(self, leverage: Floats, moved: Floats) -> Floats:
        family, terms, half, pushed = self.family, self.intervals, leverage / 2, moved * self.rate
        by_lower = terms.at_lower + half * self._bends[0] - pushed * terms.shifted[0]
        by_upper = -terms.at_upper + half * self._bends[1] + pushed * terms.shifted[1]
        by_threshold = (
            group_sum(family.level, self.sharpness * by_lower)[1:]
            + group_sum(family.level, self.sharpness * by_upper)[:-1]
        )
        # A wider spread draws both bounds towards 0, and shrinks the weight and the score.
        by_log_spread = -(terms.lower * by_lower + terms.upper * by_upper)
        by_log_spread -= leverage * self.weight + moved * self.score
        return np.append(by_threshold[: family.n_thresholds], by_log_spread @ family.spread)

    def information(self) -> tuple[Floats, Floats]:
        family, terms, cuts = self.family, self.intervals, np.arange(self.family.n_thresholds)

        def movement(threshold: Ints, bound: Floats) -> Floats:
            by_log_spread = np.where(np.abs(bound) < np.sqrt(FAR), -bound, 0) * family.spread.T
            return np.concatenate([(threshold == cuts[:, None]) * self.sharpness, by_log_spread])

        lower, upper = movement(family.level - 1, terms.lower), movement(family.level, terms.upper)
        on_lower, on_upper, width = (
            lower * terms.shifted[0],
            -upper * terms.shifted[1],
            upper - lower,
        )
        own = on_lower @ lower.T + on_upper @ upper.T
        own += (width * (terms.at_lower * terms.at_upper)) @ width.T
        return own, ((on_lower + on_upper) * self.rate).T


class _ExpectedRows(_IntervalRows):
    """Binary rows, whose weight is f ** 2 / (F (1 - F))."""

    @cached_property
    def _hazards(self) -> tuple[Floats, Floats]:
        link, far = self.family.link, np.full_like(self.shift, FAR)
        return link.interval(self.shift, far)[1], link.interval(-far, self.shift)[2]

    @cached_property
    def weight(self) -> Floats:
        return self.sharpness**2 * self._hazards[0] * self._hazards[1]

    @cached_property
    def _bends(self) -> tuple[Floats, Floats]:
        zero, one = self._hazards
        bend = self.weight * (2 * self.family.link.slope(self.shift) + zero - one)
        return bend * (1 - self.family.level), bend * self.family.level
