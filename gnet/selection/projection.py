"""Projects a fit's prediction onto a few genes (Piironen, Paasiniemi and Vehtari 2020)."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import whole
from gnet.inputs.containers import as_table
from gnet.inputs.design import Design
from gnet.inputs.table import Table
from gnet.inputs.transforms import DEPTH
from gnet.selection.averaging import Average
from gnet.selection.blend import Blend
from gnet.selection.coefficients import INTERCEPT
from gnet.selection.comparability import Spread
from gnet.selection.dense import inner_folds
from gnet.selection.signature import Signature, Terms
from gnet.selection.stacking import noise_unit, weigh

RIDGE = 1.0  # as in the models' prior
DEPTH_VARIANCE = 100.0  # of a log depth so uneven that a formula has to cancel it
EFFECT_SD = 0.5  # of a gene's slope, in units of the noise: 1 on the log odds, as in that prior


def log_spreads(design: Design) -> Array | None:
    """Each gene's, where depth was removed: a formula must then cancel it, by a ratio of genes."""
    places = design.transform.genes.get_indexer(design.names)
    if not np.ptp(design.depth[:, DEPTH]):
        return None
    spreads = design.encoding.scale[: len(places)]
    if design.transform.kind == "counts":
        mean, dispersion = design.transform.parameters[places].T
        spreads = np.sqrt(dispersion + 1 / mean)
    return np.where(places >= 0, spreads, np.inf)


def _forward(columns: Array, target: Array, pull: Array, count: int) -> tuple[Array, Array]:
    """The columns in the order that most lowers the target's ridge loss, and each step's slopes.

    The slopes' product with `pull` is penalised too.
    """
    cross, variance = columns @ target, (columns**2).sum(axis=1) + pull**2 + RIDGE
    chosen: list[int] = []
    left, (gram, axes) = cross.copy(), np.zeros((2, count, len(columns)))
    slopes = np.zeros((count, *cross.shape))
    for step in range(count):
        gains = (left**2).sum(axis=1) / np.maximum(variance, 1e-12)
        gains = gains if step else (cross**2).sum(axis=1)  # one gene can cancel no depth
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        gram[step] = columns @ columns[best] + pull * pull[best]
        gram[step, best] += RIDGE
        axes[step] = (gram[step] - axes[:, best] @ axes) / np.sqrt(variance[best])
        left -= np.outer(axes[step], left[best] / np.sqrt(variance[best]))
        variance -= axes[step] ** 2
        slopes[step, chosen] = np.linalg.solve(gram[: step + 1, chosen], cross[chosen])
    return np.array(chosen), slopes


def _terms(design: Design) -> tuple[Terms, Table]:
    """For all of the design's variables and covariates, and their values as they were given."""
    transform, adjustment = design.transform, design.adjustment
    data = design.decode(design.matrix, np.arange(len(design.samples)))
    measured = np.delete(design.names, list(design.discrete))
    data = data[[*measured, *design.names[list(design.discrete)]]]
    if adjustment is not None and design.covariates is not None:
        data = pd.concat([data, design.covariates.frame()[adjustment.required]], axis=1)
    table, places = as_table(data, max_levels=len(data)), transform.genes.get_indexer(measured)
    offsets = np.full(len(measured), np.nan)
    if transform.kind in ("log", "log_cpm", "counts") and not transform.log_base:
        own = transform.parameters[places, 0] if transform.kind == "log" else transform.unit
        offsets = np.where(places >= 0, own, np.nan)
    by_depth = log_spreads(design) is not None and (places >= 0).all() and len(measured) > 1
    return Terms(table.names, table.levels, offsets, bool(by_depth)), table


