"""Sets of labels through Python, the command and a study file."""

from pathlib import Path

import pandas as pd
import pytest

from ordinal_affect import InputError
from ordinal_affect.reliability import label_set_reliability

CASE = Path(__file__).parents[1] / "cases" / "tables" / "multilabel.csv"
CELLS = ["joy, fear", "fear", "", "", "joy", "joy", "fear", "", "joy,fear", "fear,joy"]
TABLE = pd.DataFrame({"item": [*"aabbccddee"], "rater": [*"xy"] * 5, "value": CELLS})


def test_the_order_of_the_labels_does_not_matter(analyse):
    found = analyse("reliability", CASE, sets=True)
    assert found["masi"]["estimate"] == found["jaccard"]["estimate"] == 1
    assert {row["alpha"] for row in found["labels"]} == {1}
    with pytest.raises(InputError, match=r"agreement on sets, give \S*sets"):
        analyse("reliability", CASE, level="nominal")


@pytest.mark.parametrize("blank", ["missing", "empty"])
def test_cells_and_columns_of_ticks_give_what_the_function_gives(analyse, blank):
    ticks = {f"is_{x}": TABLE.value.str.contains(x).map({True: "1"}) for x in ("joy", "fear")}
    TABLE.assign(**ticks).to_csv("data.csv", index=False)
    expected = label_set_reliability(TABLE, blank=blank)
    assert expected.n_empty == (3 if blank == "empty" else 0)
    for layout in ({}, {"columns": "is_*"}):
        found = analyse("reliability", "data.csv", sets=True, blank=blank, **layout)
        assert found["masi"]["estimate"] == pytest.approx(expected.masi.estimate)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sets": True, "level": "ordinal"}, "cannot apply to sets"),
        ({"blank": "empty"}, "applies with"),
        ({"sets": True, "blank": "empty", "missing": ["skip"]}, "would count as answers"),
    ],
)
def test_options_that_cannot_apply_are_refused(analyse, options, words):
    with pytest.raises(InputError, match=words):
        analyse("reliability", CASE, **options)
