"""Liquid association: pairs whose association changes with a third variable.

Pooling the null distribution over the pairs gives fine p-values from few permutations.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.association import measures
from gnet.association.changes import Along, Between, Blocks, Change, pairs_of
from gnet.association.pairs import measured_samples, simulated
from gnet.association.thinning import evenly_deep, off_in_groups
from gnet.calibration.discoveries import discoveries, q_values, screening_level
from gnet.declaration.methods import Method
from gnet.dependency.problem import named_genes
from gnet.dependency.result import DependencyNetwork
from gnet.errors import InputError, fraction, listing, one_of, whole
from gnet.inputs.containers import code_column
from gnet.inputs.covariates import covariate_table
from gnet.inputs.design import Design
from gnet.inputs.joining import join
from gnet.inputs.prepare import Preparation, prepare
from gnet.network.network import Network, why_empty
from gnet.notes import announce
from gnet.running.batches import Execution, ranges, run_batches, span
from gnet.running.resources import require_memory
from pyx_core.stop import Stop

LEAST_GROUP = 4
BIN_WIDTH, BINS = 1e-3, 20_000  # of the pooled null's histogram


def _bins(scores: Array) -> Array:
    return np.minimum(scores / BIN_WIDTH, BINS - 1).astype(np.intp)


def _test(
    design: Design,
    statistic: Change,
    regulators: int,
    shrink: float,
    fdr: float,
    permutations: int,
    execution: Execution,
) -> list[Array]:
    """Both ends, the change, the p-value and each group's association. Regulators come first."""

    def blocks_of(own: Change) -> list[Blocks]:
        every = measures.block_pairs(len(own.values), len(own.y), own.method)
        return [
            (range(a.start, min(a.stop, regulators)), b) for a, b in every if a.start < regulators
        ]

    rng = np.random.default_rng(design.seed)
    permuted = statistic.for_null(rng)
    shuffled = rng.permuted(np.tile(permuted.y, (permutations, 1)), axis=1)
    counts = np.zeros(BINS, np.int64)

    def null(batch: tuple[Blocks, range], stop: Stop) -> tuple[Array, Array]:
        histogram = np.bincount(
            _bins(permuted.scores(batch[0], shuffled[span(batch[1])], stop).ravel())
        )
        return np.flatnonzero(histogram).astype(np.int16), histogram[histogram > 0].astype(np.int32)

    batches = [
        (blocks, part) for blocks in blocks_of(permuted) for part in ranges(permutations, 20)
    ]
    for bins, found in run_batches(null, batches, execution, "Permutations"):
        counts[bins] += found
    p_of_bin = (counts[::-1].cumsum()[::-1] + 1) / (counts.sum() + 1)

    def observed(blocks: Blocks, stop: Stop) -> tuple[Array, ...]:
        a, b = np.divmod(pairs_of(blocks), len(blocks[1]))
        a, b = a + blocks[0].start, b + blocks[1].start
        value, score, by_group = statistic.observed(blocks, a, b, stop)
        p = np.where(score > 0, p_of_bin[_bins(shrink * score)], 1)
        columns = a, b, value, p, *by_group
        return tuple(column[p <= fdr] for column in columns)

    parts = run_batches(observed, blocks_of(statistic), execution, "Pairs")
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def _read_given(column: pd.Series) -> tuple[Array, list[str]]:
    """Numbers, or the codes of groups with their labels."""
    y, levels = code_column(column)
    distinct, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    if len(distinct) < 2 or not np.isfinite(distinct).all():
        raise InputError(f"given must vary and be finite, but holds {listing(levels or distinct)}.")
    grouped = bool(levels) or len(distinct) == 2
    if len(y) < 2 * LEAST_GROUP or (grouped and sizes.min() < LEAST_GROUP):
        raise InputError(f"Too few samples: each group of '{column.name}' needs {LEAST_GROUP}.")
    return (codes, list(map(str, levels or distinct))) if grouped else (y, [])


def _rewiring(network: Network, regulators: pd.Index) -> Network:
    """With the regulators ranked by how much their targets change."""
    hubs = network.hubs(len(network.nodes)).rename(
        columns={"hub_edges": "targets", "hub_weight": "change"}
    )
    hubs = hubs[hubs.index.isin(regulators)].sort_values("change", ascending=False, kind="stable")
    nodes = network.nodes.assign(
        rewiring=hubs["change"].reindex(network.nodes.index, fill_value=0.0)
    )
    table = hubs.drop(columns="hub_rank").rename_axis("regulator").reset_index()
    return replace(network, nodes=nodes, details={"rewiring": table})


