"""A response of two or more classes."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.columns.protocol import DenseColumns
from gnet.families.laplace import LaplaceOutcome
from gnet.families.metrics import auc, mean_defined
from gnet.families.outcome import BOUNDS, with_constant
from gnet.storage.schema import stored
from pyx_core import families


class Classes(LaplaceOutcome):
    def without(self, rows: Array) -> Self:
        """With these samples' classes missing."""
        codes = self.values.copy()
        codes[rows] = -1
        return replace(self, values=codes)

    def ranking_metrics(self, folds: list[tuple[Array, Array]], pooled: Array) -> dict[str, float]:
        def area(rows: Array, predicted: Array) -> float:
            first = len(self.levels) - predicted.shape[1]  # of two, only the second has a column
            columns = enumerate(predicted.T, first)
            return mean_defined([auc(self.values[rows] == code, score) for code, score in columns])

        return {"auc": mean_defined([area(*fold) for fold in folds])}


@stored
class Logistic(Classes):
    family = "logistic"

    def likelihood(self) -> families.Family:
        return families.Logistic(np.maximum(self.values, 0), self.values >= 0)

    def check(self, columns: DenseColumns) -> None:
        if np.ptp(self.values):
            self.standardised(columns)

    def response(self, eta: Array) -> Array:
        return np.asarray(0.5 + 0.5 * np.tanh(eta / 2))

    @property
    def prediction_heading(self) -> str:
        return f"probability_{self.levels[1]}"

    @property
    def description(self) -> str:
        return f"{self.name} ({self.family}, predicting '{self.levels[1]}')"

    def pooled_metrics(self, predicted: Array) -> dict[str, float]:
        y = self.values
        right = (predicted[:, 0] > 0.5) == y
        return {
            "accuracy": right.mean(),
            "sensitivity": right[y == 1].mean(),
            "specificity": right[y == 0].mean(),
            "brier": np.mean((predicted[:, 0] - y) ** 2),
        }

    def refit(self, terms: pd.DataFrame) -> Any:
        import statsmodels.api as sm

        response = pd.Series(self.values, terms.index, name=self.name)
        # GLM survives perfect separation, which Logit does not.
        return sm.GLM(response, with_constant(terms), family=sm.families.Binomial()).fit()


@stored
class Multinomial(Classes):
    family = "multinomial"

    def likelihood(self) -> families.Family:
        return families.Multinomial(np.maximum(self.values, 0), self.values >= 0, len(self.levels))

    def response(self, eta: Array) -> Array:
        odds = np.exp(eta - eta.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def prediction_table(self, values: Array, samples: pd.Index, intervals: bool) -> Any:
        levels = pd.Index(self.levels)
        names = pd.MultiIndex.from_product([BOUNDS, levels]) if intervals else levels
        return pd.DataFrame(values, samples, names)

    def pooled_metrics(self, predicted: Array) -> dict[str, float]:
        y = self.values
        called, levels = predicted.argmax(axis=1), np.unique(y)
        return {
            "accuracy": (called == y).mean(),
            "sensitivity": np.mean([(called[y == level] == level).mean() for level in levels]),
            "specificity": np.mean([(called[y != level] != level).mean() for level in levels]),
            "brier": ((predicted - np.eye(predicted.shape[1])[y]) ** 2).sum(axis=1).mean(),
        }

    def refit(self, terms: pd.DataFrame) -> Any:
        from statsmodels.api import MNLogit

        response = pd.Series(self.values, terms.index, name=self.name)
        return MNLogit(response, with_constant(terms)).fit(method="bfgs", maxiter=1000, disp=False)
