import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special

import ordinal_affect as oa
from ordinal_affect import InputError, OrdinalAffectWarning
from ordinal_affect.reporting.serialize import to_json
from ordinal_affect.scaling import information

pytestmark = pytest.mark.filterwarnings("error")


def simulate(n_items, n_pairs, **settings):
    return oa.from_pairs(**oa.datasets.simulate_pairs(n_items, n_pairs, **settings).data)


def test_an_undefeated_item_is_named_and_needs_the_prior():
    y = oa.from_pairs(list("ppqr"), list("qrrq"))
    with pytest.warns(OrdinalAffectWarning, match=r"'p' never lost \(undefeated\)"):
        result = oa.bradley_terry(y)
    assert result.undefeated == ["p"] and result.winless == []
    assert 1 < result.scores["p"] - result.scores["q"] < 3
    assert result.to_frame()["rank"].to_dict() == {"p": 1, "q": 2, "r": 2}
    with pytest.raises(InputError, match="'p' never lost"):
        oa.bradley_terry(y, prior=0)


def test_an_unbeaten_circle_is_named():
    with pytest.raises(InputError, match="'a', 'b' lost only to each other"):
        oa.bradley_terry(oa.from_pairs(list("abacd"), list("bacdc")), prior=0)


@pytest.mark.parametrize("prior", [0, 0.5])
def test_sets_that_were_never_compared_are_not_ranked_against_each_other(prior):
    y = oa.from_pairs(list("abxy"), list("bayx"), weight=[3, 1, 1, 9], items=list("zabxy"))
    with pytest.warns(OrdinalAffectWarning) as caught:
        result = oa.bradley_terry(y, prior=prior)
    assert "'z'" in str(caught[0].message) and "{'a', 'b'}; {'x', 'y'}" in str(caught[1].message)
    table = result.to_frame()
    assert list(table.index) == list("abyxz")
    assert table["set"].tolist() == [1, 1, 2, 2, 0] and table["rank"][:4].tolist() == [1, 2, 1, 2]
    assert table.loc["z", ["score", "standard_error", "rank"]].isna().all()
    alone = oa.bradley_terry(y[[1, 2]], prior=prior)
    assert_allclose(result.standard_errors[["a", "b"]], alone.standard_errors)
    with pytest.raises(InputError, match="No chain"):
        result.difference("a", "x")


def test_a_chain_is_symmetric_about_its_middle():
    with pytest.warns(OrdinalAffectWarning):
        scores = oa.bradley_terry(oa.from_pairs(range(11), range(1, 12))).scores.to_numpy()
    assert (np.diff(scores) < 0).all()
    assert_allclose(scores, -scores[::-1], atol=1e-9)


def test_a_long_chain_has_its_closed_form():
    ends = np.arange(1999), np.arange(1, 2000)
    wins = np.random.default_rng(0).integers(1, 9, size=(2, 1999))
    y = oa.from_pairs(np.r_[ends], np.r_[ends[::-1]], weight=wins.ravel())
    result = oa.bradley_terry(y, prior=0)
    assert_allclose(-np.diff(result.scores), np.log(wins[0] / wins[1]), atol=1e-6)
    gap = result.difference(0, 1999)
    assert gap.ci_high - gap.estimate == pytest.approx(1.959964 * (1 / wins).sum() ** 0.5, 1e-5)


