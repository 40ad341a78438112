"""The default intervals: their leave-one-out values, and their coverage on simulated ratings."""

from functools import partial

import numpy as np
import pytest
from scipy import stats

from ordinal_affect import InputError, reliability
from ordinal_affect.reliability import intervals, kappa

SKEWED = [1.0, 1.8, 2.6]
SCALE = {"scale": range(5)}


def latent(rng, n_items, n_raters, offset=0.0):
    offsets = offset * rng.normal(size=n_raters)
    return rng.normal(size=(n_items, 1)) + offsets + 0.8 * rng.normal(size=(n_items, n_raters))


def levels(n_raters):
    return np.digitize(latent(np.random.default_rng(0), 20, n_raters), [-1, 0, 0.5, 1.5]) * 1.0


def coverage(results, truth):
    return np.mean([each.ci_low <= truth <= each.ci_high for each in results])


@pytest.mark.parametrize("weights", [None, "quadratic"])
@pytest.mark.parametrize("name", ["fleiss_kappa", "gwet_ac", "cohen_kappa"])
def test_a_kappas_jackknife_leaves_out_each_item(name, weights, monkeypatch):
    grid = levels(2 if name == "cohen_kappa" else 4)
    if name != "cohen_kappa":
        grid[0, 1:] = grid[1:6, 0] = np.nan
    measure = partial(getattr(reliability, name), raters="columns", weights=weights, **SCALE)
    expected = [measure(np.delete(grid, at, axis=0)).estimate for at in range(len(grid))]
    seen = []
    monkeypatch.setattr(kappa, "jackknife_interval", lambda *a, **_: seen.append(a) or (0, 1, ""))
    measure(grid)
    assert seen[0][1] == pytest.approx(expected)


def test_the_concordances_jackknife_leaves_out_each_item():
    grid = latent(np.random.default_rng(0), 20, 2, offset=1)
    measure = partial(reliability.concordance, raters="columns")
    without = np.array([measure(np.delete(grid, at, axis=0)).estimate for at in range(20)])
    found = measure(grid)
    expected = intervals.jackknife_interval(found.estimate, without, 2, 0.95)[:2]
    assert (found.ci_low, found.ci_high) == pytest.approx(expected)


@pytest.mark.parametrize(("n_items", "n_raters", "offset"), [(300, 6, 1.0), (30, 3, 1.0)])
def test_icc2_covers_where_the_f_interval_does_not(n_items, n_raters, offset):
    rng = np.random.default_rng(0)
    grids = [latent(rng, n_items, n_raters, offset) for _ in range(400)]
    default, classical = (
        coverage([reliability.icc(g, raters="columns", interval=name) for g in grids], 1 / 2.64)
        for name in (None, "f")
    )
    assert classical < 0.92 < default < 0.98


def test_the_icc_covers_on_a_skewed_scale():
    rng = np.random.default_rng(0)
    truth = np.corrcoef(np.digitize(latent(rng, 500_000, 2), SKEWED).T)[0, 1]
    grids = [np.digitize(latent(rng, 30, 6), SKEWED) for _ in range(400)]
    default, classical = (
        coverage(
            [reliability.icc(g, raters="columns", form="ICC3", interval=i) for g in grids], truth
        )
        for i in (None, "f")
    )
    assert classical < 0.85 and 0.92 < default < 0.98


def test_cronbachs_interval_is_that_of_icc3k():
    grid = np.digitize(latent(np.random.default_rng(0), 30, 6), SKEWED)
    ours = reliability.cronbach_alpha(grid, raters="columns")
    same = reliability.icc(grid, raters="columns", form="ICC3k")
    assert (ours.ci_low, ours.ci_high) == pytest.approx((same.ci_low, same.ci_high))


def test_a_report_gives_the_classical_intervals_by_name():
    report = partial(reliability.rating_reliability, levels(2), raters="columns", **SCALE)
    default, wald, f = (
        report(all_coefficients=True, interval=name)["value"].coefficients
        for name in (None, "wald", "f")
    )
    changed = [
        {key for key in default if each[key].method != default[key].method} for each in (wald, f)
    ]
    assert changed[0] == {"fleiss", "cohen", "gwet", "concordance"}
    assert changed[1] == {"cronbach", *(key for key in default if key.startswith("ICC"))}
    fleiss = wald["fleiss"]
    expected = stats.t.interval(0.95, 19, fleiss.estimate, fleiss.standard_error)
    assert (fleiss.ci_low, fleiss.ci_high) == pytest.approx(expected)


def test_a_mean_over_pairs_has_no_wald_interval():
    with pytest.raises(InputError, match="no Wald interval"):
        reliability.cohen_kappa(levels(3), raters="columns", interval="wald")
