"""The tests of two samples, against enumeration and scipy."""

import tracemalloc
from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from ordinal_affect import InputError, LimitError
from ordinal_affect import significance as sig

SIDES = ["two-sided", "greater", "less"]
sides, rating = st.sampled_from(SIDES), st.integers(1, 5)


def share_as_extreme(observed, null, alternative):
    observed, null = observed - np.mean(null), np.array(null) - np.mean(null)
    turn = {"two-sided": np.abs, "greater": np.positive, "less": np.negative}[alternative]
    return np.mean(turn(null) >= turn(observed) - 1e-9)


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=9), sides, st.booleans())
def test_exact_wilcoxon_counts_every_way_of_signing(differences, alternative, pratt):
    d = np.array(differences)
    ranks = stats.rankdata(abs(d))[d != 0] if pratt else stats.rankdata(abs(d[d != 0]))
    null = [ranks @ signs for signs in product([0, 1], repeat=len(ranks))]
    observed = ranks[d[d != 0] > 0].sum()
    result = sig.wilcoxon(d, alternative=alternative, zeros="pratt" if pratt else "drop")
    assert result.statistic == observed
    assert result.pvalue == pytest.approx(share_as_extreme(observed, null, alternative))


@given(st.lists(rating, min_size=1, max_size=6), st.lists(rating, min_size=1, max_size=6), sides)
def test_exact_mann_whitney_counts_every_split(x, y, alternative):
    ranks = stats.rankdata(x + y)
    null = [sum(chosen) for chosen in combinations(ranks, len(x))]
    result = sig.mann_whitney(x, y, alternative=alternative)
    expected = share_as_extreme(ranks[: len(x)].sum(), null, alternative)
    assert result.pvalue == pytest.approx(expected)
    assert result.effect_size == pytest.approx(np.sign(np.subtract.outer(x, y)).mean())


@given(st.lists(st.tuples(rating, rating), min_size=3, max_size=6), sides)
def test_exact_correlations_count_every_order(pairs, alternative):
    x, y = np.array(pairs).T
    assume(np.ptp(x) and np.ptp(y))
    orders = np.array(list(permutations(range(len(x)))))
    products = stats.rankdata(y)[orders] @ stats.rankdata(x)
    signs = np.sign(y[orders][:, :, None] - y[orders][:, None]) * np.sign(x[:, None] - x)
    for test, null in [(sig.spearman_test, products), (sig.kendall_test, signs.sum(axis=(1, 2)))]:
        expected = share_as_extreme(null[0], null, alternative)
        assert test(x, y, alternative=alternative).pvalue == pytest.approx(expected)


@pytest.mark.parametrize("alternative", SIDES)
@pytest.mark.parametrize("levels", [7, 60, 10**6])
def test_large_samples_match_scipy(alternative, levels):
    x, y = np.random.default_rng(0).integers(0, levels, (2, 700))
    side = {"alternative": alternative}
    for ours, theirs in [
        (sig.mann_whitney(x, y[:400], **side), stats.mannwhitneyu(x, y[:400], **side)),
        (sig.spearman_test(x, y, **side), stats.spearmanr(x, y, **side)),
        (sig.kendall_test(x, y, **side), stats.kendalltau(x, y, **side)),
        (sig.paired_t_test(x, y, **side), stats.ttest_rel(x, y, **side)),
    ]:
        assert (ours.statistic, ours.pvalue) == pytest.approx((theirs.statistic, theirs.pvalue))
    expected = stats.wilcoxon(x, y, correction=True, **side).pvalue
    assert sig.wilcoxon(x, y, **side).pvalue == pytest.approx(expected)
    x, y = x % 2, y % 2
    expected = stats.binomtest(sum(x > y), sum(x != y), **side).pvalue
    assert sig.mcnemar(x, y, **side).pvalue == pytest.approx(expected)


@pytest.mark.parametrize("alternative", SIDES)
def test_exact_kendall_without_ties_matches_scipy(alternative):
    x, y = np.random.default_rng(4).normal(size=(2, 40)).cumsum(axis=0)
    expected = stats.kendalltau(x, y, method="exact", alternative=alternative).pvalue
    assert sig.kendall_test(x, y, alternative=alternative).pvalue == pytest.approx(
        expected, rel=1e-9
    )


