"""A check for a skewed or heavy-tailed response.

Among thousands of genes, some peak in the same samples as the response's extreme values, and a
linear model takes that for strong evidence. The response's normal scores have no such values.
"""

from dataclasses import replace

import numpy as np

from gnet._types import Array
from gnet.errors import TransformWarning
from gnet.families.outcome import Outcome
from gnet.inputs.design import Design
from gnet.notes import Note

FAR_FROM_NORMAL = 12  # Jarque and Bera's statistic; normal data pass it about once in 200
DOUBTFUL = 0.05  # the empty model's probability, given the normal scores
NOTE = Note(
    "The response is far from normal, and without its extreme values no gene clearly predicts it. "
    "So the models were scored on its normal scores. If it is skewed, consider its logarithm.",
    TransformWarning,
)


def present(values: Array) -> bool:
    """`values` are centred. Light tails do no harm, and do not count."""
    n, squares = len(values), values * values
    variance = squares.sum() / n
    skew = squares @ values / n / variance**1.5
    excess = max(squares @ squares / n / variance**2 - 3, 0)
    return bool(n / 6 * (skew**2 + excess**2 / 4) > FAR_FROM_NORMAL)


def as_normal_scores(design: Design, outcome: Outcome) -> Outcome:
    """Of what the covariates leave. Ties are broken at random, or the scores would stay skewed."""
    from scipy.special import ndtri

    rest = design.columns.adjusted(outcome.values)[1].astype(np.float32)
    order = np.lexsort((np.random.default_rng(design.seed).random(len(rest)), rest))
    return replace(outcome, values=ndtri((np.argsort(order) + 0.5) / len(rest)))
