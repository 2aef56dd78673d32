"""The families without a conjugate prior, whose models are scored by Laplace's approximation."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np

from gnet._types import Array
from gnet.columns.protocol import DenseColumns, with_intercept
from gnet.errors import InputError
from gnet.families.outcome import Likelihood, ModelDraws, Outcome
from pyx_core import families, simd
from pyx_core.laplace import LaplaceScorer, tiles
from pyx_core.stop import Stop

MAX_COEFFICIENTS = 4000


class LaplaceOutcome(Outcome):
    @abstractmethod
    def likelihood(self, covariates: int) -> families.Family: ...

    def likelihood_at(self) -> Likelihood:
        return self.likelihood(0).at

    def scorer(
        self, columns: DenseColumns, max_size: int, stop: Stop, screening: Array | None = None
    ) -> LaplaceScorer:
        """`screening` is the columns' `tiles`, where many responses share them."""
        fixed = simd.pad(with_intercept(columns.basis @ self.within_strata(columns.basis)))
        likelihood = self.likelihood(len(fixed) - 1)
        widest = len(fixed) + max_size + np.sort(np.diff(columns.extra))[-max_size:].sum()
        if (coefficients := widest * likelihood.classes) > MAX_COEFFICIENTS:
            raise InputError(
                f"A model of '{self.name}' could have {coefficients:,} coefficients, and the limit "
                f"is {MAX_COEFFICIENTS:,}. Lower max_size, or merge rare classes."
            )
        screening = tiles(columns.padded, columns.samples) if screening is None else screening
        return LaplaceScorer(
            likelihood, columns.padded, screening, fixed, columns.extra, max_size, stop, self.paper
        )

    def draws(
        self, columns: DenseColumns, members: Array, pairs: list[int], seed: int
    ) -> list[ModelDraws]:
        scorer, found = self.scorer(columns, members.shape[1], Stop()), []
        for number, model in enumerate(members):
            used, _, draws, accepted = scorer.draw(model, 2 * pairs[number], seed, number)
            draws[:, 0] *= self.has_intercept
            found.append(ModelDraws(used, draws, accepted=accepted))
        return found if self.strata is None else self._with_strata(columns, found, pairs)

    def _with_strata(
        self, columns: DenseColumns, found: list[ModelDraws], weights: list[int]
    ) -> list[ModelDraws]:
        """The draws with an intercept, and slopes on the whole basis."""
        within, eta = self.within_strata(columns.basis), []
        for place, model in enumerate(found):
            first, slopes, genes = np.split(model.coefficients, [1, 1 + within.shape[1]], axis=1)
            whole = np.concatenate([np.zeros_like(first), within @ slopes, genes], axis=1)
            found[place] = replace(model, coefficients=whole)
            eta.append(np.vstack([columns.fixed, columns.matrix[model.columns]]).T @ whole.mean(0))
        offsets = self.stratum_offsets(np.average(eta, axis=0, weights=weights))
        for model in found:
            model.coefficients[:, : len(columns.fixed)] += columns.fixed @ offsets / columns.samples
        return found
