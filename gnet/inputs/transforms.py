"""Transforms of expression values. Each is learned once, and applies alike to new samples."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from gnet._types import Array
from gnet.columns.layout import variable_blocks
from gnet.errors import InputError, TransformWarning, counted, listing, one_of
from gnet.inputs import counts
from gnet.inputs.depth import DRAW_SEED, depth_terms, rise_together
from gnet.inputs.profile import Profile
from gnet.inputs.scales import MIN_GENES, Scale, scale_of, unlogged
from gnet.inputs.table import Table, evenly_spaced
from gnet.notes import Note, Notes
from gnet.running.batches import span
from gnet.storage.schema import stored

TRANSFORMS = ("auto", "none", "log", "log_cpm", "normal_scores", "counts")
MAX_KNOTS = 4096  # of the sorted values that normal scores keep for each gene
DEPTH, UNIT = 0, 1  # the columns of what `Transform.depths` gives


def _smallest_positive(values: Any, axis: int) -> Array:
    if isinstance(values, np.ndarray):
        return np.asarray(np.fmin.reduce(np.where(values > 0, values, np.inf), axis=axis))
    entries, least = values.tocoo(), np.full(values.shape[1 - axis], np.inf)
    positive = entries.data > 0
    np.minimum.at(least, (entries.col, entries.row)[axis][positive], entries.data[positive])
    return least


@stored
@dataclass(frozen=True, eq=False)
class Transform:
    """A gene's `parameters` are, for counts, its mean and dispersion; for normal scores, its sorted
    values; for logs, its offset and, if samples are divided by their depth, its mean."""

    kind: str = "none"
    genes: pd.Index = field(default_factory=lambda: pd.Index([]))
    parameters: Array = field(default_factory=lambda: np.empty((0, 0)))  # a row a gene
    randomised_below: float = 1e300  # a mean count; other genes' residuals get no random part
    # Counts are given as log(1 + unit * count) / log_base, or with a base of 0 as unit * count.
    log_base: float = 0.0
    unit: float = 1.0  # 0 if each sample has its own

    def as_counts(self, values: Any, unit: Array) -> Any:
        """The counts behind the values, dense or sparse."""
        if not self.log_base and self.unit == 1:
            return values
        if isinstance(values, np.ndarray):
            return np.rint(unlogged(values, self.log_base) / unit)
        found = values.tocsr(copy=True)
        found.data = np.rint(unlogged(found.data, self.log_base) / unit[found.indices])
        return found

    def units(self, values: Any) -> Array:
        if self.unit:
            return np.full(values.shape[1], self.unit)
        return unlogged(np.minimum(_smallest_positive(values, 0), 1e9), self.log_base)

    def depths(self, table: Table, fitted: bool = False) -> Array:
        """Samples x (depth, unit): what the transform needs to know of each whole sample."""
        found = np.ones((len(table.samples), 2))
        by_depth = self.kind == "log" and self.parameters.shape[1] > 1
        if self.kind not in ("counts", "log_cpm") and not by_depth:
            return found
        places = table.names.get_indexer(self.genes)
        if (absent := places < 0).mean() > (0 if self.kind == "log_cpm" else 0.5):
            raise InputError(
                f"The '{self.kind}' transform finds a sample's depth from all genes, and "
                f"{counted(absent.sum(), 'gene')} are missing ({listing(self.genes[absent])}). "
                "Give the whole matrix."
            )
        values, parameters = table.values[places[~absent]], self.parameters[~absent]
        if self.kind == "counts":
            found[:, UNIT] = self.units(values)
            estimate = counts.drawn_depths if fitted else counts.depths
            found[:, DEPTH] = estimate(self.as_counts(values, found[:, UNIT]), *parameters.T)
        elif by_depth:  # every gene counts alike, whatever its units
            found[:, DEPTH] = counts.depths(
                values / parameters[:, 1:], *np.ones((2, len(parameters)))
            )
        else:
            totals = values.sum(axis=0) if table.is_sparse else np.nansum(values, axis=0)
            found[:, DEPTH] = np.maximum(totals, 1e-300) / 1e6
        return found

    def apply(
        self, values: Array, names: pd.Index, depths: Array, fitted: Array | None = None
    ) -> Array:
        """Transform dense rows. For fitted samples, `fitted` gives their numbers."""
        genes = self.genes.get_indexer(names)
        if not (chosen := genes >= 0).any():
            return values
        out, genes = values.copy(), genes[chosen]
        block, parameters, depth = values[chosen], self.parameters[genes], depths[:, DEPTH].copy()
        if self.kind != "normal_scores" and (block < 0).any():
            raise InputError(
                f"The '{self.kind}' transform needs values of at least 0, but "
                f"{listing(names[chosen][(block < 0).any(axis=1)], 3)} has negative ones. "
                "Are the data transformed already? Then use transform='none'."
            )
        if self.kind == "counts":
            mean, dispersion = np.ascontiguousarray(parameters.T)
            samples = np.arange(len(depth)) if fitted is None else fitted
            randomised = (mean < self.randomised_below) & (fitted is not None)
            block, keys = self.as_counts(block, depths[:, UNIT]), genes.astype(np.uint64)
            out[chosen] = counts.quantile_residuals(
                block, mean, dispersion, depth, keys, samples, randomised
            )
        elif self.kind == "normal_scores":
            out[chosen] = _normal_scores(block, parameters)
        else:
            out[chosen] = np.log2(parameters[:, :1] + block / depth)
        return out

    def invert(self, values: Array, names: pd.Index, depths: Array) -> Array:
        """Back to the data's units, in place."""
        genes = self.genes.get_indexer(names)
        if not (chosen := genes >= 0).any():
            return values
        block, parameters, depth = values[chosen], self.parameters[genes[chosen]], depths[:, DEPTH]
        if self.kind == "counts":
            block = counts.counts_at(
                scipy.special.ndtr(block), parameters[:, 0], parameters[:, 1], depth
            )
            block *= depths[:, UNIT]
            block = np.log1p(block) / self.log_base if self.log_base else block
        elif self.kind == "normal_scores":
            for row, knots in zip(block, parameters, strict=True):
                row[:] = np.nanquantile(knots, scipy.special.ndtr(row))
        else:
            block = np.maximum(2**block - parameters[:, :1], 0) * depth
        values[chosen] = block
        return values


