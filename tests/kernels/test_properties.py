"""Property tests of the kernels, on every vector build that this machine runs.

`make test-checked` runs them with bounds checks and AddressSanitizer.
"""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import coin, correlated, frame, linear_score, logistic_score, pairs, standard

import gnet
from gnet.inputs.profile import profile_of
from pyx_core import families, simd
from pyx_core.gram import Gram
from pyx_core.laplace import LaplaceScorer, tiles
from pyx_core.linear import LinearScorer
from pyx_core.stop import Stop

seeds = st.integers(0, 2**32).map(np.random.default_rng)


@pytest.fixture(scope="module", params=simd.variants(), autouse=True)
def variant(request):
    simd.use(request.param)
    yield
    simd.use(simd.variants()[-1])


def members(model):
    return np.array([*model, -1], np.intc)


@given(seeds, st.integers(4, 130), st.integers(1, 50))
def test_column_statistics_match_numpy_in_any_layout(rng, n, p):
    values = 100 + rng.gamma(2, size=(p, n))
    values[0] = np.arange(n) % 2
    values[-1, 3] = np.nan
    found = profile_of(values)
    filled = np.where(np.isnan(values), np.nanmean(values, axis=1, keepdims=True), values)
    np.testing.assert_allclose(found.mean, filled.mean(axis=1))
    np.testing.assert_allclose(found.spread, filled.std(axis=1) * np.sqrt(n))
    np.testing.assert_allclose(found.skew, stats.skew(filled, axis=1), atol=1e-9)
    np.testing.assert_array_equal([found.low, found.high], [filled.min(1), filled.max(1)])
    assert found.missing.tolist() == [0] * (p - 1) + [1]
    assert found.two_valued.tolist() == found.whole.tolist() == [1] + [0] * (p - 1)
    turned = profile_of(np.asfortranarray(values[::-1]))[::-1]
    np.testing.assert_equal(vars(turned), vars(found))


