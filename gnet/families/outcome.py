"""A response, as an object of its family. Code outside this folder never asks which that is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.columns.protocol import DenseColumns
from gnet.errors import InputError
from pyx_core.scorer import Scorer
from pyx_core.stop import Stop

BOUNDS = ["mean", "lower", "upper"]
Folds = list[tuple[Array, Array]]
# From linear predictors, draws x classes x samples, to log likelihoods and their gradients.
Likelihood = Callable[[Array], tuple[Array, Array]]


@dataclass(frozen=True)
class ModelDraws:
    columns: Array
    coefficients: Array  # draws x (intercept, covariates, columns) x classes
    noise: Array | None = None  # one residual a draw, if the family has any
    accepted: int | None = None  # None if the draws are independent


@dataclass(frozen=True, eq=False)
class Outcome(ABC):
    name: Any
    values: Array  # numbers, class codes (-1 if missing) or survival times
    levels: tuple[Any, ...] = ()  # of two, the second is the one predicted
    paper: bool = False  # whether models are scored exactly as in Dobra (2009)
    strata: Array | None = None  # each sample's; the covariates' basis spans them too

    family: ClassVar[str]
    regression: ClassVar[str]  # as a paper names it
    effect_name: ClassVar[str]
    conjugate: ClassVar[bool] = False  # whether a model's score is exact, and cheap
    has_intercept: ClassVar[bool] = True

    @abstractmethod
    def scorer(self, columns: DenseColumns, max_size: int, stop: Stop) -> Scorer: ...

    @abstractmethod
    def draws(
        self, columns: DenseColumns, members: Array, pairs: list[int], seed: int
    ) -> list[ModelDraws]:
        """For each model, twice that many draws from the posterior of its coefficients."""

    @abstractmethod
    def likelihood_at(self) -> Likelihood:
        """Conditional on any strata."""

    @abstractmethod
    def pooled_metrics(self, predicted: Array, weights: Array) -> dict[str, Array]:
        """Those that can be taken over all folds together. `predicted` has a column a class."""

    @abstractmethod
    def refit(self, terms: pd.DataFrame) -> Any:
        """A statsmodels fit. The terms do not include the strata."""

    def ranking_metrics(self, folds: Folds, pooled: Array, weights: Array) -> dict[str, Array]:
        """Those that compare samples, and so are taken within each fold's (rows, predictions)."""
        return {}

    def trials(self) -> dict[str, int]:
        """For each metric that is a share, the number of samples that it rests on."""
        return {}

    def stratum_offsets(self, eta: Array) -> Array:
        """Samples x classes: the intercepts that conditioning left out, given the rest of eta."""
        return np.zeros_like(eta)

    def within_strata(self, basis: Array) -> Array:
        """The combinations of the covariates' basis that vary within the strata."""
        if self.strata is None:
            return np.eye(basis.shape[1])
        sums = pd.DataFrame(basis).groupby(self.strata).sum().to_numpy()
        between = sums / np.sqrt(np.bincount(self.strata) * len(basis))[:, None]
        shares, axes = np.linalg.eigh(between.T @ between)
        return np.asarray(axes[:, shares < 0.5])  # 0 or 1, since the basis spans the strata

    def effect_size(self, coefficients: Array) -> Array:
        """On the scale of `effect_name`. The last axis is the classes."""
        return np.exp(coefficients)

    def response(self, eta: Array) -> Array:
        """From linear predictors, samples x classes x draws, to the scale of the prediction."""
        return eta

    def prediction_table(self, values: Array, samples: pd.Index, intervals: bool) -> Any:
        if intervals:
            table = pd.DataFrame(values, samples, BOUNDS)
            table.attrs = {"class": self.levels[1]} if self.levels else {}
            return table
        return pd.Series(values[:, 0], samples, name=self.levels[1] if self.levels else self.name)

    @property
    def prediction_heading(self) -> str:
        return "predicted"

    @property
    def linear_names(self) -> list[str]:
        """What each linear predictor is."""
        return [str(self.name)]

    @property
    def description(self) -> str:
        return f"{self.name} ({self.family})"

    def as_numbers(self) -> Array:
        """Samples x columns that tell one response from another."""
        return self.values[:, None]

    def balanced_by(self) -> Array:
        """The kinds of sample that folds should share evenly."""
        return self.values if self.levels else np.zeros(len(self.values), int)

    def labels(self) -> Any:
        """The response in the user's own values."""
        if self.levels:
            return pd.Categorical.from_codes(self.values, pd.Index(self.levels))
        return self.values

    def as_variable(self) -> Any:
        """As a column that a network can regress and predict from."""
        return self.labels()

    def take(self, rows: Array) -> Self:
        strata = None if self.strata is None else self.strata[rows]
        return replace(self, values=self.values[rows], strata=strata)

    def check(self, columns: DenseColumns) -> None:
        """Refuse a response that leaves nothing to explain."""
        return

    def standardised(self, columns: DenseColumns) -> tuple[Array, float, Array]:
        """The covariates' intercept and slopes, the scale of the rest, and the rest over that."""
        fixed, rest = columns.adjusted(self.values)
        scale = float(np.linalg.norm(rest) / np.sqrt(columns.effective_samples - 1))
        if scale <= 1e-7 * self.values.std():
            raise InputError(
                f"The covariates explain the response '{self.name}' entirely, so no gene can add "
                "anything. Leave out the covariate that repeats it."
            )
        return fixed, scale, rest / scale


def with_constant(terms: pd.DataFrame, strata: Array | None = None) -> pd.DataFrame:
    parts = [pd.Series(1.0, terms.index, name="const"), terms]
    if strata is not None:
        parts.append(
            pd.get_dummies(pd.Series(strata, terms.index), "stratum", drop_first=True) * 1.0
        )
    return pd.concat(parts, axis=1)
