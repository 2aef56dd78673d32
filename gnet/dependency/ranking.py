"""Ranks directed edges. `docs/ranking.md` states the method."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from gnet._types import Array
from gnet.dependency import factors, features
from gnet.dependency.job import Job
from gnet.inputs.design import Design
from gnet.running.batches import Execution, ranges, run_batches
from gnet.selection.engine import Findings
from gnet.selection.settings import SearchSettings, ranking_effort

if TYPE_CHECKING:
    from gnet.dependency.result import DependencyNetwork

RIDGE = 20.0  # the coefficients' prior is worth this many samples
SIMPLE_SIZE, SPARSE_SIZE, CROWDED_SIZE = 2, 6, 14  # mean numbers of regulators a target
PILOT_TARGETS = 48
STEPS = ("stabilise", "curves", "trim", "hubs", "crowding", "direction", "knockouts")


@dataclass
class RankingJob(Job):
    """Its candidates are the regulators, then their curves."""

    owner: Array = field(default_factory=lambda: np.empty(0, int))  # each candidate's regulator

    def weights(self, target: int) -> Array:
        assert self.prior_weights is not None
        weights = self.prior_weights.copy()
        if target in self.prior_edges:
            weights[self.prior_edges[target][0]] *= self.prior_edges[target][1]
        return np.asarray(weights[self.owner] * (self.owner != self.place(target)))

    def summarise(self, targets: Array, crosses: Array, found: list[Findings]) -> dict[str, Array]:
        assert self.prior_weights is not None
        count = len(self.prior_weights)
        effect = np.array([f.effect for f in found])
        strength = effect[:, :count] ** 2
        if len(self.owner) > count:
            np.add.at(strength.T, self.owner[count:], effect.T[count:] ** 2)
        best = np.sort(np.argpartition(-strength, self.kept - 1, axis=1)[:, : self.kept])
        chosen = (np.take_along_axis(values, best, 1) for values in (strength, effect, crosses))
        strength, effect, cross = chosen
        return {
            "regulator": best.astype(np.intc),
            "effect": np.copysign(np.sqrt(strength), effect).astype(np.float32),
            "correlation": (cross / (self.design.effective_samples - 1)).astype(np.float32),
            "size": np.array(
                [np.minimum(np.bincount(self.owner, f.inclusion), 1).sum() for f in found]
            ),
        }


def _job(
    network: "DependencyNetwork", design: Design, gene_of: Array, hubs: Array, ridge: float
) -> RankingJob:
    regulators, count = network.regulators, len(network.design.names)
    candidates = np.append(regulators, np.arange(count, len(gene_of)))
    settings = SearchSettings()
    return RankingJob(
        replace(
            design, discrete={v: design.discrete[v] for v in design.encoding.contrasts}, copies=()
        ),
        candidates,
        network.targets,
        settings,
        ranking_effort(design.effective_samples, len(candidates)),
        network.knockouts,
        network.prior_edges,
        hubs if network.prior_weights is None else hubs * network.prior_weights,
        network.regressions.regulator.shape[1],
        ridge=ridge,
        owner=np.searchsorted(regulators, gene_of[candidates]),
    )


def _run(job: RankingJob, execution: Execution, label: str) -> dict[str, Array]:
    if execution.client is None:
        job.shared(execution)
    parts = run_batches(
        job, ranges(len(job.targets), job.batch_size), execution, label, job.identity
    )
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _effects(
    network: "DependencyNetwork", execution: Execution, steps: tuple[str, ...]
) -> tuple[dict[str, Array], float]:
    """The second pass of regressions, and how crowded they are, from 0 to 1."""
    first, everyone = network.regressions, np.arange(len(network.design.names))
    hubs: Array = np.ones(len(network.regulators))
    if "hubs" in steps:
        hubs = 0.1 + np.bincount(first.regulator.ravel(), first.inclusion.ravel(), len(hubs))
        hubs /= hubs.mean()
    plain = network.design
    if "stabilise" in steps:
        counts = network.counts
        plain = features.stabilised(plain) if counts is None else features.steadied(plain, counts)
    curved = plain, everyone
    if "curves" in steps:
        curved = features.with_curves(plain, network.regulators, network.targets, execution)
    size = first.inclusion.sum(axis=1).mean()
    # Where a regulator or two explain each target, the strong factors are measured hubs.
    dominant = factors.dominant(plain) if "trim" in steps and size > SIMPLE_SIZE else None

    def job_on(design: Design, gene_of: Array) -> RankingJob:
        design = design if dominant is None else factors.trimmed(design, *dominant)
        return _job(network, design, gene_of, hubs, RIDGE).fitted_to(execution)

    job, crowding = job_on(*curved), 0.0
    if "crowding" in steps and size > SPARSE_SIZE:
        job.shared(execution)
        pilot = replace(job, targets=job.targets[:: -(-len(job.targets) // PILOT_TARGETS)])
        size = _run(pilot, execution.local(), "Pilot")["size"].mean()
        crowding = float(np.clip((size - SPARSE_SIZE) / (CROWDED_SIZE - SPARSE_SIZE), 0, 1))
    if crowding > 0.5 and len(curved[1]) > len(everyone):  # the curves only follow hidden factors
        job = job_on(plain, everyone)
    job.ridge += crowding**2 * plain.effective_samples
    assert job.prior_weights is not None
    job.prior_weights = job.prior_weights / hubs**crowding
    return _run(job, execution, "Ranking"), crowding


def _reverse(values: Array, source: Array, target: Array, count: int) -> Array:
    """Each arc's value at the opposite arc, or 0. Arcs are sorted by target, then source."""
    starts = np.searchsorted(target, np.arange(count + 1))
    arcs = csr_array((values, source, starts), shape=(count, count))
    return np.asarray(arcs.T.tocsr()[target, source]).ravel() if len(values) else values


