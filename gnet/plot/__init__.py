"""Figures. Each function draws on `ax`, or on a new figure, and returns the axes."""

from gnet.errors import optional

optional("matplotlib", "plot")

from gnet.plot.networks import hubs, network, precision_recall  # noqa: E402
from gnet.plot.samples import gibbs_trace, liquid_pair  # noqa: E402
from gnet.plot.selection import (  # noqa: E402
    convergence,
    inclusion,
    max_size,
    model_map,
    predictions,
)
from gnet.plot.validation import calibration, kaplan_meier, roc, signature_sizes  # noqa: E402

__all__ = [
    "calibration",
    "convergence",
    "gibbs_trace",
    "hubs",
    "inclusion",
    "kaplan_meier",
    "liquid_pair",
    "max_size",
    "model_map",
    "network",
    "precision_recall",
    "predictions",
    "roc",
    "signature_sizes",
]
