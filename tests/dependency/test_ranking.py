from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge
from support import noise, standard

import gnet
from benchmarks import peers, real_rankings
from gnet.columns import layout
from gnet.columns.protocol import DenseColumns
from gnet.dependency.ranking import balance, dense, features, scores, trimming
from gnet.inputs import prepare, scaling
from gnet.running.batches import Execution


def aupr(X, truth, **options):
    return gnet.evaluate(gnet.rank_edges(X, **options), truth)["AUPR"]


def test_dream4_multifactorial(reference):
    files = [reference / "dream4" / f"multifactorial_{i}" for i in (1, 2, 3)]
    found = [aupr(gnet.read_matrix(f"{f}.tsv", "columns"), f"{f}_truth.tsv") for f in files]
    assert np.mean(found) >= 0.29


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


@pytest.mark.parametrize("name", ["ecoli", "saureus", "hepatocytes", "blood"])
def test_real_data_beat_correlation(reference, name):
    data = real_rankings.real(name)
    plain = data.lift(peers.correlation(data.X, data.regulators))
    assert data.lift(data.ranked()) > plain


def modules(rng, samples=120):
    """Each regulator's RNA says little about its activity, which its 20 targets follow."""
    activity = rng.normal(size=(samples, 15))
    X = noise(rng, samples, 315) * np.repeat([1.5, 1], [15, 300])
    X += np.hstack([activity, activity.repeat(20, axis=1)])
    return X, [(f"g{t // 20}", f"g{15 + t}") for t in range(300)]


def test_the_data_say_how_dense_they_are(rng):
    X, truth = modules(rng)
    ranking = gnet.rank_edges(X, X.columns[:15])
    assert ranking.attrs["dense_share"] > 0.7
    plain = gnet.evaluate(peers.correlation(X, X.columns[:15]), truth)["AUPR"]
    assert gnet.evaluate(ranking, truth)["AUPR"] > plain
    assert gnet.rank_edges(gnet.simulate(100, 300).X).attrs["dense_share"] < 0.1
    pd.testing.assert_frame_equal(gnet.dependency_network(X, X.columns[:15]).ranking(), ranking)


def test_prior_odds_count_in_a_dense_ranking(rng):
    X = modules(rng)[0]
    odds = pd.DataFrame({"source": "g0", "target": ["g15", "g16"], "weight": [0, 100]})
    ranking = gnet.rank_edges(X, X.columns[:15], prior_edges=odds)
    assert ranking.loc[0, ["source", "target"]].tolist() == ["g0", "g16"]
    assert not len(ranking.query("source == 'g0' and target == 'g15'"))


@pytest.mark.parametrize("shape", [(40, 90), (90, 40)])
def test_flattened_rows_are_those_of_the_ridge_hat_matrix(rng, shape):
    columns = DenseColumns.of(rng.normal(size=shape))
    products = columns.matrix @ columns.matrix.T
    penalty = np.linalg.eigvalsh(products)[::-1][min(shape[0], shape[1] - 1) // 4 - 1]
    hat = np.linalg.solve(products + penalty * np.eye(shape[0]), products)
    hat /= np.linalg.norm(hat, axis=1, keepdims=True)
    rows = dense.flattened(columns, Execution())
    np.testing.assert_allclose(rows @ rows.T, hat @ hat.T, atol=1e-4)


def test_dense_errors_are_those_of_ridge_regression(rng):
    train, test = standard(rng.normal(size=(20, 30))).T, rng.normal(size=(30, 5))
    ridge = Ridge(30 * balance.PENALTIES[6], fit_intercept=False).fit(train[1:].T, train[0])
    found = balance.dense_errors(train, test, np.array([0]))[6, 0]
    np.testing.assert_allclose(found, test[0] - ridge.predict(test[1:].T))


def test_size_changes_only_how_many_pairs_are_kept(rng, monkeypatch):
    X = modules(rng)[0]
    X = np.exp(X.assign(g20=X.g0**2 / 3) / 2)
    whole = gnet.rank_edges(X, X.columns[:15], top=200)
    monkeypatch.setattr(layout, "BLOCK_VALUES", 1000)
    monkeypatch.setattr(scores, "KEPT_PAIRS", 0)
    monkeypatch.setattr(scores, "LEAST_KEPT", 8)
    monkeypatch.setattr(scaling, "STREAMED_ABOVE", 0)
    streamed = gnet.rank_edges(X.astype(pd.SparseDtype(float, 0)), X.columns[:15])
    assert len(streamed) == 8 * 315
    pd.testing.assert_frame_equal(streamed.head(200), whole, atol=1e-4)


def test_curves_are_screened_on_some_samples_and_made_on_all(rng, monkeypatch):
    values = rng.normal(size=(6, 900))
    values[5] += values[2] ** 2
    monkeypatch.setattr(features, "SCREENED_SAMPLES", 300)
    curved, gene_of = features.with_curves(
        DenseColumns.of(values), np.arange(5), np.arange(6), 1, Execution()
    )
    assert len(gene_of) <= 8
    bump = 6 + gene_of[6:].tolist().index(2)
    assert np.corrcoef(curved.matrix[bump], values[2] ** 2)[0, 1] > 0.8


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
    axes, kept = trimming.dominant(design.columns)
    left, strengths, right = np.linalg.svd(design.matrix, full_matrices=False)
    expected = left * np.minimum(strengths, kept[0] * strengths[0]) @ right
    assert 6 <= len(axes) <= 12
    np.testing.assert_allclose(
        trimming.trimmed(design.columns, axes, kept).matrix, standard(expected.T).T, atol=1e-9
    )


def test_hidden_factors_do_not_bury_the_edges_dense_or_streamed(rng, monkeypatch):
    X, truth = confounded(rng, 300, 80)
    assert aupr(X, truth) > 0.5
    options = {"regulators": range(30), "covariates": rng.normal(size=300)}
    whole = gnet.dependency_network(X.to_numpy(), **options).ranking(50)
    monkeypatch.setattr(scaling, "STREAMED_ABOVE", 0)
    streamed = gnet.dependency_network(sparse.csr_array(X), **options).ranking(50)
    pd.testing.assert_frame_equal(streamed, whole, atol=1e-4)


def test_shallow_counts_rank_alike_in_any_container_and_rare_genes_stay_down(rng, monkeypatch):
    data = gnet.simulate(60, 1000, counts=0.5, seed=78)
    rare = rng.poisson(0.002, (1000, 200))
    X = np.hstack([data.X, rare])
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
