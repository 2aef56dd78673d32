"""Convergence diagnostics for draws shaped chains x draws x quantities (Gelman et al. 2013)."""

import numpy as np

from gnet._types import Array


def _variances(draws: Array) -> tuple[Array, Array]:
    """Within the chains, and overall."""
    chains, length, _ = draws.shape
    within = draws.var(axis=1, ddof=1).mean(axis=0)
    between = draws.mean(axis=1).var(axis=0, ddof=1) if chains > 1 else 0
    return within, within * (length - 1) / length + between


def r_hat(draws: Array) -> Array:
    """Split R-hat; 1 for a quantity that never changes."""
    half = draws.shape[1] // 2
    if half < 2:
        return np.full(draws.shape[2], np.nan)
    within, overall = _variances(np.concatenate([draws[:, :half], draws[:, -half:]]))
    return np.where(overall > 1e-20, np.sqrt(overall / np.maximum(within, 1e-20)), 1.0)


def effective_sample_size(draws: Array) -> Array:
    """Sums autocorrelations in pairs while they stay positive (Geyer 1992)."""
    chains, length, count = draws.shape
    if length < 4:
        return np.full(count, float(chains * length))
    spectrum = np.fft.rfft(draws - draws.mean(axis=1, keepdims=True), 2 * length, axis=1)
    lagged = np.fft.irfft(np.abs(spectrum) ** 2, axis=1)[:, :length].mean(axis=0) / (length - 1)
    within, overall = _variances(draws)
    correlation = (1 - (within - lagged) / np.maximum(overall, 1e-20)) * (overall > 1e-20)
    pairs = correlation[: length // 2 * 2].reshape(-1, 2, count).sum(axis=1)
    time = 2 * (pairs * np.logical_and.accumulate(pairs > 0)).sum(axis=0) - 1
    return np.asarray(chains * length / np.maximum(time, 1))
