import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from support import noise

import gnet

REGULONS = pd.DataFrame(
    {"tf": list("AAAAAABBBBBC"), "target": range(12), "mor": [1, 1, -1, 1] * 3}
).astype({"target": object})


def test_activities_are_t_statistics_over_the_detected_genes(rng):
    X = rng.normal(size=(5, 30))
    X[:, 29] = 0
    with pytest.warns(gnet.LeftOutWarning, match="1 regulator"):
        found = gnet.activities(X, REGULONS)
    weights = np.zeros(29)
    weights[:6] = REGULONS.mor[:6]
    fits = [stats.linregress(weights, row[:29]) for row in X]
    assert found.columns.tolist() == ["A", "B"]
    np.testing.assert_allclose(found.A, [fit.slope / fit.stderr for fit in fits], rtol=1e-5)


def test_counts_are_normalised_alike_dense_or_streamed(rng):
    X = rng.poisson(rng.lognormal(0, 0.5, (4500, 1)) * rng.lognormal(0, 1, 40)).astype(float)
    expected = gnet.activities(np.log1p(X / X.sum(axis=1, keepdims=True) * 1e4), REGULONS)
    for kind in (np.array, sparse.csr_array, sparse.csr_matrix, sparse.csc_array):
        given = kind(X)
        pd.testing.assert_frame_equal(gnet.activities(given, REGULONS), expected, atol=1e-5)
        assert given.sum() == X.sum()


def test_learned_regulons_give_the_same_activities_from_a_gmt_file(tmp_path):
    data = gnet.simulate(100, 200)
    learned = gnet.dependency_network(data.X, data.regulators)
    regulons = learned.regulons()
    assert regulons.columns.tolist() == ["source", "target", "weight"]
    both = regulons.merge(data.truth, on=["source", "target"])
    assert (np.sign(both.weight) == both.sign).mean() > 0.98
    gnet.Network.from_edges(regulons).write(tmp_path / "regulons.gmt")
    found = gnet.activities(data.X, tmp_path / "regulons.gmt")
    assert found.corrwith(gnet.activities(data.X, learned)).min() > 0.98
    hub = regulons.source.mode()[0]
    assert found[hub].corr(data.X[hub]) > 0.7


def test_regulons_that_do_not_fit_the_data_are_refused(rng):
    X = noise(rng, 10, 30)
    with pytest.raises(gnet.InputError, match="letter case"):
        gnet.activities(X, [("A", "G1")])
    with pytest.raises(gnet.InputError, match="min_targets"):
        gnet.activities(X, [("A", "g1")])


def test_interferon_shows_in_its_regulators(reference):
    folder = reference / "pbmc_interferon"
    found = gnet.activities(gnet.read_matrix(folder), folder / "dorothea.csv")
    treated = gnet.read_samples(folder / "samples.tsv").condition != "control"
    best = found.corrwith(treated, method="spearman").nlargest(5).index
    assert len(best.intersection(["STAT1", "STAT2", "IRF1", "IRF9"])) >= 3
