from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import noise, standard

import gnet
from gnet.dependency import factors, features
from gnet.inputs import prepare, scaling


def aupr(X, truth, **options):
    return gnet.evaluate(gnet.dependency_network(X, **options).ranking(), truth)["AUPR"]


def test_dream4_multifactorial(reference):
    files = [reference / "dream4" / f"multifactorial_{i}" for i in (1, 2, 3)]
    found = [aupr(gnet.read_matrix(f"{f}.tsv", "columns"), f"{f}_truth.tsv") for f in files]
    assert np.mean(found) >= 0.28


def test_a_stray_negative_value_costs_nothing(reference):
    X = gnet.read_matrix(reference / "dream4" / "multifactorial_1.tsv", "columns")
    truth = reference / "dream4" / "multifactorial_1_truth.tsv"
    before = aupr(X, truth)
    X.iloc[0, 0] = -0.001
    assert aupr(X, truth) == pytest.approx(before, abs=0.02)


def test_abundances_are_logged_despite_a_stray_negative_value():
    data = gnet.simulate(60, 100, seed=8)
    X = np.exp(data.X) / 40
    before = aupr(X, data.truth)
    assert before > 0.8 * aupr(data.X, data.truth)
    X.iloc[0, 0] = -0.001
    assert aupr(X, data.truth) == pytest.approx(before, abs=0.03)


def test_shared_gaps_in_shallow_counts_do_not_lead_the_ranking(rng):
    X = rng.poisson(rng.lognormal(0, 0.5, (300, 1)) * np.full(60, 2)).astype(float)
    X[:140, :20] = np.nan
    top = gnet.dependency_network(X).ranking(100)
    assert ((top.source < 20) & (top.target < 20)).mean() < 0.25  # chance is 0.11


def test_the_names_of_a_categorys_levels_do_not_matter(rng):
    codes, X = rng.integers(3, size=150), noise(rng, 150, 10)
    X["g0"] += np.array([0, 2, -2])[codes]
    first, second = (
        gnet.dependency_network(X.assign(kind=np.array(list(names))[codes])).ranking(2)
        for names in ("abc", "cba")
    )
    pd.testing.assert_frame_equal(first, second, atol=1e-4)
    assert {*first.source} == {"g0", "kind"}
    assert first.sign.tolist() == [1, 1]


def test_real_arrays(reference):
    X = gnet.read_matrix(reference / "ecoli_tf" / "expression.csv.gz", "rows")
    assert aupr(X, reference / "ecoli_tf" / "truth.tsv") >= 0.060


@pytest.mark.parametrize(
    ("files", "least"),
    [
        (
            [
                (f"dream3/{n}_100_knockouts.tsv", f"dream3/{n}_100_truth.tsv")
                for n in ("ecoli1", "yeast1")
            ],
            0.66,
        ),
        ([(f"dream4/knockouts_{i}.tsv", f"dream4/knockouts_{i}_truth.tsv") for i in (1, 2)], 0.52),
    ],
)
def test_knockouts(reference, files, least):
    found = []
    for data, truth in files:
        X = gnet.read_matrix(reference / data, "columns")
        found.append(
            aupr(X, reference / truth, knockouts=dict(zip(X.index[-100:], X, strict=True)))
        )
    assert np.mean(found) >= least


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"regulation": "nonmonotone"},
        {"counts": 300},
        {"batches": 3},
        {"regulation": "saturating", "samples": 2000},
    ],
)
def test_simulations_beat_correlation(options):
    data = gnet.simulate(**{"genes": 50, "samples": 200, "seed": 1234} | options)
    values = (
        np.log1p(data.X.div(data.X.sum(axis=1), axis=0) * 1e4) if "counts" in options else data.X
    )
    correlation = (
        values.corr().abs().stack().rename_axis(["source", "target"]).reset_index(name="score")
    )
    assert aupr(data.X, data.truth) > 1.5 * gnet.evaluate(correlation, data.truth)["AUPR"]


def confounded(rng, samples, genes):
    data = gnet.simulate(genes, samples, seed=77)
    hidden = rng.normal(size=(samples, 6)) @ rng.normal(size=(6, genes))
    return data.X / data.X.std() + hidden / 2, data.truth


@pytest.mark.parametrize("shape", [(60, 150), (300, 80)])
def test_trimming_caps_the_singular_values(rng, shape):
    design = prepare.design_of(confounded(rng, *shape)[0], None, prepare.Preparation())
    axes, kept = factors.dominant(design.columns)
    left, strengths, right = np.linalg.svd(design.matrix, full_matrices=False)
    expected = left * np.minimum(strengths, kept[0] * strengths[0]) @ right
    assert 6 <= len(axes) <= 12
    np.testing.assert_allclose(
        factors.trimmed(design.columns, axes, kept).matrix, standard(expected.T).T, atol=1e-9
    )


def test_hidden_factors_do_not_bury_the_edges_dense_or_streamed(rng, monkeypatch):
    X, truth = confounded(rng, 300, 80)
    assert aupr(X, truth) > 0.5
    options = {"regulators": range(30), "covariates": rng.normal(size=300)}
    monkeypatch.setattr(features, "STREAMED_ABOVE", 0)
    dense = gnet.dependency_network(X.to_numpy(), **options).ranking(50)
    monkeypatch.setattr(scaling, "STREAMED_ABOVE", 0)
    streamed = gnet.dependency_network(sparse.csr_array(X), **options).ranking(50)
    pd.testing.assert_frame_equal(streamed, dense, atol=1e-4)


def test_shallow_counts_rank_alike_in_any_container_and_rare_genes_stay_down(rng, monkeypatch):
    data = gnet.simulate(60, 1000, counts=0.5, seed=78)
    rare = rng.poisson(0.002, (1000, 200))
    X = np.hstack([data.X, rare])
    monkeypatch.setattr(features, "STREAMED_ABOVE", 0)
    learned = gnet.dependency_network(X)
    ranking = learned.ranking(30)
    assert (ranking[["source", "target"]].max(axis=1) < 60).mean() >= 0.9
    truth = data.truth[["source", "target"]].map(data.X.columns.get_loc)
    found, blurred = (
        gnet.evaluate(network.ranking(), truth)["AUPR"]
        for network in (learned, replace(learned, counts=None))
    )
    assert found > blurred
    monkeypatch.setattr(scaling, "STREAMED_ABOVE", 0)
    streamed = gnet.dependency_network(sparse.csr_array(X)).ranking(30)
    pd.testing.assert_frame_equal(streamed, ranking, atol=1e-4)


def test_a_simulation_has_what_it_says():
    data = gnet.simulate(200, 500, knockouts=True, seed=5)
    assert data.X.shape == (700, 200)
    assert set(data.truth.source) <= set(data.regulators)
    assert data.truth.source.value_counts().max() > 20
    assert all(data.X.loc[sample, gene] == -4 for sample, gene in data.knockouts.items())
    only = data.truth[~data.truth.target.duplicated(keep=False)]
    assert all(np.sign(data.X[a].corr(data.X[b])) == sign for a, b, sign in only.to_numpy())
    pd.testing.assert_frame_equal(gnet.simulate(200, 500, knockouts=True, seed=5).X, data.X)
