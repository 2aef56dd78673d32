"""Evidence beyond expression joins a ranking: knockouts, a screen, time and known edges."""

import numpy as np

from gnet._types import Array
from gnet.dependency.knockouts import KnockoutResponse
from gnet.dependency.ranking.arcs import KEPT_PAIRS, Arcs
from gnet.dependency.ranking.known import Regulons
from gnet.dependency.roles import KnownEdges, Roles
from gnet.dependency.screen import Screen

SCREEN_FDR = 0.05


def with_knockouts(arcs: Arcs, strength: Array, response: KnockoutResponse, samples: int) -> Arcs:
    """The target's response to its regulator's knockout counts as far as it is clear."""
    z = response.at(arcs.source, arcs.target)
    # A gene that was never knocked out gets the response that its effect would suggest.
    size = np.where(np.isnan(z), 0.8 + strength * np.sqrt(samples) / 2, abs(z))
    score = (size * strength**0.15) ** response.clarity * arcs.score ** (1 - response.clarity)
    return arcs._replace(score=score, effect=np.where(abs(z) > 2, -z, arcs.effect))


def with_screen(arcs: Arcs, screen: Screen) -> Arcs:
    """Tested effects come first. A perturbed gene's other edges count by their response."""
    names = arcs.names.append(screen.names.difference(arcs.names, sort=False))
    row, column = (
        screen.names.get_indexer(names)[arcs.source],
        screen.targets.get_indexer(names)[arcs.target],
    )
    found, listed = screen.discovered(SCREEN_FDR), np.zeros(screen.z.shape, bool)
    listed[found] = True
    response = np.where(row < 0, 1, screen.z[row, column])
    rest = arcs._replace(score=arcs.score * ((1 + response**2) / 2) ** 0.25).at(
        (row < 0) | ~listed[row, column]
    )
    z, ends = screen.z[found], (screen.names[found[0]], screen.targets[found[1]])
    new = *map(names.get_indexer, ends), rest.score.max(initial=0) + abs(z), -z
    source, target, score, effect = map(np.concatenate, zip(new, rest[:4], strict=True))
    return arcs._replace(source=source, target=target, score=score, effect=effect, names=names)


def _normalised(arcs: Arcs) -> Array:
    return np.asarray(arcs.score / (np.sqrt(np.mean(arcs.score**2)) + 1e-30))


def with_lags(arcs: Arcs, lagged: Arcs, share: float) -> Arcs:
    """The ranking that ignores time keeps this share. The lags give the sign."""
    both = [np.concatenate(parts) for parts in zip(lagged[:4], arcs[:4], strict=True)]
    score = np.append((1 - share) * _normalised(lagged), share * _normalised(arcs))
    pairs = both[0].astype(np.int64) * len(arcs.names) + both[1]
    _, first, which = np.unique(pairs, return_index=True, return_inverse=True)
    source, target, _, effect = (values[first] for values in both)
    return arcs._replace(
        source=source, target=target, score=np.bincount(which, score), effect=effect
    )


def with_known(arcs: Arcs, roles: Roles, known: KnownEdges, rows: Array) -> Arcs:
    """If the table is informative, scores become chances. A given edge's lies above one half."""
    column = np.full(len(known.names), -1)
    column[known.regulators] = np.arange(len(known.regulators))
    covered = column[arcs.source] >= 0
    score = _normalised(arcs)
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
    return Arcs(source, target, score, effect, arcs.dense_share, known.names, learned.trust)
