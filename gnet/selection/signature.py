"""A short formula that stands in for a fit's prediction."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.declaration.methods import public
from gnet.errors import InputError, listing
from gnet.families.outcome import Outcome
from gnet.inputs.containers import sheet_of
from gnet.inputs.joining import join
from gnet.inputs.names import Genes, Naming
from gnet.inputs.scales import MIN_GENES, MIN_PANEL
from gnet.inputs.table import Table
from gnet.output.result import Result
from gnet.output.summary import Summary
from gnet.selection import scoring
from gnet.selection.cohort import from_sheet, lacking, new_table, note_gaps
from gnet.selection.comparability import REMEDY, Spread, standardised
from gnet.storage.schema import stored


@stored
@dataclass(frozen=True, eq=False)
class Terms:
    """How variables become a formula's terms. The measured genes come first."""

    names: pd.Index
    levels: dict[Any, tuple[Any, ...]]
    offsets: Array  # for each measured gene, what is added before log2; NaN for no logarithm
    relative: bool  # whether the genes count relative to their mean, so that depth cancels

    def measured(self, values: Array) -> Array:
        genes, logged = values[: len(self.offsets)].copy(), ~np.isnan(self.offsets)
        if (genes[logged] < 0).any():
            raise InputError(
                f"The signature takes logarithms, and some values are negative. {REMEDY}"
            )
        genes[logged] = np.log2(genes[logged] + self.offsets[logged, None])
        return genes

    def depth_free(self, genes: Array, means: Array) -> Array:
        """With gaps left out of a sample's mean."""
        if not self.relative:
            return genes
        seen = np.maximum((~np.isnan(genes)).sum(axis=0), 1)
        return np.asarray(genes - np.nansum(genes - means[:, None], axis=0) / seen - means.mean())

    def others(self, values: Array) -> dict[Any, Array]:
        """Numbers as they are, and each level of a category against its first."""
        found = {}
        for name, row in list(zip(self.names, values, strict=True))[len(self.offsets) :]:
            if name not in self.levels:
                found[name] = row
            for code, level in enumerate(self.levels.get(name, ())[1:], 1):
                found[f"{name}[{level}]"] = np.where(np.isnan(row), np.nan, row == code)
        return found


@stored
@dataclass(frozen=True, eq=False, repr=False)
class Signature(Result):
    """The result of `Fit.signature`. It holds nothing of any one patient.

    Attributes:
        coefficients: Terms x classes: the formula, in the units of the data as given.
        fidelity: The share of the full prediction's variance that it gives, in the fitted data.
    """

    chosen: tuple[Any, ...]
    coefficients: pd.DataFrame
    fidelity: float
    terms: Terms
    means: Array  # of the terms
    deviations: Array  # of the measured genes' terms
    spread: Spread
    outcome: Outcome  # without its samples
    positive: Any
    naming: Naming

    @property
    def genes(self) -> Genes:
        """In the order in which they were chosen. It can index X."""
        return Genes(self.chosen)

    @property
    def formula(self) -> str:
        """The linear predictor as text, a line a class."""
        return "\n".join(f"{name} = {terms}" for name, terms in self._sums().items())

    def _sums(self) -> dict[Any, str]:
        written = [str(name) for name in self.coefficients.index]
        for place, offset in enumerate(self.terms.offsets, 1):
            if not np.isnan(offset):
                written[place] = f"log2({written[place]} + {offset:.6g})"
        sums = {}
        for name, column in self.coefficients.items():
            parts = [f"{column.iloc[0]:.6g}"]
            for term, value in list(zip(written, column, strict=True))[1:]:
                parts.append(f"{'-' if value < 0 else '+'} {abs(value):.6g} * {term}")
            sums[name] = " ".join(parts)
        return sums

    def _values(self, table: Table, rescale: bool | None) -> Array:
        """Terms x samples, without the intercept."""
        terms, count = self.terms, len(self.deviations)
        if (absent := ~terms.names.isin(table.names)).any():
            raise lacking(terms.names[absent], terms.names, table)
        values = table.take_variables(table.names.get_indexer(terms.names)).recoded(terms.levels)
        note_gaps(int(np.isnan(values).sum()))
        means, unit = self.means[:count], self.deviations[:, None]
        if rescale:
            names = terms.names[:count]
            own = self.spread.suiting(table, names)
            genes = own.apply(values[:count], names, own.depths(table))
            if len(table.names) < MIN_GENES and not (genes < 0).any():  # too few to tell their kind
                genes = min(genes, terms.measured(genes), key=self.spread.misshapen)
            genes = standardised(genes) * unit + means[:, None]
        else:
            genes = terms.depth_free(terms.measured(values), means)
        if rescale is None:
            self.spread.check((genes - means[:, None]) / unit, count >= MIN_PANEL)
        found = np.vstack([genes, *terms.others(values).values()])
        return np.where(np.isnan(found), self.means[:, None], found)

    def predict_table(self, table: Table, rescale: bool | None) -> Any:
        coefficients = self.coefficients.to_numpy()
        eta = coefficients[0] + self._values(table, rescale).T @ coefficients[1:]
        found = self.outcome.response(eta[..., None])[..., 0]
        return self.outcome.prediction_table(found, table.samples, False)

    @public
    def predict(self, X: Any, *, covariates: Any = None, rescale: bool | None = None) -> Any:
        """As `Fit.predict`. X needs only the signature's genes, in the fit's units.

        Args:
            covariates: The formula's other terms, unless they are columns of X.
        """
        names, sheet = self.terms.names, sheet_of(X)
        table = new_table(X, names, self.naming)
        clinical = sheet[names.intersection(sheet.columns)] if covariates is None else covariates
        clinical = from_sheet(clinical, X)
        if isinstance(clinical, pd.DataFrame):
            clinical = clinical[clinical.columns.intersection(names.difference(table.names))]
        elif len(absent := names[~names.isin(table.names)]) and clinical is not None:
            index = clinical.index if isinstance(clinical, pd.Series) else None
            clinical = pd.DataFrame(clinical, index).infer_objects()
            if clinical.shape[1] != len(absent):
                raise InputError(f"Give covariates as a table of {listing(absent)}.")
            clinical = clinical.set_axis(absent, axis=1)
        joined = join(table, complete=True, least=1, candidates=clinical)
        return self.predict_table(joined.table, rescale)

    @public
    def score(
        self,
        X: Any,
        y: Any,
        interval: float | None = None,
        *,
        covariates: Any = None,
        rescale: bool | None = None,
    ) -> Any:
        """As `Fit.score`."""
        predicted = self.predict(X, covariates=covariates, rescale=rescale)
        return scoring.score(self.outcome, self.positive, predicted, X, y, None, interval)

    def _attributes(self) -> dict[str, Any]:
        shown = {"genes": self.genes, "formula": self.formula, "fidelity": self.fidelity}
        return (shown | self.tables()) | {
            "covariates": list(self.terms.names.difference(self.chosen)),
            "family": self.outcome.family,
            "levels": list(self.outcome.levels),
        }

    def tables(self) -> dict[str, Any]:
        return {"coefficients": self.naming.labelled(self.coefficients.reset_index(), "term")}

    def summary(self) -> Summary:
        facts = {
            "Response": self.outcome.description,
            "Genes": self.naming.labels(self.chosen),
            "Fidelity": f"{self.fidelity:.0%} of the full prediction's variance in the fitted data",
        }
        facts |= {str(name): f"= {terms}" for name, terms in self._sums().items()}
        return Summary.of("Signature", facts, {}, ())
