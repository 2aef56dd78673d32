"""The regression engine and its columns, apart from any network."""

import numpy as np
import pytest
from scipy import sparse
from support import enumerate_models, frame

from gnet.inputs import scaling
from gnet.inputs.prepare import Preparation, design_of
from gnet.regression.engine import Job, Prior, Responses, regress
from gnet.regression.settings import SearchSettings, network_effort
from gnet.running.batches import Execution


def inclusions(job, responses, crosses, found):
    return {"inclusion": np.array([findings.inclusion for findings in found])}


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_given_responses_on_given_predictors_match_enumeration(rng, container, monkeypatch):
    monkeypatch.setattr(scaling, "STREAMED_ABOVE", 0)
    X, odds = rng.normal(size=(40, 6)), np.array([1, 1, 4, 1, 0.5, 1])
    Y = X[:, :3] * [0.3, 0.5, 0.8] + rng.normal(size=(40, 3))
    predictors, responses = (design_of(container(v), None, Preparation("none")) for v in (X, Y))
    settings = SearchSettings(max_size=3, sweeps=3000)
    job = Job(
        Responses(responses.columns, np.arange(3)),
        predictors.columns,
        Prior(np.arange(6), np.full(3, -1), odds[predictors.places]),
        settings,
        network_effort(settings, 40, 6),
        seed=0,
    )
    found = regress(job, inclusions, Execution(), "Test")["inclusion"]
    for row, response in zip(found, responses.places, strict=True):
        exact = enumerate_models(frame(X), Y[:, response], 3, weights=odds)[1]
        np.testing.assert_allclose(row, exact.to_numpy()[predictors.places], atol=0.02)


def test_streamed_columns_extend_and_transform_like_dense_ones(rng, monkeypatch):
    monkeypatch.setattr(scaling, "STREAMED_ABOVE", 0)
    X, weight = rng.normal(size=(150, 7)), rng.random(150)
    streamed = design_of(sparse.csr_array(X), rng.normal(size=150), Preparation()).columns
    added, chosen = streamed.standardised(rng.normal(size=(2, 150))), np.array([8, 0, 7, 5])

    def change(block, columns, samples):
        return block * weight[samples] + columns[:, None]

    lazy, eager = (
        columns.extended(added).transformed(change).take(chosen)
        for columns in (streamed, streamed.dense())
    )
    everyone, expected = range(4), eager.matrix @ eager.matrix.T
    np.testing.assert_allclose(lazy.block(slice(5, 9)), eager.matrix[:, 5:9])
    np.testing.assert_allclose(lazy.products(Execution(), 0).block(everyone, everyone), expected)
    np.testing.assert_allclose(lazy.crosses(eager, Execution())(np.arange(4)), expected)
