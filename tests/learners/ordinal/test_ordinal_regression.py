import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats
from sklearn.exceptions import SkipTestWarning
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import ordinal_affect as oa
from ordinal_affect import InputError, OrdinalAffectWarning, OrdinalRegression
from ordinal_affect.learners.ordinal import fixed

pytestmark = pytest.mark.filterwarnings("error")
DISTRIBUTIONS = {"logit": stats.logistic, "probit": stats.norm, "cloglog": stats.gumbel_l}


def simulate(n=200, rater_sd=0.0, n_raters=10, seed=0):
    rng = np.random.default_rng(seed)
    X, rater = rng.normal(1, 2, size=(n, 2)), np.arange(n) % n_raters
    latent = X @ [0.5, -0.3] + rng.logistic(size=n) + rater_sd * rng.normal(size=n_raters)[rater]
    return X, np.digitize(latent, [-1, 0, 1.5]), rater, latent


def probabilities(link, thresholds, utility, level):
    cuts, cdf = np.r_[-np.inf, thresholds, np.inf], DISTRIBUTIONS[link].cdf
    return cdf(cuts[level + 1] - utility) - cdf(cuts[level] - utility)


def test_passes_the_estimator_checks():
    warnings.simplefilter("ignore", OrdinalAffectWarning)
    warnings.simplefilter("ignore", SkipTestWarning)
    check_estimator(OrdinalRegression())


@pytest.mark.parametrize("link", DISTRIBUTIONS)
def test_penalised_fit_minimises_the_stated_loss(link):
    X, y, *_ = simulate()
    model = OrdinalRegression(link, alpha=30).fit(X, y)

    def loss(values):
        return (
            15 * values[3:] @ values[3:]
            - np.log(probabilities(link, values[:3], X @ values[3:], y)).sum()
        )

    assert_allclose(
        optimize.approx_fprime(np.r_[model.thresholds_, model.coef_], loss), 0, atol=1e-3
    )
    expected = probabilities(link, model.thresholds_, model.predict(X), y)
    assert_allclose(model.predict_proba(X)[np.arange(len(y)), y], expected)


def test_continuous_ratings_have_the_errors_of_a_dense_hessian():
    from statsmodels.tools.numdiff import approx_hess

    X, _, _, latent = simulate(14)
    model, level = OrdinalRegression().fit(X, latent), latent.argsort().argsort()
    hessian = approx_hess(
        np.r_[model.thresholds_, model.coef_],
        lambda values: -np.log(probabilities("logit", values[:-2], X @ values[-2:], level)).sum(),
    )
    errors = np.sqrt(np.diag(np.linalg.inv(hessian)))
    assert_allclose(np.r_[model.thresholds_se_, model.coef_se_], errors, rtol=1e-3)


def test_thousands_of_levels_recover_the_truth_whatever_their_spacing():
    X, _, _, latent = simulate(5000)
    model = OrdinalRegression().fit(X, oa.from_ratings(latent))
    assert (np.abs(model.coef_ - [0.5, -0.3]) < 3 * model.coef_se_).all()
    assert_allclose(OrdinalRegression().fit(X, 100 * latent**3).coef_, model.coef_)


def test_levels_keep_their_labels():
    X, y, *_ = simulate()
    scale = ["None", "A little", "Unused", "Moderate", "Extremely"]
    used = np.delete(scale, 2)
    expected = used[OrdinalRegression().fit(X, y).predict_level(X)]
    for model, target in [
        (OrdinalRegression(), pd.Categorical(used[y], scale, ordered=True)),
        (OrdinalRegression(scale=scale), used[y]),
        (OrdinalRegression(scale=scale), oa.from_ratings(used[y], scale=scale)),
    ]:
        assert (model.fit(X, target).predict_level(X) == expected).all()
        assert model.score(X, target) == oa.pairwise_accuracy(y, model.predict(X))
        assert model.summary().thresholds.index[1] == "A little|Moderate"
    with pytest.raises(InputError, match="no order"):
        OrdinalRegression().fit(X, used[y])


def test_missing_ratings_and_constant_columns_are_left_out_and_named():
    X, y, *_ = simulate()
    expected = OrdinalRegression().fit(X[5:], y[5:])
    table = pd.DataFrame(X, columns=["a", "b"]).assign(flat=0.1)
    model = OrdinalRegression().fit(table, np.where(np.arange(200) < 5, np.nan, y))
    assert_allclose(model.coef_, [*expected.coef_, 0])
    assert_allclose(model.coef_se_, [*expected.coef_se_, np.nan])
    assert_allclose(model.thresholds_se_, expected.thresholds_se_)
    assert "'flat'" in model.note_ and "5 rows" in str(model.summary())


@pytest.mark.parametrize("alpha", [0, 1])
def test_without_a_varying_feature_the_probabilities_are_the_shares(alpha):
    model = OrdinalRegression(alpha=alpha).fit(np.full((4, 1), 0.1), [1, 2, 2, 3])
    assert_allclose(model.predict_proba([[5.0]]), [[0.25, 0.5, 0.25]])


def test_a_wide_penalised_fit_reaches_the_same_optimum_without_errors(monkeypatch):
    X, _, _, latent = simulate()
    expected = OrdinalRegression(alpha=2).fit(X, latent)
    monkeypatch.setattr(fixed, "MAX_PENALISED_ERRORS", 1)
    model = OrdinalRegression(alpha=2).fit(X, latent)
    assert_allclose(model.thresholds_, expected.thresholds_, atol=1e-6)
    assert_allclose(model.coef_, expected.coef_, atol=1e-6)
    assert np.isnan(model.coef_se_).all() and "no standard errors" in model.note_


