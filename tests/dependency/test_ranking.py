import numpy as np
import pandas as pd
import pytest

import gnet


def aupr(X, truth, **options):
    return gnet.evaluate(gnet.dependency_network(X, **options).ranking(), truth)["AUPR"]


def test_dream4_multifactorial(reference):
    files = [reference / "dream4" / f"multifactorial_{i}" for i in (1, 2, 3)]
    found = [aupr(gnet.read_matrix(f"{f}.tsv", "columns"), f"{f}_truth.tsv") for f in files]
    assert np.mean(found) >= 0.28


def test_real_arrays_beat_correlation(reference):
    X = gnet.read_matrix(reference / "ecoli_tf" / "expression.csv.gz", "rows")
    assert aupr(X, reference / "ecoli_tf" / "truth.tsv") > 0.054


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


def test_a_simulation_has_what_it_says():
    data = gnet.simulate(200, 500, knockouts=True, seed=5)
    assert data.X.shape == (700, 200)
    assert set(data.truth.source) <= set(data.regulators)
    assert data.truth.source.value_counts().max() > 20
    assert all(data.X.loc[sample, gene] == -4 for sample, gene in data.knockouts.items())
    only = data.truth[~data.truth.target.duplicated(keep=False)]
    assert all(np.sign(data.X[a].corr(data.X[b])) == sign for a, b, sign in only.to_numpy())
    pd.testing.assert_frame_equal(gnet.simulate(200, 500, knockouts=True, seed=5).X, data.X)
