"""Turns numbers into a few levels."""

from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.declaration.methods import public
from gnet.errors import one_of, whole
from gnet.inputs.containers import as_table
from gnet.inputs.filtering import usable_in_order
from gnet.inputs.profile import profile
from gnet.inputs.transforms import learn_transform
from gnet.notes import announce
from pyx_core.kendall import ranks

MAX_BINS = 100


def binned(values: Array, bins: int, method: str) -> Array:
    """Each row's bins, from 0. Tied values share a bin, and missing ones stay missing."""
    whole("bins", bins, 2, MAX_BINS)
    gaps = np.isnan(values)
    if one_of("method", method, ("width", "frequency")) == "width":
        low, high = (
            extreme.reduce(values, axis=1, keepdims=True) for extreme in (np.fmin, np.fmax)
        )
        position = (values - low) / np.where(high > low, high - low, 1)
    else:
        present = np.maximum((~gaps).sum(axis=1, keepdims=True), 1)
        position = (ranks(values)[1] - 0.5) / present
    # The nudge keeps a value that lies on a boundary from falling either way by rounding.
    return np.where(gaps, np.nan, np.minimum(np.floor(position * bins + 1e-9), bins - 1))


@public
def discretize(
    X: Any, bins: int = 10, method: str = "width", *, transform: str = "auto", seed: int = 0
) -> pd.DataFrame:
    """Cut each column into bins of equal "width" or equal "frequency", numbered from 0.

    Tied values share a bin. Missing values stay missing, and categories keep one code each.
    `transform` comes first, as in `bmss`, so that the bins of raw counts do not follow depth.
    """
    table = as_table(X)
    values, notes = table.dense(), table.notes
    if len(table.samples) > 1 and len(table.names):
        stats = profile(table)
        learned, said = learn_transform(table, stats, usable_in_order(table, stats)[0], transform)
        values = learned.apply(values, table.names, learned.depths(table), whole("seed", seed, 0))
        notes += said
    announce(*notes)
    codes = binned(values, bins, method)
    categories = table.names.isin(list(table.levels))
    codes[categories] = values[categories]
    frame = pd.DataFrame(codes.T, table.samples, table.names)
    frame.attrs["gnet_notes"] = notes
    return frame if np.isnan(codes).any() else frame.astype(np.int64)
