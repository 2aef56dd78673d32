"""Bayesian model averaging: posterior draws of the coefficients, and predictions from them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.columns.protocol import with_intercept
from gnet.families.diagnostics import effective_sample_size
from gnet.families.outcome import ModelDraws, Outcome
from gnet.inputs.design import Design
from gnet.inputs.table import Table
from gnet.running.batches import ranges, span
from gnet.storage.schema import stored

DRAWS = 4000  # shared among the models by weight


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

    def _responses(self, columns: Array, fixed: Array, noisy: bool) -> Array:
        """Samples x classes x draws, on the scale of the prediction."""
        parts = []
        for model in self.draws:
            design = np.vstack([fixed, columns[model.columns]])
            parts.append(design.T @ model.coefficients.transpose(2, 1, 0))
            if noisy and model.noise is not None:
                parts[-1] += model.noise
        return self.outcome.response(np.concatenate(parts, axis=2).transpose(1, 0, 2))

    def predict(
        self,
        table: Table,
        covariates: Table | None,
        interval: float | None = None,
        noisy: bool = False,
    ) -> Any:
        columns, basis = self.design.encode_new(table, covariates)
        fixed = with_intercept(basis)
        counts = [len(model.coefficients) for model in self.draws]
        weights = np.repeat(self.weights / counts, counts)
        parts = []
        for rows in map(span, ranges(len(table.samples), 256)):
            responses = self._responses(columns[:, rows], fixed[:, rows], noisy)
            found = [responses @ weights]
            if interval is not None:
                found += _quantiles(responses, weights, [(1 - interval) / 2, (1 + interval) / 2])
            parts.append(np.hstack(found))
        return self.outcome.prediction_table(np.vstack(parts), table.samples, interval is not None)

    def reweighted(self, log_posterior: Array) -> "Average":
        weights = np.exp(log_posterior - log_posterior.max())
        return replace(self, weights=weights / weights.sum())


def _quantiles(values: Array, weights: Array, levels: list[float]) -> list[Array]:
    order = values.argsort(axis=-1)
    mass = weights[order].cumsum(axis=-1)
    ranked = np.take_along_axis(values, order, axis=-1)
    places = ((mass[..., :-1] < level).sum(axis=-1, keepdims=True) for level in levels)
    return [np.take_along_axis(ranked, place, axis=-1)[..., 0] for place in places]
