"""From p-values and probabilities to the list that is reported."""

import numpy as np

from gnet._types import Array

# A list at level q would be reported on pure noise with a chance of q. So nothing is reported
# unless the data as a whole stand out from noise at this share of that level.
SCREEN = 0.2


def screening_level(level: float) -> float:
    return level * max(SCREEN, level)


def q_values(p: Array, tests: int) -> Array:
    """Benjamini and Hochberg's, for the smallest p-values of this many tests."""
    order, q = np.argsort(p), np.empty(len(p))
    q[order] = np.minimum.accumulate((p[order] * tests / np.arange(1, len(p) + 1))[::-1])[::-1]
    return np.minimum(q, 1)


def discoveries(q: Array, fdr: float) -> Array:
    return np.asarray((q <= fdr) & (q.min(initial=1) <= screening_level(fdr)))


def longest_list(probability: Array, fdr: float) -> Array:
    """The most probable items whose mean probability is at least 1 - fdr.

    Sure items leave room for others, which is not spent on any that are probably false.
    """
    order = np.argsort(-probability, kind="stable")[
        : np.count_nonzero(probability >= min(0.5, 1 - fdr))
    ]
    passing = np.cumsum(probability[order]) >= (1 - fdr) * np.arange(1, len(order) + 1)
    return order[: passing.sum()]
