"""Choosing a test from a design."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ordinal_affect import InputError
from ordinal_affect.studies import analyse_significance

TWO = {"conditions": ["a", "c"]}


@pytest.fixture
def wide():
    values = np.random.default_rng(0).normal(size=(12, 3)) + np.array([0, 0.5, 2])
    return pd.DataFrame(values, columns=list("abc")).assign(subject=range(12))


@pytest.fixture
def long(wide):
    return wide.melt("subject", var_name="condition").sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    ("design", "name", "oracle"),
    [
        ({"paired": True} | TWO, "Wilcoxon", lambda w: stats.wilcoxon(w.a, w.c)),
        ({"paired": True}, "Friedman", lambda w: stats.friedmanchisquare(w.a, w.b, w.c)),
        (
            {"paired": True, "level": "interval"} | TWO,
            "aired t",
            lambda w: stats.ttest_rel(w.a, w.c),
        ),
        ({"paired": False}, "Kruskal-Wallis", lambda w: stats.kruskal(w.a, w.b, w.c)),
        (
            {"paired": False} | TWO,
            "Mann-Whitney",
            lambda w: stats.mannwhitneyu(w.a, w.c, method="exact"),
        ),
    ],
)
def test_the_design_picks_the_test_for_long_and_wide_tables(wide, long, design, name, oracle):
    unnamed = [] if design["paired"] else ["subject"]
    for result in [
        analyse_significance(long.drop(columns=unnamed), **design),
        analyse_significance(wide.drop(columns="subject"), columns=list("abc"), **design),
    ]:
        assert name in result.test.name and name in result.reason
        assert result.test.pvalue == pytest.approx(oracle(wide).pvalue)
        assert result.conditions.loc["c", "median"] == pytest.approx(wide.c.median())


def test_binary_outcomes_get_mcnemar(long, wide):
    answers = long.assign(value=np.where(long.value > 1, "right", "wrong"))
    result = analyse_significance(answers, paired=True, scale=["wrong", "right"], **TWO)
    assert result.test.name == "McNemar test"
    assert result.test.effect_size == pytest.approx((wide.a > 1).mean() - (wide.c > 1).mean())


def test_folds_get_the_corrected_test_or_a_caution(long, wide):
    folds = long.assign(repeat=long.subject // 4, fold=long.subject % 4)
    design = {"paired": True, "subject": ["repeat", "fold"]} | TWO
    result = analyse_significance(folds, n_train=30, n_test=10, **design)
    expected = stats.ttest_rel(wide.a, wide.c).statistic / np.sqrt(1 + 12 / 3)
    assert result.test.statistic == pytest.approx(expected)
    assert "give n_train and n_test" in analyse_significance(folds, **design).note


def test_a_mixed_design_is_the_same_long_or_wide(wide, long):
    design = {"paired": True, "between": "arm", "level": "interval"}
    first = analyse_significance(long.assign(arm=long.subject < 5), **design)
    second = analyse_significance(wide.assign(arm=wide.subject < 5), columns=list("abc"), **design)
    assert list(first.test.effects.index) == ["arm", "condition", "arm:condition"]
    pd.testing.assert_frame_equal(first.test.effects, second.test.effects)


def test_the_order_of_conditions_sets_the_sign(long):
    forth, back = (
        analyse_significance(long, paired=True, conditions=list(c)) for c in ("ac", "CA")
    )
    assert forth.test.effect_size == -back.test.effect_size < 0
    assert list(back.conditions.index) == ["c", "a"]
    assert "Not compared: 'b'" in back.note


def test_repeats_are_refused_until_they_are_aggregated(long):
    twice = pd.concat([long.assign(value=long.value + shift) for shift in (-1, 1)])
    with pytest.raises(InputError, match=r"has 2 values.*aggregate"):
        analyse_significance(twice, paired=True)
    result = analyse_significance(twice, paired=True, aggregate="mean")
    assert result.test.statistic == analyse_significance(long, paired=True).test.statistic
    assert "72 values to 36" in result.note


def test_an_incomplete_subject_is_named_and_not_described(long, wide):
    result = analyse_significance(long.drop(index=4), paired=True, **TWO)
    assert result.test.n_dropped == 1 and "1 of 12 subjects (subject 4)" in result.test.note
    assert result.conditions.loc["c", "mean"] == pytest.approx(wide.c.drop(index=4).mean())


def test_nemenyi_stands_in_when_every_subject_agrees(long):
    alike = long.assign(value=long.condition.map({"a": 1, "b": 2, "c": 3}))
    result = analyse_significance(alike, paired=True)
    assert "Nemenyi" in result.reason and len(result.test.different) == 3


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"paired": False}, "not independent"),
        ({"paired": True, "between": "subject"}, "interval"),
        ({"paired": True, "conditions": ["a", "z"]}, "two or more of 'a', 'b', 'c'"),
        ({"paired": True, "n_train": 9, "n_test": 1}, "two conditions"),
        ({"paired": True, "n_train": 9} | TWO, "n_test"),
        ({"paired": True, "better": "more"}, "better"),
    ],
)
def test_a_design_that_does_not_fit_is_refused(long, design, message):
    with pytest.raises(InputError, match=message):
        analyse_significance(long, **design)


@pytest.mark.parametrize("paired", [True, False])
def test_a_margin_asks_for_two_one_sided_tests(analyse, wide, long, paired, tmp_path):
    long.drop(columns=[] if paired else "subject").to_csv(tmp_path / "long.csv", index=False)
    settings = {"paired": paired, "level": "interval", "margin": 1.5, "conditions": ["b", "a"]}
    found = analyse("significance", tmp_path / "long.csv", **settings)
    test = stats.ttest_rel if paired else partial(stats.ttest_ind, equal_var=False)
    above = test(wide.b + 1.5, wide.a, alternative="greater").pvalue
    below = test(wide.b - 1.5, wide.a, alternative="less").pvalue
    assert found["test"]["pvalue"] == pytest.approx(max(above, below))
    assert found["test"]["effect_size"] == pytest.approx((wide.b - wide.a).mean())
    assert found["outcome"] == "equivalent"


@pytest.mark.parametrize(
    ("settings", "words"), [(TWO, "level='interval'"), ({"level": "interval"}, "got 3")]
)
def test_a_margin_needs_two_means(long, settings, words):
    with pytest.raises(InputError, match=words):
        analyse_significance(long, paired=True, margin=1, **settings)
