"""Node positions: igraph lays out each component, and the components are packed in rows."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from gnet._types import Array
from gnet.exports.graph import Graph

SPACING = 90.0  # between neighbouring nodes, in Cytoscape's pixels
EDGES_A_NODE = 5  # the strongest edges decide the layout; more would only cost time
_generator_lock = threading.Lock()


@contextmanager
def seeded_igraph(seed: int) -> Iterator[Any]:
    """igraph has one random generator for the whole process."""
    import igraph

    with _generator_lock:
        igraph.set_random_number_generator(random.Random(seed))
        try:
            yield igraph
        finally:
            igraph.set_random_number_generator(random)


def _component(graph: Any) -> Array:
    size = graph.vcount()
    if size <= 2:
        return np.array([[0.0, 0.0], [SPACING, 0.0]])[:size]
    if size <= 150:
        layout = graph.layout_kamada_kawai()
    else:
        layout = graph.layout_fruchterman_reingold(
            niter=300 if size < 5000 else 100, grid=size > 1500
        )
    points = np.array(layout.coords)
    points -= np.median(points, axis=0)
    typical_radius = max(np.median(np.linalg.norm(points, axis=1)), 1e-9)
    points *= SPACING * 0.55 * np.sqrt(size) / typical_radius
    return np.asarray(points - points.min(axis=0))


def positions(network: Graph) -> Array:
    """Nodes x 2, the same for the same network. Isolated genes come last, in a grid."""
    import igraph  # slow, as it imports matplotlib

    count = len(network.nodes)
    strongest = np.argsort(-network.edges["weight"].to_numpy(float), kind="stable")
    pairs = np.column_stack(network.ends())[strongest]
    firsts = np.unique(pairs.ravel(), return_index=True)[1] // 2  # no gene loses its last edge
    pairs = pairs[np.union1d(firsts, np.arange(min(len(pairs), EDGES_A_NODE * count + 1000)))]
    # Numbered in the order of the edges, so that the user's column order does not matter.
    visited, first_seen = np.unique(np.append(pairs, np.arange(count)), return_index=True)
    order = visited[np.argsort(first_seen)]
    graph = igraph.Graph(count, np.argsort(order)[pairs].tolist())
    groups = sorted(graph.connected_components(), key=len, reverse=True)
    with seeded_igraph(0):
        parts = [_component(graph.subgraph(g)) if len(g) > 1 else np.zeros((1, 2)) for g in groups]
    boxes = np.array([part.max(axis=0) + SPACING * 1.3 for part in parts]).reshape(-1, 2)
    connected = [len(group) > 1 for group in groups]
    area = max(boxes[connected].prod(axis=1).sum(), boxes.prod(axis=1).sum() / 4)
    row_width = max(boxes[:, 0].max(initial=0), 1.2 * np.sqrt(area))
    placed = np.zeros((count, 2))
    x = y = row_height = 0.0
    for group, part, (width, height) in zip(groups, parts, boxes.tolist(), strict=True):
        if x + width > row_width + 1e-6:
            x, y, row_height = 0.0, y + row_height, 0.0
        placed[order[group]] = np.add(part, (x, y))
        x, row_height = x + width, max(row_height, height)
    return placed.round(1)
