"""Which variables take part."""

from collections.abc import Collection
from typing import Any

import numpy as np

from gnet._types import Array
from gnet.columns.layout import variable_blocks
from gnet.errors import counted, whole
from gnet.inputs.profile import Profile, canonical_order, profile_of
from gnet.inputs.table import Table
from gnet.inputs.transforms import DEPTH, UNIT, Transform
from gnet.notes import Note, left_out
from gnet.running.batches import span

MAX_MISSING = 0.5  # of a variable's values


def usable_in_order(table: Table, stats: Profile) -> tuple[Array, list[Note]]:
    """The variables that can be analysed, in canonical order, and notes on the others."""
    patchy = stats.missing > MAX_MISSING * len(table.samples)
    constant = ~patchy & ~(stats.high - stats.low > 1e-13 * np.abs(stats.high))
    usable = ~patchy & ~constant
    notes = [
        left_out(f"{counted(which.sum(), noun)}{why}", table.names[which])
        for which, noun, why in [
            (constant, "constant column", ""),
            (patchy, "column", " with more than half of the values missing"),
        ]
        if which.any()
    ]
    order = canonical_order(stats, table.names)
    return order[usable[order]], notes


def most_variable(
    table: Table,
    stats: Profile,
    order: Array,
    transform: Transform,
    depth: Array,
    count: int,
    keep: Collection[Any],
) -> Array:
    """Ranked on the log scale if the transform implies one; residuals all have variance 1."""
    spread = stats.spread[order]
    if transform.kind in ("counts", "log", "log_cpm"):

        def logs(variables: Array) -> Array:
            values = np.abs(table.dense(variables))
            if transform.kind != "counts":
                return transform.apply(values, table.names[variables], depth)
            return np.asarray(
                np.log1p(transform.as_counts(values, depth[:, UNIT]) / depth[:, DEPTH])
            )

        blocks = variable_blocks(len(order), len(depth))
        spread = np.concatenate([profile_of(logs(order[span(block)])).spread for block in blocks])
    kept = table.names[order].isin([*table.levels, *table.clinical])
    ranked = np.flatnonzero(~kept)[np.argsort(-spread[~kept].astype(np.float32), kind="stable")]
    kept[ranked[: whole("top_variable", count, 1)]] = True
    kept |= table.names[order].isin(list(keep))
    return np.asarray(order[kept])


def constants(table: Table, stats: Profile) -> dict[Any, Any]:
    """The one value of each constant variable."""
    flat = stats.low == stats.high
    found = dict(zip(table.names[flat], stats.low[flat].tolist(), strict=True))
    return {
        name: table.levels[name][int(v)] if name in table.levels else v for name, v in found.items()
    }
