"""The families without a conjugate prior, whose models are scored by Laplace's approximation."""

from abc import abstractmethod

import numpy as np

from gnet._types import Array
from gnet.columns.protocol import DenseColumns
from gnet.errors import InputError
from gnet.families.outcome import ModelDraws, Outcome
from pyx_core import families, simd
from pyx_core.laplace import LaplaceScorer, tiles
from pyx_core.stop import Stop

MAX_COEFFICIENTS = 4000


class LaplaceOutcome(Outcome):
    @abstractmethod
    def likelihood(self) -> families.Family: ...

    def scorer(
        self, columns: DenseColumns, max_size: int, stop: Stop, screening: Array | None = None
    ) -> LaplaceScorer:
        """`screening` is the columns' `tiles`, where many responses share them."""
        likelihood, fixed = self.likelihood(), simd.pad(columns.fixed)
        widest = len(fixed) + max_size + np.sort(np.diff(columns.extra))[-max_size:].sum()
        if (coefficients := widest * likelihood.classes) > MAX_COEFFICIENTS:
            raise InputError(
                f"A model of '{self.name}' could have {coefficients:,} coefficients, and the limit "
                f"is {MAX_COEFFICIENTS:,}. Lower max_size, or merge rare classes."
            )
        screening = tiles(columns.padded, columns.samples) if screening is None else screening
        return LaplaceScorer(
            likelihood, columns.padded, screening, fixed, columns.extra, max_size, stop
        )

    def draws(
        self, columns: DenseColumns, members: Array, pairs: list[int], seed: int
    ) -> list[ModelDraws]:
        scorer, found = self.scorer(columns, members.shape[1], Stop()), []
        for number, model in enumerate(members):
            used, _, draws, accepted = scorer.draw(model, 2 * pairs[number], seed, number)
            draws[:, 0] *= self.has_intercept
            found.append(ModelDraws(used, draws, accepted=accepted))
        return found
