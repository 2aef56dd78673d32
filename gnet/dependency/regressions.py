"""What a dependency network keeps of its regressions, and the edge probabilities that follow."""

from dataclasses import dataclass
from functools import cached_property
from math import lgamma

import numpy as np

from gnet._types import Array
from gnet.regression.engine import Job
from gnet.regression.search import Findings
from gnet.storage.schema import stored

UNCORRECTED_TARGETS = 20  # so few add no false edges to speak of


@stored
@dataclass(frozen=True, eq=False)
class Regressions:
    """Regulators are numbered by their place in the job's list of regulators."""

    regulator: Array  # targets x kept
    inclusion: Array  # likewise
    effect: Array  # likewise: the posterior mean partial correlation
    empty_chance: Array  # a target each
    binding: Array
    model_counts: Array
    members: Array  # the targets' lists, one after another
    model_weight: Array

    @cached_property
    def model_rows(self) -> list[slice]:
        ends = np.cumsum(self.model_counts).tolist()
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    def regulated_chance(self, samples: int) -> Array:
        """The factor by which each target's inclusion shrinks, given all the other targets.

        The sparse prior expects most targets to have regulators. Over thousands of targets of pure
        noise, that lets chance edges through. So the share that have any is learned, by EM, and
        where it is under a half the prior odds fall to match. They are never raised.
        """
        empty = np.clip(self.empty_chance, 1e-300, 1 - 1e-12)
        on_noise = _mean_odds_on_noise(samples, self.members.shape[1])
        evidence, share = (1 - empty) / on_noise, 0.5
        for _ in range(200):
            regulated = share * evidence / (share * evidence + (1 - share) * empty)
            share = (regulated.sum() + 0.5) / (len(empty) + 1)
        factor = share / (1 - share) / on_noise ** max(0, 1 - 2 * share)
        factor = min(1, max(factor, UNCORRECTED_TARGETS / len(empty)))
        return np.asarray(factor / (factor * (1 - empty) + empty))


def summarise(
    copies: tuple[Array, ...], job: Job, targets: Array, crosses: Array, found: list[Findings]
) -> dict[str, Array]:
    """The fields of `Regressions`. Regulators that are `copies` share their inclusion."""
    inclusion, effect = np.array([[f.inclusion for f in found], [f.effect for f in found]])
    for group in copies if job.prior.is_flat else ():
        cells = np.ix_(~np.isin(job.prior.own[targets], group), group)
        inclusion[cells] = inclusion[cells].mean(1, keepdims=True)
    best = np.argpartition(-inclusion, job.kept - 1, axis=1)[:, : job.kept]
    return {
        "regulator": best.astype(np.intc),
        "inclusion": np.take_along_axis(inclusion, best, 1).astype(np.float32),
        "effect": np.take_along_axis(effect, best, 1).astype(np.float32),
        "empty_chance": np.array([f.empty_chance for f in found]),
        "binding": np.array([f.members[0, -1] >= 0 for f in found]),
        "model_counts": np.array([len(f.members) for f in found]),
        "members": np.concatenate([f.members for f in found]),
        "model_weight": np.concatenate([f.weights for f in found]),
    }


def _mean_odds_on_noise(n: int, max_size: int) -> float:
    """The expected posterior odds against the empty model, over the null distribution of R^2."""
    unexplained = 1 / (1 + np.exp(np.linspace(-20, 20, 4001)))  # even steps in the logit
    total = 0.0
    for k in range(1, min(max_size, n - 2) + 1):
        a, b, shape = k / 2, (n - 1 - k) / 2, (n + k + 2) / 2
        density = (
            a * np.log1p(-unexplained)
            + b * np.log(unexplained)
            + lgamma(a + b)
            - lgamma(a)
            - lgamma(b)
        )
        score = (
            lgamma(shape)
            - lgamma(a + 1)
            - a * np.log(n)
            - shape * np.log(n - (n - 1) ** 2 / n * (1 - unexplained))
        )
        total += 0.01 * np.exp(density + score - lgamma(n / 2 + 1) + (n / 2 + 1) * np.log(n)).sum()
    return max(1.0, float(total))
