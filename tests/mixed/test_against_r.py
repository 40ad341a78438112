"""Fits beside those of R, which reference/make.R stored."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from ordinal_affect import mixed_model

FOLDER = Path(__file__).parent / "reference"
CASES = json.loads((FOLDER / "values.json").read_text())["cases"]


def cases(key):
    chosen = [case for case in CASES if key in case]
    names = [f"{case['formula']}, {case['link']}, {case['spread']}" for case in chosen]
    return pytest.mark.parametrize("case", chosen, ids=names)


def fitted(case):
    table = pd.read_csv(FOLDER / f"{case['table']}.csv")
    settings = {name: case[name] for name in ("family", "link", "spread")}
    return table, mixed_model(table, case["formula"], **settings)


def assert_same(ours, theirs, tolerance=1e-4):
    assert ours.to_dict() == pytest.approx(theirs, abs=tolerance)
    assert list(ours.index) == list(theirs)


@cases("estimate")
def test_estimates_errors_and_likelihood_match_r(case):
    model = fitted(case)[1]
    # R's values for a spread with a random intercept come from quadrature, not from Laplace.
    by_quadrature = case["spread"] and case["sds"]
    tolerance = 3e-3 if by_quadrature else 1e-4
    assert model.converged and not model.separated
    assert_same(model.coefficients.estimate, case["estimate"], tolerance)
    assert_same(model.coefficients.se, case["se"], tolerance)
    assert_same(model.thresholds.estimate, case.get("thresholds", {}), tolerance)
    assert_same(model.thresholds.se, case.get("threshold_se", {}), tolerance)
    assert_same(model.spreads.estimate, case.get("spreads", {}), tolerance)
    assert_same(model.spreads.se, case.get("spread_se", {}), tolerance)
    sds = [*case["sds"], *([case["residual"]] if "residual" in case else [])]
    assert_allclose(np.sort(model.variances.sd), np.sort(sds), atol=tolerance)
    slack = 0.2 if by_quadrature else 1e-4
    assert model.log_likelihood == pytest.approx(case["log_likelihood"], abs=slack)


@cases("tests")
def test_degrees_of_freedom_and_tests_match_lmertest(case):
    model, expected = fitted(case)[1], pd.DataFrame(case["tests"]).set_index("term")
    assert_allclose(model.coefficients.df, case["df"], rtol=1e-3)
    pd.testing.assert_frame_equal(model.tests, expected, check_dtype=False, rtol=1e-3)


@cases("contrasts")
def test_contrasts_and_means_match_emmeans(case):
    model, names = fitted(case)[1], ["estimate", "ci_low", "ci_high"]
    ours, theirs = model.contrasts(case["factor"], by=case["by"]), pd.DataFrame(case["contrasts"])
    assert (ours["first"] + " - " + ours["second"]).tolist() == theirs.contrast.tolist()
    assert_allclose(
        ours[[*names, "se", "df", "pvalue"]],
        theirs[["estimate", "lower.CL", "upper.CL", "SE", "df", "p.value"]],
        rtol=1e-3,
    )
    means = pd.DataFrame(case["means"])[["emmean", "lower.CL", "upper.CL"]]
    assert_allclose(model.effects(case["factor"], by=case["by"])[names], means, rtol=1e-4)


@cases("fitted")
def test_modes_correlations_and_predictions_match_lmer(case):
    table, model = fitted(case)
    assert_allclose(model.predict(table.head(20))["mean"], case["fitted"], atol=1e-4)
    assert_allclose(model.random_effects["rater"].T, case["rater_modes"], atol=1e-4)
    assert_allclose(model.correlations.correlation, case["correlation"], atol=1e-4)


@pytest.mark.parametrize("link", ["logit", "probit"])
@pytest.mark.parametrize("name", ["clm_wine", "clm_raters_unbalanced"])
def test_the_shared_cases_match_clmm(reference, name, link):
    table, case = reference(name)
    expected = case["results"][f"clmm_{link}_laplace"]["values"]
    model = mixed_model(table, f"y ~ {' + '.join(case['predictors'])} + (1 | rater)", link=link)
    assert_same(model.coefficients.estimate, expected["coef"], 1e-3)
    assert_same(model.coefficients.se, expected["coef_se"], 1e-3)
    assert_allclose(model.thresholds.estimate, expected["thresholds"], atol=1e-3)
    assert_allclose(model.thresholds.se, expected["thresholds_se"], atol=1e-3)
    modes = pd.Series(expected["rater_modes"])
    assert_allclose(model.random_effects["rater"]["(Intercept)"], modes, atol=1e-3)
    assert model.log_likelihood == pytest.approx(expected["loglik"], abs=1e-3)


def test_the_music_data_match_clmm(shared):
    table = pd.read_csv(shared / "data/music/data/psychopy_long.csv")
    model = mixed_model(table, "valence_rating ~ arousal_target + (1 | participant) + (1 | song)")
    term = model.coefficients.loc["arousal_targetlow"]
    assert_allclose([term.estimate, term.se], [-0.27278, 0.93318], atol=1e-3)
    assert_allclose(model.variances.sd, [1.09024, 1.86175], atol=1e-4)
    assert model.log_likelihood == pytest.approx(-4466.23994, abs=1e-4)
    assert term.df == pytest.approx(16 - 2, abs=0.1)
    assert model.outcome == "no evidence"
