"""New samples, matched to what a fit needs and brought into its units."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import InputError, MissingValuesWarning, counted, listing
from gnet.inputs.containers import as_table, sheet_of
from gnet.inputs.covariates import Adjustment, covariate_table
from gnet.inputs.design import Design
from gnet.inputs.encoding import Encoding
from gnet.inputs.joining import join
from gnet.inputs.names import Naming, explain_mismatch
from gnet.inputs.scales import MIN_GENES
from gnet.inputs.table import Table
from gnet.inputs.transforms import Transform
from gnet.notes import Note, announce
from gnet.selection.comparability import REMEDY, Spread, standardised


def new_table(X: Any, needed: pd.Index | None, naming: Naming) -> Table:
    """A Series is one sample."""
    X = X.to_frame().T.infer_objects() if isinstance(X, pd.Series) else X
    table = as_table(X, relevant=needed)
    return replace(table, names=table.naming.as_fitted(table.names, naming))


def from_sheet(value: Any, X: Any) -> Any:
    """The columns of an AnnData's `obs`, if the value names some."""
    sheet = sheet_of(X)
    named = (
        isinstance(value, str | list) and pd.Index(np.atleast_1d(value)).isin(sheet.columns).all()
    )
    return sheet[value] if named and len(sheet.columns) else value


def lacking(names: pd.Index, known: pd.Index, table: Table, carried: str = "") -> InputError:
    why = "Columns are matched by name; add them, or fit again on the shared ones."
    if not table.names.isin(known).any():
        why = explain_mismatch(known, table.names, table.samples)
    return InputError(
        f"The new data lack {counted(len(names), 'column')} that the fit uses: "
        f"{listing(names)}. {carried}{why}"
    )


def note_gaps(count: int) -> None:
    if count:
        text = f"Filled {counted(count, 'missing value')} with the fitted data's means."
        announce(Note(text, MissingValuesWarning))


def _covariates_for(adjustment: Adjustment | None, given: Any, table: Table, X: Any) -> Any:
    if adjustment is None:
        if given is not None:
            raise InputError("The fit has no covariates. Leave covariates out.")
    elif given is None:
        sheet = sheet_of(X)
        at_hand = {
            name: sheet[name] if name in sheet else table.column(name)
            for name in adjustment.names
            if name in sheet or name in table.names
        }
        return pd.DataFrame(at_hand) if adjustment.required.isin(at_hand).all() else None
    elif isinstance(given, pd.DataFrame) and adjustment.required.isin(given).all():
        return given[adjustment.names.intersection(given.columns)]
    return from_sheet(given, X)


def _named_as_fitted(sheet: pd.DataFrame, adjustment: Adjustment) -> pd.DataFrame:
    names = adjustment.names if sheet.shape[1] == len(adjustment.names) else adjustment.required
    unnamed = any(str(own[0]).startswith("covariates") for own in (sheet.columns, adjustment.names))
    return sheet.set_axis(names, axis=1) if unnamed and len(names) == sheet.shape[1] else sheet


