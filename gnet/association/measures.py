"""Kendall's tau-b, Spearman's rho and Pearson's r between blocks of variables."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gnet._types import Array
from gnet.calibration.ranks import NOTABLE_TIES, adjusted_ranks
from gnet.errors import InterpretationWarning
from gnet.inputs.design import Design
from gnet.notes import Note, Notes
from gnet.running.batches import ranges
from pyx_core import kendall
from pyx_core.stop import Stop

METHODS = ("kendall", "spearman", "pearson")
NO_KENDALL = Note(
    "Kendall's tau cannot be adjusted for covariates or depth where values are tied, so the "
    "measure is Spearman's partial correlation.",
    InterpretationWarning,
)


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


def for_measure(design: Design, method: str) -> tuple[Array, str, Notes]:
    """The rows to rank or correlate, the measure to compute on them, and any note."""
    if method == "pearson" or not design.basis.shape[1]:
        return design.matrix, method, ()
    ranks, tied = adjusted_ranks(design, np.arange(len(design.names)))
    if (tied <= NOTABLE_TIES).all():
        return design.matrix, method, ()
    return design.columns.standardised(ranks), "pearson", (NO_KENDALL,) * (method == "kendall")
