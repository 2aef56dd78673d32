"""A survival time that may be censored."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import InputError
from gnet.families.laplace import LaplaceOutcome
from gnet.families.metrics import concordance, mean_defined
from gnet.families.outcome import Folds
from gnet.storage.schema import stored
from pyx_core import families


@stored
@dataclass(frozen=True, eq=False)
class Cox(LaplaceOutcome):
    event: Array = field(kw_only=True)

    family = "cox"
    regression = "Cox regression"
    effect_name = "hazard_ratio"
    has_intercept = False

    def likelihood(self, covariates: int) -> families.Family:
        """Covariates use up events, as they use up a linear model's degrees of freedom."""
        left = 1 if self.paper else max(1 - covariates / max(self.event.sum(), 1), 0.1)
        return families.Cox(self.values, left * self.event, self.strata)

    def take(self, rows: Array) -> Self:
        return replace(super().take(rows), event=self.event[rows])

    @property
    def linear_names(self) -> list[str]:
        return ["log hazard ratio"]

    def as_numbers(self) -> Array:
        return np.column_stack([self.values, self.event])

    def balanced_by(self) -> Array:
        return self.event.astype(int)

    def as_variable(self) -> Any:
        raise InputError("A censored time cannot be a node. Use dependency_network(X[genes]).")

    def pooled_metrics(self, predicted: Array, weights: Array) -> dict[str, Array]:
        return {}

    def ranking_metrics(self, folds: Folds, pooled: Array, weights: Array) -> dict[str, Array]:
        def agreement(rows: Array, risk: Array) -> Array:
            own = self.take(rows)
            return concordance(own.values, own.event, risk[:, 0], own.strata, weights[:, rows])

        within = mean_defined([agreement(*fold) for fold in folds])
        if np.isnan(within[0]):  # without an intercept, pooling is fair
            within = agreement(np.arange(len(pooled)), pooled)
        return {"concordance": within}

    def trials(self) -> dict[str, int]:
        return {"concordance": int(self.event.sum())}

    def cumulative_hazard(self, risk: Array, times: Array) -> Array:
        """Breslow's, at a log hazard ratio of 0; NaN after the last follow-up."""
        order = np.argsort(self.values)
        time, at_risk = self.values[order], np.exp(risk[order])[::-1].cumsum()[::-1]
        steps = self.event[order] / at_risk[time.searchsorted(time)]
        hazard = np.append(0, steps.cumsum())[time.searchsorted(times, "right")]
        return np.where(times > time[-1], np.nan, hazard)

    def refit(self, terms: pd.DataFrame) -> Any:
        from statsmodels.api import PHReg

        if not terms.shape[1]:
            raise InputError("The empty Cox model has nothing to refit. Choose another model.")
        time = pd.Series(self.values, terms.index, name=self.name)
        return PHReg(time, terms, status=self.event, strata=self.strata).fit()
