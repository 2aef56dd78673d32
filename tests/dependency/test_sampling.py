import numpy as np
import pandas as pd
import pytest
from support import coin, correlated, noise

import gnet


@pytest.mark.parametrize("schedule", [{}, {"burn_in": 100, "thin": 5, "chains": 2}])
def test_draws_recover_a_gaussian_model(rng, schedule):
    X = 10 + 3 * correlated(rng, 3000, 6, 0.7)
    draws = gnet.dependency_network(X).sample(4000, **schedule)
    assert list(draws) == list(X)
    np.testing.assert_allclose(draws.mean(), 10, atol=0.3)
    np.testing.assert_allclose(draws.std(), 3, rtol=0.06)
    np.testing.assert_allclose(
        draws.corr(), 0.7 ** np.abs(np.subtract.outer(range(6), range(6))), atol=0.06
    )
    if schedule:
        assert max(draws.attrs["r_hat"].values()) < 1.02
        assert min(draws.attrs["effective_sample_size"].values()) > 1000


@pytest.fixture
def mixed(rng):
    X = noise(rng, 3000, 3)
    X["LN"] = coin(rng, np.full(3000, -0.5))
    X["kind"] = rng.choice(list("abc"), 3000, p=[0.2, 0.3, 0.5])
    X["g0"] += 1.5 * X.LN
    X["g1"] += X.g0 + 1.5 * (X.kind == "b")
    return X.assign(flat=2.5)


def test_draws_recover_a_mixed_model(mixed):
    draws = gnet.dependency_network(mixed).sample(4000, sweeps=50)
    assert (draws.flat == 2.5).all()
    ours, theirs = (pd.get_dummies(X.drop(columns="flat"), dtype=float) for X in (draws, mixed))
    np.testing.assert_allclose(ours.mean(), theirs.mean(), atol=0.08)
    np.testing.assert_allclose(ours.corr(), theirs.corr(), atol=0.06)


def test_clamps_give_the_conditional_distribution(mixed):
    learned = gnet.dependency_network(mixed)
    draws = learned.sample(2000, given={"LN": 1, "kind": "b"})
    assert set(draws.LN) == {1}
    assert set(draws.kind) == {"b"}
    np.testing.assert_allclose(draws[["g0", "g1"]].mean(), [1.5, 3], atol=0.15)
    assert learned.sample(2000, given={"g0": 2.0}).g1.mean() == pytest.approx(2.45, abs=0.15)
    with pytest.raises(gnet.InputError, match="'a', 'b', 'c'"):
        learned.sample(given={"kind": "z"})


def test_draws_keep_covariates_and_counts(mixed):
    draws = gnet.dependency_network(mixed.drop(columns="LN"), covariates=mixed.LN).sample(3000)
    assert draws.g0.std() == pytest.approx(mixed.g0.std(), rel=0.06)
    counts = gnet.simulate(30, 300, counts=50).X
    draws = gnet.dependency_network(counts).sample(1000)
    assert (draws % 1 == 0).all().all()
    np.testing.assert_allclose(draws.mean(), counts.mean(), rtol=0.25)


def test_threads_do_not_change_the_draws(rng):
    learned = gnet.dependency_network(correlated(rng, 50, 30))
    pd.testing.assert_frame_equal(learned.sample(100, threads=1), learned.sample(100, threads=2))
    assert not learned.sample(5).equals(learned.sample(5, seed=1))


def test_divergence_is_an_error():
    learned = gnet.dependency_network(gnet.datasets.golub().X, prior="uniform", top_variable=300)
    with pytest.raises(gnet.DivergenceError, match=r"_at.*Leave out burn_in"):
        learned.sample(250, burn_in=2500, thin=100)


@pytest.mark.parametrize(("name", "least"), [("golub", 0.55), ("leukaemia", 0.7)])
def test_default_draws_resemble_real_data(name, least, request):
    """Much of a correlation among Golub's 38 samples is noise, which no draw repeats."""
    X = gnet.datasets.golub().X if name == "golub" else request.getfixturevalue(name)
    X = X[X.var().nlargest(500 if name == "golub" else 2000).index]
    draws, upper = gnet.dependency_network(X).sample(), np.triu_indices(X.shape[1], 1)
    assert 0.8 < (draws.std() / X.std()).median() < 1.2
    assert np.corrcoef(np.corrcoef(draws.T)[upper], np.corrcoef(X.T)[upper])[0, 1] >= least