def scores(
    network: "DependencyNetwork", execution: Execution, steps: tuple[str, ...] = STEPS
) -> tuple[Array, ...]:
    """Source, target, score and signed effect. `steps` lets the benchmark leave some out."""
    found, crowding = _effects(network, execution, steps)
    count = len(network.design.names)
    source = network.regulators[found["regulator"]].ravel()
    target = network.targets.repeat(found["regulator"].shape[1])
    allowed = source != target
    for gene, (places, odds) in network.prior_edges.items():
        own = slice(*np.searchsorted(target, [gene, gene + 1]))
        allowed[own] &= ~np.isin(source[own], network.regulators[places[odds == 0]])
    source, target = source[allowed], target[allowed]
    effect, correlation = (
        found[name].ravel()[allowed].astype(float) for name in ("effect", "correlation")
    )
    strength = np.abs(effect) + 1e-12 * np.abs(correlation)
    opposite = _reverse(strength, source, target, count)
    genes = np.arange(count)
    two_way = np.isin(genes, network.regulators)[target] & np.isin(genes, network.targets)[source]
    pair = strength + np.where(two_way, opposite, strength)
    score = pair.copy()
    if "direction" in steps:
        reach = np.bincount(source, strength, count) + 1e-30
        rivals = np.bincount(target, np.sqrt(pair), count) + 1e-30
        share = reach[source] / (reach[source] + reach[target])
        score *= reach[source] * (share / rivals[target]) ** (1 - crowding)
    score = np.sqrt(score)
    effect = np.where(effect == 0, correlation, effect)
    if network.knockouts and "knockouts" in steps:
        response = network.knockout_response
        z = response.at(source, target)
        # A gene that was never knocked out gets the response that its effect would suggest.
        size = np.where(
            np.isnan(z), 0.8 + strength * np.sqrt(len(network.design.samples)) / 2, abs(z)
        )
        score = (size * strength**0.15) ** response.clarity * score ** (1 - response.clarity)
        effect = np.where(abs(z) > 2, -z, effect)
    if unsigned := list(network.design.encoding.contrasts):
        effect[np.isin(source, unsigned) | np.isin(target, unsigned)] = 1
    return source, target, score, effect
