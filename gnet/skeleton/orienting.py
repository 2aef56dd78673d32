"""Directions for a skeleton: PC's partially directed graph, and IPCA-CMI's acyclic one."""

from dataclasses import dataclass

import numpy as np

from gnet._types import Array
from gnet.running.batches import Execution, ranges, run_batches
from gnet.skeleton.climbing import MitData
from gnet.skeleton.search import Skeleton
from pyx_core.cpdag import Orientation
from pyx_core.reversal import Reverser
from pyx_core.skeleton import Adjacency
from pyx_core.stop import Stop

PAPER_RESTARTS = 50
EDGES_FOR_ALL_RESTARTS = 10_000  # a denser skeleton gets fewer, in proportion


def cpdag(skeleton: Skeleton, nodes: int, forbidden: Array) -> tuple[Array, Array]:
    """Whether each edge points to its higher end, and whether to its lower."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    pairs = np.concatenate([np.empty(0, np.int64), *(pairs for pairs, _ in skeleton.separated)])
    sets = np.full((len(pairs), len(skeleton.separated) + 1), -1, np.intc)
    filled = 0
    for _, found in skeleton.separated:
        sets[filled : filled + len(found), : found.shape[1]] = found
        filled += len(found)
    order = np.argsort(pairs)
    orientation = Orientation(skeleton.adjacency(nodes), skeleton.pairs(nodes))
    orientation.mark_colliders(pairs[order], sets[order], forbidden)
    orientation.propagate()
    at_low, at_high = np.asarray(orientation.heads, bool).reshape(-1, 2).T
    up, down = at_high & ~at_low, at_low & ~at_high
    # Mistaken tests can close a cycle. Its arrows cannot all be right, so none is drawn.
    tails = np.append(skeleton.low[up], skeleton.high[down])
    heads = np.append(skeleton.high[up], skeleton.low[down])
    arcs = csr_array((np.ones(len(tails)), (tails, heads)), shape=(nodes, nodes))
    component = connected_components(arcs, connection="strong")[1]
    sound = component[skeleton.low] != component[skeleton.high]
    return up & sound, down & sound


@dataclass(frozen=True)
class MitOrienter:
    data: MitData
    restarts: int | None
    seed: int
    execution: Execution

    def ranks(self, skeleton: Skeleton, graph: Adjacency) -> Array:
        """Each node's place in the best order found; edges point from earlier to later."""
        affordable = PAPER_RESTARTS * EDGES_FOR_ALL_RESTARTS // max(len(skeleton.low), 1)
        restarts = self.restarts or max(2, min(PAPER_RESTARTS, affordable))

        def work(starts: range, stop: Stop) -> list[tuple[float, Array]]:
            reverser = Reverser(self.data.kernel(), graph, skeleton.low, skeleton.high, stop)
            return [reverser.climb(self.seed, len(skeleton.orders) << 32 | n) for n in starts]

        found = run_batches(work, ranges(restarts, -(-restarts // 8)), self.execution, "Orienting")
        return max((climb for part in found for climb in part), key=lambda climb: climb[0])[1]

    def weigh(self, skeleton: Skeleton, graph: Adjacency) -> None:
        """For X and its neighbour Z: the paths X - Z - W that Z blocks, less those it opens."""
        rank, other = self.ranks(skeleton, graph), np.asarray(graph.neighbours)
        degree = np.diff(graph.starts)
        node = np.repeat(np.arange(len(degree)), degree)
        points_out = rank[node] < rank[other]
        children = np.bincount(node, points_out, len(degree))
        chains_less_colliders = children - (degree - children - 1)
        weights = np.where(points_out, chains_less_colliders[other], degree[other] - 1)
        graph.weights, graph.rank = weights.astype(np.intc), rank
