"""The tables of a fitted model."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ordinal_affect.core.arrays import Floats
from ordinal_affect.mixed.design import INTERCEPT
from ordinal_affect.mixed.engine.estimates import Estimates
from ordinal_affect.mixed.engine.variances import chi_square_interval
from ordinal_affect.mixed.fitted import Fitted
from ordinal_affect.mixed.formula import term_label
from ordinal_affect.mixed.problem import Problem
from ordinal_affect.mixed.variables import Factor, Number

RESIDUAL, SPREAD = "Residual", "spread: "
_TESTS = ["statistic", "df1", "df2", "pvalue"]


def _frame(columns: dict[str, Floats], index: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(np.transpose(list(columns.values())), index, list(columns))


def coefficient_rows(fitted: Fitted) -> tuple[Floats, list[str]]:
    """Return each coefficient as a combination of the estimates, NaN if aliased, and its name."""
    design, first = fitted.structure.design, min(fitted.n_thresholds, 1)
    rows = fitted.predictor_rows(np.eye(design.width))
    rows[~fitted.structure.basis.kept] = np.nan
    return rows[first:], design.names[first:]


def threshold_rows(fitted: Fitted) -> tuple[Floats, list[str]]:
    """Do the same for the thresholds."""
    levels = fitted.structure.levels if fitted.n_thresholds else []
    return fitted.threshold_rows(), [f"{lower}|{upper}" for lower, upper in pairwise(levels)]


def spread_rows(fitted: Fitted) -> tuple[Floats, list[str]]:
    """Do the same for the coefficients of the log spread."""
    design = fitted.structure.spread
    rows = fitted.spread_rows(np.eye(design.width))
    rows[~rows.any(axis=1)] = np.nan
    return rows[1:], design.names[1:]


def estimate_table(estimates: Estimates, rows: Floats, names: list[str]) -> pd.DataFrame:
    """Tabulate some combinations of the estimates."""
    return _frame(estimates.table(rows), pd.Index(names, dtype=str))


def term_tests(fitted: Fitted, problem: Problem) -> pd.DataFrame:
    """Test each term, averaged over the other factors and at the mean of the other numbers.

    With every column centred, a term's coefficients are those averages, whatever the reference
    levels. Its test then asks what those columns add to all the others, and to a constant. Where
    a combination of levels has no data, some of those averages do not exist, and there is no test.
    """
    design, basis = fitted.structure.design, fitted.structure.basis
    columns = _centred_columns(problem)
    term_of = np.repeat(np.arange(len(design.parts)), design.widths)
    is_present = np.bincount(term_of, basis.kept)[term_of] > 0
    on_estimates, tests = fitted.estimates.placement.T, {}
    # Without an intercept, a factor's columns hold the constant, which is no effect of it.
    constant = problem.fixed.mean(axis=0)[:, None]
    constant = constant[:, : int(np.isclose((constant**2).sum(), 1, rtol=1e-9))]
    for index, term in enumerate(design.parts):
        if term:
            own = term_of == index
            higher = np.array([set(term) < set(other) for other in design.parts])[term_of]
            tested = columns[:, own & is_present]
            others = np.hstack([constant, columns[:, ~own & is_present]])
            rows = _what_it_adds(tested, others)
            if higher.any() and not basis.kept.all():
                beside = np.hstack([constant, columns[:, ~own & ~higher & is_present]])
                whole = len(_left_open(beside)) - len(_left_open(np.hstack([beside, tested])))
                rows = rows[: len(rows) * (len(rows) >= whole)]
            tests[term_label(term)] = fitted.estimates.joint_test(rows @ on_estimates)
    for label, rows in _spread_terms(fitted):
        tests[SPREAD + label] = fitted.estimates.unitless.joint_test(rows)
    index = pd.Index(list(tests), dtype=str, name="term")
    return pd.DataFrame(np.reshape(list(tests.values()), (-1, 4)), index, _TESTS)


def _centred_columns(problem: Problem) -> Floats:
    """Return the centred design in the coordinates of its basis.

    Centring must not change the model. It would in `x:condition` without `condition`, for example.
    """
    design, fixed = problem.structure.design, problem.fixed
    for centred in (Factor | Number, Factor, ()):
        matrix = design.matrix(problem.values, len(fixed), centred)
        columns = fixed.T @ matrix / len(fixed)
        outside = np.linalg.norm(matrix - np.dot(fixed, columns), axis=0)
        if (outside <= 1e-6 * np.linalg.norm(matrix, axis=0)).all():
            break
    return columns


def _what_it_adds(own: Floats, others: Floats) -> Floats:
    """Return the rows that give the coefficients of `own`, as far as `others` leave them open."""
    if not own.size:
        return own.T
    added = _left_open(others)
    rows: Any = np.linalg.solve(added @ own, added) if len(added) == own.shape[1] else added
    return rows


def _left_open(columns: Floats) -> Floats:
    """Return, as rows, the directions that the columns do not span."""
    lengths = np.linalg.norm(columns, axis=0)
    axes, sizes, _ = np.linalg.svd(columns[:, lengths > 0] / lengths[lengths > 0])
    return axes[:, (sizes > 1e-8).sum() :].T


def _spread_terms(fitted: Fitted) -> list[tuple[str, Floats]]:
    """Return the rows of each term of the spread that is not part of an interaction."""
    design = fitted.structure.spread
    blocks = np.split(fitted.spread_rows(np.eye(design.width)), np.cumsum(design.widths)[:-1])
    return [
        (term_label(term), rows[rows.any(axis=1)])
        for term, rows in zip(design.parts, blocks, strict=True)
        if term and not any(set(term) < set(other) for other in design.parts)
    ]


def variance_table(fitted: Fitted) -> pd.DataFrame:
    """Tabulate each random effect's variance, and then a Gaussian model's residual one."""
    structure, estimates = fitted.structure, fitted.estimates
    names = [(group.name, effect) for group in structure.groups for effect in group.effects]
    parts = [np.empty((3, 0))]
    parts += [np.array([v.covariance.diagonal(), v.low, v.high]) for v in fitted.variations]
    if structure.family == "gaussian":
        variance = structure.unit**2 * np.exp(2 * estimates.values[:1])
        # The logarithm of a standard deviation has variance 1 / (2 df).
        df = 1 / (2 * np.maximum(estimates.covariance[:1, 0], 1e-300))
        parts.append(np.array([variance, *chi_square_interval(variance, df)]))
        names.append((RESIDUAL, INTERCEPT))
    variance, low, high = np.hstack(parts)
    index = pd.MultiIndex.from_tuples(names, names=["group", "effect"])
    columns = {"variance": variance, "ci_low": low, "ci_high": high, "sd": np.sqrt(variance)}
    return _frame(columns, index)


def correlation_table(fitted: Fitted) -> pd.DataFrame:
    """Tabulate the correlations that were estimated. They are NaN beside a variance of 0."""
    rows = []
    for group, variation in zip(fitted.structure.groups, fitted.variations, strict=True):
        sd, effects = np.sqrt(variation.covariance.diagonal()), group.effects
        for second, first in np.argwhere(np.tril(group.correlated, -1)):
            scale = sd[first] * sd[second] or np.nan
            correlation = np.clip(variation.covariance[first, second] / scale, -1, 1)
            rows.append((group.name, effects[first], effects[second], correlation))
    return pd.DataFrame(rows, columns=["group", "first", "second", "correlation"])
