"""Liquid association between groups."""

import numpy as np
import pytest
from support import frame, noise, pairs

import gnet

GROUPS = np.array(["a", "b", "c"]).repeat(120)


@pytest.mark.parametrize("method", ["kendall", "pearson"])
def test_a_regulator_that_changes_among_three_groups_ranks_first(rng, method):
    X = noise(rng, 360, 30)
    for target, slopes in {
        "g5": [1, 1, 0],
        "g6": [0, 1, -1],
        "g7": [1, 0, 1],
        "g8": [1, 1, 1],
    }.items():
        X[target] += X.g0 * np.repeat(slopes, 120)
    X["g9"] += X.g1 * np.repeat([1, -1, 0], 120) + np.repeat([0, 8, 0], 120)
    found = gnet.liquid_association_network(X, GROUPS, method, regulators=["g0", "g1", "g2"])
    assert set(zip(found.edges.source, found.edges.target, strict=True)) == {
        *(("g0", target) for target in ("g5", "g6", "g7")),
        ("g1", "g9"),
    }
    assert found.edges.directed.all() and found.rewiring.regulator.tolist() == ["g0", "g1"]
    edge = found.edges.set_index("target").loc["g6"]
    expected = X.groupby(GROUPS).apply(lambda own: own.g0.corr(own.g6, method))
    np.testing.assert_allclose(
        edge[[f"association_{k}" for k in range(3)]].astype(float), expected, atol=1e-3
    )
    assert edge.weight == pytest.approx(np.ptp(expected), abs=1e-3)


@pytest.mark.parametrize("kind", ["off", "low", "background"])
def test_a_gene_that_is_merely_off_is_not_rewired(rng, kind):
    state, group = rng.normal(size=(1200, 1)), np.arange(1200) % 2
    logs = rng.normal(0, 0.4, (1200, 40)) + state * (np.arange(40) < 8)
    logs[:, 21] += logs[:, 20] * 2 * group
    if kind == "background":
        X = logs + 8
        X[group == 0, 0] = rng.normal(2, 0.4, 600)
    else:
        X = rng.poisson(
            8
            * np.exp(logs)
            * np.where(np.outer(1 - group, np.arange(40) == 0), 3e-4 if kind == "off" else 0.02, 1)
        )
    assert pairs(gnet.liquid_association_network(frame(X), group)) == {frozenset(("g20", "g21"))}


def test_three_groups_of_any_depth_give_nothing(rng):
    reported = 0
    for seed in range(20):
        X = gnet.simulate(30, 360, counts=5, seed=seed).X
        X = rng.binomial(X, np.repeat([1, 0.5, 0.15], 120)[:, None])
        reported += len(gnet.liquid_association_network(X, GROUPS, "spearman").edges) > 0
    assert reported <= 1


def test_the_top_rewired_regulator_is_seen_in_both_conditions(reference):
    folder = reference / "pbmc_interferon"
    X = gnet.read_matrix(folder)
    condition = gnet.read_samples(folder / "samples.tsv").condition[X.index]
    found = gnet.liquid_association_network(X, condition, "pearson", top_variable=200)
    seen = (X[found.rewiring.regulator].sparse.to_dense() > 0).groupby(condition).sum()
    assert len(seen.columns) and seen.min(axis=None) >= 10
