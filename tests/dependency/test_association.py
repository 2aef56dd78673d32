import numpy as np
import pytest
from scipy import stats
from support import correlated, gaussian_network, noise, pairs

import gnet

METHODS = ["kendall", "spearman", "pearson"]


@pytest.mark.parametrize("method", METHODS)
def test_p_and_q_values_agree_with_scipy(rng, method):
    X = correlated(rng, 80, 12, 0.4).round(1).assign(binary=np.arange(80) % 2)
    edges = gnet.association_network(X, method, 1).edges
    test = {"kendall": stats.kendalltau, "spearman": stats.spearmanr, "pearson": stats.pearsonr}[
        method
    ]
    expected = [test(X[a], X[b]).pvalue for a, b in zip(edges.source, edges.target, strict=True)]
    assert len(edges) == 78
    np.testing.assert_allclose(edges.p_value, expected, rtol=1e-6)
    q = stats.false_discovery_control(expected)
    np.testing.assert_allclose(edges.q_value, q, rtol=1e-6)
    assert len(gnet.association_network(X, method, 0.1).edges) == (q <= 0.1).sum()


def test_blocks_cover_every_pair_once(rng):
    X = correlated(rng, 40, 700, 0.95)
    edges = gnet.association_network(X, "pearson", 1).edges
    assert len(edges) == 700 * 699 // 2
    assert edges.weight.sum() == pytest.approx(np.triu(X.corr().abs(), 1).sum())


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("samples", [8, 20, 100])
def test_noise_has_no_edges(rng, method, samples):
    plain = [
        len(gnet.association_network(noise(rng, samples, 400), method).edges) for _ in range(4)
    ]
    liquid = [
        len(gnet.liquid_association_network(noise(rng, samples, 60), given, method).edges)
        for given in (np.arange(samples) % 2, rng.normal(size=samples))
        for _ in range(3)
    ]
    assert np.mean(plain) <= 1
    assert np.mean(liquid) <= 1


def test_more_draws_buy_no_significance(rng):
    learned = gnet.dependency_network(gaussian_network(rng, 100, 40)[0])
    few, many = (len(gnet.association_network(learned, draws=draws).edges) for draws in (250, 2500))
    assert few == pytest.approx(many, rel=0.2)
    assert len(gnet.association_network(learned.sample(2500), transform="none").edges) == many


@pytest.fixture
def switching(rng):
    X = noise(rng, 200, 60).assign(group=np.arange(200) % 2)
    X["g1"] = (2 * X.group - 1) * 0.7 * X.g0 + np.sqrt(0.51) * X.g1
    X["g3"] += 2 * X.g2
    X.iloc[:, 2:30] += 4 * X.group.to_numpy()[:, None]
    return X


@pytest.mark.parametrize("method", METHODS)
def test_a_switching_pair_is_found_and_a_shift_is_not(switching, method):
    found = gnet.liquid_association_network(switching, "group", method)
    assert pairs(found) == {frozenset(("g0", "g1"))}
    low, high = (own.g0.corr(own.g1, method) for _, own in switching.groupby("group"))
    edge = found.edges.iloc[0]
    assert [edge.association_0, edge.association_1, edge.weight] == pytest.approx(
        [low, high, high - low]
    )
    assert edge.sign == 1


def test_a_network_is_tested_on_its_data_unless_asked(switching):
    learned = gnet.dependency_network(switching)
    assert pairs(gnet.liquid_association_network(learned, "group")) == {frozenset(("g0", "g1"))}
    assert not len(gnet.liquid_association_network(learned, "group", on="draws", draws=250).edges)


def test_lis_statistic_follows_its_formula(rng):
    X, y = noise(rng, 200, 30), rng.normal(size=200)
    X["g1"] -= y * X.g0
    X.iloc[:, 10:20] += 2 * y[:, None]
    found = gnet.liquid_association_network(X, y)
    scores = [
        stats.zscore(stats.norm.ppf(stats.rankdata(v) / 201), ddof=1) for v in (X.g0, X.g1, y)
    ]
    assert pairs(found) == {frozenset(("g0", "g1"))}
    assert found.edges.weight[0] * found.edges.sign[0] == pytest.approx(
        np.prod(scores, axis=0).mean()
    )
