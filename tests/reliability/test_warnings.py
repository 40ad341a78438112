"""What puts a verdict in doubt: separate teams of raters, and an alpha that is not confirmed."""

from pathlib import Path

import krippendorff
import numpy as np
import pandas as pd
import pytest

from ordinal_affect import Report, reliability
from ordinal_affect.datasets import simulate_ratings

BATCHES = Path(__file__).parents[1] / "cases" / "inference" / "disconnected_batches.csv"
CONFOUNDED = "Teams and items are confounded"


def test_the_answer_and_every_icc_name_the_teams():
    data = pd.read_csv(BATCHES)
    result = reliability.rating_reliability(data)
    found = result["value"]
    assert found.teams["raters"].tolist() == [[f"r{t}{r}" for r in range(3)] for t in range(6)]
    assert found.teams["mean"].tolist() == pytest.approx(
        data.groupby(data.rater.str[1]).value.mean()
    )
    assert result.answer.startswith(CONFOUNDED) and "r50, r51 and r52" in result.answer
    for each in [found.coefficients["ICC3"], *reliability.icc_forms(data).values()]:
        assert CONFOUNDED in each.note and "r00, r01 and r02" in each.note
    assert "formed teams that shared no item" in Report("Batches").add(result).to_html()


def test_the_command_says_that_teams_and_items_are_confounded(cli):
    assert CONFOUNDED in " ".join(cli("reliability", BATCHES).out.split())


def test_one_rater_across_all_teams_links_them():
    data = pd.read_csv(BATCHES)
    bridge = data.drop_duplicates("rater").drop_duplicates("item").assign(rater="all")
    result = reliability.rating_reliability(pd.concat([data, bridge]))
    assert result["value"].teams is None and CONFOUNDED not in str(result)


def test_a_rater_who_shares_no_item_is_named_for_that_dimension():
    data = simulate_ratings(20, 4).data.assign(other=lambda rows: rows.value)
    alone = pd.DataFrame({"item": ["x", "y"], "rater": "Zoe", "value": [1, 2]})
    result = reliability.rating_reliability(pd.concat([data, alone]), value=["value", "other"])
    assert result.answer.startswith(f"value: {CONFOUNDED}") and "(Zoe; " in result.answer
    assert result["other"].teams is None


def test_new_raters_for_every_item_are_a_one_way_design():
    data = simulate_ratings(20, 4).data.assign(rater=range(80))
    assert reliability.rating_reliability(data)["value"].teams is None


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval", "ratio"])
def test_the_krippendorff_package_confirms_alpha(level):
    data = simulate_ratings(30, 4, missing=0.4).data.replace({"value": {7: 9}})
    result = reliability.rating_reliability(data, level=level, scale=range(1, 10))
    wide = data.pivot(index="rater", columns="item", values="value").to_numpy(float)
    expected = krippendorff.alpha(wide, level_of_measurement=level)
    assert result["value"].alpha_recomputed == pytest.approx(expected)
    assert result["value"].is_alpha_confirmed and "the two values agree" in str(result)


def test_a_disagreement_opens_the_answer(monkeypatch):
    monkeypatch.setattr(krippendorff, "alpha", lambda **_: 0.123)
    result = reliability.rating_reliability(simulate_ratings(30, 4).data)
    assert result.answer.startswith("Do not use this alpha") and "0.123" in result.answer
    assert "values agree" not in str(result)


@pytest.mark.parametrize(
    ("grid", "settings"),
    [
        (np.random.default_rng(0).normal(size=(100, 3)), {}),
        ([[1, 2], [2, 2], [3, 4]], {"distance": lambda a, b: abs(a - b)}),
        ([[1, 1], [1, 1]], {}),
    ],
)
def test_data_outside_the_packages_range_are_not_claimed_to_be_checked(grid, settings):
    result = reliability.rating_reliability(grid, raters="columns", **settings)
    assert result["value"].is_alpha_confirmed is None and "cannot check" in str(result)
