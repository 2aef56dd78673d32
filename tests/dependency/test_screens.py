"""Screens with controls."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from support import noise

import gnet
from benchmarks.designs import crispr
from gnet.dependency import problem

DATA = gnet.simulate(40, 3000, guides=10, counts=3, efficiency=0.6)
GUIDES = DATA.samples.knockout


def screened(X=DATA.X, guides=GUIDES, **options):
    return gnet.dependency_network(X, knockouts=guides, controls="control", **options)


def directed(learned):
    edges = learned.network().edges
    return edges[edges.directed]


def test_effects_are_least_squares_with_several_guides_and_batches(rng):
    X, held = noise(rng, 400, 6), rng.random((400, 3)) < 0.3
    batch = pd.Series(np.where(held[:, 0] | (rng.random(400) < 0.3), "u", "v"), X.index)
    X["g4"] += 2 * (batch == "u") - held[:, 1]
    guides = [";".join(np.array(["g0", "absent", "g2"])[row]) or "control" for row in held]
    learned = screened(X, guides, covariates=batch)
    found = learned.effects.set_index(["target", "source"]).loc["g4"].loc[["g0", "absent", "g2"]]
    ols = sm.OLS(X.g4, np.column_stack([held, batch == "u", np.ones(400)]) * 1.0).fit()
    np.testing.assert_allclose(found.change, ols.params[:3], atol=1e-5)
    expected = stats.norm.isf(ols.pvalues[:3] / 2)
    np.testing.assert_allclose(abs(found.z), expected, rtol=0.12)
    assert directed(learned)[["source", "target", "sign"]].values.tolist() == [["absent", "g4", 1]]
    assert learned.ranking(1).source[0] == "absent"


def test_direct_targets_are_found_and_outrank_correlations(tmp_path):
    screened().save(tmp_path / "screen.gnet")
    learned = gnet.load(tmp_path / "screen.gnet")
    edges, truth = directed(learned), DATA.truth[DATA.truth.source.isin(GUIDES)]
    assert len(truth.merge(edges)) > 0.85 * len(truth)
    assert (learned.ranking(len(edges)).iloc[:, :2] == edges.iloc[:, :2]).all(axis=None)
    assert not learned.ranking().duplicated(["source", "target"]).any()
    own = learned.effects.query("source == target")
    assert own.q_value.isna().all() and own.change.between(-2, -0.7).all()


def test_numbered_guides_and_a_column_give_the_same(rng):
    labels = GUIDES + rng.choice(["_1", "_2"], 3000)
    expected = screened().effects
    pd.testing.assert_frame_equal(screened(DATA.X, labels).effects, expected)
    pd.testing.assert_frame_equal(screened(DATA.X.assign(guide=GUIDES), "guide").effects, expected)


def test_a_large_screen_tests_every_cell(monkeypatch):
    monkeypatch.setattr(problem, "SCREEN_CELLS", 500)
    monkeypatch.setattr(problem, "SCREEN_VALUES", 0)
    with pytest.warns(gnet.LimitWarning, match="all 3,000 cells"):
        learned = screened()
    assert learned.roles.screen.cells.sum() == (GUIDES != "control").sum()


@pytest.mark.parametrize(("cells", "mean"), [(24, 100), (2000, 0.05), (600, 1)])
def test_idle_guides_give_no_directed_edge(rng, cells, mean):
    reported, guides = 0, np.array(["control", *"abcde"])[np.arange(cells) % 6]
    for _ in range(20):  # one guide's cells are a third as deep
        depth = rng.lognormal(0, 0.5, cells) / np.where(guides == "a", 3, 1)
        X = rng.poisson(
            mean * np.outer(depth, rng.lognormal(0, 1, 40)) * rng.gamma(2, 0.5, (cells, 40))
        )
        reported += len(directed(screened(X, guides, sweeps=16))) > 0
    assert reported <= 1


def test_tp53_represses_mki67(reference):
    X, guides = crispr()
    learned = gnet.dependency_network(X, knockouts=guides, controls="NonTargeting")
    for table in (directed(learned), learned.ranking()):
        assert table.iloc[0][["source", "target", "sign"]].tolist() == ["TP53", "MKI67", -1]


def test_what_cannot_be_tested_is_said():
    with pytest.raises(gnet.InputError, match="Choose from 'control'"):
        gnet.rank_edges(DATA.X, knockouts=GUIDES, controls="NT")
    with pytest.raises(gnet.InputError, match="needs knockouts"):
        gnet.rank_edges(DATA.X, controls="control")
    alone = GUIDES[GUIDES != "control"].iloc[0]
    with pytest.warns(gnet.LeftOutWarning, match=f"'{alone}' cannot be told"):
        learned = screened(covariates=(alone == GUIDES).rename("batch"))
    assert alone not in set(directed(learned).source)
