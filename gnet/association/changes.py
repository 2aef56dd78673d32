"""How much each pair's association changes: between groups, or along a continuous variable.

The statistic is studentised, so that all pairs share one null distribution.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from gnet._types import Array
from gnet.association import measures
from gnet.association.thinning import LOW, UNSEEN
from gnet.calibration.null import NEGLIGIBLE, gamma_tail
from gnet.calibration.ranks import normal_scores, tied_share
from gnet.inputs.profile import profile_of
from gnet.running.batches import span
from pyx_core import kendall
from pyx_core.stop import Stop

NULL_GROUP = 320
LARGE_TIES = 0.2  # the share of the pairs of samples
Blocks = tuple[range, range]


def pairs_of(blocks: Blocks) -> Array:
    """Where each pair lies in the flattened block."""
    return np.flatnonzero(np.less.outer(blocks[0], blocks[1]))


def _standard_scores(values: Array) -> Array:
    """Standardised, with n - 1 in the denominator."""
    scores = measures.unit_rows(normal_scores(kendall.ranks(values)[1]))
    return np.asarray(scores * np.sqrt(values.shape[1] - 1))


@dataclass(frozen=True)
class Change(ABC):
    method: str
    values: Array  # what the measure works on
    y: Array

    @abstractmethod
    def scores(self, blocks: Blocks, ys: Array, stop: Stop) -> Array:
        """The absolute standard scores, for permutations of y: the rows of ys x pairs."""

    @abstractmethod
    def observed(
        self, blocks: Blocks, a: Array, b: Array, stop: Stop
    ) -> tuple[Array, Array, Array]:
        """For the pairs of a and b: the signed change, its score, and each group's association."""

    @abstractmethod
    def contrasts(self, free: Array) -> list[tuple[Array, Array]]:
        """The statistic's weights on the samples: plain, and for residuals with this freedom."""

    def for_null(self, rng: np.random.Generator) -> Self:
        return self

    def by_group(self, blocks: Blocks, labels: Array, stop: Stop) -> Array:
        """Groups x the rows of labels x pairs."""
        (a, b), pairs = (self.values[span(block)] for block in blocks), pairs_of(blocks)
        found = np.zeros((labels.max() + 1, len(labels), len(pairs)))
        for level, row in np.ndindex(found.shape[:2]):
            if not stop.raised:
                group = labels[row] == level
                other = None if blocks[0] == blocks[1] else b.compress(group, 1)
                block = measures.associations(a.compress(group, 1), other, self.method, stop)
                found[level, row] = block.take(pairs)
        return found

    def inflation(self, basis: Array) -> float:
        """How much more the statistic varies on residuals than its permutations do.

        Covariates tie residuals together: the two samples of a patient mirror each other.
        """
        axes = basis / np.sqrt(len(basis))
        free, most = 1 - (axes**2).sum(axis=1), 1.0
        for plain, weights in self.contrasts(free):
            variance = weights**2 @ (2 * free - 1) + (((axes.T * weights) @ axes) ** 2).sum()
            most = max(most, float(variance / (plain @ plain)))
        return most


@dataclass(frozen=True)
class Along(Change):
    """Li's statistic: the mean product of the three variables' normal scores."""

    normal: Array

    @classmethod
    def of(cls, values: Array, y: Array, method: str) -> Self:
        return cls(
            method,
            measures.scores(values, method),
            _standard_scores(y[None])[0],
            _standard_scores(values),
        )

    def _products(self, blocks: Blocks, ys: Array) -> tuple[Array, Array]:
        (a, b), pairs, samples = (
            (self.normal[span(own)] for own in blocks),
            pairs_of(blocks),
            len(self.y),
        )
        total, squares, weighted = (
            np.array([((left * y**power) @ right.T).take(pairs) for y in ys])
            for left, power, right in [(a, 1, b), (a * a, 2, b * b), (a, 2, b)]
        )
        mean = (a @ b.T).take(pairs) / samples
        scatter = squares - 2 * mean * weighted + mean**2 * (samples - 1)
        return total / samples, abs(total) / np.sqrt(np.maximum(scatter, 1e-9))

    def scores(self, blocks: Blocks, ys: Array, stop: Stop) -> Array:
        return self._products(blocks, ys)[1]

    def observed(
        self, blocks: Blocks, a: Array, b: Array, stop: Stop
    ) -> tuple[Array, Array, Array]:
        halves = (self.y[None] > np.median(np.unique(self.y))).astype(int)
        (change,), (score,) = self._products(blocks, self.y[None])
        return change, score, self.by_group(blocks, halves, stop)[:, 0]

    def contrasts(self, free: Array) -> list[tuple[Array, Array]]:
        return [(self.y, self.y / free.mean())]


