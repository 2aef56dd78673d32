import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import coin, enumerate_models, frame, gaussian_network, noise, pairs

import gnet


def test_a_sparse_network_is_found_at_its_false_discovery_rate(rng):
    X, arcs, moral = gaussian_network(rng, 200, 300)
    network = gnet.dependency_network(X).network(0.05)
    found = pairs(network)
    assert len(found - moral) <= 0.1 * len(found)
    assert len(found & arcs) >= 0.85 * len(arcs)
    assert network.edges.weight.mean() >= 0.95
    assert network.nodes.degree.sum() == 2 * len(found)


@pytest.mark.parametrize(("samples", "genes"), [(100, 500), (20, 2000), (6, 300)])
def test_noise_has_no_edges(rng, samples, genes):
    networks = [gnet.dependency_network(noise(rng, samples, genes)).network() for _ in range(4)]
    assert np.mean([len(network.edges) for network in networks]) <= 1
    assert any("No edge passed" in network.summary() for network in networks)


@pytest.mark.parametrize("kind", ["heavy tails", "skewed", "mostly zero", "rare events"])
def test_noise_that_is_not_normal_has_no_edges(rng, kind):
    shape = 100, 300
    values = {
        "heavy tails": stats.t(3).rvs(shape, rng),
        "skewed": rng.lognormal(0, 0.7, shape),
        "mostly zero": rng.uniform(1, 3, shape) * (rng.random(shape) < 0.05),
        "rare events": rng.random(shape) < 0.04,
    }[kind]
    X = frame(values)
    assert len(gnet.dependency_network(X).network().edges) <= 1
    assert len(gnet.pca_cmi(X).edges) <= 1
    assert len(gnet.association_network(X).edges) <= 1


def test_each_regression_agrees_with_enumeration(rng):
    X = gaussian_network(rng, 40, 7)[0]
    X["event"] = coin(rng, X.g1)
    learned = gnet.dependency_network(X, max_size=3)
    for target in ("g3", "event"):
        posterior, inclusion = enumerate_models(X.drop(columns=target), X[target], 3)
        assert (learned.inclusion(target).drop(target) - inclusion).abs().max() < 0.03
        assert frozenset(learned.models(target).predictors[0]) == posterior.index[0]


def test_regulators_give_direction_and_a_repressor_is_negative(rng):
    X = noise(rng, 80, 20)
    X["g5"] -= X.g0
    X["g6"] += X.g1
    learned = gnet.dependency_network(
        X, regulators=["g0", "g1", "absent"], targets=["g5", "g6", "g7"]
    )
    edges = learned.network().edges.sort_values("source")
    assert edges[["source", "target", "sign", "directed"]].to_numpy().tolist() == [
        ["g0", "g5", -1, True],
        ["g1", "g6", 1, True],
    ]
    assert len(learned.ranking()) == 6
    assert set(learned.ranking(2).sign) == {-1, 1}
    assert "'absent'" in learned.summary()


@pytest.mark.parametrize(
    ("regulators", "hint"),
    [(["s1", "s2"], "other axis"), (["G1", "G2"], "letter case"), (["ENSG00000141510"], "Ensembl")],
)
def test_regulators_that_match_nothing_are_explained(rng, regulators, hint):
    with pytest.raises(gnet.InputError, match=hint):
        gnet.dependency_network(noise(rng, 10, 5), regulators)


def test_a_batch_shift_vanishes_with_covariates(rng):
    X, batch = noise(rng, 120, 30), pd.Series(np.array(list("abc"))[np.arange(120) % 3])
    X["g3"] += X.g2
    X[["g0", "g1"]] += 10 * (batch == "a").to_numpy()[:, None]
    X.iloc[:9, :2] = np.nan
    X["flag"] = np.where(batch == "a", rng.random(120) < 0.9, rng.random(120) < 0.1)
    for method in (
        lambda X, **k: gnet.dependency_network(X, **k).network(),
        gnet.pc,
        gnet.association_network,
    ):
        assert frozenset(("g0", "g1")) in pairs(method(X))
        assert pairs(method(X, covariates=batch.to_numpy())) == {frozenset(("g2", "g3"))}


def test_a_knockout_is_left_out_of_its_own_regression(rng):
    X = gaussian_network(rng, 30, 6)[0]
    X.loc[["s0", "s1"], "g2"] = -30
    learned = gnet.dependency_network(X, knockouts={"s0": "g2", "s1": ["g2"]}, max_size=3)
    without = gnet.dependency_network(X.drop(["s0", "s1"]), max_size=3)
    assert (learned.inclusion("g2") - without.inclusion("g2")).abs().max() < 0.05


def test_knockouts_give_direction(rng):
    X = 5 + 0.1 * noise(rng, 60, 12)
    knockouts = {f"s{j}": f"g{j}" for j in range(12)}
    for sample, gene in knockouts.items():
        X.loc[sample, gene] = 0
    X["g4"] += np.where(X.index == "s4", 0, 5 - X.g9)
    learned = gnet.dependency_network(X, knockouts=knockouts)
    for edges in (learned.network().edges, learned.ranking()):
        assert edges.loc[0, ["source", "target", "sign"]].tolist() == ["g9", "g4", -1]
    assert learned.network().edges.directed[0]


def test_prior_edges_break_a_tie_and_can_forbid(rng):
    X = noise(rng, 60, 10)
    X["g1"] = X.g0 + 0.01 * X.g1
    X["g2"] += X.g0
    prior = pd.DataFrame({"source": ["g1", "g0"], "target": "g2", "weight": [50, 0]})
    learned = gnet.dependency_network(X, regulators=["g0", "g1"], targets=["g2"], prior_edges=prior)
    assert learned.ranking().source.tolist() == ["g1"]
    assert learned.network().edges.source.tolist() == ["g1"]


def test_a_fit_becomes_a_network_with_its_outcome(rng):
    X = noise(rng, 150, 200)
    y = pd.Series(np.where(coin(rng, 3 * X.g1 - 3 * X.g2), "ill", "well"), X.index, name="state")
    learned = gnet.bmss(X, y).dependency_network()
    assert {frozenset(("state", g)) for g in ("g1", "g2")} <= pairs(learned.network())
    assert gnet.association_network(learned, outcome="state").nodes.inclusion["g1"] > 0.9
