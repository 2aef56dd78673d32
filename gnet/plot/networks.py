"""Figures of networks."""

import textwrap
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.lines import Line2D

from gnet._types import Array
from gnet.errors import InputError, whole
from gnet.exports import style
from gnet.exports.layout import positions
from gnet.network.evaluation import curve, evaluate, judge, labelled
from gnet.network.network import Network
from gnet.network.reading import as_network
from gnet.output.wording import worded
from gnet.plot.common import COLOURS, GREY, axes, label_points, named, text

MOST_LABELS = 60
MOST_ARROWS = 500
HUBS, HUB_EDGES = 10, 7
SIGNS: dict[str, Any] = {"Positive": (style.POSITIVE, "-"), "Negative": (style.NEGATIVE, "-")}
VERDICTS: dict[str, Any] = {
    "True": (style.POSITIVE, "-"),
    "False": (style.NEGATIVE, "--"),
    "Missed": ("#555555", ":"),
}


def _labels(net: Network, labels: Any) -> Any:
    """The given ones, gene by gene, over the network's own."""
    given = pd.Series({} if labels is None else labels, dtype=object).dropna()
    return net.labels().to_dict() | given[given.astype(str).str.strip() != ""].to_dict()


def _strongest(net: Network, top: int) -> Network:
    """With a few edges of each hub, which the strongest alone may miss."""
    edges = net.edges.sort_values("weight", ascending=False, kind="stable")
    kept = np.arange(len(edges)) < whole("top", top, 0)
    if not kept.all() and top >= 4 * HUBS * HUB_EDGES:
        kept[:] = False
        for hub in net.hubs(HUBS).index:
            kept[
                np.flatnonzero((edges["source"] == hub) | (edges["target"] == hub))[:HUB_EDGES]
            ] = True
        kept[np.flatnonzero(~kept)[: top - kept.sum()]] = True
    return net._part(edges[kept])


def _nodes(ax: Any, shown: Network, points: Array, sizes: Array, column: Any) -> list[Line2D]:
    """Draws them, and returns their keys for the legend."""
    shades, regulators = style.colouring(shown.nodes, column), style.regulators(shown)
    colours = np.array([style.NODE] * len(points) if shades is None else shades.colours)
    edge = {"edgecolors": "#5b7f95", "linewidths": 0.4, "zorder": 3}
    for marker, own, area in (("o", ~regulators, 1), ("D", regulators, 0.6)):
        ax.scatter(*points[own].T, area * sizes[own] ** 2, colours[own], marker=marker, **edge)
    keys = [("D", "white", "Regulator")] * bool(regulators.any())
    if shades is not None and shades.continuous:
        stops, ends = zip(*shades.key, strict=True)
        scale = ScalarMappable(
            Normalize(stops[0], stops[-1]), LinearSegmentedColormap.from_list("", ends)
        )
        ax.figure.colorbar(scale, ax=ax, shrink=0.4, label=text(shades.column))
    elif shades is not None:
        keys += [("o", shade, text(f"{shades.column} {value}")) for value, shade in shades.key]
    return [
        Line2D([], [], ls="", marker=m, color=c, mec="#5b7f95", label=name) for m, c, name in keys
    ]


def _against(net: Network, truth: Any) -> tuple[Network, Array]:
    """The network with the missed edges added, and the verdict on each edge."""
    known = labelled(as_network(truth)).edges
    known = known[known["weight"] != 0]

    def pairs(edges: pd.DataFrame) -> list[frozenset[str]]:
        return list(
            map(
                frozenset,
                zip(*(edges[end].astype(str) for end in ("source", "target")), strict=True),
            )
        )

    found, true = pairs(net.edges), pd.Series(pairs(known), dtype=object)
    missed = known[(~true.isin(found) & ~true.duplicated()).to_numpy()]
    missed = missed.assign(weight=net.edges["weight"].mean() if found else 1.0, directed=False)
    verdicts = np.where(pd.Series(found, dtype=object).isin(true), "True", "False")
    both = pd.concat([edges for edges in (net.edges, missed) if len(edges)] or [missed])
    return Network.from_edges(both, net.nodes), np.append(verdicts, ["Missed"] * len(missed))


