"""Gaussian conditional mutual information, and the four tests of it."""

from dataclasses import dataclass
from math import expm1, isfinite, log, pi, sqrt, tanh
from numbers import Real
from statistics import NormalDist
from typing import Any

import numpy as np
import scipy

from gnet._types import Array
from gnet.declaration.methods import public
from gnet.errors import InputError, fraction, one_of
from gnet.inputs.containers import as_table
from gnet.inputs.covariates import covariate_table
from gnet.inputs.dependence import EXACT
from gnet.inputs.gaps import Gaps
from gnet.inputs.joining import join
from gnet.inputs.names import as_names
from gnet.inputs.prepare import Preparation, prepare
from gnet.notes import announce

TESTS = ("t", "fisher", "entropy", "threshold")


def information(squared_correlation: Any) -> Any:
    """In nats; finite for duplicates."""
    return -0.5 * np.log1p(-np.minimum(squared_correlation, 1 - 1e-15))


@dataclass(frozen=True)
class Test:
    kind: str
    level: float  # alpha, or the threshold

    @classmethod
    def of(cls, test: str | None, threshold: float | None, alpha: float | None) -> "Test":
        implied = "threshold" if threshold is not None else "t" if alpha is None else "fisher"
        kind = one_of("test", test or implied, TESTS)
        if (kind == "threshold") != (threshold is not None) or None not in (threshold, alpha):
            raise InputError("Give either threshold, or alpha with its test, but not both.")
        if threshold is None:
            return cls(kind, 0.05 if alpha is None else fraction("alpha", alpha))
        if not isinstance(threshold, Real) or not isfinite(threshold) or threshold < 0:
            raise InputError(f"threshold must be a CMI of at least 0, not {threshold!r}.")
        return cls(kind, float(threshold))

    @property
    def calibrated(self) -> bool:
        """The other tests are the published ones, and are applied as they stand."""
        return self.kind == "t"

    def settings(self) -> dict[str, Any]:
        return {"test": self.kind, "threshold" if self.kind == "threshold" else "alpha": self.level}

    def cut(self, samples: int, order: int, pairs: int) -> float:
        """The least squared statistic that counts as dependence."""
        if self.kind == "threshold":
            return -expm1(-2 * self.level)
        if self.kind == "t":
            freedom, level = samples - 2 - order, self.level / max(pairs, 1)
            return 1 - float(scipy.special.betaincinv(freedom / 2, 0.5, level))
        return (
            tanh(-NormalDist().inv_cdf(self.level / 2) / sqrt(max(samples - order - 3, 1e-9))) ** 2
        )

    def marginal_cut(self, samples: int, pairs: int) -> float:
        """The same at order 0, always as a squared correlation."""
        cut = self.cut(samples, 0, pairs)
        # Two standardised variables have entropies that add up to log(2 pi e).
        return -expm1(-2 * sqrt(cut) * (log(2 * pi) + 1)) if self.kind == "entropy" else cut


def _partial_correlation(pair: Array, given: Array) -> float:
    rest = pair - np.linalg.lstsq(given.T, pair.T, rcond=1e-9)[0].T @ given if len(given) else pair
    left = (rest**2).sum(axis=1)
    if (left < EXACT * (pair**2).sum(axis=1)).any():
        return 0.0  # the given variables leave nothing of one of the two
    return float(rest[0] @ rest[1] / np.sqrt(left.prod()))


@public
def cmi(
    X: Any, a: Any, b: Any, given: Any = (), *, covariates: Any = None, transform: str = "auto"
) -> float:
    """The Gaussian mutual information of two columns given others, in nats.

    It is -log(1 - r^2) / 2 for their partial correlation r, so it sees linear dependence only.

    Args:
        a, b: The names of two genes.
        given: The genes to condition on.
    """
    joined = join(as_table(X) if covariates is None else X, covariates=covariates)
    others = as_names(() if given is None else given)
    if a == b or a in others or b in others:
        raise InputError("a, b and the given columns must all differ. Name each once.")
    for name in (a, b, *others):
        joined.table.position(name, "gene")
    how = Preparation(transform, only=[a, b, *others], gaps=Gaps.MEAN, network=False, literal=True)
    design = prepare(joined.table, covariate_table(joined.sheets.get("covariates")), how)
    design.require_numbers("Gaussian CMI")
    announce(*design.notes)
    if a not in design.names or b not in design.names:
        return 0.0
    if len(design.names) >= design.effective_samples:
        raise InputError(
            f"{len(design.samples)} samples cannot support {len(others)} given columns."
        )
    in_pair = design.names.isin([a, b])
    return float(
        information(_partial_correlation(design.matrix[in_pair], design.matrix[~in_pair]) ** 2)
    )
