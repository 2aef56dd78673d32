"""The columns on which edges are ranked: stabilised values, and curves where the data show them."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from gnet._types import Array
from gnet.columns.layout import variable_blocks
from gnet.columns.protocol import Columns, DenseColumns
from gnet.inputs.design import Design
from gnet.inputs.gaps import Gaps
from gnet.inputs.profile import profile
from gnet.inputs.scaling import learn_columns
from gnet.inputs.table import Table, evenly_spaced
from gnet.running.batches import Execution, ranges, run_batches, span
from pyx_core import kendall, simd
from pyx_core.stop import Stop

OFFSET = 0.1  # of a gene's mean, added before the log
SHALLOW = 20  # counts a sample
LEAST_COUNTS = 30  # of a gene in all samples
MOST_CURVES = 2000
CURVE_VALUES = 2**25  # of all the curves, which are dense
SCREENED_SAMPLES = 2000
CURVE_ALPHA = 0.01  # for each curve, over all targets


def continuous(design: Design) -> Array:
    return np.delete(np.arange(len(design.names)), list(design.discrete))


def stabilised(design: Design) -> Columns:
    """Take logs of abundances: values that reach down to zero, hardly below, and seldom sit there.

    Their noise grows with their level. Log expression and centred data are left alone.
    """
    plain, encoding = continuous(design), design.encoding
    genes = plain[encoding.centre[plain] > 0]
    if design.transform.kind != "none" or len(genes) < max(1, 0.8 * len(plain)):
        return design.columns

    def relative(some: Array) -> Array:
        """Each gene's values over their mean."""
        values = design.columns.rows(some) * encoding.scale[some, None]
        values += encoding.slopes[some] @ design.basis.T
        return np.asarray(1 + values / encoding.centre[some, None])

    values = relative(evenly_spaced(genes, 2000, len(design.samples)))
    lowest = values.min(axis=1)
    floored = lowest > -OFFSET
    if floored.mean() * len(genes) < 0.8 * len(plain) or (lowest[floored] < OFFSET).mean() < 0.05:
        return design.columns
    if (values < 1e-6).mean() > 0.2:
        return design.columns
    matrix = np.array(design.columns.block(slice(None)))  # with so few zeros, no larger when dense
    for block in variable_blocks(len(genes), len(design.samples)):
        values = relative(genes[span(block)])
        floored = values.min(axis=1) > -OFFSET
        logs = np.log(np.maximum(values[floored], 0) + OFFSET)
        matrix[genes[span(block)][floored]] = design.columns.standardised(logs)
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
    columns: Columns, genes: Array, targets: Array, portion: float, execution: Execution
) -> tuple[Columns, Array]:
    """Add the clearest `portion` of the curves that some target follows beyond chance.

    Also returns each variable's gene.
    """
    count, samples = columns.variables, min(columns.effective_samples, SCREENED_SAMPLES)
    least = -ndtri(CURVE_ALPHA / 2 / len(targets)) / np.sqrt(samples)
    if least > 0.9 or not len(genes) or not portion:
        return columns, np.arange(count)
    seen = columns.dense() if columns.samples <= SCREENED_SAMPLES else columns.at_most(samples)
    responses = seen.rows(targets).astype(np.float32)

    def screen(block: range, stop: Stop) -> Array:
        own = genes[span(block)]
        fit = np.abs(_curves(seen.rows(own), seen).astype(np.float32) @ responses.T)
        fit[np.tile(own, 2)[:, None] == targets] = 0
        return np.asarray(fit.max(axis=1).reshape(2, -1) / (seen.effective_samples - 1))

    fit = np.hstack(run_batches(screen, ranges(len(genes), 128), execution.local(), "Curves"))
    most = min(
        round(portion * np.count_nonzero(fit > least)), MOST_CURVES, CURVE_VALUES // columns.samples
    )
    shape, place = np.divmod(np.sort(np.argsort(-fit.ravel(), kind="stable")[:most]), len(genes))
    curves = np.empty((most, columns.samples))
    for block in variable_blocks(most, 4 * columns.samples):
        distinct, own = np.unique(genes[place[span(block)]], return_inverse=True)
        both = _curves(columns.rows(distinct), columns)
        curves[span(block)] = both[shape[span(block)] * len(distinct) + own]
    return columns.extended(curves), np.append(np.arange(count), genes[place])
