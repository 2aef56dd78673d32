"""The one look of a network, in Cytoscape, in the browser and in matplotlib."""

import numpy as np

from gnet._types import Array
from gnet.exports.graph import Graph

# From the Okabe-Ito palette, which colour-blind readers can tell apart.
POSITIVE, NEGATIVE, NODE = "#0072B2", "#D55E00", "#BFD9EA"
EDGE_WIDTHS = (1.0, 5.0)
NODE_SIZES = (20.0, 60.0)


def value_range(values: Array) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    return (low, high) if high > low else (low - 0.5, high + 0.5)


def edge_widths(network: Graph) -> Array:
    weights = network.edges["weight"].to_numpy(float)
    return np.asarray(np.interp(np.nan_to_num(weights), value_range(weights), EDGE_WIDTHS))


def node_sizes(network: Graph) -> Array:
    degrees = network.nodes["degree"].to_numpy(float)
    return np.asarray(np.interp(degrees, value_range(degrees), NODE_SIZES))
