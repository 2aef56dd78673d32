"""The dense part of a prediction: partial least squares over all genes.

Genes are weighted by powers of their marginal R², learned within each inner fold. Every power and
number of components is a candidate, and the candidates are averaged by how well they predict.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gnet._types import Array
from gnet.columns.protocol import DenseColumns
from gnet.running.batches import in_parts, ranges, span
from pyx_core.stop import Stop

FOLDS = 5
POWERS = (0, 1, 4, 16)  # from all genes alike to the few strongest
COMPONENTS = (1, 2, 4, 8, 16)
NEGLIGIBLE = 0.25  # of the mean weight; the many genes below it carry a few percent in all
LEAST_GAIN = 0.002  # of the error out of fold, for which more components are tried
KERNEL_SAMPLES = 300  # for each class; with more, products with the data are quicker
CACHED_VALUES = 2**21  # of the data, multiplied there and back at a time
PRIOR_ODDS = 0.25  # of any signal, as in the prior on models


@dataclass(frozen=True)
class Dense:
    folds: Array  # each sample's
    slopes: Array  # columns x (folds, then all samples) x classes
    held_out: Array  # classes x samples
    probability: float  # that the genes predict at all


def inner_folds(units: Array, kinds: Array, seed: int) -> Array:
    """Whole units are dealt in turn, one kind after another."""
    first = np.unique(units, return_index=True)[1]
    dealt = np.lexsort((np.random.default_rng(seed).random(len(first)), kinds[first]))
    return np.asarray(np.argsort(dealt)[units] % FOLDS)


def _gene_weights(X: Array, residuals: Array, prior: Array) -> Array:
    """Powers x folds x columns, each with sum 1."""
    folds, classes, samples = residuals.shape
    unit = residuals / (np.linalg.norm(residuals, axis=2, keepdims=True) + 1e-30)
    products = unit.reshape(-1, samples).astype(np.float32) @ X.T
    strength = (products**2).reshape(folds, classes, -1).sum(axis=1) * (prior > 0)
    strength /= strength.max(axis=1, keepdims=True) + 1e-30
    weights = np.empty((len(POWERS), *strength.shape), np.float32)
    for own, power in zip(weights, POWERS, strict=True):
        # The floor keeps clear of denormal numbers, which are slow.
        own[:] = np.maximum(strength, 1e-12 ** (1 / max(power, 1))) ** power * prior
    weights /= weights.sum(axis=2, keepdims=True)
    return np.asarray(weights * (weights > NEGLIGIBLE * prior / prior.sum()))


def _to_slopes(X: Array, weights: Array, duals: Array) -> Array:
    """From powers x folds x classes x samples, to the same by columns."""
    products = duals.reshape(-1, X.shape[1]).astype(np.float32, copy=False) @ X.T
    products = products.reshape(*duals.shape[:3], -1)
    products *= weights[:, :, None]
    return products


def _kernels(X: Array, weights: Array, classes: int) -> Callable[[Array], Array]:
    """Multiplies by each power's and fold's similarities of the samples."""
    samples = X.shape[1]
    if samples > min(KERNEL_SAMPLES * classes, len(X)):
        blocks = [span(block) for block in ranges(len(X), max(64, CACHED_VALUES // samples))]

        def multiply(duals: Array) -> Array:
            single = duals.astype(np.float32)

            def part(block: slice) -> Array:
                slopes = _to_slopes(X[block], weights[..., block], single)
                return np.asarray(slopes.reshape(-1, slopes.shape[-1]) @ X[block])

            return np.reshape(sum(in_parts(part, blocks)), duals.shape).astype(float)

        return multiply

    def kernel(own: Array) -> Array:
        kept = np.flatnonzero(own)
        rows = X[kept]
        rows *= np.sqrt(own[kept, None])
        return np.asarray(rows.T @ rows, float)

    # The first power weighs the genes alike in every fold.
    found = in_parts(kernel, [weights[0, 0], *weights[1:].reshape(-1, len(X))])
    kernels = np.reshape(found[:1] * FOLDS + found, (*weights.shape[:2], samples, samples))
    return lambda duals: duals @ kernels


def _inner(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("pfcn,pfcn->pf", a, b)[..., None, None])


def fit_dense(
    columns: DenseColumns,
    residual: Array,
    units: Array,
    kinds: Array,
    prior: Array,
    seed: int,
    stop: Stop,
) -> Dense:
    """`residual` is classes x samples. Folds keep `units` whole, and `prior` weighs columns."""
    X, fixed, folds = (
        columns.matrix.astype(np.float32),
        columns.fixed,
        inner_folds(units, kinds, seed),
    )
    classes, samples = residual.shape
    training = (folds != np.arange(FOLDS + 1)[:, None])[:, None]
    seen = fixed * training
    solver = seen.swapaxes(1, 2) @ np.linalg.pinv(seen @ fixed.T, 1e-9, hermitian=True)

    def adjusted(rows: Array) -> Array:
        """Less the covariates' part, as each fold's training samples have it."""
        return np.asarray(rows - rows @ solver @ fixed)

    def held_out(rows: Array) -> Array:
        return np.asarray((rows * ~training).sum(axis=-3))

    target = adjusted(residual / (residual.std() or 1))
    weights = _gene_weights(X, target * training, (prior / prior.max()).astype(np.float32))
    multiply, observed = _kernels(X, weights, classes), held_out(target)
    rest = np.repeat((target * training)[None], len(POWERS), axis=0)
    dual, fitted, direction, image = np.zeros((4, *rest.shape))
    duals, predictions, explained, previous = [], [], [np.zeros(len(POWERS))], np.ones(1)
    for step in range(1, COMPONENTS[-1] + 1):  # conjugate gradients, in the space of the samples
        gradient = adjusted(multiply(rest))
        size = _inner(gradient, rest)
        size *= size > 1e-10 * samples  # rounding is all that is left
        direction, image = rest + size / previous * direction, gradient + size / previous * image
        length, previous = size / (_inner(image, image * training) + 1e-30), size + 1e-30
        dual, fitted = dual + length * direction, fitted + length * image
        rest -= length * image * training
        if step in COMPONENTS:
            predicted = held_out(fitted)
            agreement = (predicted * observed).sum(axis=(1, 2)).clip(0)
            scale = agreement / ((predicted**2).sum(axis=(1, 2)) + 1e-9)
            duals.append(dual * scale[:, None, None, None])
            predictions.append(predicted * scale[:, None, None])
            explained.append(agreement * scale / ((observed**2).sum() + 1e-9))
            gain = (explained[-1] - explained[-2]) / (1 + 1e-9 - explained[-1])
            if stop.raised or (step > 2 and gain.max() < LEAST_GAIN):
                break
    # Each pair of samples meets twice in cross-validation, which doubles its log likelihood ratio.
    free = (columns.effective_samples - 1) * max(classes - 1, 1)
    evidence = -free / 4 * np.log1p(-np.minimum(explained[1:], 1 - 1e-12))
    total = np.logaddexp.reduce(evidence, axis=None)
    shares = np.exp(evidence - total)
    slopes = _to_slopes(X, weights, np.einsum("sp,spfcn->pfcn", shares, duals)).sum(axis=0)
    log_odds = total + np.log(PRIOR_ODDS / evidence.size)
    return Dense(
        folds,
        slopes.transpose(2, 0, 1),
        np.tensordot(shares, predictions),
        float(0.5 + 0.5 * np.tanh(log_odds / 2)),
    )
