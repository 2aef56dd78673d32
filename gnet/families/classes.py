"""A response of two or more classes."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.columns.protocol import DenseColumns
from gnet.errors import InputError
from gnet.families.laplace import LaplaceOutcome
from gnet.families.metrics import auc, mean_defined, share
from gnet.families.outcome import BOUNDS, Folds, with_constant
from gnet.storage.schema import stored
from pyx_core import families
from pyx_core.conditional import Conditional

LATTICE_POINTS = 26  # a sample; an exact conditional likelihood takes time in proportion


def _tractable(codes: Array, strata: Array) -> Array:
    """Strata dealt into parts whose likelihood is quick; a missing class stands alone.

    For two classes a part has up to 100 samples, and dealing loses 1% of the information.
    """
    parts = -1 - np.arange(len(codes))
    for rows in pd.Series(strata).groupby(np.where(codes < 0, -1, strata)).indices.values():
        if codes[rows[0]] >= 0:
            count, sizes = 1, np.bincount(codes[rows])
            while np.prod(np.ceil(sizes / count) + 1) > LATTICE_POINTS * len(rows) / count + 40:
                count += 1
            dealt = rows[np.argsort(codes[rows], kind="stable")]
            parts[dealt] = rows[np.arange(len(rows)) % count]
    return parts


class Classes(LaplaceOutcome):
    effect_name = "odds_ratio"

    def likelihood(self, covariates: int) -> families.Family:
        codes, levels = np.maximum(self.values, 0), len(self.levels)
        if self.strata is not None:
            return Conditional(codes, levels, _tractable(self.values, self.strata))
        return self.unconditional(codes, self.values >= 0)

    @abstractmethod
    def unconditional(self, codes: Array, used: Array) -> families.Family: ...

    def stratum_offsets(self, eta: Array) -> Array:
        """Each stratum's, drawn towards their mean by a standard normal prior."""
        assert self.strata is not None
        observed = self.values[:, None] == np.arange(len(self.levels))[-eta.shape[1] :]
        sizes = np.bincount(self.strata)[:, None]
        offsets = np.zeros((len(sizes), eta.shape[1]))
        for _ in range(200):  # steps that the curvature's bound of a half makes safe
            fitted = self.response((eta + offsets[self.strata])[..., None])[..., 0]
            slope = offsets.mean(axis=0) - offsets
            np.add.at(slope, self.strata, (observed - fitted) * (self.values >= 0)[:, None])
            offsets += slope / (1 + sizes / 2)
        return np.asarray(offsets[self.strata])

    def without(self, rows: Array) -> Self:
        """With these samples' classes missing."""
        codes = self.values.copy()
        codes[rows] = -1
        return replace(self, values=codes)

    def ranking_metrics(self, folds: Folds, pooled: Array, weights: Array) -> dict[str, Array]:
        def area(rows: Array, predicted: Array) -> Array:
            first = len(self.levels) - predicted.shape[1]  # of two, only the second has a column
            y, columns = self.values[rows], enumerate(predicted.T, first)
            return mean_defined([auc(y == code, p, weights[:, rows]) for code, p in columns])

        return {"auc": mean_defined([area(*fold) for fold in folds])}

    def trials(self) -> dict[str, int]:
        samples, sizes = len(self.values), np.bincount(self.values, minlength=2)
        cases, controls = sizes[::-1] if len(self.levels) == 2 else (samples, samples)
        counts = samples, cases, controls, samples - sizes.max()
        return dict(zip(("accuracy", "sensitivity", "specificity", "auc"), counts, strict=True))


@stored
class Logistic(Classes):
    family = "logistic"
    regression = "logistic regression"

    def unconditional(self, codes: Array, used: Array) -> families.Family:
        return families.Logistic(codes, used)

    def check(self, columns: DenseColumns) -> None:
        if np.ptp(self.values):
            self.standardised(columns)

    def response(self, eta: Array) -> Array:
        return np.asarray(0.5 + 0.5 * np.tanh(eta / 2))

    @property
    def prediction_heading(self) -> str:
        return f"probability_{self.levels[1]}"

    @property
    def linear_names(self) -> list[str]:
        return [f"log odds of {self.levels[1]}"]

    @property
    def description(self) -> str:
        return f"{self.name} ({self.family}, predicting '{self.levels[1]}')"

    def pooled_metrics(self, predicted: Array, weights: Array) -> dict[str, Array]:
        y = self.values
        right = (predicted[:, 0] > 0.5) == y
        return {
            "accuracy": share(right, weights),
            "sensitivity": share(right, weights, y == 1),
            "specificity": share(right, weights, y == 0),
            "brier": share((predicted[:, 0] - y) ** 2, weights),
        }

    def refit(self, terms: pd.DataFrame) -> Any:
        import statsmodels.api as sm

        response = pd.Series(self.values, terms.index, name=self.name)
        if self.strata is not None:
            from statsmodels.discrete.conditional_models import ConditionalLogit

            if not terms.shape[1]:
                raise InputError("The empty stratified model has nothing to refit. Choose another.")
            return ConditionalLogit(response, terms, groups=self.strata).fit(
                method="newton", disp=False
            )
        # GLM survives perfect separation, which Logit does not.
        return sm.GLM(response, with_constant(terms), family=sm.families.Binomial()).fit()


@stored
class Multinomial(Classes):
    family = "multinomial"
    regression = "multinomial logistic regression"

    def unconditional(self, codes: Array, used: Array) -> families.Family:
        return families.Multinomial(codes, used, len(self.levels))

    def response(self, eta: Array) -> Array:
        odds = np.exp(eta - eta.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def effect_size(self, coefficients: Array) -> Array:
        """Against the first class."""
        return np.asarray(np.exp(coefficients[..., 1:] - coefficients[..., :1]))

    @property
    def linear_names(self) -> list[str]:
        return [f"softmax score of {level}" for level in self.levels]

    def prediction_table(self, values: Array, samples: pd.Index, intervals: bool) -> Any:
        levels = pd.Index(self.levels)
        names = pd.MultiIndex.from_product([BOUNDS, levels]) if intervals else levels
        return pd.DataFrame(values, samples, names)

    def pooled_metrics(self, predicted: Array, weights: Array) -> dict[str, Array]:
        y = self.values
        called, levels = predicted.argmax(axis=1), np.unique(y)
        return {
            "accuracy": share(called == y, weights),
            "sensitivity": mean_defined([share(called == c, weights, y == c) for c in levels]),
            "specificity": mean_defined([share(called != c, weights, y != c) for c in levels]),
            "brier": share(((predicted - np.eye(len(self.levels))[y]) ** 2).sum(axis=1), weights),
        }

    def refit(self, terms: pd.DataFrame) -> Any:
        from statsmodels.api import MNLogit

        response = pd.Series(self.values, terms.index, name=self.name)
        return MNLogit(response, with_constant(terms, self.strata)).fit(
            method="bfgs", maxiter=1000, disp=False
        )
