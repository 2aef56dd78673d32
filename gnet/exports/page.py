"""An interactive network in one HTML file that works offline, drawn by vis-network."""

import json
from dataclasses import dataclass
from html import escape
from importlib import resources
from importlib.util import find_spec
from numbers import Real
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from gnet.errors import InputError, optional
from gnet.exports import style
from gnet.exports.attributes import records
from gnet.exports.graph import Graph
from gnet.exports.layout import positions, seeded_igraph
from gnet.output.page import page
from gnet.output.tables import FORMULA
from gnet.output.wording import worded

MAX_EDGES = 100_000
BODY = """<aside><h1 id="title"></h1><p id="about"></p>
<input id="search" type="search" placeholder="Find a gene" aria-label="Find a gene" autofocus>
<ul id="matches" aria-label="Matching genes"></ul>
<div id="details" role="status"></div><ul id="neighbours" aria-label="Neighbours"></ul>
<label>Least <span id="weight"></span>: <output id="least"></output>
<input id="threshold" type="range" min="0" value="0"></label>
<label>Colour by <select id="colour"></select></label>
<label><input id="unconnected" type="checkbox"> Show genes without an edge</label>
<p>Save <button id="png">PNG</button> <button id="svg">SVG</button>
<button id="csv">Edges as CSV</button></p>
<details open><summary>Hubs</summary><ul id="hubs"></ul></details>
<details open><summary id="grouping"></summary><ul id="modules"></ul></details>
<details open><summary>Notes</summary><ul id="notes"></ul></details></aside>
<main><div id="view"></div><div id="legend"></div><p id="empty"></p></main>"""


def library() -> Path:
    """The copy of vis-network in pyvis, found without importing pyvis, which starts IPython."""
    spec = find_spec("pyvis") or optional("pyvis", "plot").__spec__
    return max(Path(str(spec.origin)).parent.glob("lib/vis-*/vis-network.min.js"))


def _own(name: str) -> str:
    return resources.files("gnet.exports").joinpath(name).read_text("utf-8")


def _clusters(network: Graph) -> pd.Series:
    """Louvain communities, numbered from the largest; 0 for a gene alone."""
    with seeded_igraph(0) as igraph:
        graph = igraph.Graph(len(network.nodes), np.column_stack(network.ends()).tolist())
        found = pd.Series(graph.community_multilevel().membership, network.nodes.index, dtype=int)
    sizes = found.value_counts().loc[lambda sizes: sizes > 1]
    return pd.Series(sizes.index.get_indexer(found) + 1, found.index)


def _about(network: Graph) -> str:
    given = network.parameters
    rates = {"fdr": "False discovery rate", "alpha": "Significance level", "threshold": "Threshold"}
    said = [
        f"{words} {given[name]:g}."
        for name, words in rates.items()
        if isinstance(given.get(name), Real)
    ]
    return " ".join(said) or "No error rate is stated."


def as_html(network: Graph, colour: Any = None, unconnected: bool = False) -> str:
    if len(network.edges) > MAX_EDGES:
        raise InputError(f"A browser draws up to {MAX_EDGES:,} edges. Use top(), or write .cx2.")
    chosen, nodes, grouped = (
        style.colouring(network.nodes, colour),
        network.nodes,
        "module" in network.nodes,
    )
    if not grouped:
        nodes = nodes.assign(module=_clusters(network))
    colourings = [style.colouring(nodes, name) for name in nodes]
    data = {
        "title": network.method.replace("_", " "),
        "about": _about(network),
        "notes": [worded(note) for note in network.notes],
        "weight": style.weight_name(network),
        "grouping": "Modules" if grouped else "Modules, as clusters of these edges",
        "nodes": list(records(nodes.rename(columns=str))),
        "names": nodes.index.astype(str).tolist(),
        "labels": network.labels().tolist(),
        "edges": list(
            records(network.edges.drop(columns=["source", "target"]).rename(columns=str))
        ),
        "ends": [end.tolist() for end in network.ends()],
        "positions": positions(network).tolist(),
        "sizes": style.node_sizes(nodes["degree"]).round(1).tolist(),
        "regulators": style.regulators(network).tolist(),
        "widths": style.edge_widths(network).round(2).tolist(),
        "colourings": [own._asdict() for own in colourings if own is not None],
        "colour": "" if chosen is None else chosen.column,
        "unconnected": unconnected,
        "formula": FORMULA,
        "colours": {"positive": style.POSITIVE, "negative": style.NEGATIVE, "node": style.NODE},
    }
    text = json.dumps(data, default=str).replace("<", "\\u003c")  # no name can end the script
    viewer = library().read_text("utf-8").partition("//# sourceMappingURL")[0]
    scripts = (viewer, _own("viewer.js"), _own("figure.js"), _own("panel.js"))
    body = f'{BODY}<script id="data" type="application/json">{text}</script>'
    body += "".join(f"<script>{script}</script>" for script in scripts)
    return page(f"gnet {network.method}", body, _own("viewer.css"))


def write_page(
    network: Graph, file: IO[str], colour: Any = None, unconnected: bool = False
) -> None:
    file.write(as_html(network, colour, unconnected))


@dataclass(frozen=True)
class Embedded:
    """What `Network.show` returns."""

    network: Graph
    height: int
    colour: Any
    unconnected: bool

    def _repr_html_(self) -> str:
        size = f"width:100%;height:{int(self.height)}px;border:1px solid #ccc"
        document = escape(as_html(self.network, self.colour, self.unconnected))
        allowed = "allow-scripts allow-downloads"
        return f'<iframe sandbox="{allowed}" style="{size}" srcdoc="{document}"></iframe>'

    def __repr__(self) -> str:
        return "An interactive network. Outside a notebook, use net.write('net.html')."
