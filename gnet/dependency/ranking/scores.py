"""Joins the sparse and the dense evidence, and gives each pair a direction."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from gnet._types import Array
from gnet.columns.layout import variable_blocks
from gnet.dependency.knockouts import KnockoutResponse
from gnet.dependency.ranking import features, sparse, trimming
from gnet.dependency.ranking.arcs import KEPT_PAIRS, Arcs
from gnet.dependency.ranking.balance import balance
from gnet.dependency.ranking.dense import DenseTerm, flattened
from gnet.dependency.ranking.evidence import with_knockouts, with_known, with_lags, with_screen
from gnet.dependency.roles import Roles
from gnet.inputs.design import Design
from gnet.inputs.table import Table
from gnet.regression.engine import LEAST_KEPT
from gnet.running.batches import Execution, span

SIMPLE_SIZE = 2  # where so few regulators explain a target, the strong factors are measured hubs
SCALE_REGULATORS = 256  # enough to tell the dense evidence's usual size


def _opposite(effects: csr_array, roles: Roles, genes: int) -> Any:
    """Each arc's effect the other way round, where that was a candidate, and else its own."""
    found, count = abs(effects).tocoo(), len(roles.targets)
    as_regulator, as_target = roles.own_places(genes), np.full(genes, -1)
    as_target[roles.targets] = np.arange(count)
    row, column = as_target[roles.regulators[found.col]], as_regulator[roles.targets[found.row]]
    both = (row >= 0) & (column >= 0)
    places = np.where(both, row, found.row), np.where(both, column, found.col)
    return csr_array((found.data, places), shape=effects.shape).tocsc()


def _prior_odds(roles: Roles, block: range) -> Array:
    odds = np.ones((len(roles.targets), len(block)), np.float32)
    if roles.prior_weights is not None:
        odds *= roles.prior_weights[span(block)]
    for gene, (places, given) in roles.prior_edges.items():
        row, inside = (
            np.searchsorted(roles.targets, gene),
            (places >= block.start) & (places < block.stop),
        )
        if row < len(odds) and roles.targets[row] == gene:
            odds[row, places[inside] - block.start] *= given[inside]
    return np.asarray(odds * (roles.targets[:, None] != roles.regulators[span(block)]))


def directed(
    effects: csr_array, dense: DenseTerm | None, share: float, roles: Roles, genes: int
) -> tuple[Array, Array, Array, Array]:
    """Source, target, score and effect. Blocks of regulators keep the memory small."""
    regulators, targets = roles.regulators, roles.targets
    kept = min(len(regulators), max(LEAST_KEPT, KEPT_PAIRS // len(targets)))
    # Each kind of evidence is scaled to a root mean square of 1, and then by its share.
    unit = np.linalg.norm(effects.data) / np.sqrt(len(targets) * len(regulators))
    effects = effects * np.float32((1 - share) / (unit + 1e-30))
    forward, backward, scale = (
        effects.tocsc(),
        abs(effects).tocsc() if roles.course else _opposite(effects, roles, genes),
        0.0,
    )
    if dense is not None:
        some = dense.evidence(regulators[:: -(-len(regulators) // SCALE_REGULATORS)])
        scale = share / float(np.sqrt(np.mean(some**2)) + 1e-30)
    reach, rivals = np.zeros(genes), np.zeros(len(targets))
    best: list[Array] = [
        np.empty((len(targets), 0), kind) for kind in (np.float32, np.float32, np.intc)
    ]
    for block in variable_blocks(len(regulators), genes):
        own, odds = regulators[span(block)], _prior_odds(roles, block)
        strong = forward[:, span(block)].toarray()
        weak = 0 * strong if dense is None else scale * np.sqrt(odds) * dense.evidence(own)
        pair = abs(strong) + backward[:, span(block)].toarray() + 2 * abs(weak)
        reach[own] = (abs(strong) + abs(weak)).sum(axis=0, dtype=float) + 1e-30
        rivals += np.sqrt(pair).sum(axis=1, dtype=float)
        # A sparse network's hubs are regulators. In a dense one, a wide reach is only a factor.
        score = np.where(odds > 0, pair * (reach[own] ** (1 - 1.5 * share)).astype("f4"), -1)
        new = score, strong + weak, np.broadcast_to(own.astype(np.intc), score.shape)
        best = [np.hstack(sides) for sides in zip(best, new, strict=True)]
        if best[0].shape[1] > kept:
            top = np.argpartition(-best[0], kept - 1, axis=1)[:, :kept]
            best = [np.take_along_axis(values, top, 1) for values in best]
    allowed = best[0] >= 0
    row, (score, effect, source) = np.nonzero(allowed)[0], (values[allowed] for values in best)
    lead = reach[source] / (reach[source] + reach[targets[row]])
    score = np.sqrt(score * lead ** (1 - share) / (rivals[row] + 1e-30))
    return source, targets[row], score, effect


def ranked(design: Design, roles: Roles, counts: Table | None, execution: Execution) -> Arcs:
    """The best first."""
    genes = len(design.names)
    plain = features.stabilised(design) if counts is None else features.steadied(design, counts)
    share, size = balance(plain, roles, execution)
    continuous = np.intersect1d(roles.regulators, features.continuous(design))
    curved, gene_of = features.with_curves(plain, continuous, roles.targets, 1 - share, execution)
    if size > SIMPLE_SIZE:
        curved = trimming.trimmed(curved, *trimming.dominant(plain))
    timeless = replace(roles, course=None)
    effects = sparse.effects(design, timeless, curved, gene_of, 1 - share, execution)
    dense = DenseTerm.of(plain, roles.targets, execution) if share else None
    arcs = Arcs(*directed(effects, dense, share, timeless, genes), share, design.names)
    if roles.course is not None:
        effects = sparse.effects(design, roles, plain, np.arange(genes), 1, execution)
        lagged = Arcs(*directed(effects, None, 0, roles, genes), 0, design.names)
        # Where many genes move together, the samples are too far apart to show who moves first.
        arcs = with_lags(arcs, lagged, max(share, len(roles.course.steady) / len(design.samples)))
    if roles.knockouts:
        places = np.searchsorted(roles.targets, arcs.target), roles.own_places(genes)[arcs.source]
        strength = abs(np.asarray(effects[places], float)).ravel() + 1e-12
        response = KnockoutResponse.of(design, roles.knockouts)
        arcs = with_knockouts(arcs, strength, response, len(design.samples))
    if roles.known is not None:
        rows = flattened(plain, execution) if dense is None else dense.rows
        arcs = with_known(arcs, roles, roles.known, rows)
    if unsigned := list(design.encoding.contrasts):
        arcs.effect[np.isin(arcs.source, unsigned) | np.isin(arcs.target, unsigned)] = 1
    if roles.screen is not None:
        arcs = with_screen(arcs, roles.screen)
    return arcs.at(np.argsort(-arcs.score))