def test_sparse_solves_match_a_binomial_regression():
    from statsmodels.api import GLM, families

    y = simulate(160, 5000, noise=3)
    pairs, identity = y.to_frame(), np.eye(160)
    design = np.column_stack([(identity[pairs.winner] - identity[pairs.loser])[:, 1:], pairs.side])
    expected = GLM(pairs.side > 0, design * pairs.side.to_numpy()[:, None], families.Binomial())
    expected = expected.fit(method="newton")
    result = oa.bradley_terry(y, prior=0, order_effect=True, reference=y.items[0], errors="model")
    assert_allclose([*result.scores[1:], *result.effects.estimate], expected.params, atol=1e-6)
    errors = [*result.standard_errors[1:], *result.effects.standard_error]
    assert_allclose(errors, expected.bse, atol=1e-6)
    centring = identity - 1 / 160
    covariance = centring[:, 1:] @ expected.cov_params().to_numpy()[:-1, :-1] @ centring[1:]
    centred = oa.bradley_terry(y, prior=0, order_effect=True, errors="model")
    assert_allclose(centred.standard_errors**2, np.diag(covariance), atol=1e-6)


@pytest.mark.parametrize(("link", "cdf"), [("logit", special.expit), ("probit", special.ndtr)])
def test_the_prior_is_wins_and_losses_against_an_item_of_score_zero(link, cdf):
    y = simulate(5, 60)
    pairs = y.to_frame()

    def loss(scores):
        played = np.log(cdf(scores[pairs.winner] - scores[pairs.loser])).sum()
        return -played - 2 * np.log(cdf(scores) * cdf(-scores)).sum()

    expected = optimize.minimize(loss, np.zeros(5)).x
    assert_allclose(
        oa.bradley_terry(y, prior=2, link=link).scores, expected - expected.mean(), atol=1e-5
    )


def test_ratings_give_one_scale_whatever_their_units():
    ratings = np.random.default_rng(0).normal(size=40) + np.tile(np.arange(8), 5) / 4
    described = {"groups": np.repeat(range(5), 8), "items": list("abcdefgh") * 5}
    result = oa.bradley_terry(oa.from_ratings(ratings, **described))
    assert list(result.scores.index) == list("abcdefgh")
    assert_allclose(
        oa.bradley_terry(oa.from_ratings(100 * ratings**3, **described)).scores, result.scores
    )
    assert result.clusters == {"rater": 5}
    with pytest.raises(InputError, match="not independent"):
        oa.bradley_terry(oa.from_ratings(ratings, **described), errors="model")


def test_a_scale_too_large_to_invert_still_gives_differences(monkeypatch):
    y = simulate(200, 8000, noise=3)
    row = oa.bradley_terry(y, reference=y.items[0]).to_frame().loc[y.items[1]]
    monkeypatch.setattr(information, "MAX_INVERTED", 199)
    result = oa.bradley_terry(y)
    gap = result.difference(*y.items[:2])
    assert result.standard_errors.isna().all()
    assert gap.ci_high - gap.estimate == pytest.approx(row.ci_high - row.score)


def test_results_survive_pickling_and_carry_errors_into_json():
    result = pickle.loads(pickle.dumps(oa.bradley_terry(simulate(4, 100))))
    assert json.loads(to_json(result))["standard_errors"] == result.standard_errors.to_dict()


@pytest.mark.parametrize(
    ("y", "settings", "message"),
    [
        (pd.DataFrame({"winner": ["a"]}), {}, "from_pairs"),
        (oa.from_ratings([3, 3, 3]), {}, "nothing to scale"),
        (oa.from_pairs([0, 1], [1, 0]), {"order_effect": True}, "which item was shown first"),
        (oa.from_pairs([0, 1], [1, 0], side=[1, -1]), {"order_effect": True}, "both orders"),
        (
            oa.from_pairs([0, 1], [1, 0], side=[1, 1]),
            {"order_effect": True, "prior": 0},
            "infinite",
        ),
        (oa.from_pairs([0, 1], [1, 0]), {"ties": "davidson"}, "some ties"),
        (oa.from_pairs([0, 1], [1, 0]), {"reference": "a"}, "no item 'a'"),
        (oa.from_pairs([0, 1], [1, 0]), {"prior": -1}, "prior must be"),
    ],
)
def test_bad_input_is_refused(y, settings, message):
    with pytest.raises(InputError, match=message):
        oa.bradley_terry(y, **settings)
