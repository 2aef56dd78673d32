"""What the figures share."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Bbox

from gnet.exports.style import NEGATIVE, POSITIVE
from gnet.output.wording import label_of

COLOURS = (POSITIVE, NEGATIVE, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")  # Okabe-Ito
GREY = "#999999"
LONGEST_LABEL = 36
UNCOVERED = 25  # points
SIDES = {
    (0, 1): ("center", "bottom"),
    (0, -1): ("center", "top"),
    (1, 0): ("left", "center"),
    (-1, 0): ("right", "center"),
}


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def axes(ax: Any, width: float = 6, height: float = 4) -> Any:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(width, height), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def text(name: Any, labels: Any = None) -> str:
    """A name as plain text: matplotlib would read $...$ as mathematics."""
    return label_of(name, labels, LONGEST_LABEL).replace("$", r"\$")


def metric_name(metric: str) -> str:
    return {"brier": "Brier score", "rmse": "RMSE", "auc": "AUC", "r2": "R²"}.get(metric, metric)


def named(results: Any, name_of: Any) -> Iterable[tuple[str, Any]]:
    """One result, a list of them, or a mapping from labels to them."""
    if isinstance(results, Mapping):
        return [(text(name), result) for name, result in results.items()]
    return [(name_of(r), r) for r in (results if isinstance(results, list) else [results])]


def label_points(
    ax: Any, points: Any, labels: Iterable[str], radii: Any = None, size: float = 8
) -> None:
    """In order of priority, each on a side where it covers no earlier label and no leading point.

    `radii` are the markers', in points.
    """
    ax.autoscale_view()
    ax.figure.draw_without_rendering()
    radii, scale = np.full(len(points), 3) if radii is None else radii, ax.figure.dpi / 72
    centres = ax.transData.transform(np.reshape(points, (-1, 2)))
    taken = [
        Bbox([own - r * scale, own + r * scale])
        for own, r in zip(centres[:UNCOVERED], radii, strict=False)
    ]
    for point, label, radius in zip(points, labels, radii, strict=True):
        for (across, up), (ha, va) in SIDES.items():
            away = across * (radius + 1.5), up * (radius + 1.5)
            note = ax.annotate(
                label, point, away, textcoords="offset points", ha=ha, va=va, size=size
            )
            box = note.get_window_extent()
            if (
                not box.count_overlaps(taken)
                and ax.figure.bbox.x0 < box.x0 < box.x1 < ax.bbox.x1 + 8
            ):
                note.set(
                    in_layout=False, path_effects=[withStroke(linewidth=2, foreground="white")]
                )
                taken.append(box)
                break
            note.remove()
