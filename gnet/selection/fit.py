"""The result of a model search."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array, FilePath
from gnet.declaration.methods import public
from gnet.dependency.learning import dependency_network
from gnet.dependency.result import DependencyNetwork
from gnet.errors import (
    InputError,
    LeftOutWarning,
    MissingValuesWarning,
    counted,
    fraction,
    listing,
)
from gnet.inputs.containers import as_table, sheet_of
from gnet.inputs.covariates import covariate_table
from gnet.inputs.joining import join
from gnet.inputs.names import Genes
from gnet.inputs.table import Table
from gnet.notes import Note, Notes, announce
from gnet.output.result import Result
from gnet.output.summary import Summary
from gnet.running.blas import one_blas_thread
from gnet.selection.averaging import Average
from gnet.selection.coefficients import averaged_coefficients
from gnet.selection.refitting import fitted_data, refit
from gnet.storage.schema import stored

SHOWN = 10


@stored
@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """The result of `bmss`, `sss` or `mc3`.

    Attributes:
        models: The list, best first: predictors, log_marginal, log_posterior and weight.
            After `mc3`, also the frequency of the chain's visits.
        inclusion: Each candidate's posterior probability of being in the model.
        window_inclusion: The same, summed over `models` alone, as in the paper.
        credible_sets: Groups of correlated genes that hold at least one predictor, with
            probability 0.95: predictors, coverage, and purity (their least correlation).
        settings: The settings used, with the defaults filled in.
        max_size_binding: Whether the data ask for larger models than `max_size`.
        inclusion_error: The largest Monte Carlo standard error of `inclusion`, from the
            disagreement of independent chains.
        evaluations: How many models the search scored.
        notes: What was done to the input, and what limits the result.
    """

    models: pd.DataFrame
    inclusion: pd.Series
    window_inclusion: pd.Series
    credible_sets: pd.DataFrame
    restart_bests: Array
    improvements: Array  # rows of `trace`
    settings: dict[str, Any]
    max_size_binding: bool
    inclusion_error: float
    evaluations: int
    notes: Notes
    average: Average

    @property
    def family(self) -> str:
        """'linear', 'logistic', 'multinomial' or 'cox'."""
        return self.average.outcome.family

    @property
    def max_size(self) -> int:
        """The most predictors that a model could have."""
        return int(self.settings["max_size"])

    @property
    def median_model(self) -> Genes:
        """The median-probability model: the genes with inclusion above one half."""
        return Genes(self._ranked().loc[lambda inclusion: inclusion > 0.5].index)

    @property
    def selected(self) -> Genes:
        """The median-probability model, and every gene of a credible set. It can index X."""
        in_sets = (name for names in self.credible_sets["predictors"] for name in names)
        return Genes(dict.fromkeys([*self.median_model, *in_sets]))

    @cached_property
    def restarts(self) -> pd.DataFrame:
        """Each restart's best log posterior, and whether it found the best model."""
        found = self.restart_bests > self.models["log_posterior"].max() - 1e-4
        return pd.DataFrame({"log_posterior": self.restart_bests, "found_best": found})

    @cached_property
    def trace(self) -> pd.DataFrame:
        """The best log posterior against the number of models scored."""
        steps, best = self.improvements.T
        return pd.DataFrame({"evaluations": steps.astype(np.int64), "log_posterior": best})

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """Model-averaged `mean` and `sd` of each term, in the data's units after any transform."""
        with one_blas_thread():
            return averaged_coefficients(self.average)

    @cached_property
    def sampler(self) -> pd.Series:
        """The number of coefficient draws, their acceptance rate and effective sample size."""
        with one_blas_thread():
            return self.average.sampler_report()

    def _ranked(self) -> pd.Series:
        """The leading genes, with ties in canonical order."""
        return self.inclusion[self.average.design.names].sort_values(ascending=False, kind="stable")

    @public
    def predict(
        self,
        X: Any,
        interval: float | None = None,
        *,
        covariates: Any = None,
        strata: Any = None,
        candidates: Any = None,
        noise: bool = False,
    ) -> Any:
        """Predict for new samples, averaging over the models. Columns are matched by name.

        Gives the mean, the probability of the positive class, a column for each of three or more
        classes, or for survival the log hazard ratio against an average sample.

        Args:
            interval: A level such as 0.95 gives a table of mean, lower and upper.
            covariates, candidates: As in the fit. By default, X's columns of those names.
            strata: Likewise, but optional. A stratum that the fit has not seen counts as average.
            noise: Make a linear model's interval cover a new observation, not only its mean.
        """
        level = None if interval is None else fraction("interval", interval)
        adjustment = self.average.design.adjustment
        X = X.to_frame().T.infer_objects() if isinstance(X, pd.Series) else X
        table, sheet = as_table(X, relevant=self._needed()), sheet_of(X)
        table = replace(
            table, names=table.naming.as_fitted(table.names, self.average.design.naming)
        )
        if candidates is None and len(
            own := self.inclusion.index.intersection(sheet.columns).difference(table.names)
        ):
            candidates = sheet[own]
        if adjustment is None:
            if covariates is not None:
                raise InputError("The fit has no covariates. Leave covariates out.")
        elif covariates is None:
            at_hand = {
                n: sheet[n] if n in sheet else table.column(n)
                for n in adjustment.names
                if n in sheet or n in table.names
            }
            covariates = pd.DataFrame(at_hand) if adjustment.required.isin(at_hand).all() else None
        elif isinstance(covariates, pd.DataFrame) and adjustment.required.isin(covariates).all():
            covariates = covariates[adjustment.names.intersection(covariates.columns)]
        if strata is not None and (adjustment is None or adjustment.strata is None):
            raise InputError("The fit has no strata. Leave strata out.")
        covariates, strata, candidates = (
            sheet[value]
            if isinstance(value, str | list)
            and len(sheet.columns)
            and pd.Index(np.atleast_1d(value)).isin(sheet.columns).all()
            else value
            for value in (covariates, strata, candidates)
        )
        given = {"covariates": covariates, "strata": strata, "candidates": candidates}
        joined = join(table, complete=True, least=1, **given)
        average, sheet = self._average_for(joined.table), joined.sheets.get("covariates")
        if sheet is not None and adjustment is not None:
            names = (
                adjustment.names if sheet.shape[1] == len(adjustment.names) else adjustment.required
            )
            unnamed = any(
                str(own[0]).startswith("covariates") for own in (sheet.columns, adjustment.names)
            )
            sheet = (
                sheet.set_axis(names, axis=1) if unnamed and len(names) == sheet.shape[1] else sheet
            )
        name = None if adjustment is None else adjustment.strata
        covariates = covariate_table(sheet, joined.sheets.get("strata"), name)
        return average.predict(joined.table, covariates, level, noise)

    def _needed(self) -> pd.Index:
        design = self.average.design
        covariates = [] if design.adjustment is None else [design.adjustment.names]
        return design.all_names.append(covariates)

    def _average_for(self, table: Table) -> Average:
        average = self.average
        names = average.design.names
        present, used = names.isin(table.names), np.isin(range(len(names)), average.members)
        if isinstance(table.names, pd.RangeIndex) and not table.names.equals(self.inclusion.index):
            raise InputError(
                f"The new data have {counted(len(table.names), 'unnamed column')}, and the fit had "
                f"{len(self.inclusion):,} ({listing(self.inclusion.index, 3)}). "
                "Give the same columns."
            )
        values = table.dense(table.names.get_indexer(names[present & used]))
        if gaps := int(np.isnan(values).sum()):
            text = f"Filled {counted(gaps, 'missing value')} with the fitted data's means."
            announce(Note(text, MissingValuesWarning))
        if present.all():
            return average
        lost = average.weights[~np.append(present, True)[average.members].all(axis=1)].sum()
        vital = names.isin([*self.median_model, *self.models["predictors"].iloc[0]])
        if (vital & ~present).any() or lost > 0.9 or not present.any():
            raise average.design.lacking(
                names[~present & vital if (~present & vital).any() else ~present], table
            )
        if lost:
            text = (
                f"The new data lack {listing(names[used & ~present])}. The models that use "
                f"them, {lost:.0%} of the weight, are left out of the average."
            )
            announce(Note(text, LeftOutWarning))
        return average.restricted(present)

    def to_statsmodels(self, model: Any = 0) -> Any:
        """Refit one model, with the covariates, by maximum likelihood.

        `model` is a row number of `models`, or gene names. Its p-values ignore the selection,
        and so are too small.
        """
        by_rank = isinstance(model, int | np.integer)
        if by_rank and not 0 <= model < len(self.models):
            raise InputError(f"model must be from 0 to {len(self.models) - 1}, or gene names.")
        return refit(self.average, self.models["predictors"].iloc[model] if by_rank else model)

    @public
    def dependency_network(
        self,
        genes: Any = None,
        *,
        regulators: Any = None,
        targets: Any = None,
        covariates: Any = None,
        knockouts: Any = None,
        factors: int | str = "auto",
        prior_edges: Any = None,
        prior_weights: Any = None,
        candidates: Any = None,
        max_size: int | None = None,
        prior: str = "sparse",
        window: float | None = None,
        max_models: int | None = None,
        stage1: int | None = None,
        stage2: int | None = None,
        restarts: int | None = None,
        sweeps: int | None = None,
        transform: str = "none",
        top_variable: int | None = None,
        seed: int | None = None,
        threads: int | None = None,
        progress: bool | None = None,
        memory: Any = None,
        client: Any = None,
        checkpoint: FilePath | None = None,
    ) -> DependencyNetwork:
        """The dependency network of the outcome and the genes in `models`, or the given ones.

        The arguments are those of `gnet.dependency_network`; `covariates` and `seed` default to
        the fit's.
        """
        options = {name: v for name, v in locals().items() if name not in ("self", "genes")}
        outcome, design = self.average.outcome, self.average.design
        node = outcome.as_variable()
        if genes is None:
            listed = [name for names in self.models["predictors"] for name in names]
            genes = list(dict.fromkeys([*self.selected, *listed]))
        if not len(genes):
            raise InputError("The fit's models hold no gene, so there is no network to learn.")
        data = fitted_data(self.average, genes)
        data[outcome.name] = node
        if covariates is None and design.covariates is not None:
            options["covariates"] = design.covariates.frame()
        options["seed"] = design.seed if seed is None else seed
        return dependency_network(data, **options)

    def plot(self, ax: Any = None, *, top: int = 20, labels: Any = None) -> Any:
        """Plot the inclusion probabilities; see `gnet.plot.inclusion`."""
        from gnet import plot

        labels = self.average.design.naming.symbols if labels is None else labels
        return plot.inclusion(self, top, labels=labels, ax=ax)

    def _attributes(self) -> dict[str, Any]:
        adjustment = self.average.design.adjustment
        names = "models inclusion window_inclusion credible_sets restarts trace median_model "
        names += "selected family settings max_size_binding inclusion_error notes"
        return {name: getattr(self, name) for name in names.split()} | {
            "covariates": [] if adjustment is None else list(adjustment.names),
            "coefficients": self.coefficients.reset_index(),
        }

    def tables(self) -> dict[str, Any]:
        genes = {"inclusion": self.inclusion, "window_inclusion": self.window_inclusion}
        leading = self._ranked().index
        order = leading.append(self.inclusion.drop(leading).sort_values(ascending=False).index)
        if symbols := self.average.design.naming.symbols:
            genes = {"label": self.inclusion.index.to_series().map(symbols)} | genes
        return {
            "inclusion": pd.DataFrame(genes).loc[order].rename_axis("gene").reset_index(),
            "models": self.models,
            "credible_sets": self.credible_sets,
            "coefficients": self.coefficients.reset_index(),
            "restarts": self.restarts,
            "trace": self.trace,
        }

    def summary(self, labels: Any = None) -> Summary:
        """The main findings, settings and notes. `labels` maps genes to symbols to show too."""
        outcome, design = self.average.outcome, self.average.design
        top = self._ranked().head(max(SHOWN, len(self.median_model)))
        genes = pd.DataFrame({"gene": top.index, "inclusion": top.to_numpy()})
        labels = design.naming.symbols or None if labels is None else labels
        if labels is not None:
            genes.insert(1, "label", [str(labels.get(name, ""))[:50] for name in top.index])
        facts = {
            "Response": outcome.description,
            "Data": f"{len(design.samples):,} samples, {len(self.inclusion):,} candidates",
            "Prior": f"{self.settings['prior']}, max_size {self.max_size}",
            "Search": f"{self.evaluations:,} models scored, {len(self.models):,} kept",
            "Inclusion": f"Monte Carlo error about {self.inclusion_error:.3f}; sweeps= lowers it",
            "Selected": self.selected,
        }
        if design.adjustment is not None and len(design.adjustment.required):
            facts["Covariates"] = tuple(design.adjustment.required)
        if design.adjustment is not None and design.strata is not None:
            facts["Strata"] = f"{design.strata.max() + 1:,}, by {design.adjustment.strata}"
        if len(self.restarts):
            agreeing = self.restarts["found_best"].sum()
            facts["Restarts"] = f"{agreeing} of {len(self.restarts)} agree on the best model"
        notes: list[str] = list(self.notes)
        if not self.selected:
            notes.append(self._why_nothing())
        sets = self.credible_sets
        tables = {
            "Most probable genes": genes,
            "Credible sets: one of these": sets[[len(names) > 1 for names in sets["predictors"]]]
            if len(sets)
            else sets,
            "Best models": self.models.head(5),
        }
        title = f"{self.settings['method'].upper()} variable selection"
        return Summary.of(title, facts, tables, notes)

    def _why_nothing(self) -> str:
        if self.inclusion.sum() > 1 and self.models["predictors"].map(len).min() > 0:
            return (
                "No gene has inclusion above 0.5, yet no good model is empty: the response can be "
                "predicted, and several genes do it about equally well."
            )
        return (
            f"No gene has inclusion above 0.5: {len(self.average.design.samples)} samples give "
            f"too little evidence to single out any of {len(self.inclusion):,} candidates."
        )
