from itertools import combinations, permutations
from math import comb

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import ordinal_affect as oa
from ordinal_affect.reliability.pairs.agreement import pair_agreement
from ordinal_affect.reliability.pairs.analysis import preference_reliability
from ordinal_affect.reliability.pairs.consistency import rating_consistency
from ordinal_affect.reliability.pairs.side import side_bias
from ordinal_affect.reliability.pairs.split_half import split_half_reliability
from ordinal_affect.reliability.pairs.triads import intransitive_triads

pytestmark = pytest.mark.filterwarnings("error")


def simulate(*sizes, **settings):
    return oa.datasets.simulate_pairs(*sizes, **settings).data


def round_robin(n_items, n_raters):
    rng = np.random.default_rng(0)
    rows = [
        (*(pair if rng.random() < 0.7 else pair[::-1]), rater)
        for rater in range(n_raters)
        for pair in combinations(range(n_items), 2)
    ]
    return pd.DataFrame(rows, columns=["winner", "loser", "rater"])


def wilson_from_jackknife(share, without, most):
    """Solve (share - p)^2 = t^2 p (1 - p) / n, where n matches the jackknife's variance."""
    count = len(without)
    n = min(most, share * (1 - share) / ((count - 1) * np.var(without)))
    reach = stats.t.ppf(0.975, count - 1) ** 2 / n
    return np.sort(np.roots([1 + reach, -2 * share - reach, share**2]))


def test_agreement_is_kendalls_u_on_a_complete_design():
    data = round_robin(6, 5)
    agreeing = sum(comb(count, 2) for count in data.value_counts(["winner", "loser"]))
    expected = 2 * agreeing / (comb(5, 2) * comb(6, 2)) - 1
    assert pair_agreement(oa.from_pairs(**data)).estimate == pytest.approx(expected)


def test_agreement_with_ties_and_gaps_is_alpha_on_pairs_shown_both_ways():
    data = simulate(8, 80, 6, margin=0.5)
    data["item"] = ["-".join(sorted(pair)) for pair in zip(data.winner, data.loser, strict=True)]
    data = data.drop_duplicates(["item", "rater"])
    data["value"] = np.where(data.tie, 0, np.where(data.winner < data.loser, 1, -1))
    both = pd.concat([data, data.assign(item=data["item"] + "'", value=-data["value"])])
    alpha = oa.krippendorff_alpha(both, level="nominal").estimate
    n_values = both.duplicated("item", keep=False).sum()
    y = oa.from_pairs(data.winner, data.loser, tie=data.tie, rater=data.rater)
    assert pair_agreement(y).estimate == pytest.approx(1 - (1 - alpha) * n_values / (n_values - 1))


def test_a_rater_does_not_agree_with_themselves():
    y = oa.from_pairs(list("aaaab"), list("bbbba"), rater=[1, 1, 1, 1, 2])
    assert pair_agreement(y).estimate == -1


def test_circular_triads_match_enumeration():
    data = round_robin(8, 3).sample(frac=0.8, random_state=0)
    circular = complete = 0
    for _, own in data.groupby("rater"):
        beats = set(zip(own.winner, own.loser, strict=True))
        for triad in combinations(range(8), 3):
            winners = [a for a, b in permutations(triad, 2) if (a, b) in beats]
            complete += len(winners) == 3
            circular += len(set(winners)) == 3
    assert intransitive_triads(oa.from_pairs(**data)).estimate == pytest.approx(circular / complete)


