import numpy as np
import pandas as pd
import pytest
from support import coin, correlated, enumerate_models, noise

import gnet


def response(rng, eta, family):
    return eta + rng.normal(size=len(eta)) if family == "linear" else coin(rng, 2 * eta)


@pytest.mark.parametrize("prior", ["sparse", "uniform"])
@pytest.mark.parametrize(
    ("family", "n", "p", "max_size"),
    [
        ("linear", 40, 15, 4),
        ("linear", 30, 9, 9),
        ("linear", 4, 12, 5),
        ("logistic", 50, 11, 4),
        ("logistic", 4, 12, 3),
    ],
)
def test_small_problems_agree_with_enumeration(rng, family, n, p, max_size, prior):
    X = correlated(rng, n, p, 0.8)
    y = (
        response(rng, 0.5 * X.g1 - 0.5 * X.g7, family)
        if n > 4 or family == "linear"
        else np.array([0, 1, 1, 0])
    )
    posterior, inclusion = enumerate_models(X, y, max_size, prior)
    fit = gnet.bmss(X, y, max_size, prior)
    best = posterior.index[posterior >= posterior.iloc[0] / 100][:5]
    assert list(map(frozenset, fit.models.predictors[:5])) == list(best)
    assert (fit.inclusion - inclusion).abs().max() < 0.03
    listed = posterior[list(map(frozenset, fit.models.predictors))]
    np.testing.assert_allclose(fit.models.weight, listed / listed.sum(), atol=1e-6)
    in_window = [fit.models.weight[[g in m for m in fit.models.predictors]].sum() for g in X]
    np.testing.assert_allclose(fit.window_inclusion, in_window, atol=1e-9)


def test_screened_inclusion_agrees_with_enumeration(rng):
    X = correlated(rng, 60, 45, 0.8)
    y = coin(rng, 1.5 * X.g3 - X.g30)
    assert (gnet.bmss(X, y, 2).inclusion - enumerate_models(X, y, 2)[1]).abs().max() < 0.04


def test_prior_weights_agree_with_enumeration(rng):
    X = correlated(rng, 30, 8)
    y = 0.4 * X.g2 + rng.normal(size=30)
    exact = enumerate_models(X, y, 3, weights=[1, 20, 1, 1, 0.1, 1, 1, 1])[1]
    fit = gnet.bmss(X, y, 3, prior_weights={"g1": 20, "g4": 0.1})
    assert (fit.inclusion - exact).abs().max() < 0.02
    assert gnet.bmss(X, y, prior_weights={"g2": 0}).inclusion["g2"] == 0


def test_mc3_visits_match_the_posterior(rng):
    X = correlated(rng, 25, 6)
    y = 0.4 * X.g2 + rng.normal(size=25)
    models = gnet.mc3(X, y, 400_000, max_size=3, window=0).models
    posterior = enumerate_models(X, y, 3)[0][list(map(frozenset, models.predictors))]
    assert len(models) == 42
    np.testing.assert_allclose(models.frequency, posterior, atol=0.005)


@pytest.mark.parametrize("search", [gnet.bmss, gnet.sss, gnet.mc3])
def test_searches_keep_to_their_budget_and_trace_it(rng, search):
    X = correlated(rng, 60, 100)
    fit = search(X, X.g5 - X.g50 + 0.5 * rng.normal(size=60), evaluations=20_000)
    assert set(fit.models.predictors[0]) == {"g5", "g50"}
    assert 20_000 <= fit.evaluations < 21_500
    assert fit.trace.evaluations.is_monotonic_increasing
    assert fit.trace.log_posterior.iloc[-1] == pytest.approx(fit.models.log_posterior[0])


@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_noise_selects_nothing(rng, family):
    fits = [
        gnet.bmss(noise(rng, 148, 4514), response(rng, np.zeros(148), family)) for _ in range(10)
    ]
    assert sum(fit.inclusion.max() <= 0.5 for fit in fits) >= 9


