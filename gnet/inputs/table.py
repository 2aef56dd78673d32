"""The validated table that every container becomes."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.columns.layout import BLOCK_VALUES
from gnet.errors import InputError, listing, suggestion
from gnet.inputs.names import Naming
from gnet.notes import Note, Notes
from gnet.storage.schema import stored

MAX_VARIABLES = 2_000_000
MAX_SAMPLES = 5_000_000
MAX_DENSE_VALUES = 2_000_000_000


def check_size(samples: int, variables: int, stored_values: int, source: str) -> None:
    for count, limit, what in [
        (variables, MAX_VARIABLES, "genes"),
        (samples, MAX_SAMPLES, "samples"),
        (stored_values, MAX_DENSE_VALUES, "values"),
    ]:
        if count > limit:
            raise InputError(
                f"{source} has {count:,} {what}, and gnet's limit is {limit:,}. "
                "Filter it first, and check that it is not transposed."
            )


def evenly_spaced(variables: Array, most: int, samples: int) -> Array:
    most = min(most, max(30, 2 * BLOCK_VALUES // samples))
    return variables[:: max(1, -(-len(variables) // most))]


@stored
@dataclass(frozen=True, eq=False)
class Table:
    values: Any  # variables x samples, a float array or CSR; NaN is missing
    names: pd.Index
    samples: pd.Index
    levels: dict[Any, tuple[Any, ...]] = field(default_factory=dict)  # values index these
    clinical: tuple[Any, ...] = ()  # numeric variables that are not expression
    notes: Notes = ()
    naming: Naming = field(default_factory=Naming)

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    def dense(self, variables: Array | slice = slice(None)) -> Array:
        block = self.values[variables]
        return np.asarray(block.toarray() if self.is_sparse else block, np.float64)

    def spaced(self, variables: Array, most: int) -> Array:
        """The values of up to this many of the variables, evenly spaced among them."""
        return self.dense(evenly_spaced(variables, most, len(self.samples)))

    def noting(self, *notes: Note) -> Self:
        return replace(self, notes=tuple(dict.fromkeys(self.notes + notes)))

    def take_samples(self, rows: Array | slice) -> Self:
        return replace(self, values=self.values[:, rows], samples=self.samples[rows])

    def take_variables(self, variables: Array) -> Self:
        names = self.names[variables]
        return replace(
            self,
            values=self.values[variables],
            names=names,
            levels={name: levels for name, levels in self.levels.items() if name in names},
            clinical=tuple(name for name in self.clinical if name in names),
        )

    def without(self, names: Iterable[Any]) -> Self:
        return self.take_variables(np.flatnonzero(~self.names.isin(list(names))))

    def joined(self, other: "Table") -> Self:
        """With the other table's variables as clinical ones. Both have the same samples."""
        if len(both := self.names.intersection(other.names)):
            raise InputError(f"{listing(both)} is in the matrix already. Rename one of the two.")
        values: Any
        if self.is_sparse:
            from scipy import sparse

            values = sparse.csr_array(sparse.vstack([self.values, sparse.csr_array(other.values)]))
        else:
            values = np.vstack([self.values, other.values])
        return replace(
            self,
            values=values,
            names=self.names.append(other.names),
            levels=self.levels | other.levels,
            clinical=(*self.clinical, *other.names),
        )

    def position(self, name: Any, role: str) -> int:
        if name not in self.names:
            raise InputError(
                f"The {role} '{name}' is not a column of the data. {suggestion(name, self.names)}"
            )
        return int(self.names.get_indexer([name])[0])

    def column(self, name: Any, role: str = "variable") -> pd.Series:
        """One variable in the user's own values."""
        values: Any = self.dense(np.array([self.position(name, role)]))[0]
        if name in self.levels:
            codes = np.where(np.isnan(values), -1, values).astype(int)
            values = pd.Categorical.from_codes(codes, pd.Index(self.levels[name]))
        return pd.Series(values, self.samples, name=name)

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame({name: self.column(name).array for name in self.names}, self.samples)

    def recoded(
        self, levels: dict[Any, tuple[Any, ...]], open_ended: Collection[Any] = ()
    ) -> Array:
        """The dense values, with each variable coded as an earlier table coded it.

        A new level is an error, except in the `open_ended` variables, where it becomes missing.
        """
        values = self.dense().copy()
        for name in self.names.intersection(pd.Index([*levels, *self.levels], dtype=object)):
            column = self.column(name).astype(object)
            if name not in levels:  # a few numbers written as text can pass for labels
                numbers = pd.to_numeric(column, errors="coerce")
                if numbers.count() < column.count():
                    raise InputError(f"'{name}' was numeric in the fit. Give numbers here too.")
                values[self.position(name, "variable")] = numbers.to_numpy(float)
                continue
            # A few samples' labels, such as '01', can pass for numbers.
            numbers = pd.to_numeric(pd.Series(levels[name], dtype=object), errors="coerce").dropna()
            known = {number: code for code, number in numbers.items()}
            codes = column.map(known | {level: code for code, level in enumerate(levels[name])})
            unseen = column[codes.isna() & column.notna()].unique()
            if len(unseen) and name not in open_ended:
                raise InputError(
                    f"'{name}' holds {listing(unseen)}, which the fitted data did not. "
                    f"Use one of {listing(levels[name], 12)}, or leave those samples out."
                )
            values[self.position(name, "variable")] = codes.to_numpy(float)
        return values
