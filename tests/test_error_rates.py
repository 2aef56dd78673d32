"""The stated rates are true: a quick pass over the cases of `benchmarks.calibration`."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from support import frame, noise, pairs

import gnet
from benchmarks import calibration, nulls


@pytest.mark.parametrize("case", nulls.SELECTION)
def test_noise_selects_nothing(case):
    assert sum(calibration.selects(case, seed) for seed in range(20)) <= 1


@pytest.mark.parametrize("case", nulls.NETWORKS)
def test_independent_genes_have_no_edges(case):
    found = pd.DataFrame([calibration.links(case, seed) for seed in range(4)])
    if case == "Samples of uneven noise":  # the genes do share information: their size
        del found["Hill climbing"]
    assert found.sum().max() <= 1


@pytest.mark.parametrize("kind", ["Gaussian", "t(3)", "beta-valued", "log-normal"])
def test_planted_pairs_are_found_at_the_stated_rate(kind):
    make = partial(calibration.planted_pairs, kind)
    false, found = np.mean([calibration.judged(make, 50, seed)[:2] for seed in range(4)], axis=0)
    assert false <= 0.07
    assert found >= 0.85
    X, true, _ = make(50, np.random.default_rng(0))
    for method in ("spearman", "pearson"):
        edges = pairs(gnet.association_network(X, method))
        assert len(edges & true) >= max(85, 0.88 * len(edges))


def test_middling_edges_are_about_as_often_true_as_stated():
    make = partial(calibration.graph, 200, 0)
    false, _, count, stated, right = np.mean([calibration.judged(make, 50, s) for s in range(6)], 0)
    assert false <= 0.07
    assert right / count == pytest.approx(stated / count, abs=0.18)


@pytest.mark.parametrize(("hidden", "most_false", "least_found"), [(0, 0.07, 0.85), (3, 0.12, 0.8)])
def test_hidden_factors_are_seen_through_and_hubs_are_kept(hidden, most_false, least_found):
    false, found, *_ = calibration.judged(partial(calibration.graph, 400, hidden), 300, 0)
    assert false <= most_false
    assert found >= least_found


def test_the_factors_are_the_hidden_ones(rng):
    hidden = rng.normal(size=(200, 2))
    X = noise(rng, 200, 150) + hidden @ rng.normal(size=(2, 150))
    learned = gnet.dependency_network(X)
    assert learned.factors.shape == (200, 2)
    assert np.linalg.lstsq(learned.factors, hidden, rcond=None)[1].max() < 0.1 * 200
    assert not len(learned.network().edges)
    assert np.corrcoef(learned.sample(500).corr().stack(), X.corr().stack())[0, 1] > 0.9
    assert gnet.dependency_network(X, factors=0).factors.shape == (200, 0)
    X = noise(rng, 200, 150)
    X.iloc[:, 1:100] += X[["g0"]].to_numpy()
    learned = gnet.dependency_network(X)
    assert learned.factors.shape[1] == 0
    edges = learned.network().edges
    assert set(X.columns[:100]) <= set(learned.network().around("g0").nodes.index)
    assert len(edges) <= 99 / 0.95


@pytest.mark.parametrize("samples", [6, 20])
def test_a_linear_bayes_factor_averages_one_on_noise(rng, samples):
    """By quadrature over the null distribution of the correlation."""
    x, e = np.linalg.qr(np.column_stack([np.ones(samples), rng.normal(size=(samples, 2))]))[0].T[1:]
    grid = np.polynomial.legendre.leggauss(60)[0] * np.pi / 2

    def factor(angle):
        y = np.sin(angle) * x + np.cos(angle) * e
        scores = gnet.bmss(x[:, None], y, window=0).models.set_index("predictors").log_marginal
        return np.exp(scores[[(0,)]].item() - scores[[()]].item())

    density = stats.beta.pdf((1 + np.sin(grid)) / 2, *[samples / 2 - 1] * 2) / 2 * np.cos(grid)
    assert integrate.simpson(density * [*map(factor, grid)], x=grid) == pytest.approx(1, abs=0.02)


def test_two_seeds_give_the_same_network_and_the_reported_error():
    X, y, _ = gnet.datasets.golub()
    a, b = (pairs(gnet.dependency_network(X, top_variable=1000, seed=s).network()) for s in (0, 1))
    assert len(a & b) >= 0.8 * len(a | b) > 30
    fits = [gnet.bmss(X, y, seed=seed) for seed in range(10)]
    between = np.std([fit.inclusion for fit in fits], axis=0, ddof=1).max()
    assert 0.6 < between / np.mean([fit.inclusion_error for fit in fits]) < 1.6
    assert len({fit.selected for fit in fits}) == 1


def test_a_difference_in_depth_is_no_rewiring(rng):
    level = np.exp(rng.normal(size=(1200, 2)) @ rng.normal(0, 0.6, (2, 40)))
    half = np.arange(1200) % 2
    X = rng.poisson(2 * level * (1 - 0.6 * half[:, None]))
    found = gnet.liquid_association_network(X, half, "pearson")
    assert not len(found.edges)
    assert "thinned" in found.summary()


def test_overlapping_samples_are_noticed(rng):
    cells = rng.normal(size=(400, 150))
    groups = [rng.choice(400, 25, replace=False) for _ in range(200)]
    X = frame(np.array([cells[group].mean(axis=0) for group in groups]))
    for method in (
        gnet.dependency_network,
        partial(gnet.association_network, method="pearson"),
        gnet.pc,
    ):
        with pytest.warns(gnet.ReliabilityWarning, match="metacells"):
            method(X)
    assert not gnet.dependency_network(gnet.simulate(150, 200).X).notes
