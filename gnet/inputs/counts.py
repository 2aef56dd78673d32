"""Raw counts: sequencing depth, dispersion and negative binomial quantile residuals."""

from typing import Any

import numpy as np
import scipy

from gnet._types import Array
from gnet.inputs.depth import DRAW_SEED
from pyx_core.counts import small_count_quantiles

MIN_DISPERSION, MAX_DISPERSION = 1e-4, 50.0
TAIL = 1e-5  # residuals stop at this quantile, so that one wild count cannot make an edge


def _filled(counts: Any) -> tuple[Any, Array | None]:
    """Counts with zero for a missing value, and where values are present if any is missing."""
    stored = counts if isinstance(counts, np.ndarray) else counts.data
    if not np.isnan(stored).any():
        return counts, None
    dense = counts if isinstance(counts, np.ndarray) else counts.toarray()
    return np.nan_to_num(dense), ~np.isnan(dense)


def _weights(mean: Array, dispersion: Array) -> Array:
    return np.asarray(1 / (1 + np.maximum(dispersion, np.median(dispersion) / 2) * mean))


def drawn_depths(counts: Any, mean: Array, dispersion: Array) -> Array:
    """A draw from each depth's posterior, under a gamma prior fitted to all the samples.

    The estimate itself shares the genes' noise, so in a small panel their residuals would be
    negatively correlated. Given a posterior draw they are independent, as given the true depth.
    """
    estimate, weighted = depths(counts, mean, dispersion), _weights(mean, dispersion) * mean
    # The estimate's variance is depth * (shot + depth * biological).
    shot, biological = np.array([1 / mean, dispersion]) @ weighted**2 / weighted.sum() ** 2
    level = estimate.mean()
    variance = ((estimate**2).mean() - shot * level) / (1 + biological) - level**2
    prior, evidence = level / max(variance, 1e-9), 1 / (shot + estimate * biological)
    shape = prior * level + evidence * estimate
    # By inversion, so that a sample's draw moves smoothly with its counts.
    quantiles = np.random.default_rng(DRAW_SEED).random(len(estimate))
    drawn = scipy.special.gammaincinv(shape, quantiles) / (prior + evidence)
    return np.asarray(np.maximum(drawn, 1e-4 * level))


def depths(counts: Any, mean: Array, dispersion: Array) -> Array:
    """Each sample's depth: its counts over their means, weighted by precision.

    A gene's weight is at most 1 / dispersion, so abundant genes do not dominate.
    """
    counts, present = _filled(counts)
    weight = _weights(mean, dispersion)
    expected = weight @ mean if present is None else (weight * mean) @ present
    depth: Array = np.maximum(weight @ counts, 1e-3) / np.maximum(expected, 1e-3)
    return depth


def fit_counts(counts: Any) -> tuple[Array, Array]:
    """Each gene's mean at unit depth, and its dispersion, by moments. `counts` may be sparse."""
    filled, present = _filled(counts)
    samples = counts.shape[1]
    totals, squares = filled @ np.ones(samples), filled * filled
    mean, dispersion = np.maximum(totals, 0.5) / samples, np.full(len(totals), 0.2)
    for _ in range(4):
        depth = drawn_depths(counts, mean, dispersion)
        depth /= depth.mean()
        exposure = depth.sum() if present is None else present @ depth
        mean = np.maximum(totals, 0.5) / exposure
        # The sum of (x - mean depth)^2 / depth has expectation n mean + dispersion mean^2 exposure.
        scatter = squares @ (1 / depth) - mean * totals
        dispersion = (scatter * samples / (samples - 1) - samples * mean) / (mean**2 * exposure)
        dispersion = dispersion.clip(MIN_DISPERSION, MAX_DISPERSION)
    return mean, dispersion


def quantile_residuals(
    counts: Array,
    mean: Array,
    dispersion: Array,
    depth: Array,
    keys: Array,
    samples: Array,
    randomised: Array,
) -> Array:
    """Standard normal whatever the depth. Genes not `randomised` take each step's middle."""
    u = small_count_quantiles(counts, mean, dispersion, depth, keys, samples, randomised.view("u1"))
    genes, large = np.nonzero(u < 0)
    odds = mean[genes] * depth[large] * dispersion[genes]
    u[genes, large] = scipy.special.betainc(1 / dispersion[genes], -u[genes, large], 1 / (1 + odds))
    residuals: Array = scipy.special.ndtri(u.clip(TAIL, 1 - TAIL, out=u), out=u)
    return residuals


def counts_at(quantiles: Array, mean: Array, dispersion: Array, depth: Array) -> Array:
    from scipy.stats import nbinom

    odds = (mean * dispersion)[:, None] * depth
    return np.asarray(
        nbinom.ppf(quantiles.clip(TAIL, 1 - TAIL), 1 / dispersion[:, None], 1 / (1 + odds))
    )
