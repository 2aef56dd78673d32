"""The prior odds of an edge, learned from all the targets together (empirical Bayes)."""

from dataclasses import replace

import numpy as np

from gnet._types import Array
from gnet.columns.protocol import Columns, DenseColumns
from gnet.dependency.roles import Roles
from gnet.regression.engine import Job, Prior, Responses, regress
from gnet.regression.search import Findings
from gnet.regression.settings import network_effort, pilot_effort
from gnet.running.batches import Execution

LEAST_TARGETS = 20  # fewer say too little, and each keeps the prior of `bmss`
FACTOR_ODDS = 0.03  # in the second pilot: those of a modest hub
LEAST_ODDS = 0.05  # of a factor that is kept
ALIKE = 0.75  # a squared correlation
LEAST_STEADY = 10  # samples
STEADY_ODDS = 10.0  # as for an edge in a user's list
PILOT_SEED = 0  # the prior is a property of the data, so it does not follow the user's seed


def _clear_arcs(
    job: Job, responses: Array, crosses: Array, found: list[Findings]
) -> dict[str, Array]:
    inclusion = np.array([findings.inclusion for findings in found])
    rows, sources = np.nonzero(inclusion > 0.5)
    return {"target": responses[rows], "source": sources, "chance": inclusion[rows, sources]}


def _propensities(counts: Array) -> tuple[Array, float]:
    """Each count's rate relative to the mean, under a gamma prior fitted by moments; and what one
    count adds to it."""
    mean = counts.mean()
    shape = mean**2 / max(counts.var() - mean, 1e-9) + 0.1
    return (counts + shape) / (mean + shape), 1 / (mean + shape)


def learned_prior(job: Job, factors: int, automatic: bool, execution: Execution) -> Prior:
    """Pilots find the clear edges. Those set how dense the network is, and which genes are hubs.

    The last sources are hidden factors, each with odds of its own: if `automatic`, maybe 0.
    A hub's targets make a factor that is all but the hub itself, so the first pilot has no
    factors, and hubs get a head start.
    """
    given, targets, genes = job.prior, job.responses.variables, job.prior.sources - factors
    if job.settings.paper or (len(targets) < LEAST_TARGETS and not factors):
        return given
    prior = given = replace(
        given, rates=np.full(len(given.own), 1 / genes), factor_odds=np.ones(factors)
    )
    if len(targets) < LEAST_TARGETS:
        return prior
    pilot = replace(job, effort=pilot_effort(job.effort), seed=PILOT_SEED)
    for odds in (0, FACTOR_ODDS)[: 1 + bool(factors)]:
        pilot.prior = replace(prior, factor_odds=np.full(factors, odds))
        arcs = regress(pilot, _clear_arcs, replace(execution, checkpoint=None), "Pilot")
        prior = _updated(given, arcs, targets)
    if not (factors and automatic):
        return prior
    # A factor that few targets follow is a small module's. One that a gene all but equals, and
    # that fails to take that gene's targets, is a measured hub.
    crosses = job.shared(execution).crosses(len(given.own) + np.arange(factors))[:, :genes]
    alike = (crosses / (job.predictors.effective_samples - 1)) ** 2 > ALIKE
    chosen = np.bincount(arcs["source"], arcs["chance"], genes + factors)
    hidden = (alike * chosen[:genes]).max(axis=1) < chosen[genes:] / 4
    return replace(
        prior, factor_odds=prior.factor_odds * (hidden & (prior.factor_odds > LEAST_ODDS))
    )


def with_steady_states(job: Job, columns: Columns, roles: Roles, execution: Execution) -> Prior:
    """Steady states give no direction, so the pairs that they link are favoured both ways."""
    if roles.course is None or len(steady := roles.course.steady) < LEAST_STEADY:
        return job.prior
    own, place = DenseColumns.of(columns.block(steady)), roles.own_places(columns.variables)
    effort = pilot_effort(network_effort(job.settings, len(steady), len(roles.regulators)))
    sides = Responses(own, roles.targets), own.take(roles.regulators)
    pilot = Job(
        *sides, Prior(np.arange(len(roles.regulators)), place), job.settings, effort, PILOT_SEED
    )
    arcs = regress(pilot, _clear_arcs, replace(execution, checkpoint=None), "Steady states")
    ends = np.array([arcs["target"], roles.regulators[arcs["source"]]])
    target, source = np.unique(np.hstack([ends, ends[::-1]]), axis=1)
    target, source = target[place[source] >= 0], place[source][place[source] >= 0]
    odds = np.full(len(target), min(STEADY_ODDS, len(roles.regulators) / 4))
    return replace(job.prior, edges=_with_odds(job.prior, target, source, odds))


def _with_odds(
    prior: Prior, target: Array, source: Array, odds: Array
) -> dict[int, tuple[Array, Array]]:
    """The prior's edges and these, whose targets are in order."""
    edges = dict(prior.edges)
    for rows in np.split(np.arange(len(target)), np.flatnonzero(np.diff(target)) + 1):
        if len(rows):
            places, given = edges.get(int(target[rows[0]]), (source[:0], odds[:0]))
            edges[int(target[rows[0]])] = (
                np.append(places, source[rows]),
                np.append(given, odds[rows]),
            )
    return edges


def _updated(prior: Prior, arcs: dict[str, Array], targets: Array) -> Prior:
    factors, rates = len(prior.factor_odds), np.zeros(len(prior.own))
    genes = prior.sources - factors
    chosen = np.bincount(arcs["source"], arcs["chance"], prior.sources)
    target, source, chance = (arcs[name][arcs["source"] < genes] for name in arcs)
    as_source, source_step = _propensities(chosen[:genes])
    as_target, target_step = _propensities(np.bincount(target, chance, len(rates))[targets])
    rates[targets] = as_target * (chance.sum() + 1) / (len(targets) * genes)
    # An edge does not count towards its own prior.
    own = (1 - source_step * chance / as_source[source]) * (
        1 - target_step * chance / as_target[np.searchsorted(targets, target)]
    )
    edges = _with_odds(prior, target, source, own)
    weights = np.append(as_source, np.ones(factors)) * (
        1 if prior.weights is None else prior.weights
    )
    factor_odds = (chosen[genes:] + 1) / (len(targets) - chosen[genes:] + 1)
    return replace(prior, weights=weights, edges=edges, rates=rates, factor_odds=factor_odds)
