"""Spectral trimming (Ćevid, Bühlmann and Meinshausen 2020), which weakens hidden factors.

Batches, cell types and growth rate move hundreds of genes at once. Shrinking those directions
among the samples, in every column alike, leaves each linear relation between genes as it was.
"""

from functools import partial

import numpy as np

from gnet._types import Array
from gnet.columns.protocol import Columns, Samples
from gnet.inputs.scaling import STREAMED_ABOVE

MARGIN = 1.5  # the cap, over the largest singular value that noise would give
LEAST_NOISE = 0.1  # a standard deviation; smoothed or duplicated data show none
LARGEST_SIDE = 2000  # of the matrix that is decomposed


def dominant(columns: Columns) -> tuple[Array, Array]:
    """The directions among the samples that exceed the cap, and the share of each that stays."""
    count, samples = columns.variables, columns.samples
    most = min(STREAMED_ABOVE // samples, count if samples <= LARGEST_SIDE else LARGEST_SIDE)
    values = columns.rows(np.arange(0, count, -(-count // max(most, 1))))
    (short, long), wide = sorted(values.shape), len(values) >= samples
    squares, axes = np.linalg.eigh(values.T @ values if wide else values @ values.T)
    strengths = np.sqrt(np.maximum(squares[::-1][: columns.effective_samples - 1], 0))
    noise = max(np.median(strengths), LEAST_NOISE * np.sqrt(long))
    cap = MARGIN * noise * (1 + np.sqrt(short / long))  # the Marchenko-Pastur edge
    strong = strengths[strengths > cap]
    axes = axes.T[::-1][: len(strong)]
    return axes if wide else axes @ values / strong[:, None], cap / strong


def _trim(
    lost: Array, factors: Array, unit: Array, block: Array, which: Array, samples: Samples
) -> Array:
    return np.asarray((block - lost[which] @ factors[:, samples]) / unit[which])


def trimmed(columns: Columns, factors: Array, kept: Array) -> Columns:
    """Categorical variables stay as they are. The columns are standardised again."""
    if not len(factors):
        return columns
    loadings = np.zeros((columns.count, len(factors)))
    loadings[: columns.variables] = columns.each_row(lambda rows: rows @ factors.T)
    loadings[np.flatnonzero(np.diff(columns.extra))] = 0
    left = 1 - loadings**2 @ (1 - kept**2) / (columns.effective_samples - 1)
    lost, unit = loadings * (1 - kept), np.sqrt(np.maximum(left, 1e-12))[:, None]
    return columns.transformed(partial(_trim, lost, factors, unit))
