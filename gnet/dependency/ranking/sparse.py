"""The sparse term: each target's few strong regulators, by Bayesian regression."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from gnet._types import Array
from gnet.columns.protocol import Columns
from gnet.dependency.roles import Roles
from gnet.inputs.design import Design
from gnet.regression.engine import Job, Prior, regress
from gnet.regression.search import Findings
from gnet.regression.settings import SearchSettings, pilot_effort, ranking_effort
from gnet.running.batches import Execution

RIDGE = 20.0  # the coefficients' prior is worth this many samples
AHEAD = 0.25  # into a step of a time course, since regulators go on acting during it
HUB_TARGETS = 500  # or two for each regulator


def _inclusion(job: Job, targets: Array, crosses: Array, found: list[Findings]) -> dict[str, Array]:
    return {"total": np.bincount(job.prior.source, sum(f.inclusion for f in found))[None]}


def _strongest(job: Job, targets: Array, crosses: Array, found: list[Findings]) -> dict[str, Array]:
    """The predictors are the regulators, then their curves."""
    count, owner = job.prior.sources, job.prior.source
    effect = np.array([f.effect for f in found])
    strength = effect[:, :count] ** 2
    np.add.at(strength.T, owner[count:], effect.T[count:] ** 2)
    best = np.sort(np.argpartition(-strength, job.kept - 1, axis=1)[:, : job.kept])
    effect = np.take_along_axis(np.copysign(np.sqrt(strength), effect[:, :count]), best, 1)
    return {"regulator": best.astype(np.intc), "effect": effect.astype(np.float32)}


def effects(
    design: Design,
    roles: Roles,
    columns: Columns,
    gene_of: Array,
    share: float,
    execution: Execution,
) -> csr_array:
    """Targets x regulators: posterior mean partial correlations.

    `gene_of` names the gene behind each variable of the columns, which may be a curve. The
    effort follows this term's `share` of the evidence.
    """
    candidates = np.append(roles.regulators, np.arange(len(design.names), len(gene_of)))
    place = roles.own_places(len(design.names))
    discrete = {v: design.discrete[v] for v in design.encoding.contrasts}
    stated = Prior(
        place[gene_of[candidates]], place, roles.prior_weights, roles.prior_edges, ridge=RIDGE
    )
    columns, responses = roles.sides(columns, discrete, ahead=AHEAD, detrended=False)
    job = Job(
        responses,
        columns if len(candidates) == columns.variables else columns.take(candidates),
        stated,
        SearchSettings(),
        ranking_effort(columns.effective_samples, len(candidates), share),
        design.seed,
        stated,
    ).fitted_to(execution)
    if execution.client is None:
        job.shared(execution)
    # Hubs are counted over many targets, so each target may be done roughly.
    rough = ranking_effort(columns.effective_samples, len(candidates), share / 4)
    some = roles.targets[:: -(-len(roles.targets) // max(HUB_TARGETS, 2 * len(roles.regulators)))]
    pilot = replace(
        job,
        responses=replace(job.responses, variables=some),
        effort=pilot_effort(rough) if share < 0.5 else rough,
    )
    counted = regress(pilot, _inclusion, replace(execution, checkpoint=None), "Hubs")["total"]
    hubs = 0.1 + counted.sum(axis=0)
    given = 1 if stated.weights is None else stated.weights
    job.prior = replace(stated, weights=given * hubs / hubs.mean())
    found = regress(job, _strongest, execution, "Ranking")
    starts = np.arange(len(roles.targets) + 1) * job.kept
    shape = len(roles.targets), len(roles.regulators)
    return csr_array((found["effect"].ravel(), found["regulator"].ravel(), starts), shape=shape)
