"""Learns each variable's centre, scale and slopes on the covariates."""

from dataclasses import replace

import numpy as np

from gnet._types import Array
from gnet.columns.layout import layout_of, variable_blocks
from gnet.columns.protocol import Columns, DenseColumns
from gnet.inputs import gaps
from gnet.inputs.encoding import Encoding, coded_by, contrasts
from gnet.inputs.profile import Profile, profile_of
from gnet.inputs.sparse import SparseColumns
from gnet.inputs.table import Table
from gnet.inputs.transforms import Transform
from gnet.running.batches import in_parts, span

STREAMED_ABOVE = 2**24  # values; a larger sparse matrix is never made dense as a whole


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
    drawn: Array,
) -> tuple[tuple[Array, Array, Array], Array]:
    """Centres, slopes and scales, with the transformed values unless they are streamed."""
    values = np.empty((0 if streamed else len(order), len(depth)))
    centre, scale = np.empty((2, len(order)))
    slopes = np.empty((len(order), basis.shape[1]))

    def learn(block: slice) -> None:
        part = transform.apply(
            table.dense(order[block]), table.names[order[block]], depth, np.arange(len(depth))
        )
        for row in np.flatnonzero(drawn[block]).tolist():
            gaps.draw(part[row], basis, np.random.default_rng([seed, block.start + row]))
        if not streamed:
            values[block] = part
        stats = profile_of(part)
        centre[block], scale[block] = stats.mean, stats.spread / np.sqrt(len(depth) - 1)
        if basis.shape[1]:
            for own in (part[row] for row in np.flatnonzero(stats.missing)):
                np.copyto(own, gaps.expected(own, basis), where=np.isnan(own))
            centre[block] = part.mean(axis=1)
            slopes[block], scale[block] = _regress(part - centre[block, None], basis)
        scale[block][stats.low == stats.high] = 0

    in_parts(learn, [span(block) for block in variable_blocks(len(order), len(depth))])
    return (centre, slopes, scale), values


def _encoding(
    table: Table, order: Array, basis: Array, centre: Array, slopes: Array, scale: Array
) -> Encoding:
    names = table.names[order]
    levels = {name: found for name, found in table.levels.items() if name in names}
    blocks = sorted(names.get_indexer([name for name in levels if len(levels[name]) > 2]).tolist())
    tables, more_slopes, more_scales = {}, [slopes], [scale]
    for variable, codes in zip(blocks, table.dense(order[blocks]), strict=True):
        tables[variable] = contrasts(codes, len(levels[names[variable]]))
        coded = coded_by(tables[variable], codes)
        own_slopes, own_scales = _regress(coded, basis)
        slopes[variable], scale[variable] = own_slopes[0], np.sqrt(np.mean(own_scales**2))
        more_slopes.append(own_slopes[1:])
        more_scales.append(np.full(len(coded) - 1, scale[variable]))
    further = np.zeros(len(order), int)
    further[blocks] = [table.shape[1] - 1 for table in tables.values()]
    extra = layout_of(further)
    return Encoding(
        names, levels, tables, extra, centre, np.vstack(more_slopes), np.concatenate(more_scales)
    )


def learn_columns(
    table: Table,
    stats: Profile,
    order: Array,
    drawn: Array,
    transform: Transform,
    depth: Array,
    basis: Array,
    seed: int,
    keep_spent: bool = False,
) -> tuple[Columns, Encoding, Array]:
    """The columns of the variables in `order`, and the places there of any that end up constant.

    Those are left out unless `keep_spent`. The gaps of the `drawn` ones are filled at random.
    """
    streamed = table.is_sparse and len(order) * len(depth) > STREAMED_ABOVE and not drawn.any()
    if transform.kind == "none" and not (basis.shape[1] or table.is_sparse or drawn.any()):
        scale = stats.spread[order] / np.sqrt(len(depth) - 1)
        moments = stats.mean[order], np.empty((len(order), 0)), scale
        values, rows = table.values, order
    else:
        moments, values = _moments(table, order, transform, depth, basis, seed, streamed, drawn)
        rows = np.arange(len(order))
    encoding = _encoding(table, order, basis, *moments)
    spent = np.flatnonzero(encoding.scale[: len(order)] == 0)
    if keep_spent:
        encoding = replace(encoding, scale=np.maximum(encoding.scale, 1e-6))
    elif len(spent):
        left = np.delete(np.arange(len(order)), spent)
        encoding, order, rows = encoding.take(left), order[left], rows[left]
    if streamed:
        reading = table.take_variables(order), transform, encoding, depth
        return SparseColumns(encoding.extra, basis, *reading), encoding, spent
    padded = encoding.encode(values, basis, rows)
    return DenseColumns(encoding.extra, basis, padded), encoding, spent
