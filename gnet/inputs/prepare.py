"""From a table to a design: everything that is learned from the data before a method runs."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gnet._types import Array
from gnet.errors import InputError, counted, listing, whole
from gnet.inputs.covariates import Adjustment, covariate_table
from gnet.inputs.dependence import dependence_notes, find_copies
from gnet.inputs.design import Design
from gnet.inputs.encoding import Encoding, contrasts
from gnet.inputs.joining import join
from gnet.inputs.outcome import Outcome
from gnet.inputs.profile import (
    BLOCK_VALUES,
    Profile,
    canonical_order,
    profile,
    profile_of,
    variable_blocks,
)
from gnet.inputs.table import Table
from gnet.inputs.transforms import Transform, learn_transform
from gnet.running.batches import span
from gnet.running.resources import require_memory

MAX_MISSING = 0.5  # of a variable's values
DENSE_BYTES = 28  # for each value
STREAMED_ABOVE = 2**24  # values; a larger sparse matrix is never made dense as a whole


@dataclass(frozen=True)
class Preparation:
    transform: str = "auto"
    top_variable: int | None = None
    seed: int = 0
    keep: Collection[Any] = ()  # whatever top_variable says
    only: Collection[Any] | None = None  # the other columns serve just to learn the transform


def working_bytes(table: Table, how: Preparation) -> float:
    """The memory that the design takes, with the copies made on the way and by the kernels."""
    variables, samples = table.values.shape
    if how.top_variable is not None:
        variables = min(variables, whole("top_variable", how.top_variable, 1) + len(how.keep))
    if table.is_sparse and variables * samples > STREAMED_ABOVE:
        return streamed_bytes(table)
    return float(DENSE_BYTES * variables * samples)


def streamed_bytes(table: Table) -> float:
    return float(48 * table.values.nnz + 80 * BLOCK_VALUES)


def design_of(data: Any, covariates: Any, how: Preparation, memory: Any = None) -> Design:
    joined = join(data, covariates=covariates)
    remedy = "Use fewer genes (top_variable=), or raise memory=."
    require_memory(working_bytes(joined.table, how), memory, "Preparing these data", remedy)
    return prepare(joined.table, covariate_table(joined.sheets.get("covariates")), how)


def prepare(table: Table, covariates: Table | None, how: Preparation) -> Design:
    seed, samples = whole("seed", how.seed, 0), len(table.samples)
    if not len(table.names):
        raise InputError("X has no columns. Give a table of samples x genes.")
    stats = profile(table)
    order, notes = _usable(table, stats)
    transform, said = learn_transform(table, stats, order, how.transform)
    notes += said
    depth = transform.depths(table)
    if len(empty := table.samples[depth < 1e-3 * np.median(depth)]):
        notes.append(f"Samples with next to no counts add only noise; leave out {listing(empty)}.")
    if how.top_variable is not None:
        order = _most_variable(table, stats, order, transform, depth, how)
        notes.append(f"Kept the {len(order):,} most variable of {len(table.names):,} columns.")
    if how.only is not None:
        order = order[table.names[order].isin(list(how.only))]
    adjustment = None if covariates is None else Adjustment.learn(covariates)
    basis = np.empty((samples, 0))
    if adjustment is not None and covariates is not None:
        basis = adjustment.basis(covariates)
        if basis.shape[1] < len(adjustment.centre) - len(adjustment.levels):
            notes.append("Some covariates are constant or repeat others, and add nothing.")

    streamed = table.is_sparse and len(order) * samples > STREAMED_ABOVE
    if transform.kind == "none" and not basis.shape[1] and not table.is_sparse:
        scale = stats.spread[order] / np.sqrt(samples - 1)
        moments = stats.mean[order], np.empty((len(order), 0)), scale
        values, rows = table.values, order
    else:
        moments, values = _moments(table, order, transform, depth, basis, seed, streamed)
        rows = np.arange(len(order))
    encoding = _encoding(table, order, basis, *moments)
    if len(spent := np.flatnonzero(encoding.scale[: len(order)] == 0)):
        reason = (
            "the covariates explain entirely" if basis.shape[1] else "the transform made constant"
        )
        notes.append(
            f"Left out {counted(len(spent), 'column')} that {reason}: "
            f"{listing(encoding.names[spent])}."
        )
        left = np.delete(np.arange(len(order)), spent)
        encoding, order, rows = encoding.take(left), order[left], rows[left]
    if not len(order) and how.only is None:
        raise InputError(f"No column of X is left to analyse. {' '.join(notes)}")

    design = Design(
        encoding=encoding,
        transform=transform,
        adjustment=adjustment,
        covariates=covariates,
        basis=basis,
        depth=depth,
        discrete=_discrete(table, stats, order, transform),
        copies=(),
        samples=table.samples,
        all_names=table.names,
        places=order,
        constants={
            table.names[j]: table.levels[table.names[j]][0]
            if table.names[j] in table.levels
            else low
            for j in np.flatnonzero(stats.low == stats.high)
            for low in [float(stats.low[j])]
        },
        notes=(),
        seed=seed,
        stored=None if streamed else encoding.encode(values, basis, rows),
        source=table.take_variables(order) if streamed else None,
    )
    design = replace(design, copies=find_copies(design, stats.projection[order], stats.skew[order]))
    return replace(design, notes=(*table.notes, *notes, *dependence_notes(design)))


def _usable(table: Table, stats: Profile) -> tuple[Array, list[str]]:
    patchy = stats.missing > MAX_MISSING * len(table.samples)
    constant = ~patchy & ~(stats.high - stats.low > 1e-13 * np.abs(stats.high))
    usable = ~patchy & ~constant
    notes = [
        f"Left out {counted(which.sum(), noun)}{why}: {listing(table.names[which])}."
        for which, noun, why in [
            (constant, "constant column", ""),
            (patchy, "column", " with more than half of the values missing"),
        ]
        if which.any()
    ]
    if gaps := int(stats.missing[usable].sum()):
        names = table.names[usable & (stats.missing > 0)]
        notes.append(
            f"Filled {counted(gaps, 'missing value')} in {counted(len(names), 'column')} "
            f"({listing(names)}) with the column's mean."
        )
    order = canonical_order(stats, table.names)
    return order[usable[order]], notes


def _most_variable(
    table: Table, stats: Profile, order: Array, transform: Transform, depth: Array, how: Preparation
) -> Array:
    """Ranked on the log scale if the transform implies one; residuals all have variance 1."""
    spread = stats.spread[order]
    if transform.kind in ("counts", "log", "log_cpm"):
        per = depth / 1e6 if transform.kind == "log_cpm" else depth
        spread = np.concatenate(
            [
                profile_of(np.log1p(np.abs(table.dense(order[span(block)])) / per)).spread
                for block in variable_blocks(len(order), len(depth))
            ]
        )
    kept = table.names[order].isin([*table.levels, *table.clinical])
    ranked = np.flatnonzero(~kept)[np.argsort(-spread[~kept].astype(np.float32), kind="stable")]
    kept[ranked[: whole("top_variable", how.top_variable, 1)]] = True
    kept |= table.names[order].isin(list(how.keep))
    return np.asarray(order[kept])


def _regress(centred: Array, basis: Array) -> tuple[Array, Array]:
    """Slopes on the covariates, and the scale of the rest: 0 if nothing is left."""
    samples, rank = basis.shape
    slopes = centred @ basis / samples
    rest = np.linalg.norm(centred - slopes @ basis.T, axis=1)
    rest[rest <= 1e-7 * np.linalg.norm(centred, axis=1)] = 0
    return slopes, rest / np.sqrt(samples - rank - 1)


def _moments(
    table: Table,
    order: Array,
    transform: Transform,
    depth: Array,
    basis: Array,
    seed: int,
    streamed: bool,
) -> tuple[tuple[Array, Array, Array], Array]:
    """Centres, slopes and scales, with the transformed values unless they are streamed."""
    values = np.empty((0 if streamed else len(order), len(depth)))
    centre, scale = np.empty((2, len(order)))
    slopes = np.empty((len(order), basis.shape[1]))
    for block in map(span, variable_blocks(len(order), len(depth))):
        part = transform.apply(table.dense(order[block]), table.names[order[block]], depth, seed)
        if not streamed:
            values[block] = part
        stats = profile_of(part)
        centre[block], scale[block] = stats.mean, stats.spread / np.sqrt(len(depth) - 1)
        if basis.shape[1]:
            centre[block], filled = _fill_gaps(part, stats, basis)
            slopes[block], scale[block] = _regress(filled - centre[block, None], basis)
        scale[block][stats.low == stats.high] = 0
    return (centre, slopes, scale), values


def _fill_gaps(values: Array, stats: Profile, basis: Array) -> tuple[Array, Array]:
    """Fill with what the covariates predict: the overall mean would carry a batch into the gap."""
    values = values.copy()
    predictors = np.column_stack([np.ones(len(basis)), basis])
    for row in np.flatnonzero(stats.missing):
        gap = np.isnan(values[row])
        fit = np.linalg.lstsq(predictors[~gap], values[row, ~gap] - stats.mean[row], rcond=None)[0]
        values[row, gap] = stats.mean[row] + predictors[gap] @ fit
    return values.mean(axis=1), values


def _encoding(
    table: Table, order: Array, basis: Array, centre: Array, slopes: Array, scale: Array
) -> Encoding:
    names = table.names[order]
    levels = {name: found for name, found in table.levels.items() if name in names}
    blocks = sorted(names.get_indexer([name for name in levels if len(levels[name]) > 2]).tolist())
    tables, more_slopes, more_scales = {}, [slopes], [scale]
    for variable, codes in zip(blocks, table.dense(order[blocks]), strict=True):
        tables[variable] = contrasts(codes, len(levels[names[variable]]))
        coded = tables[variable][np.nan_to_num(codes).astype(int)].T * ~np.isnan(codes)
        own_slopes, own_scales = _regress(coded, basis)
        slopes[variable], scale[variable] = own_slopes[0], np.sqrt(np.mean(own_scales**2))
        more_slopes.append(own_slopes[1:])
        more_scales.append(np.full(len(coded) - 1, scale[variable]))
    extra = Encoding.layout(len(order), tables)
    return Encoding(
        names, levels, tables, extra, centre, np.vstack(more_slopes), np.concatenate(more_scales)
    )


def _discrete(
    table: Table, stats: Profile, order: Array, transform: Transform
) -> dict[int, Outcome]:
    names = table.names[order]
    chosen = stats.two_valued[order] > 0
    if transform.kind != "none":
        chosen &= ~names.isin(transform.genes)
    if table.levels:
        chosen |= names.isin(list(table.levels))
    found = {}
    for variable in np.flatnonzero(chosen).tolist():
        name, place = names[variable], order[variable]
        values = table.dense(slice(place, place + 1))[0]
        levels = table.levels.get(name)
        if levels is None:
            if not stats.whole[place] and (values == stats.high[place]).sum() < 3:
                continue  # a gene seen in a cell or two
            kind = int if stats.whole[place] else float
            levels = (kind(stats.low[place]), kind(stats.high[place]))
            values = (values - levels[0]) / (levels[1] - levels[0])
        codes = np.nan_to_num(values, nan=-1).astype(np.int8)
        family = "logistic" if len(levels) == 2 else "multinomial"
        found[variable] = Outcome(name, family, codes, levels)
    return found
