"""Covariates become an orthogonal basis, which is learned once and applies to new samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import InputError, InterpretationWarning, listing
from gnet.inputs.containers import as_table
from gnet.inputs.table import Table
from gnet.notes import Note
from gnet.storage.schema import stored

MAX_COVARIATE_LEVELS = 1000
MOST_CODES = 30


def covariate_table(sheet: pd.DataFrame | None) -> Table | None:
    if sheet is None:
        return None
    sheet = sheet.copy()
    for place, (_, column) in enumerate(sheet.items()):
        written = pd.api.types.infer_dtype(column) == "string"
        if written and column.str.fullmatch(r"\d+").all() and column.nunique() <= 0.75 * len(sheet):
            sheet.isetitem(place, column.astype("category"))  # patient numbers such as 01005
    return as_table(sheet, "covariates", MAX_COVARIATE_LEVELS)


def _possible_codes(covariates: Table) -> list[Any]:
    """Numeric covariates that may as well number batches."""
    most = min(MOST_CODES, len(covariates.samples) / 4)
    return [
        name
        for name, found in zip(covariates.names, map(np.unique, covariates.dense()), strict=True)
        if name not in covariates.levels and 2 < len(found) <= most and not (found % 1).any()
    ]


def with_codes_as_labels(covariates: Table) -> Table:
    """Labels remove a trend too, and a batch left in would link every gene."""
    if not (codes := _possible_codes(covariates)):
        return covariates
    frame = covariates.frame()
    for name in codes:
        frame[name] = frame[name].astype(np.int64).astype("category")
    note = f"The covariate {listing(codes)} holds a few whole numbers, which were taken as labels."
    return as_table(frame, "covariates", MAX_COVARIATE_LEVELS).noting(
        Note(note, InterpretationWarning)
    )


def noting_codes(covariates: Table) -> Table:
    if not (codes := _possible_codes(covariates)):
        return covariates
    note = (
        f"The covariate {listing(codes)} enters as a linear trend. If its numbers are labels, "
        "make it categorical (in the shell, with --categorical)."
    )
    return covariates.noting(Note(note, InterpretationWarning))


def indicators(values: Array, names: pd.Index, levels: dict[Any, tuple[Any, ...]]) -> Array:
    """Samples x columns: a number as it is, a category as one indicator a level."""
    return np.hstack(
        [
            row[:, None] == np.arange(len(levels[name])) if name in levels else row[:, None]
            for name, row in zip(names, values, strict=True)
        ],
        dtype=np.float64,
    )


@stored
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
