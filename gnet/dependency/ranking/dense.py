"""The dense term: many weak influences, and genes that share them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from gnet._types import Array
from gnet.columns.layout import variable_blocks
from gnet.columns.protocol import Columns
from gnet.inputs.depth import DRAW_SEED
from gnet.running.batches import Execution, run_batches, span
from pyx_core.stop import Stop

COMPONENTS = 400  # later ones have all but faded
FLAT_COMPONENTS = 100  # at most a quarter of the rank; up to here, all count about alike
NEIGHBOURS = 30
BORROWED = 2.0  # the neighbours together, against the target itself
NEGATIVE = 0.5  # regulons rise together more often than they oppose their regulator


def components(columns: Columns, execution: Execution) -> tuple[Array, Array]:
    """The leading eigenvalues and axes of the genes' products, by Nyström's method.

    It reads a block of samples at a time, and is exact up to `COMPONENTS` genes or samples.
    """
    genes = columns.variables
    rank = min(genes, columns.effective_samples - 1)
    image = np.random.default_rng(DRAW_SEED).standard_normal((genes, min(rank, COMPONENTS)))
    for step in range(2 + (rank > COMPONENTS)):
        basis = (_singular(image)[1] if step else image).astype(np.float32)
        image = np.zeros(basis.shape)
        for block in columns.sample_blocks(execution):
            values = block[:genes].astype(np.float32)
            image += values @ (values.T @ basis)
    inner, turn = np.linalg.eigh(basis.T @ image)
    clear = inner > 1e-6 * inner[-1]
    return _singular(image @ (turn[:, clear] / np.sqrt(inner[clear])))


def _singular(tall: Array) -> tuple[Array, Array]:
    """The squared singular values, largest first, and the left vectors."""
    squares, axes = (part[..., ::-1] for part in np.linalg.eigh(tall.T @ tall))
    clear = squares > 1e-13 * squares[0]
    return squares[clear], tall @ (axes[:, clear] / np.sqrt(squares[clear]))


def flattened(columns: Columns, execution: Execution) -> Array:
    """A unit row for each gene, in which strong factors are levelled and the weakest fade.

    The rows have the products of the rows of the ridge hat matrix C / (C + penalty).
    """
    variances, axes = components(columns, execution)
    penalty = variances[max(min(FLAT_COMPONENTS, len(variances) // 4), 1) - 1]
    rows = axes * (variances / (variances + penalty))
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(rows / np.maximum(lengths, 1e-30), np.float32)


def nearest_genes(
    rows: Array, genes: Array, count: int, execution: Execution, signed: bool = True
) -> tuple[Array, Array]:
    """Genes x count: the largest products with other rows, and those rows' numbers."""
    count = min(count, len(rows) - 1)

    def nearest(block: range, stop: Stop) -> tuple[Array, Array]:
        products = rows[genes[span(block)]] @ rows.T
        alike = products if signed else np.abs(products)
        alike[np.arange(len(block)), genes[span(block)]] = -2
        best = np.argpartition(alike, -count, axis=1)[:, -count:]
        return np.take_along_axis(products, best, 1), best.copy()

    blocks = variable_blocks(len(genes), len(rows))
    products, others = zip(
        *run_batches(nearest, blocks, execution.local(), "Neighbours"), strict=True
    )
    return np.concatenate(products), np.concatenate(others)


def neighbours(rows: Array, targets: Array, execution: Execution) -> csr_array:
    """Targets x genes: weights, which sum to 1, on the genes that are most like each target."""
    products, genes = nearest_genes(rows, targets, NEIGHBOURS, execution)
    weights = products.clip(0) ** 3
    weights /= weights.sum(axis=1, keepdims=True) + 1e-30
    starts = np.arange(len(targets) + 1) * genes.shape[1]
    return csr_array((weights.ravel(), genes.ravel(), starts), shape=(len(targets), len(rows)))


@dataclass(frozen=True)
class DenseTerm:
    rows: Array
    targets: Array
    neighbours: csr_array

    @classmethod
    def of(cls, columns: Columns, targets: Array, execution: Execution) -> "DenseTerm":
        rows = flattened(columns, execution)
        return cls(rows, targets, neighbours(rows, targets, execution))

    def evidence(self, regulators: Array) -> Array:
        """Targets x these regulators, with the sign of their flattened correlation."""
        alike = self.rows @ self.rows[regulators].T
        alike[regulators, np.arange(len(regulators))] = 0
        squares = np.maximum(alike, -NEGATIVE * alike) ** 2
        shared = squares[self.targets] + BORROWED * (self.neighbours @ squares)
        shared[self.targets[:, None] == regulators] = 0
        return np.asarray(np.copysign(shared, alike[self.targets]))
