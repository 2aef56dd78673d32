"""The columns of a large sparse table."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from gnet._types import Array
from gnet.columns.layout import BLOCK_VALUES
from gnet.columns.protocol import Samples
from gnet.columns.streamed import StreamedColumns
from gnet.inputs.encoding import Encoding
from gnet.inputs.table import Table
from gnet.inputs.transforms import Transform
from gnet.storage.schema import stored


def streamed_bytes(table: Table) -> float:
    return float(48 * table.values.nnz + 80 * BLOCK_VALUES)


@stored
@dataclass(frozen=True, eq=False)
class SparseColumns(StreamedColumns):
    source: Table
    transform: Transform
    encoding: Encoding
    depth: Array

    def block(self, samples: Samples) -> Array:
        values, numbers = (
            self.source.take_samples(samples).dense(),
            np.arange(self.samples)[samples],
        )
        names, depth = self.source.names, self.depth[samples]
        values = self.transform.apply(values, names, depth, numbers)
        return self.encoding.encode(values, self.basis[samples])[:, : len(numbers)]

    def take(self, variables: Array) -> Self:
        encoding, source = self.encoding.take(variables), self.source.take_variables(variables)
        return replace(self, extra=encoding.extra, source=source, encoding=encoding)

    def by_sample(self) -> Self:
        return replace(self, source=replace(self.source, values=self.source.values.tocsc()))

    def working_bytes(self, responses: int = 0) -> float:
        return streamed_bytes(self.source) + 8 * self.count * (self.count + responses) * bool(
            responses
        )

    def fingerprint(self) -> Any:
        return self.source, self.transform.kind, np.rint(self.basis * 1e4).astype("i4")
