"""Bayesian model averaging: posterior draws of the coefficients, and predictions from them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.diagnostics import effective_sample_size
from gnet.inputs.design import Design
from gnet.inputs.outcome import Outcome
from gnet.inputs.table import Table
from gnet.running.batches import ranges, span
from gnet.selection.scorers import (
    fixed_columns,
    laplace_scorer,
    linear_scorer,
    standardised_response,
)
from pyx_core.stop import Stop

DRAWS = 4000  # shared among the models by weight


@dataclass(frozen=True)
class ModelDraws:
    weight: float
    columns: Array
    coefficients: Array  # draws x (intercept, covariates, columns) x classes
    noise: Array | None = None  # one residual a draw, for a linear model
    accepted: int = 0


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
        return self._exact(pairs) if self.outcome.family == "linear" else self._sampled(pairs)

    def _exact(self, pairs: list[int]) -> list[ModelDraws]:
        """Mirrored pairs, so that means carry no Monte Carlo error."""
        fixed, unit, _ = standardised_response(self.design, self.outcome)
        scorer = linear_scorer(self.design, self.outcome, self.members.shape[1], Stop())
        columns, means, roots, shapes, scales = scorer.posteriors(self.members)
        rng = np.random.default_rng(self.design.seed)
        model = np.repeat(np.arange(len(pairs)), pairs)
        sigma = np.sqrt(scales[model] / rng.gamma(shapes[model]))[:, None]
        normals = unit * sigma * rng.standard_normal((len(model), 1 + len(fixed) + means.shape[1]))
        normals[:, 1 : 1 + len(fixed)] /= np.sqrt(len(self.design.samples))
        found = []
        for i, part in enumerate(np.split(normals, np.cumsum(pairs)[:-1])):
            k = int((columns[i] >= 0).sum())
            part = np.vstack([part, -part])[:, : 1 + len(fixed) + k]
            slopes = unit * means[i, :k] + part[:, 1 + len(fixed) :] @ roots[i, :k, :k]
            both = np.hstack([fixed + part[:, 1 : 1 + len(fixed)], slopes])
            found.append(ModelDraws(self.weights[i], columns[i, :k], both[..., None], part[:, 0]))
        return found

    def _sampled(self, pairs: list[int]) -> list[ModelDraws]:
        scorer = laplace_scorer(self.design, self.outcome, self.members.shape[1], Stop())
        found = []
        for i, members in enumerate(self.members):
            columns, _, draws, accepted = scorer.draw(members, 2 * pairs[i], self.design.seed, i)
            if self.outcome.family == "cox":
                draws[:, 0] = 0  # the partial likelihood has no intercept
            found.append(ModelDraws(self.weights[i], columns, draws, accepted=accepted))
        return found

    def sampler_report(self) -> pd.Series:
        total = sum(len(model.coefficients) for model in self.draws)
        accepted, effective = total, float(total)
        if self.outcome.family != "linear":
            accepted = sum(model.accepted for model in self.draws)
            chains = (m.coefficients.reshape(1, len(m.coefficients), -1) for m in self.draws)
            effective = sum(float(effective_sample_size(chain).min()) for chain in chains)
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
        eta: Array = np.concatenate(parts, axis=2).transpose(1, 0, 2)
        if self.outcome.family == "logistic":
            eta = 0.5 + 0.5 * np.tanh(eta / 2)
        elif self.outcome.family == "multinomial":
            eta = np.exp(eta - eta.max(axis=1, keepdims=True))
            eta /= eta.sum(axis=1, keepdims=True)
        return eta

    def predict(
        self,
        table: Table,
        covariates: Table | None,
        interval: float | None = None,
        noisy: bool = False,
    ) -> Any:
        columns, basis = self.design.encode_new(table, covariates)
        fixed = fixed_columns(basis)
        counts = [len(model.coefficients) for model in self.draws]
        weights = np.repeat(self.weights / counts, counts)
        parts = []
        for rows in map(span, ranges(len(table.samples), 256)):
            responses = self._responses(columns[:, rows], fixed[:, rows], noisy)
            found = [responses @ weights]
            if interval is not None:
                found += _quantiles(responses, weights, [(1 - interval) / 2, (1 + interval) / 2])
            parts.append(np.hstack(found))
        return self._labelled(np.vstack(parts), table.samples, interval is not None)

    def _labelled(self, values: Array, samples: pd.Index, intervals: bool) -> Any:
        bounds, levels = ["mean", "lower", "upper"], pd.Index(self.outcome.levels)
        if self.outcome.family == "multinomial":
            names = pd.MultiIndex.from_product([bounds, levels]) if intervals else levels
            return pd.DataFrame(values, samples, names)
        if intervals:
            return pd.DataFrame(values, samples, bounds)
        return pd.Series(
            values[:, 0], samples, name=levels[1] if len(levels) else self.outcome.name
        )

    def reweighted(self, log_posterior: Array) -> "Average":
        weights = np.exp(log_posterior - log_posterior.max())
        return replace(self, weights=weights / weights.sum())


def _quantiles(values: Array, weights: Array, levels: list[float]) -> list[Array]:
    order = values.argsort(axis=-1)
    mass = weights[order].cumsum(axis=-1)
    ranked = np.take_along_axis(values, order, axis=-1)
    places = ((mass[..., :-1] < level).sum(axis=-1, keepdims=True) for level in levels)
    return [np.take_along_axis(ranked, place, axis=-1)[..., 0] for place in places]
