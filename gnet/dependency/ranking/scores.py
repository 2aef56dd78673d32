"""Joins the sparse and the dense evidence, and gives each pair a direction."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from gnet._types import Array
from gnet.columns.layout import variable_blocks
from gnet.dependency.knockouts import KnockoutResponse
from gnet.dependency.ranking import features, sparse, trimming
from gnet.dependency.ranking.balance import balance
from gnet.dependency.ranking.dense import DenseTerm, flattened
from gnet.dependency.ranking.known import Regulons, Trust
from gnet.dependency.roles import KnownEdges, Roles
from gnet.errors import ReliabilityWarning, whole
from gnet.inputs.design import Design
from gnet.inputs.table import Table
from gnet.notes import Note, Notes
from gnet.regression.engine import LEAST_KEPT
from gnet.running.batches import Execution, span

KEPT_PAIRS = 2_000_000  # past this, each target keeps its best regulators
SIMPLE_SIZE = 2  # where so few regulators explain a target, the strong factors are measured hubs
SCALE_REGULATORS = 256  # enough to tell the dense evidence's usual size


class Arcs(NamedTuple):
    source: Array
    target: Array
    score: Array
    effect: Array  # only its sign is shown
    dense_share: float
    trust: Trust | None = None  # in the known edges

    @property
    def notes(self) -> Notes:
        if self.trust is None or self.trust.informative:
            return ()
        text = "known_edges carried no information about these data, so expression alone was used."
        return (Note(text, ReliabilityWarning),)

    def at(self, rows: Array) -> "Arcs":
        return self._replace(**{name: getattr(self, name)[rows] for name in self._fields[:4]})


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
    forward, backward, scale = effects.tocsc(), _opposite(effects, roles, genes), 0.0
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


def with_knockouts(arcs: Arcs, strength: Array, response: KnockoutResponse, samples: int) -> Arcs:
    """The target's response to its regulator's knockout counts as far as it is clear."""
    z = response.at(arcs.source, arcs.target)
    # A gene that was never knocked out gets the response that its effect would suggest.
    size = np.where(np.isnan(z), 0.8 + strength * np.sqrt(samples) / 2, abs(z))
    score = (size * strength**0.15) ** response.clarity * arcs.score ** (1 - response.clarity)
    return arcs._replace(score=score, effect=np.where(abs(z) > 2, -z, arcs.effect))


def with_known(arcs: Arcs, roles: Roles, known: KnownEdges, rows: Array) -> Arcs:
    """If the table is informative, scores become chances. A given edge's lies above one half."""
    column = np.full(len(known.names), -1)
    column[known.regulators] = np.arange(len(known.regulators))
    covered = column[arcs.source] >= 0
    score = arcs.score / (np.sqrt(np.mean(arcs.score**2)) + 1e-30)
    # An unmeasured regulator has no evidence of its own, for or against any target.
    alone = np.zeros((len(rows), len(known.regulators)), np.float32)
    alone[:, known.regulators >= len(rows)] = np.median(score)
    alone[arcs.target[covered], column[arcs.source[covered]]] = score[covered]
    learned = Regulons.learn(known, rows, alone)
    if not learned.trust.informative:
        return arcs._replace(trust=learned.trust)
    chance = np.where(learned.listed, (1 + learned.chance) / 2, learned.chance)[roles.targets]
    chance[roles.targets[:, None] == known.regulators] = -1
    for gene, (places, odds) in roles.prior_edges.items():
        barred = np.isin(known.regulators, roles.regulators[places[odds == 0]])
        chance[np.ix_(roles.targets == gene, barred)] = -1
    least = np.quantile(chance, max(0, 1 - KEPT_PAIRS / chance.size))
    row, source = np.nonzero(chance >= np.clip(least, 0, 0.5))
    new = known.regulators[source], roles.targets[row], chance[row, source]
    others = arcs._replace(score=learned.chance_of_others(score)).at(~covered)
    parts = zip((*new, learned.sign[roles.targets[row], source]), others[:4], strict=True)
    source, target, score, effect = map(np.concatenate, parts)
    return Arcs(source, target, score, effect, arcs.dense_share, learned.trust)


def ranked(design: Design, roles: Roles, counts: Table | None, execution: Execution) -> Arcs:
    """The best first."""
    genes = len(design.names)
    plain = features.stabilised(design) if counts is None else features.steadied(design, counts)
    share, size = balance(plain, roles, execution)
    continuous = np.intersect1d(roles.regulators, features.continuous(design))
    curved, gene_of = features.with_curves(plain, continuous, roles.targets, 1 - share, execution)
    if size > SIMPLE_SIZE:
        curved = trimming.trimmed(curved, *trimming.dominant(plain))
    effects = sparse.effects(design, roles, curved, gene_of, 1 - share, execution)
    dense = DenseTerm.of(plain, roles.targets, execution) if share else None
    arcs = Arcs(*directed(effects, dense, share, roles, genes), share)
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
    return arcs.at(np.argsort(-arcs.score))


def shown(top: int | None) -> slice:
    return slice(None if top is None else whole("top", top, 0))


def as_table(arcs: Arcs, names: pd.Index, known: KnownEdges | None, rows: slice) -> pd.DataFrame:
    names = names if known is None else known.names
    table = pd.DataFrame(
        {
            "source": names.take(arcs.source[rows]),
            "target": names.take(arcs.target[rows]),
            "score": arcs.score[rows].copy(),
            "sign": np.where(arcs.effect[rows] < 0, -1, 1),
        },
        copy=False,
    )
    if known is not None:
        table["known"] = known.lists(arcs.source[rows], arcs.target[rows])
        table.attrs["known_edges"] = str(arcs.trust)
    table.attrs["dense_share"] = arcs.dense_share
    return table
