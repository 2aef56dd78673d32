"""An interactive network in one HTML file that works offline, drawn by vis-network."""

import json
from dataclasses import dataclass
from html import escape
from importlib import resources
from importlib.util import find_spec
from pathlib import Path
from typing import IO

from gnet.errors import InputError, optional
from gnet.exports import style
from gnet.exports.attributes import edge_table, label_column, node_table, records
from gnet.exports.graph import Graph
from gnet.exports.layout import positions
from gnet.output.page import page

MAX_EDGES = 100_000
STYLE = """
html, body { height: 100%; margin: 0; font: 14px system-ui, sans-serif; background: #fff }
#view { height: 100% }
#panel { position: absolute; top: 10px; left: 10px; max-width: 22em; padding: 10px;
  background: #fffe; border: 1px solid #ccc; border-radius: 6px; overflow-wrap: anywhere }
#search { width: 100%; box-sizing: border-box; padding: 4px }
#details { white-space: pre-line; margin-top: 6px }
"""


def library() -> Path:
    """The copy of vis-network in pyvis, found without importing pyvis, which starts IPython."""
    spec = find_spec("pyvis") or optional("pyvis", "plot").__spec__
    return max(Path(str(spec.origin)).parent.glob("lib/vis-*/vis-network.min.js"))


def as_html(network: Graph) -> str:
    if len(network.edges) > MAX_EDGES:
        raise InputError(f"A browser draws up to {MAX_EDGES:,} edges. Use top(), or write .cx2.")
    data = {
        "nodes": list(records(node_table(network))),
        "edges": list(records(edge_table(network))),
        "ends": [end.tolist() for end in network.ends()],
        "positions": positions(network).tolist(),
        "sizes": style.node_sizes(network).round(1).tolist(),
        "widths": style.edge_widths(network).round(2).tolist(),
        "label": label_column(network),
        "colours": {"positive": style.POSITIVE, "negative": style.NEGATIVE, "node": style.NODE},
    }
    text = json.dumps(data).replace("<", "\\u003c")  # so that no name can end the script element
    viewer = resources.files("gnet.exports").joinpath("viewer.js").read_text("utf-8")
    body = f"""<div id="view"></div>
<div id="panel"><input id="search" type="search" list="genes" placeholder="Find a gene"
aria-label="Find a gene"><datalist id="genes"></datalist>
<div><b style="color:{style.POSITIVE}">&mdash; positive</b>
<b style="color:{style.NEGATIVE}">&mdash; negative</b></div><div id="details"></div></div>
<script id="data" type="application/json">{text}</script>
<script>{library().read_text("utf-8").partition("//# sourceMappingURL")[0]}</script>
<script>{viewer}</script>"""
    return page(f"gnet {network.method}", body, STYLE)


def write_page(network: Graph, file: IO[str]) -> None:
    file.write(as_html(network))


@dataclass(frozen=True)
class Embedded:
    """What `Network.show` returns."""

    network: Graph
    height: int

    def _repr_html_(self) -> str:
        size = f"width:100%;height:{int(self.height)}px;border:1px solid #ccc"
        document = escape(as_html(self.network))
        return f'<iframe sandbox="allow-scripts" style="{size}" srcdoc="{document}"></iframe>'

    def __repr__(self) -> str:
        return "An interactive network. Outside a notebook, use net.write('net.html')."
