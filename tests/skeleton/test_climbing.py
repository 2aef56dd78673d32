import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import mutual_info_score
from support import correlated, gaussian_network, noise, pairs

import gnet


def plain_mit(X, arcs, alpha):
    total = 0
    for child in {child for _, child in arcs}:
        parents = [a for a, b in arcs if b == child]
        total += 2 * len(X) * mutual_info_score(X[child], X.groupby(parents).ngroup())
        cells = X[child].nunique() - 1.0
        for levels in sorted(X[parents].nunique(), reverse=True):
            total -= stats.chi2.ppf(alpha, cells * (levels - 1))
            cells *= levels
    return total


def test_discretize_agrees_with_numpy_and_pandas(rng):
    X = noise(rng, 100, 3)
    for gene in X:
        edges = np.histogram_bin_edges(X[gene], 7)[1:-1]
        assert (gnet.discretize(X, 7)[gene] == np.digitize(X[gene], edges)).all()
        assert (gnet.discretize(X, 5, "frequency")[gene] == pd.qcut(X[gene], 5, labels=False)).all()
    tied = pd.DataFrame({"a": [0.0] * 7 + [1, 2, np.nan], "flat": 3.0})
    found = gnet.discretize(tied, 3, "frequency")
    assert found.a[:7].nunique() == found.flat.nunique() == 1
    assert found.a.isna().tolist() == tied.a.isna().tolist()


@pytest.mark.parametrize("parents", [1, 2, 6])
def test_mit_agrees_with_a_plain_version(rng, parents):
    X = gnet.discretize(correlated(rng, 150, 8), 6)
    X["g1"] //= 3
    arcs = [(f"g{j}", "g0") for j in range(1, parents + 1)] + [("g7", "g1")]
    assert gnet.mit_score(X, arcs, 0.99) == pytest.approx(plain_mit(X, arcs, 0.99), rel=1e-8)


def test_five_hundred_parents_do_not_overflow(rng):
    X = gnet.discretize(noise(rng, 100, 501))
    scores = [gnet.mit_score(X, [(f"g{j}", "g500") for j in range(k)]) for k in (100, 499, 500)]
    assert 0 > scores[0] > scores[1] > scores[2] > -np.inf


def test_hill_climbing_ends_where_no_move_helps(rng):
    X = gnet.discretize(gaussian_network(rng, 600, 6)[0], 3, "frequency")
    found = gnet.hill_climb(X, 0.99)
    arcs = set(zip(found.edges.source, found.edges.target, strict=True))
    best = plain_mit(X, arcs, 0.99)
    assert best >= gnet.hill_climb(X, 0.99, restarts=0).parameters["score"] - 1e-6
    for arc in itertools.permutations(X, 2):
        moved = (arcs ^ {arc}) - {arc[::-1]}
        if nx.is_directed_acyclic_graph(nx.DiGraph(list(moved))):
            assert plain_mit(X, moved, 0.99) <= best + 1e-6


def test_hill_climbing_finds_a_chain(rng):
    X = gnet.discretize(correlated(rng, 500, 30, 0.7), 3, "frequency")
    assert pairs(gnet.hill_climb(X)) == {frozenset((f"g{j}", f"g{j + 1}")) for j in range(29)}


def test_cycles_and_continuous_data_are_refused(rng):
    with pytest.raises(gnet.InputError, match="discretize"):
        gnet.hill_climb(noise(rng, 30, 3))
    with pytest.raises(gnet.InputError, match="cycle"):
        gnet.mit_score(gnet.discretize(noise(rng, 30, 3)), [("g0", "g1"), ("g1", "g0")])
