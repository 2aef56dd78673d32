"""The columns on which edges are ranked: stabilised values, and curves where the data show them."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from gnet._types import Array
from gnet.columns.protocol import Columns, DenseColumns
from gnet.inputs.design import Design
from gnet.inputs.gaps import Gaps
from gnet.inputs.profile import profile
from gnet.inputs.scaling import STREAMED_ABOVE, learn_columns
from gnet.inputs.table import Table
from gnet.running.batches import Execution, ranges, run_batches, span
from pyx_core import kendall, simd
from pyx_core.stop import Stop

OFFSET = 0.1  # of a gene's mean, added before the log
SHALLOW = 20  # counts a sample
LEAST_COUNTS = 30  # of a gene in all samples
MOST_CURVES = 2000
CURVE_ALPHA = 0.01  # for each curve, over all targets


def continuous(design: Design) -> Array:
    return np.delete(np.arange(len(design.names)), list(design.discrete))


def stabilised(design: Design) -> Columns:
    """Take logs of abundances: values that reach down to zero, hardly below, and seldom sit there.

    Their noise grows with their level. Log expression and centred data are left alone.
    """
    plain, encoding = continuous(design), design.encoding
    small = len(design.names) * len(design.samples) <= STREAMED_ABOVE
    genes = plain[encoding.centre[plain] > 0]
    if design.transform.kind != "none" or not small or not len(genes):
        return design.columns
    values = encoding.unadjusted(design.matrix, design.basis)[genes]
    values = 1 + values / encoding.centre[genes, None]
    lowest = values.min(axis=1)
    floored = lowest > -OFFSET
    if floored.sum() < 0.8 * len(plain) or (lowest[floored] < OFFSET).mean() < 0.05:
        return design.columns
    if (values < 1e-6).mean() > 0.2:
        return design.columns
    matrix = design.matrix.copy()
    logs = np.log(np.maximum(values[floored], 0) + OFFSET)
    matrix[genes[floored]] = design.columns.standardised(logs)
    return DenseColumns(encoding.extra, design.basis, simd.pad(matrix))


def shallow_counts(table: Table, design: Design) -> Table | None:
    """The design's variables as counted, if a tenth of the genes have only a few a sample."""
    transform = design.transform
    if transform.kind != "counts":
        return None
    means = transform.parameters[transform.genes.isin(design.names), 0]
    if not len(means) or np.quantile(means, 0.1) > SHALLOW:
        return None
    return table.take_variables(design.places)


def steadied(design: Design, counts: Table) -> Columns:
    """Count residuals without their random part, which calibrates tests but only blurs a ranking.

    The rarest genes keep it: two of them seen in the same cell would head the list.
    """
    transform = replace(design.transform, randomised_below=LEAST_COUNTS / len(design.samples))
    everyone, stats = np.arange(len(design.names)), profile(counts)
    drawn = Gaps.DRAWN.drawn(counts, stats)
    how = transform, design.depth, design.basis, design.seed
    return learn_columns(counts, stats, everyone, drawn, *how, keep_spent=True)[0]


def _curves(rows: Array, columns: Columns) -> Array:
    """A bump and a wave in each row's ranks, uncorrelated with the row and with each other."""
    position = 2 * kendall.ranks(rows)[1] / (rows.shape[1] + 1) - 1
    basis = [rows]
    for power in (position**2, position**2 * position):
        curve = columns.standardised(power)
        for earlier in basis:
            curve -= (
                earlier
                * (np.einsum("ij,ij->i", curve, earlier) / (columns.effective_samples - 1))[:, None]
            )
        basis.append(columns.standardised(curve))
    return np.vstack(basis[1:])


def with_curves(
    columns: Columns, genes: Array, targets: Array, execution: Execution
) -> tuple[Columns, Array]:
    """Add these genes' curves that some target clearly follows. Returns each variable's gene."""
    count, samples = columns.variables, columns.effective_samples
    least = -ndtri(CURVE_ALPHA / 2 / len(targets)) / np.sqrt(samples)
    if count * columns.samples > STREAMED_ABOVE or least > 0.9 or not len(genes):
        return columns, np.arange(count)
    responses = columns.rows(targets).astype(np.float32)

    def screen(block: range, stop: Stop) -> tuple[Array, Array, Array]:
        curves, owner = (
            _curves(columns.rows(genes[span(block)]), columns),
            np.tile(genes[span(block)], 2),
        )
        fit = np.abs(curves.astype(np.float32) @ responses.T) / (samples - 1)
        fit[owner[:, None] == targets] = 0
        best = fit.max(axis=1)
        return curves[best > least], owner[best > least], best[best > least]

    parts = run_batches(screen, ranges(len(genes), 128), execution.local(), "Curves")
    curves, owner, strength = map(np.concatenate, zip(*parts, strict=True))
    kept = np.sort(np.argsort(-strength, kind="stable")[:MOST_CURVES])
    return columns.extended(curves[kept]), np.append(np.arange(count), owner[kept])
