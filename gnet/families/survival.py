"""A survival time that may be censored."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import InputError
from gnet.families.laplace import LaplaceOutcome
from gnet.families.metrics import concordance, mean_defined
from gnet.storage.schema import stored
from pyx_core import families


@stored
@dataclass(frozen=True, eq=False)
class Cox(LaplaceOutcome):
    event: Array = field(kw_only=True)

    family = "cox"
    has_intercept = False

    def likelihood(self, covariates: int) -> families.Family:
        """Covariates use up events, as they use up a linear model's degrees of freedom."""
        left = 1 if self.paper else max(1 - covariates / max(self.event.sum(), 1), 0.1)
        return families.Cox(self.values, left * self.event, self.strata)

    def take(self, rows: Array) -> Self:
        return replace(super().take(rows), event=self.event[rows])

    def as_numbers(self) -> Array:
        return np.column_stack([self.values, self.event])

    def balanced_by(self) -> Array:
        return self.event.astype(int)

    def as_variable(self) -> Any:
        raise InputError("A censored time cannot be a node. Use dependency_network(X[genes]).")

    def pooled_metrics(self, predicted: Array) -> dict[str, float]:
        return {}

    def ranking_metrics(self, folds: list[tuple[Array, Array]], pooled: Array) -> dict[str, float]:
        def agreement(rows: Array, risk: Array) -> float:
            own = self.take(rows)
            return concordance(own.values, own.event, risk[:, 0], own.strata)

        within = mean_defined([agreement(*fold) for fold in folds])
        if np.isnan(within):  # without an intercept, pooling is fair
            within = agreement(np.arange(len(pooled)), pooled)
        return {"concordance": within}

    def refit(self, terms: pd.DataFrame) -> Any:
        from statsmodels.api import PHReg

        if not terms.shape[1]:
            raise InputError("The empty Cox model has nothing to refit. Choose another model.")
        time = pd.Series(self.values, terms.index, name=self.name)
        return PHReg(time, terms, status=self.event, strata=self.strata).fit()
