"""Kendall's tau-b, Spearman's rho and Pearson's r between blocks of variables."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gnet._types import Array
from gnet.running.batches import ranges
from pyx_core import kendall
from pyx_core.stop import Stop

METHODS = ("kendall", "spearman", "pearson")


def unit_rows(values: Array) -> Array:
    centred = values - values.mean(axis=1, keepdims=True)
    length = np.sqrt(np.einsum("ij,ij->i", centred, centred))[:, None]
    return np.asarray(centred / np.where(length > 1e-9, length, np.inf))


def scores(values: Array, method: str) -> Array:
    """What `associations` works on. Of ranks, any subset of the samples will do too."""
    return values if method == "pearson" else kendall.ranks(values)[0]


def associations(a: Array, b: Array | None, method: str, stop: Stop) -> Array:
    """Rows of a x rows of b. Without b, a with itself, valid above the diagonal only."""
    sides: list[Any] = [a] if b is None else [a, b]
    if method == "kendall":
        sides = [kendall.Signs(np.ascontiguousarray(side), b is None) for side in sides]
        return np.asarray(sides[0].tau(sides[-1], stop))
    if method == "spearman":
        sides = [kendall.mid_ranks(np.ascontiguousarray(side)) for side in sides]
    sides = [unit_rows(side) for side in sides]
    return np.asarray((sides[0] @ sides[-1].T).clip(-1, 1))


def block_pairs(variables: int, samples: int, method: str) -> Iterator[tuple[range, range]]:
    """Blocks that cover every pair once, each small enough for the processor's cache."""
    size = 512
    if method == "kendall":
        size = int(np.clip(2**24 // samples**2, 16, 256))
    blocks = ranges(variables, size)
    return ((rows, columns) for i, rows in enumerate(blocks) for columns in blocks[i:])


def false_discoveries(p_values: Array, tests: int) -> Array:
    """Benjamini and Hochberg's q for the smallest p-values of this many tests."""
    if not len(p_values):
        return p_values
    from statsmodels.stats.multitest import fdrcorrection

    q = fdrcorrection(p_values, alpha=0)[1]  # listing the rejections would take half the time
    return np.asarray(np.minimum(q * (tests / len(p_values)), 1))