@Method("network", "liquid", spelled={"method": "measure"})
def liquid_association_network(
    X: Any,
    given: Any,
    method: str = "kendall",
    fdr: float = 0.05,
    on: str = "data",
    *,
    regulators: Any = None,
    permutations: int | None = None,
    draws: int | None = None,
    covariates: Any = None,
    transform: str = "auto",
    top_variable: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    memory: Any = None,
) -> Network:
    """The pairs whose association changes with `given`, at a false discovery rate.

    Between groups, `weight` is the largest difference of their associations; along a number, the
    absolute value of Li's statistic. `sign` is +1 if the association rises with it.
    `association_0`, `association_1` and so on are those in each group, or in its lower and upper
    half. `rewiring` ranks the regulators by how much their targets change.

    Args:
        X: A matrix, or a `DependencyNetwork`.
        given: Each sample's group or value, or the name of their column. Three or more groups
            need labels, not numbers.
        regulators: Test only the pairs with one of these genes, or with one in this file.
        method: "kendall", "spearman" or "pearson".
        on: For a `DependencyNetwork`, its measured "data" or, as in the paper, its "draws".
        permutations: How many. By default enough for one pair alone to pass.

    The other arguments are those of `association_network`.
    """
    one_of("method", method, measures.METHODS)
    fraction("fdr", fdr, ends=True)
    execution, network = Execution(threads, progress, memory=memory), None
    on_draws = one_of("on", on, ("data", "draws")) == "draws"
    if isinstance(X, DependencyNetwork):
        network, transform = X, "none"
        if on_draws:
            X = simulated(X, draws, execution, seed)
        elif covariates is not None and X.design.covariates is not None:
            raise InputError("The dependency network has its covariates already. Leave them out.")
        else:
            X, own = X.design.measured_frames()
            covariates = covariates if own is None else own
    elif on_draws:
        raise InputError("on='draws' needs a dependency network. Learn one, or use on='data'.")
    if given is None:
        raise InputError("given is missing. Name the column that the associations may change with.")
    joined = join(X, given=given, covariates=covariates)
    column = joined.sheets["given"].iloc[:, 0]
    (y, groups), table, sheet = _read_given(column), joined.table, joined.sheets.get("covariates")
    table, listed = named_genes(regulators, table, "regulators")
    kinds = y if groups else (y > np.median(np.unique(y))).astype(int)
    how = Preparation(
        transform,
        top_variable,
        seed,
        () if listed is None else listed,
        responses=y[:, None],
        kinds=kinds,
    )
    off = off_in_groups(table, y) if groups else None
    design = prepare(evenly_deep(table, y, off, transform), covariate_table(sheet), how)
    design.require_numbers("an association")
    y, sources = (
        y[design.rows],
        np.ones(len(design.names), bool) if listed is None else design.names.isin(listed),
    )
    if not sources.any():
        raise InputError(f"All the regulators were left out. {' '.join(design.notes)}")
    design, count = design.take(np.argsort(~sources, kind="stable")), int(sources.sum())
    pairs = max(1, count * len(sources) - count * (count + 1) // 2)
    needed = 40 * len(design.names) * len(y) + 100 * fdr * pairs
    require_memory(needed, memory, "Liquid association", "Use fewer genes (top_variable=).")
    if permutations is None:
        permutations = int(min(10_000, max(40, 5000 / pairs, 1 / max(screening_level(fdr), 1e-9))))
    permutations, evidence = (
        whole("permutations", permutations, 1, 10**6),
        measured_samples(X, design),
    )
    values, computed, notes = measures.for_measure(design, method)
    statistic: Change = (
        Along.of(values, y, computed)
        if off is None
        else Between.of(values, y, computed, off.loc[design.names].to_numpy())
    )
    shrink = np.sqrt(evidence / design.effective_samples / statistic.inflation(design.basis))
    a, b, value, p, *by_group = _test(
        design, statistic, count, shrink, fdr, permutations, execution
    )
    q = q_values(p, pairs)
    # A pair beyond every permutation has the least q that they can give.
    kept = discoveries(q, fdr) | ((q <= fdr) & (q.min(initial=1) <= 1 / permutations))
    columns = {"weight": abs(value), "sign": value, "directed": b >= count}
    columns |= {f"association_{number}": own for number, own in enumerate(by_group)}
    columns = {name: c[kept] for name, c in (columns | {"p_value": p, "q_value": q}).items()}
    settings = {
        "given": str(column.name),
        "measure": "spearman" if notes else method,
        "fdr": fdr,
        "permutations": permutations,
    }
    if groups:
        settings["groups"] = " and ".join(groups)
    announce(*design.notes + notes)
    notes += (why_empty(design, samples=evidence),) * (not kept.any())
    found = Network.of(
        design, a[kept], b[kept], columns, "liquid_association_network", settings, notes
    )
    found = _rewiring(found, design.names[:count])
    if network is None:
        return found
    if isinstance(given, str) and given in network.design.names[network.roles.targets]:
        found = found.annotate(network.inclusion(given))
    return replace(found, notes=network.notes + found.notes)
