"""Sequencing depth, or an array's overall level, where it is left in the values."""

import numpy as np

from gnet._types import Array

# A draw that stands for the data's own noise does not follow the user's seed. This one is unlikely
# to be the seed of anyone's simulated data.
DRAW_SEED = 0x9E3779B97F4A
RISING = 0.8  # the share of the genes that rise with depth; no pathway moves so many one way
EVIDENT = 4.0  # standard errors
AT_FLOOR = 0.1  # of all values, in data whose zeros show the depth
SAMPLES_A_DEGREE = 100  # of the polynomial in depth, which is at most cubic


def _standard(rows: Array) -> Array:
    """With mean square 1, and without the constant ones."""
    rows = np.nan_to_num(rows - np.nanmean(rows, axis=1, keepdims=True))
    spread = np.sqrt((rows**2).mean(axis=1))
    return np.asarray(rows[spread > 1e-9] / spread[spread > 1e-9, None])


def _shared(rows: Array) -> float:
    """The variance of the standardised rows' sum, over what independent ones would give."""
    return float((rows.sum(axis=0) ** 2).mean() / max(len(rows), 1))


def _share_a_level(rows: Array) -> bool:
    return bool(_shared(rows) > (1 + EVIDENT * np.sqrt(2 / 9 / rows.shape[1])) ** 3)  # chi-squared


def rise_together(rows: Array) -> bool:
    """Whether nearly all genes rise and fall together, and not because they follow one of them."""
    rows = _standard(rows)
    with_others = rows @ rows.sum(axis=0) / rows.shape[1] - 1
    if not _share_a_level(rows) or (with_others > 0).mean() < RISING:
        return False
    hub = rows[with_others.argmax()]
    return _share_a_level(_standard(rows - np.outer(rows @ hub / len(hub), hub)))


def _drawn_factor(rows: Array) -> Array:
    """A draw from the posterior of the one factor on which the standardised rows all load.

    Removing its best estimate instead would leave the genes that made it negatively correlated.
    """
    score, variance = _standard(rows.sum(axis=0)[None])[0], 0.0
    for _ in range(4):  # steps of EM
        loading = (rows @ score / (score @ score + len(score) * variance)).clip(0, 0.995)
        weight = loading / (1 - loading**2)
        variance = 1 / (1 + weight @ loading)
        score = variance * weight @ rows
    noise = np.random.default_rng(DRAW_SEED).standard_normal(len(score))
    return np.asarray(score + np.sqrt(variance) * noise)


def depth_terms(rows: Array, counted_depth: Array | None) -> Array:
    """Samples x terms to adjust for, or none. `rows` are some of the genes, transformed.

    The residuals of counts need any only if their genes differ in how they follow the depth.
    """
    samples, level = rows.shape[1], None
    at_floor = rows == np.fmin.reduce(rows, axis=1, keepdims=True)
    if counted_depth is not None:
        rows, logs = _standard(rows), _standard(np.log(counted_depth)[None])
        if len(logs):
            squares = ((rows @ logs[0]) ** 2).mean() / samples
            level = logs[0] if squares > 1 + EVIDENT * np.sqrt(2 / len(rows)) else None
    elif at_floor.mean() > max(AT_FLOOR, 2 / samples):
        # Once values are normalised, depth shows mainly in which genes are detected.
        detected = np.where(at_floor.mean(axis=1, keepdims=True) > AT_FLOOR, ~at_floor, rows)
        rows = max(_standard(rows), _standard(detected), key=_shared)
        level = _drawn_factor(rows) if rise_together(rows) else None
    elif np.nanmean(rows < 0) < 0.25 and rise_together(rows):  # centred data have no level
        level = _drawn_factor(_standard(rows))
    if level is None:
        return np.empty((samples, 0))
    return np.asarray(level[:, None] ** np.arange(1, 2 + min(2, samples // SAMPLES_A_DEGREE)))
