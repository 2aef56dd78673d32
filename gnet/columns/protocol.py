"""What methods know of their data: centred columns of equal length, free of the covariates."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gnet._types import Array
from gnet.columns.layout import columns_of, layout_of, variable_blocks
from gnet.columns.products import Products, add_products, empty_table
from gnet.running.batches import Execution, in_parts
from gnet.storage.schema import stored
from pyx_core import simd

DENSE_BYTES = 28  # for each value, with the copies made on the way and by the kernels
DOUBLE_UP_TO = 8192  # columns; wider tables of products are kept in single precision

Samples = Array | slice
# From a block, the numbers of its columns and its samples, to the new block.
Change = Callable[[Array, Array, Samples], Array]


@dataclass(frozen=True, eq=False)
class Columns(ABC):
    """Each column has a sum of squares of effective_samples - 1."""

    extra: Array  # see `layout`
    basis: Array  # of the covariates: samples x rank, orthogonal, with mean square 1

    @abstractmethod
    def block(self, samples: Samples) -> Array:
        """All columns at some samples."""

    @abstractmethod
    def take(self, variables: Array) -> "Columns":
        """These variables alone, in this order."""

    @abstractmethod
    def transformed(self, change: Change) -> "Columns": ...

    @abstractmethod
    def extended(self, rows: Array) -> "Columns":
        """With more variables, which are standardised already."""

    @abstractmethod
    def products(self, execution: Execution, spare_bytes: float) -> Products:
        """With as many rows stored as fit, or with all if rows cannot be computed later."""

    @abstractmethod
    def crosses(self, others: "Columns", execution: Execution) -> Callable[[Array], Array]:
        """Gives the products of some of the others' variables with all these columns."""

    @abstractmethod
    def working_bytes(self, responses: int = 0) -> float:
        """The memory that these columns take, and that so many regressions on them need."""

    @abstractmethod
    def fingerprint(self) -> Any:
        """The values, free of the rounding in which processors differ."""

    def dense(self) -> "DenseColumns":
        return DenseColumns(self.extra, self.basis, simd.pad(self.block(slice(None))))

    def sample_blocks(self, execution: Execution) -> Iterator[Array]:
        """All the columns, at as many samples at a time as may be dense."""
        yield self.block(slice(None))

    def at_most(self, samples: int) -> "DenseColumns":
        """The variables' first columns at evenly spaced samples, standardised again."""
        chosen = np.linspace(0, self.samples, min(samples, self.samples), endpoint=False, dtype=int)
        return DenseColumns.of(self.block(chosen)[: self.variables])

    def rows(self, variables: Array) -> Array:
        """These variables' first columns."""
        return self.take(variables).block(slice(None))[: len(variables)]

    @property
    def variables(self) -> int:
        return len(self.extra) - 1

    @property
    def count(self) -> int:
        return int(self.extra[-1])

    @property
    def samples(self) -> int:
        return len(self.basis)

    @property
    def effective_samples(self) -> int:
        return self.samples - int(self.basis.shape[1])

    @property
    def fixed(self) -> Array:
        """The intercept and the covariates, a row each."""
        return with_intercept(self.basis)

    def each_row(self, function: Callable[[Array], Array]) -> Array:
        """A function of each variable's row, a block of rows at a time."""
        blocks = variable_blocks(self.variables, self.samples)
        return np.concatenate(in_parts(lambda block: function(self.rows(np.array(block))), blocks))

    def adjusted(self, values: Array) -> tuple[Array, Array]:
        """A response's intercept and slopes on the covariates, and the rest of it."""
        slopes = values @ self.basis / len(values)
        return np.append(values.mean(), slopes), values - values.mean() - self.basis @ slopes

    def standardised(self, rows: Array) -> Array:
        """Other rows, made like the columns. One of which the covariates leave nothing is 0."""
        rest = rows - rows.mean(axis=1, keepdims=True)
        if self.basis.shape[1]:
            rest -= rest @ self.basis @ self.basis.T / self.samples
        length = np.sqrt(np.einsum("ij,ij->i", rest, rest) / (self.effective_samples - 1))
        return np.asarray(rest / np.where(length > 1e-8, length, np.inf)[:, None])

    def _layout(self, variables: Array | slice, added: int = 0) -> Array:
        return layout_of(np.append(np.diff(self.extra)[variables], np.zeros(added, int)))


def with_intercept(basis: Array) -> Array:
    return np.vstack([np.ones(len(basis)), basis.T])


@stored
@dataclass(frozen=True, eq=False)
class DenseColumns(Columns):
    padded: Array  # columns x samples, then zeros up to the kernels' multiple

    @classmethod
    def of(cls, rows: Array) -> "DenseColumns":
        """Continuous variables, without covariates."""
        bare = cls(layout_of(np.zeros(len(rows), int)), np.empty((rows.shape[1], 0)), rows)
        return replace(bare, padded=simd.pad(bare.standardised(rows)))

    @property
    def matrix(self) -> Array:
        return self.padded[:, : self.samples]

    def dense(self) -> "DenseColumns":
        return self

    def block(self, samples: Samples) -> Array:
        return self.matrix[:, samples]

    def rows(self, variables: Array) -> Array:
        return self.matrix[variables]

    def take(self, variables: Array) -> "DenseColumns":
        padded = self.padded[columns_of(self.extra, variables)]
        return replace(self, extra=self._layout(variables), padded=padded)

    def transformed(self, change: Change) -> "DenseColumns":
        changed = change(self.matrix, np.arange(self.count), slice(None))
        return replace(self, padded=simd.pad(changed))

    def extended(self, rows: Array) -> "DenseColumns":
        first, further = np.split(self.padded, [self.variables])
        padded = np.vstack([first, simd.pad(rows), further])
        return replace(self, extra=self._layout(slice(None), len(rows)), padded=padded)

    def products(self, execution: Execution, spare_bytes: float) -> Products:
        dtype = np.float64 if self.count <= DOUBLE_UP_TO else np.float32
        rows = min(self.count, int(spare_bytes / (self.count * dtype().itemsize)))
        table = empty_table(rows, self.count, dtype)
        if rows:
            add_products(table, self.matrix, execution)
        return Products(table, self.padded, self.effective_samples - 1)

    def crosses(self, others: Columns, execution: Execution) -> Callable[[Array], Array]:
        return lambda variables: others.rows(variables) @ self.matrix.T

    def working_bytes(self, responses: int = 0) -> float:
        return float(DENSE_BYTES * self.count * self.samples)

    def fingerprint(self) -> Any:
        return np.rint(self.matrix * 1e4).astype("i4")
