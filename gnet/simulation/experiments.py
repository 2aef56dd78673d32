"""Samples from a network's rules: over time, in a screen, and as a sequencer counts them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from gnet._types import Array
from gnet.columns.layout import variable_blocks
from gnet.running.batches import span

KNOCKED_OUT = -4.0  # standard deviations
MEMORY = 0.6  # the share of its level that a gene keeps from one time to the next
BURN_IN = 20  # times


class Rule(NamedTuple):
    """How a gene follows its regulators. Rules come with the regulators first."""

    gene: int
    parents: list[tuple[int, float, Callable[[Array], Array]]]  # with strength and response
    noise: float
    mean: float
    spread: float

    def drawn(self, values: Array, rng: np.random.Generator) -> Array:
        own: Array = self.noise * rng.standard_normal(len(values.T))
        for parent, strength, curve in self.parents:
            own += strength * curve(values[parent])
        return (own - self.mean) / self.spread


def measured(values: Array, level: Array | None, rng: np.random.Generator) -> Array:
    """As they are, or as counts round each gene's level."""
    if level is None:
        return values
    depth = rng.lognormal(0, 0.5, values.shape[1])
    return rng.poisson(level * depth * np.exp(0.7 * values) * rng.gamma(20, 1 / 20, values.shape))


def time_courses(rules: list[Rule], samples: int, series: int, rng: np.random.Generator) -> Array:
    """Genes x samples: all series at the first time, then at the second, and so on."""
    states = [rng.standard_normal((len(rules), series))]
    for _ in range(BURN_IN + -(-samples // series)):
        states.append(MEMORY * states[-1])
        for rule in rules:
            states[-1][rule.gene] += np.sqrt(1 - MEMORY**2) * rule.drawn(states[-2], rng)
    values = np.hstack(states[BURN_IN:])[:, :samples]
    return np.asarray(values / values.std(axis=1, keepdims=True))


def screen(
    rules: list[Rule],
    lost: Array,
    shifts: Array,
    batch: Array,
    level: Array | None,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Cells x genes. `lost` is each cell's knocked-out gene, or -1. Shallow counts are sparse."""
    parts: list[Any] = []
    sparse = level is not None and np.median(level) < 2
    for cells in map(span, variable_blocks(len(lost), len(rules) // 4 + 1)):
        values = np.empty((len(rules), len(lost[cells])))
        for rule in rules:
            values[rule.gene] = np.where(
                lost[cells] == rule.gene, KNOCKED_OUT, rule.drawn(values, rng)
            )
        values = measured(values + shifts[:, batch[cells]], level, rng).T
        parts.append(scipy.sparse.csr_array(values.astype(np.int32)) if sparse else values)
    if sparse:
        return pd.DataFrame.sparse.from_spmatrix(scipy.sparse.vstack(parts, format="csc"))
    return pd.DataFrame(np.vstack(parts))
