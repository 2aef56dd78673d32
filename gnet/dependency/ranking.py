"""Ranks directed edges. `docs/ranking.md` states the method."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from gnet._types import Array
from gnet.columns.protocol import Columns
from gnet.dependency import factors, features
from gnet.dependency.knockouts import KnockoutResponse
from gnet.dependency.regressions import Regressions
from gnet.dependency.roles import Roles
from gnet.inputs.design import Design
from gnet.inputs.table import Table
from gnet.regression.engine import Job, Prior, Responses, regress
from gnet.regression.search import Findings
from gnet.regression.settings import SearchSettings, ranking_effort
from gnet.running.batches import Execution

RIDGE = 20.0  # the coefficients' prior is worth this many samples
SIMPLE_SIZE, SPARSE_SIZE, CROWDED_SIZE = 2, 6, 14  # mean numbers of regulators a target
PILOT_TARGETS = 48
STEPS = ("stabilise", "curves", "trim", "hubs", "crowding", "direction", "knockouts")


def _summarise(job: Job, targets: Array, crosses: Array, found: list[Findings]) -> dict[str, Array]:
    """The predictors are the regulators, then their curves."""
    count, owner = job.prior.sources, job.prior.source
    effect = np.array([f.effect for f in found])
    strength = effect[:, :count] ** 2
    if len(owner) > count:
        np.add.at(strength.T, owner[count:], effect.T[count:] ** 2)
    best = np.sort(np.argpartition(-strength, job.kept - 1, axis=1)[:, : job.kept])
    strength, effect, cross = (np.take_along_axis(v, best, 1) for v in (strength, effect, crosses))
    return {
        "regulator": best.astype(np.intc),
        "effect": np.copysign(np.sqrt(strength), effect).astype(np.float32),
        "correlation": (cross / (job.predictors.effective_samples - 1)).astype(np.float32),
        "size": np.array([np.minimum(np.bincount(owner, f.inclusion), 1).sum() for f in found]),
    }


def _job(design: Design, roles: Roles, columns: Columns, gene_of: Array, hubs: Array) -> Job:
    candidates = np.append(roles.regulators, np.arange(len(design.names), len(gene_of)))
    place = roles.own_places(len(design.names))
    weights = hubs if roles.prior_weights is None else hubs * roles.prior_weights
    discrete = {v: design.discrete[v] for v in design.encoding.contrasts}
    return Job(
        Responses(columns, roles.targets, discrete, roles.knockouts),
        columns if len(candidates) == columns.variables else columns.take(candidates),
        Prior(place[gene_of[candidates]], place, weights, roles.prior_edges, ridge=RIDGE),
        SearchSettings(),
        ranking_effort(design.effective_samples, len(candidates)),
        design.seed,
    )


def _effects(
    design: Design,
    roles: Roles,
    first: Regressions,
    counts: Table | None,
    execution: Execution,
    steps: tuple[str, ...],
) -> tuple[dict[str, Array], float]:
    """The second pass of regressions, and how crowded they are, from 0 to 1."""
    everyone, plain = np.arange(len(design.names)), design.columns
    hubs: Array = np.ones(len(roles.regulators))
    if "hubs" in steps:
        hubs = 0.1 + np.bincount(first.regulator.ravel(), first.inclusion.ravel(), len(hubs))
        hubs /= hubs.mean()
    if "stabilise" in steps:
        plain = features.stabilised(design) if counts is None else features.steadied(design, counts)
    curved = plain, everyone
    if "curves" in steps:
        genes = np.intersect1d(roles.regulators, features.continuous(design))
        curved = features.with_curves(plain, genes, roles.targets, execution)
    size = first.inclusion.sum(axis=1).mean()
    # Where a regulator or two explain each target, the strong factors are measured hubs.
    dominant = factors.dominant(plain) if "trim" in steps and size > SIMPLE_SIZE else None

    def job_on(columns: Columns, gene_of: Array) -> Job:
        columns = columns if dominant is None else factors.trimmed(columns, *dominant)
        return _job(design, roles, columns, gene_of, hubs).fitted_to(execution)

    job, crowding = job_on(*curved), 0.0
    if "crowding" in steps and size > SPARSE_SIZE:
        job.shared(execution)
        few = roles.targets[:: -(-len(roles.targets) // PILOT_TARGETS)]
        pilot = replace(job, responses=replace(job.responses, variables=few))
        size = regress(pilot, _summarise, execution.local(), "Pilot")["size"].mean()
        crowding = float(np.clip((size - SPARSE_SIZE) / (CROWDED_SIZE - SPARSE_SIZE), 0, 1))
    if crowding > 0.5 and len(curved[1]) > len(everyone):  # the curves only follow hidden factors
        job = job_on(plain, everyone)
    assert job.prior.weights is not None
    ridge = RIDGE + crowding**2 * plain.effective_samples
    job.prior = replace(job.prior, ridge=ridge, weights=job.prior.weights / hubs**crowding)
    return regress(job, _summarise, execution, "Ranking"), crowding


def _reverse(values: Array, source: Array, target: Array, count: int) -> Array:
    """Each arc's value at the opposite arc, or 0. Arcs are sorted by target, then source."""
    starts = np.searchsorted(target, np.arange(count + 1))
    arcs = csr_array((values, source, starts), shape=(count, count))
    return np.asarray(arcs.T.tocsr()[target, source]).ravel() if len(values) else values


def scores(
    design: Design,
    roles: Roles,
    first: Regressions,
    counts: Table | None,
    execution: Execution,
    steps: tuple[str, ...] = STEPS,
) -> tuple[Array, ...]:
    """Source, target, score and signed effect. `steps` lets the benchmark leave some out."""
    found, crowding = _effects(design, roles, first, counts, execution, steps)
    count = len(design.names)
    source = roles.regulators[found["regulator"]].ravel()
    target = roles.targets.repeat(found["regulator"].shape[1])
    allowed = source != target
    for gene, (places, odds) in roles.prior_edges.items():
        own = slice(*np.searchsorted(target, [gene, gene + 1]))
        allowed[own] &= ~np.isin(source[own], roles.regulators[places[odds == 0]])
    source, target = source[allowed], target[allowed]
    effect, correlation = (
        found[name].ravel()[allowed].astype(float) for name in ("effect", "correlation")
    )
    strength = np.abs(effect) + 1e-12 * np.abs(correlation)
    opposite = _reverse(strength, source, target, count)
    genes = np.arange(count)
    two_way = np.isin(genes, roles.regulators)[target] & np.isin(genes, roles.targets)[source]
    pair = strength + np.where(two_way, opposite, strength)
    score = pair.copy()
    if "direction" in steps:
        reach = np.bincount(source, strength, count) + 1e-30
        rivals = np.bincount(target, np.sqrt(pair), count) + 1e-30
        share = reach[source] / (reach[source] + reach[target])
        score *= reach[source] * (share / rivals[target]) ** (1 - crowding)
    score = np.sqrt(score)
    effect = np.where(effect == 0, correlation, effect)
    if roles.knockouts and "knockouts" in steps:
        response = KnockoutResponse.of(design, roles.knockouts)
        z = response.at(source, target)
        # A gene that was never knocked out gets the response that its effect would suggest.
        size = np.where(np.isnan(z), 0.8 + strength * np.sqrt(len(design.samples)) / 2, abs(z))
        score = (size * strength**0.15) ** response.clarity * score ** (1 - response.clarity)
        effect = np.where(abs(z) > 2, -z, effect)
    if unsigned := list(design.encoding.contrasts):
        effect[np.isin(source, unsigned) | np.isin(target, unsigned)] = 1
    return source, target, score, effect
