"""Transforms of expression values. Each is learned once, and applies alike to new samples."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.columns.layout import variable_blocks
from gnet.errors import InputError, TransformWarning, counted, listing, one_of
from gnet.inputs import counts
from gnet.inputs.profile import Profile
from gnet.inputs.table import Table
from gnet.notes import Note, Notes
from gnet.running.batches import span
from gnet.storage.schema import stored

TRANSFORMS = ("auto", "none", "log", "log_cpm", "normal_scores", "counts")
MIN_GENES = 20  # with fewer, depth cannot be told from biology
SMALL_INTEGER = 10  # genotypes, scores and grades end here
UNLOGGED = 30  # log expression stays below this
UNEVEN = 0.2  # the standard deviation of the log depth
MAX_KNOTS = 4096  # of the sorted values that normal scores keep for each gene

_DESCRIPTIONS = {
    "counts": "look like raw counts, so sequencing depth was removed: they were replaced by "
    "negative binomial quantile residuals",
    "log": "are positive and skewed, so they were replaced by log2(x + 1)",
}


@stored
@dataclass(frozen=True, eq=False)
class Transform:
    kind: str = "none"
    genes: pd.Index = field(default_factory=lambda: pd.Index([]))  # in canonical order
    parameters: Array = field(default_factory=lambda: np.empty((0, 0)))  # a row a gene
    randomised_below: float = 1e300  # a mean count; other genes' residuals get no random part

    def depths(self, table: Table) -> Array:
        """What the transform needs to know of each whole sample."""
        if self.kind not in ("counts", "log_cpm"):
            return np.ones(len(table.samples))
        places = table.names.get_indexer(self.genes)
        if (absent := places < 0).mean() > (0.5 if self.kind == "counts" else 0):
            raise InputError(
                f"The '{self.kind}' transform finds a sample's depth from all genes, and "
                f"{counted(absent.sum(), 'gene')} are missing ({listing(self.genes[absent])}). "
                "Give the whole matrix."
            )
        values = table.values[places[~absent]]
        if self.kind == "counts":
            return counts.depths(values, *self.parameters[~absent].T)
        totals = values.sum(axis=0) if table.is_sparse else np.nansum(values, axis=0)
        return np.maximum(np.asarray(totals, np.float64), 1e-300)

    def apply(
        self,
        values: Array,
        names: pd.Index,
        depth: Array,
        seed: int | None,
        samples: Array | None = None,
    ) -> Array:
        """Transform dense rows. `seed` is for the fitted samples: all, or those numbered."""
        genes = self.genes.get_indexer(names)
        if not (chosen := genes >= 0).any():
            return values
        out, genes = values.copy(), genes[chosen]
        block = values[chosen]
        if self.kind != "normal_scores" and (block < 0).any():
            raise InputError(
                f"The '{self.kind}' transform needs values of at least 0, but "
                f"{listing(names[chosen][(block < 0).any(axis=1)], 3)} has negative ones. "
                "Are the data transformed already? Then use transform='none'."
            )
        if self.kind == "counts":
            keys = genes.astype(np.uint64) + np.uint64(((seed or 0) << 24) % 2**63)
            mean, dispersion = np.ascontiguousarray(self.parameters[genes].T)
            samples = np.arange(len(depth)) if samples is None else samples
            randomised = (mean < self.randomised_below) & (seed is not None)
            out[chosen] = counts.quantile_residuals(
                block, mean, dispersion, depth, keys, samples, randomised
            )
        elif self.kind == "normal_scores":
            out[chosen] = _normal_scores(block, self.parameters[genes])
        else:
            out[chosen] = np.log2(1 + block * (1e6 / depth if self.kind == "log_cpm" else 1))
        return out

    def invert(self, values: Array, names: pd.Index, depth: Array) -> Array:
        """Back to the data's units, in place."""
        genes = self.genes.get_indexer(names)
        if not (chosen := genes >= 0).any():
            return values
        from scipy.special import ndtr

        block, parameters = values[chosen], self.parameters[genes[chosen]]
        if self.kind == "counts":
            block = counts.counts_at(ndtr(block), parameters[:, 0], parameters[:, 1], depth)
        elif self.kind == "normal_scores":
            for row, knots in zip(block, parameters, strict=True):
                row[:] = np.nanquantile(knots, ndtr(row))
        else:
            block = np.maximum(2**block - 1, 0) * (depth / 1e6 if self.kind == "log_cpm" else 1)
        values[chosen] = block
        return values


