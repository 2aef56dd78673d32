"""A numeric response."""

from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.columns.protocol import DenseColumns
from gnet.errors import InputError
from gnet.families.outcome import ModelDraws, Outcome, with_constant
from gnet.running.batches import Execution
from gnet.storage.schema import stored
from pyx_core.linear import LinearScorer
from pyx_core.stop import Stop

ROW_CACHE_BYTES = 2**26


@stored
class Linear(Outcome):
    family = "linear"
    conjugate = True

    def check(self, columns: DenseColumns) -> None:
        if not np.ptp(self.values):
            raise InputError("A fold leaves too few different samples to train on. Use more folds.")

    def scorer(self, columns: DenseColumns, max_size: int, stop: Stop) -> LinearScorer:
        count, samples = columns.padded.shape
        wide = count > max(1024, 4 * samples)  # reading the data is then most of the work
        gram = columns.products(Execution(1), 0).gram(rough_rows=wide)
        spare_rows = min(256, ROW_CACHE_BYTES // (8 * gram.width))
        scorer = LinearScorer(gram, columns.extra, max_size, stop, spare_rows, paper=self.paper)
        scorer.respond(columns.matrix @ self.standardised(columns)[2], columns.effective_samples)
        return scorer

    def draws(
        self, columns: DenseColumns, members: Array, pairs: list[int], seed: int
    ) -> list[ModelDraws]:
        """Exact, and in mirrored pairs, so that means carry no Monte Carlo error."""
        fixed, unit, _ = self.standardised(columns)
        scorer = self.scorer(columns, members.shape[1], Stop())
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

    def pooled_metrics(self, predicted: Array) -> dict[str, float]:
        error = float(np.mean((self.values - predicted[:, 0]) ** 2))
        return {"r2": 1 - error / self.values.var(), "rmse": error**0.5}

    def refit(self, terms: pd.DataFrame) -> Any:
        from statsmodels.api import OLS

        return OLS(
            pd.Series(self.values, terms.index, name=self.name), with_constant(terms, self.strata)
        ).fit()
