"""Time courses."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import gnet
from benchmarks.designs import NULL_COURSES, autoregression, course, has_lagged_edge
from pyx_core.stop import Stop

DATA = gnet.simulate(30, 300, series=10)
WHEN = {"time": DATA.samples.time, "series": DATA.samples.series}


def arcs(table):
    return set(zip(table.source, table.target, table.sign, strict=True))


def test_edges_are_directed_signed_and_survive_saving(tmp_path):
    gnet.dependency_network(DATA.X, **WHEN).save(tmp_path / "course.gnet")
    learned = gnet.load(tmp_path / "course.gnet")
    edges, truth = learned.network().edges, arcs(DATA.truth)
    assert edges.directed.all() and "290 steps in 10 series" in learned.summary()
    assert len(arcs(edges) & truth) > 0.85 * max(len(truth), len(edges))
    assert learned.ranking().equals(gnet.rank_edges(DATA.X, **WHEN))
    assert gnet.evaluate(learned.ranking(), DATA.truth)["AUPR"] > 0.85
    with pytest.raises(gnet.InputError, match="no samples to draw"):
        learned.sample()


def test_a_lagged_effect_is_the_partial_correlation_given_the_own_past():
    learned = gnet.dependency_network(DATA.X, **WHEN, factors=0)
    job = learned.roles.regressions_on(
        learned.design, learned.design.columns, learned.hidden, learned.settings
    )
    scorer, columns = job.linear_scorer(Stop()), job.predictors
    job.turn_to(scorer, 0, job.shared().crosses(np.array([0]))[0])
    scores = scorer.scores(np.array([[-1], [1]], np.intc))
    given = np.vstack([columns.fixed, job.responses.given[0]]).T
    x, y = (
        sm.OLS(v, given).fit().resid for v in (columns.matrix[1], job.responses.columns.matrix[0])
    )
    free = len(y) - np.linalg.matrix_rank(given)
    expected = -np.log1p(x @ x) / 2 - free / 2 * np.log(1 - (x @ y) ** 2 / (1 + x @ x) / (y @ y))
    assert scores[1] - scores[0] == pytest.approx(expected, abs=1e-6)


def test_order_and_units_do_not_matter():
    expected = arcs(gnet.dependency_network(DATA.X, **WHEN).network().edges.head(30))
    shuffled = DATA.X.sample(frac=1, random_state=0)
    sheet = DATA.samples.loc[shuffled.index].assign(
        time=lambda s: (5 + 0.1 * s.time).astype("category")
    )
    found = gnet.dependency_network(shuffled, time=sheet.time, series=sheet.series)
    assert expected <= arcs(found.network().edges)


def test_gaps_replicates_and_steady_states(rng):
    kept = DATA.X.sample(frac=0.7, random_state=0)
    twice = pd.concat([kept, kept]) + rng.normal(0, 0.3, (420, 30))
    X = pd.concat([twice, gnet.simulate(30, 100).X], ignore_index=True)
    when = {k: np.append(v[twice.index], np.full(100, np.nan)) for k, v in WHEN.items()}
    found = gnet.dependency_network(X, **when).network()
    assert "were averaged" in found.summary() and "100 samples outside" in found.summary()
    assert len(arcs(found.edges) & arcs(DATA.truth)) > 0.85 * len(found.edges) > 20


def test_cells_along_a_pseudotime(rng):
    state = autoregression(rng, (1, 3000, 12), 0.97)[0]
    for t in range(1, 3000):
        state[t, 1] = 0.95 * state[t - 1, 1] - 0.06 * state[t - 1, 0] + 0.1 * rng.normal()
    cells = rng.permutation(3000)
    X = (state + rng.normal(0, 0.7, state.shape))[cells]
    learned = gnet.dependency_network(X, time=cells / 3000 + rng.normal(0, 1e-4, 3000))
    assert arcs(learned.network().edges) == {(0, 1, -1)} == arcs(learned.ranking(1))


def test_drift_and_shared_trends_give_no_edges():
    runs = [
        (k, shape, s) for k in NULL_COURSES for shape in ((1, 100, 20), (8, 12, 20)) for s in (0, 1)
    ]
    assert sum(has_lagged_edge(*run) for run in runs) <= 2


@pytest.mark.parametrize(
    ("name", "least"), [("dream4_1", 0.3), ("dream4_2", 0.15), ("yeast", 0.34)]
)
def test_published_courses(reference, name, least):
    X, sheet, aupr = course(name)
    assert aupr(gnet.rank_edges(X, time=sheet.time, series=sheet.series)) > least


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"series": WHEN["series"]}, "needs time"),
        ({"time": WHEN["time"].astype(str) + "h"}, "'0h'"),
        ({"time": WHEN["time"] % 5}, "series="),
        (WHEN | {"series": WHEN["series"].replace(3, np.nan)}, "no series"),
        (WHEN | {"knockouts": {"S1": "G1"}}, "from each"),
    ],
)
def test_bad_designs_name_the_cause(given, message):
    with pytest.raises(gnet.InputError, match=message):
        gnet.rank_edges(DATA.X, **given)