def _normal_scores(values: Array, knots: Array) -> Array:
    from scipy.special import ndtri

    ranks = np.empty_like(values)
    for row, own, out in zip(values, knots, ranks, strict=True):
        own = own[~np.isnan(own)]
        below = np.searchsorted(own, row, "left") + np.searchsorted(own, row, "right")
        out[:] = np.where(np.isnan(row), np.nan, (below + 1) / (2 * len(own) + 2))
    scores: Array = ndtri(ranks)
    return scores


def _uneven_depth(table: Table, stats: Profile, genes: Array) -> bool:
    """Whether two halves of the genes agree that the samples' totals differ widely."""
    if len(genes) < 4:
        return False
    first, second = (
        np.log(counts.depths(table.values[half], stats.mean[half], np.ones(len(half))))
        for half in (genes[::2], genes[1::2])
    )
    shared = np.cov(first, second)[0, 1]
    return bool(shared > max(UNEVEN**2, first.std() * second.std() / 2))


def _look_like_counts(table: Table, stats: Profile, genes: Array) -> bool:
    large = genes[(stats.whole[genes] > 0) & (stats.high[genes] > SMALL_INTEGER)]
    return _uneven_depth(table, stats, large)


def _automatic(table: Table, stats: Profile, numeric: Array) -> tuple[str, Array]:
    positive = numeric[stats.low[numeric] >= 0]
    if len(positive) < max(MIN_GENES, 0.8 * len(numeric)):
        return "none", positive
    integers = positive[stats.whole[positive] > 0]
    if len(integers) >= 0.8 * len(positive):
        high = stats.high[integers]
        # Small integers reach their top value in many columns; shallow counts thin out instead.
        thins_out = high.max() > 3 and (high == high.max()).mean() < 0.05
        return "counts" if high.max() > SMALL_INTEGER or thins_out else "none", integers
    graded = positive[stats.two_valued[positive] == 0]
    if not len(graded) or stats.high[graded].max() < UNLOGGED or stats.skew[graded].mean() < 0.5:
        return "none", positive
    # Estimated counts (salmon, RSEM) are not whole numbers, but differ in depth as counts do.
    return ("counts", positive) if _uneven_depth(table, stats, graded) else ("log", graded)


def learn_transform(
    table: Table, stats: Profile, order: Array, kind: Any
) -> tuple[Transform, Notes]:
    """`order` lists the usable variables canonically."""
    one_of("transform", kind, TRANSFORMS)
    genes = order
    if table.levels or table.clinical:
        genes = order[~table.names[order].isin([*table.levels, *table.clinical])]
    notes: Notes = ()
    if kind == "auto":
        kind, genes = _automatic(table, stats, genes)
        if kind != "none":
            notes = (
                Note(
                    f"The values of {counted(len(genes), 'gene')} {_DESCRIPTIONS[kind]}. "
                    "transform='none' leaves them as they are.",
                    TransformWarning,
                ),
            )
        elif len(genes) < MIN_GENES and _look_like_counts(table, stats, genes):
            notes = (
                Note(
                    f"These may be raw counts, but depth cannot be told from biology in under "
                    f"{MIN_GENES} genes, so they were left as they are. Give the whole matrix, or "
                    "transform='counts'.",
                    TransformWarning,
                ),
            )
    elif kind in ("log", "normal_scores"):
        genes = genes[stats.two_valued[genes] == 0]
    if kind == "none" or not len(genes):
        return Transform(), notes
    parameters = np.empty((len(genes), 0))
    if kind == "counts":
        parameters = np.column_stack(counts.fit_counts(table.values[genes]))
    elif kind == "normal_scores":
        samples = len(table.samples)
        knots = np.linspace(0, samples - 1, min(samples, MAX_KNOTS)).round().astype(int)
        blocks = variable_blocks(len(genes), samples)
        parameters = np.vstack([np.sort(table.dense(genes[span(b)]))[:, knots] for b in blocks])
    return Transform(kind, table.names[genes], parameters), notes
