import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special

import ordinal_affect as oa
from ordinal_affect import InputError, OrdinalAffectWarning

pytestmark = pytest.mark.filterwarnings("error")


def table(orders):
    rows = [(n, item, rank) for n, order in enumerate(orders) for rank, item in enumerate(order, 1)]
    return pd.DataFrame(rows, columns=["ranking", "item", "rank"])


def test_rankings_of_two_are_paired_comparisons():
    pairs = oa.datasets.simulate_pairs(200, 6000, noise=3).data
    result = oa.plackett_luce(
        table(zip(pairs.winner, pairs.loser, strict=True)).assign(rater=pairs.rater.repeat(2).array)
    )
    expected = oa.bradley_terry(oa.from_pairs(pairs.winner, pairs.loser, rater=pairs.rater))
    pd.testing.assert_frame_equal(result.to_frame(), expected.to_frame(), atol=1e-7)


def test_top_two_maximises_the_chance_of_those_choices():
    rng = np.random.default_rng(0)
    orders = np.array([rng.permutation(6)[:5] for _ in range(30)])

    def loss(scores):
        ranked = scores[orders]
        return sum((special.logsumexp(ranked[:, n:], axis=1) - ranked[:, n]).sum() for n in (0, 1))

    expected, data = optimize.minimize(loss, np.zeros(6)), table(orders)
    for ranks in (data["rank"].clip(upper=3), data["rank"].where(data["rank"] < 3)):
        result = oa.plackett_luce(data.assign(rank=ranks), prior=0)
        assert_allclose(result.scores, expected.x - expected.x.mean(), atol=1e-5)
        assert result.log_likelihood == pytest.approx(-expected.fun)
        assert "30 rankings" in result.note


def test_a_top_three_may_list_only_the_ranked_items():
    rng = np.random.default_rng(0)
    data = table(rng.permutation(6) for _ in range(30))
    expected = oa.plackett_luce(data.assign(rank=data["rank"].clip(upper=4))).scores
    assert_allclose(oa.plackett_luce(data, top=3).scores, expected)
    assert_allclose(oa.plackett_luce(data[data["rank"] < 4], offered="all").scores, expected)


def test_long_unanimous_rankings_keep_their_order():
    data = table([range(400)] * 20)
    with pytest.warns(OrdinalAffectWarning, match="0 never lost"):
        result = oa.plackett_luce(data)
    assert (np.diff(result.scores) < 0).all() and np.isfinite(result.standard_errors).all()
    with pytest.raises(InputError, match="infinite"):
        oa.plackett_luce(data, prior=0)


def test_a_ranking_of_one_item_is_counted_and_left_out():
    with pytest.warns(OrdinalAffectWarning, match="Never compared"):
        result = oa.plackett_luce(table(["ab", "c", "ba"]))
    assert "1 ranking with no order" in result.note and np.isnan(result.scores["c"])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (table(["aba"]), "more than once"),
        (table(["abc"]).assign(rank=[1, 1, 2]), "share rank 1"),
        (table(["a", "b"]), "nothing to scale"),
        (table(["abc"]).assign(rank=[1, 2, 0]), "count from 1"),
        (table(["abc"]).assign(rank=[None, 2, 3]), "skips a rank"),
        (table([]), "No item has a rank"),
        (table(["ab"]).assign(rank=["first", "2"]), "must hold numbers"),
    ],
)
def test_bad_tables_are_refused(data, message):
    with pytest.raises(InputError, match=message):
        oa.plackett_luce(data)
