"""igraph and NetworkX graphs. Where some edges are directed, `directed` says which."""

from typing import Any

import numpy as np

from gnet.exports.attributes import network_attributes, plain_values, records
from gnet.exports.graph import Graph


def to_igraph(network: Graph) -> Any:
    import igraph

    edges = network.edges.drop(columns=["source", "target"])
    nodes = {name: plain_values(column) for name, column in network.nodes.items()}
    return igraph.Graph(
        n=len(network.nodes),
        edges=np.column_stack(network.ends()).tolist(),
        directed=bool(edges["directed"].any()),
        graph_attrs=network_attributes(network),
        vertex_attrs=nodes | {"name": network.nodes.index.astype(str).tolist()},
        edge_attrs={name: plain_values(column) for name, column in edges.items()},
    )


def to_networkx(network: Graph, networkx: Any) -> Any:
    edges = network.edges
    graph = networkx.DiGraph() if edges["directed"].any() else networkx.Graph()
    graph.graph.update(network_attributes(network))
    graph.add_nodes_from(zip(network.nodes.index, records(network.nodes), strict=True))
    data = records(edges.drop(columns=["source", "target"]))
    graph.add_edges_from(zip(edges["source"], edges["target"], data, strict=True))
    return graph