@dataclass(frozen=True)
class Between(Change):
    """The root of Cochran's Q over the groups' Fisher-transformed associations."""

    off: Array  # genes x groups; see `off_in_groups`

    @classmethod
    def of(cls, values: Array, y: Array, method: str, off: Array) -> Self:
        # Within each group a gene gets the same mean and spread, so that permuting the groups
        # cannot turn a shift into an association.
        aligned = np.empty(values.shape)
        for level in range(y.max() + 1):
            own = values[:, (group := y == level)]
            aligned[:, group] = (
                measures.unit_rows(own) * np.sqrt(group.sum())
                if method == "pearson"
                else (kendall.ranks(own)[1] - 0.5) / group.sum()
                + 1e-12 * group.argmax()  # no false ties
            )
        # Aligning would split a large tie in two, which permutations then take for association.
        tied = tied_share(kendall.ranks(values)[2], len(y)) > LARGE_TIES
        aligned[tied] = values[tied]
        return cls(method, measures.scores(aligned, method), y, off)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.y)

    @cached_property
    def precision(self) -> Array:
        """Of each group's Fisher transform (Fieller, Hartley and Pearson 1957)."""
        return np.asarray((self.sizes - 3) / (0.437 if self.method == "kendall" else 1))

    @cached_property
    def skews(self) -> Array:
        """Groups x genes."""
        parts = (self.values[:, self.y == level].astype(float) for level in range(len(self.sizes)))
        return np.array(
            [profile_of(p if self.method == "pearson" else kendall.ranks(p)[1]).skew for p in parts]
        )

    def for_null(self, rng: np.random.Generator) -> Self:
        """Kendall's work grows with the square of the samples, and a standard score's null does
        not change past a few hundred. So large groups are thinned for the permutations."""
        if self.method != "kendall" or self.sizes.mean() <= NULL_GROUP:
            return self
        first = np.sort(np.unique(self.y, return_index=True)[1])
        groups = (np.flatnonzero(self.y == level) for level in self.y[first])
        rows = np.concatenate([rng.permutation(group)[:NULL_GROUP] for group in groups])
        return replace(self, values=kendall.ranks(self.values[:, rows] * 1.0)[0], y=self.y[rows])

    def _fisher(self, associations: Array) -> Array:
        """A perfect association in a small group is no infinity."""
        return np.asarray(np.arctanh(associations * (1 - 1 / self.sizes.min() ** 2)))

    def scores(self, blocks: Blocks, ys: Array, stop: Stop) -> Array:
        z = self._fisher(self.by_group(blocks, ys, stop))
        z -= np.tensordot(self.precision / self.precision.sum(), z, 1)
        return np.asarray(np.sqrt(np.tensordot(self.precision, z * z, 1)))

    def observed(
        self, blocks: Blocks, a: Array, b: Array, stop: Stop
    ) -> tuple[Array, Array, Array]:
        found = self.by_group(blocks, self.y[None], stop)[:, 0]
        z, precision, sizes = self._fisher(found), self.precision[:, None], self.sizes[:, None]
        # A group in which either gene is off says nothing. One that still shows a relation is on.
        state = np.maximum(self.off[a], self.off[b]).T
        counts = (state != UNSEEN) & ((state != LOW) | (z * z * precision > NEGLIGIBLE**2))
        weights = precision * counts
        z -= (weights * z).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-9)
        pull = weights * z
        # Values rare in one group alone coincide there more often than permutations say.
        third = (pull**3 * self.skews[:, a] * self.skews[:, b] / sizes**2).sum(axis=0)
        skew = third / ((pull**2 / sizes).sum(axis=0) ** 1.5 + 1e-300)
        high, low = (np.where(counts, sign * found, -2).argmax(axis=0) for sign in (1, -1))
        pair = np.arange(len(a))
        change = (found[high, pair] - found[low, pair]) * np.sign(high - low)
        return change, gamma_tail(np.sqrt((pull * z).sum(axis=0)), skew), found

    def contrasts(self, free: Array) -> list[tuple[Array, Array]]:
        found = []
        for own in (self.y == level for level in range(len(self.sizes))):
            plain = np.where(own, 1 / own.sum(), -1 / (~own).sum())
            left = np.where(own, free[own].mean(), free[~own].mean())
            found.append((plain, plain / np.maximum(left, 1e-9)))
        return found
