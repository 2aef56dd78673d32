"""Shallow counts blur every correlation, so a difference in depth would look like rewiring."""

from dataclasses import replace

import numpy as np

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


def evenly_deep(table: Table, given: Array, kind: str) -> Table:
    """Counts, thinned at random until their depth no longer follows `given`."""
    if kind not in ("auto", "counts"):
        return table
    stats = profile(table)
    transform = learn_transform(table, stats, usable_in_order(table, stats)[0], kind, True)[0]
    if transform.kind != "counts":
        return table
    depths, ranks = transform.depths(table), kendall.ranks(given[None] * 1.0)[1][0]
    logs, ranks = np.log(depths[:, DEPTH]), ranks - ranks.mean()
    trend = ranks * (ranks @ logs) / (ranks @ ranks)
    if t_test(trend.std() / max(logs.std(), 1e-9), len(logs) - 2) > UNEVEN_AT:
        return table
    shares, genes = np.exp(trend.min() - trend), table.names.get_indexer(transform.genes)
    values = table.dense().copy()
    counts = transform.as_counts(values[genes], depths[:, UNIT])
    thinned = np.random.default_rng(DRAW_SEED).binomial(np.nan_to_num(counts).astype(int), shares)
    values[genes] = np.where(np.isnan(counts), np.nan, thinned)
    text = (
        f"Depth differs along the given variable, so the counts were thinned at random to the "
        f"shallower side, keeping at least {shares.min():.0%}."
    )
    return replace(table, values=values).noting(Note(text, TransformWarning))
