"""GraphML, SIF and Cytoscape.js JSON."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pandas as pd

from gnet.errors import InputError, OutputWarning, listing
from gnet.exports.attributes import edge_table, network_attributes, node_table, records, type_of
from gnet.exports.cx2 import write_array
from gnet.exports.graph import Graph
from gnet.exports.layout import positions
from gnet.notes import Note, announce

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def refuse_characters(texts: Any, pattern: re.Pattern[str], format: str) -> None:
    if bad := [repr(text)[1:-1] for text in texts if pattern.search(str(text))]:
        raise InputError(f"{format} cannot hold {listing(bad, 3)}. Rename it, or write .cx2.")


def _xml_text(value: Any) -> str:
    if not isinstance(value, str):
        return str(value).lower()  # Cytoscape wants 'true'
    refuse_characters([value], NOT_XML, "GraphML")
    return escape(value, {"\r": "&#13;"})


def _xml_data(table: pd.DataFrame, prefix: str) -> Iterator[str]:
    keys = {name: f'<data key="{prefix}{place}">' for place, name in enumerate(table.columns)}
    for record in records(table):
        yield "".join([f"{keys[name]}{_xml_text(value)}</data>" for name, value in record.items()])


def write_graphml(network: Graph, file: IO[str]) -> None:
    about = pd.DataFrame([network_attributes(network)])
    nodes, edges = node_table(network), edge_table(network)
    file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    file.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for owner, table in {"graph": about, "node": nodes, "edge": edges}.items():
        refuse_characters(table.columns, NOT_XML, "GraphML")
        for place, (name, column) in enumerate(table.items()):
            file.write(
                f'<key id="{owner[0]}{place}" for="{owner}" attr.name={quoteattr(str(name))} '
                f'attr.type="{type_of(column)}"/>\n'
            )
    # Readers ignore a single edge's direction, so the `directed` attribute carries it.
    default = "directed" if edges["directed"].any() else "undirected"
    file.write(f'<graph edgedefault="{default}">\n{next(_xml_data(about, "g"))}\n')
    ids = [quoteattr(name) for name in nodes["name"]]
    for name, data in zip(ids, _xml_data(nodes, "n"), strict=True):
        file.write(f"<node id={name}>{data}</node>\n")
    for source, target, data in zip(*network.ends(), _xml_data(edges, "e"), strict=True):
        file.write(f"<edge source={ids[source]} target={ids[target]}>{data}</edge>\n")
    file.write("</graph>\n</graphml>\n")


def write_sif(network: Graph, file: IO[str]) -> None:
    names = network.nodes.index.astype(str).to_numpy()
    refuse_characters(names, re.compile(r"[\t\n\r]|^\s|\s$"), "SIF")
    if spaced := [name for name in names if re.search(r"\s", name)]:
        if not len(network.edges):  # without a tab in the file, desktop splits on spaces too
            refuse_characters(spaced, re.compile(r"\s"), "A SIF file without edges")
        text = f"Cytoscape Web splits SIF names at spaces ({listing(spaced, 3)}); use .cx2 there."
        announce(Note(text, OutputWarning))
    source, target = network.ends()
    kinds = np.array([["negative", "linked", "positive"], ["represses", "regulates", "activates"]])
    kind = kinds[
        network.edges["directed"].to_numpy(int), np.sign(network.edges["sign"].to_numpy(int)) + 1
    ]
    file.writelines(
        f"{a}\t{k}\t{b}\n" for a, k, b in zip(names[source], kind, names[target], strict=True)
    )
    file.writelines(f"{name}\n" for name in np.delete(names, np.append(source, target)))


def write_cyjs(network: Graph, file: IO[str]) -> None:
    placed = enumerate(zip(records(node_table(network)), positions(network).tolist(), strict=True))
    ends = (end.tolist() for end in network.ends())
    joined = enumerate(zip(*ends, records(edge_table(network)), strict=True))
    file.write(f'{{"data":{json.dumps(network_attributes(network))},\n"elements":{{"nodes":')
    write_array(
        file,
        ({"data": {"id": f"n{i}", **v}, "position": {"x": x, "y": y}} for i, (v, (x, y)) in placed),
    )
    file.write(',\n"edges":')
    write_array(
        file,
        (
            {"data": {"id": f"e{i}", "source": f"n{s}", "target": f"n{t}", **v}}
            for i, (s, t, v) in joined
        ),
    )
    file.write("}}\n")
