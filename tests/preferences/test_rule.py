import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

import ordinal_affect as oa
from tests.preferences import twins


@settings(max_examples=150)
@given(twins.rules())
def test_a_rule_counts_lists_and_batches_the_pairs_of_its_definition(rule):
    y, expected = oa.from_ratings(**rule), twins.rule_pairs(**rule)
    assert y.n_pairs == len(expected)
    assert twins.listed(y) == expected
    assert list(map(tuple, np.argwhere(y.pairs.dense(np.arange(len(y)))))) == expected


@given(twins.rules())
def test_selected_rows_keep_exactly_the_pairs_among_them_also_when_repeated(rule):
    y = oa.from_ratings(**rule)
    rows = np.random.default_rng(0).integers(0, max(len(y), 1), len(y))
    chosen = {key: value[rows] if np.ndim(value) else value for key, value in rule.items()}
    assert twins.listed(y[rows]) == twins.rule_pairs(**chosen)
    assert twins.listed(y.sample(10**6)[rows]) == twins.rule_pairs(**chosen)


@given(twins.rules())
def test_accuracy_without_listing_equals_accuracy_over_the_list(rule):
    y, rng = oa.from_ratings(**rule), np.random.default_rng(1)
    scores, weights = rng.integers(0, 5, len(y)) / 3, rng.uniform(0.5, 2, len(y))
    if not y.n_pairs:
        with pytest.raises(oa.InputError, match="nothing to compare"):
            oa.pairwise_accuracy(y, scores)
        return
    assert oa.pairwise_accuracy(y, scores) == pytest.approx(twins.accuracy(y, scores))
    assert oa.pairwise_accuracy(y, scores, sample_weight=weights) == pytest.approx(
        twins.accuracy(y, scores, weights)
    )


@given(twins.rules())
def test_a_sample_is_a_seeded_subset_without_repeats(rule):
    y = oa.from_ratings(**rule)
    drawn = twins.listed(y.sample(9, random_state=3))
    assert len(set(drawn)) == len(drawn) == min(9, y.n_pairs)
    assert set(drawn) <= set(twins.rule_pairs(**rule))
    assert drawn == twins.listed(y.sample(9, random_state=3))


def test_a_sample_of_billions_of_pairs_is_even_and_their_list_is_refused():
    y = oa.from_ratings(np.arange(100_000))
    assert y.n_pairs == 100_000 * 99_999 // 2
    drawn = y.sample(20_000).to_frame()
    # The larger and the smaller of two uniform draws average two thirds and one third.
    assert drawn.winner.mean() == pytest.approx(200_000 / 3, rel=0.01)
    assert drawn.loser.mean() == pytest.approx(100_000 / 3, rel=0.02)
    with pytest.raises(oa.LimitError, match=r"4,999,950,000 pairs.*y\.sample"):
        y.to_frame()


def test_a_long_memory_is_counted_without_listing():
    size, memory = 60_000, 20_000
    y = oa.from_ratings(np.arange(size), time=np.arange(size), memory=memory)
    assert y.n_pairs == sum(size - distance for distance in range(1, memory + 1))


@pytest.mark.parametrize("dtype", [np.float64, np.float32, "Float32"])
def test_a_difference_equal_to_the_margin_is_no_pair(dtype):
    y = oa.from_ratings(pd.Series([0.2, 0.3, 0.4], dtype=dtype), margin=0.1)
    assert twins.listed(y) == [(2, 0)]


@pytest.mark.parametrize(
    "relabel", [lambda v: v * 100, lambda v: v**3, lambda v: v * 1e-30, lambda v: v + 1e12, np.exp]
)
def test_any_increasing_relabelling_leaves_a_rule_at_margin_zero_unchanged(relabel):
    values = np.random.default_rng(0).integers(-40, 40, 50).astype(float)
    assert twins.listed(oa.from_ratings(relabel(values))) == twins.listed(oa.from_ratings(values))


def test_rounding_noise_is_no_pair():
    assert oa.from_ratings([0.1 + 0.2, 0.3]).n_pairs == 0


def test_summary_names_who_is_left_without_a_pair():
    values = pd.Series([1, 2, None, 4, 4], index=list("vwxyz"))
    summary = oa.from_ratings(values, groups=["a", "a", "a", "b", "b"]).summary()
    assert (summary.n_pairs, summary.n_missing, summary.n_groups) == (1, 1, 2)
    assert summary.items_without_pairs == ["x", "y", "z"]
    assert summary.groups_without_pairs == ["b"]
    assert "1 group ('b')" in str(summary)


def test_preferences_do_not_change_with_their_input_and_cannot_be_written_to():
    values = np.array([1.0, 2.0])
    y = oa.from_ratings(values)
    values[0] = 9
    assert twins.listed(y) == [(1, 0)]
    with pytest.raises(ValueError, match="read-only"):
        y.ratings[0] = 9
