"""Reads networks back: CX2, GraphML, and edge tables of gnet, pySCENIC, BEELINE and DREAM."""

import json
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from gnet._types import FilePath
from gnet.declaration.methods import public
from gnet.errors import InputError, optional
from gnet.network.network import Network
from gnet.notes import as_notes
from gnet.output.tables import unguarded
from gnet.readers.layout import NUMBER
from gnet.readers.matrices import plain
from gnet.readers.sheets import read_text_table, typed_table
from gnet.readers.text import Source

_COLUMNS = {
    "source": ("source", "tf", "gene1", "regulator", "regulatorygene", "from"),
    "target": ("target", "gene2", "targetgene", "to"),
    "weight": ("weight", "importance", "edgeweight", "score", "confidence"),
}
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
    if len(set(names.values())) < len(names):
        raise ValueError("two nodes have the same name")
    rows = [values | {"source": names[s], "target": names[t]} for s, t, values in edges]
    return _network(
        pd.DataFrame(rows), pd.DataFrame(list(nodes.values()), list(names.values())), about
    )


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

    def values(element: ElementTree.Element) -> dict[Any, Any]:
        found = ((*keys[data.get("key")], data.text or "") for data in element.iterfind("{*}data"))
        return {name: convert(text) for name, convert, text in found}

    graph = root.findall("{*}graph")[0]
    default = {"directed": graph.get("edgedefault") == "directed"}
    nodes = {node.get("id"): values(node) for node in graph.iterfind("{*}node")}
    edges = [
        (e.get("source"), e.get("target"), default | values(e)) for e in graph.iterfind("{*}edge")
    ]
    return _graph(nodes, edges, values(graph))


def _workbook(source: Source) -> Network | None:
    """One that gnet wrote."""
    optional("openpyxl", "formats")
    text = dict.fromkeys(["source", "target", "name"], str)
    book = pd.read_excel(source.path, None, dtype=text, keep_default_na=False, na_values=[""])
    if not {"edges", "nodes", "network"} <= book.keys():
        return None
    about = dict(book["network"].itertuples(index=False))
    return _network(book["edges"].astype({"weight": float}), book["nodes"].set_index("name"), about)


def _exact_table(source: Source) -> pd.DataFrame | None:
    """A table that gnet wrote, in which even the spaces round a name count."""
    first = source.first_line()
    if not first.startswith(
        tuple(s.join(["source", "target", "weight", "sign", "directed"]) for s in "\t,")
    ):
        return None
    with source.opened() as file:
        return pd.read_csv(
            file,
            sep=first[len("source")],
            dtype={"source": str, "target": str},
            keep_default_na=False,
            na_values=[""],
            float_precision="round_trip",
        ).dropna(how="all")


def _loose_table(source: Source) -> pd.DataFrame:
    if not source.first_line():  # DREAM's format, without edges
        return pd.DataFrame()
    layout = source.layout()
    words = [plain(name).replace("_", "") for name in layout.header]
    places = {
        role: next((words.index(word) for word in known if word in words), None)
        for role, known in _COLUMNS.items()
    }
    header = places["source"] is not None and places["target"] is not None
    if not header:
        places = {"source": 0, "target": 1}
        header = (
            len(words) > 2
            and not NUMBER.fullmatch(layout.header[2])
            and bool(layout.rows and NUMBER.fullmatch(layout.rows[0][2]))
        )
    text = read_text_table(source, layout, header)
    roles = {
        (layout.header[p] if header else p): role for role, p in places.items() if p is not None
    }
    text = text.rename(columns=roles).rename(columns=str)
    if text.columns.isin(["source", "target"]).sum() != 2:
        raise InputError(f"{source} is no edge table. It needs one source and one target column.")
    rest = typed_table(text.drop(columns=["source", "target"]), layout, source)
    signed = next((c for c in rest if text[c].isin(["+", "-"]).all() and len(text)), None)
    if signed is not None:  # BEELINE's truth
        rest = rest.drop(columns=signed).assign(sign=np.where(text[signed] == "-", -1, 1))
    return pd.concat([text[["source", "target"]], rest], axis=1)


@public
def read_network(path: FilePath) -> Network:
    """Read CX2, GraphML, or an edge table: gnet's, pySCENIC's, BEELINE's or DREAM's.

    Edges of a table without a `directed` column are directed.
    """
    source = Source.at(path)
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
    edges = _exact_table(source)
    edges = _loose_table(source) if edges is None else edges
    if len(edges) and source.extension == ".csv":
        edges = edges.assign(source=unguarded(edges["source"]), target=unguarded(edges["target"]))
    try:
        return _network(edges, None, {})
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
    if not {"source", "target"} <= set(table.columns):
        table = table.set_axis(["source", "target", *map(str, table.columns[2:])], axis=1)
    return Network.from_edges(table)
