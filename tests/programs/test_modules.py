import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score
from support import noise

import gnet
from benchmarks import nulls
from benchmarks.programs import planted


def test_planted_modules_are_found_whatever_the_column_order(rng):
    X, labels = planted(rng, 100, [15, 40, 120], 300)
    X = pd.DataFrame(X).add_prefix("g")
    found = gnet.modules(X)
    assert adjusted_rand_score(labels, found.membership) > 0.95
    assert (found.membership[labels == 0] == 0).mean() > 0.97
    again = gnet.modules(X.iloc[:, ::-1], threads=1)
    pd.testing.assert_series_equal(again.membership[X.columns], found.membership)
    members = X.loc[:, found.membership == 1]
    component = np.linalg.svd(stats.zscore(members), full_matrices=False)[0][:, 0]
    assert abs(np.corrcoef(component, found.eigengenes[1])[0, 1]) > 0.999
    r = members.corrwith(found.eigengenes[1])
    np.testing.assert_allclose(found.correlation[r.index], r, atol=1e-3)
    assert found.hubs.gene[0] == r.abs().idxmax()


@pytest.mark.parametrize("case", nulls.NETWORKS)
def test_noise_has_no_modules(case):
    X, options = nulls.NETWORKS[case](np.random.default_rng(3))
    found = gnet.modules(X, min_size=5, **options)
    assert not found.membership.any()
    assert "No group" in found.summary()


def test_traits_agree_with_scipy_and_may_have_gaps(rng):
    X = planted(rng, 90, [30, 20], 50)[0]
    traits = pd.DataFrame({"dose": X[:, 0], "site": list("abc") * 30, "ill": X[:, 40] > 0})
    traits.loc[:9, "dose"] = np.nan
    found = gnet.modules(X, traits)
    table, first = found.traits.set_index(["module", "trait"]), found.eigengenes[1]
    assert len(first) == 90
    expected = stats.spearmanr(first[10:], traits.dose[10:])
    assert table.loc[1, "dose"].tolist()[:2] == pytest.approx(list(expected))
    kruskal = stats.kruskal(*(first[start::3] for start in range(3)))
    assert table.p_value[1, "site"] == pytest.approx(kruskal.pvalue)
    np.testing.assert_allclose(table.q_value, stats.false_discovery_control(table.p_value))
    with pytest.raises(gnet.InputError, match="constant"):
        gnet.modules(X, np.ones(90))


def test_modules_and_hubs_become_node_columns(rng, tmp_path):
    X = noise(rng, 100, 40)
    X.iloc[:, 1:20] += X[["g0"]].to_numpy()
    network = gnet.dependency_network(X).network()
    network.annotate(gnet.modules(X)).annotate(network.hubs(1)).write(tmp_path / "n.cx2")
    nodes = gnet.read_network(tmp_path / "n.cx2").nodes
    assert nodes.module.to_dict() == dict.fromkeys(X.columns[:20], 1)
    assert nodes.hub_edges.dropna().to_dict() == {"g0": network.nodes.degree["g0"]}
