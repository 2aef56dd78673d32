"""From the regressions to edges: probabilities, the false discovery rate, and direction."""

from typing import TYPE_CHECKING, Any

import numpy as np

from gnet._types import Array
from gnet.outliers import sound_edges

if TYPE_CHECKING:
    from gnet.dependency.result import DependencyNetwork

NEGLIGIBLE = 1e-3
CLEAR_RESPONSE, NO_RESPONSE = 4.0, 2.0  # z-scores in a knockout


def arcs(network: "DependencyNetwork", least: float) -> tuple[Array, Array, Array, Array]:
    """Source, target, inclusion and signed effect of the arcs with at least this inclusion."""
    found = network.regressions
    rows, places = np.nonzero(found.inclusion >= least)
    source, target = network.regulators[found.regulator[rows, places]], network.targets[rows]
    inclusion = found.inclusion[rows, places].astype(float)
    if network.settings.prior == "sparse":
        inclusion *= found.regulated_chance(network.design.effective_samples)[rows]
    effect = found.effect[rows, places].astype(float)
    other = source != target
    return source[other], target[other], inclusion[other], effect[other]


def _longest_list(probability: Array, fdr: float) -> Array:
    """Of the most probable edges, whose mean probability is at least 1 - fdr."""
    order = np.argsort(-probability, kind="stable")[: np.count_nonzero(probability)]
    passing = np.cumsum(probability[order]) >= (1 - fdr) * np.arange(1, len(order) + 1)
    return order[: passing.sum()]


def edges_at(
    network: "DependencyNetwork", fdr: float
) -> tuple[Array, Array, dict[str, Any], tuple[str, ...]]:
    """Source, target, the edges' columns, and notes."""
    source, target, inclusion, effect = arcs(network, NEGLIGIBLE)
    count = len(network.design.names)
    pairs, pair_of = np.unique(
        np.minimum(source, target) * count + np.maximum(source, target), return_inverse=True
    )
    both = np.zeros((2, len(pairs)))
    both[(source > target).astype(int), pair_of] = inclusion
    probability = both.max(axis=0).round(5)  # past that, only rounding tells edges apart
    mean_effect = np.bincount(pair_of, effect, len(pairs)) / np.bincount(
        pair_of, minlength=len(pairs)
    )
    notes: tuple[str, ...] = ()
    chosen = _longest_list(probability, fdr)
    knocked = {row for rows in network.knockouts.values() for row in rows.tolist()}
    if 2 * len(knocked) < len(network.design.samples):  # else extreme samples are the evidence
        ends = np.divmod(pairs[chosen], count)
        both_roles = len(np.intersect1d(network.regulators, network.targets))
        tested = len(network.regulators) * len(network.targets) - both_roles * (both_roles + 1) // 2
        sound, notes = sound_edges(network.design, *ends, tested)
        for way in (ends, ends[::-1]) if knocked else ():
            sound |= abs(network.knockout_response.at(*way)) > CLEAR_RESPONSE
        probability[np.delete(np.arange(len(pairs)), chosen[sound])] = 0
        chosen = _longest_list(probability, fdr)
    low, high = np.divmod(pairs[chosen], count)
    upward, downward = _direction(network, low, high), _direction(network, high, low)
    flip = downward & ~upward
    return (
        np.where(flip, high, low),
        np.where(flip, low, high),
        {
            "weight": probability[chosen],
            "sign": mean_effect[chosen],
            "directed": upward ^ downward,
            "effect": mean_effect[chosen],
        },
        notes,
    )


def _direction(network: "DependencyNetwork", source: Array, target: Array) -> Array:
    """Whether the regulator list, or else the knockouts, say that source acts on target."""
    may, might = np.isin(source, network.regulators), np.isin(target, network.regulators)
    listed = may & ~might
    if not network.knockouts:
        return np.asarray(listed)
    response = network.knockout_response
    forward, backward = abs(response.at(source, target)), abs(response.at(target, source))
    return np.asarray(listed | may & might & (forward > CLEAR_RESPONSE) & ~(backward > NO_RESPONSE))