def test_repeated_columns_share_their_effect():
    X, y, *_ = simulate()
    expected = OrdinalRegression().fit(X, y)
    with pytest.warns(OrdinalAffectWarning, match="'x0', 'x2' are linear"):
        model = OrdinalRegression().fit(X[:, [0, 1, 0]], y)
    assert_allclose(model.predict(X[:, [0, 1, 0]]), expected.predict(X))
    assert_allclose(model.coef_se_, [np.nan, expected.coef_se_[1], np.nan])


@pytest.mark.parametrize("link", DISTRIBUTIONS)
def test_units_and_a_far_outlier_do_not_upset_the_fit(link):
    X, y, *_ = simulate()
    expected = OrdinalRegression(link).fit(X, y)
    model = OrdinalRegression(link).fit(X * [1e-8, 1e4] + [0, 1e9], y)
    assert_allclose(model.coef_se_ * [1e-8, 1e4], expected.coef_se_, rtol=1e-6)
    model = OrdinalRegression(link).fit(np.vstack([X, [1e4, 0]]), np.append(y, 3))
    assert_allclose(model.coef_, expected.coef_, rtol=1e-6)


@pytest.mark.parametrize("link", DISTRIBUTIONS)
@pytest.mark.parametrize("wholly", [True, False])
def test_separation_warns_unless_penalised(link, wholly):
    X, y, *_ = simulate()
    X[:, 0] = y + X[:, 0] / 100 if wholly else (y == 3) & (X[:, 0] > 2)
    with pytest.warns(OrdinalAffectWarning, match="separated"):
        model = OrdinalRegression(link).fit(X, y)
    assert np.isfinite(model.predict(X)).all() and np.isnan(model.coef_se_).all()
    assert np.isfinite(OrdinalRegression(link, alpha=1).fit(X, y).coef_se_).all()


def test_folds_lacking_a_level_fit_in_a_pipeline():
    X, y, rater, _ = simulate()
    y[0] = 5
    model = make_pipeline(StandardScaler(), OrdinalRegression(random_intercept=True))
    found = cross_validate(
        model, X, oa.from_ratings(y, groups=rater), cv=oa.SubjectSplit(2), return_estimator=True
    )
    assert sorted(len(fold[-1].classes_) for fold in found["estimator"]) == [4, 5]
    assert found["test_score"].min() > 0.65


@pytest.mark.parametrize("link", DISTRIBUTIONS)
def test_mixed_model_integrates_over_the_raters(link):
    X, y, rater, _ = simulate(60, rater_sd=1.5, n_raters=4)
    model = OrdinalRegression(link, random_intercept=True, n_quadrature=25).fit(X, y, rater=rater)
    utility, grid = model.predict(X), np.linspace(-8, 8, 801)
    given = probabilities(link, model.thresholds_, utility + model.rater_sd_ * grid[:, None], y)
    density = stats.norm.pdf(grid)
    joint = [integrate.simpson(given[:, rater == r].prod(1) * density, x=grid) for r in range(4)]
    assert model.log_likelihood_ == pytest.approx(np.log(joint).sum(), abs=1e-6)
    marginal = integrate.simpson(given.T * density, x=grid)
    assert_allclose(model.predict_proba(X)[np.arange(60), y], marginal, atol=1e-5)
    own = probabilities(link, model.thresholds_, utility + model.rater_intercepts_[rater], y)
    assert_allclose(model.predict_proba(X, rater)[np.arange(60), y], own)


def test_raters_who_do_not_differ_give_the_fixed_model():
    X, y, *_ = simulate(50)
    X, y = np.tile(X, (4, 1)), np.tile(y, 4)
    model = OrdinalRegression(random_intercept=True).fit(X, y, rater=np.arange(200) // 50)
    assert model.rater_sd_ == pytest.approx(0, abs=1e-6)
    assert_allclose(model.coef_se_, OrdinalRegression().fit(X, y).coef_se_, rtol=1e-6)


def test_weights_are_frequencies_in_the_mixed_model():
    X, y, rater, _ = simulate(80, rater_sd=1)
    weight, model = np.arange(80) % 3, OrdinalRegression(random_intercept=True)
    rows = np.repeat(np.arange(80), weight)
    expected = model.fit(X[rows], y[rows], rater=rater[rows]).summary().to_frame()
    assert_allclose(model.fit(X, y, weight, rater).summary().to_frame(), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ({}, {"y": oa.from_pairs([0], [1], items=range(4))}, "listed pairs"),
        ({}, {"y": [2, 2, np.nan, 2]}, "two levels"),
        ({}, {"y": oa.from_ratings([1, 1, 2, 2], groups=list("aabb"))}, "nothing to compare"),
        ({}, {"sample_weight": [1, 1, -1, 1]}, "0 or more"),
        ({}, {"rater": list("aabb")}, "random_intercept=True"),
        ({"random_intercept": True}, {}, "two raters"),
        ({"link": "cauchit"}, {}, "link must be"),
    ],
)
def test_bad_input_is_refused(settings, arguments, message):
    with pytest.raises(InputError, match=message):
        OrdinalRegression(**settings).fit([[0], [1], [2], [3]], **{"y": [1, 2, 1, 2], **arguments})
