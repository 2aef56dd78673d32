"""Bayesian model averaging: posterior draws of the coefficients, and predictions from them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.columns.protocol import with_intercept
from gnet.errors import LeftOutWarning, listing
from gnet.families.diagnostics import effective_sample_size
from gnet.families.outcome import ModelDraws, Outcome
from gnet.inputs.design import Design
from gnet.notes import Note, announce
from gnet.running.batches import ranges, span
from gnet.selection.cohort import Cohort, lacking, note_gaps
from gnet.storage.schema import stored

DRAWS = 4000  # shared among the models by weight
BLOCK = 256  # samples whose draws are held at a time


@stored
@dataclass(frozen=True, eq=False)
class Average:
    design: Design  # of the variables that it needs
    outcome: Outcome
    members: Array
    weights: Array

    @classmethod
    def of(
        cls,
        design: Design,
        outcome: Outcome,
        members: Array,
        weights: Array,
        also: Array | None = None,
    ) -> "Average":
        # The kernels need a column even when every model is empty.
        used = np.union1d(members[members >= 0], [0] if also is None else also).astype(np.intp)
        members = members[:, : max(1, (members >= 0).sum(axis=1).max())]
        members = np.where(members < 0, -1, np.searchsorted(used, members)).astype(np.intc)
        return cls(design.take(used), outcome, members, weights)

    @cached_property
    def draws(self) -> list[ModelDraws]:
        pairs = np.maximum(1, np.round(DRAWS / 2 * self.weights)).astype(int).tolist()
        columns = self.design.columns.dense()
        return self.outcome.draws(columns, self.members, pairs, self.design.seed)

    @cached_property
    def draw_weights(self) -> Array:
        counts = [len(model.coefficients) for model in self.draws]
        return np.asarray(np.repeat(self.weights / counts, counts))

    def resampled(self, count: int) -> list[ModelDraws]:
        """About this many draws of equal weight."""
        marks = (np.arange(count // 2) + 0.5) / (count // 2) * self.weights.sum()
        models, pairs = np.unique(self.weights.cumsum().searchsorted(marks), return_counts=True)
        columns = self.design.columns.dense()
        return self.outcome.draws(columns, self.members[models], pairs.tolist(), self.design.seed)

    def mean(self, draws: list[ModelDraws], weights: Array) -> Array:
        """(Intercept, covariate basis, columns) x classes."""
        known = 1 + self.design.basis.shape[1]
        total = np.zeros((known + self.design.columns.count, draws[0].coefficients.shape[2]))
        for weight, model in zip(weights / weights.sum(), draws, strict=True):
            own = model.coefficients.sum(axis=0) * (weight / len(model.coefficients))
            total[:known] += own[:known]
            total[known + model.columns] += own[known:]
        return total

    def fitted_variance(self) -> float:
        """The posterior variance of the linear predictor, averaged over the fitted samples."""
        some = slice(None, None, -(-len(self.design.samples) // BLOCK))
        drawn = self._linear(self.design.matrix[:, some], self.design.columns.fixed[:, some], False)
        deviations = drawn - (drawn @ self.draw_weights)[..., None]
        return float((deviations**2 @ self.draw_weights).mean())

    def sampler_report(self) -> pd.Series:
        total, accepted, effective = 0, 0, 0.0
        for model in self.draws:
            count = len(model.coefficients)
            total += count
            if model.accepted is None:
                accepted, effective = accepted + count, effective + count
            else:
                accepted += model.accepted
                effective += effective_sample_size(model.coefficients.reshape(1, count, -1)).min()
        report = {"acceptance_rate": accepted / total, "effective_sample_size": effective}
        return pd.Series({"draws": total, **report})

    def restricted(self, kept: Array) -> "Average":
        """With only the variables marked as kept, and the models made of them."""
        usable = np.append(kept, True)[self.members].all(axis=1)
        weights = self.weights[usable] / self.weights[usable].sum()
        return self.of(
            self.design, self.outcome, self.members[usable], weights, np.flatnonzero(kept)
        )

    def _linear(self, columns: Array, fixed: Array, noisy: bool) -> Array:
        """Samples x classes x draws."""
        parts = []
        for model in self.draws:
            design = np.vstack([fixed, columns[model.columns]])
            parts.append(design.T @ model.coefficients.transpose(2, 1, 0))
            if noisy and model.noise is not None:
                parts[-1] += model.noise
        return np.concatenate(parts, axis=2).transpose(1, 0, 2)

    def summaries(
        self,
        cohort: Cohort,
        interval: float | None,
        noisy: bool,
        moved: Callable[[slice, Array], Array] = lambda rows, drawn: drawn,
    ) -> Array:
        """Samples x (the classes' means, then any lower and upper bounds)."""
        columns, fixed = cohort.columns(self.design.encoding), with_intercept(cohort.basis)
        parts, weights = [], self.draw_weights
        for rows in map(span, ranges(len(cohort.basis), BLOCK)):
            drawn = moved(rows, self._linear(columns[:, rows], fixed[:, rows], noisy))
            responses = self.outcome.response(drawn)
            found = [responses @ weights]
            if interval is not None:
                found += quantiles(responses, weights, [(1 - interval) / 2, (1 + interval) / 2])
            parts.append(np.hstack(found))
        return np.vstack(parts)

    def predict(self, cohort: Cohort, interval: float | None = None, noisy: bool = False) -> Any:
        found = self.summaries(cohort, interval, noisy)
        return self.outcome.prediction_table(found, cohort.table.samples, interval is not None)

    def for_cohort(self, cohort: Cohort, vital: list[Any]) -> "Average":
        """Without the models that need absent genes. None of the `vital` ones may be absent."""
        names, table = self.design.names, cohort.table
        present, used = names.isin(table.names), np.isin(range(len(names)), self.members)
        note_gaps(int(np.isnan(table.dense(table.names.get_indexer(names[present & used]))).sum()))
        lost = self.weights[~np.append(present, True)[self.members].all(axis=1)].sum()
        if (needed := names.isin(vital) & ~present).any() or lost > 0.9:
            raise lacking(names[needed if needed.any() else ~present], self.design.all_names, table)
        if lost:
            text = (
                f"The new data lack {listing(names[used & ~present])}. The models that use "
                f"them, {lost:.0%} of the weight, are left out of the average."
            )
            announce(Note(text, LeftOutWarning))
        return self if present.all() else self.restricted(present)

    def of_covariates(self) -> "Average":
        """The model without any gene."""
        return self.of(self.design, self.outcome, np.full((1, 1), -1, np.intc), np.ones(1))

    def reweighted(self, log_posterior: Array) -> "Average":
        weights = np.exp(log_posterior - log_posterior.max())
        return replace(self, weights=weights / weights.sum())


def quantiles(values: Array, weights: Array, levels: list[float]) -> list[Array]:
    order = values.argsort(axis=-1)
    mass = weights[order].cumsum(axis=-1)
    ranked = np.take_along_axis(values, order, axis=-1)
    places = ((mass[..., :-1] < level).sum(axis=-1, keepdims=True) for level in levels)
    return [np.take_along_axis(ranked, place, axis=-1)[..., 0] for place in places]