def test_effect_sizes_and_intervals_match_other_libraries():
    from statsmodels.stats.proportion import proportion_confint

    x, y = np.random.default_rng(1).normal(size=(2, 25))
    ours = sig.paired_t_test(x, y, confidence_level=0.9)
    expected = stats.ttest_rel(x, y).confidence_interval(0.9)
    assert (ours.ci_low, ours.ci_high) == pytest.approx(expected)
    # With differences of one size, the effect is a rescaled share and the interval is Wilson's.
    signs = sig.wilcoxon([1] * 15 + [-1] * 5)
    expected = 2 * np.array([0.75, *proportion_confint(15, 20, method="wilson")]) - 1
    assert (signs.effect_size, signs.ci_low, signs.ci_high) == pytest.approx(expected)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("offset", [0, 1000])
def test_rounding_noise_does_not_break_ties(dtype, offset):
    x, y = np.array([[3, 4, 2, 7, 9, 5, 6], [2, 3, 3, 5, 7, 6, 6]])
    noisy = sig.wilcoxon((offset + x / 10).astype(dtype), (offset + y / 10).astype(dtype))
    assert noisy == sig.wilcoxon(x, y)


def test_small_units_and_an_outlier_make_no_ties():
    x, y = np.random.default_rng(2).normal(size=(2, 20))
    x[0] = 1e15
    expected = stats.wilcoxon(x, y).pvalue
    assert sig.wilcoxon(x * 1e-20, y * 1e-20).pvalue == pytest.approx(expected)


def test_unsigned_integers_do_not_wrap():
    x, y = np.array([[1, 2, 3], [200, 250, 100]], dtype=np.uint8)
    assert sig.wilcoxon(x, y).effect_size == -1


def test_wilcoxon_needs_linear_memory():
    x, y = np.random.default_rng(3).normal(size=(2, 30_000))
    tracemalloc.start()
    sig.wilcoxon(x, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 25 * x.nbytes


@pytest.mark.parametrize("method", ["exact", "normal"])
@pytest.mark.parametrize("y", [[1, 0, 1, 0], [0, 1, 0, 1]], ids=["none", "equal"])
def test_mcnemar_without_an_excess_of_discordant_pairs(method, y):
    result = sig.mcnemar([1, 0, 1, 0], y, method=method)
    assert (result.statistic, result.pvalue) == (0, 1)


def test_text_follows_the_scale_and_missing_pairs_are_counted():
    x, y = ["high", "Mid", "", "high", "low"], ["low", "low", "mid", "mid", "mid"]
    result = sig.wilcoxon(x, y, scale=["low", "mid", "high"])
    assert result.statistic == sig.wilcoxon([2, 1, 2, 0], [0, 0, 1, 1]).statistic
    assert (result.n, result.n_dropped) == (4, 1)
    assert "1 pair" in result.note
    answers = sig.mcnemar(["yes", "yes"], ["no", "yes"], scale=["no", "yes"])
    assert answers.effect_size == 0.5


def test_undefined_numbers_are_nan_with_a_reason():
    same = sig.corrected_t_test([0.3, 0.4, 0.5], [0.2, 0.3, 0.4], n_train=2, n_test=1)
    assert np.isnan(same.pvalue) and "undefined" in same.note
    for result in [
        sig.wilcoxon([1, 2], [1, 2]),
        sig.spearman_test([1, 1, 1], [1, 2, 3]),
        sig.kendall_test([1, 1, 1], [1, 2, 3]),
        sig.kendall_test([1] * 20, range(20)),
    ]:
        assert np.isnan(result.effect_size) and "undefined" in result.note


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sig.wilcoxon([1, 2], [1]), "equally long"),
        (lambda: sig.wilcoxon(pd.Series([1, 2]), pd.Series([1, 2], [1, 0])), "different indexes"),
        (lambda: sig.wilcoxon(["a"], ["b"]), "no order"),
        (lambda: sig.wilcoxon([], []), "at least 1"),
        (lambda: sig.wilcoxon(3), "one entry per row"),
        (lambda: sig.wilcoxon([1, np.inf]), "infinite"),
        (lambda: sig.mann_whitney([1], [np.nan]), "needs a value"),
        (lambda: sig.mann_whitney([1], [2], alternative="both"), "alternative"),
        (lambda: sig.mcnemar([1, 2], [1, 1]), "0 and 1"),
        (lambda: sig.corrected_t_test([1, 2], [2, 4], n_train=0, n_test=1), "n_train"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("test", [sig.wilcoxon, sig.mann_whitney])
def test_an_exact_test_that_is_too_large_is_refused(test):
    with pytest.raises(LimitError, match="normal"):
        test(np.arange(5000), -np.ones(5000), method="exact")