@given(seeds, st.integers(4, 70), st.integers(2, 140), st.sampled_from([None, "rough", "f8", "f4"]))
def test_linear_neighbourhoods_match_the_formula(rng, n, p, stored):
    X = standard(correlated(rng, n, p))
    y = standard(X[:, 0] + rng.normal(size=n))
    half = simd.pad(X.T[: p // 2 + 1] @ X, simd.CANDIDATE_MULTIPLE)
    table = half.astype(stored) if stored in ("f8", "f4") else None
    gram = Gram(simd.pad(X.T), n - 1, table, rough_rows=stored == "rough")
    scorer = LinearScorer(gram, np.full(p + 1, p, np.intc), 6, Stop(), spare_rows=0)
    scorer.respond(X.T @ y, n)
    model = set()
    for _ in range(12):  # a walk, because the scorer moves from its last model
        model ^= set(rng.choice(min(p, 5), rng.integers(1, 3), replace=False).tolist())
        found = scorer.extensions(members(model))
        for j in set(rng.choice(p, 5).tolist()) - model:
            assert found[j] == pytest.approx(linear_score(X[:, [*model, j]], y), abs=2e-3)
        assert (found[list(model)] < -1e20).all()
        exact = scorer.scores(members(model)[None])[0]
        assert exact == pytest.approx(
            linear_score(X[:, list(model)], y), abs=1e-3 if stored == "f4" else 1e-9
        )


@given(seeds, st.integers(4, 300), st.integers(7, 90), st.integers(0, 6))
def test_logistic_scores_are_exact_and_screening_finds_the_leader(rng, n, p, k):
    X = standard(correlated(rng, n, p))
    y = coin(rng, 3 * X[:, -1])
    columns, fixed = simd.pad(X.T), simd.pad(np.ones((1, n)))
    family, extra = families.Logistic(y, np.ones(n)), np.full(p + 1, p, np.intc)
    scorer = LaplaceScorer(family, columns, tiles(columns, n), fixed, extra, 7, Stop())
    exact = np.array([logistic_score(X[:, [*range(k), j]], y) for j in range(k, p)])
    found = scorer.extensions(members(range(k)))[k:]
    assert scorer.scores(members(range(k))[None])[0] == pytest.approx(
        logistic_score(X[:, :k], y), abs=1e-6
    )
    assert found.max() == pytest.approx(exact.max(), abs=1e-3 if p <= 24 else 0.5)
    assert np.median(np.abs(found - exact)) < 0.3


@given(seeds, st.one_of(st.integers(4, 200), st.just(2050)), st.integers(2, 1000))
def test_associations_match_scipy(rng, n, levels):
    X = frame(rng.integers(levels, size=(n, 3)).astype(float))
    X.iloc[:2] = [[0], [1]]
    X["free"] = rng.normal(size=n)
    tests = {"kendall": stats.kendalltau, "spearman": stats.spearmanr, "pearson": stats.pearsonr}
    for method, test in tests.items():
        for edge in gnet.association_network(X, method, 1).edges.itertuples():
            assert edge.association == pytest.approx(
                test(X[edge.source], X[edge.target])[0], abs=1e-9
            )


def mixed(rng, n, p):
    X = correlated(rng, n, p)
    X["binary"] = np.arange(n) % 2 == 0
    X["kind"] = pd.Categorical(np.array(list("abcd"))[rng.permutation(n) % 4])
    X.iloc[0, 0] = np.nan
    return X


@given(seeds, st.integers(9, 40), st.integers(1, 70), st.integers(1, 12), st.data())
def test_any_search_gives_a_sound_list(rng, n, p, max_size, data):
    X = mixed(rng, n, p)
    y = data.draw(
        st.sampled_from(
            [
                rng.normal(size=n),
                np.arange(n) < 4,
                np.array(list("xyz"))[np.arange(n) % 3],
                np.column_stack([rng.integers(1, 6, n), np.arange(n) % 3 > 0]),
            ]
        )
    )
    search = data.draw(st.sampled_from([gnet.bmss, gnet.sss, gnet.mc3]))
    options = {
        "max_models": data.draw(st.integers(1, 9)),
        "window": data.draw(st.sampled_from([0, 0.3, 1])),
    }
    prior = data.draw(st.sampled_from(["sparse", "uniform"]))
    fit = search(X, y, max_size=max_size, prior=prior, evaluations=300, sweeps=16, **options)
    assert len(fit.models) <= options["max_models"]
    assert fit.models.predictors.is_unique
    assert fit.models.weight.iloc[-1] >= options["window"] * fit.models.weight[0] - 1e-9
    assert fit.inclusion.between(0, 1).all()
    if prior == "uniform" or fit.family != "linear":  # the paper's scores
        best = gnet.log_marginal_likelihood(X[list(fit.models.predictors[0])], y)
        assert fit.models.log_marginal[0] == pytest.approx(best, abs=1e-5)
    assert np.isfinite(fit.predict(X).to_numpy()).all()


@given(seeds, st.integers(30, 50), st.integers(1, 9))
def test_any_network_can_be_ranked_and_sampled(rng, n, p):
    X = mixed(rng, n, p)
    learned = gnet.dependency_network(
        X, covariates=rng.normal(size=n), knockouts={"s1": "g0"}, sweeps=16, max_size=3
    )
    assert len(learned.ranking()) == (p + 2) * (p + 1)
    draws = learned.sample(7, given={"binary": True})
    assert draws.binary.all()
    assert draws.notna().all().all()
    assert set(draws.kind) <= set("abcd")


@given(seeds, st.integers(5, 60), st.integers(2, 25), st.floats(0, 0.2))
def test_skeletons_shrink_and_ignore_the_column_order(rng, n, p, threshold):
    X = correlated(rng, n, p, 0.8)
    marginal = pairs(gnet.pca_cmi(X, threshold, max_order=0))
    for method in (gnet.pca_cmi, gnet.ipca_cmi, gnet.pc):
        found = method(X, threshold=threshold, max_order=3)
        assert pairs(found) <= marginal
        shuffled = method(X.iloc[:, rng.permutation(p)], threshold=threshold, max_order=3)
        pd.testing.assert_frame_equal(shuffled.edges, found.edges)
    assert pairs(gnet.pca_cmi(X, threshold, max_order=2, stable=False)) <= marginal


@given(seeds, st.integers(10, 200), st.integers(2, 12), st.integers(2, 5))
def test_hill_climbing_reports_the_score_of_an_acyclic_graph(rng, n, p, bins):
    discrete = gnet.discretize(correlated(rng, n, p, 0.8), bins)
    found = gnet.hill_climb(discrete, 0.9, max_parents=2, restarts=2)
    assert gnet.mit_score(discrete, found, 0.9) == pytest.approx(
        found.parameters["score"], abs=1e-6
    )


@given(seeds, st.integers(6, 30), st.floats(0.5, 3000))
def test_count_residuals_are_finite(rng, n, mean):
    counts = frame(rng.poisson(mean * rng.lognormal(size=25), (n, 25)).astype(float))
    counts.iloc[0, 0] = np.nan
    found = gnet.association_network(counts, "pearson", 1, transform="counts")
    assert np.isfinite(found.edges.weight).all()
