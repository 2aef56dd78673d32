import numpy as np
import pandas as pd
import pytest
from sklearn.kernel_ridge import KernelRidge
from support import noise

import gnet
from benchmarks import programs, real_rankings
from gnet.dependency.ranking import known


def study(rng, regulators=8):
    """Unmeasured regulators with 40 targets each, a fifth of them repressed."""
    X, sign = noise(rng, 100, 400), np.tile([1, 1, 1, 1, -1], 64)
    X.iloc[:, :320] += rng.normal(size=(100, 8)).repeat(40, axis=1) * sign
    truth = pd.DataFrame({"source": np.repeat(list("ABCDEFGH"), 40), "target": X.columns[:320]})
    return X, truth.assign(sign=sign).head(40 * regulators)


def test_unmeasured_regulators_gain_their_other_targets_with_signs(rng):
    X, truth = study(rng)
    learned = gnet.dependency_network(X, X.columns[-5:], known_edges=truth[::2])
    edges = learned.network().edges
    assert edges.known.sum() == 160
    new = edges[edges.evidence == "regulon"]
    right = new.merge(truth[1::2], on=["source", "target", "sign"])
    assert len(right) >= max(140, 0.93 * len(new))
    assert "held-out AUPR" in learned.summary()
    assert set(truth.source) <= set(learned.regulons().source)
    alone = gnet.rank_edges(X.iloc[:, ::-1], X.columns[-5:], known_edges=truth[::2][::-1])
    pd.testing.assert_frame_equal(alone, learned.ranking())


def test_one_regulon_is_enough(rng):
    X, truth = study(rng, 1)
    ranking = gnet.rank_edges(X, X.columns[-5:], known_edges=truth[::2])
    assert set(ranking.target.head(40)) == set(truth.target)


def test_a_shuffled_table_changes_nothing_and_is_called_so(rng):
    X, truth = study(rng)
    shuffled = truth.assign(target=rng.permutation(truth.target))
    with pytest.warns(gnet.ReliabilityWarning, match="no information"):
        learned = gnet.dependency_network(X, X.columns[::20], known_edges=shuffled)
    assert "no information" in learned.summary()
    expected = gnet.rank_edges(X, X.columns[::20])
    pd.testing.assert_frame_equal(learned.ranking().drop(columns="known"), expected)
    assert set(learned.network().edges.evidence) <= {"expression"}


def test_held_out_resemblance_is_kernel_ridge_without_the_gene(rng):
    rows, listed = rng.normal(size=(30, 6)), rng.random((20, 3)) < 0.3
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    found, sizes = known.resemblance(rows, np.arange(20), listed), listed.mean(axis=0)
    for gene, seen in ((0, slice(1, 20)), (25, slice(0, 20))):
        model = KernelRidge(known.PENALTY, kernel="precomputed")
        model.fit(known.kernel(rows[seen], rows[seen]), listed[seen] - sizes)
        expected = sizes + model.predict(known.kernel(rows[[gene]], rows[seen]))[0]
        np.testing.assert_allclose(found[gene], expected, atol=1e-5)


def test_specificity_is_a_z_score_on_noise(rng):
    rows = rng.normal(size=(150, 20))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    z = [known.specificity(rows, np.eye(10, dtype=bool)[rng.integers(10, size=150)]) for _ in rows]
    assert abs(np.mean(z)) < 0.3
    assert 0.7 < np.std(z) < 1.3


def test_real_regulons_beat_their_sizes(reference):
    data = real_rankings.real("saureus")
    given, hidden = programs.halves(data)
    assert hidden.precision(gnet.rank_edges(data.X, data.regulators, known_edges=given)) > 0.7
