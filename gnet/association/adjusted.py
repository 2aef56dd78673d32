"""Ranks that are free of the covariates.

Residuals of tied values differ only by the covariates, so their ranks would agree in every gene.
A variable with ties is therefore ranked before it is adjusted, and any other one after.
"""

import numpy as np

from gnet._types import Array
from gnet.errors import InterpretationWarning
from gnet.inputs.design import Design
from gnet.notes import Note
from pyx_core import kendall

NOTABLE_TIES = 0.01  # the share of the pairs of samples
NO_KENDALL = Note(
    "Kendall's tau cannot be adjusted for covariates where values are tied, so the measure is "
    "Spearman's partial correlation.",
    InterpretationWarning,
)


def tied_share(ties: Array, samples: int) -> Array:
    return np.asarray(ties[:, 0] / (samples * (samples - 1)))


def for_measure(design: Design, method: str) -> tuple[Array, str, str]:
    """The rows to measure, the measure to compute on them, and the name of the result."""
    values, basis, encoding = design.matrix, design.basis, design.encoding
    if method == "pearson" or not basis.shape[1]:
        return values, method, method
    measured = encoding.unadjusted(values, basis) / encoding.scale[:, None]
    _, ranks, ties = kendall.ranks(measured.round(8))
    tied = tied_share(ties, len(basis)) > NOTABLE_TIES
    if not tied.any():
        return values, method, method
    ranks[~tied] = kendall.ranks(values[~tied])[1]
    return design.columns.standardised(ranks), "pearson", "spearman"
