"""Marginal likelihoods against published values and independent fits."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression
from statsmodels.tools.numdiff import approx_hess
from support import correlated, enumerate_models, linear_score, logistic_score, standard

import gnet


@pytest.mark.parametrize(
    ("genes", "expected"),
    [(["V2", "V5", "V10"], -59.978933), (["V2", "V11"], -59.316204), ([], -135.716505)],
)
def test_linear_right_answers(reference, genes, expected):
    data = pd.read_csv(reference / "breast_er" / "data.tsv", sep="\t")
    assert gnet.log_marginal_likelihood(data[genes], data.V1) == pytest.approx(expected, abs=1e-6)
    assert set(gnet.bmss(data, "V1", 2, "uniform").models.predictors[0]) == {"V2", "V11"}


def test_logistic_right_answers(reference, lymph_node):
    singles = pd.read_csv(reference / "lymph_node" / "single_predictor_laplace.tsv", sep="\t")
    found = [
        gnet.log_marginal_likelihood(lymph_node[[g]], lymph_node.positive)
        for g in singles.predictor
    ]
    np.testing.assert_allclose(found, singles.log_marginal, atol=2e-5, rtol=0)
    empty = gnet.log_marginal_likelihood(lymph_node[[]], lymph_node.positive)
    assert empty == pytest.approx(-95.272508, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("size", "best"), [(3, -62.034940), (6, -45.1783), (11, -33.0777)])
def test_lymph_node_optima(lymph_node, size, best, seed):
    fit = gnet.bmss(lymph_node, "positive", size, "uniform", seed=seed)
    assert fit.models.log_marginal[0] == pytest.approx(best, abs=1e-4)
    assert fit.max_size_binding


@pytest.mark.parametrize("genes", [0, 1, 3])
def test_linear_and_logistic_scores_follow_the_papers_formulas_on_golub(genes):
    X, y, _ = gnet.datasets.golub()
    chosen, number, ill = X.iloc[:, 1 : 1 + genes], X.iloc[:, 0], (y == "AML").to_numpy()
    expected = linear_score(standard(chosen), standard(number))
    assert gnet.log_marginal_likelihood(chosen, number) == pytest.approx(expected)
    expected = logistic_score(standard(chosen), ill)
    assert gnet.log_marginal_likelihood(chosen, ill) == pytest.approx(expected)


def test_the_search_finds_golubs_best_pair_among_sixty_probes():
    X, y, _ = gnet.datasets.golub()
    X, ill = X.iloc[:, :60], y == "AML"
    fit = gnet.bmss(X, ill, 2, "uniform")
    assert frozenset(fit.models.predictors[0]) == enumerate_models(X, ill, 2, "uniform")[0].index[0]
    assert fit.max_size_binding


def test_multinomial_agrees_with_scikit_learn(rng):
    X = correlated(rng, 90, 2)
    y = (X.to_numpy() @ rng.normal(size=(2, 4)) + rng.gumbel(size=(90, 4))).argmax(axis=1)
    Z = np.column_stack([np.ones(90), standard(X)])
    mode = LogisticRegression(C=1, fit_intercept=False, tol=1e-12).fit(Z, y).coef_.ravel()

    def log_posterior(beta):
        return (
            special.log_softmax(Z @ beta.reshape(4, 3).T, axis=1)[range(90), y].sum()
            - beta @ beta / 2
        )

    expected = log_posterior(mode) - np.linalg.slogdet(-approx_hess(mode, log_posterior))[1] / 2
    for names in ("abcd", "dbac"):
        found = gnet.log_marginal_likelihood(X, np.array(list(names))[y])
        assert found == pytest.approx(expected, abs=1e-4)


def test_cox_agrees_with_statsmodels_ties_included(rng):
    X = correlated(rng, 80, 3)
    time, event = np.ceil(5 * rng.exponential(np.exp(-X.g0))), rng.random(80) < 0.7
    model = sm.PHReg(time, standard(X), status=event, ties="breslow")
    mode = optimize.root(lambda beta: model.score(beta) - beta, np.zeros(3)).x
    curvature = np.eye(3) - model.hessian(mode)
    expected = model.loglike(mode) - mode @ mode / 2 - np.linalg.slogdet(curvature)[1] / 2
    found = gnet.log_marginal_likelihood(X, pd.DataFrame({"time": time, "event": event}, X.index))
    assert found == pytest.approx(expected, abs=1e-6)


def test_covariates_are_projected_out_and_lower_n(rng):
    X, batch = correlated(rng, 40, 3), np.array(list("abc"))[np.arange(40) % 3]
    y = X.g0 + 5 * (batch == "a") + rng.normal(size=40)
    rest = np.column_stack([X, y])
    rest = rest - pd.DataFrame(rest).groupby(batch).transform("mean").to_numpy()
    rest /= np.sqrt((rest**2).sum(axis=0) / 37)
    expected = linear_score(rest[:, :3], rest[:, 3], 38)
    assert gnet.log_marginal_likelihood(X, y, covariates=batch) == pytest.approx(expected)


def test_a_category_scores_like_its_whitened_indicators(rng):
    kind = rng.choice(list("abcd"), 50)
    y = (kind == "a") + rng.normal(size=50)
    indicators = pd.get_dummies(kind).to_numpy(float)
    whitened = np.linalg.svd(indicators - indicators.mean(axis=0))[0][:, :3] * np.sqrt(49)
    found = gnet.log_marginal_likelihood(pd.DataFrame({"kind": kind}), y)
    assert found == pytest.approx(linear_score(whitened, standard(y)))
