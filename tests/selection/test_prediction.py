"""The default prediction, other cohorts, signatures and survival."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics import brier_score_loss, r2_score, roc_auc_score
from support import coin, frame, noise

import gnet
from benchmarks.common import outcomes
from gnet.columns.protocol import DenseColumns
from gnet.families import metrics
from gnet.selection import dense
from gnet.selection.stacking import left_out_weights
from pyx_core.stop import Stop


def diffuse(rng, samples=300, genes=600):
    """A hidden state that 200 genes follow weakly."""
    state, X = rng.normal(size=samples), noise(rng, samples, genes)
    X.iloc[:, :200] += 0.35 * state[:, None]
    return X + 8, state


def times(rng, eta):
    time, end = rng.exponential(np.exp(-eta)), rng.exponential(3, len(eta))
    return pd.DataFrame({"time": np.minimum(time, end), "event": (time < end) * 1})


RESPONSES = {
    "r2": lambda rng, state: state + 0.5 * rng.normal(size=len(state)),
    "auc": lambda rng, state: coin(rng, 3 * state),
    "accuracy": lambda rng, state: np.array(list("abc"))[np.digitize(state, [-0.5, 0.5])],
    "concordance": lambda rng, state: times(rng, 1.5 * state).to_numpy(),
}


@pytest.mark.parametrize("metric", RESPONSES)
def test_the_dense_part_finds_a_diffuse_signal_in_every_family(rng, metric):
    X, state = diffuse(rng)
    y = RESPONSES[metric](rng, state)
    fit = gnet.bmss(X[:100], y[:100])
    both, sparse = (fit.score(X[100:], y[100:], using=part)[metric] for part in ("all", "sparse"))
    assert both > sparse + 0.02
    assert fit.diffuse > 0.6 and "is diffuse" in fit.summary()
    assert fit.signal.sum() == pytest.approx(1) and fit.signal[:200].sum() > 0.8
    alone = gnet.bmss(X[:100], y[:100], dense=False)
    assert alone.inclusion.equals(fit.inclusion) and alone.models.equals(fit.models)
    assert np.allclose(alone.predict(X), fit.predict(X, using="sparse"))


@pytest.mark.parametrize("samples", [40, 400])  # by kernels, and by products with the data
def test_the_dense_part_is_partial_least_squares(rng, monkeypatch, samples):
    monkeypatch.setattr(dense, "POWERS", (0,))
    monkeypatch.setattr(dense, "COMPONENTS", (3,))
    X, y = diffuse(rng, samples, 250)
    columns, units = DenseColumns.of(X.to_numpy().T), np.arange(samples)
    found = dense.fit_dense(columns, y[None], units, units * 0, np.ones(250), 0, Stop())
    expected = PLSRegression(3).fit(columns.matrix.T, y).coef_[0]
    assert np.corrcoef(found.slopes[:, -1, 0], expected)[0, 1] > 0.99999


def test_importance_weights_give_the_exact_leave_one_out_fit(rng):
    X = rng.normal(size=(40, 3))
    y, hat = X[:, 0] + rng.normal(size=40), X @ np.linalg.solve(X.T @ X, X.T)
    eta = (hat @ y + rng.normal(size=(40_000, 40)) @ hat)[:, None]
    weights = left_out_weights(lambda eta: (None, y - eta), eta, np.arange(40))
    exact = y - (y - hat @ y) / (1 - np.diag(hat))
    assert np.abs((eta[:, 0] * weights).sum(axis=0) - exact).max() < 0.04


def test_a_sparse_signal_loses_nothing_and_is_not_called_diffuse(rng):
    X = noise(rng, 600, 500)
    y = X.g1 - X.g2 + rng.normal(size=600)
    fit = gnet.bmss(X[:100], y[:100])
    both, sparse = (r2_score(y[100:], fit.predict(X[100:], using=u)) for u in ("all", "sparse"))
    assert both > sparse - 0.01 and fit.diffuse < 0.1


def test_noise_is_seldom_called_a_signal(rng):
    called = 0
    for run in range(60):
        samples = (12, 30, 80)[run % 3]
        X = np.exp(noise(rng, samples, 200) + rng.normal(size=(samples, 1)))
        pairs = np.arange(samples) // 2 if run % 2 else None
        called += not np.isnan(gnet.bmss(X, np.arange(samples) % 2, strata=pairs).diffuse)
    assert called <= 3


@pytest.mark.parametrize("deviation", [3, 0.01])
def test_prediction_intervals_cover_from_weak_to_very_strong_signal(rng, deviation):
    covered = []
    for _ in range(12):
        X = noise(rng, 400, 100)
        y = X.g0 + X.g1 + deviation * rng.normal(size=400)
        found = gnet.bmss(X[:100], y[:100]).predict(X[100:], 0.95, noise=True)
        covered.append(y[100:].between(found.lower, found.upper))
    assert 0.93 < np.mean(covered) < 0.97


def test_genes_of_weight_zero_take_no_part(rng):
    X, state = diffuse(rng, 80)
    fit = gnet.bmss(X, state, prior_weights=dict.fromkeys(X.columns[:100], 0))
    assert not fit.signal[:100].any() and not X.columns[:100].isin(fit.signature(30).genes).any()


def test_real_outcomes_are_predicted_well(reference):
    for name, least in {"colon": 0.41, "lymphoma": 0.6, "prostate": 0.72}.items():
        X, y, folds = outcomes()[name]
        brier = gnet.cross_validate(X, y, folds).metrics["brier"]
        assert 1 - brier / (y == y[0]).var(ddof=0) > least


def test_absent_genes_are_weighed_by_their_signal(rng):
    X, state = diffuse(rng)
    fit = gnet.bmss(X[:150], state[:150])
    with pytest.warns(gnet.LeftOutWarning, match=r"carried [234]\d% of the signal"):
        predicted = fit.predict(X[150:].drop(columns=X.columns[:200:3]))
    assert np.polyfit(predicted, fit.predict(X[150:]), 1)[0] == pytest.approx(1, abs=0.1)
    with pytest.raises(gnet.InputError, match=r"carried \d+% of the signal"):
        fit.predict(X.iloc[:, 150:])


@pytest.mark.parametrize("transform", ["none", "log", "normal_scores", "log_cpm", "counts"])
def test_another_scale_is_refused_or_rescaled(rng, transform):
    X, state = diffuse(rng)
    y, logged = state > 0, X * rng.uniform(0.5, 2, 600) + rng.normal(0, 3, 600)
    X = X if transform in ("none", "normal_scores") else np.rint(2**X)
    fit = gnet.bmss(X[:150], y[:150], transform=transform)
    for model in (fit, fit.signature(20)):
        own = model.score(X[150:], y[150:])["accuracy"]
        assert all(len(model.predict(X.iloc[row])) for row in range(150, 170))
        assert len(model.predict(X[150:][y[150:]])) == y[150:].sum()
        for other in [logged[150:]] + [X[150:] + 2] * (transform == "none"):
            with pytest.raises(gnet.InputError, match="rescale=True"):
                model.predict(other)
            assert model.score(other, y[150:], rescale=True)["accuracy"] > own - 0.05
    with pytest.raises(gnet.InputError, match="too few"):
        fit.predict(X[:3], rescale=True)


def test_er_status_crosses_platforms(reference):
    folder, names = reference / "breast_cohorts", ("affymetrix", "agilent")
    X = [gnet.read_matrix(folder / f"{name}.tsv.gz", "columns") for name in names]
    y = [gnet.read_samples(folder / f"{name}_samples.tsv").er for name in names]
    for own in (0, 1):
        fit = gnet.bmss(X[own], y[own])
        assert fit.score(X[1 - own], y[1 - own], rescale=True)["accuracy"] > 0.8
        with pytest.raises(gnet.InputError, match="another scale"):
            fit.predict(X[1 - own])


def test_score_is_scikit_learns_and_keeps_the_fitted_classes(rng):
    X, state = diffuse(rng, 200)
    y = pd.Series(RESPONSES["accuracy"](rng, state), X.index)
    fit = gnet.bmss(X[:100], y[:100], positive="c")
    found, chance = fit.score(X[100:], y[:99:-1], 0.95), fit.predict(X[100:])
    assert found.value["auc"] == pytest.approx(roc_auc_score(y[100:] == "c", chance))
    assert found.value["brier"] == pytest.approx(brier_score_loss(y[100:] == "c", chance))
    assert (found.lower <= found.value).all() and (found.value <= found.upper).all()
    assert fit.score(X.assign(kind=y)[y == "c"], "kind").isna().sum() == 2
    with pytest.raises(gnet.InputError, match="'c', which the fitted data did not"):
        gnet.bmss(X[y != "c"], y[y != "c"]).score(X, y)


@given(st.integers(0, 1000))
def test_weighted_metrics_equal_those_of_repeated_samples(seed):
    rng = np.random.default_rng(seed)
    truth, score, counts = np.arange(30) % 3 == 0, rng.integers(5, size=30), rng.integers(1, 4, 30)
    expected = roc_auc_score(truth.repeat(counts), score.repeat(counts))
    assert metrics.auc(truth, score, counts[None]) == pytest.approx(expected)
    found = metrics.concordance(1.0 - truth, truth, score, None, counts[None])
    assert found == pytest.approx(expected)


def test_a_signature_is_its_formula_and_holds_no_patient(rng, tmp_path):
    X, state = diffuse(rng, 137)
    counts = frame(rng.poisson(2 ** (X + rng.normal(size=(137, 1))))).add_prefix("x")
    sheet = pd.DataFrame({"age": rng.normal(60, 9, 137), "site": list("uvw" * 46)[:137]}, X.index)
    fit = gnet.bmss(counts, state + sheet.age / 9, covariates=sheet)
    fit.signature(8).save(tmp_path / "short.gnet")
    short = gnet.load(tmp_path / "short.gnet")
    predicted = short.predict(counts[short.genes], covariates=sheet)
    assert len(short.genes) == 8 and fit.signature(3).genes == short.genes[:3]
    assert np.corrcoef(predicted, fit.predict(counts, covariates=sheet))[0, 1] > 0.8
    names = {**counts, "age": sheet.age, "log2": np.log2, "v": "v", "w": "w"}
    names["site"] = {level: sheet.site == level for level in "vw"}
    assert np.allclose(eval(short.formula.partition("=")[2], names), predicted, atol=1e-3)
    deeper = short.predict(10 * counts[short.genes].join(sheet.age / 10), covariates=sheet)
    assert np.abs(deeper - predicted).max() < 0.1
    with zipfile.ZipFile(tmp_path / "short.gnet") as archive:
        assert b'"s1"' not in archive.read("gnet.json")
        arrays = [np.load(io.BytesIO(archive.read(n))) for n in archive.namelist()[1:]]
    assert max(array.size for array in arrays) < 20


def test_validation_covers_signatures_and_added_value(rng):
    X, state = diffuse(rng, 150)
    age = pd.Series(rng.normal(size=150), X.index, name="age")
    y = coin(rng, 2 * state + age)
    found = gnet.cross_validate(X, y, covariates=age, signatures=[1, 20])
    by_size = found.signatures.xs("auc", level="metric").value
    assert by_size[1] < by_size[20] < found.metrics["auc"] + 0.02
    added = found.added_value.loc["auc"]
    assert added.covariates_alone == pytest.approx(roc_auc_score(y, age), abs=0.04)
    assert 0 < added.lower < added.difference < added.upper
    useless = gnet.cross_validate(X, coin(rng, 2 * age), covariates=age).added_value
    assert useless.lower["auc"] <= 0
    text = gnet.bmss(X, y, covariates=age, seed=4, top_variable=99).methods(found)
    assert all(s in text for s in ("adjusted for age", "seed 4", "99 most", "5-fold", "Wold S"))
    assert "Wold" not in gnet.bmss(X, y, prior="uniform", max_size=2).methods()


def test_a_perfect_score_on_few_samples_is_not_certain(rng):
    y = np.arange(20) % 2
    found = gnet.cross_validate(noise(rng, 20, 3).assign(g0=y + rng.random(20) / 9), y).intervals
    assert found.value["accuracy"] == 1 and found.lower["accuracy"] == pytest.approx(0.8316, 1e-3)


@pytest.mark.parametrize("stratified", [False, True])
def test_survival_and_hazard_ratios_agree_with_statsmodels(rng, stratified):
    X, centre = noise(rng, 1500, 2) * [1, 3], np.arange(1500) % 2 * stratified
    X["g0"] += centre
    y = times(rng, (0.7 * X.g0 - 0.2 * X.g1 + centre).to_numpy()).round(2)
    strata = {"strata": centre} if stratified else {}
    fit = gnet.bmss(X, y.to_numpy(), **strata)
    expected = sm.PHReg(y.time, X.to_numpy(), y.event, strata=centre).fit()
    bounds = np.exp(np.column_stack([expected.params, expected.conf_int()]))
    assert np.allclose(fit.effects.loc[["g0", "g1"]].iloc[:, :3], bounds, rtol=0.01)
    curves = fit.survival(X, [0.205, 1.005], **strata)
    for stratum, (steps, hazard, _) in enumerate(expected.baseline_cumulative_hazard):
        risk = np.exp(X[centre == stratum].to_numpy() @ expected.params)
        known = np.exp(-np.outer(risk, hazard[steps.searchsorted(curves.columns)]))
        assert np.abs(curves[centre == stratum] - known).max().max() < 0.015
    groups = fit.risk_groups(X, 3)
    assert groups.value_counts().between(470, 530).all()
    assert y.groupby(groups.array, observed=True).event.mean().is_monotonic_increasing
    with pytest.warns(gnet.LimitWarning, match="last follow-up"):
        assert fit.survival(X[:2], 1e6).isna().all(axis=None)


def test_odds_ratios_are_per_unit_and_against_the_first_class(rng):
    X = noise(rng, 2000, 3) * 5
    y = (np.outer(X.g0, [0, 0.1, -0.2]) + rng.gumbel(size=(2000, 3))).argmax(axis=1)
    found = gnet.bmss(X, y, family="multinomial").effects.loc["g0"]
    expected = sm.MNLogit(y, sm.add_constant(X.g0.to_numpy())).fit(disp=False).params[1]
    assert found["class"].tolist() == [1, 2]
    assert np.allclose(found.odds_ratio, np.exp(expected), rtol=0.01)


def test_start_stop_times_and_competing_risks_are_refused(rng):
    X, y = noise(rng, 30, 3), times(rng, np.zeros(30))
    with pytest.raises(gnet.InputError, match="Start-stop"):
        gnet.bmss(X, y.assign(start=0)[["start", "time", "event"]])
    with pytest.raises(gnet.InputError, match="Competing risks"):
        gnet.bmss(X, y.assign(event=np.arange(30) % 3), positive=1)


def test_an_estimator_can_be_a_signature_on_another_platform(rng):
    X, state = diffuse(rng)
    model = gnet.BMSSClassifier(signature=15, rescale=True).fit(X[:150], state[:150] > 0)
    assert model.get_support().sum() == 15
    assert model.score(3 * X[150:] - 5, state[150:] > 0) > 0.72
