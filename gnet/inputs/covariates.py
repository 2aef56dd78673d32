"""Covariates become an orthogonal basis, which is learned once and applies to new samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import InputError, listing
from gnet.inputs.containers import as_table
from gnet.inputs.table import Table

MAX_COVARIATE_LEVELS = 1000


def covariate_table(sheet: pd.DataFrame | None) -> Table | None:
    return None if sheet is None else as_table(sheet, "covariates", MAX_COVARIATE_LEVELS)


def indicators(values: Array, names: pd.Index, levels: dict[Any, tuple[Any, ...]]) -> Array:
    """Samples x columns: a number as it is, a category as one indicator a level."""
    return np.hstack(
        [
            row[:, None] == np.arange(len(levels[name])) if name in levels else row[:, None]
            for name, row in zip(names, values, strict=True)
        ],
        dtype=np.float64,
    )


@dataclass(frozen=True, eq=False)
class Adjustment:
    names: pd.Index
    levels: dict[Any, tuple[Any, ...]]
    centre: Array
    whitening: Array  # indicator columns x rank

    @classmethod
    def learn(cls, covariates: Table) -> "Adjustment":
        coded = indicators(covariates.dense(), covariates.names, covariates.levels)
        centre, varies = coded.mean(axis=0), np.ptp(coded, axis=0) > 0
        inverse_scale = varies / np.where(varies, coded.std(axis=0), 1)
        _, strengths, axes = np.linalg.svd((coded - centre) * inverse_scale, full_matrices=False)
        kept = strengths > 1e-8 * np.sqrt(len(coded))
        if len(coded) - kept.sum() < 4:
            raise InputError(
                f"The covariates ({listing(covariates.names)}) take up {kept.sum()} degrees of "
                f"freedom of {len(coded)} samples. Use fewer, or merge rare levels."
            )
        whitening = inverse_scale[:, None] * axes[kept].T / strengths[kept]
        return cls(covariates.names, covariates.levels, centre, whitening * np.sqrt(len(coded)))

    def basis(self, covariates: Table) -> Array:
        """Samples x rank. On the fitted samples the columns are orthogonal, with mean square 1."""
        wanted = [covariates.position(name, "covariate") for name in self.names]
        values = covariates.take_variables(np.array(wanted)).recoded(self.levels)
        basis: Array = (indicators(values, self.names, self.levels) - self.centre) @ self.whitening
        return basis
