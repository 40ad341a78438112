"""The check of long, wide and counted ratings."""

import numpy as np
import pandas as pd
import pytest

from ordinal_affect import InputError, LimitError
from ordinal_affect.core.ratings import check_ratings

WIDE = pd.DataFrame({"ann": [1, 2, None], "bob": [2, 2, 3]}, index=["x", "y", "z"])
TRIPLES = {("x", "ann", 1), ("x", "bob", 2), ("y", "ann", 2), ("y", "bob", 2), ("z", "bob", 3)}


def triples(ratings):
    items, raters = ratings.item_labels[ratings.items], ratings.rater_labels[ratings.raters]
    return set(zip(items, raters, ratings.values, strict=True))


def long():
    return WIDE.rename_axis("item").reset_index().melt("item", var_name="rater")


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (long(), {}),
        (long().sample(frac=1, random_state=0).rename(columns=str.upper), {}),
        (long().astype({"value": "Int64", "item": "category"}), {}),
        (long().assign(value=["1", "2", "", " 2", "2.0", "3"]), {}),
        (WIDE, {"raters": "columns"}),
        (WIDE.astype("Int64"), {"raters": "columns"}),
        (WIDE.T, {"raters": "rows"}),
        (WIDE.reset_index(), {"raters": "columns", "item": "index"}),
        (WIDE.T.rename_axis("Rater").reset_index(), {"raters": "rows"}),
    ],
)
def test_every_layout_gives_the_same_ratings(data, settings):
    ratings = check_ratings(data, **settings)
    assert triples(ratings) == TRIPLES
    assert ratings.n_missing == 1


def test_a_masked_cell_is_missing():
    masked = np.ma.masked_equal([[1, 2], [3, -99]], -99)
    assert check_ratings(masked, raters="columns").values.tolist() == [1, 2, 3]


def test_ordered_categoricals_of_a_wide_table_carry_their_scale():
    kind = pd.CategoricalDtype(["low", "mid", "high"], ordered=True)
    table = pd.DataFrame({"a": ["high", "low"], "b": ["mid", "low"]}, dtype=kind)
    assert check_ratings(table, raters="columns").values.tolist() == [2, 1, 0, 0]


def test_counts_become_anonymous_ratings_in_the_order_of_the_scale():
    counts = pd.DataFrame({"high": [2, 0, 0], "low": [1, 0, 2]})
    ratings = check_ratings(counts, raters="counts", scale=["low", "mid", "high"])
    assert ratings.values.tolist() == [2, 2, 0, 0, 0]
    assert ratings.item_labels[ratings.items].tolist() == [0, 0, 0, 2, 2]
    assert ratings.n_raters is None


def test_categories_ignore_letter_case_and_spaces():
    ratings = check_ratings([["Joy", "joy "], ["fear", ""]], raters="columns", ordered=False)
    assert ratings.values.tolist() == [1, 1, 0]


def test_several_columns_may_identify_an_item():
    table = pd.DataFrame({"clip": [*"aabb"], "bin": [1, 2, 1, 1], "value": 1})
    ratings = check_ratings(table, item=["clip", "bin"], rater=None)
    assert ratings.item_labels[ratings.items].tolist() == [("a", 1), ("a", 2), ("b", 1), ("b", 1)]


@pytest.mark.parametrize("labels", [range(1, 13), range(101, 137, 3), [f"c{n}" for n in range(12)]])
def test_a_column_of_labels_is_not_taken_for_a_rater(labels):
    table = pd.DataFrame({"clip": labels, "a": [1, 2, 5] * 4, "b": [2, 2, 4] * 4})
    with pytest.raises(InputError, match="'clip' looks like labels"):
        check_ratings(table, raters="columns", ordered=False)


def test_rankings_are_not_taken_for_labels():
    ranks = np.arange(1, 13)
    table = pd.DataFrame({"a": ranks, "b": ranks[::-1], "c": np.roll(ranks, 1)})
    assert check_ratings(table, raters="columns").n_raters == 3


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (WIDE, {}, "no column .item.*raters=.columns."),
        (WIDE.to_numpy(), {}, "raters=.columns."),
        (long(), {"value": "item"}, "different columns"),
        (long().assign(value=np.nan), {}, "no ratings"),
        (long().assign(rater=[None, *"aabbb"]), {}, "'rater' is empty in 1 row"),
        (long().assign(video=range(6)), {"cluster": "video"}, "several clusters"),
        (WIDE, {"raters": "columns", "cluster": [1, 2]}, "one label per item"),
        (WIDE.assign(bob=[1, "n/a?", 2]), {"raters": "columns"}, "'bob' holds numbers but also"),
        (WIDE.set_axis([*"xxz"]), {"raters": "columns"}, "'x' more than once"),
        (WIDE.assign(notes="ok"), {"raters": "columns"}, "'notes'.*holds no ratings"),
        ([[*"aa", "ok"], [*"ba", ""]], {"raters": "columns", "ordered": False}, "no category"),
        ([[1, 2], [3]], {"raters": "rows"}, "equal length"),
        ([[0.5, 0.5]], {"raters": "counts"}, "not shares"),
        (WIDE, {"raters": "wide"}, "raters must be one of"),
    ],
)
def test_a_mistake_is_named(data, settings, message):
    with pytest.raises(InputError, match=message):
        check_ratings(data, **settings)


def test_absurd_counts_are_refused_before_they_are_expanded():
    with pytest.raises(LimitError):
        check_ratings([[10**12, 1]], raters="counts")
