"""The design: the data as the kernels see them, and the steps that take new samples there."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.columns.layout import columns_of
from gnet.columns.protocol import Columns
from gnet.errors import (
    InputError,
)
from gnet.families.classes import Classes
from gnet.inputs.covariates import Adjustment
from gnet.inputs.encoding import Encoding
from gnet.inputs.names import Naming, explain_mismatch
from gnet.inputs.table import Table
from gnet.inputs.transforms import Transform
from gnet.notes import Notes
from gnet.storage.schema import stored


@stored
@dataclass(frozen=True, eq=False)
class Design:
    """The usable variables, in canonical order."""

    columns: Columns
    encoding: Encoding
    transform: Transform
    adjustment: Adjustment | None
    covariates: Table | None
    depth: Array  # see `Transform.depths`
    discrete: dict[int, Classes]  # binary and categorical variables, as responses
    copies: tuple[Array, ...]  # groups of variables that are the same up to units
    samples: pd.Index
    rows: Array  # where each sample is among those given
    all_names: pd.Index  # as the user gave them, unusable ones too
    places: Array  # where each variable is among those
    constants: dict[Any, Any]  # the one value of each constant column
    notes: Notes
    seed: int
    naming: Naming

    @property
    def names(self) -> pd.Index:
        return self.encoding.names

    @property
    def effective_samples(self) -> int:
        return self.columns.effective_samples

    @property
    def basis(self) -> Array:
        return self.columns.basis

    @property
    def matrix(self) -> Array:
        """All columns at once."""
        return self.columns.block(slice(None))

    @property
    def strata(self) -> Array | None:
        """Each sample's stratum, numbered from 0."""
        if self.adjustment is None or self.adjustment.strata is None or self.covariates is None:
            return None
        return np.asarray(pd.factorize(self.covariates.column(self.adjustment.strata))[0])

    def copies_among(self, variables: Array) -> tuple[Array, ...]:
        """The groups of copies, numbered by their place among these variables."""
        place = np.full(len(self.names), -1)
        place[variables] = np.arange(len(variables))
        groups = (place[group] for group in self.copies)
        return tuple(group[group >= 0] for group in groups if (group >= 0).sum() > 1)

    def take(self, variables: Array) -> "Design":
        """These variables alone, in this order."""
        place = np.full(len(self.names), -1)
        place[variables] = np.arange(len(variables))
        return replace(
            self,
            encoding=self.encoding.take(variables),
            discrete={int(place[v]): found for v, found in self.discrete.items() if place[v] >= 0},
            copies=self.copies_among(variables),
            places=self.places[variables],
            columns=self.columns.take(variables),
        )

    def dense(self) -> "Design":
        return replace(self, columns=self.columns.dense())

    def locate(self, name: Any, role: str) -> int:
        name = self.naming.genes_for(pd.Index([name], tupleize_cols=False), self.all_names).iloc[0]
        if name in self.names:
            return int(self.names.get_indexer([name])[0])
        if name in self.all_names:
            raise InputError(f"The {role} '{name}' was left out. {' '.join(self.notes)}")
        raise InputError(
            f"The {role} '{name}' is not a column of the data. "
            + explain_mismatch(pd.Index([name]), self.all_names, self.samples)
        )

    def require_numbers(self, method: str) -> None:
        for variable in self.encoding.contrasts:
            raise InputError(
                f"'{self.names[variable]}' has three or more categories, and {method} needs "
                "numbers. Make it a covariate, code it as numbers, or use dependency_network."
            )

    def decode(self, columns: Array, rows: Array, transformed: bool = False) -> pd.DataFrame:
        """Columns back in the data's units and levels, at the covariates of the measured `rows`."""
        encoding = self.encoding
        coded = encoding.unadjusted(columns, self.basis[rows])
        values = coded[: len(self.names)] + encoding.centre[:, None]
        if not transformed:
            values = self.transform.invert(values, self.names, self.depth[rows])
        frame = pd.DataFrame(values.T, self.samples[rows], self.names)
        parts = {}
        for variable, found in self.discrete.items():
            name, own = self.names[variable], coded[columns_of(encoding.extra, variable)]
            codes = ((own.T[:, None] - self.coding(variable)) ** 2).sum(axis=2).argmin(axis=1)
            levels = pd.Index(found.levels)
            text = name in encoding.levels and levels.dtype != bool
            parts[name] = pd.Categorical.from_codes(codes, levels) if text else levels[codes].array
        if not parts:
            return frame
        rest = frame.drop(columns=list(parts))
        return pd.concat([rest, pd.DataFrame(parts, frame.index)], axis=1)[self.names]

    def measured_frames(self) -> tuple[pd.DataFrame, pd.DataFrame | None]:
        """The transformed data, and the covariates with any terms for depth."""
        data = self.decode(self.matrix, np.arange(len(self.samples)), transformed=True)
        covariates = None if self.covariates is None else self.covariates.frame()
        known = 0 if self.adjustment is None else self.adjustment.whitening.shape[1]
        if known < self.basis.shape[1]:
            terms = pd.DataFrame(self.basis[:, known:], self.samples).add_prefix("depth ")
            covariates = pd.concat([covariates, terms], axis=1)
        return data.iloc[:, np.argsort(self.places)], covariates

    def adjusted_frame(self, columns: Array, rows: Array) -> pd.DataFrame:
        """Discrete variables as their levels; the others transformed and free of the covariates."""
        frame = self.decode(columns, rows, transformed=True)
        if self.basis.shape[1]:
            plain = np.delete(np.arange(len(self.names)), list(self.discrete))
            frame[self.names[plain]] = columns[plain].T
        return frame.iloc[:, np.argsort(self.places)]

    def coding(self, variable: int) -> Array:
        """Levels x columns: a discrete variable's centred values, before covariates and scaling."""
        if variable in self.encoding.contrasts:
            return self.encoding.contrasts[variable]
        named = self.names[variable] in self.encoding.levels
        values = np.array((0, 1) if named else self.discrete[variable].levels, float)
        return np.asarray(values[:, None] - self.encoding.centre[variable])

    def share_among_copies(self, values: Array) -> Array:
        for group in self.copies:
            values[group] = values[group].mean()
        return values