@pytest.mark.parametrize("n_raters", [2, 4, 12])
@pytest.mark.parametrize("coefficient", [pair_agreement, intransitive_triads, side_bias])
def test_intervals_leave_out_each_rater_or_else_each_trial(coefficient, n_raters):
    data = simulate(12, 60 * n_raters, n_raters, offset=1.0, noise=2.0, random_state=1)
    unit = "rater" if n_raters > 2 else "item" if coefficient is intransitive_triads else "trial"
    if unit == "trial":
        data["trial"] = data.groupby("rater").cumcount() // 6
        parts = [data.drop(own.index) for _, own in data.groupby(["rater", "trial"])]
    elif unit == "item":
        parts = [data[(data.winner != each) & (data.loser != each)] for each in set(data.winner)]
    else:
        parts = [data[data.rater != each] for each in set(data.rater)]
    found = coefficient(oa.from_pairs(**data))
    values = [coefficient(oa.from_pairs(**part), confidence_level=None).estimate for part in parts]
    values = np.array([found.estimate, found.ci_low, found.ci_high, *values])
    shares = (1 + values) / 2 if coefficient is pair_agreement else values
    # The side's leave-one-out values take one Newton step, not a whole fit.
    tolerance = (5e-3 if n_raters > 2 else 0.015) if coefficient is side_bias else 1e-9
    raters = data.groupby(np.minimum(data.winner + data.loser, data.loser + data.winner)).rater
    most = sum(comb(n, 2) for n in raters.nunique()) if coefficient is pair_agreement else np.inf
    expected = wilson_from_jackknife(shares[0], shares[3:], most)
    assert shares[1:3] == pytest.approx(expected, abs=tolerance)
    assert f"{len(parts)} {unit}s" in found.method.split("over")[1]


def test_side_bias_is_not_misled_by_strong_items_coming_first():
    rng = np.random.default_rng(0)
    first, second = np.sort([rng.choice(8, 2, replace=False) for _ in range(4000)])[:, ::-1].T
    won = rng.random(4000) < special.expit((first - second) / 2)
    y = oa.from_pairs(np.where(won, first, second), np.where(won, second, first), side=2 * won - 1)
    assert won.mean() > 0.75
    assert side_bias(y).ci_low < 0.5 < side_bias(y).ci_high < 0.6


def test_split_half_of_two_raters_steps_up_the_correlation_of_their_scales():
    data = simulate(10, 600, 2, noise=2.0)
    scales = [oa.bradley_terry(oa.from_pairs(**own)).scores for _, own in data.groupby("rater")]
    r = scales[0].corr(scales[1])
    found = split_half_reliability(oa.from_pairs(**data), n_splits=2)
    assert found.estimate == pytest.approx(2 * r / (1 + r))
    assert found.ci_low < found.estimate < found.ci_high < 1


def test_consistency_counts_each_persons_own_ratings():
    ratings = pd.DataFrame(
        {"item": list("abcab"), "rater": list("xxxyy"), "value": ["hi", "lo", "lo", "lo", "hi"]}
    )
    y = oa.from_pairs(list("aababaa"), list("bccbacb"), rater=list("xxxyyyz"))
    found = rating_consistency(y, ratings, scale=["lo", "hi"])
    assert found.estimate == 3 / 4
    assert "1 comparison of items rated equally, 2 comparisons of an item" in found.note
    raters = preference_reliability(y, ratings=ratings, scale=["lo", "hi"]).raters
    assert raters["follows_ratings"].dropna().to_dict() == {"x": 1, "y": 0.5}
    with pytest.raises(oa.InputError, match="No rater is in both"):
        rating_consistency(y, ratings.assign(rater=list("pppqq")), scale=["lo", "hi"])


def test_planted_raters_are_flagged_and_honest_ones_are_not():
    data, rng = simulate(20, 2400, 16, noise=0.5), np.random.default_rng(0)
    names = sorted(set(data.rater))
    swap = (data.rater == names[0]) | ((data.rater == names[1]) & (rng.random(2400) < 0.5))
    swap |= (data.rater == names[2]) & (data.side < 0)
    data = data.assign(
        winner=data.winner.mask(swap, data.loser),
        loser=data.loser.mask(swap, data.winner),
        side=data.side.mask(swap, -data.side),
        tie=data.rater == names[3],
    )
    flagged = preference_reliability(oa.from_pairs(**data)).flagged.to_dict()
    assert flagged == dict(zip(names, ["reversed", "random", "one side", "constant"], strict=False))


