import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import special, stats
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import coin, correlated, enumerate_models, noise, standard

import gnet
from gnet.families.diagnostics import effective_sample_size, r_hat


@pytest.mark.parametrize("k", [1, 2])
def test_metropolis_hastings_agrees_with_quadrature(rng, k):
    X = correlated(rng, 40, k, 0.2)
    y = coin(rng, 3 * X.sum(axis=1) + 1)
    fit = gnet.bmss(X, y, prior="uniform", max_models=1)
    assert len(fit.models.predictors[0]) == k
    grid = np.stack(np.meshgrid(*[np.linspace(-3, 5, 50)] * (k + 1)), -1).reshape(-1, k + 1)
    eta = grid @ np.column_stack([np.ones(40), standard(X)]).T
    weight = special.softmax(eta @ y - np.logaddexp(0, eta).sum(axis=1) - (grid**2).sum(axis=1) / 2)
    mean = weight @ grid
    found = fit.coefficients.loc[X.columns].mul(X.std(), axis=0)
    np.testing.assert_allclose(found["mean"], mean[1:], atol=0.03)
    np.testing.assert_allclose(found["sd"] ** 2, (weight @ (grid - mean) ** 2)[1:], rtol=0.1)
    np.testing.assert_allclose(fit.predict(X), weight @ special.expit(eta), atol=0.01)
    assert 0.5 < fit.sampler["acceptance_rate"] < 1
    assert 1000 < fit.sampler["effective_sample_size"] <= fit.sampler["draws"]


def test_linear_predictions_average_the_enumerated_posterior(rng):
    X = 5 + 3 * correlated(rng, 30, 7)
    y = 100 + 0.8 * X.g2 + 4 * rng.normal(size=30)  # no larger than the prior expects
    expected = 0
    for model, weight in enumerate_models(X, y, 4)[0].items():
        Z = standard(X[list(model)])
        expected += weight * Z @ np.linalg.solve(np.eye(len(model)) + Z.T @ Z, Z.T @ (y - y.mean()))
    np.testing.assert_allclose(
        gnet.bmss(X, y, 4, dense=False).predict(X), y.mean() + expected, atol=0.05
    )


def test_coefficients_are_in_the_units_of_the_data(rng):
    X = (20 + 7 * noise(rng, 3000, 3)).assign(kind=rng.choice(list("abc"), 3000))
    sheet = pd.DataFrame(
        {"age": X.g0 + rng.normal(50, 9, 3000), "sex": rng.choice(["F", "M"], 3000)}, X.index
    )
    y = (
        4
        + 2 * X.g0
        + 9 * (X.kind == "c")
        - 0.5 * sheet.age
        + 3 * (sheet.sex == "M")
        + rng.normal(0, 5, 3000)
    )
    fit = gnet.bmss(X, y, covariates=sheet)
    terms = {
        "(intercept)": "const",
        "g0": "g0",
        "kind[b]": "kind_b",
        "kind[c]": "kind_c",
        "age": "age",
        "sex[M]": "sex_M",
    }
    data = pd.get_dummies(X[["g0", "kind"]].join(sheet), drop_first=True, dtype=float)
    ols = sm.OLS(y, sm.add_constant(data)).fit()
    np.testing.assert_allclose(
        fit.coefficients["mean"][list(terms)], ols.params[list(terms.values())], atol=0.06
    )
    np.testing.assert_allclose(
        fit.coefficients["sd"][list(terms)], ols.bse[list(terms.values())], rtol=0.15
    )
    pd.testing.assert_series_equal(
        fit.to_statsmodels().params.sort_index(), ols.params.sort_index()
    )
    np.testing.assert_allclose(fit.predict(X.join(sheet)), ols.fittedvalues, atol=0.1)
    with pytest.raises(gnet.InputError, match="covariates"):
        fit.predict(X)


def test_intervals_cover(rng):
    mean_covered, new_covered = [], []
    for _ in range(30):
        X = noise(rng, 160, 30)
        mean = X.g0 - X.g1
        y = mean + rng.normal(size=160)
        fit = gnet.bmss(X[:80], y[:80])
        for covered, truth, noisy in [(mean_covered, mean, False), (new_covered, y, True)]:
            bounds = fit.predict(X[80:], 0.9, noise=noisy)
            covered.append(truth[80:].between(bounds.lower, bounds.upper).mean())
    assert np.mean(mean_covered) == pytest.approx(0.9, abs=0.07)
    assert np.mean(new_covered) == pytest.approx(0.9, abs=0.03)


def test_new_data_are_matched_by_name(rng):
    X = noise(rng, 50, 300)
    fit = gnet.bmss(X, X.g4 + 0.3 * rng.normal(size=50))
    shuffled = X.iloc[:3, ::-1].assign(remark=["a", "b", "c"], when=pd.Timestamp(0))
    pd.testing.assert_series_equal(fit.predict(shuffled), fit.predict(X)[:3])
    with pytest.raises(gnet.InputError, match="'g4'"):
        fit.predict(X.drop(columns="g4"))
    for using, said in {"all": "of the signal", "sparse": "left out of the average"}.items():
        with pytest.warns(gnet.GnetWarning, match=said):
            found = fit.predict(X[["g4"]], using=using)
        np.testing.assert_allclose(found, fit.predict(X), atol=0.2)


def test_every_family_predicts_and_refits(rng):
    X = noise(rng, 120, 10)
    fit = gnet.bmss(X, pd.qcut(X.g0 + 0.5 * rng.normal(size=120), 3, ["low", "mid", "high"]))
    chances = fit.predict(X)
    assert list(chances) == ["low", "mid", "high"]
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert (fit.predict(X, 0.9)["lower"] <= chances).all().all()
    assert fit.to_statsmodels().params.shape == (2, 2)
    survival = gnet.bmss(X, np.column_stack([rng.exponential(np.exp(-X.g1)), np.ones(120)]))
    assert stats.pearsonr(survival.predict(X), X.g1)[0] > 0.98
    assert survival.to_statsmodels(["g1"]).params[0] == pytest.approx(
        survival.coefficients["mean"]["g1"], abs=0.1
    )
    assert gnet.bmss(X, coin(rng, 2 * X.g2)).to_statsmodels(["g2"]).params["g2"] > 1


def test_diagnostics_know_an_autoregression(rng):
    draws = correlated(rng, 4, 5000, 0.6).to_numpy()[..., None]
    assert effective_sample_size(draws)[0] == pytest.approx(20_000 * 0.4 / 1.6, rel=0.15)
    assert r_hat(draws)[0] < 1.01 < 1.3 < r_hat(draws + np.arange(4)[:, None, None])[0]


@parametrize_with_checks([gnet.BMSSRegressor(), gnet.BMSSClassifier()])
def test_scikit_learn_accepts_the_estimators(estimator, check):
    check(estimator)


def test_an_estimator_selects_features(rng):
    X = noise(rng, 80, 100)
    y = X.g3 - X.g8 + 0.3 * rng.normal(size=80)
    pipeline = make_pipeline(gnet.BMSSRegressor(), gnet.BMSSRegressor()).fit(X, y)
    assert list(pipeline[0].get_feature_names_out()) == ["g3", "g8"]
    assert pipeline.score(X, y) > 0.9
