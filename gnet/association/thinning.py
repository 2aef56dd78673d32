"""Shallow counts blur every correlation, so a difference in depth would look like rewiring.

So would a gene that one group hardly expresses.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.calibration.null import t_test
from gnet.errors import TransformWarning
from gnet.inputs.depth import DRAW_SEED
from gnet.inputs.filtering import usable_in_order
from gnet.inputs.profile import profile
from gnet.inputs.table import Table
from gnet.inputs.transforms import DEPTH, UNIT, learn_transform
from gnet.notes import Note
from pyx_core import kendall

UNEVEN_AT = 0.05  # the level of the test that depth follows the given variable
LEAST_DETECTED = 10  # samples of a group, or a quarter of it, in which a gene must be seen
FAR_LOWER = 3.0  # standard deviations
UNSEEN, LOW = 2, 1  # a gene's state in a group, if it is not plainly on


def off_in_groups(table: Table, groups: Array) -> pd.DataFrame:
    """Genes x groups: UNSEEN if nearly always at its floor; LOW if it may be mere background."""
    values, sizes = table.dense(), np.bincount(groups)
    by_group = pd.DataFrame(values.T).groupby(groups)
    mean, spread = by_group.mean().to_numpy().T, by_group.std().to_numpy().T
    seen = (values > np.fmin.reduce(values, axis=1, keepdims=True)) @ np.eye(len(sizes))[groups]
    unseen = seen < np.minimum(LEAST_DETECTED, sizes / 4)
    top = np.nan_to_num(mean, nan=-np.inf).argmax(axis=1)[:, None]
    gap, usual = (np.take_along_axis(v, top, 1) for v in (mean, spread))
    low = gap - mean > FAR_LOWER * np.sqrt((spread**2 + usual**2) / 2)
    low |= (gap - mean > usual) & (FAR_LOWER * spread < usual)
    return pd.DataFrame(np.where(unseen, UNSEEN, LOW * low), table.names)


def _shares_along(depth: Array, given: Array) -> Array | None:
    logs, ranks = np.log(depth), kendall.ranks(given[None] * 1.0)[1][0]
    ranks -= ranks.mean()
    trend = ranks * (ranks @ logs) / (ranks @ ranks)
    if t_test(trend.std() / max(logs.std(), 1e-9), len(logs) - 2) > UNEVEN_AT:
        return None
    return np.asarray(np.exp(trend.min() - trend))


def _shares_by_group(counts: Array, groups: Array, seen: Array) -> Array:
    """Genes x samples: down to the gene's lowest mean among the groups in which it is seen."""
    means = counts @ (np.eye(seen.shape[1]) / np.bincount(groups))[groups]
    least = np.where(seen, means, np.inf).min(axis=1, keepdims=True)
    return np.asarray(np.minimum(least / np.maximum(means, 1e-9), 1)[:, groups])


def evenly_deep(table: Table, given: Array, off: pd.DataFrame | None, kind: str) -> Table:
    """Counts, thinned at random until they no longer follow `given`, which with `off` is groups."""
    if kind not in ("auto", "counts"):
        return table
    stats = profile(table)
    transform = learn_transform(table, stats, usable_in_order(table, stats)[0], kind, True)[0]
    if transform.kind != "counts":
        return table
    depths, genes = transform.depths(table), table.names.get_indexer(transform.genes)
    values = table.dense().copy()
    counts = transform.as_counts(values[genes], depths[:, UNIT])
    whole = np.nan_to_num(counts).astype(int)
    if off is not None:
        shares = _shares_by_group(whole, given, off.to_numpy()[genes] != UNSEEN)
        text = "Each gene's counts were thinned at random to the same mean in every group."
    elif (along := _shares_along(depths[:, DEPTH], given)) is not None:
        shares = along
        text = (
            f"Depth differs along the given variable, so the counts were thinned at random to the "
            f"shallower side, keeping at least {shares.min():.0%}."
        )
    else:
        return table
    thinned = np.random.default_rng(DRAW_SEED).binomial(whole, shares)
    values[genes] = np.where(np.isnan(counts), np.nan, thinned)
    return replace(table, values=values).noting(Note(text, TransformWarning))