@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_inclusion_and_credible_sets_are_calibrated(rng, family):
    given, true, covered = [], [], []
    for _ in range(600 if family == "linear" else 250):
        X = correlated(rng, 100, 150, 0.9)
        active = rng.choice(X.columns, rng.integers(0, 5), replace=False)
        eta = X[active] @ rng.normal(size=len(active))
        fit = gnet.bmss(X, eta + rng.normal(size=100) if family == "linear" else coin(rng, eta), 4)
        given += fit.inclusion.tolist()
        true += X.columns.isin(active).tolist()
        covered += [bool(set(genes) & set(active)) for genes in fit.credible_sets.predictors]
    fifths = pd.DataFrame({"given": given, "true": true}).groupby(
        np.minimum(np.array(given) // 0.2, 4)
    )
    gap = (fifths.given.mean() - fifths.true.mean()).abs()
    assert (gap < np.maximum(0.1, 2 * np.sqrt(0.25 / fifths.size()))).all()
    assert len(covered) > 50
    assert np.mean(covered) >= 0.9


def test_duplicates_share_inclusion_and_form_a_credible_set(rng):
    X = noise(rng, 60, 30)
    X = X.assign(copy=X.g0, scaled=3 - 2 * X.g0, flat=7.0, total=X.g1 + X.g2)
    with pytest.warns(gnet.GnetWarning):
        fit = gnet.bmss(X, 2 * X.g0 + rng.normal(size=60))
    shares = fit.inclusion[["g0", "copy", "scaled"]]
    assert shares.nunique() == 1
    assert 1 <= shares.sum() < 1.8
    assert set(fit.credible_sets.predictors[0]) == set(shares.index)
    assert fit.inclusion["flat"] == 0
    assert all(word in fit.summary() for word in ("constant", "duplicate", "collinear"))


def test_near_duplicates_keep_a_strong_signal(rng):
    X = noise(rng, 80, 200)
    signal = rng.normal(size=80)
    X.iloc[:, :6] = signal[:, None] + 0.02 * X.iloc[:, :6]
    fit = gnet.bmss(X, signal + rng.normal(size=80))
    assert fit.inclusion.max() < 0.5
    assert 5 <= len(fit.selected) == len(set(fit.selected) & set(X.columns[:6]))


def test_every_kind_of_binary_response_agrees(rng):
    X = noise(rng, 30, 40)
    separable = X.g3 > 0
    expected = gnet.bmss(X, separable)
    assert expected.median_model == ("g3",)
    words = separable.map({True: "tumour", False: "normal"})
    for y in (separable.astype(int), words, words.astype("category"), words.tolist()):
        pd.testing.assert_series_equal(gnet.bmss(X, y).inclusion, expected.inclusion)
    flipped = gnet.bmss(X, words, positive="normal").predict(X)
    np.testing.assert_allclose(flipped, 1 - expected.predict(X), atol=0.03)
    assert gnet.bmss(X, separable, family="linear").family == "linear"


def test_other_families_and_blocks_find_their_predictors(rng):
    X = noise(rng, 200, 300).assign(genotype=rng.choice(["AA", "AB", "BB"], 200))
    eta = 1.5 * X.g7 + 2.5 * (X.genotype == "AB")
    classes = np.array(list("abc"))[
        (np.column_stack([eta, 2 * X.g7 * -1, 0 * eta]) + rng.gumbel(size=(200, 3))).argmax(1)
    ]
    survival = pd.DataFrame(
        {"time": rng.exponential(np.exp(-eta)), "event": rng.random(200) < 0.8}, X.index
    )
    for y, family in [
        (eta + rng.normal(size=200), "linear"),
        (classes, "multinomial"),
        (survival, "cox"),
    ]:
        fit = gnet.bmss(X, y)
        assert (fit.family, set(fit.median_model)) == (family, {"g7", "genotype"})


@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_covariates_are_free_and_absorb_a_batch(rng, family):
    X, batch = noise(rng, 200, 50), np.arange(200) % 2
    y = response(rng, X.g9 + batch - 0.5, family)
    X["g0"] += 10 * batch
    covariates = noise(rng, 200, 3).add_prefix("c").assign(batch=np.array(["a", "b"])[batch])
    assert "g0" in gnet.bmss(X, y).median_model
    fit = gnet.bmss(X, y, max_size=1, covariates=covariates)
    assert fit.models.predictors[0] == ("g9",)
    assert fit.models.log_posterior[0] - fit.models.log_marginal[0] == pytest.approx(
        -np.log(8 * 50)
    )


def test_a_missing_outcome_drops_its_row_and_says_so(rng):
    X = noise(rng, 40, 20)
    y = X.g1 + rng.normal(size=40)
    fit = gnet.bmss(X, y.mask(y.index == "s7"))
    pd.testing.assert_series_equal(fit.inclusion, gnet.bmss(X.drop("s7"), y.drop("s7")).inclusion)
    assert "'s7'" in fit.summary()


def test_the_summary_reports_restarts_and_a_binding_size(rng):
    X = noise(rng, 80, 30)
    y = X.iloc[:, :4].sum(axis=1) + 0.3 * rng.normal(size=80)
    assert "max_size=2 is binding" in gnet.bmss(X, y, 2).summary()
    fit = gnet.bmss(X, y, restarts=5)
    assert not fit.max_size_binding
    assert "5 of 5 agree" in fit.summary()
    assert "too little evidence" in gnet.bmss(noise(rng, 6, 500), rng.normal(size=6)).summary()