@dataclass(frozen=True)
class Cohort:
    design: Design  # of the fit
    table: Table
    covariates: Table | None
    basis: Array
    transform: Transform
    depths: Array
    rescaled: bool

    @classmethod
    def read(
        cls, design: Design, X: Any, covariates: Any, strata: Any, candidates: Any, rescale: Any
    ) -> "Cohort":
        """From the arguments of `Fit.predict`."""
        adjustment, genes, sheet = design.adjustment, design.all_names, sheet_of(X)
        needed = genes if adjustment is None else genes.append(adjustment.names)
        table = new_table(X, needed, design.naming)
        if candidates is None and len(
            own := genes.intersection(sheet.columns).difference(table.names)
        ):
            candidates = sheet[own]
        if strata is not None and (adjustment is None or adjustment.strata is None):
            raise InputError("The fit has no strata. Leave strata out.")
        joined = join(
            table,
            complete=True,
            least=1,
            covariates=_covariates_for(adjustment, covariates, table, X),
            strata=from_sheet(strata, X),
            candidates=from_sheet(candidates, X),
        )
        table, sheet = joined.table, joined.sheets.get("covariates")
        if isinstance(table.names, pd.RangeIndex) and not table.names.equals(genes):
            raise InputError(
                f"The new data have {counted(len(table.names), 'unnamed column')}, and the fit had "
                f"{len(genes):,} ({listing(genes, 3)}). Give the same columns."
            )
        if not design.names.isin(table.names).any():
            raise lacking(design.names, genes, table)
        if adjustment is None:
            return cls.of(design, table, None, rescale)
        sheet = None if sheet is None else _named_as_fitted(sheet, adjustment)
        known = covariate_table(sheet, joined.sheets.get("strata"), adjustment.strata)
        return cls.of(design, table, known, rescale)

    @classmethod
    def of(
        cls, design: Design, table: Table, covariates: Table | None, rescale: bool | None = False
    ) -> "Cohort":
        """With `rescale` None, data on another scale are refused."""
        basis = np.empty((len(table.samples), 0))
        if design.adjustment is not None:
            if covariates is None and len(design.adjustment.required):
                raise InputError(
                    f"The fit has covariates ({listing(design.adjustment.required)}). "
                    "Give them for the new samples too, as covariates=."
                )
            basis = design.adjustment.basis(
                covariates or Table(basis.T, pd.Index([]), table.samples)
            )
        transform = design.transform
        if rescale is not False:
            shared = design.names.isin(table.names) & _measured(design.encoding, table)
            shared[list(design.discrete)] = False
            genes = design.encoding.take(np.flatnonzero(shared))
            unit = _deviations(genes, design)[:, None]
            spread = Spread.of(
                genes.unadjusted(design.matrix[: len(shared)][shared], design.basis) / unit
            )
            transform = spread.suiting(table, genes.names) if rescale else transform
        cohort = cls(
            design, table, covariates, basis, transform, transform.depths(table), bool(rescale)
        )
        if rescale is None:
            standard = (cohort.values(genes) - genes.centre[:, None]) / unit
            spread.check(standard, len(design.all_names) >= MIN_GENES, transform.kind == "counts")
        return cohort

    def values(self, encoding: Encoding) -> Array:
        """These variables, transformed as the fitted ones were. Absent ones are missing."""
        places = self.table.names.get_indexer(encoding.names)
        values = self.table.take_variables(places[places >= 0]).recoded(encoding.levels)
        if (places < 0).any():
            present, values = values, np.full((len(places), values.shape[1]), np.nan)
            values[places >= 0] = present
        try:
            values = self.transform.apply(values, encoding.names, self.depths)
        except InputError as error:
            raise InputError(f"{str(error).partition(' Are the data')[0]} {REMEDY}") from None
        if self.rescaled:
            genes, unit = _measured(encoding, self.table), _deviations(encoding, self.design)
            moved = standardised(values[genes]) * unit[genes, None]
            values[genes] = moved + encoding.centre[genes, None]
        return values

    def columns(self, encoding: Encoding, values: Array | None = None) -> Array:
        values = self.values(encoding) if values is None else values
        return encoding.encode(values, self.basis)[:, : len(self.basis)]

    def strata(self) -> Array:
        """Each sample's, numbered as in the fit; -1 if it is not given, or new."""
        fitted, adjustment = self.design.covariates, self.design.adjustment
        name = None if adjustment is None else adjustment.strata
        if fitted is None or self.covariates is None or name not in self.covariates.names:
            return np.full(len(self.basis), -1)
        own, known = (
            table.take_variables(table.names.get_indexer([name]))
            for table in (self.covariates, fitted)
        )
        codes = own.recoded(known.levels, [name])[0]
        return np.asarray(pd.Index(pd.unique(known.dense()[0])).get_indexer(codes))


def _measured(encoding: Encoding, table: Table) -> Array:
    """Which variables a platform measures: not categories, nor candidates such as age."""
    return np.asarray(~encoding.names.isin([*encoding.levels, *table.clinical]))


def _deviations(encoding: Encoding, design: Design) -> Array:
    """Each variable's fitted standard deviation, with the covariates' part in it."""
    count, samples = len(encoding.names), len(design.samples)
    own = encoding.scale[:count] ** 2 * (design.effective_samples - 1)
    return np.asarray(
        np.sqrt((own + samples * (encoding.slopes[:count] ** 2).sum(axis=1)) / (samples - 1))
    )