def test_weights_without_raters_must_be_declared():
    y = oa.from_pairs(["a", "b"], ["b", "a"], weight=[4, 1])
    with pytest.raises(oa.InputError, match="weights='counts'"):
        pair_agreement(y)
    assert pair_agreement(y, weights="counts").estimate == pytest.approx(2 * 6 / 10 - 1)
    assert pair_agreement(y, weights="ignore").estimate == -1


@pytest.mark.parametrize(
    "y",
    [
        oa.from_pairs(["a"], ["b"], rater=["x"], side=[1]),
        oa.from_pairs(list("aabb"), list("bbcc"), rater=list("xyxy"), tie=[True] * 4),
    ],
)
def test_what_the_data_cannot_support_is_undefined_with_a_reason(y):
    table = preference_reliability(y).to_frame()
    assert table["estimate"].isna().all() and table["note"].str.startswith("Undefined: ").all()


def test_perfect_agreement_has_an_interval():
    pairs = np.array(list(combinations(range(6), 2)) * 10)
    result = preference_reliability(oa.from_pairs(*pairs.T, rater=np.repeat(range(10), 15)))
    assert [part.estimate for part in result.estimates] == pytest.approx([1, 1, 0])
    assert 0 < result.agreement.ci_low < 1 and 0 < result.intransitive.ci_high < 1


def test_ratings_are_sent_to_their_own_coefficients():
    with pytest.raises(oa.InputError, match="rating_reliability"):
        preference_reliability(oa.from_ratings([1, 2, 3]))


def random_rankings(n_raters, n_each, n_items, size):
    rng = np.random.default_rng(0)
    rows = [
        (rater, ranking, item, rank)
        for rater in range(n_raters)
        for ranking in range(n_each)
        for rank, item in enumerate(rng.permutation(n_items)[:size], 1)
    ]
    return pd.DataFrame(rows, columns=["rater", "ranking", "item", "rank"])


def test_a_triad_of_rankings_needs_three_trials():
    y = oa.convert.from_rankings(random_rankings(6, 30, 14, 3))
    circular = complete = 0
    for _, own in y.to_frame().groupby("rater"):
        first = {frozenset((row.winner, row.loser)): row for row in own[::-1].itertuples()}
        for triad in combinations(range(14), 3):
            rows = [first[key] for key in map(frozenset, combinations(triad, 2)) if key in first]
            if len({row.trial for row in rows}) == 3:
                complete += 1
                circular += len({row.winner for row in rows}) == 3
    found = intransitive_triads(y)
    assert found.estimate == pytest.approx(circular / complete)
    assert found.ci_low < 0.25 < found.ci_high


@pytest.mark.parametrize("raters", ["rater", None])
def test_whole_rankings_are_no_evidence_of_transitivity(raters):
    data = random_rankings(4, 3, 6, 6).assign(ranking=np.arange(72) // 6)
    found = intransitive_triads(oa.convert.from_rankings(data, rater=raters))
    assert np.isnan(found.estimate) and "transitive by construction" in found.note


def test_one_unlucky_ranking_flags_nobody():
    felt = np.linspace(0, 3, 20) + np.random.default_rng(0).gumbel(size=(60, 20))
    ranks = pd.DataFrame(felt).rank(axis=1)
    y = oa.convert.from_rankings(ranks, raters="rows")
    assert preference_reliability(y).flagged.empty
    apart = y.with_pairs(y.pairs.but(trial=None))
    assert not preference_reliability(apart).flagged.empty


def test_stored_raters_are_not_judged_again(tmp_path):
    with oa.keeping(similar_labels=True):
        oa.from_pairs(list("aab"), list("bba"), rater=["S1", "s1", "S01"]).save(tmp_path / "y")
    assert preference_reliability(oa.load_preferences(tmp_path / "y")).n_raters == 3
