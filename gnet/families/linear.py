"""A numeric response."""

from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.columns.layout import columns_of
from gnet.columns.protocol import DenseColumns
from gnet.errors import InputError
from gnet.families.metrics import share
from gnet.families.outcome import Likelihood, ModelDraws, Outcome, with_constant
from gnet.running.batches import Execution
from gnet.storage.schema import stored
from pyx_core.linear import LinearScorer
from pyx_core.stop import Stop

ROW_CACHE_BYTES = 2**26


@stored
class Linear(Outcome):
    family = "linear"
    regression = "linear regression"
    effect_name = "mean_difference"
    conjugate = True

    def check(self, columns: DenseColumns) -> None:
        if not np.ptp(self.values):
            raise InputError("A fold leaves too few different samples to train on. Use more folds.")

    def scorer(
        self, columns: DenseColumns, max_size: int, stop: Stop, ridge: float = 1.0
    ) -> LinearScorer:
        count, samples = columns.padded.shape
        wide = count > max(1024, 4 * samples)  # reading the data is then most of the work
        gram = columns.products(Execution(1), 0).gram(rough_rows=wide)
        spare_rows = min(256, ROW_CACHE_BYTES // (8 * gram.width))
        scorer = LinearScorer(gram, columns.extra, max_size, stop, spare_rows, ridge, self.paper)
        scorer.respond(columns.matrix @ self.standardised(columns)[2], columns.effective_samples)
        return scorer

    def draws(
        self, columns: DenseColumns, members: Array, pairs: list[int], seed: int
    ) -> list[ModelDraws]:
        """Exact, and in mirrored pairs, so that means carry no Monte Carlo error."""
        fixed, unit, _ = self.standardised(columns)
        ridge = self._ridge_for(columns, members[np.argmax(pairs)])
        scorer = self.scorer(columns, members.shape[1], Stop(), ridge)
        used, means, roots, shapes, scales = scorer.posteriors(members)
        rng = np.random.default_rng(seed)
        model = np.repeat(np.arange(len(pairs)), pairs)
        sigma = np.sqrt(scales[model] / rng.gamma(shapes[model]))[:, None]
        normals = unit * sigma * rng.standard_normal((len(model), 1 + len(fixed) + means.shape[1]))
        normals[:, 1 : 1 + len(fixed)] /= np.sqrt(columns.samples)
        found = []
        for i, part in enumerate(np.split(normals, np.cumsum(pairs)[:-1])):
            k = int((used[i] >= 0).sum())
            part = np.vstack([part, -part])[:, : 1 + len(fixed) + k]
            slopes = unit * means[i, :k] + part[:, 1 + len(fixed) :] @ roots[i, :k, :k]
            both = np.hstack([fixed + part[:, 1 : 1 + len(fixed)], slopes])
            found.append(ModelDraws(used[i, :k], both[..., None], part[:, 0]))
        return found

    def _ridge_for(self, columns: DenseColumns, model: Array) -> float:
        """The search's prior expects effects the size of the noise. Far larger ones would pass for
        noise under it, so its precision is then estimated from this model (empirical Bayes)."""
        terms = columns.matrix[columns_of(columns.extra, model[model >= 0])].T
        free = columns.effective_samples - 1 - terms.shape[1]
        if self.paper or free < 2 or not terms.size:
            return 1.0
        rest = self.standardised(columns)[2]
        fitted = terms @ np.linalg.lstsq(terms, rest, rcond=None)[0]
        noise, signal = ((rest - fitted) ** 2).sum() / free, fitted.var() / terms.shape[1]
        return float(np.clip(noise / max(signal, 1e-12), 1e-6, 1))

    def _stratum_means(self, rows: Array) -> Array:
        assert self.strata is not None
        order, sizes = np.argsort(self.strata), np.bincount(self.strata)
        sums = np.add.reduceat(rows[..., order], sizes.cumsum() - sizes, axis=-1)
        return np.asarray((sums / sizes)[..., self.strata])

    def stratum_offsets(self, eta: Array) -> Array:
        return self._stratum_means(self.values - eta.T).T

    def likelihood_at(self) -> Likelihood:
        free = len(self.values) - 1 - (0 if self.strata is None else self.strata.max())
        least = 1e-12 * free * self.values.var()

        def at(eta: Array) -> tuple[Array, Array]:
            errors = self.values - eta
            if self.strata is not None:
                errors -= self._stratum_means(errors)
            squares = np.einsum("dcn,dcn->d", errors, errors) + least
            # One variance for all draws keeps the gradients linear in eta.
            return -free / 2 * np.log(squares), errors * (free / squares.mean())

        return at

    def effect_size(self, coefficients: Array) -> Array:
        return coefficients

    def pooled_metrics(self, predicted: Array, weights: Array) -> dict[str, Array]:
        error, y = share((self.values - predicted[:, 0]) ** 2, weights), self.values
        variance = share((y - y.mean()) ** 2, weights) - share(y - y.mean(), weights) ** 2
        return {"r2": 1 - error / np.where(np.ptp(y), variance, np.nan), "rmse": np.sqrt(error)}

    def refit(self, terms: pd.DataFrame) -> Any:
        from statsmodels.api import OLS

        return OLS(
            pd.Series(self.values, terms.index, name=self.name), with_constant(terms, self.strata)
        ).fit()
