"""Node and edge columns as the graph formats need them: typed, plain, and without gaps."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from gnet._version import __version__
from gnet.errors import InputError, OutputWarning
from gnet.exports.graph import Graph
from gnet.notes import Note, announce
from gnet.running.batches import ranges, span

RESERVED = {"id", "suid"}  # by CX2, Cytoscape.js and Cytoscape
_TYPES = {
    "boolean": "boolean",
    "integer": "long",
    "floating": "double",
    "mixed-integer-float": "double",
}


def network_attributes(network: Graph) -> dict[str, Any]:
    parameters = {
        k: v.item() if isinstance(v, np.generic) else v for k, v in network.parameters.items()
    }
    attributes = {"name": f"gnet {network.method}", "method": network.method}
    attributes |= {"parameters": json.dumps(parameters, default=str), "version": __version__}
    if "seed" in parameters:
        attributes["seed"] = parameters["seed"]
    return attributes | ({"notes": "\n".join(network.notes)} if network.notes else {})


def node_table(network: Graph) -> pd.DataFrame:
    if not network.nodes.index.astype(str).is_unique:
        raise InputError("Two genes have the same name as text, such as 1 and '1'. Rename one.")
    nodes = network.nodes.reset_index(drop=True)
    nodes.insert(0, "name", network.nodes.index.astype(str), allow_duplicates=True)
    if ((labels := network.labels()) != network.nodes.index.astype(str)).any():
        nodes = nodes.drop(columns=[name for name in nodes if str(name).lower() == "label"])
        nodes["label"] = labels.to_numpy()
    return _with_safe_names(nodes, "node")


def edge_table(network: Graph) -> pd.DataFrame:
    return _with_safe_names(network.edges.drop(columns=["source", "target"]), "edge")


def _with_safe_names(table: pd.DataFrame, kind: str) -> pd.DataFrame:
    names = table.columns.astype(str)
    if len(clash := names[names.str.lower().duplicated() | names.str.lower().isin(RESERVED)]):
        raise InputError(
            f"Cytoscape cannot hold a {kind} column '{clash[0]}': the name is reserved, or differs "
            "from another only in letter case. Rename the column."
        )
    for place in np.flatnonzero(names.str.lower() == "selected"):
        if type_of(table.iloc[:, place]) != "boolean":
            text = f"Cytoscape has its own column 'selected', so the {kind}s' is 'selected_value'."
            announce(Note(text, OutputWarning))
            names = names.delete(place).insert(place, "selected_value")
    return table.set_axis(names, axis=1)


def type_of(column: pd.Series) -> str:
    """'boolean', 'long', 'double' or 'string'."""
    return _TYPES.get(pd.api.types.infer_dtype(column, skipna=True), "string")


def plain_values(column: pd.Series) -> list[Any]:
    """Python values, with None where one is missing or infinite: no format holds those."""
    kind = type_of(column)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        values = column.to_numpy().astype(object)
        values[~np.isfinite(column.to_numpy())] = None
        return list(values)
    convert: Any = {"boolean": bool, "long": int, "double": float, "string": str}[kind]
    gaps = ~np.isfinite(column.astype(float)) if kind == "double" else column.isna()
    return [None if gap else convert(value) for value, gap in zip(column, gaps, strict=True)]


def records(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    names = list(table.columns)
    for rows in ranges(len(table), 20_000):
        columns = [plain_values(column) for _, column in table.iloc[span(rows)].items()]
        complete = not any(None in values for values in columns)
        for row in zip(*columns, strict=True):
            pairs = zip(names, row, strict=True)
            yield dict(pairs) if complete else {k: v for k, v in pairs if v is not None}
