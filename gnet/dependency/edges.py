"""From the regressions to edges: probabilities, the false discovery rate, and direction."""

from typing import TYPE_CHECKING, Any

import numpy as np

from gnet._types import Array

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
        inclusion *= found.regulated_chance()[rows]
    effect = found.effect[rows, places].astype(float)
    if unsigned := list(network.design.encoding.contrasts):
        effect = np.where(np.isin(source, unsigned) | np.isin(target, unsigned), abs(effect), effect)
    other = source != target
    return source[other], target[other], inclusion[other], effect[other]


def edges_at(network: "DependencyNetwork", fdr: float) -> tuple[Array, Array, dict[str, Any]]:
    """The longest list of the most probable edges whose mean probability is at least 1 - fdr."""
    source, target, inclusion, effect = arcs(network, NEGLIGIBLE)
    count = len(network.design.names)
    pairs, pair_of = np.unique(
        np.minimum(source, target) * count + np.maximum(source, target), return_inverse=True
    )
    both = np.zeros((2, len(pairs)))
    both[(source > target).astype(int), pair_of] = inclusion
    probability = both.max(axis=0)
    order = np.argsort(-probability, kind="stable")
    passing = np.cumsum(probability[order]) >= (1 - fdr) * np.arange(1, len(order) + 1)
    chosen = order[: passing.sum()]
    low, high = np.divmod(pairs[chosen], count)
    upward, downward = _direction(network, low, high), _direction(network, high, low)
    flip = downward & ~upward
    return (
        np.where(flip, high, low),
        np.where(flip, low, high),
        {
            "weight": probability[chosen],
            "sign": np.bincount(pair_of, effect, len(pairs))[chosen],
            "directed": upward ^ downward,
        },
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
