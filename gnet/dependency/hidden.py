"""Hidden factors: batches, cell types, growth rate and whatever else moves many genes at once."""

from typing import Any

import numpy as np

from gnet._types import Array
from gnet.columns.protocol import Columns
from gnet.errors import whole
from gnet.inputs.depth import DRAW_SEED
from gnet.inputs.table import evenly_spaced

MOST_FACTORS = 20  # by default
LARGEST_SIDE = 2000  # of the matrix that is decomposed
ABOVE_NOISE = 1.5  # times the largest variance that noise would give
LEAST_UNIQUE = 0.05  # of a gene's variance, so that no one gene is a factor
LEAST_GENES = 25  # that a factor must be spread over; a smaller group is told by its own genes


def decomposed_rows(columns: Columns) -> Array:
    """Very many genes are stood in for by an even sample of them."""
    most = 4 * LARGEST_SIDE if columns.samples <= LARGEST_SIDE / 4 else LARGEST_SIDE / 2
    return columns.rows(evenly_spaced(np.arange(columns.variables), int(most), columns.samples))


def spectrum(rows: Array, freedom: int) -> tuple[Array, Array]:
    """The variances of the principal components, and the genes' loadings as orthonormal rows."""
    side = rows.T if len(rows) >= rows.shape[1] else rows
    squares, axes = np.linalg.eigh(side @ side.T)
    rank = min(np.count_nonzero(squares > 1e-9 * squares[-1]), freedom)
    squares, axes = squares[::-1][:rank], axes.T[::-1][:rank]
    return squares / freedom, axes if side is rows else axes @ side / np.sqrt(squares)[:, None]


def hidden_factors(columns: Columns, wanted: Any, lagged: bool = False) -> Array:
    """Factors x samples, standardised. `wanted` is "auto" or their number.

    Scores are drawn from their posterior in a factor model. A plain principal component
    holds each gene's own noise, and so would seem to predict it. If the factors are `lagged` it
    would not, and their means serve best. A trend then counts, however few the genes that share it.
    """
    freedom, automatic = columns.effective_samples - 1, isinstance(wanted, str) and wanted == "auto"
    most = (
        MOST_FACTORS
        if automatic
        else whole("factors", wanted, 0, min(freedom - 2, columns.variables - 1, 50))
    )
    least_genes = np.clip(columns.variables / 6, 2, LEAST_GENES) if lagged else LEAST_GENES
    if not most or (automatic and columns.variables < 2 * least_genes):
        return np.empty((0, columns.samples))
    rows = decomposed_rows(columns)
    variances, loadings = spectrum(rows, freedom)
    genes, most = loadings.shape[1], min(most, len(variances) - 1)
    # The noise that is left after each number of components.
    noise = (genes - np.cumsum(variances)[:most]) / (genes - np.arange(1, most + 1))
    noise *= freedom / (freedom - np.arange(1, most + 1))
    chosen = np.arange(most)
    if automatic:
        edge = noise * (1 + np.sqrt(genes / freedom)) ** 2  # Marchenko and Pastur's
        strong = np.logical_and.accumulate(variances[:most] > ABOVE_NOISE * edge)
        spread = 1 / (loadings[:most] ** 4).sum(axis=1) >= least_genes
        chosen = chosen[strong & spread & (chosen < freedom / 4)]
    if not len(chosen):
        return np.empty((0, columns.samples))
    loadings = loadings[chosen] * np.sign(loadings[chosen].sum(axis=1, keepdims=True) + 1e-12)
    loadings *= np.sqrt(np.maximum(variances[chosen] - noise[chosen[-1]], 1e-9))[:, None]
    weights = loadings / np.maximum(1 - (loadings**2).sum(axis=0), LEAST_UNIQUE)
    doubt = np.linalg.inv(np.eye(len(chosen)) + weights @ loadings.T)
    draws = np.random.default_rng(DRAW_SEED).standard_normal((len(chosen), columns.samples))
    return columns.standardised(
        doubt @ weights @ rows + (not lagged) * np.linalg.cholesky(doubt) @ draws
    )
