"""Per-variable statistics, and the canonical order that follows from them."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.columns.layout import variable_blocks
from gnet.inputs.table import Table
from gnet.running.batches import in_parts, span
from pyx_core.columns import describe


@dataclass(frozen=True)
class Profile:
    """See `pyx_core.columns.describe`."""

    missing: Array
    low: Array
    high: Array
    two_valued: Array
    whole: Array
    mean: Array
    spread: Array
    skew: Array
    pattern: Array
    projection: Array

    def __getitem__(self, variables: Any) -> "Profile":
        return Profile(*(getattr(self, field.name)[variables] for field in fields(self)))


def _probe(samples: int) -> Array:
    direction = np.sin(np.arange(1.0, samples + 1) ** 2 % 1009.3)
    direction -= direction.mean()
    unit: Array = direction / (np.linalg.norm(direction) or 1)
    return unit


def profile_of(values: Array) -> Profile:
    return Profile(*describe(values, _probe(values.shape[1])))


def profile(table: Table) -> Profile:
    probe = _probe(len(table.samples))
    blocks = variable_blocks(*table.values.shape)
    parts = in_parts(lambda block: describe(table.dense(span(block)), probe), blocks)
    found = parts[0] if len(parts) == 1 else np.hstack(parts)
    if table.levels:  # coded by first appearance, so that the names of the levels do not matter
        coded = table.names.get_indexer(list(table.levels))
        values = np.array([pd.factorize(row)[0] for row in table.dense(coded)], np.float64)
        found[-2:, coded] = describe(values, probe)[-2:]
    return Profile(*found)


def canonical_order(stats: Profile, names: pd.Index) -> Array:
    """An order that depends on the values alone. Names only settle it among copies."""
    projection = stats.projection.round(9)
    order = np.argsort(stats.pattern)
    if np.diff(stats.pattern[order]).all():
        return order
    order = np.lexsort((projection, stats.pattern))
    tied = (np.diff(stats.pattern[order]) == 0) & (np.diff(projection[order]) == 0)
    if tied.any():
        among = order[np.append(tied, False) | np.append(False, tied)]
        text = np.zeros(len(order), int)
        text[among] = np.unique(np.array(names[among].astype(str), str), return_inverse=True)[1]
        order = np.lexsort((text, stats.mean.astype(np.float32), projection, stats.pattern))
    return order
