"""Flags tell a rater who guesses from one who holds a consistent view of their own."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import ordinal_affect as oa
from ordinal_affect.reliability import preference_reliability

RATERS = ["guesser", "dissenter", *"abcdef"]
EXPECTED = {"guesser": "random", "dissenter": "dissenting"}


def views(rng, n_items):
    """Each rater's values of the items. The dissenter's are uncorrelated with the others'."""
    shared = np.linspace(-2, 2, n_items)
    own = 2 * np.abs(shared) - 2 + rng.normal(0, 0.05, n_items)
    return dict.fromkeys(RATERS, shared) | {"guesser": 0 * shared, "dissenter": own}


def rated_twice(n_items=60):
    rng, parts = np.random.default_rng(0), []
    for rater, values in views(rng, n_items).items():
        for occasion in (1, 2):
            felt = values + rng.normal(0, 1.2 if rater == "guesser" else 0.3, n_items)
            labels = {"rater": rater, "occasion": occasion, "item": range(n_items)}
            parts.append(pd.DataFrame(labels | {"value": np.digitize(felt, [-1, 0, 1])}))
    return pd.concat(parts)


def chosen(pairs, n_items):
    rng, (first, second), parts = np.random.default_rng(0), np.transpose(pairs), []
    for rater, values in views(rng, n_items).items():
        won = values[first] - values[second] + 0.2 * rng.logistic(size=len(first)) > 0
        ends = {"winner": np.where(won, first, second), "loser": np.where(won, second, first)}
        parts.append(pd.DataFrame(ends | {"rater": rater}))
    return pd.concat(parts, ignore_index=True)


def flags(rows):
    return {row["rater"]: row["flag"] for row in rows if row["flag"]}


@pytest.mark.parametrize("level", ["ordinal", "nominal"])
def test_a_retest_tells_them_apart(analyse, level):
    rated_twice().to_csv("data.csv", index=False)
    found = analyse("reliability", "data.csv", occasion="occasion", level=level)
    assert flags(found["dimensions"]["value"]["raters"]) == EXPECTED


def test_without_enough_repeats_both_are_random():
    table = rated_twice()
    once = oa.rating_reliability(table[table.occasion == 1])["value"]
    assert once.flagged.to_dict() == dict.fromkeys(EXPECTED, "random")
    assert "may be careless or may hold a consistent view" in str(once)
    few = table[(table.occasion == 1) | (table.item % 9 == 0)]
    assert set(oa.rating_reliability(few, occasion="occasion")["value"].flagged) == {"random"}


def test_a_favourite_category_is_not_consistency():
    table = rated_twice(200)
    guesses = np.random.default_rng(1).choice(4, len(table), p=[0.85, 0.05, 0.05, 0.05])
    table["value"] = table.value.where(table.rater != "guesser", guesses)
    found = oa.rating_reliability(table, occasion="occasion", level="nominal")["value"]
    assert found.retest.raters.same["guesser"] > 0.7 and found.flagged.to_dict() == EXPECTED


def test_circular_triads_tell_them_apart(analyse):
    chosen(list(combinations(range(15), 2)), 15).to_csv("pairs.csv", index=False)
    assert flags(analyse("reliability", "pairs.csv")["raters"]) == EXPECTED


@pytest.mark.parametrize(("times", "flag"), [(1, "random"), (2, "dissenting")])
def test_without_triads_only_repeated_pairs_tell_them_apart(times, flag):
    pairs = [(even, odd) for even in range(0, 20, 2) for odd in range(1, 20, 2)]
    found = preference_reliability(oa.from_pairs(**chosen(pairs * times, 20)))
    assert found.flagged.to_dict() == {"guesser": "random", "dissenter": flag}


def test_a_favourite_side_is_not_consistency():
    order = np.random.default_rng(1).permutation(15)
    first, second = np.transpose(list(combinations(order, 2)))
    table = chosen(np.column_stack([first, second]), 15)
    won = np.arange(len(first)) % 9 > 0
    table.loc[table.rater == "guesser", "winner"] = np.where(won, first, second)
    table.loc[table.rater == "guesser", "loser"] = np.where(won, second, first)
    table["side"] = np.where(table.winner == np.tile(first, len(RATERS)), 1, -1)
    raters = preference_reliability(oa.from_pairs(**table)).raters
    assert raters.intransitive["guesser"] < 0.125 and raters.flag["guesser"] == "random"
