"""Variables become standardised columns, free of the covariates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from pyx_core import simd
from pyx_core.columns import standardise


def contrasts(codes: Array, levels: int) -> Array:
    """Levels x (observed levels - 1): centred, uncorrelated columns of mean square 1.

    Any two such codings differ by a rotation, to which the priors are blind.
    """
    present = codes[~np.isnan(codes)].astype(int)
    seen = pd.unique(present)
    root = np.sqrt(np.bincount(present)[seen] / len(codes))
    rotation = np.linalg.qr(np.column_stack([root, np.eye(len(seen))[:, :-1]]))[0]
    table = np.zeros((levels, len(seen) - 1))
    table[seen] = rotation[:, 1:] / root[:, None]
    return table


def coded_by(table: Array, codes: Array) -> Array:
    """Columns x samples, with 0 for a missing level."""
    return np.asarray(table[np.nan_to_num(codes).astype(int)].T * ~np.isnan(codes))


@dataclass(frozen=True, eq=False)
class Encoding:
    """Variable j owns column j, and a categorical one also columns extra[j] to extra[j + 1].

    A column is (value - centre - slopes @ covariate basis) / scale, and 0 if the value is missing.
    """

    names: pd.Index
    levels: dict[Any, tuple[Any, ...]]  # of the variables that are not numbers
    contrasts: dict[int, Array]  # of those with three or more levels
    extra: Array
    centre: Array  # a variable each
    slopes: Array  # a column each
    scale: Array  # a column each

    @staticmethod
    def layout(variables: int, contrasts: dict[int, Array]) -> Array:
        extra = np.zeros(variables + 1, np.intc)
        extra[0] = variables
        for variable, table in contrasts.items():
            extra[variable + 1] = table.shape[1] - 1
        return extra.cumsum(dtype=np.intc)

    def columns_of(self, variable: int) -> Array:
        return np.array([variable, *range(self.extra[variable], self.extra[variable + 1])])

    def all_columns_of(self, variables: Array) -> Array:
        """The columns in the order in which `take(variables)` has them."""
        blocks = [v for v in variables.tolist() if v in self.contrasts] if self.contrasts else []
        return np.concatenate([variables, *(self.columns_of(v)[1:] for v in blocks)])

    def take(self, variables: Array) -> "Encoding":
        names, columns = self.names[variables], self.all_columns_of(variables)
        tables = {
            new: self.contrasts[old]
            for new, old in enumerate(variables.tolist() if self.contrasts else ())
            if old in self.contrasts
        }
        return Encoding(
            names,
            {name: levels for name, levels in self.levels.items() if name in names},
            tables,
            self.layout(len(variables), tables),
            self.centre[variables],
            self.slopes[columns],
            self.scale[columns],
        )

    def encode(self, values: Array, basis: Array, rows: Array | None = None) -> Array:
        """Padded columns x samples. `rows` says where in `values` each variable is."""
        count, samples = len(self.names), values.shape[1]
        rows = np.arange(count) if rows is None else rows
        out = simd.empty((len(self.scale), simd.padded(samples, simd.SAMPLE_MULTIPLE)))
        out[:, samples:] = 0
        standardise(values, rows, self.centre, self.scale, out)
        for variable, table in self.contrasts.items():
            codes, columns = values[rows[variable]], self.columns_of(variable)
            coded = coded_by(table, codes)
            out[columns, :samples] = coded / self.scale[columns, None]
        if basis.shape[1]:
            fitted = (self.slopes / self.scale[:, None]) @ basis.T
            fitted[:count][np.isnan(values)[rows]] = 0
            out[:, :samples] -= fitted
        return out
