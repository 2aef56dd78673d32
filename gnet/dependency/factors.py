"""Spectral trimming (Ćevid, Bühlmann and Meinshausen 2020), which weakens hidden factors.

Batches, cell types and growth rate move hundreds of genes at once. Shrinking those directions
among the samples, in every column alike, leaves each linear relation between genes as it was.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from gnet._types import Array
from gnet.inputs.design import Design
from gnet.inputs.prepare import STREAMED_ABOVE
from pyx_core import simd

MARGIN = 1.5  # the cap, over the largest singular value that noise would give
LEAST_NOISE = 0.1  # a standard deviation; smoothed or duplicated data show none
LARGEST_SIDE = 2000  # of the matrix that is decomposed


@dataclass(frozen=True, eq=False)
class _Trimmed(Design):
    """A streamed design whose blocks are trimmed as they are read."""

    factors: Array = field(kw_only=True)  # factors x samples
    lost: Array = field(kw_only=True)  # columns x factors
    unit: Array = field(kw_only=True)  # a column each

    def block(self, samples: Array | slice) -> Array:
        block = super().block(samples)
        if self.source is not None:
            factors = self.factors[:, samples]
            block[:, : factors.shape[1]] -= self.lost @ factors
            block /= self.unit
        return block

    def take(self, variables: Array) -> Design:
        columns = self.encoding.all_columns_of(variables)
        return Design.take(
            replace(self, lost=self.lost[columns], unit=self.unit[columns]), variables
        )


def dominant(design: Design) -> tuple[Array, Array]:
    """The directions among the samples that exceed the cap, and the share of each that stays."""
    count, samples = len(design.names), len(design.samples)
    most = min(STREAMED_ABOVE // samples, count if samples <= LARGEST_SIDE else LARGEST_SIDE)
    values = design.rows(np.arange(0, count, -(-count // max(most, 1))))
    (short, long), wide = sorted(values.shape), len(values) >= samples
    squares, axes = np.linalg.eigh(values.T @ values if wide else values @ values.T)
    strengths = np.sqrt(np.maximum(squares[::-1][: design.effective_samples - 1], 0))
    noise = max(np.median(strengths), LEAST_NOISE * np.sqrt(long))
    cap = MARGIN * noise * (1 + np.sqrt(short / long))  # the Marchenko-Pastur edge
    strong = strengths[strengths > cap]
    axes = axes.T[::-1][: len(strong)]
    return axes if wide else axes @ values / strong[:, None], cap / strong


def trimmed(design: Design, factors: Array, kept: Array) -> Design:
    """Categorical variables stay as they are. The columns are standardised again."""
    if not len(factors):
        return design
    loadings = np.zeros((len(design.encoding.scale), len(factors)))
    loadings[: len(design.names)] = design.variable_rows(lambda rows: rows @ factors.T)
    loadings[list(design.encoding.contrasts)] = 0
    left = 1 - loadings**2 @ (1 - kept**2) / (design.effective_samples - 1)
    lost, unit = loadings * (1 - kept), np.sqrt(np.maximum(left, 1e-12))[:, None]
    if design.stored is None:
        return _Trimmed(**vars(design), factors=factors, lost=lost, unit=unit)
    stored = simd.pad(design.matrix)
    stored -= lost @ simd.pad(factors)
    stored /= unit
    return replace(design, stored=stored)
