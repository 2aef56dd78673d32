import itertools
from math import e, log, pi, sqrt

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import correlated, gaussian_network, noise, pairs

import gnet

METHODS = [gnet.pca_cmi, gnet.ipca_cmi, gnet.pc]
PUBLISHED = [
    ("dream3/yeast1_10_knockouts.tsv", "dream3/yeast1_10_truth.tsv", 0.05, [(9, 1), (7, 1)]),
    (
        "dream3/yeast1_50_knockouts.tsv",
        "dream3/yeast1_50_truth.tsv",
        0.1,
        [(36, 54), (24, 23), (22, 21)],
    ),
    (
        "dream3/yeast1_100_knockouts.tsv",
        "dream3/yeast1_100_truth.tsv",
        0.1,
        [(70, 58), (49, 25), (46, 25)],
    ),
    ("sos/expression.tsv", "sos/truth.tsv", 0.01, [(18, 4), (18, 4)]),
]


def determinant_cmi(X, a, b, given):
    def log_det(names):
        return np.linalg.slogdet(np.atleast_2d(np.cov(X[names].T)))[1] if names else 0

    return (
        log_det([a, *given]) + log_det([b, *given]) - log_det([*given]) - log_det([a, b, *given])
    ) / 2


@pytest.mark.parametrize("given", [[], ["g1"], ["g1", "g3", "g4"]])
def test_cmi_agrees_with_the_determinant_formula(rng, given):
    X = 3 * correlated(rng, 30, 5)
    assert gnet.cmi(X, "g0", "g2", given) == pytest.approx(determinant_cmi(X, "g0", "g2", given))


@pytest.mark.parametrize(("data", "truth", "threshold", "cells"), PUBLISHED)
def test_pca_cmi_gives_the_published_table(reference, data, truth, threshold, cells):
    X = gnet.read_matrix(reference / data, "columns").drop("wt", errors="ignore")
    for order, cell in enumerate(cells):
        found = gnet.pca_cmi(X, threshold, max_order=order, stable=False)
        assert tuple(gnet.evaluate(found, reference / truth)[["TP", "FP"]]) == cell
    assert found.orders.edges.tolist() == [sum(cell) for cell in cells]


def test_pc_gives_pcalgs_skeleton_of_golub():
    expected = gnet.read_network(gnet.datasets.golub_folder() / "pcalg_skeleton_first300.tsv")
    assert pairs(gnet.pc(gnet.datasets.golub().X.iloc[:, :300], 0.01)) == pairs(expected)


def test_pc_gives_pcalgs_skeleton_of_leukaemia(reference, leukaemia):
    expected = gnet.read_network(reference / "all_leukemia/pcalg_skeleton_first1000.tsv")
    assert pairs(gnet.pc(leukaemia.iloc[:, :1000], 0.01)) == pairs(expected)


def dependent(X, a, b, given, test):
    n, k, cmi = len(X), len(given), determinant_cmi(X, a, b, given)
    r = sqrt(1 - np.exp(-2 * cmi))
    if test == "t":
        return 2 * stats.t.sf(r * sqrt((n - 2 - k) / (1 - r * r)), n - 2 - k) < 0.05 / 45
    if test == "entropy":
        r = (
            cmi
            / sum(
                (k + 1) * log(2 * pi * e) + log(np.linalg.det(X[[v, *given]].corr()))
                for v in (a, b)
            )
            * 2
        )
    return (
        cmi >= 0.03
        if test == "threshold"
        else sqrt(n - k - 3) * np.arctanh(r) > stats.norm.isf(0.25)
    )


@pytest.mark.parametrize("test", ["t", "fisher", "entropy", "threshold"])
@pytest.mark.parametrize("method", [gnet.pca_cmi, gnet.pc])
def test_each_rule_and_test_agrees_with_a_plain_search(rng, method, test):
    X = gaussian_network(rng, 90, 10)[0]
    X += rng.normal(size=(90, 1))
    graph = nx.Graph(
        (a, b) for a, b in itertools.combinations(X, 2) if dependent(X, a, b, [], test)
    )
    for order in (1, 2, 3):
        frozen = graph.copy()
        for a, b in frozen.edges:
            pools = [set(frozen[a]) - {b}, set(frozen[b]) - {a}]
            pools = pools if method is gnet.pc else [pools[0] & pools[1]]
            found = [
                dependent(X, a, b, z, test)
                for pool in pools
                for z in itertools.combinations(pool, order)
            ]
            if found and not (all if method is gnet.pc else any)(found):
                graph.remove_edge(a, b)
    level = {"t": {}, "threshold": {"threshold": 0.03}}.get(test, {"alpha": 0.5})
    assert pairs(method(X, max_order=3, test=test, **level)) == set(map(frozenset, graph.edges))


