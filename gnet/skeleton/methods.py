"""The three public skeleton methods. They differ in their rule and in how they orient."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.declaration.methods import Method, group
from gnet.errors import InputError, fraction, listing, whole
from gnet.inputs.design import Design
from gnet.inputs.names import explain_mismatch
from gnet.inputs.prepare import Preparation, design_of
from gnet.network.network import Network, why_empty
from gnet.network.reading import as_network
from gnet.notes import announce
from gnet.running.batches import Execution, run_batches
from gnet.skeleton.climbing import MitData
from gnet.skeleton.discrete import binned
from gnet.skeleton.independence import Test, information
from gnet.skeleton.orienting import MitOrienter, cpdag
from gnet.skeleton.search import Search, Skeleton
from pyx_core.skeleton import Rule
from pyx_core.stop import Stop


def _pair_numbers(given: Any, design: Design, role: str) -> Array:
    if given is None:
        return np.empty(0, np.int64)
    network = as_network(list(given) if isinstance(given, set) else given)._in_names_of(design)
    network = Network.from_edges(network.edges[network.edges["weight"] != 0])
    names = network.nodes.index
    if len(unknown := names[~names.isin(design.all_names)]):
        why = explain_mismatch(unknown, design.all_names, design.samples)
        raise InputError(f"The {role} edges name {listing(unknown, 3)}, which the data lack. {why}")
    low, high = np.sort([design.names.get_indexer(names)[end] for end in network.ends()], axis=0)
    if role == "required" and (low < 0).any():
        raise InputError(
            f"A required edge names a gene that was left out. {' '.join(design.notes)}"
        )
    return np.unique((low.astype(np.int64) * len(design.names) + high)[(low >= 0) & (low < high)])


def _search(rule: Rule, given: dict[str, Any]) -> Search:
    """From the arguments of a public function."""
    chosen = Test.of(given["test"], given["threshold"], given["alpha"])
    execution = group(Execution, given)
    max_order, max_tests = (
        None if given[name] is None else whole(name, given[name], least)
        for name, least in (("max_order", 0), ("max_tests", 1))
    )
    design = design_of(
        given["X"],
        given["covariates"],
        group(Preparation, given, literal=not chosen.calibrated),
        given["memory"],
    )
    design.require_numbers("this method")
    barred, kept = (_pair_numbers(given[role], design, role) for role in ("forbidden", "required"))
    for pair in np.intersect1d(barred, kept):
        ends = listing(design.names[list(divmod(pair, len(design.names)))])
        raise InputError(f"The edge {ends} is both forbidden and required. Take it off one list.")
    visiting = None if given["stable"] else design.places
    return Search(design, chosen, rule, max_order, max_tests, visiting, barred, kept, execution)


def _network(
    search: Search,
    skeleton: Skeleton,
    method: str,
    flipped: Any = False,
    settings: dict[str, Any] | None = None,
    **columns: Any,
) -> Network:
    cmi = information(np.abs(skeleton.weakest))
    own = {
        "weight": cmi,
        "sign": skeleton.weakest,
        "cmi": cmi,
        "mi": information(skeleton.correlation**2),
    }
    orders = pd.DataFrame(skeleton.orders, columns=["order", "edges", "tests"])
    notes = skeleton.notes
    announce(*search.design.notes + notes)
    if not len(cmi):
        notes += (why_empty(search.design, search.marginal_cut**0.5),)
    used = {"max_order": int(orders["order"].iloc[-1]), "stable": search.visiting is None}
    return Network.of(
        search.design,
        np.where(flipped, skeleton.high, skeleton.low),
        np.where(flipped, skeleton.low, skeleton.high),
        own | columns,
        method,
        search.test.settings() | used | (settings or {}),
        notes,
        {"orders": orders.astype({"tests": np.int64})},
    )


@Method("network", "pca-cmi")
def pca_cmi(
    X: Any,
    threshold: float | None = None,
    alpha: float | None = None,
    max_order: int | None = None,
    stable: bool = True,
    *,
    test: str | None = None,
    forbidden: Any = None,
    required: Any = None,
    max_tests: float | None = None,
    covariates: Any = None,
    transform: str = "auto",
    top_variable: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    memory: Any = None,
) -> Network:
    """The path consistency algorithm with conditional mutual information (Zhang et al. 2012).

    Order i removes an edge if its ends are independent given every i of their common neighbours.
    An edge's `weight` and `cmi` are the least CMI of the tests that kept it; `mi` is its plain
    mutual information. `net.orders` counts the edges after each order.

    Args:
        threshold: Test by this CMI, as the paper does.
        alpha: Test by Fisher's z at this level. With neither, the test is the exact t test at
            0.05, Bonferroni-corrected for the number of pairs.
        max_order: The largest conditioning set. By default, go
            on while the samples support it and the cost is moderate.
        stable: Remove edges after each order. False removes them at once and in column order,
            as the published code does.
        test: "t", "fisher", "entropy" or "threshold".
        forbidden: Edges that may not appear. Give pairs of genes, a table or a file.
        required: Edges that must appear.
        max_tests: The most tests that one order may take.

    The other arguments are those of `bmss`.
    """
    search = _search(Rule.COMMON, locals())
    return _network(search, search.run(search.order_zero()), "pca_cmi")


@Method("network", "pc")
def pc(
    X: Any,
    alpha: float | None = None,
    max_order: int | None = 3,
    *,
    threshold: float | None = None,
    stable: bool = True,
    test: str | None = None,
    forbidden: Any = None,
    required: Any = None,
    max_tests: float | None = None,
    covariates: Any = None,
    transform: str = "auto",
    top_variable: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    memory: Any = None,
) -> Network:
    """PC-stable: remove an edge if any subset of either end's neighbours separates it.

    Colliders and Meek's rules then direct what they can. Arguments as for `pca_cmi`.

    Example:
        >>> X = gnet.simulate(genes=10, samples=300, arcs_per_gene=0).X
        >>> edges = gnet.pc(X.assign(G3=X.G1 + X.G2 + X.G3)).edges
        >>> sorted(edges.source), set(edges.target), bool(edges.directed.all())
        (['G1', 'G2'], {'G3'}, True)
    """
    search = _search(Rule.EITHER, locals())
    skeleton = search.run(search.order_zero())
    up, down = cpdag(skeleton, search.nodes, search.forbidden)
    return _network(search, skeleton, "pc", down, directed=up | down)


@Method("network", "ipca-cmi")
def ipca_cmi(
    X: Any,
    threshold: float | None = None,
    alpha: float | None = None,
    max_order: int | None = None,
    stable: bool = True,
    *,
    runs: int = 1,
    bins: int = 10,
    binning: str = "width",
    mit_alpha: float = 0.95,
    restarts: int | None = None,
    test: str | None = None,
    forbidden: Any = None,
    required: Any = None,
    max_tests: float | None = None,
    covariates: Any = None,
    transform: str = "auto",
    top_variable: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    memory: Any = None,
) -> Network:
    """PCA-CMI with conditioning sets chosen from a MIT orientation (Aghdam et al. 2014).

    The network is undirected. Its `orientation` column is "forward" where that acyclic
    orientation points from source to target, else "backward"; it is no evidence of regulation.

    Args:
        runs: Repeat the random search. `weight` and `frequency` are then the share of the runs
            that kept an edge, and `orders` holds mean counts.
        bins: The number of bins for the MIT score.
        binning: Bins of equal "width" or "frequency".
        mit_alpha: The MIT score's confidence level.
        restarts: Random starts of each orientation: by default 50, and fewer past 10,000 edges.

    The other arguments are those of `pca_cmi`.
    """
    runs, tail = whole("runs", runs, 1, 1_000_000), 1 - fraction("mit_alpha", mit_alpha)
    restarts = None if restarts is None else whole("restarts", restarts, 1, 1_000_000)
    search = _search(Rule.WEIGHTED, locals())
    design, nodes = search.design, search.nodes
    data = MitData.of(design.columns.each_row(lambda rows: binned(rows, bins, binning)), tail)
    orienter = MitOrienter(data, restarts, design.seed, search.execution)
    start = search.order_zero()

    def run(number: int, _: Stop | None = None) -> Skeleton:
        return search.run(
            start, replace(orienter, seed=(design.seed + (number << 40)) % 2**64).weigh
        )

    found = [run(0)] if runs == 1 else run_batches(run, range(runs), search.execution, "Runs")
    skeleton, frequency = _pooled(start, found, nodes)
    rank = orienter.ranks(skeleton, skeleton.adjacency(nodes))
    columns = {
        "orientation": np.where(rank[skeleton.low] < rank[skeleton.high], "forward", "backward")
    }
    columns |= {"frequency": frequency} | ({"weight": frequency} if runs > 1 else {})
    settings = {"runs": runs, "bins": bins, "binning": binning, "mit_alpha": mit_alpha}
    return _network(search, skeleton, "ipca_cmi", settings=settings, **columns)


def _pooled(start: Skeleton, found: list[Skeleton], nodes: int) -> tuple[Skeleton, Array]:
    """The edges that any run kept, and the share of the runs that kept each."""
    pairs, kept, weakest = start.pairs(nodes), np.zeros(len(start.low)), start.weakest.copy()
    for run in found:
        places = np.searchsorted(pairs, run.pairs(nodes))
        kept[places] += 1
        weaker = np.abs(run.weakest) < np.abs(weakest[places])
        weakest[places[weaker]] = run.weakest[weaker]
    orders = found[0].orders
    if len(found) > 1:
        orders = tuple(
            (
                order,
                float(np.mean([run.orders[min(order, len(run.orders) - 1)][1] for run in found])),
                sum(run.orders[order][2] for run in found if order < len(run.orders)),
            )
            for order in range(max(len(run.orders) for run in found))
        )
    notes = tuple(dict.fromkeys(note for run in found for note in run.notes))[:3]
    pooled = replace(start, weakest=weakest, orders=orders, notes=notes).keeping(kept > 0)
    return pooled, kept[kept > 0] / len(found)
