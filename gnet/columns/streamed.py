"""Columns that are made a block at a time, and are never dense as a whole."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from gnet._types import Array
from gnet.columns.layout import BLOCK_VALUES, columns_of
from gnet.columns.products import Products, add_products, empty_table
from gnet.columns.protocol import Change, Columns, Samples
from gnet.running.batches import Execution, ranges, run_batches, span


class StreamedColumns(Columns):
    @abstractmethod
    def by_sample(self) -> Self:
        """The same columns, arranged so that `block` is quick."""

    @abstractmethod
    def take(self, variables: Array) -> "StreamedColumns": ...

    def transformed(self, change: Change) -> Columns:
        return _Transformed(self.extra, self.basis, self, change, np.arange(self.count))

    def extended(self, rows: Array) -> Columns:
        order = np.insert(np.arange(self.count), self.variables, self.count + np.arange(len(rows)))
        return _Extended(self._layout(slice(None), len(rows)), self.basis, self, rows, order)

    def _blocks(self, execution: Execution, *others: Columns) -> Iterator[list[Array]]:
        """These columns and the others, at a few hundred samples at a time."""
        sides = [c.by_sample() if isinstance(c, StreamedColumns) else c for c in (self, *others)]
        pieces = ranges(self.samples, max(64, BLOCK_VALUES // sum(c.count for c in sides) // 2))
        for group in ranges(len(pieces), 4):
            blocks = run_batches(
                lambda piece, _: [side.block(span(piece)) for side in sides],
                pieces[span(group)],
                execution,
                "Reading",
            )
            yield [np.hstack(side) for side in zip(*blocks, strict=True)]

    def sample_blocks(self, execution: Execution) -> Iterator[Array]:
        return (block for (block,) in self._blocks(Execution(execution.threads, False)))

    def products(self, execution: Execution, spare_bytes: float) -> Products:
        table = empty_table(self.count, self.count)
        for block in self.sample_blocks(execution):
            add_products(table, block, Execution(execution.threads, False))
        return Products(table, np.empty((self.count, 0)), self.effective_samples - 1)

    def crosses(self, others: Columns, execution: Execution) -> Callable[[Array], Array]:
        table = np.zeros((others.variables, self.count))
        for own, theirs in self._blocks(Execution(execution.threads, False), others):
            table += theirs[: others.variables] @ own.T
        return table.__getitem__


@dataclass(frozen=True, eq=False)
class _Derived(StreamedColumns):
    inner: StreamedColumns

    def by_sample(self) -> Self:
        return replace(self, inner=self.inner.by_sample())

    def working_bytes(self, responses: int = 0) -> float:
        return self.inner.working_bytes(responses)

    def fingerprint(self) -> Any:
        return self.inner.fingerprint(), np.rint(self.block(slice(0, 8)) * 1e4).astype("i4")


@dataclass(frozen=True, eq=False)
class _Transformed(_Derived):
    change: Change
    numbers: Array  # of the columns, as `change` knows them

    def block(self, samples: Samples) -> Array:
        return self.change(self.inner.block(samples), self.numbers, samples)

    def take(self, variables: Array) -> StreamedColumns:
        inner, numbers = self.inner.take(variables), self.numbers[columns_of(self.extra, variables)]
        return replace(self, extra=inner.extra, inner=inner, numbers=numbers)


@dataclass(frozen=True, eq=False)
class _Extended(_Derived):
    added: Array
    order: Array  # each column's place among the inner ones and then the added

    def block(self, samples: Samples) -> Array:
        return np.vstack([self.inner.block(samples), self.added[:, samples]])[self.order]

    def take(self, variables: Array) -> StreamedColumns:
        inner, first = self.inner, self.order[variables]
        own, added = first[first < inner.count], first[first >= inner.count]
        kept = np.append(columns_of(inner.extra, own), added)
        place = np.empty(self.count, int)
        place[kept] = np.arange(len(kept))
        order = place[self.order[columns_of(self.extra, variables)]]
        parts = inner.take(own), self.added[added - inner.count], order
        return _Extended(self._layout(variables), self.basis, *parts)
