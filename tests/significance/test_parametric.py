"""The tests that pingouin computes, beside R, scipy and the definitions."""

import numpy as np
import pandas as pd
import pingouin
import pytest
from scipy import special, stats

from ordinal_affect import InputError, Report
from ordinal_affect import significance as sig
from ordinal_affect.significance import anova

# R's `sleep` data.
FIRST = np.array([0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0])
SECOND = np.array([1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4])


def with_t(t, count):
    noise = stats.zscore(np.arange(count), ddof=1)
    return sig.paired_t_test(noise + t / count**0.5, np.zeros(count))


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_welch_matches_scipy(alternative):
    ours = sig.welch_t_test([*FIRST, np.nan], 3 * SECOND[:7], alternative=alternative)
    theirs = stats.ttest_ind(FIRST, 3 * SECOND[:7], equal_var=False, alternative=alternative)
    assert (ours.statistic, ours.pvalue, *ours.df) == pytest.approx((*theirs, theirs.df))
    interval = stats.ttest_ind(FIRST, 3 * SECOND[:7], equal_var=False).confidence_interval()
    assert (ours.ci_low, ours.ci_high, ours.n, ours.n_dropped) == pytest.approx((*interval, 17, 1))


def test_pingouins_rounding_neither_applies_nor_is_changed(monkeypatch):
    monkeypatch.setitem(pingouin.options, "round", 1)
    before = dict(pingouin.options)
    assert sig.paired_t_test(FIRST, SECOND).pvalue == pytest.approx(0.002832890197)  # R
    assert pingouin.options == before


@pytest.mark.parametrize("count", [2, 5, 30, 100_000])
@pytest.mark.parametrize("t", [0, 2.5, 34, 5_000])
def test_the_bayes_factor_is_the_integral_or_a_lower_bound(t, count):
    logs = np.linspace(-15, 45, 6001)
    widening, df = 1 + count * 0.707**2 * np.exp(logs), count - 1
    likelihood = stats.t.logpdf(t, df, scale=widening**0.5) - stats.t.logpdf(t, df)
    prior = stats.invgamma.logpdf(np.exp(logs), 0.5, scale=0.5) + logs
    expected = special.logsumexp(likelihood + prior) + np.log(0.01)
    result = with_t(t, count)
    if t < 35:
        assert np.log(result.bayes_factor) == pytest.approx(expected, abs=1e-5)
    else:
        assert 0 < np.log(result.bayes_factor) < expected
    assert ("at least" in result.evidence) == (t > 35)


def test_the_detectable_effect_is_rs_whatever_was_observed():
    # power.t.test(n = 20, power = 0.8, type = "paired", strict = TRUE, tol = 1e-10)
    found = [with_t(t, 20).detectable_effect for t in (0.1, 6)]
    assert found == pytest.approx([0.6604416546] * 2)
    assert "too small" in with_t(1, 2).evidence


@pytest.mark.parametrize("alternative", ["two-sided", "less"])
def test_welch_finds_the_detectable_difference_four_times_in_five(alternative):
    rng = np.random.default_rng(0)
    x, y = (sd * stats.zscore(np.arange(n), ddof=1) for n, sd in [(15, 3), (40, 1)])
    shift = sig.welch_t_test(x, y, alternative=alternative).detectable_difference
    x, y = rng.normal(0, 3, (15, 5000)), rng.normal(shift, 1, (40, 5000))
    found = stats.ttest_ind(x, y, equal_var=False, alternative=alternative).pvalue < 0.05
    assert found.mean() == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("margin", [1, 2.5, 4])
def test_equivalence_matches_statsmodels_and_its_own_interval(paired, margin):
    from statsmodels.stats.weightstats import ttost_ind, ttost_paired

    ours = sig.equivalence_test(FIRST, SECOND, margin=margin, paired=paired)
    if paired:
        pvalue, lower, _ = ttost_paired(FIRST, SECOND, -margin, margin)
    else:
        pvalue, lower, _ = ttost_ind(FIRST, SECOND, -margin, margin, usevar="unequal")
    assert (ours.pvalue, ours.statistic, *ours.df) == pytest.approx((pvalue, lower[0], lower[2]))
    assert (ours.outcome == "equivalent") == (-margin < ours.ci_low and ours.ci_high < margin)
    assert "90% CI" in ours.answer


def test_values_that_never_vary_are_undefined():
    for result in [
        sig.paired_t_test([0.3, 0.4, 0.5], [0.2, 0.3, 0.4]),
        sig.welch_t_test([0.3, 0.1 + 0.2], [1, 1, 1]),
        sig.equivalence_test([1, 1], [1, 1], margin=1, paired=False),
    ]:
        assert result.outcome == "undefined" and "t is undefined" in str(result)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sig.welch_t_test([1], [2, 3]), "needs 2 values"),
        (lambda: sig.equivalence_test(FIRST, SECOND, margin=0, paired=True), "margin"),
        (lambda: sig.equivalence_test(FIRST, SECOND, margin=1, paired="no"), "paired"),
        (lambda: sig.equivalence_test(FIRST, SECOND[1:], margin=1, paired=True), "equally long"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_report_gives_the_evidence_and_the_margin(tmp_path):
    report = Report("Sleep").add(sig.paired_t_test(FIRST, SECOND))
    report.add(sig.equivalence_test(FIRST, SECOND, margin=2.5, paired=True))
    report.save(tmp_path / "sleep.html")
    page = (tmp_path / "sleep.html").read_text(encoding="utf-8")
    for words in ["is 17.3.", "80% power", "margin 2.5", "The means are equivalent"]:
        assert words in page


@pytest.mark.parametrize(
    ("shape", "n_groups", "by_pingouin"),
    [
        ((8, 2), 1, True),
        ((8, 4), 1, True),
        ((3, 6), 1, True),
        ((8, 2, 2), 1, True),
        ((9, 3, 4), 1, True),
        ((4, 3, 4), 1, True),
        ((8, 2), 2, True),
        ((12, 4), 3, True),
        ((11, 4), 3, False),
        ((8, 2, 3), 2, False),
        ((8, 2, 2, 2), 1, False),
    ],
)
def test_pingouins_anova_equals_the_contrasts(shape, n_groups, by_pingouin, monkeypatch):
    within = list("abc")[: len(shape) - 1]
    cells = pd.MultiIndex.from_product(map(range, shape), names=["subject", *within])
    data = cells.to_frame(index=False).assign(arm=lambda rows: rows.subject % n_groups)
    data["value"] = 1e4 + np.random.default_rng(0).normal(size=len(data)) * (1 + data.a)
    design = {"within": within, "between": "arm" if n_groups > 1 else None}
    result = sig.rm_anova(data, **design)
    assert ("pingouin" in result.method) == by_pingouin
    monkeypatch.setattr(anova, "pingouin_effects", lambda *_: None)
    pd.testing.assert_frame_equal(result.effects, sig.rm_anova(data, **design).effects, rtol=1e-8)