def network(
    net: Network,
    truth: Any = None,
    *,
    top: int = 5000,
    labels: Any = None,
    colour: Any = None,
    unconnected: bool = False,
    ax: Any = None,
) -> Any:
    """The `top` strongest edges, coloured by sign, or as true, false and missed against a `truth`.

    A gene's size shows its edges in the whole network. As many are labelled as fit, hubs first.

    Args:
        labels: Text to show for some genes, in place of their symbols or names.
        colour: The node column that colours the genes. By default any modules.
        unconnected: Also draw the genes without an edge.
    """
    ax, net = axes(ax, 7, 6.5), as_network(net)
    shown = _strongest(net, top)
    shown = replace(shown, nodes=net.nodes) if unconnected else shown
    ax.set_axis_off()
    kinds, looks = np.where(shown.edges["sign"] < 0, "Negative", "Positive"), SIGNS
    if truth is not None:
        (shown, kinds), looks = _against(shown, truth), VERDICTS
    if not len(shown.edges):
        ax.text(0.5, 0.5, "No edges", ha="center", transform=ax.transAxes)
        why = textwrap.fill(worded("".join(net.notes[-1:])), 70).replace("$", r"\$")
        ax.text(0.5, 0.45, why, ha="center", va="top", size=9, transform=ax.transAxes)
        return ax
    points = positions(shown) * [1, -1]
    ends = points[np.column_stack(shown.ends())]
    zoom = min(1.0, 5 / np.sqrt(len(points)))
    widths, sizes = (
        style.edge_widths(shown) * 0.5 * max(zoom, 0.35),
        style.node_sizes(net.nodes["degree"].reindex(shown.nodes.index, fill_value=0)) * 0.4 * zoom,
    )
    for kind, (shade, dashes) in looks.items():
        own = kinds == kind
        ax.add_collection(
            LineCollection(
                ends[own], colors=shade, linewidths=widths[own], linestyles=dashes, alpha=0.8
            )
        )
    for edge in np.flatnonzero(shown.edges["directed"])[:MOST_ARROWS]:
        head = {"arrowstyle": "-|>", "color": looks[kinds[edge]][0], "linewidth": 0}
        head |= {"shrinkB": sizes[shown.ends()[1][edge]] / 2, "mutation_scale": 14 * max(zoom, 0.4)}
        ax.annotate("", ends[edge, 1], ends[edge, 0], arrowprops=head)
    keys = _nodes(ax, shown, points, sizes, colour)
    ax.set_aspect("equal", "datalim")
    ax.margins(0.07)
    keys[:0] = [Line2D([], [], color=c, linestyle=d, label=kind) for kind, (c, d) in looks.items()]
    ax.legend(
        handles=keys,
        frameon=False,
        ncols=4,
        fontsize=9,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
    )
    if len(net.edges) > top:
        ax.set_title(f"{top:,} of {len(net.edges):,} edges", size=10)
    hubs_first = np.argsort(-sizes, kind="stable")[: MOST_LABELS if len(points) < 300 else 15]
    labels = _labels(shown, labels)
    names = (text(name, labels) for name in shown.nodes.index[hubs_first])
    label_points(ax, points[hubs_first], names, sizes[hubs_first] / 2)
    return ax


def hubs(net: Network, fit: Any = None, *, labels: Any = None, ax: Any = None) -> Any:
    """Each gene's degree against its inclusion for an outcome, like Figure 3 of Dobra (2009).

    Inclusion comes from `fit`, or from the nodes of a network made with `outcome=`.
    """
    nodes = (net if fit is None else net.annotate(fit)).nodes
    if "inclusion" not in nodes:
        raise InputError(
            "The nodes have no inclusion. Give a fit, or make the network with outcome=."
        )
    ax, points = axes(ax), nodes[["degree", "inclusion"]].dropna().astype(float)
    ax.scatter(
        *points.to_numpy().T, 24 if len(points) < 500 else 6, COLOURS[0], alpha=0.6, linewidths=0
    )
    ax.set(xlabel="Degree in the network", ylabel="Inclusion probability for the outcome")
    ax.margins(0.12)
    notable = points.loc[(points / points.max().clip(lower=1e-9)).sum(axis=1).nlargest(12).index]
    labels = _labels(net, labels)
    label_points(ax, notable.to_numpy(), (text(name, labels) for name in notable.index))
    return ax


def precision_recall(
    rankings: Any, truth: Any, directed: bool | None = None, *, ax: Any = None
) -> Any:
    """The precision-recall curve of a ranking or network, a list of them, or {label: ranking}."""
    ax, truth = axes(ax), as_network(truth)
    for number, (label, ranking) in enumerate(
        named(rankings, lambda r: getattr(r, "method", "ranking"))
    ):
        ranking = as_network(ranking)
        weight, hit, true, possible = judge(ranking, truth, directed)
        hits, calls = curve(weight, hit, true, possible)
        rises = np.diff(hits, prepend=0) > 0
        precision, area = (hits / calls)[rises], evaluate(ranking, truth, directed)["AUPR"]
        look = {"color": COLOURS[number % len(COLOURS)], "linestyle": ("-", "--", "-.")[number % 3]}
        ax.step(
            [0, *hits[rises] / true],
            [precision[0], *precision],
            label=f"{label} (AUPR {area:.2f})",
            **look,
        )
    ax.axhline(true / possible, color=GREY, linestyle=":", label="Chance")
    ax.set(xlim=(0, 1), ylim=(0, 1.03), xlabel="Recall", ylabel="Precision")
    ax.legend(frameon=False, fontsize=9)
    return ax
