"""Cross-products of a design's columns, computed once and shared by every thread."""

from dataclasses import replace

import numpy as np

from gnet._types import Array
from gnet.inputs.design import Design
from gnet.inputs.profile import BLOCK_VALUES
from gnet.running.batches import Execution, ranges, run_batches, span
from pyx_core import simd
from pyx_core.gram import Gram
from pyx_core.stop import Stop

BLOCK = 512  # rows a matrix product; fixed, so that rounding does not depend on the threads
DOUBLE_UP_TO = 8192  # columns; wider tables are kept in single precision
MAX_TABLE_BYTES = 2.4e9  # rows that do not fit are computed when needed


def table_bytes(columns: int) -> int:
    return columns**2 * (8 if columns <= DOUBLE_UP_TO else 4)


def on_demand(design: Design, rough_rows: bool = False) -> Gram:
    return Gram(design.columns, design.effective_samples - 1, rough_rows=rough_rows)


def _fill(table: Array, columns: Array, execution: Execution) -> None:
    """Add the products of the table's first rows with all columns, using their symmetry."""
    stored = len(table)

    def work(rows: range, stop: Stop) -> None:
        for start in range(rows.start, len(columns), 8 * BLOCK):
            if stop.raised:
                return
            others = slice(start, min(start + 8 * BLOCK, len(columns)))
            product = columns[span(rows)] @ columns[others].T
            table[span(rows), others] += product
            low, high = max(start, rows.stop), min(others.stop, stored)
            if low < high:
                table[low:high, span(rows)] += product[:, low - start : high - start].T

    run_batches(work, ranges(stored, BLOCK), execution.local(), "Cross-products")


def stored_rows(design: Design, execution: Execution, spare_bytes: float) -> Array:
    """As many of the first rows as fit."""
    count = len(design.encoding.scale)
    stored = min(count, int(spare_bytes * count / table_bytes(count)))
    width = simd.padded(count, simd.CANDIDATE_MULTIPLE)
    table = simd.zeros((stored, width), np.float64 if count <= DOUBLE_UP_TO else np.float32)
    _fill(table, design.matrix, execution)
    return table


def from_table(table: Array, design: Design) -> Gram:
    if table.shape[1] % simd.CANDIDATE_MULTIPLE:
        table = simd.pad(table, simd.CANDIDATE_MULTIPLE)
    return Gram(np.empty((len(table), 0)), design.effective_samples - 1, table)


def streamed_table(design: Design, execution: Execution) -> Array:
    """All products, from a few hundred samples at a time."""
    count = len(design.encoding.scale)
    table = simd.zeros((count, simd.padded(count, simd.CANDIDATE_MULTIPLE)))
    assert design.source is not None
    by_sample = replace(design, source=replace(design.source, values=design.source.values.tocsc()))
    pieces = ranges(len(design.samples), max(64, BLOCK_VALUES // count // 2))
    quiet = replace(execution.local(), progress=False)
    for group in ranges(len(pieces), 4):
        blocks = run_batches(
            lambda piece, _: by_sample.block(span(piece)), pieces[span(group)], quiet, "Reading"
        )
        _fill(table, np.hstack(blocks), quiet)
    return table