@pytest.mark.parametrize("seed", range(8))
def test_pc_gives_the_equivalence_class(seed):
    rng = np.random.default_rng(seed)
    arcs = [pair for pair in itertools.combinations(range(6), 2) if rng.random() < 0.45]
    X = pd.DataFrame(stats.ortho_group.rvs(200, random_state=rng)[:, :6])
    X = pd.DataFrame(np.linalg.qr(X - X.mean())[0])  # exactly uncorrelated, so tests cannot err
    for a, b in sorted(arcs, key=lambda arc: arc[1]):
        X[b] += rng.uniform(0.5, 1) * X[a]

    def colliders(graph):
        parents = (
            (c, *pair) for c in graph for pair in itertools.combinations(sorted(graph.pred[c]), 2)
        )
        return {(c, a, b) for c, a, b in parents if (a, b) not in arcs}

    options = (nx.DiGraph(list(o)) for o in itertools.product(*[[arc, arc[::-1]] for arc in arcs]))
    same = [
        set(g.edges)
        for g in options
        if nx.is_directed_acyclic_graph(g) and colliders(g) == colliders(nx.DiGraph(arcs))
    ]
    found = gnet.pc(X, threshold=1e-9, max_order=4)
    arrows = found.edges[found.edges.directed]
    assert pairs(found) == set(map(frozenset, arcs))
    assert set(zip(arrows.source, arrows.target, strict=True)) == set.intersection(*same)


def test_ipca_cmi_orients_acyclically_and_counts_runs():
    X = gnet.simulate(50, 50, seed=2).X
    found = gnet.ipca_cmi(X, 0.1, max_order=1, runs=20)
    edges = found.edges
    assert not edges.directed.any()
    assert nx.is_directed_acyclic_graph(
        nx.DiGraph(
            (a, b)[:: 1 if way == "forward" else -1]
            for a, b, way in edges[["source", "target", "orientation"]].to_numpy()
        )
    )
    assert 0 < edges.weight.min() < edges.weight.max() == 1
    assert edges.weight.sum() == pytest.approx(found.orders.edges[1])


def test_ipca_cmi_nears_the_published_f_score(reference):
    X = gnet.read_matrix(reference / PUBLISHED[1][0], "columns").drop("wt")
    edges = gnet.ipca_cmi(X, 0.1, max_order=1, runs=20).edges
    true = pairs(
        gnet.Network.from_edges(
            gnet.read_network(reference / PUBLISHED[1][1]).edges.query("weight > 0")
        )
    )
    hits = edges.weight[
        [frozenset(pair) in true for pair in edges[["source", "target"]].to_numpy()]
    ].sum()
    assert 2 * hits / (edges.weight.sum() + len(true)) == pytest.approx(0.426, abs=0.03)


@pytest.mark.parametrize("shape", [(6, 2000), (10, 10), (200, 2000)])
def test_noise_has_no_edges(rng, shape):
    for method in [*METHODS, lambda X: gnet.hill_climb(gnet.discretize(X))]:
        found = [method(noise(rng, *shape)) for _ in range(3)]
        assert np.mean([len(network.edges) for network in found]) <= 1
        assert any(f"with {shape[0]} samples" in network.summary() for network in found)


@pytest.mark.parametrize("method", METHODS)
def test_singular_data_work_and_are_reported(rng, method):
    X = correlated(rng, 100, 6, 0.8)
    found = method(X.assign(copy=X.g0, flat=1.0, total=X.g3 + X.g4))
    assert np.isfinite(found.edges.weight).all()
    assert {frozenset(("g0", "copy")), frozenset(("g0", "g1"))} <= pairs(found)
    assert all(word in found.summary() for word in ("constant", "duplicate", "collinear"))


@pytest.mark.parametrize("method", METHODS)
def test_forbidden_edges_are_never_tested_and_required_ones_stay(rng, method):
    X = correlated(rng, 300, 6, 0.7)
    X["g5"] *= -1
    found = method(X, forbidden=[("g1", "g0")], required=[("g0", "g5")])
    assert frozenset(("g0", "g1")) not in pairs(found)
    assert frozenset(("g0", "g5")) in pairs(found)
    assert found.orders.tests[0] == 14
    signs = found.edges.set_index(found.edges[["source", "target"]].apply(frozenset, axis=1)).sign
    assert signs[frozenset(("g4", "g5"))] == -1


def test_a_costly_order_is_refused_before_it_starts(rng):
    X = noise(rng, 2000, 150) + rng.normal(size=(2000, 1))
    with pytest.raises(gnet.InputError, match=r"could need .* max_order=\d"):
        gnet.pc(X, 0.5, max_order=6, max_tests=1e7)
    assert "stopped after order" in gnet.pc(X, 0.5, max_order=None, max_tests=1e7).summary()