def project(average: Average, blend: Blend, sizes: list[int], positive: Any) -> list[Signature]:
    """A signature of each size. The smaller ones' genes are among the larger ones'."""
    design = average.design
    for size in sizes:
        whole("A signature's number of genes", size, 1, len(design.names))
    # A fitted sample's prediction has seen the answer, and its held-out one lacks some data.
    eta = (blend.fitted + blend.held_out) / 2
    columns, outcome, most = design.matrix[: len(design.names)], average.outcome, int(max(sizes))
    genes = eta - design.columns.fixed.T @ (design.columns.fixed @ eta) / len(eta)
    pull, (terms, table) = np.zeros(len(columns)), _terms(design)
    if terms.relative:  # choose among the logs that the formula will use
        logs = terms.measured(table.dense())
        logs -= np.median(logs - logs.mean(axis=1, keepdims=True), axis=0)
        places, columns = design.names.get_indexer(terms.names[: len(logs)]), columns.copy()
        columns[places] = design.columns.standardised(logs)
        pull[places] = np.sqrt(DEPTH_VARIANCE * len(eta)) / (logs.std(axis=1) + 1e-6)
    # Choosing few genes of many makes a formula too bold, by as much as inner folds show.
    folds = inner_folds(np.arange(len(eta)), outcome.balanced_by(), design.seed)
    held_out = np.repeat((eta - genes)[None], most, axis=0)
    for test in (folds == fold for fold in np.unique(folds)):
        slopes = _forward(columns[:, ~test], genes[~test], pull, most)[1]
        held_out[:, test] += columns[:, test].T @ slopes
    (order, steps), at = _forward(columns, genes, pull, most), outcome.likelihood_at()
    level, target, found = eta.mean(axis=0), blend.without_strata(eta, design), []
    offset = np.tile(level[:, None], len(eta))
    for size in map(int, sizes):
        variance = (EFFECT_SD * noise_unit(at, offset)) ** 2 / (
            (steps[size - 1] ** 2).sum() + 1e-12
        )
        part = (held_out[size - 1] - level).T
        scale, *shift = weigh(at, offset, part[None], np.zeros(1), np.full((1, 1), variance))
        calibrated = (
            level + np.multiply(shift, outcome.has_intercept) + min(scale, 1) * (target - level)
        )
        found.append(_signature(average, order[:size], calibrated, positive))
    return found


def _signature(average: Average, variables: Array, target: Array, positive: Any) -> Signature:
    design, outcome = average.design.take(variables), average.outcome
    terms, table = _terms(design)
    genes = terms.measured(table.dense())
    genes, others = terms.depth_free(genes, genes.mean(axis=1)), terms.others(table.dense())
    values = np.vstack([genes, *others.values()])
    means, deviations = values.mean(axis=1), values.std(axis=1, ddof=1) + 1e-12
    standard = (values - means[:, None]) / deviations[:, None]
    plain = np.linalg.lstsq(standard.T, target - target.mean(axis=0), rcond=None)[0]
    exact = (target - standard.T @ plain).var(axis=0).sum() / (target.var(axis=0).sum() + 1e-300)
    ridge = RIDGE * np.clip(len(target) * exact, 1e-6, 1)  # an exact formula needs no shrinking
    gram = standard @ standard.T + np.diag(
        np.where(np.arange(len(values)) < len(genes), ridge, 1e-6)
    )
    slopes = np.linalg.solve(gram, standard @ target)
    error = (target - standard.T @ slopes).var(axis=0).sum()
    slopes /= deviations[:, None]
    if terms.relative:  # the terms sum to 0, so this changes nothing, and the formula needs no mean
        slopes[: len(genes)] -= slopes[: len(genes)].mean(axis=0)
    names = pd.Index([INTERCEPT, *terms.names[: len(genes)], *others], name="term", dtype=object)
    coefficients = np.vstack([target.mean(axis=0) - means @ slopes, slopes])
    return Signature(
        tuple(design.names.tolist()),
        pd.DataFrame(coefficients, names, outcome.linear_names),
        float(1 - error / max(target.var(axis=0).sum(), 1e-300)),
        terms,
        means,
        deviations[: len(genes)],
        Spread.of(standard[: len(genes)]),
        replace(outcome.take(np.arange(0)), strata=None),
        positive,
        design.naming.of_genes(design.names),
    )
