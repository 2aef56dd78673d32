"""Ranks and normal scores that are free of the covariates.

Where two variables have long tails, a few samples decide their correlation, and no test of it can
be both true and powerful. So methods that assume normal noise get such variables' normal scores.
"""

from functools import partial

import numpy as np
import scipy

from gnet._types import Array
from gnet.columns.layout import variable_blocks
from gnet.columns.protocol import Columns, Samples
from gnet.inputs.depth import DRAW_SEED
from gnet.inputs.design import Design
from pyx_core import kendall

NOTABLE_TIES = 0.01  # the share of the pairs of samples
MOSTLY_TIED = 0.25  # as if half of the values were zero; scores would change little
FAR_FROM_NORMAL = 25  # Jarque and Bera's statistic; normal data pass it once in a thousand
WIDESPREAD = 0.1  # of the variables
LARGE_SAMPLE = 150  # past this, a departure that is significant may yet be harmless


def moments(rows: Array) -> Array:
    """The skewness and excess kurtosis of centred rows: rows x 2."""
    squares = rows * rows
    variance = np.maximum(squares.mean(axis=1), 1e-300)
    skew = np.einsum("ij,ij->i", squares, rows) / rows.shape[1] / variance**1.5
    fourth = np.einsum("ij,ij->i", squares, squares) / rows.shape[1]
    return np.column_stack([skew, fourth / variance / variance - 3])


def departure(shape: Array, samples: int) -> Array:
    """Jarque and Bera's statistic from `moments`. Light tails do no harm, and do not count."""
    return np.asarray(samples / 6 * (shape[:, 0] ** 2 + np.maximum(shape[:, 1], 0) ** 2 / 4))


def tied_share(ties: Array, samples: int) -> Array:
    return np.asarray(ties[:, 0] / (samples * (samples - 1)))


def normal_scores(ranks: Array) -> Array:
    return np.asarray(scipy.special.ndtri(ranks / (ranks.shape[1] + 1)))


def adjusted_ranks(design: Design, variables: Array) -> tuple[Array, Array]:
    """The variables' mid-ranks, and the share of each one's pairs of samples that are tied.

    Residuals of tied values differ only by the covariates, so their ranks would agree in every
    gene. A variable with ties is therefore ranked as measured, and any other one as adjusted.
    """
    rows, encoding = design.columns.rows(variables), design.encoding.take(variables)
    measured = encoding.unadjusted(rows, design.basis) / encoding.scale[:, None]
    _, ranks, ties = kendall.ranks(measured.round(8))
    tied = tied_share(ties, rows.shape[1])
    if design.basis.shape[1] and (untied := tied <= NOTABLE_TIES).any():
        ranks[untied] = kendall.ranks(rows[untied].round(8))[1]
    return ranks, tied


def _substitute(row_of: Array, rows: Array, block: Array, which: Array, samples: Samples) -> Array:
    block, chosen = block.copy(), row_of[which] >= 0
    block[chosen] = rows[:, samples][row_of[which][chosen]]
    return block


def normalised(design: Design) -> Columns:
    """The columns, with normal scores in place of each variable that is far from normal."""
    columns, samples = design.columns, len(design.samples)
    if design.transform.kind in ("counts", "normal_scores"):
        return columns
    far = departure(columns.each_row(moments), min(samples, LARGE_SAMPLE)) > FAR_FROM_NORMAL
    far[list(design.discrete)] = False
    if far.sum() > max(2, WIDESPREAD * len(far)):  # then the others only look normal by chance
        far = ~np.isin(np.arange(len(far)), list(design.discrete))
    chosen, scores = [], []
    for block in variable_blocks(int(far.sum()), samples):
        variables = np.flatnonzero(far)[block]
        ranks, tied = adjusted_ranks(design, variables)
        chosen += variables[tied < MOSTLY_TIED].tolist()
        scores.append(columns.standardised(normal_scores(ranks[tied < MOSTLY_TIED])))
    if not chosen:
        return columns
    row_of = np.full(columns.count, -1)
    row_of[chosen] = np.arange(len(chosen))
    return columns.transformed(partial(_substitute, row_of, np.vstack(scores)))


def normal_response(rest: Array) -> Array:
    """A response's normal scores. Ties are broken at random, or the scores would stay skewed."""
    order = np.lexsort(
        (np.random.default_rng(DRAW_SEED).random(len(rest)), rest.astype(np.float32))
    )
    return normal_scores(np.argsort(order)[None] + 1.0)[0]  # type: ignore[no-any-return]
