import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ordinal_affect as oa
from benchmarks import verdicts
from ordinal_affect.evaluation.compare import contrasts


def contrast(by_person, n_folds=4):
    n_people = len(by_person)
    people = np.arange(n_people)
    cells = contrasts.Cells(by_person, people % n_folds, people, np.ones(n_people))
    tester = contrasts.Tester(n_people * (1 - 1 / n_folds), 1 / (n_folds - 1), True, 0.95)
    return tester.table(cells, [(name, "b") for name in by_person if name != "b"])


def test_one_contrast_is_the_corrected_t_test_over_people():
    a = np.array([1, 2, 3, 4, 4, 3, 2, 1, 5, 5, 5, 6]) / 10
    row = contrast(pd.DataFrame({"a": a, "b": 0.2})).iloc[0]
    expected = oa.corrected_t_test(a, 0 * a + 0.2, n_train=9, n_test=1)
    assert [row.pvalue, row.ci_low] == pytest.approx([expected.pvalue, expected.ci_low])
    error = row.estimate / expected.statistic
    power = stats.nct.sf(stats.t.ppf(0.975, 11), 11, row.detectable / error)
    assert power == pytest.approx(0.8, abs=0.01)


def test_a_difference_that_comes_and_goes_with_the_fold_is_no_evidence():
    a = np.tile([0.1, 0.1, 0.1, -0.1], 15)
    assert oa.corrected_t_test(a, 0 * a, n_train=45, n_test=1).pvalue < 0.01
    assert contrast(pd.DataFrame({"a": a, "b": 0.0})).pvalue[0] > 0.3


def test_the_correction_is_dunnetts():
    # Three groups against one control: contrasts that correlate by one half.
    samples = np.random.default_rng(0).normal(size=(4, 9)) + np.c_[[0, 0.5, 1, 1.5]]
    expected = stats.dunnett(*samples[1:], control=samples[0], rng=0)
    corners = np.vstack([np.eye(4), -np.eye(4)])
    family = contrasts.Family(corners[:, 1:] - corners[:, :1])
    assert family.pvalues(abs(expected.statistic), 32) == pytest.approx(expected.pvalue, abs=0.006)
    assert family.pvalues(np.array([family.critical(0.95, 32)]), 32) == pytest.approx(
        0.05, abs=1e-4
    )


def test_two_people_who_differ_alike_prove_nothing():
    assert contrast(pd.DataFrame({"a": [0.6, 0.6], "b": 0.5}), n_folds=2).pvalue[0] == 0.5


def compared(scenario, **settings):
    data, _ = scenario(np.random.default_rng(0))
    return oa.compare(data, target="rating", features="f_*", curves=False, **settings)


@pytest.mark.filterwarnings("ignore:Unequal tuning")
def test_a_planted_advantage_is_found_for_whichever_side_has_it():
    assert compared(verdicts.stretched).outcome == "better"
    swapped = {
        "weak": oa.evaluation.Method(oa.RankSVM(kernel="rbf", gamma=50), linear=True),
        "centred": "centred regression",
    }
    assert compared(verdicts.offsets, methods=swapped).outcome == "worse"


def test_beating_only_raw_regression_is_no_evidence():
    result = compared(verdicts.offsets, methods=["RankSVM", "regression"])
    assert result.differences.set_index("baseline").pvalue["regression"] < 0.05
    assert result.outcome == "no evidence"
    assert "ahead of regression but not clearly of centred regression" in result.verdict


@pytest.mark.parametrize("scenario", ["no-signal", "mirror"])
def test_noise_gets_a_verdict_at_no_more_than_the_nominal_rate(scenario):
    found = pd.DataFrame([verdicts.run_study(scenario, number) for number in range(30)])
    assert (found["better"] | found["worse"]).sum() <= stats.binom.ppf(0.995, len(found), 0.05)
