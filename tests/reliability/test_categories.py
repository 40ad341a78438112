"""Agreement per category, confusions and the majority label, against brute-force twins."""

import json
from collections import Counter
from itertools import combinations, permutations

import krippendorff
import numpy as np
import pandas as pd
import pytest

import ordinal_affect as oa
from ordinal_affect.reliability.ratings import majority
from ordinal_affect.reporting.serialize import to_json

NAMES = ["anger", "fear", "joy", "sad"]


def simulated(seed=0, n_items=14, n_raters=8, right=0.5, missing=0.2):
    rng, shape = np.random.default_rng(seed), (n_items, n_raters)
    truth = rng.integers(4, size=(n_items, 1))
    codes = np.where(rng.random(shape) < right, truth, rng.integers(4, size=shape))
    return pd.DataFrame(np.array(NAMES)[codes]).mask(rng.random(shape) < missing)


def analysed(table, **options):
    options = {"raters": "columns", "level": "nominal"} | options
    return oa.rating_reliability(table, **options)["value"].categories


def units(table):
    return [row.dropna().tolist() for _, row in table.iterrows()]


def leading(votes):
    counts = Counter(votes)
    top = [name for name in NAMES if counts[name] == max(counts.values())]
    return np.array([(name in top) / len(top) for name in NAMES])


def test_alpha_of_a_category_is_the_krippendorff_packages_for_it_against_the_rest():
    found = analysed(table := simulated())
    for name in NAMES:
        binary = (table == name).astype(float).mask(table.isna())
        expected = krippendorff.alpha(binary.to_numpy().T, level_of_measurement="nominal")
        assert found.by_category.alpha[name] == pytest.approx(expected)


def test_confusions_are_those_of_the_listed_pairs():
    found, pairs = analysed(table := simulated()), pd.DataFrame(0.0, NAMES, NAMES)
    for unit in units(table):
        for one, other in permutations(unit, 2):
            pairs.loc[one, other] += 1 / (len(unit) - 1)
    use = pairs.sum(axis=1)
    np.testing.assert_allclose(found.confusion, pairs.div(use, axis=0))
    np.testing.assert_allclose(found.by_category.agreement, np.diag(pairs) / use)
    couples = list(combinations(NAMES, 2))
    assert len(found.confused) == 6 and found.confused.share.round(9).is_monotonic_decreasing
    for row in found.confused.itertuples():
        assert row.share == pytest.approx(
            pairs.loc[row.first, row.second] / sum(pairs.loc[each] for each in couples)
        )
        assert row.expected == pytest.approx(
            use[row.first] * use[row.second] / sum(use[a] * use[b] for a, b in couples)
        )


def test_the_majority_figures_are_those_of_every_split_and_every_held_out_rating():
    found, pairs, matches = analysed(table := simulated()), np.zeros((4, 4)), []
    for unit in units(table):
        places, half = set(range(len(unit))), len(unit) // 2
        matches += [leading(unit[:at] + unit[at + 1 :])[NAMES.index(unit[at])] for at in places]
        splits = [
            np.outer(leading(unit[at] for at in one), leading(unit[at] for at in other))
            for one in combinations(places, half)
            for other in combinations(places - set(one), half)
        ]
        pairs += 2 * np.mean(splits, axis=0) * (len(unit) >= 6)
    total, use = pairs.sum(), pairs.sum(axis=0)
    alpha = 1 - (total - 1) * (total - pairs.trace()) / (total**2 - use @ use)
    assert found.majority.estimate == pytest.approx(alpha)
    assert "with under 6 ratings left out" in found.majority.note
    assert found.held_out.estimate == pytest.approx(np.mean(matches))


def test_a_sample_of_splits_is_close_to_all_of_them_whatever_the_order(monkeypatch):
    table = simulated(n_items=60, n_raters=21, right=0.25)
    exact = analysed(table).majority.estimate
    monkeypatch.setattr(majority, "_LISTED", 0)
    sampled = analysed(table).majority.estimate
    assert sampled != exact and sampled == pytest.approx(exact, abs=0.005)
    assert analysed(table[::-1].replace("anger", "zest")).majority.estimate == pytest.approx(
        sampled
    )


def test_the_majority_of_noise_is_not_reliable():
    found = analysed(simulated(n_items=400, right=0, missing=0)).majority
    assert found.ci_low < 0 < found.ci_high < 0.05


def test_ties_are_counted_and_given_to_no_category():
    counts = pd.DataFrame([[2, 2, 0], [3, 1, 0], [1, 1, 1], [0, 0, 4]], columns=NAMES[:3])
    found = analysed(counts, raters="counts")
    assert found.tied.estimate == 0.5 and "no majority label, on 2 items" in found.answer
    assert found.by_category.n_majority.tolist() == [1, 0, 1]
    assert found.by_category.n_tied.tolist() == [2, 2, 1]
    assert np.isnan(found.majority.estimate) and "6 ratings" in found.majority.note


def test_copies_of_items_in_one_cluster_do_not_narrow_the_intervals():
    table = simulated(n_items=30, missing=0)
    copies = pd.concat([table] * 4, ignore_index=True)
    once, clustered = analysed(table), analysed(copies, cluster=np.tile(np.arange(30), 4))
    for one, other in zip(once.estimates[:2], clustered.estimates, strict=False):
        assert other.ci_high - other.ci_low == pytest.approx(one.ci_high - one.ci_low, rel=0.1)
    np.testing.assert_allclose(clustered.confused.ci_low, once.confused.ci_low, atol=0.01)


def test_only_a_modest_number_of_unordered_categories_is_analysed():
    table = np.arange(60).repeat(2).reshape(-1, 2)
    many = oa.rating_reliability(table, raters="columns", level="nominal")
    assert many["value"].categories is None and "the limit is 50" in " ".join(many.notes)
    assert analysed(table % 5, level="ordinal") is None
    assert analysed(table % 5).answer == "The raters agree on every item."


@pytest.mark.parametrize("confidence_level", [0.9, None])
def test_the_text_the_json_and_the_page_hold_the_categories(confidence_level):
    table = simulated().replace("joy", "<b>$x^$")
    result = oa.rating_reliability(
        table, raters="columns", level="nominal", confidence_level=confidence_level
    )
    found = result["value"].categories
    stored = json.loads(to_json(result))["dimensions"]["value"]["categories"]
    assert stored["majority"]["estimate"] == found.majority.estimate
    assert stored["confusion"][1]["fear"] == found.confusion.loc["anger", "fear"]
    assert found.majority.stated() in str(result) and "\nanger " in str(result)
    page = oa.Report("Categories").add(result).to_html()
    assert "share of all disagreements" in page and "<b>$" not in page
