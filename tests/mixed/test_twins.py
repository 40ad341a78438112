"""The engine beside slow, dense codings of the same definitions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, linalg, optimize, special, stats

from benchmarks.mixed_studies import INTERCEPTS, SLOPES, simulate
from ordinal_affect import mixed_model
from ordinal_affect.mixed.engine.effects import Effects, Grouping, Loadings
from ordinal_affect.mixed.engine.elimination import Precision


def indicators(codes):
    return np.eye(codes.max() + 1)[codes]


def numeric_hessian(function, point, step=2e-3):
    moves = step * np.eye(len(point))
    signs = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
    hessian = np.zeros((len(point), len(point)))
    for i, j in zip(*np.triu_indices(len(point)), strict=True):
        corners = [a * b * function(point + a * moves[i] + b * moves[j]) for a, b in signs]
        hessian[i, j] = hessian[j, i] = sum(corners) / (4 * step**2)
    return hessian


def numeric_gradient(function, point, step=1e-4):
    moves = step * np.eye(len(point))
    return np.array([function(point + move) - function(point - move) for move in moves]) / step / 2


@pytest.mark.parametrize("is_dense", [True, False])
@pytest.mark.parametrize("widths", [(1,), (1, 1), (3, 2), (2, 1, 2)])
def test_elimination_equals_the_dense_inverse(widths, is_dense):
    rng = np.random.default_rng(0)
    groupings = [
        Grouping(rng.permutation(80) % size, size, rng.normal(size=(k, 80)), np.tri(k) > 0)
        for k, size in zip(widths, (23, 9, 4), strict=False)
    ]
    effects, weight = Effects(groupings), rng.uniform(size=80)
    effects.pattern.is_dense = is_dense
    loadings = Loadings(effects, rng.normal(size=effects.n_parameters))
    matrix = loadings.to_rows(np.eye(effects.size))
    dense = np.eye(effects.size) + (matrix.T * weight) @ matrix
    precision, inverse = Precision(effects.pattern, loadings.rows, weight), np.linalg.inv(dense)
    assert precision.log_determinant == pytest.approx(np.linalg.slogdet(dense)[1])
    assert_allclose(precision.solve(np.eye(effects.size)), inverse, atol=1e-10)
    at_own_effects = (matrix @ inverse)[effects.matrix.toarray() != 0].reshape(80, -1)
    assert_allclose(precision.solved_rows().T, at_own_effects, atol=1e-10)


def test_a_spread_with_crossed_slopes_maximises_a_dense_laplace_approximation():
    table = simulate(np.random.default_rng(1), 10, 14, effect=1, slope_sd=1.5)
    model = mixed_model(table, f"rating ~ {SLOPES}", spread="~ condition")
    b, level = (table.condition == "b").to_numpy(), table.rating.to_numpy() - 1
    raters, stimuli = indicators(table.rater.to_numpy()), indicators(table.stimulus.to_numpy())

    def loss(parameters):
        cuts, (effect, spread, sd, slope_sd, stimulus_sd, r) = parameters[:4], parameters[4:]
        root = linalg.cholesky([[sd**2, r * sd * slope_sd], [r * sd * slope_sd, slope_sd**2]])
        loadings = np.hstack(
            [
                *((root[k, 0] + root[k, 1] * b)[:, None] * raters for k in (0, 1)),
                stimulus_sd * stimuli,
            ]
        )
        cuts, noise, modes = np.r_[-np.inf, cuts, np.inf], np.exp(spread * b), np.zeros(38)
        for _ in range(12):
            latent = effect * b + loadings @ modes
            low, high = (special.expit((cuts[level + k] - latent) / noise) for k in (0, 1))
            curvature = (low * (1 - low) + high * (1 - high)) / noise**2
            hessian = np.eye(38) + (loadings.T * curvature) @ loadings
            modes += np.linalg.solve(hessian, (low + high - 1) / noise @ loadings - modes)
        return -np.log(high - low).sum() + modes @ modes / 2 + np.linalg.slogdet(hessian)[1] / 2

    estimates = pd.concat([model.thresholds, model.coefficients, model.spreads])
    found = np.r_[estimates.estimate, model.variances.sd, model.correlations.correlation]
    assert not model.singular
    assert -loss(found) == pytest.approx(model.log_likelihood, abs=1e-6)
    assert_allclose(numeric_gradient(loss, found), 0, atol=2e-3)
    errors = np.sqrt(np.linalg.inv(numeric_hessian(loss, found)).diagonal())
    assert_allclose(estimates.se, errors[:6], rtol=1e-3)


def test_a_gaussian_spread_maximises_the_restricted_likelihood():
    table = simulate(np.random.default_rng(2), 8, 10)
    b = (table.condition == "b").to_numpy()
    table["slider"] += 3 * b * np.random.default_rng(3).normal(size=80)
    model = mixed_model(table, f"slider ~ {INTERCEPTS}", family="gaussian", spread="condition")
    X, y = np.column_stack([np.ones(80), b]), table.slider.to_numpy()
    same = [np.equal.outer(*[table[name].to_numpy()] * 2) for name in ("rater", "stimulus")]

    def loss(logs):
        rater, stimulus, residual, ratio = np.exp(2 * logs)
        covariance = rater * same[0] + stimulus * same[1] + np.diag(residual * ratio**b)
        inverse = np.linalg.inv(covariance)
        left = y - X @ np.linalg.solve(X.T @ inverse @ X, X.T @ inverse @ y)
        determinants = np.linalg.slogdet(covariance)[1] + np.linalg.slogdet(X.T @ inverse @ X)[1]
        return (determinants + left @ inverse @ left + 78 * np.log(2 * np.pi)) / 2

    best = optimize.minimize(loss, np.zeros(4))
    assert model.log_likelihood == pytest.approx(-best.fun, abs=1e-5)
    assert_allclose(model.variances.sd, np.exp(best.x[:3]), atol=2e-3)
    assert model.spreads.estimate["conditionb"] == pytest.approx(best.x[3], abs=1e-3)


def test_a_balanced_design_gives_the_t_test_and_chi_square_interval_of_the_stimulus_means():
    table = simulate(np.random.default_rng(4), 8, 200, effect=1)
    model = mixed_model(table, f"slider ~ {INTERCEPTS}", family="gaussian")
    means = table.groupby(["condition", "stimulus"]).slider.mean()
    test = stats.ttest_ind(means["b"], means["a"])
    assert model.tests.pvalue["condition"] == pytest.approx(test.pvalue, rel=1e-3)
    square, variances = (means["a"].var() + means["b"].var()) / 2, model.variances.droplevel(1)
    ends = 6 * square / stats.chi2.ppf([0.975, 0.025], 6) - variances.variance["Residual"] / 200
    assert_allclose(variances.loc["stimulus", ["ci_low", "ci_high"]], ends, rtol=1e-3)


def test_without_random_effects_the_gaussian_model_is_the_t_test(crossed):
    model = mixed_model(crossed, "slider ~ mode", family="gaussian")
    test = stats.ttest_ind(*(rows.slider for _, rows in crossed.groupby("mode")))
    assert model.tests.pvalue["mode"] == pytest.approx(test.pvalue, rel=1e-4)
    assert "independent" in model.answer


def test_with_many_raters_the_ordinal_test_is_the_t_test_of_the_stimuli():
    table = simulate(np.random.default_rng(5), 8, 400)
    model = mixed_model(table, f"rating ~ {INTERCEPTS}")
    means = table.groupby(["condition", "stimulus"]).slider.mean()
    test, term = stats.ttest_ind(means["b"], means["a"]), model.coefficients.iloc[0]
    assert term.df == pytest.approx(6, abs=0.1)
    assert term.statistic == pytest.approx(test.statistic, abs=0.1)
    # REML divides the stimuli's squares by 6, and maximum likelihood by 8.
    assert term.estimate / term.se / term.statistic == pytest.approx(np.sqrt(8 / 6), abs=0.01)


def test_few_stimuli_do_not_make_noise_significant():
    rng = np.random.default_rng(6)
    models = [mixed_model(simulate(rng, 8, 10), f"rating ~ {INTERCEPTS}") for _ in range(200)]
    # Wald's z rejects about 28 of 200.
    assert 3 <= sum(model.outcome == "significant" for model in models) <= 18


@pytest.mark.parametrize(
    ("link", "noise"),
    [("logit", stats.logistic), ("probit", stats.norm), ("cloglog", stats.gumbel_l)],
)
def test_predictions_use_known_effects_and_integrate_over_new_ones(crossed, link, noise):
    formula = "rating ~ mode + (1 + mode | rater) + (1 | song)"
    model = mixed_model(crossed, formula, link=link, spread="~ mode")
    rows = pd.DataFrame({"mode": "minor", "rater": [3, "new"], "song": "1"}, index=["a", "b"])
    predicted, effects = model.predict(rows), model.random_effects
    centre = model.coefficients.estimate.iloc[0] + effects["song"].loc[1].sum()

    def probabilities(shift):
        bounds = (model.thresholds.estimate - centre - shift) / np.exp(
            model.spreads.estimate.iloc[0]
        )
        return np.diff(noise.cdf(bounds), prepend=0, append=1)

    assert_allclose(predicted.loc["a"], probabilities(effects["rater"].loc[3].sum()), atol=1e-9)
    sd, r = model.variances.sd["rater"].to_numpy(), model.correlations.correlation[0]
    new = stats.norm(0, np.sqrt(sd @ sd + 2 * r * sd.prod()))
    average = integrate.quad_vec(lambda x: probabilities(x) * new.pdf(x), -20, 20, epsrel=1e-7)[0]
    assert_allclose(predicted.loc["b"], average, atol=1e-6)
    assert_allclose(predicted.loc["b"], model.predict(rows.drop(columns="rater")).loc["a"])
    typical = probabilities(-effects["song"].loc[1].sum())
    assert_allclose(model.effects("mode").estimate["minor"], typical, atol=1e-9)
    assert model.effects("mode", at_least=4).estimate["minor"] == pytest.approx(typical[3:].sum())


@pytest.mark.parametrize(
    ("link", "noise"), [("logit", stats.logistic), ("cloglog", stats.gumbel_l)]
)
def test_binomial_probabilities_are_those_of_the_coefficients(crossed, link, noise):
    model = mixed_model(crossed, "yes ~ 0 + mode + (1 | rater)", family="binomial", link=link)
    ends = model.coefficients[["estimate", "ci_low", "ci_high"]]
    tolerance = 1e-9 if link == "logit" else 0.01  # intervals are symmetric in the log odds
    assert_allclose(model.effects("mode").xs(1, level="yes"), noise.cdf(ends), atol=tolerance)
    latent = ends.estimate["modeminor"] + model.random_effects["rater"].iloc[0, 0]
    assert model.predict(crossed.head(1))[1][0] == pytest.approx(noise.cdf(latent))


def test_the_interval_of_a_probability_follows_the_threshold(crossed):
    model = mixed_model(crossed, "rating ~ mode + (1 | rater) + (1 | song)")
    lowest = special.expit(model.thresholds.loc["1|2", ["estimate", "ci_low", "ci_high"]])
    assert_allclose(model.effects("mode").loc[("major", 1)], lowest, rtol=1e-6)
