"""One-page HTML reports: the summary, the figures and the settings."""

import base64
import io
from collections.abc import Callable
from html import escape
from typing import Any

from matplotlib.figure import Figure

from gnet import __version__, plot
from gnet._types import FilePath
from gnet.output.page import page
from gnet.output.summary import Summary
from gnet.storage.atomic import replacing

MOST_DRAWN = 300  # edges


def _figure(caption: str, draw: Callable[[Any], Any], height: float = 4.5) -> str:
    figure, image = Figure((7.5, height), layout="constrained"), io.BytesIO()
    draw(figure.add_subplot())
    figure.savefig(image, format="png", dpi=110)
    data = base64.b64encode(image.getvalue()).decode()
    title = escape(caption)
    return f'<h5>{title}</h5><img alt="{title}" src="data:image/png;base64,{data}">'


def _write(path: FilePath, title: str, parts: list[str], settings: dict[str, Any]) -> None:
    about = Summary.of("Settings", settings | {"gnet": __version__}, {}, ()).html
    with replacing(path) as temporary:
        temporary.write_text(page(title, "\n".join([*parts, about])), "utf-8")


def selection_report(
    path: FilePath, fit: Any, validation: Any, sizes: Any, settings: dict[str, Any]
) -> None:
    parts = [
        fit.summary().html,
        _figure("Inclusion", lambda ax: plot.inclusion(fit, ax=ax)),
        _figure("Genes in the best models", lambda ax: plot.model_map(fit, ax=ax)),
    ]
    if validation is not None:
        parts.append(validation.summary().html)
        parts.append(_figure("Predictions out of fold", validation.plot))
        if fit.average.outcome.levels:
            parts.append(_figure("ROC curve", lambda ax: plot.roc(validation, ax=ax)))
            parts.append(_figure("Calibration", lambda ax: plot.calibration(validation, ax=ax)))
        if validation.signatures is not None:
            parts.append(_figure("Signatures", lambda ax: plot.signature_sizes(validation, ax=ax)))
    if sizes is not None:
        parts.append(_figure("Choosing max_size", lambda ax: plot.max_size(sizes, ax=ax)))
    parts.append(
        f'<h5>Methods</h5><p style="white-space:pre-line">{escape(fit.methods(validation))}</p>'
    )
    _write(path, "gnet select", parts, settings | fit.settings)


def network_report(path: FilePath, network: Any, written: str, settings: dict[str, Any]) -> None:
    drawn, colour = min(settings.get("top", MOST_DRAWN), MOST_DRAWN), settings.get("colour")
    parts = [
        network.summary().html,
        f"<p>{escape(written)}</p>",
        _figure("The network", lambda ax: network.plot(ax, top=drawn, colour=colour), 7),
    ]
    if "inclusion" in network.nodes:
        parts.append(_figure("Hubs against predictive genes", lambda ax: plot.hubs(network, ax=ax)))
    _write(path, "gnet network", parts, settings | network.parameters)
