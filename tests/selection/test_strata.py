"""Conditioning on pairs, matched sets and centres."""

import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special
from statsmodels.discrete.conditional_models import ConditionalLogit
from statsmodels.tools.numdiff import approx_hess
from support import noise

import gnet


def within(X, strata):
    rest = (X - X.groupby(strata).transform("mean")).to_numpy()
    return rest / np.sqrt((rest**2).sum(axis=0) / (len(X) - len(set(strata))))


def laplace(loglik, size):
    def loss(beta):
        return beta @ beta / 2 - loglik(beta)

    mode = optimize.minimize(loss, np.zeros(size), tol=1e-12).x
    return -loss(mode) - np.linalg.slogdet(approx_hess(mode, loss))[1] / 2


@given(st.integers(0, 2**32).map(np.random.default_rng), st.sampled_from([2, 3]))
def test_the_conditional_likelihood_matches_enumeration(rng, levels):
    strata = np.repeat(np.arange(5), [2, 3, 4, 4, 1])
    X, y = noise(rng, 14, 2), rng.permutation(np.arange(14) % levels)
    Z, classes = within(X, strata), 1 if levels == 2 else levels

    def loglik(beta):
        eta, total = np.pad(Z @ beta.reshape(2, classes), [(0, 0), (levels - classes, 0)]), 0
        for rows in (np.flatnonzero(strata == s) for s in range(5)):
            paths = [eta[rows, labels].sum() for labels in set(itertools.permutations(y[rows]))]
            total += eta[rows, y[rows]].sum() - special.logsumexp(paths)
        return total

    found = gnet.log_marginal_likelihood(X, np.array(list("abc"))[y], strata=strata)
    assert found == pytest.approx(laplace(loglik, 2 * classes), abs=1e-4)


def test_large_strata_agree_with_statsmodels(rng):
    X, strata = noise(rng, 180, 2), np.arange(180) % 3
    y = (X.g0 + strata + rng.logistic(size=180) > 1).astype(int)
    model = ConditionalLogit(y, within(X, strata), groups=strata)
    found = gnet.log_marginal_likelihood(X, y, strata=strata)
    assert found == pytest.approx(laplace(model.loglike, 2), abs=1e-4)


def test_stratified_cox_agrees_with_statsmodels(rng):
    X, strata = noise(rng, 80, 2), rng.integers(9, size=80)
    time, event = np.ceil(5 * rng.exponential(np.exp(-X.g0 + strata / 4))), rng.random(80) < 0.7
    model = sm.PHReg(time, within(X, strata), status=event, strata=strata, ties="breslow")
    found = gnet.log_marginal_likelihood(X, np.column_stack([time, event]), strata=strata)
    assert found == pytest.approx(laplace(model.loglike, 2), abs=1e-4)


@pytest.fixture
def paired(rng):
    """Forty patients, who differ from one another far more than their two samples do."""
    patient = pd.Series([f"P{i // 2}" for i in range(80)], name="patient")
    tumour = np.arange(80) % 2 == 1
    X = noise(rng, 80, 200) + 2 * rng.normal(size=(40, 200))[np.arange(80) // 2]
    X["g7"] += 2.5 * tumour
    return X, tumour, patient.set_axis(X.index)


def test_pairs_reveal_what_patients_hide(paired, tmp_path):
    X, tumour, patient = paired
    fit = gnet.bmss(X, tumour, strata=patient)
    assert fit.selected == ("g7",)
    assert "40, by patient" in fit.summary()
    by_default = gnet.bmss(X, tumour, covariates=patient)
    pd.testing.assert_series_equal(by_default.inclusion, fit.inclusion)
    assert "taken as strata" in by_default.summary()
    assert fit.to_statsmodels().params["g7"] > 1
    fit.save(tmp_path / "fit")
    fit = gnet.load(tmp_path / "fit")
    assert ((fit.predict(X, strata=patient) > 0.5) == tumour).mean() > 0.9
    pd.testing.assert_series_equal(fit.predict(X, strata=patient + "new"), fit.predict(X))


@pytest.mark.parametrize("role", ["strata", "covariates", "numbers"])
def test_a_stratum_stays_in_one_fold(paired, role):
    X, tumour, patient = paired
    given = {"covariates": np.arange(80) // 2} if role == "numbers" else {role: patient}
    result = gnet.cross_validate(X, tumour, **given)
    assert (result.folds[0].groupby(patient).nunique() == 1).all()
    assert result.metrics["auc"] > 0.7


def test_linear_strata_are_fixed_effects(rng):
    X, centre = noise(rng, 60, 30), np.arange(60) % 3
    y = X.g2 + 5 * centre + rng.normal(size=60)
    fit = gnet.bmss(X, y, strata=centre)
    expected = gnet.bmss(X, y, covariates=centre.astype(str).astype(object) + "x")
    pd.testing.assert_series_equal(fit.inclusion, expected.inclusion, atol=1e-6)
    assert "so there are 3" in gnet.cross_validate(X, y, strata=centre).summary()


def test_a_level_that_a_fold_has_not_seen_counts_as_average(rng):
    X, site = noise(rng, 60, 20), np.array(["a"] * 45 + ["b"] * 14 + ["c"])
    y = 100 + X.g2 + 3 * (site == "b") + rng.normal(size=60) / 5
    result = gnet.cross_validate(X, y, covariates=site)
    assert result.predictions.iloc[-1] == pytest.approx(y.iloc[-1] + 3 * 14 / 59, abs=0.7)
    assert result.metrics["r2"] > 0.9


def test_whole_numbers_are_labels_only_if_the_genes_say_so(rng):
    X, number = noise(rng, 90, 100), pd.Series(rng.integers(1, 5, 90), name="n").to_numpy()
    y = number + rng.normal(size=90)
    assert "covariates" in gnet.bmss(X, y, covariates=number).coefficients.index
    fit = gnet.bmss(X + rng.normal(size=(5, 100))[number], y, covariates=number)
    assert "covariates[4]" in fit.coefficients.index
    assert fit.predict(X[:1] * 0, covariates=[6]).item() == pytest.approx(6, abs=0.8)
