"""On noise of any ordinary kind gnet finds nothing, and the guards for that spare a real signal."""

import numpy as np
import pandas as pd
import pytest
from support import default_linear_score, frame, pairs, standard

import gnet

ASSOCIATIONS = ("kendall", "spearman", "pearson")


def mean_edges(method, runs=4):
    return np.mean([len(method(np.random.default_rng(seed)).edges) for seed in range(runs)])


def dependency(X, **options):
    return gnet.dependency_network(X, **options).network()


def deep_and_shallow(rng, samples, genes, level):
    mean = level * rng.lognormal(size=genes) * 10 ** rng.uniform(-0.5, 0.5, (samples, 1))
    return rng.poisson(mean * rng.gamma(5, 0.2, mean.shape))


TIED = {
    "binary": lambda rng, shape: rng.random(shape) < 0.2,
    "genotypes": lambda rng, shape: rng.binomial(2, 0.2, shape),
    "logged single cells": lambda rng, shape: np.log1p(rng.poisson(0.2, shape)),
}


@pytest.mark.parametrize("kind", TIED)
@pytest.mark.parametrize("method", ASSOCIATIONS)
def test_covariates_do_not_link_tied_values(kind, method):
    def association(rng):
        covariates = pd.DataFrame({"age": rng.normal(size=80), "batch": list("abcd") * 20})
        return gnet.association_network(TIED[kind](rng, (80, 100)), method, covariates=covariates)

    def liquid(rng):
        X, batch = TIED[kind](rng, (80, 40)), np.repeat(list("abcd"), 20)
        return gnet.liquid_association_network(X, batch < "c", method, covariates=batch)

    assert mean_edges(association) <= 1
    assert mean_edges(liquid) <= 1


def test_tied_values_get_the_partial_spearman_correlation(rng):
    X, age = frame(rng.binomial(2, 0.3, (100, 2))), rng.normal(size=100)
    found = gnet.association_network(X, fdr=1, covariates=age)
    rest = [ranks - np.polyval(np.polyfit(age, ranks, 1), age) for _, ranks in X.rank().items()]
    assert found.edges.association[0] == pytest.approx(np.corrcoef(rest)[0, 1])
    assert found.parameters["measure"] == "spearman"
    assert "Spearman" in found.notes[0]


def test_liquid_association_allows_for_patients_and_for_rare_values():
    group, patient = np.arange(80) < 40, [f"p{i // 2}" for i in range(80)]

    def paired(rng):
        return gnet.liquid_association_network(rng.normal(size=(80, 60)), group, covariates=patient)

    def rare(rng):
        return gnet.liquid_association_network(np.log1p(rng.poisson(0.05, (80, 60))), group)

    def rare_in_one_group(rng):
        X = rng.random((80, 60)) < np.where(group, 0.5, 0.08)[:, None]
        return gnet.liquid_association_network(X, group)

    assert mean_edges(paired) <= 1
    assert mean_edges(rare_in_one_group, 8) <= 1
    assert mean_edges(rare, 8) <= 1


def test_liquid_association_in_large_groups(rng):
    X, group = frame(rng.normal(size=(1500, 20))), np.arange(1500) < 500
    X["g1"] += np.where(group, 0.3, -0.1) * X.g0
    found = gnet.liquid_association_network(X, group, fdr=1).edges
    assert {found.source[0], found.target[0]} == {"g0", "g1"}
    assert found.q_value[0] < 0.05
    assert 0.4 < found.p_value.mean() < 0.6


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: (rng.lognormal(size=(80, 1000)) - 1, rng.lognormal(size=80)),
        lambda rng: (rng.standard_t(3, (80, 1000)), rng.standard_t(3, 80)),
        lambda rng: (rng.binomial(1, 0.04, (80, 1000)), rng.lognormal(size=80)),
        lambda rng: (
            rng.binomial(1, 0.04, (80, 1000)),
            np.column_stack([rng.exponential(size=80), rng.random(80) < 0.7]),
        ),
    ],
)
def test_extreme_values_select_nothing(make):
    fits = [gnet.bmss(*make(np.random.default_rng(seed))) for seed in range(10)]
    assert sum(bool(fit.selected) for fit in fits) <= 1


def test_a_skewed_response_keeps_its_predictor_and_its_scores(rng):
    X = frame(rng.lognormal(size=(80, 500)) - 1)
    y = X.g7 + rng.normal(size=80) / 2
    fit = gnet.bmss(X, y)
    assert fit.median_model == ("g7",)
    assert fit.models.log_marginal[0] == pytest.approx(
        default_linear_score(standard(X[["g7"]]), standard(y))
    )


@pytest.mark.parametrize(
    "method",
    [
        dependency,
        gnet.pc,
        gnet.association_network,
        lambda X: gnet.hill_climb(gnet.discretize(X, 3)),
    ],
)
def test_values_missing_in_the_same_samples_link_nothing(method, rng):
    def merged(rng):
        X = rng.normal(size=(80, 120))
        X[:38, :60] = np.nan
        return X

    assert mean_edges(lambda rng: method(merged(rng))) <= 1
    assert any("random values" in note for note in method(merged(rng)).notes)


def test_an_edge_survives_many_gaps(rng):
    X = frame(rng.normal(size=(150, 30)))
    X["g1"] += 2 * X.g0
    X.iloc[:40, :10] = np.nan
    assert pairs(dependency(X)) == {frozenset(["g0", "g1"])}


@pytest.mark.parametrize(
    "labels", [np.arange(80) % 4 + 1, [f"0{1000 + i // 2}" for i in range(80)]]
)
def test_numbered_batches_and_patients_are_labels(labels):
    def adjusted(rng):
        X = (
            rng.normal(size=(80, 60))
            + 2 * rng.normal(size=(40, 60))[pd.factorize(pd.Series(labels))[0]]
        )
        return dependency(X, covariates=pd.Series(labels, name="unit"))

    assert mean_edges(adjusted) <= 1


def test_heavy_tails_link_nothing():
    assert mean_edges(lambda r: dependency(r.standard_t(2, (100, 200)), knockouts={0: 0})) <= 1
    assert mean_edges(lambda r: dependency(r.standard_t(3, (300, 200))), 20) <= 1
    assert (
        mean_edges(lambda r: gnet.association_network(r.standard_t(2, (80, 200)), "pearson")) <= 1
    )


@pytest.mark.parametrize(("genes", "level"), [(300, 2), (60, 100)])
def test_depth_is_removed_from_estimated_counts(genes, level):
    def estimated(rng):
        return dependency(
            deep_and_shallow(rng, 80, genes, level) * rng.uniform(0.9, 1.1, (80, genes))
        )

    assert mean_edges(estimated) <= 1


def test_counts_are_transformed_before_they_are_binned(rng):
    assert (
        mean_edges(lambda r: gnet.hill_climb(gnet.discretize(deep_and_shallow(r, 200, 60, 50))))
        <= 1
    )
    assert "raw counts" in gnet.pc(deep_and_shallow(rng, 80, 12, 50)).notes[0]
