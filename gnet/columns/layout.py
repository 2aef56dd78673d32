"""Variable j owns column j, and a categorical one also columns extra[j] to extra[j + 1]."""

import numpy as np

from gnet._types import Array
from gnet.running.batches import ranges

BLOCK_VALUES = 2**22  # of a sparse table, this many are dense at a time


def variable_blocks(variables: int, samples: int) -> list[range]:
    return ranges(variables, max(1, BLOCK_VALUES // samples))


def layout_of(further_columns: Array) -> Array:
    """`extra`, from each variable's number of columns beyond its first."""
    return np.append(len(further_columns), further_columns).cumsum().astype(np.intc)


def columns_of(extra: Array, variables: Array | int) -> Array:
    """The variables' first columns, then their further ones."""
    variables = np.atleast_1d(variables)
    wide = variables[extra[variables + 1] > extra[variables]]
    return np.concatenate([variables, *(np.arange(extra[v], extra[v + 1]) for v in wide)])
