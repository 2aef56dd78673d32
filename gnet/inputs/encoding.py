"""Variables become standardised columns, free of the covariates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.columns.layout import columns_of, layout_of, variable_blocks
from gnet.running.batches import in_parts
from gnet.storage.schema import stored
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


@stored
@dataclass(frozen=True, eq=False)
class Encoding:
    """A column is (value - centre - slopes @ covariate basis) / scale, or 0 for a missing value."""

    names: pd.Index
    levels: dict[Any, tuple[Any, ...]]  # of the variables that are not numbers
    contrasts: dict[int, Array]  # of those with three or more levels
    extra: Array  # see `columns.layout`
    centre: Array  # a variable each
    slopes: Array  # a column each
    scale: Array  # a column each

    def take(self, variables: Array) -> "Encoding":
        names, columns = self.names[variables], columns_of(self.extra, variables)
        tables = {
            new: self.contrasts[old]
            for new, old in enumerate(variables.tolist() if self.contrasts else ())
            if old in self.contrasts
        }
        return Encoding(
            names,
            {name: levels for name, levels in self.levels.items() if name in names},
            tables,
            layout_of(np.diff(self.extra)[variables]),
            self.centre[variables],
            self.slopes[columns],
            self.scale[columns],
        )

    def unadjusted(self, columns: Array, basis: Array) -> Array:
        """The centred values: in their own units, and with the covariates' part put back."""
        return np.asarray(columns * self.scale[:, None] + self.slopes @ basis.T)

    def encode(self, values: Array, basis: Array, rows: Array | None = None) -> Array:
        """Padded columns x samples. `rows` says where in `values` each variable is."""
        count, samples = len(self.names), values.shape[1]
        rows = np.arange(count) if rows is None else rows
        out = simd.empty((len(self.scale), simd.padded(samples, simd.SAMPLE_MULTIPLE)))
        out[:, samples:] = 0
        in_parts(
            lambda own: standardise(
                values, rows, self.centre, self.scale, out, own.start, own.stop
            ),
            variable_blocks(*values.shape),
        )
        for variable, table in self.contrasts.items():
            codes, columns = values[rows[variable]], columns_of(self.extra, variable)
            coded = coded_by(table, codes)
            out[columns, :samples] = coded / self.scale[columns, None]
        if basis.shape[1]:
            fitted = (self.slopes / self.scale[:, None]) @ basis.T
            fitted[:count][np.isnan(values)[rows]] = 0
            out[:, :samples] -= fitted
        return out
