import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from support import correlated, noise

import gnet


@given(st.integers(0, 999), st.integers(1, 56), st.booleans())
def test_measures_agree_with_scikit_learn(seed, listed, directed):
    rng = np.random.default_rng(seed)
    every = pd.DataFrame(
        (itertools.permutations if directed else itertools.combinations)("abcdefgh", 2),
        columns=["source", "target"],
    )
    true = rng.permutation(len(every)) < 9
    score = rng.integers(1, 6, len(every)) * (rng.permutation(len(every)) < listed)
    found = gnet.evaluate(
        every.assign(score=score)[score > 0], every.assign(edge=true * 1), directed
    )
    assert (
        found[["TN", "FP", "FN", "TP"]].tolist()
        == metrics.confusion_matrix(true, score > 0).ravel().tolist()
    )
    for name, measure in {
        "ACC": metrics.accuracy_score,
        "F": metrics.f1_score,
        "MCC": metrics.matthews_corrcoef,
        "PPV": metrics.precision_score,
        "TPR": metrics.recall_score,
    }.items():
        assert found[name] == pytest.approx(measure(true, score > 0))
    assert found["AUPR"] == pytest.approx(metrics.average_precision_score(true, score))
    assert found["AUROC"] == pytest.approx(metrics.roc_auc_score(true, score))


def test_the_papers_hypergeometric_probability():
    every = list(itertools.combinations(range(10), 2))
    truth = [(*pair, int(i < 10)) for i, pair in enumerate(every)]
    found = gnet.evaluate(every[3:11], truth, directed=False)
    assert found["probability"] == pytest.approx(1.948475e-05)
    assert (found["FDR"], found["FPR"]) == (1 / 8, 1 / 35)


def test_direction_counts_only_when_both_sides_have_it():
    ranking = pd.DataFrame({"source": ["b", "b"], "target": ["a", "c"], "score": [2, 1]})
    truth = [("a", "b"), ("b", "c")]
    assert gnet.evaluate(ranking, truth)[["TP", "early_precision"]].tolist() == [1, 0.5]
    assert gnet.evaluate(ranking, truth, directed=False)["TP"] == 2
    with pytest.raises(gnet.InputError, match="letter case"):
        gnet.evaluate(ranking, [("A", "B")])


@pytest.mark.parametrize(
    "method",
    [
        gnet.pca_cmi,
        gnet.pc,
        gnet.dependency_network,
        gnet.association_network,
        lambda X: gnet.pc(X.iloc[:, :3]),
    ],
)
def test_bootstrap_tells_stable_edges_from_fragile_ones(rng, method):
    X = noise(rng, 60, 30)
    X["g1"] -= 2 * X.g0
    X.loc["s0", ["g2", "g0"]] = 3
    edges = gnet.bootstrap(method, X, 20).edges
    assert ({edges.source[0], edges.target[0]}, edges.weight[0], edges.sign[0]) == (
        {"g0", "g1"},
        1,
        -1,
    )
    assert (edges.weight[1:] < 0.8).all()


def test_bootstrap_passes_options_and_finds_nothing_in_noise(rng):
    assert (gnet.bootstrap(gnet.pca_cmi, noise(rng, 40, 300), 30).edges.weight < 0.5).all()
    X, batch = correlated(rng, 60, 5, 0), np.arange(60) % 2
    assert not len(
        gnet.bootstrap(gnet.pc, X + 5 * batch[:, None], 5, covariates=batch, alpha=1e-4).edges
    )
    assert len(gnet.bootstrap(gnet.association_network, X, 3, method="pearson", fdr=1).edges) == 10


def test_bootstrap_keeps_candidates_and_the_methods_notes(rng):
    X = noise(rng, 60, 5)
    y = (2 * X.g3 + rng.normal(size=60)).rename("y")
    found = gnet.bootstrap(gnet.dependency_network, X, 3, candidates=y, regulators=["g3", "typo"])
    assert found.edges[["source", "target"]].to_numpy().tolist() == [["g3", "y"]]
    assert "'typo'" in found.summary()


def test_a_truths_labels_count_whatever_their_column_is_called():
    truth = pd.DataFrame({"source": "a", "target": ["b", "c"], "db": "x", "true": ["1", "0"]})
    assert gnet.evaluate([("a", "b")], truth)[["TP", "FN", "TN"]].tolist() == [1, 0, 1]
