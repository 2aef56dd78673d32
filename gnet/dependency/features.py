"""The design on which edges are ranked: stabilised values, and curves where the data show them."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from gnet._types import Array
from gnet.inputs.design import Design
from gnet.inputs.encoding import Encoding
from gnet.inputs.prepare import STREAMED_ABOVE
from gnet.inputs.scaling import learn_encoding, learn_moments
from gnet.inputs.table import Table
from gnet.running.batches import Execution, ranges, run_batches, span
from pyx_core import kendall, simd
from pyx_core.stop import Stop

OFFSET = 0.1  # of a gene's mean, added before the log
SHALLOW = 20  # counts a sample
LEAST_COUNTS = 30  # of a gene in all samples
MOST_CURVES = 2000
CURVE_ALPHA = 0.01  # for each curve, over all targets


def _continuous(design: Design) -> Array:
    return np.delete(np.arange(len(design.names)), list(design.discrete))


def stabilised(design: Design) -> Design:
    """Take logs of abundances: values that reach down to zero, hardly below, and seldom sit there.

    Their noise grows with their level. Log expression and centred data are left alone.
    """
    plain, encoding = _continuous(design), design.encoding
    small = len(design.names) * len(design.samples) <= STREAMED_ABOVE
    genes = plain[encoding.centre[plain] > 0]
    if design.transform.kind != "none" or not small or not len(genes):
        return design
    values = design.matrix[genes] * encoding.scale[genes, None]
    values = 1 + (values + encoding.slopes[genes] @ design.basis.T) / encoding.centre[genes, None]
    lowest = values.min(axis=1)
    floored = lowest > -OFFSET
    if floored.sum() < 0.8 * len(plain) or (lowest[floored] < OFFSET).mean() < 0.05:
        return design
    if (values < 1e-6).mean() > 0.2:
        return design
    stored = design.columns.copy()
    logs = np.log(np.maximum(values[floored], 0) + OFFSET)
    stored[genes[floored]] = simd.pad(design.standardised(logs))
    return replace(design, stored=stored)


def shallow_counts(table: Table, design: Design) -> Table | None:
    """The design's variables as counted, if a tenth of the genes have only a few a sample."""
    transform = design.transform
    if transform.kind != "counts":
        return None
    means = transform.parameters[transform.genes.isin(design.names), 0]
    if not len(means) or np.quantile(means, 0.1) > SHALLOW:
        return None
    return table.take_variables(design.places) if design.source is None else design.source


def steadied(design: Design, counts: Table) -> Design:
    """Count residuals without their random part, which calibrates tests but only blurs a ranking.

    The rarest genes keep it: two of them seen in the same cell would head the list.
    """
    transform = replace(design.transform, randomised_below=LEAST_COUNTS / len(design.samples))
    everyone, streamed, basis = np.arange(len(design.names)), design.stored is None, design.basis
    (centre, slopes, scale), values = learn_moments(
        counts, everyone, transform, design.depth, basis, design.seed, streamed
    )
    encoding = learn_encoding(counts, everyone, basis, centre, slopes, np.maximum(scale, 1e-6))
    stored = None if streamed else encoding.encode(values, basis)
    return replace(design, transform=transform, encoding=encoding, stored=stored)


def _curves(rows: Array, design: Design) -> Array:
    """A bump and a wave in each row's ranks, uncorrelated with the row and with each other."""
    position = 2 * kendall.ranks(rows)[1] / (rows.shape[1] + 1) - 1
    basis = [rows]
    for power in (position**2, position**2 * position):
        curve = design.standardised(power)
        for earlier in basis:
            curve -= (
                earlier
                * (np.einsum("ij,ij->i", curve, earlier) / (design.effective_samples - 1))[:, None]
            )
        basis.append(design.standardised(curve))
    return np.vstack(basis[1:])


def with_curves(
    design: Design, regulators: Array, targets: Array, execution: Execution
) -> tuple[Design, Array]:
    """Add the regulators' curves that some target clearly follows. Returns each variable's gene."""
    count, samples = len(design.names), design.effective_samples
    genes = np.intersect1d(regulators, _continuous(design))
    least = -ndtri(CURVE_ALPHA / 2 / len(targets)) / np.sqrt(samples)
    if count * len(design.samples) > STREAMED_ABOVE or least > 0.9 or not len(genes):
        return design, np.arange(count)
    responses = design.matrix[targets].astype(np.float32)

    def screen(block: range, stop: Stop) -> tuple[Array, Array, Array]:
        curves, owner = (
            _curves(design.matrix[genes[span(block)]], design),
            np.tile(genes[span(block)], 2),
        )
        fit = np.abs(curves.astype(np.float32) @ responses.T) / (samples - 1)
        fit[owner[:, None] == targets] = 0
        best = fit.max(axis=1)
        return curves[best > least], owner[best > least], best[best > least]

    parts = run_batches(screen, ranges(len(genes), 128), execution.local(), "Curves")
    curves, owner, strength = map(np.concatenate, zip(*parts, strict=True))
    kept = np.sort(np.argsort(-strength, kind="stable")[:MOST_CURVES])
    total, contrasts = count + len(kept), design.encoding.contrasts
    stored = np.vstack([design.columns[:count], simd.pad(curves[kept]), design.columns[count:]])
    extra, ones = Encoding.layout(total, contrasts), np.ones(len(stored))
    encoding = Encoding(
        pd.RangeIndex(total), {}, contrasts, extra, ones[:total], ones[:, None], ones
    )
    wider = replace(design, encoding=encoding, stored=stored, places=np.arange(total))
    return wider, np.append(np.arange(count), owner[kept])
