"""Every statistic of ranks keeps to one rule of ties."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

import ordinal_affect as oa
from ordinal_affect import evaluation, reliability, significance
from ordinal_affect.core.ranks import midranks


def of_raters(coefficient):
    return lambda x, y: coefficient(np.array([x, y]), raters="rows").estimate


def of_test(test):
    return lambda x, y: (test(x, y).statistic, test(x, y).pvalue)


def listed(x):
    first, second = np.triu_indices(len(x), 1)
    return oa.from_pairs(first, second, items=range(len(x)))


STATISTICS = {
    "n_pairs": lambda x, y: oa.from_ratings(x).n_pairs,
    "pairwise_accuracy": oa.pairwise_accuracy,
    "spearman": evaluation.spearman,
    "kendall_tau": evaluation.kendall_tau,
    "kendall_tau on pairs": lambda x, y: evaluation.kendall_tau(listed(x), y),
    "kendall_tau with a memory": lambda x, y: evaluation.kendall_tau(
        oa.from_ratings(x, time=np.arange(len(x)), memory=len(x)), y
    ),
    "precision_at_k": lambda x, y: evaluation.precision_at_k(x, y, k=2, end="both"),
    "ndcg": lambda x, y: evaluation.ndcg(x, y, k=3),
    "spearman_test": of_test(significance.spearman_test),
    "kendall_test": of_test(significance.kendall_test),
    "wilcoxon": of_test(significance.wilcoxon),
    "mann_whitney": of_test(significance.mann_whitney),
    "kruskal_wallis": of_test(significance.kruskal_wallis),
    "friedman": lambda x, y: (
        significance.friedman(np.array([x, y]), treatments="columns", posthoc="z").statistic
    ),
    "krippendorff_alpha": of_raters(reliability.krippendorff_alpha),
    "kendall_w": of_raters(reliability.kendall_w),
    "mean_spearman": of_raters(reliability.mean_spearman),
}
# Two ratings, and for each its error in units of the last binary digit.
row = st.tuples(*[st.integers(-2, 3)] * 2, *[st.integers(-20, 20)] * 2)


@pytest.mark.parametrize("name", STATISTICS)
@given(rows=st.lists(row, min_size=5, max_size=14), unit=st.sampled_from([1e-12, 0.1, 1e9]))
def test_rounding_noise_and_the_unit_change_nothing(name, rows, unit):
    x, y, *errors = np.array(rows, dtype=float).T
    assume(np.ptp(x) and np.ptp(y))
    noisy = unit * np.array([x, y]) * (1 + np.finfo(float).eps * np.array(errors))
    assert STATISTICS[name](*noisy) == pytest.approx(STATISTICS[name](x, y))


def test_the_metric_the_test_and_the_coefficient_are_one_correlation():
    x, y = [0.3, 0.1 + 0.2, 0.1, 0.5], [2, 3, 1, 0]
    expected = pytest.approx(stats.spearmanr([3, 3, 1, 5], y).statistic)
    assert evaluation.spearman(x, y) == expected
    assert significance.spearman_test(x, y).statistic == expected
    assert reliability.mean_spearman([x, y], raters="rows").estimate == expected


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=30))
def test_a_difference_in_the_twelfth_digit_is_no_tie(steps):
    values = 1 + 1e-12 * np.array(steps)
    assert midranks(values).tolist() == stats.rankdata(steps).tolist()
