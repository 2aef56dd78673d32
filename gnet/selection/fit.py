"""The result of a model search."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

import gnet
from gnet._types import Array, FilePath
from gnet.declaration.methods import public
from gnet.errors import (
    InputError,
    fraction,
    one_of,
)
from gnet.inputs.names import Genes
from gnet.notes import Notes
from gnet.output.result import Result
from gnet.output.summary import Summary
from gnet.output.wording import label_of, worded
from gnet.running.blas import one_blas_thread
from gnet.selection import prognosis, scoring
from gnet.selection.averaging import Average
from gnet.selection.blend import Blend
from gnet.selection.coefficients import averaged_coefficients, effect_sizes
from gnet.selection.cohort import Cohort
from gnet.selection.out_of_fold import CrossValidation
from gnet.selection.projection import project
from gnet.selection.refitting import fitted_data, refit
from gnet.selection.reporting import diffuse_signal, methods_paragraph
from gnet.selection.signature import Signature
from gnet.storage.schema import stored

SHOWN = 10
EVIDENT = 0.95  # the probability from which a diffuse signal is reported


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
    blend: Blend | None  # None if predictions are the sparse average's alone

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

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Odds ratios, hazard ratios or mean differences, with 95% credible intervals.

        For the covariates and the selected genes, per unit after any transform. Each is the
        posterior median over the models that have the term; `inclusion` is their probability.
        """
        with one_blas_thread():
            return effect_sizes(self.average, pd.Index(self.selected), 0.95)

    @cached_property
    def _linear(self) -> Blend:
        with one_blas_thread():
            return self.blend or Blend.sparse(self.average)

    @cached_property
    def signal(self) -> pd.Series:
        """Each candidate's share of the prediction's variance. The shares sum to 1."""
        return self._linear.shares.reindex(self.inclusion.index, fill_value=0.0)

    @property
    def diffuse(self) -> float:
        """The share of the signal outside the selected genes; NaN without evidence of a signal."""
        if not self.selected and self._linear.probability < EVIDENT:
            return np.nan
        return float(np.clip(1 - self.signal[self.selected].sum(), 0, 1))

    def _cohort(self, given: dict[str, Any]) -> Cohort:
        names = ("X", "covariates", "strata", "candidates", "rescale")
        return Cohort.read(self.average.design, *(given[name] for name in names))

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
        rescale: bool | None = None,
        using: str = "all",
    ) -> Any:
        """Predict for new samples. Columns are matched by name.

        Gives the mean, the probability of the positive class, a column for each of three or more
        classes, or for survival the log hazard ratio against an average sample. Genes may be
        absent, unless they carried most of the signal.

        Args:
            X: The new samples, as for `bmss`.
            interval: A level such as 0.95 gives a table of mean, lower and upper.
            covariates, candidates: As in the fit. By default, X's columns of those names.
            strata: Likewise, but optional. A stratum that the fit has not seen counts as average.
            noise: Make a linear model's interval cover a new observation, not only its mean.
            rescale: Give each gene its fitted mean and spread, for a cohort from another platform
                with a similar mix of patients. By default, data on another scale are refused.
            using: "all", "sparse" for the average of the sparse models alone, or "covariates" for
                a model without genes.
        """
        level, cohort = (
            None if interval is None else fraction("interval", interval),
            self._cohort(locals()),
        )
        if one_of("using", using, ("all", "sparse", "covariates")) == "covariates":
            return self.average.of_covariates().predict(cohort, level, noise)
        if using == "all" and self.blend is not None:
            return self.blend.predict(self.average, cohort, level, noise)
        vital = [*self.median_model, *self.models["predictors"].iloc[0]]
        return self.average.for_cohort(cohort, vital).predict(cohort, level, noise)

    @public
    def score(
        self,
        X: Any,
        y: Any,
        interval: float | None = None,
        *,
        covariates: Any = None,
        strata: Any = None,
        candidates: Any = None,
        rescale: bool | None = None,
        using: str = "all",
    ) -> Any:
        """The metrics of `cross_validate`, on another cohort. Other arguments as for `predict`.

        Args:
            y: The cohort's response, as for `bmss`.
            interval: A level such as 0.95 gives a table of value, lower and upper.
        """
        predicted = self.predict(
            X,
            covariates=covariates,
            strata=strata,
            candidates=candidates,
            rescale=rescale,
            using=using,
        )
        outcome, positive = self.average.outcome, self.settings.get("positive")
        return scoring.score(outcome, positive, predicted, X, y, strata, interval)

    @public
    def survival(
        self,
        X: Any,
        times: Any = None,
        *,
        covariates: Any = None,
        strata: Any = None,
        candidates: Any = None,
        rescale: bool | None = None,
    ) -> pd.DataFrame:
        """Samples x times: the chance of no event by then. Other arguments as for `predict`.

        Args:
            times: In the units of the fit. By default, those of its events.
        """
        return prognosis.survival_curves(self.average, self._linear, self._cohort(locals()), times)

    @public
    def risk_groups(
        self,
        X: Any,
        groups: int = 2,
        *,
        covariates: Any = None,
        strata: Any = None,
        candidates: Any = None,
        rescale: bool | None = None,
    ) -> pd.Series:
        """Each sample's risk group, such as low or high. Other arguments as for `predict`.

        Args:
            groups: How many. The cuts divide the fitted samples evenly, whatever the new ones are.
        """
        cohort, blend, design = self._cohort(locals()), self._linear, self.average.design
        reference = blend.without_strata(blend.held_out, design)
        if cohort.covariates is not None and design.adjustment is not None:
            known = cohort.covariates.without([design.adjustment.strata])
            cohort = replace(cohort, basis=design.adjustment.basis(known))
        return prognosis.risk_groups(
            blend.linear(cohort)[0], reference, groups, cohort.table.samples
        )

    @public
    def signature(self, k: int = 10) -> Signature:
        """The formula in a few genes, and the covariates, that best reproduces the prediction.

        Args:
            k: The number of genes.

        Example:
            >>> X, y, _ = gnet.datasets.golub()
            >>> short = gnet.bmss(X, y).signature(5)
            >>> short.predict(X[short.genes]).shape
            (38,)
        """
        return project(self.average, self._linear, [k], self.settings.get("positive"))[0]

    def methods(self, validation: CrossValidation | None = None) -> str:
        """A methods paragraph, written from the settings that were used, and its references.

        Args:
            validation: A result of `cross_validate`, to describe too.
        """
        return methods_paragraph(self.average, self.settings, self.blend is not None, validation)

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
    ) -> "gnet.DependencyNetwork":
        """The dependency network of the outcome and the genes in `models`, or the given ones.

        The arguments are those of `gnet.dependency_network`; `covariates` and `seed` default to
        the fit's.

        Args:
            genes: By default those in `models`.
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
        return gnet.dependency_network(data, **options)

    def plot(self, ax: Any = None, *, top: int = 20, labels: Any = None) -> Any:
        """Plot the inclusion probabilities; see `gnet.plot.inclusion`."""
        from gnet import plot

        return plot.inclusion(self, top, labels=labels, ax=ax)

    def _attributes(self) -> dict[str, Any]:
        adjustment, outcome = self.average.design.adjustment, self.average.outcome
        fitted = outcome.response(self._linear.fitted[..., None])[..., 0]
        names = "models inclusion window_inclusion credible_sets restarts trace median_model "
        names += "selected family settings max_size_binding inclusion_error notes signal diffuse"
        return {name: getattr(self, name) for name in names.split()} | {
            "covariates": [] if adjustment is None else list(adjustment.names),
            "coefficients": self.coefficients.reset_index(),
            "effects": self.effects.reset_index(),
            "labels": self.average.design.naming.labels(self.inclusion.index),
            "levels": list(outcome.levels),
            "fitted": outcome.prediction_table(fitted, self.average.design.samples, False),
        }

    def tables(self) -> dict[str, Any]:
        genes = {
            "inclusion": self.inclusion,
            "window_inclusion": self.window_inclusion,
            "signal": self.signal,
        }
        leading = self._ranked().index
        order = leading.append(self.inclusion.drop(leading).sort_values(ascending=False).index)
        naming = self.average.design.naming
        if naming.symbols:
            genes = {"label": pd.Series(naming.labels(order), order)} | genes
        return {
            "inclusion": pd.DataFrame(genes).loc[order].rename_axis("gene").reset_index(),
            "models": naming.labelled(self.models, "predictors"),
            "credible_sets": naming.labelled(self.credible_sets, "predictors"),
            "coefficients": naming.labelled(self.coefficients.reset_index(), "term"),
            "effects": naming.labelled(self.effects.reset_index(), "term"),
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
            genes.insert(1, "label", [label_of(name, labels, 50) for name in top.index])

        def shown(names: Any) -> tuple[str, ...]:
            pairs = ((str(name), label_of(name, labels, 30)) for name in names)
            return tuple(name if name == label else f"{name} ({label})" for name, label in pairs)

        facts: dict[str, Any] = {
            "Response": outcome.description,
            "Data": f"{len(design.samples):,} samples, {len(self.inclusion):,} candidates",
            "Prior": f"{self.settings['prior']}, max_size {self.max_size}",
            "Search": f"{self.evaluations:,} models scored, {len(self.models):,} kept",
            "Inclusion": worded(
                f"Monte Carlo error about {self.inclusion_error:.3f}; sweeps= lowers it"
            ),
            "Selected": shown(self.selected) or f"(none). {self._why_nothing()}",
        }
        if self.blend is not None:
            facts["Signal"] = diffuse_signal(self.signal, self.selected, self.diffuse)
        if design.adjustment is not None and len(design.adjustment.required):
            facts["Covariates"] = tuple(design.adjustment.required)
        if design.adjustment is not None and design.strata is not None:
            facts["Strata"] = f"{design.strata.max() + 1:,}, by {design.adjustment.strata}"
        if len(self.restarts):
            agreeing = self.restarts["found_best"].sum()
            facts["Restarts"] = f"{agreeing} of {len(self.restarts)} agree on the best model"
        sets, best = (
            table.assign(predictors=table["predictors"].map(shown))
            for table in (self.credible_sets, self.models.head(5))
        )
        tables = {
            "Most probable genes": genes,
            "Credible sets: one of these": sets[sets["predictors"].map(len) > 1],
            "Best models": best,
        }
        title = f"{self.settings['method'].upper()} variable selection"
        return Summary.of(title, facts, tables, self.notes)

    def _why_nothing(self) -> str:
        needed = self.inclusion.sum() > 1 and self.models["predictors"].map(len).min() > 0
        if needed or (self.blend is not None and self.blend.probability >= EVIDENT):
            return (
                "No gene has inclusion above 0.5, yet the response can be predicted: "
                "several genes do it about equally well."
            )
        return (
            f"No gene has inclusion above 0.5: {len(self.average.design.samples)} samples give "
            f"too little evidence to single out any of {len(self.inclusion):,} candidates."
        )
