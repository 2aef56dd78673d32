"""From the regressions to edges: probabilities, the false discovery rate, and direction."""

from typing import Any

import numpy as np

from gnet._types import Array
from gnet.calibration.discoveries import discoveries, longest_list, q_values
from gnet.calibration.null import t_test
from gnet.columns.protocol import Columns
from gnet.dependency.knockouts import KnockoutResponse
from gnet.dependency.regressions import Regressions
from gnet.dependency.roles import Roles

NEGLIGIBLE, CERTAIN = 1e-3, 1 - 1e-6  # inclusions
CLEAR_RESPONSE, NO_RESPONSE = 4.0, 2.0  # z-scores in a knockout


def _pairs(roles: Roles, found: Regressions, count: int) -> tuple[Array, ...]:
    """Both ends of each pair, its posterior odds, mean effect and effect if it is an edge.

    Either end's regression can show an edge: a hub's says little of any one target. So the pair
    gets the mean of its ends' odds, each weighted by how well it explains the data: by those odds.
    """
    rows, places = np.nonzero(found.inclusion >= NEGLIGIBLE)
    source, target = roles.regulators[found.regulator[rows, places]], roles.targets[rows]
    inclusion, effect = (v[rows, places].astype(float) for v in (found.inclusion, found.effect))
    if roles.course is None:  # else each direction is an edge of its own
        source, target = np.minimum(source, target), np.maximum(source, target)
    numbers = source * count + target
    pairs, pair_of = np.unique(numbers, return_inverse=True)
    low, high = np.divmod(pairs, count)
    ends = 1 / (1 / np.minimum(inclusion, CERTAIN) - 1)
    odds: Array = np.bincount(pair_of, ends**2, len(pairs)) / np.bincount(pair_of, ends, len(pairs))
    total, partial = np.bincount(pair_of, effect, len(pairs)), np.zeros(len(pairs))
    np.maximum.at(
        partial, pair_of, np.abs(effect) / inclusion * (inclusion > odds[pair_of].clip(max=1) / 10)
    )
    mean = total / np.maximum(np.bincount(pair_of, minlength=len(pairs)), 1)
    return low, high, odds, mean, np.copysign(np.minimum(partial, 1 - 1e-9), total)


def edges_at(
    columns: Columns,
    roles: Roles,
    found: Regressions,
    response: KnockoutResponse | None,
    fdr: float,
) -> tuple[Array, Array, dict[str, Any]]:
    """Source, target and the edges' columns. `columns` are those that were regressed."""
    low, high, odds, effect, partial = _pairs(roles, found, columns.variables)
    # Probabilities alone would let a chance edge through in one data set of a few dozen.
    null = roles.null(columns)
    tested = null.correlations(partial, high, low)
    odds *= discoveries(q_values(t_test(tested, null.samples - 2), roles.pairs), fdr).any()
    probability = (odds / (1 + odds)).round(5)  # past that, only rounding tells edges apart
    chosen = longest_list(probability, fdr)
    low, high = low[chosen], high[chosen]
    upward, downward = (
        _direction(roles, response, low, high),
        _direction(roles, response, high, low),
    )
    if roles.course is not None:
        upward, downward = upward | True, downward & False
    flip, effect = downward & ~upward, effect[chosen]
    found_columns = {"weight": probability[chosen], "sign": effect, "directed": upward ^ downward}
    return np.where(flip, high, low), np.where(flip, low, high), found_columns | {"effect": effect}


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
