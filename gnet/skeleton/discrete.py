"""Turns numbers into a few levels."""

from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.calibration.ranks import NOTABLE_TIES, tied_share
from gnet.declaration.methods import public
from gnet.errors import one_of, whole
from gnet.inputs.containers import as_table
from gnet.inputs.depth import DRAW_SEED
from gnet.inputs.filtering import usable_in_order
from gnet.inputs.profile import profile
from gnet.inputs.transforms import expression_genes, learn_transform, remaining_depth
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


def _free_of_depth(values: Array, terms: Array, seed: int) -> Array:
    """Residuals. Those of tied values would follow the depth, so a gene with ties is ranked
    among samples of like depth instead, with its ties broken at random."""
    gaps, samples = np.isnan(values), len(terms)
    values = np.where(gaps, np.nanmean(values, axis=1, keepdims=True), values)
    predictors = np.column_stack([np.ones(samples), terms])
    rest = values - (predictors @ np.linalg.lstsq(predictors, values.T, rcond=None)[0]).T
    tied = np.flatnonzero(tied_share(ranks(values)[2], samples) > NOTABLE_TIES)
    rng = np.random.default_rng([DRAW_SEED, seed])
    for group in np.array_split(np.argsort(terms[:, 0]), max(1, round(samples**0.5 / 2))):
        cells = np.ix_(tied, group)
        shaken = ranks(values[cells])[0] + rng.random((len(tied), len(group)))
        rest[cells] = (ranks(shaken)[1] - rng.random(shaken.shape)) / len(group)
    return np.where(gaps, np.nan, rest)


@public
def discretize(
    X: Any, bins: int = 10, method: str = "width", *, transform: str = "auto", seed: int = 0
) -> pd.DataFrame:
    """Cut each column into bins of equal "width" or equal "frequency", numbered from 0.

    Tied values share a bin. Missing values stay missing, and categories keep one code each.
    `transform` comes first, as in `bmss`, so that the bins do not follow depth.

    Args:
        bins: How many.
        method: "width" or "frequency".
    """
    table = as_table(X)
    values, notes = table.dense(), table.notes
    if len(table.samples) > 1 and len(table.names):
        stats = profile(table)
        order = usable_in_order(table, stats)[0]
        learned, said = learn_transform(table, stats, order, transform, True)
        depths = learned.depths(table, fitted=True)
        values = learned.apply(values, table.names, depths, np.arange(len(depths)))
        notes += said
        if transform == "auto":
            terms, said = remaining_depth(table, stats, order, learned, depths)
            if said:
                genes, values = expression_genes(table, order), values.copy()
                values[genes] = _free_of_depth(values[genes], terms, whole("seed", seed, 0))
            notes += said
    announce(*notes)
    codes = binned(values, bins, method)
    categories = table.names.isin(list(table.levels))
    codes[categories] = values[categories]
    frame = pd.DataFrame(codes.T, table.samples, table.names)
    frame.attrs["gnet_notes"] = notes
    return frame if np.isnan(codes).any() else frame.astype(np.int64)
