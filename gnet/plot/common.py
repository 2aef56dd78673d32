"""What the figures share."""

from collections.abc import Iterable, Mapping
from typing import Any

from gnet.exports.style import NEGATIVE, POSITIVE

COLOURS = (POSITIVE, NEGATIVE, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")  # Okabe-Ito
GREY = "#999999"
LONGEST_LABEL = 36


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
    label = name if labels is None else labels.get(name)
    shown = str(name if label is None or label != label or label == "" else label)
    shown = shown if len(shown) <= LONGEST_LABEL else shown[: LONGEST_LABEL - 1] + "…"
    return shown.replace("$", r"\$")


def metric_name(metric: str) -> str:
    return {"brier": "Brier score", "rmse": "RMSE", "auc": "AUC", "r2": "R²"}.get(metric, metric)


def named(results: Any, name_of: Any) -> Iterable[tuple[str, Any]]:
    """One result, a list of them, or a mapping from labels to them."""
    if isinstance(results, Mapping):
        return [(text(name), result) for name, result in results.items()]
    return [(name_of(r), r) for r in (results if isinstance(results, list) else [results])]


def label_points(ax: Any, points: Any, labels: Iterable[str], size: float = 8) -> None:
    """Label points in order of priority, skipping any label that would cover an earlier one."""
    ax.autoscale_view()
    ax.figure.draw_without_rendering()
    taken: list[Any] = []
    for point, label in zip(points, labels, strict=True):
        note = ax.annotate(label, point, (0, 5), textcoords="offset points", ha="center", size=size)
        note.set_in_layout(False)
        note.set_bbox({"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5})
        box = note.get_window_extent()
        if box.count_overlaps(taken):
            note.remove()
        else:
            taken.append(box)
