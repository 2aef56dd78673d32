"""Depth in its guises, and samples that are repeated, failed or wild."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import frame, noise, pairs

import gnet
from benchmarks import nulls


def transform_of(X):
    return gnet.pc(X, max_order=0).parameters["transform"]


@pytest.mark.parametrize(
    "guise", [lambda c: np.log2(c + 1), lambda c: 1000 * c, nulls.per_ten_thousand]
)
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_counts_in_any_guise_give_the_counts_network(guise, container):
    counts = gnet.simulate(60, 400, counts=3, seed=1).X.to_numpy()
    expected, learned = (gnet.dependency_network(X) for X in (counts, container(guise(counts))))
    found, expected = pairs(learned.network()), pairs(expected.network())
    assert len(found & expected) >= 0.85 * len(found | expected) > 10
    assert learned.sample(200).to_numpy().mean() == pytest.approx(guise(counts).mean(), rel=0.15)


def test_a_fit_on_logged_counts_predicts_from_them(rng):
    counts = frame(nulls.counts(rng, 120, 100, 200, 0.8))
    y = np.log((counts.g3 + 1) / counts.mean(axis=1))
    fit = gnet.bmss(np.log2(counts[:80] + 1), y[:80])
    assert "logged counts" in fit.summary()
    assert fit.predict(np.log2(counts[80:] + 1)).corr(y[80:]) > 0.95


def test_one_value_one_column_and_the_units_never_flip_the_transform(rng):
    logged = frame(rng.uniform(4, 10, 200) + rng.gamma(2, 0.3, (50, 200)))
    odd = logged.assign(age=rng.uniform(20, 90, 50))
    odd.iloc[0, 0] = 31
    assert transform_of(logged) == transform_of(odd) == "none"
    genotypes = rng.binomial(2, 0.3, (50, 100))
    genotypes[0, 0] = 31
    assert transform_of(genotypes) == "none"
    abundances = rng.lognormal(size=(50, 200))
    abundances[:, 1] = abundances[:, 0] * rng.lognormal(0, 0.2, 50)
    small, large = (gnet.pc(abundances * unit) for unit in (1e-4, 1e4))
    assert small.parameters["transform"] == "log"
    pd.testing.assert_frame_equal(small.edges, large.edges, atol=1e-6)
    assert transform_of(nulls.NETWORKS["Cells as FPKM"](rng)[0]) == "log"


def test_repeats_count_once_and_never_straddle_folds(rng):
    X, y = noise(rng, 40, 300), rng.random(40) < 0.5
    twice = pd.concat([X, X.add_suffix("again", axis=0)])
    fit = gnet.bmss(twice, np.tile(y, 2))
    pd.testing.assert_series_equal(fit.inclusion, gnet.bmss(X, y).inclusion)
    assert "40 samples repeating another" in fit.summary()
    result = gnet.cross_validate(twice, np.tile(y, 2))
    assert result.folds[0][:40].tolist() == result.folds[0][40:].tolist()
    assert result.metrics["auc"] < 0.75


def test_discrete_samples_that_coincide_by_chance_are_kept(rng):
    chain = np.cumsum(rng.random((500, 30)) < 0.05, axis=1) % 2
    assert not gnet.hill_climb(chain, restarts=0).notes


def test_failed_and_wild_samples_are_named_and_a_rare_class_is_kept(rng):
    X = 8 + noise(rng, 60, 200)
    X.loc["s0"], X.loc["s1"] = 0, 8 + 6 * rng.normal(size=200)
    notes = gnet.pc(X).notes[:-1]  # the last says that no edge passed
    assert [note.category for note in notes] == [gnet.LeftOutWarning] * 2
    assert all(name in note for name, note in zip(["'s0'", "'s1'"], notes, strict=True))
    assert "Left out" not in gnet.pc(X, transform="none").summary()
    assert "'s1'" not in gnet.bmss(X[1:], X.index[1:].isin(["s1", "s2"])).summary()


def test_each_samples_own_floor_links_nothing(rng):
    X = np.maximum(rng.normal(size=(40, 300)) + np.linspace(-1.5, 3, 300), 0)
    found = gnet.dependency_network(X - rng.normal(0, 0.3, (40, 1)) * (X == 0) - 2 * (X == 0))
    assert not len(found.network().edges)
    assert "floor" in found.summary()
