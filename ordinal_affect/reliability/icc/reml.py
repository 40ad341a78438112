"""Restricted maximum likelihood for one or two crossed random intercepts.

The covariance is `residual * (I + ratio_1 Z_1 Z_1' + ratio_2 Z_2 Z_2')`. The first factor
is absorbed in closed form, which leaves one dense matrix as large as the second factor has
levels. Newton steps use the average information, on the scale of log mean squares.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.csgraph import connected_components

from ordinal_affect.core.arrays import Floats, Ints


def count_components(first: Ints, second: Ints) -> int:
    """Count the separate sets of items and raters, which no rating links."""
    offset = int(first.max()) + 1
    size = offset + int(second.max()) + 1
    links = sparse.coo_array((np.ones(len(first), np.int8), (first, second + offset)), (size, size))
    return int(connected_components(links, directed=False, return_labels=False))


@dataclass(frozen=True)
class _Fit:
    deviance: float
    gradient: Floats
    information: Floats
    residual: float
    effects: list[Floats]


class _Likelihood:
    def __init__(self, values: Floats, first: Ints, second: Ints | None) -> None:
        self.values = values
        self.factors = [first] if second is None else [first, second]
        self.sizes = [np.bincount(factor) for factor in self.factors]
        if second is not None:
            design = sparse.csr_array((np.ones(len(values)), (first, second)))
            self.dense = len(values) > 0.05 * design.shape[0] * design.shape[1]
            self.design = design.toarray() if self.dense else design

    def _gram(self, weights: Floats) -> Floats:
        """Sum the weights of the first factor's levels that two of the second's share."""
        if self.dense:
            scaled = self.design * np.sqrt(weights)[:, None]
            return scaled.T @ scaled
        return (self.design.T @ (sparse.diags_array(weights) @ self.design)).toarray()

    def at(self, ratios: Floats) -> _Fit:
        first, df = self.factors[0], len(self.values) - 1
        kept = 1 / (1 + ratios[0] * self.sizes[0])
        log_determinant, traces = -np.log(kept).sum(), [self.sizes[0] @ kept]
        if crossed := len(self.factors) == 2:
            gram = -self._gram(ratios[0] * kept)
            diagonal = np.diag_indices_from(gram)
            gram[diagonal] += self.sizes[1]
            system = ratios[1] * gram
            system[diagonal] += 1
            root = lapack.dpotrf(system.T, lower=True, overwrite_a=True)[0]
            log_determinant += 2 * np.log(root[diagonal]).sum()
            inverse = lapack.dpotri(root, lower=True, overwrite_c=True)[0].T
            inverse += np.triu(inverse, 1).T
            traces.append(np.vdot(inverse, gram))
            traces[0] -= ratios[1] * np.vdot(inverse, self._gram(kept**2))

        def absorb(vector: Floats) -> Floats:
            return vector - (ratios[0] * kept * np.bincount(first, vector))[first]

        def solve(vector: Floats) -> Floats:
            if crossed:
                second = self.factors[1]
                vector = (
                    vector - ratios[1] * (inverse @ np.bincount(second, absorb(vector)))[second]
                )
            return absorb(vector)

        ones = solve(np.ones(len(self.values)))

        def project(vector: Floats) -> Floats:
            return solve(vector - ones @ vector / ones.sum())

        residuals = project(self.values)
        totals = [np.bincount(factor, residuals) for factor in self.factors]
        explained = np.array([total @ total for total in totals])
        # Equal to values @ residuals, but a sum of squares keeps its digits at large ratios.
        squares = float(residuals @ residuals + ratios @ explained)
        intercept = np.array([(np.bincount(factor, ones) ** 2).sum() for factor in self.factors])
        working = np.array([total[at] for total, at in zip(totals, self.factors, strict=True)])
        information = working @ np.array([project(vector) for vector in working]).T
        return _Fit(
            df * np.log(squares) + log_determinant + np.log(ones.sum()),
            np.array(traces) - intercept / ones.sum() - df * explained / squares,
            df / squares * (information - np.outer(explained, explained) / squares),
            squares / df,
            [ratio * total for ratio, total in zip(ratios, totals, strict=True)],
        )


def reml(
    values: Floats, first: Ints, second: Ints | None, start: tuple[float, float, float]
) -> tuple[float, float, float]:
    """Give the variances of the first factor, the second and the residual, none below 0.

    `first` should be the factor with more levels, and `start` is a rough guess. A residual
    too small to estimate in this way is returned as 0.
    """
    likelihood = _Likelihood(values, first, second)
    offsets = np.array([1 / sizes.mean() for sizes in likelihood.sizes])
    ratios = np.maximum(start[: len(offsets)], 0) / max(start[2], 0.02 * values.var())
    fit = likelihood.at(ratios)
    for _ in range(200):
        stretch = ratios + offsets
        gradient = fit.gradient * stretch
        free = (ratios > 0) | (gradient < 0)
        information = (fit.information * np.outer(stretch, stretch))[np.ix_(free, free)]
        step = np.zeros(len(ratios))
        step[free] = -np.linalg.solve(information + 1e-6 * np.eye(free.sum()), gradient[free])
        if np.abs(step).max() < 1e-7:
            break
        step /= max(1, np.abs(step).max() / 2)
        while True:
            trial = np.maximum(stretch * np.exp(step) - offsets, 0)
            better = likelihood.at(trial)
            if better.deviance <= fit.deviance + 1e-13 * len(values) or not abs(step).max() > 1e-7:
                break
            step /= 2
        ratios, fit = trial, better
        # With next to no noise the effects are known, and further steps would only lose digits.
        if ratios.max() > (1e5 if ratios.min() > 1e4 else 1e9):
            spreads = [float(effects.var(ddof=1)) for effects in fit.effects]
            return spreads[0], sum(spreads[1:]), 0.0
        if np.abs(step).max() < 1e-7:
            break
    return float(ratios[0] * fit.residual), float(ratios[1:].sum() * fit.residual), fit.residual
