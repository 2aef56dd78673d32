"""From the regressions to edges: probabilities, the false discovery rate, and direction."""

from typing import Any

import numpy as np

from gnet._types import Array
from gnet.dependency.knockouts import KnockoutResponse
from gnet.dependency.regressions import Regressions
from gnet.dependency.roles import Roles
from gnet.inputs.design import Design
from gnet.inputs.outliers import sound_edges
from gnet.notes import Notes

NEGLIGIBLE = 1e-3
CLEAR_RESPONSE, NO_RESPONSE = 4.0, 2.0  # z-scores in a knockout


def _arcs(roles: Roles, found: Regressions, shrinkage: Array) -> tuple[Array, Array, Array, Array]:
    """Source, target, inclusion and signed effect of the arcs that are not negligible."""
    rows, places = np.nonzero(found.inclusion >= NEGLIGIBLE)
    source, target = roles.regulators[found.regulator[rows, places]], roles.targets[rows]
    inclusion = found.inclusion[rows, places].astype(float) * shrinkage[rows]
    effect = found.effect[rows, places].astype(float)
    other = source != target
    return source[other], target[other], inclusion[other], effect[other]


def _longest_list(probability: Array, fdr: float) -> Array:
    """Of the most probable edges, whose mean probability is at least 1 - fdr."""
    order = np.argsort(-probability, kind="stable")[: np.count_nonzero(probability)]
    passing = np.cumsum(probability[order]) >= (1 - fdr) * np.arange(1, len(order) + 1)
    return order[: passing.sum()]


def edges_at(
    design: Design,
    roles: Roles,
    found: Regressions,
    response: KnockoutResponse | None,
    sparse: bool,
    fdr: float,
) -> tuple[Array, Array, dict[str, Any], Notes]:
    """Source, target, the edges' columns, and notes."""
    shrinkage = (
        found.regulated_chance(design.effective_samples) if sparse else np.ones(len(roles.targets))
    )
    source, target, inclusion, effect = _arcs(roles, found, shrinkage)
    count = len(design.names)
    pairs, pair_of = np.unique(
        np.minimum(source, target) * count + np.maximum(source, target), return_inverse=True
    )
    both = np.zeros((2, len(pairs)))
    both[(source > target).astype(int), pair_of] = inclusion
    probability = both.max(axis=0).round(5)  # past that, only rounding tells edges apart
    mean_effect = np.bincount(pair_of, effect, len(pairs)) / np.bincount(
        pair_of, minlength=len(pairs)
    )
    notes: Notes = ()
    chosen = _longest_list(probability, fdr)
    knocked = {row for rows in roles.knockouts.values() for row in rows.tolist()}
    if 2 * len(knocked) < len(design.samples):  # else extreme samples are the evidence
        ends = np.divmod(pairs[chosen], count)
        both_roles = len(np.intersect1d(roles.regulators, roles.targets))
        tested = len(roles.regulators) * len(roles.targets) - both_roles * (both_roles + 1) // 2
        sound, notes = sound_edges(design, *ends, tested)
        for way in (ends, ends[::-1]) if response else ():
            assert response is not None
            sound |= abs(response.at(*way)) > CLEAR_RESPONSE
        probability[np.delete(np.arange(len(pairs)), chosen[sound])] = 0
        chosen = _longest_list(probability, fdr)
    low, high = np.divmod(pairs[chosen], count)
    upward, downward = (
        _direction(roles, response, low, high),
        _direction(roles, response, high, low),
    )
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


def _direction(
    roles: Roles, response: KnockoutResponse | None, source: Array, target: Array
) -> Array:
    """Whether the regulator list, or else the knockouts, say that source acts on target."""
    may, might = np.isin(source, roles.regulators), np.isin(target, roles.regulators)
    listed = may & ~might
    if response is None:
        return np.asarray(listed)
    forward, backward = abs(response.at(source, target)), abs(response.at(target, source))
    return np.asarray(listed | may & might & (forward > CLEAR_RESPONSE) & ~(backward > NO_RESPONSE))
