"""The MIT score of a directed acyclic graph, and hill climbing on it."""

import graphlib
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.declaration.methods import Method, public
from gnet.errors import (
    InputError,
    MissingValuesWarning,
    counted,
    fraction,
    listing,
    whole,
)
from gnet.inputs import gaps
from gnet.inputs.gaps import Gaps
from gnet.inputs.joining import join
from gnet.inputs.prepare import Preparation, prepare
from gnet.inputs.table import Table
from gnet.network.network import Network, why_empty
from gnet.notes import Note, Notes, announce
from gnet.running.batches import Execution, run_batches
from gnet.running.resources import require_memory
from gnet.skeleton.discrete import MAX_BINS, discretize
from pyx_core.climb import Climber
from pyx_core.kendall import ranks
from pyx_core.mit import Mit
from pyx_core.stop import Stop

EXACT_QUANTILES = 1024  # degrees of freedom; past them an expansion is as good
MAX_VARIABLES = 20_000
# Tests on small tables have heavier tails than chi-squared, hence 0.01 and not 0.05.
FAMILY_ERROR = 0.01


@dataclass(frozen=True)
class MitData:
    codes: Array
    levels: Array
    quantiles: Array
    normal_quantile: float

    @classmethod
    def of(cls, values: Array, tail: float) -> "MitData":
        """From rows of discrete values. A missing value takes a random one of its row."""
        from scipy.special import chdtri

        values = values.copy()
        values[np.isnan(values).all(axis=1)] = 0
        for place in np.flatnonzero(np.isnan(values).any(axis=1)):
            pattern = zlib.crc32(pd.factorize(values[place])[0].tobytes())  # whatever its place
            gaps.draw(values[place], np.empty((values.shape[1], 0)), np.random.default_rng(pattern))
        lower = ranks(values)[0]
        occupied = np.zeros(values.shape, bool)
        np.put_along_axis(occupied, lower, True, axis=1)
        codes = np.take_along_axis(occupied.cumsum(axis=1) - 1, lower, axis=1)
        quantiles = np.append(0, chdtri(np.arange(1, EXACT_QUANTILES), tail))
        levels = occupied.sum(axis=1).astype(np.intc)
        return cls(codes.astype(np.uint8), levels, quantiles, -NormalDist().inv_cdf(tail))

    def kernel(self) -> Mit:
        return Mit(self.codes, self.levels, self.quantiles, self.normal_quantile)


def _discrete(table: Table, variables: Array, tail: float) -> tuple[MitData, Notes]:
    values = table.dense(variables)
    data = MitData.of(values, tail)
    fractional = (np.nan_to_num(values) % 1 != 0).any(axis=1) & (
        data.levels > len(table.samples) / 2
    )
    if len(bad := table.names[variables][fractional | (data.levels > MAX_BINS)]):
        raise InputError(
            f"The MIT score needs discrete data of at most {MAX_BINS} levels, and "
            f"{listing(bad, 3)} is not. Use gnet.discretize first."
        )
    missing = int(np.isnan(values).sum())
    note = f"Filled {counted(missing, 'missing value')} with random values of the column."
    return data, (Note(note, MissingValuesWarning),) * bool(missing)


@public
def mit_score(discrete: Any, arcs: Any, alpha: float = 0.95) -> float:
    """The MIT score (de Campos 2006) of the graph with these (parent, child) arcs.

    Args:
        arcs: Pairs of genes, a table of them, or a network.
        alpha: The confidence level of the score's tests.
    """
    table = join(discrete).table
    if isinstance(arcs, Network):
        arcs = arcs.edges
    if hasattr(arcs, "iloc"):
        arcs = arcs.iloc[:, :2].itertuples(index=False)
    parents = defaultdict(set)
    for arc in arcs:
        if isinstance(arc, str) or len(arc) != 2:
            raise InputError(f"An arc is a (parent, child) pair, not {arc!r}.")
        parents[table.position(arc[1], "child")].add(table.position(arc[0], "parent"))
    try:
        used = np.array(sorted(graphlib.TopologicalSorter(parents).static_order()), np.intp)
    except graphlib.CycleError as error:
        cycle = " -> ".join(map(str, table.names[error.args[1]]))
        raise InputError(f"The arcs form a cycle ({cycle}). Remove or reverse one.") from None
    tail = 1 - fraction("alpha", alpha)
    if not len(used):
        return 0.0
    data, notes = _discrete(table, used, tail)
    announce(*notes)
    mit = data.kernel()
    return sum(
        mit.family_score(used.searchsorted(child), used.searchsorted(sorted(own)).astype(np.intc))
        for child, own in sorted(parents.items())
    )


@Method("network", "hill-climb", before=discretize, spelled={"method": "binning"})
def hill_climb(
    discrete: Any,
    alpha: float | None = None,
    *,
    restarts: int | None = None,
    max_parents: int = 16,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    memory: Any = None,
) -> Network:
    """Find a directed acyclic graph with a high MIT score, by adding, deleting and reversing arcs.

    An arc's weight is what it adds to the score. Many directions are arbitrary, because
    equivalent graphs score alike.

    Args:
        discrete: Samples x variables, as `discretize` gives.
        alpha: The confidence level of the score's tests, such as the paper's 0.95. By default it
            is corrected for the number of pairs, so that noise gains no arcs.
        restarts: More climbs, each from the best graph with its arcs pointed at random.
            By default 20, and fewer past 50 variables.
        max_parents: The most arcs into one variable.
    """
    execution, table = Execution(threads, progress), join(discrete).table
    if len(table.names) > MAX_VARIABLES:
        raise InputError(f"hill_climb takes up to {MAX_VARIABLES:,} variables. Filter them first.")
    require_memory(9 * len(table.names) ** 2, memory, "hill_climb", "Use fewer variables.")
    design = prepare(table, None, Preparation("none", seed=seed, gaps=Gaps.LEFT))
    nodes = len(design.names)
    tail = (
        FAMILY_ERROR / max(1, nodes * (nodes - 1) / 2)
        if alpha is None
        else 1 - fraction("alpha", alpha)
    )
    data, filled = _discrete(table.take_samples(design.rows), design.places, tail)
    design = replace(design, notes=design.notes + filled)
    restarts = (
        min(20, 50_000 // nodes**2) if restarts is None else whole("restarts", restarts, 0, 10**6)
    )
    most = whole("max_parents", max_parents, 1, 1000)

    def climb(_: None, stop: Stop) -> tuple[Array, Array, float]:
        return Climber(data.kernel(), most, stop).run(restarts, design.seed)

    ((parents, worth, score),) = run_batches(climb, [None], execution, "Climbing")
    child, place = np.nonzero(parents >= 0)
    parent = parents[child, place]
    centred = data.codes - data.codes.mean(axis=1, keepdims=True)
    sign = np.einsum("ij,ij->i", centred[parent], centred[child])
    columns = {"weight": worth[child, place], "sign": sign, "directed": True}
    settings = {"alpha": 1 - tail, "restarts": restarts, "score": score}
    notes = (why_empty(design),) * (not len(child))
    network = Network.of(design, parent, child, columns, "hill_climb", settings, notes)
    announce(*design.notes)
    return network
