"""Reads networks back: CX2, GraphML, and edge tables of gnet, pySCENIC, BEELINE and DREAM."""

import json
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from gnet._types import FilePath
from gnet.declaration.methods import public
from gnet.errors import GnetWarning, InputError, NamesWarning, listing
from gnet.network.network import Network
from gnet.notes import Note, Notes, announce, as_notes
from gnet.readers.edges import EdgeColumns, by_position, has_known_ends, read_edges
from gnet.readers.text import Source

_GRAPHML_TYPES: dict[str, Any] = {
    "boolean": lambda text: text.strip().lower() in ("true", "1"),
    "int": int,
    "long": int,
    "float": float,
    "double": float,
}


def _network(edges: pd.DataFrame, nodes: pd.DataFrame | None, about: dict[str, Any]) -> Network:
    if not len(edges):
        kinds = {"source": object, "target": object, "weight": float, "sign": int, "directed": bool}
        edges = edges.assign(**{name: np.empty(0, kind) for name, kind in kinds.items()})
    ours = "version" in about and "parameters" in about
    return replace(
        Network.from_edges(edges, nodes),
        method=about.get("method", "imported"),
        parameters=json.loads(about["parameters"]) if ours else {},
        notes=as_notes(str(about.get("notes", "")).splitlines()),
    )


def _graph(nodes: dict[Any, dict[str, Any]], edges: list[Any], about: dict[str, Any]) -> Network:
    names = {key: values.pop("name", str(key)) for key, values in nodes.items()}
    given = pd.Series(names, dtype=object)
    copy, notes = given.groupby(given).cumcount(), Notes()
    if copy.any():
        names |= {key: f"{given[key]}#{number + 1}" for key, number in copy[copy > 0].items()}
        text = f"Nodes that share a name ({listing(given[copy == 1])}) end in #2, #3 and so on."
        notes = (Note(text, NamesWarning),)
    rows = [values | {"source": names[s], "target": names[t]} for s, t, values in edges]
    table = pd.DataFrame(list(nodes.values()), list(names.values()))
    network = _network(pd.DataFrame(rows), table, about)
    return replace(network, notes=network.notes + notes)


def _cx2(source: Source) -> Network:
    aspects: dict[str, list[Any]] = {
        "attributeDeclarations": [],
        "networkAttributes": [],
        "edges": [],
    }
    with source.opened() as file:
        for fragment in json.load(file)[1:]:
            for name, elements in fragment.items():
                aspects.setdefault(name, []).extend(elements)
    declared: Any = [*aspects["attributeDeclarations"], {}][0]

    def values(aspect: str) -> Any:
        own = declared.get(aspect, {}).items()
        aliases = {found["a"]: name for name, found in own if "a" in found}
        defaults = {name: found["v"] for name, found in own if "v" in found}
        for element in aspects[aspect]:
            yield (
                element,
                defaults | {aliases.get(k, k): v for k, v in element.get("v", {}).items()},
            )

    nodes = {node["id"]: found for node, found in values("nodes")}
    edges = [(edge["s"], edge["t"], found) for edge, found in values("edges")]
    return _graph(nodes, edges, [*aspects["networkAttributes"], {}][0])


def _graphml(source: Source) -> Network:
    with source.opened() as file:
        root = ElementTree.parse(file).getroot()
    keys = {
        key.get("id"): (key.get("attr.name"), _GRAPHML_TYPES.get(key.get("attr.type", ""), str))
        for key in root.iterfind("{*}key")
    }

    defaults = [
        (key.get("for", "all"), key.get("id"), default.text or "")
        for key in root.iterfind("{*}key")
        for default in key.iterfind("{*}default")
    ]

    def values(element: ElementTree.Element) -> dict[Any, Any]:
        kind = element.tag.rpartition("}")[2]
        texts = {key: text for owner, key, text in defaults if owner in (kind, "all")}
        texts |= {data.get("key"): data.text or "" for data in element.iterfind("{*}data")}
        found = ((*keys[key], text) for key, text in texts.items())
        return {name: convert(text) for name, convert, text in found}

    graph = root.findall("{*}graph")[0]
    usual = str(graph.get("edgedefault") == "directed")
    nodes = {node.get("id"): values(node) for node in graph.iterfind("{*}node")}
    edges = [
        (
            e.get("source"),
            e.get("target"),
            {"directed": _GRAPHML_TYPES["boolean"](e.get("directed", usual))} | values(e),
        )
        for e in graph.iterfind("{*}edge")
    ]
    return _graph(nodes, edges, values(graph))


def _workbook(source: Source) -> Network | None:
    """One that gnet wrote."""
    if not {"edges", "nodes", "network"} <= source.sheets.keys():
        return None
    text = dict.fromkeys(["source", "target", "name"], str)
    book = pd.read_excel(source.path, None, dtype=text, keep_default_na=False, na_values=[""])
    about = dict(book["network"].itertuples(index=False))
    return _network(book["edges"].astype({"weight": float}), book["nodes"].set_index("name"), about)


@public
def read_network(
    path: FilePath,
    *,
    source: str | None = None,
    target: str | None = None,
    weight: str | None = None,
    sign: str | None = None,
) -> Network:
    """Read CX2, GraphML, GMT or an edge table.

    The tables of gnet, pySCENIC, BEELINE, DREAM, ARACNe, DoRothEA, CollecTRI, TRRUST and RegulonDB
    are read as they are. Edges of a table without a `directed` column are directed.

    Args:
        source, target, weight, sign: The columns of a table whose headers are not known.
    """
    chosen = EdgeColumns(source, target, weight, sign)
    network = _read(Source.at(path), chosen)
    announce(*(note for note in network.notes if note.category is not GnetWarning))
    return network


def _read(source: Source, chosen: EdgeColumns) -> Network:
    if source.extension in (".cx2", ".graphml"):
        try:
            return (_cx2 if source.extension == ".cx2" else _graphml)(source)
        except (
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            ElementTree.ParseError,
        ) as error:
            raise InputError(f"{source} is not valid {source.extension[1:]}: {error}") from error
    if source.extension in (".sif", ".cyjs", ".html", ".gnet"):
        raise InputError(f"read_network reads .cx2, .graphml and tables, not {source.extension}.")
    if source.extension == ".xlsx" and (network := _workbook(source)) is not None:
        return network
    edges, notes = read_edges(source, chosen)
    try:
        return replace(_network(edges, None, {}), notes=notes)
    except InputError as error:
        raise InputError(f"In {source}: {error}") from None


def as_network(given: Any) -> Network:
    """From anything that stands for edges: a result, a file, a table, or pairs."""
    if isinstance(given, Network):
        return given
    if hasattr(given, "ranking"):
        return Network.from_edges(given.ranking())
    if isinstance(given, str) or hasattr(given, "__fspath__"):
        return read_network(given)
    if isinstance(given, dict) and all(isinstance(pair, tuple) for pair in given):
        given = [(*pair, weight) for pair, weight in given.items()]
    try:
        table = pd.DataFrame(given if len(given) else {"source": [], "target": []})
    except (TypeError, ValueError):
        table = pd.DataFrame()
    if table.shape[1] < 2:
        raise InputError("Edges need a source and a target column. Give a Network or such a table.")
    if isinstance(table.columns, pd.RangeIndex):
        table = by_position(table)
    elif not has_known_ends(table):
        table = table.set_axis(["source", "target", *map(str, table.columns[2:])], axis=1)
    return Network.from_edges(table)
