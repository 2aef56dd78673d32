"""CX2, the format that Cytoscape desktop and Web both open with its layout and style."""

import json
from collections.abc import Iterable
from itertools import islice
from typing import IO, Any

import pandas as pd

from gnet.exports import style
from gnet.exports.attributes import (
    edge_table,
    label_column,
    network_attributes,
    node_table,
    records,
    type_of,
)
from gnet.exports.graph import Graph
from gnet.exports.layout import positions


def write_array(file: IO[str], items: Iterable[Any]) -> None:
    """A JSON array, a part at a time."""
    remaining, lead = iter(items), ""
    file.write("[")
    while part := list(islice(remaining, 5000)):
        file.write(lead + json.dumps(part, allow_nan=False, separators=(",", ":"))[1:-1])
        lead = ",\n"
    file.write("]")


def _mapping(kind: str, column: pd.Series, **definition: Any) -> dict[str, Any]:
    return {
        "type": kind,
        "definition": {"attribute": column.name, "type": type_of(column), **definition},
    }


def _discrete(column: pd.Series, looks: dict[Any, str]) -> dict[str, Any]:
    return _mapping("DISCRETE", column, map=[{"v": v, "vp": look} for v, look in looks.items()])


def _continuous(column: pd.Series, sizes: tuple[float, float]) -> dict[str, Any]:
    low, high = style.value_range(column.to_numpy(float))
    start, end = {"min": low, "minVPValue": sizes[0]}, {"max": high, "maxVPValue": sizes[1]}
    pieces = [
        {"includeMin": False, "includeMax": False, "max": low, "maxVPValue": sizes[0]},
        {"includeMin": True, "includeMax": True, **start, **end},
        {"includeMin": False, "includeMax": False, "min": high, "minVPValue": sizes[1]},
    ]
    return _mapping("CONTINUOUS", column, map=pieces)


def _visual_properties(nodes: pd.DataFrame, edges: pd.DataFrame, label: str) -> dict[str, Any]:
    size = _continuous(nodes["degree"], style.NODE_SIZES)
    colour = _discrete(edges["sign"], {1: style.POSITIVE, -1: style.NEGATIVE})
    return {
        "default": {
            "network": {"NETWORK_BACKGROUND_COLOR": "#FFFFFF"},
            "node": {
                "NODE_SHAPE": "ellipse",
                "NODE_WIDTH": style.NODE_SIZES[0],
                "NODE_HEIGHT": style.NODE_SIZES[0],
                "NODE_BACKGROUND_COLOR": style.NODE,
                "NODE_BORDER_WIDTH": 0,
                "NODE_LABEL_COLOR": "#000000",
                "NODE_LABEL_FONT_SIZE": 12,
            },
            "edge": {
                "EDGE_WIDTH": style.EDGE_WIDTHS[0],
                "EDGE_LINE_COLOR": "#888888",
                "EDGE_OPACITY": 0.8,
                "EDGE_SOURCE_ARROW_SHAPE": "none",
                "EDGE_TARGET_ARROW_SHAPE": "none",
            },
        },
        "nodeMapping": {
            "NODE_LABEL": _mapping("PASSTHROUGH", nodes[label]),
            "NODE_WIDTH": size,
            "NODE_HEIGHT": size,
        },
        "edgeMapping": {
            "EDGE_WIDTH": _continuous(edges["weight"], style.EDGE_WIDTHS),
            "EDGE_LINE_COLOR": colour,
            "EDGE_TARGET_ARROW_COLOR": colour,
            "EDGE_TARGET_ARROW_SHAPE": _discrete(
                edges["directed"], {True: "triangle", False: "none"}
            ),
        },
    }


def write_cx2(network: Graph, file: IO[str]) -> None:
    about = pd.DataFrame([network_attributes(network)])
    nodes, edges = node_table(network), edge_table(network)
    declared = {
        aspect: {name: {"d": type_of(column)} for name, column in table.items()}
        for aspect, table in {"networkAttributes": about, "nodes": nodes, "edges": edges}.items()
    }
    placed = enumerate(zip(records(nodes), positions(network).tolist(), strict=True))
    joined = enumerate(zip(*(end.tolist() for end in network.ends()), records(edges), strict=True))
    aspects: dict[str, Iterable[Any]] = {
        "attributeDeclarations": [declared],
        "networkAttributes": records(about),
        "nodes": ({"id": i, "v": v, "x": x, "y": y} for i, (v, (x, y)) in placed),
        "edges": ({"id": i, "s": s, "t": t, "v": v} for i, (s, t, v) in joined),
        "visualProperties": [_visual_properties(nodes, edges, label_column(network))],
        "visualEditorProperties": [{"properties": {"nodeSizeLocked": False}}],
    }
    counts = {"nodes": len(nodes), "edges": len(edges)}
    contents = [{"name": name, "elementCount": counts.get(name, 1)} for name in aspects]
    file.write('[{"CXVersion":"2.0","hasFragments":false}')
    for name, elements in {
        "metaData": contents,
        **aspects,
        "status": [{"error": "", "success": True}],
    }.items():
        file.write(f',\n{{"{name}":')
        write_array(file, elements)
        file.write("}")
    file.write("]\n")
