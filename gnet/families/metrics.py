"""How well predictions match the outcome. `weights` is resamples x samples; each gives a value."""

import numpy as np

from gnet._types import Array
from gnet.columns.layout import variable_blocks
from gnet.running.batches import span


def _ratio(part: Array, whole: Array) -> Array:
    return np.asarray(part / np.where(whole > 0, whole, np.nan))


def share(values: Array, weights: Array, among: Array | None = None) -> Array:
    """A weighted mean; NaN if there are no such samples."""
    among = np.ones(len(values)) if among is None else among
    return _ratio(weights @ (values * among * 1.0), weights @ among)


def auc(truth: Array, score: Array, weights: Array) -> Array:
    """The chance that a positive outscores a negative; ties count half. NaN for one class."""
    order = np.flatnonzero(~truth)[np.argsort(score[~truth])]
    below = np.pad(weights[:, order].cumsum(axis=1), ((0, 0), (1, 0)))
    low, high = (score[order].searchsorted(score[truth], side) for side in ("left", "right"))
    beaten = (weights[:, truth] * (below[:, low] + below[:, high])).sum(axis=1) / 2
    return _ratio(beaten, weights[:, truth].sum(axis=1) * below[:, -1])


def concordance(
    time: Array, event: Array, risk: Array, strata: Array | None, weights: Array
) -> Array:
    """Harrell's C, over the pairs within a stratum."""
    events = np.flatnonzero(event)
    agreeing, comparable = np.zeros((2, len(weights)))
    for block in variable_blocks(len(events), len(time)):
        own = events[span(block), None]
        later = (time > time[own]) | ((time == time[own]) & (event == 0))
        if strata is not None:
            later &= strata == strata[own]
        lower = later * (1 + np.sign(risk[own] - risk)) / 2
        agreeing += (weights[:, own[:, 0]] * (weights @ lower.T)).sum(axis=1)
        comparable += (weights[:, own[:, 0]] * (weights @ later.T)).sum(axis=1)
    return _ratio(agreeing, comparable)


def mean_defined(values: list[Array]) -> Array:
    return _ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))
