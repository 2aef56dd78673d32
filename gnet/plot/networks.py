"""Figures of networks."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from gnet._types import Array
from gnet.errors import InputError
from gnet.exports import style
from gnet.exports.attributes import label_column
from gnet.exports.layout import positions
from gnet.network.evaluation import curve, evaluate, judge, labelled
from gnet.network.network import Network
from gnet.network.reading import as_network
from gnet.plot.common import COLOURS, GREY, axes, colour, label_points, named, text

MOST_LABELS = 60
MOST_ARROWS = 500
SIGNS: dict[str, Any] = {"Positive": (style.POSITIVE, "-"), "Negative": (style.NEGATIVE, "-")}
VERDICTS: dict[str, Any] = {
    "True": (style.POSITIVE, "-"),
    "False": (style.NEGATIVE, "--"),
    "Missed": ("#555555", ":"),
}


def _labels(net: Network, labels: Any) -> Any:
    column = label_column(net)
    return net.nodes[column] if labels is None and column != "name" else labels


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
    net: Network, truth: Any = None, *, top: int = 5000, labels: Any = None, ax: Any = None
) -> Any:
    """The `top` strongest edges, coloured by sign, or as true, false and missed against a `truth`.

    Genes without an edge are left out. As many genes are labelled as fit, hubs first.
    """
    ax, shown = axes(ax, 7, 6.5), as_network(net).top(top)
    ax.set_axis_off()
    kinds, looks = np.where(shown.edges["sign"] < 0, "Negative", "Positive"), SIGNS
    if truth is not None:
        (shown, kinds), looks = _against(shown, truth), VERDICTS
    if not len(shown.edges):
        ax.text(0.5, 0.5, "No edges", ha="center", transform=ax.transAxes)
        return ax
    points = positions(shown) * [1, -1]
    ends = points[np.column_stack(shown.ends())]
    zoom = min(1.0, 5 / np.sqrt(len(points)))
    widths, sizes = (
        style.edge_widths(shown) * 0.5 * max(zoom, 0.35),
        style.node_sizes(shown) * 0.4 * zoom,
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
    ax.scatter(
        *points.T, sizes**2, style.NODE, edgecolors="#5b7f95", linewidths=0.4 * zoom, zorder=3
    )
    ax.set_aspect("equal", "datalim")
    ax.margins(0.07)
    keys = [Line2D([], [], color=c, linestyle=d, label=kind) for kind, (c, d) in looks.items()]
    ax.legend(handles=keys, frameon=False, ncols=3, loc="upper center", bbox_to_anchor=(0.5, 0))
    if len(as_network(net).edges) > top:
        ax.set_title(f"The {top:,} strongest of {len(as_network(net).edges):,} edges", size=10)
    hubs_first = np.argsort(-sizes, kind="stable")[: MOST_LABELS if len(points) < 300 else 12]
    labels = _labels(shown, labels)
    label_points(ax, points[hubs_first], (text(n, labels) for n in shown.nodes.index[hubs_first]))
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
        look = {"color": colour(number), "linestyle": ("-", "--", "-.")[number % 3]}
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
