"""What makes independent genes seem to foretell one another: slow drift, and shared trends."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gnet._types import Array
from gnet.calibration.null import Null, t_test
from gnet.columns.protocol import Columns, DenseColumns
from gnet.dependency.course import Course, Lags
from gnet.dependency.hidden import hidden_factors
from gnet.inputs.table import evenly_spaced

FREE_DRIFT = 4.0  # the slope in `_null_variance` for a random walk
FORETOLD_AT = 0.001  # the level of that test


def _squared_scores(lags: Lags, targets: Array, predictors: Array) -> tuple[Array, Array]:
    """Targets x predictors, and their overlap with the targets' own past."""
    overlap, freedom = lags.overlap(targets, predictors), lags.last.effective_samples - 1
    squares = (lags.change.rows(targets) @ predictors.T) ** 2 / freedom / (1 - overlap)
    return squares, overlap


def _null_variance(lags: Lags) -> Array:
    """A score's variance by chance, as a line in the overlap: (slope, intercept).

    A drifting gene's memory of itself is underestimated, and a predictor that resembles its past
    picks that error up. Predictors that run backwards drift alike, and regulate nothing.
    """
    some = evenly_spaced(np.arange(lags.last.variables), 200, 1)
    backwards = lags.last.standardised(lags.last.rows(some)[:, ::-1])
    squares, overlap = (values.ravel() for values in _squared_scores(lags, some, backwards))
    # The ridge keeps the slope near 0 where no predictor overlaps much.
    slope = np.clip((squares - 1) @ overlap / (overlap @ overlap + 0.1), 0, FREE_DRIFT)
    return np.array([slope, max(np.mean(squares - slope * overlap), 1)])


def with_trends(course: Course, columns: Columns, wanted: Any) -> Course:
    """The hidden factors that foretell the genes, and that no measured gene foretells in turn."""
    factors = hidden_factors(columns, wanted, lagged=True)
    if len(factors) and isinstance(wanted, str):
        lags, own = course.lagged(columns), course.lagged(DenseColumns.of(factors))
        genes, freedom = (
            evenly_spaced(np.arange(columns.variables), 2000, 1),
            lags.last.effective_samples,
        )
        squares, overlap = _squared_scores(lags, genes, own.last.matrix)
        shared = (squares / (1 + FREE_DRIFT * overlap)).mean(axis=0) > 1 + 3 * np.sqrt(
            2 / len(genes)
        )
        best = _squared_scores(own, np.arange(len(factors)), lags.last.matrix)[0].max(axis=1)
        foretold = t_test(np.sqrt(best / freedom), freedom) * columns.variables < FORETOLD_AT
        factors = factors[shared & ~foretold]
    return replace(course, factors=factors)


@dataclass(frozen=True)
class LaggedNull(Null):
    """Of a target's change, which is the first of a pair, and another variable's last value."""

    lags: Lags
    variance: Array  # see `_null_variance`

    @classmethod
    def over(cls, lags: Lags) -> "LaggedNull":
        plain = Null.of(lags.last.extended(lags.change.matrix))
        left = plain.samples - lags.own.shape[1]
        return cls(plain.shape, plain.noise, left, lags, _null_variance(lags))

    @property
    def is_normal(self) -> bool:
        return False

    def _overlap(self, a: Array | int, b: Array) -> Array:
        targets, found = np.broadcast_to(a, b.shape) - self.lags.last.variables, np.empty(len(b))
        order = np.argsort(targets)
        for own in np.split(order, np.flatnonzero(np.diff(targets[order])) + 1) if len(b) else ():
            found[own] = self.lags.overlap(targets[own[:1]], self.lags.last.rows(b[own]))[0]
        return found

    def _widening(self, z: Array, a: Array | int, b: Array) -> tuple[Array, Array]:
        spread, skew = super()._widening(z, a, b)
        return spread * np.sqrt(np.polyval(self.variance, self._overlap(a, b))), skew

    def discount(self, r: Array, a: int, b: Array) -> Array:
        a += self.lags.last.variables
        return super().discount((r / np.sqrt(1 - self._overlap(a, b))).clip(-1, 1), a, b)

    def correlations(self, r: Array, a: Array, b: Array) -> Array:
        return super().correlations(r, a + self.lags.last.variables, b)
