"""CX2, the format that Cytoscape desktop and Web both open with its layout and style."""

import json
from collections.abc import Iterable
from itertools import islice
from typing import IO, Any

import pandas as pd

from gnet.exports import style
from gnet.exports.attributes import (
    edge_table,
    network_attributes,
    node_table,
    plain_values,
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


def _continuous(column: pd.Series, stops: list[tuple[float, Any]]) -> dict[str, Any]:
    starts, ends = (
        [{side: value, f"{side}VPValue": look} for value, look in stops] for side in ("min", "max")
    )
    pieces = [
        {"includeMin": bool(start and end), "includeMax": bool(start and end), **start, **end}
        for start, end in zip([{}, *starts], [*ends, {}], strict=True)
    ]
    return _mapping("CONTINUOUS", column, map=pieces)


def _scaled(column: pd.Series, sizes: tuple[float, float]) -> dict[str, Any]:
    return _continuous(
        column, list(zip(style.value_range(column.to_numpy(float)), sizes, strict=True))
    )


def _node_looks(nodes: pd.DataFrame, shades: style.Colouring | None) -> dict[str, Any]:
    looks = {}
    if "regulator" in nodes:
        looks["NODE_SHAPE"] = _discrete(nodes["regulator"], {True: "diamond"})
    if shades is not None:
        column = nodes[shades.column if shades.column in nodes else "selected_value"]
        known = dict(zip(plain_values(column), shades.colours, strict=True))
        known.pop(None, None)
        looks["NODE_BACKGROUND_COLOR"] = (
            _continuous(column, shades.key) if shades.continuous else _discrete(column, known)
        )
    return looks


def _visual_properties(
    nodes: pd.DataFrame, edges: pd.DataFrame, shades: style.Colouring | None
) -> dict[str, Any]:
    size = _scaled(nodes["degree"], style.NODE_SIZES)
    colour = _discrete(edges["sign"], {1: style.POSITIVE, -1: style.NEGATIVE})
    return {
        "default": {
            "network": {"NETWORK_BACKGROUND_COLOR": "#FFFFFF"},
            "node": {
                "NODE_SHAPE": "ellipse",
                "NODE_WIDTH": style.NODE_SIZES[0],
                "NODE_HEIGHT": style.NODE_SIZES[0],
                "NODE_BACKGROUND_COLOR": style.NODE,
                "NODE_BORDER_WIDTH": 1,
                "NODE_BORDER_COLOR": "#5B7F95",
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
            "NODE_LABEL": _mapping("PASSTHROUGH", nodes["label" if "label" in nodes else "name"]),
            **_node_looks(nodes, shades),
            "NODE_WIDTH": size,
            "NODE_HEIGHT": size,
        },
        "edgeMapping": {
            "EDGE_WIDTH": _scaled(edges["weight"], style.EDGE_WIDTHS),
            "EDGE_LINE_COLOR": colour,
            "EDGE_TARGET_ARROW_COLOR": colour,
            "EDGE_TARGET_ARROW_SHAPE": _discrete(
                edges["directed"], {True: "triangle", False: "none"}
            ),
        },
    }


def write_cx2(network: Graph, file: IO[str], colour: Any = None) -> None:
    about = pd.DataFrame([network_attributes(network)])
    nodes, edges = node_table(network), edge_table(network)
    if (regulators := style.regulators(network)).any():
        nodes["regulator"] = regulators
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
        "visualProperties": [
            _visual_properties(nodes, edges, style.colouring(network.nodes, colour))
        ],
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
