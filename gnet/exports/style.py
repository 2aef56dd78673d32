"""The one look of a network, in Cytoscape, in the browser and in matplotlib."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import InputError, suggestion
from gnet.exports.graph import Graph

# From the Okabe-Ito palette, which colour-blind readers can tell apart.
POSITIVE, NEGATIVE, NODE = "#0072B2", "#D55E00", "#BFD9EA"
KINDS = ("#E69F00", "#56B4E9", "#009E73", "#F0E442", "#CC79A7", "#0072B2", "#D55E00", "#8C6D31")
OTHER = "#DDDDDD"
DIVERGING, RISING = ("#2166AC", "#F7F7F7", "#B2182B"), ("#F7FCF5", "#74C476", "#00441B")
EDGE_WIDTHS = (1.0, 5.0)
NODE_SIZES = (20.0, 60.0)
WEIGHTS = {
    "dependency_network": "probability",
    "association_network": "absolute association",
    "liquid_association_network": "change in association",
    "bootstrap": "frequency",
    "hill_climb": "gain in score",
    **dict.fromkeys(("pc", "pca_cmi", "ipca_cmi"), "conditional mutual information"),
}


def weight_name(network: Graph) -> str:
    """What an edge's weight is."""
    return (
        "frequency"
        if network.parameters.get("runs", 1) > 1
        else WEIGHTS.get(network.method, "weight")
    )


def value_range(values: Array) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    return (low, high) if high > low else (low - 0.5, high + 0.5)


def edge_widths(network: Graph) -> Array:
    weights = network.edges["weight"].to_numpy(float)
    return np.asarray(np.interp(np.nan_to_num(weights), value_range(weights), EDGE_WIDTHS))


def node_sizes(degree: pd.Series) -> Array:
    degrees = degree.to_numpy(float)
    return np.asarray(np.interp(degrees, value_range(degrees), NODE_SIZES))


def regulators(network: Graph) -> Array:
    """The genes from which an arrow starts, or those of a node column called regulator."""
    if "regulator" in network.nodes:
        return np.asarray(network.nodes["regulator"].isin([True]))
    return np.asarray(network.nodes.index.isin(network.edges["source"][network.edges["directed"]]))


class Colouring(NamedTuple):
    column: str
    colours: list[str]  # a node each
    key: list[tuple[Any, str]]  # a value and its colour; of numbers, the ends and the middle
    continuous: bool


def _between(values: Array, stops: Array, colours: tuple[str, ...]) -> list[str]:
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]).T
    mixed = np.transpose([np.interp(np.nan_to_num(values), stops, own) for own in channels])
    shades = ["#" + bytes(row).hex() for row in mixed.round().astype(np.uint8)]
    return np.where(np.isfinite(values), shades, OTHER).tolist()  # type: ignore[no-any-return]


def colouring(nodes: pd.DataFrame, column: Any = None) -> Colouring | None:
    """By default, by any modules. Numbers of both signs diverge from 0."""
    if column is None and (column := "module") not in nodes:
        return None
    if column not in nodes:
        raise InputError(
            f"The nodes have no column '{column}'. {suggestion(column, nodes.columns)}"
        )
    values = nodes[column]
    if column != "module" and values.dtype.kind in "iuf":
        numbers = values.to_numpy(float, na_value=np.nan)
        low, high = value_range(numbers)
        signed, largest = low < 0 < high, max(-low, high)
        stops = np.linspace(*((-largest, largest) if signed else (low, high)), 3)
        shades = DIVERGING if signed else RISING
        key = list(zip(stops.tolist(), shades, strict=True))
        return Colouring(str(column), _between(numbers, stops, shades), key, True)
    values = values.convert_dtypes().astype(object)
    counts = values[values.notna() & ~(values.isin([0]) & (column == "module"))].value_counts()
    shown = dict(zip(sorted(counts.index[: len(KINDS)].tolist(), key=str), KINDS, strict=False))
    colours = values.map(shown).astype(object).where(values.isin(list(shown)), OTHER).tolist()
    return Colouring(
        str(column), colours, [*shown.items(), *[("other", OTHER)] * (OTHER in colours)], False
    )
