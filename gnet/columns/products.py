"""Cross-products of columns, computed once and shared by every thread."""

from dataclasses import dataclass

import numpy as np

from gnet._types import Array
from gnet.running.batches import Execution, ranges, run_batches, span
from pyx_core import simd
from pyx_core.gram import Gram
from pyx_core.stop import Stop

BLOCK = 512  # rows a matrix product; fixed, so that rounding does not depend on the threads
MAX_TABLE_BYTES = 2.4e9  # rows that do not fit are computed when needed


@dataclass(frozen=True)
class Products:
    table: Array  # the first rows
    padded: Array  # the columns that give the other rows, if there are any
    square: float  # each column's sum of squares

    def gram(self, rough_rows: bool = False) -> Gram:
        return Gram(self.padded, self.square, self.table, rough_rows)

    def block(self, rows: range, others: range) -> Array:
        if rows.stop <= len(self.table):
            return self.table[span(rows), span(others)]
        return np.asarray(self.padded[span(rows)] @ self.padded[span(others)].T)


def empty_table(rows: int, columns: int, dtype: type = np.float64) -> Array:
    return simd.zeros((rows, simd.padded(columns, simd.CANDIDATE_MULTIPLE)), dtype)


def add_products(table: Array, columns: Array, execution: Execution) -> None:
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
