"""Builds the kernel that scores a response's models."""

import numpy as np

from gnet import products
from gnet._types import Array
from gnet.errors import InputError
from gnet.inputs.design import Design
from gnet.inputs.outcome import Outcome
from pyx_core import families, simd
from pyx_core.laplace import LaplaceScorer, tiles
from pyx_core.linear import LinearScorer
from pyx_core.scorer import Scorer
from pyx_core.stop import Stop

ROW_CACHE_BYTES = 2**26
MAX_COEFFICIENTS = 4000


def fixed_columns(basis: Array) -> Array:
    """The intercept and the covariates, a row each."""
    return np.vstack([np.ones(len(basis)), basis.T])


def standardised_response(design: Design, outcome: Outcome) -> tuple[Array, float, Array]:
    """The covariates' intercept and slopes, the scale of the rest, and the rest over that scale."""
    fixed, rest = design.adjusted(outcome.values)
    scale = float(np.linalg.norm(rest) / np.sqrt(design.effective_samples - 1))
    if scale <= 1e-7 * outcome.values.std():
        raise InputError(
            f"The covariates explain the response '{outcome.name}' entirely, so no gene can add "
            "anything. Leave out the covariate that repeats it."
        )
    return fixed, scale, rest / scale


def linear_scorer(
    design: Design, outcome: Outcome, max_size: int, stop: Stop, extra: Array | None = None
) -> LinearScorer:
    variables, samples = design.columns.shape
    wide = variables > max(1024, 4 * samples)  # reading the data is then most of the work
    gram = products.on_demand(design, rough_rows=wide)
    extra = design.encoding.extra if extra is None else extra
    spare_rows = min(256, ROW_CACHE_BYTES // (8 * gram.width))
    scorer = LinearScorer(gram, extra, max_size, stop, spare_rows)
    cross = design.matrix @ standardised_response(design, outcome)[2]
    scorer.respond(cross, design.effective_samples)
    return scorer


def laplace_scorer(
    design: Design,
    outcome: Outcome,
    max_size: int,
    stop: Stop,
    extra: Array | None = None,
    screening: Array | None = None,
    left_out: Array | None = None,
) -> LaplaceScorer:
    used = outcome.values >= 0
    if left_out is not None:
        used[left_out] = False
    codes = np.maximum(outcome.values, 0)
    family: families.Family
    if outcome.family == "cox":
        assert outcome.event is not None
        family = families.Cox(outcome.values, outcome.event)
    elif outcome.family == "logistic":
        family = families.Logistic(codes, used)
    else:
        family = families.Multinomial(codes, used, len(outcome.levels))
    extra = design.encoding.extra if extra is None else extra
    fixed = simd.pad(fixed_columns(design.basis))
    columns = len(fixed) + max_size + np.sort(np.diff(extra))[-max_size:].sum()
    if columns * family.classes > MAX_COEFFICIENTS:
        raise InputError(
            f"A model of '{outcome.name}' could have {columns * family.classes:,} coefficients, "
            f"and the limit is {MAX_COEFFICIENTS:,}. Lower max_size, or merge rare classes."
        )
    screening = tiles(design.columns, len(codes)) if screening is None else screening
    return LaplaceScorer(family, design.columns, screening, fixed, extra, max_size, stop)


def scorer_for(
    design: Design, outcome: Outcome, max_size: int, stop: Stop, extra: Array | None = None
) -> Scorer:
    build = linear_scorer if outcome.family == "linear" else laplace_scorer
    return build(design, outcome, max_size, stop, extra)
