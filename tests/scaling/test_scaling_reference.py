"""Paired comparisons and rankings against R."""

import numpy as np
import pandas as pd
import pytest

import ordinal_affect as oa


def as_preferences(data):
    first, second = data["first"], data["second"]
    return oa.from_pairs(
        [*first, *second, *first],
        [*second, *first, *second],
        weight=[*data.wins_first, *data.wins_second, *data.ties],
        tie=np.repeat([False, False, True], len(data)),
        side=np.outer([1, -1, 1], data.get("advantage", np.ones(len(data)))).ravel(),
    )


def assert_matches(result, expected):
    assert result.scores.to_dict() == pytest.approx(expected["ability"], abs=1e-5)
    assert result.standard_errors.to_dict() == pytest.approx(expected["ability_se"], abs=1e-5)
    assert result.log_likelihood == pytest.approx(expected["loglik"], abs=1e-5)
    effects = {
        ours: pytest.approx([expected[theirs], expected[f"{theirs}_se"]], abs=1e-5)
        for ours, theirs in {"order": "order", "log_tie": "log_nu"}.items()
        if theirs in expected
    }
    assert result.effects[["estimate", "standard_error"]].T.to_dict("list") == effects


@pytest.mark.parametrize("name", ["citations", "baseball", "pudding", "sparse_order", "ties_order"])
def test_paired_models_match_r(reference, name):
    data, case = reference(f"pairs_{name}")
    for model, expected in case["results"].items():
        if not model.startswith("alt_"):
            result = oa.bradley_terry(
                as_preferences(data),
                prior=0,
                link="probit" if "thurstone" in model else "logit",
                ties="davidson" if "davidson" in model else "half",
                order_effect="order" in model,
                reference=expected["values"]["reference"],
            )
            assert_matches(result, expected["values"])


@pytest.mark.parametrize("name", ["full", "subsets", "top3"])
def test_plackett_luce_matches_r(reference, name):
    data, case = reference(f"rankings_{name}")
    result = oa.plackett_luce(
        data.sample(frac=1, random_state=0), prior=0, reference="s01", errors="model"
    )
    assert_matches(result, case["results"]["plackett_luce"]["values"])


@pytest.mark.parametrize("name", ["full", "subsets"])
def test_default_prior_is_that_of_r(reference, name):
    data, case = reference(f"rankings_{name}")
    expected = case["results"]["alt_plackett_luce_default_npseudo"]["values"]["ability"]
    scores = oa.plackett_luce(data, reference="s01").scores
    pd.testing.assert_series_equal(scores, pd.Series(expected), atol=1e-4, check_names=False)