def _normal_scores(values: Array, knots: Array) -> Array:
    ranks = np.empty_like(values)
    for row, own, out in zip(values, knots, ranks, strict=True):
        own = own[~np.isnan(own)]
        below = np.searchsorted(own, row, "left") + np.searchsorted(own, row, "right")
        out[:] = np.where(np.isnan(row), np.nan, (below + 1) / (2 * len(own) + 2))
    scores: Array = scipy.special.ndtri(ranks)
    return scores


def _described(scale: Scale, by_depth: bool) -> Note:
    guise = "logged " * bool(scale.log_base) + "normalised " * (not scale.unit)
    what = (
        f"look like {guise or 'raw '}counts, so sequencing depth was removed: they were replaced "
        "by negative binomial quantile residuals"
        if scale.kind == "counts"
        else "are positive and long-tailed, so they were "
        + "divided by their sample's depth and " * by_depth
        + "replaced by log2(x + the gene's least positive value)"
    )
    genes = counted(len(scale.genes), "gene")
    text = f"The values of {genes} {what}. transform='none' leaves them as they are."
    return Note(text, TransformWarning)


def expression_genes(table: Table, order: Array) -> Array:
    if not table.levels and not table.clinical:
        return order
    return np.asarray(order[~table.names[order].isin([*table.levels, *table.clinical])])


def learn_transform(
    table: Table, stats: Profile, order: Array, kind: Any, network: bool
) -> tuple[Transform, Notes]:
    """`order` lists the usable variables canonically. A network adjusts for other depth later."""
    genes, automatic = (
        expression_genes(table, order),
        one_of("transform", kind, TRANSFORMS) == "auto",
    )
    if kind in ("log", "normal_scores"):
        genes = genes[stats.two_valued[genes] == 0]
    scale = scale_of(table, stats, genes, network) if automatic else Scale(kind, genes)
    genes = scale.genes
    if scale.kind == "none" or not len(genes):
        return Transform(), ()
    learned = Transform(scale.kind, table.names[genes], log_base=scale.log_base, unit=scale.unit)
    parameters, by_depth = np.ones((len(genes), 1)), False
    if scale.kind == "counts":
        values = table.values[genes]
        values = learned.as_counts(values, learned.units(values))
        # A gene's place seeds its residuals, and should be the same in every guise of the counts.
        weights = np.random.default_rng(DRAW_SEED).integers(2**20, size=values.shape[1]) * 1.0
        places = np.argsort(
            (values if table.is_sparse else np.nan_to_num(values)) @ weights, kind="stable"
        )
        parameters = np.column_stack(counts.fit_counts(values))[places]
        learned = replace(learned, genes=learned.genes[places])
    elif scale.kind == "normal_scores":
        samples = len(table.samples)
        knots = np.linspace(0, samples - 1, min(samples, MAX_KNOTS)).round().astype(int)
        blocks = variable_blocks(len(genes), samples)
        parameters = np.vstack([np.sort(table.dense(genes[span(b)]))[:, knots] for b in blocks])
    elif automatic:
        parameters = _smallest_positive(table.values[genes], 1)[:, None]
        some = table.spaced(genes, 200)
        if by_depth := not network and rise_together(
            np.log(some + _smallest_positive(some, 1)[:, None])
        ):
            parameters = np.column_stack([parameters, stats.mean[genes]])
    return replace(learned, parameters=parameters), (_described(scale, by_depth),) * automatic


def remaining_depth(
    table: Table, stats: Profile, order: Array, transform: Transform, depths: Array
) -> tuple[Array, Notes]:
    """Samples x terms for any depth that the transform leaves, and a note if there are some."""
    genes = expression_genes(table, order[stats.two_valued[order] == 0])
    if len(genes) < MIN_GENES:
        return depths[:, :0], ()
    some = evenly_spaced(genes, 1000, len(depths))
    rows = transform.apply(table.dense(some), table.names[some], depths, np.arange(len(depths)))
    terms = depth_terms(rows, depths[:, DEPTH] if transform.kind == "counts" else None)
    text = (
        "The genes follow their samples' depth or overall level, so that was adjusted for like a "
        "covariate. transform='none' leaves it in."
    )
    return terms, (Note(text, TransformWarning),) * bool(terms.size)
