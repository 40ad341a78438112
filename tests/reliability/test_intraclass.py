"""Intraclass correlations beyond the cases computed in R."""

import math

import numpy as np
import pytest
from scipy.optimize import minimize

from ordinal_affect import InputError
from ordinal_affect.reliability import icc
from ordinal_affect.reliability.icc import variances


def table(rng, n_items, n_raters, missing=0.0, offset=1.0):
    grid = rng.normal(size=(n_items, 1)) + offset * rng.normal(size=n_raters)
    grid += rng.normal(size=grid.shape)
    return np.where(rng.random(grid.shape) < missing, np.nan, grid)


def dense_reml(grid):
    items, raters = np.nonzero(~np.isnan(grid))
    values, ones = grid[items, raters], np.ones(len(items))
    parts = np.array([items[:, None] == items, raters[:, None] == raters, np.eye(len(items))])

    def deviance(components):
        inverse = np.linalg.inv(np.tensordot(components, parts, 1))
        rest = values - ones @ inverse @ values / inverse.sum()
        return rest @ inverse @ rest - np.linalg.slogdet(inverse)[1] + np.log(inverse.sum())

    bounds = [(0, None), (0, None), (1e-3, None)]
    return minimize(deviance, [1, 1, 1], bounds=bounds, jac="3-point", tol=1e-13).x


@pytest.mark.parametrize(
    ("shape", "missing", "offset"),
    [((15, 4), 0.2, 1), ((4, 15), 0.2, 1), ((12, 5), 0.3, 0), ((50, 45), 0.965, 1)],
)
def test_reml_matches_the_likelihood_written_out(shape, missing, offset):
    grid = table(np.random.default_rng(0), *shape, missing, offset)
    result = icc(grid, raters="columns")
    found = [result.var_item, result.var_rater, result.var_residual]
    assert found == pytest.approx(dense_reml(grid), abs=1e-4)


def test_past_the_limit_moments_give_nearly_the_same(monkeypatch):
    grid = table(np.random.default_rng(0), 600, 300, missing=0.95)
    exact = icc(grid, raters="columns")
    monkeypatch.setattr(variances, "MAX_REML_LEVELS", 100)
    rough = icc(grid, raters="columns")
    assert "moments" in rough.method
    assert rough.estimate == pytest.approx(exact.estimate, abs=0.02)


def test_the_large_sample_interval_covers_with_few_biased_raters():
    rng = np.random.default_rng(0)
    results = [icc(table(rng, 100, 3), raters="columns", interval="mls") for _ in range(400)]
    assert 0.92 < np.mean([each.ci_low < 1 / 3 < each.ci_high for each in results]) < 0.98


def test_anonymous_raters_allow_only_icc1():
    grid = table(np.random.default_rng(0), 10, 3)
    named, anonymous = (icc(grid, raters="columns", rater=r, form="ICC1") for r in ("rater", None))
    assert (anonymous.estimate, anonymous.n_raters) == (named.estimate, None)
    with pytest.raises(InputError, match="who gave each rating"):
        icc(grid, raters="columns", rater=None)


@pytest.mark.parametrize(
    ("grid", "form", "reason"),
    [
        ([[1, 2, None, None], [None, None, 4, 6]], "ICC2", "Use ICC1"),
        ([[1, 3], [1, 3], [1, 3]], "ICC3", "differ too little"),
        ([[1, 2], [2, 1], [1, 2], [2, 1]], "ICC1k", "differ too little"),
        ([[1, 2, 3]], "ICC2", "only one item"),
    ],
)
def test_an_undefined_form_says_why(grid, form, reason):
    result = icc(grid, raters="columns", form=form)
    assert math.isnan(result.estimate)
    assert reason in result.note


def test_forms_have_three_spellings():
    grid = table(np.random.default_rng(0), 10, 3)
    names = {icc(grid, raters="columns", form=f).name for f in ("icc2k", "ICC(A, k)", "ICC(2,k)")}
    assert names == {"ICC2k = ICC(A,k)"}
    with pytest.raises(InputError, match="form must be one of"):
        icc(grid, raters="columns", form="ICC4")
