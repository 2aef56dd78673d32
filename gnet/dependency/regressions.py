"""What a dependency network keeps of its regressions, and the edge probabilities that follow."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gnet._types import Array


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

    @classmethod
    def joined(cls, batches: list[dict[str, Array]]) -> "Regressions":
        return cls(**{name: np.concatenate([b.pop(name) for b in batches]) for name in list(batches[0])})

    @cached_property
    def model_rows(self) -> list[slice]:
        ends = np.cumsum(self.model_counts).tolist()
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    def regulated_chance(self) -> Array:
        """The factor by which each target's inclusion shrinks, given all the other targets.

        The sparse prior gives a target even odds of no regulator against one. Over thousands of
        targets of pure noise, that lets a few chance edges through. So where most targets have
        no regulator, those odds are learned from the data, by EM. They are never raised.
        """
        empty, odds = np.clip(self.empty_chance, 0, 1 - 1e-12), 1.0
        for _ in range(500):
            regulated = odds * (1 - empty) / (odds * (1 - empty) + empty)
            share = (regulated.sum() + 0.5) / (len(empty) + 1)
            odds, previous = min(1.0, share / (1 - share)), odds
            if abs(odds - previous) <= 1e-4 * odds:
                break
        return np.asarray(regulated / (1 - empty))
