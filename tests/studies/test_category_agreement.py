"""The analysis of categories through Python, the command and a study file."""

from pathlib import Path

import pytest


def test_vote_counts_give_each_category_its_confusions_and_the_ties(analyse):
    Path("votes.csv").write_text("item,anger,fear,joy\na,6,0,0\nb,3,3,0\nc,0,0,6\nd,0,6,0\n")
    found = analyse("reliability", "votes.csv", raters="counts", level="nominal")
    categories = found["dimensions"]["value"]["categories"]
    # Of nine votes for anger, six are matched by every other rater and three by two in five.
    assert [row["agreement"] for row in categories["by_category"]] == pytest.approx([0.8, 0.8, 1])
    assert [(row["first"], row["second"]) for row in categories["confused"]] == [("anger", "fear")]
    assert categories["tied"]["estimate"] == 0.25
    # The halves of item b never agree, and the labels' totals are 3, 3 and 2.
    assert categories["majority"]["estimate"] == pytest.approx(1 - 7 * 2 / (64 - 22))
