"""Weighs the parts of a prediction by how they do on samples that they have not seen."""

import numpy as np

from gnet._types import Array
from gnet.families.outcome import Likelihood

SCALE_SD = 0.2  # of the common scale round 1, if each part is calibrated already
SHARE_SD = 0.25  # of the dense part's share round a half, and of the covariates' own scale
WIDE_SD = 5.0  # of a linear predictor, in units of the noise
STEP_LENGTHS = np.append(0, 0.5 ** np.arange(8))


def left_out_weights(at: Likelihood, eta: Array, units: Array) -> Array:
    """Draws x samples: weights that take a sample's unit out of the posterior.

    A unit's log likelihood is its gradient, integrated from the mean draw by the trapezoid rule.
    """
    mean = eta.mean(axis=0, keepdims=True)
    gradients = at(np.concatenate([mean, eta]))[1]
    own = np.einsum("dcn,dcn->dn", eta - mean, gradients[1:] + gradients[0]) / 2
    if units.max() + 1 < len(units):
        own = np.array([np.bincount(units, row) for row in own])[:, units]
    weights = np.exp(own.min(axis=0) - own)
    return np.asarray(weights / weights.sum(axis=0))


def noise_unit(at: Likelihood, offset: Array) -> float:
    """The linear predictor's natural scale: a number's standard deviation, or 2 for log odds."""
    return float(1 / (at(offset[None])[1].std() or 1))


def weigh(at: Likelihood, offset: Array, parts: Array, mean: Array, covariance: Array) -> Array:
    """The parts' weights, at least 0, then the classes' intercepts: by Newton's method."""
    count, classes, samples = parts.shape
    terms = np.concatenate([parts, np.eye(classes)[..., None].repeat(samples, axis=2)])
    terms = terms.reshape(len(terms), -1)
    unit = noise_unit(at, offset)
    terms[count:] *= unit
    precision = np.eye(len(terms)) / WIDE_SD**2
    precision[:count, :count] = np.linalg.inv(covariance)
    mean = np.append(mean, np.zeros(classes))
    bounded, nudges = np.arange(len(terms)) < count, 1e-5 * np.eye(len(terms) + 1)[:, 1:]

    def posterior(points: Array) -> tuple[Array, Array]:
        values, gradients = at(offset + (points @ terms).reshape(-1, classes, samples))
        pull = (points - mean) @ precision
        slopes = gradients.reshape(len(points), -1) @ terms.T - pull
        return values - (pull * (points - mean)).sum(axis=1) / 2, slopes

    point = mean
    for _ in range(50):
        slopes = posterior(point + nudges)[1]
        free = ~bounded | (point > 0) | (slopes[0] > 0)
        step = np.zeros(len(point))
        curvature = (slopes[0] - slopes[1:])[free][:, free] / 1e-5
        step[free] = np.linalg.solve(curvature, slopes[0, free])
        trials = point + STEP_LENGTHS[:, None] * step
        trials[:, bounded] = trials[:, bounded].clip(0)
        values = posterior(trials)[0]
        point = trials[values.argmax()]
        if values.max() - values[0] < 1e-3:
            break
    return np.append(point[:count], point[count:] * unit)


def stack(at: Likelihood, offset: Array, parts: Array, probability: float) -> tuple[Array, Array]:
    """The weights of (covariates, sparse, dense), and what to add to each class's intercept.

    Parts are classes x samples. The dense one has a say as far as its `probability` goes.
    """
    centres = parts.mean(axis=2)
    parts = parts - centres[..., None]
    # The dense part comes on no scale, so it is first calibrated without the sparse one.
    unit = noise_unit(at, offset) / max(parts[2].std(), 1e-3)
    alone = np.array([parts[0], parts[2] * unit])
    unit *= weigh(at, offset, alone, np.array([1.0, 0]), np.diag([SHARE_SD, WIDE_SD]) ** 2)[1]
    parts[2] *= unit
    mean, trade = np.array([1, 1 - probability / 2, probability / 2]), np.array([0, -1, 1])
    covariance = np.outer(mean, mean) * SCALE_SD**2 + np.diag([SHARE_SD**2, 1e-6, 1e-6])
    covariance += np.outer(trade, trade) * (SHARE_SD * probability) ** 2
    found = weigh(at, offset, parts, mean, covariance)
    weights = found[:3] * [1, 1, unit]
    return weights, found[3:] - weights @ centres
