"""Where each count falls in its negative binomial distribution."""
import numpy as np

from libc.math cimport exp, isnan, log1p
from libc.stdint cimport uint64_t

from pyx_core.rng cimport Rng, stream, uniform

cdef enum:
    SUMMED_UP_TO = 100


def small_count_quantiles(const double[:, :] counts, const double[::1] mean,
                          const double[::1] dispersion, const double[::1] depth,
                          const uint64_t[::1] keys, const Py_ssize_t[::1] samples,
                          const unsigned char[::1] randomised):
    """A point within each count's step of the distribution function: random, or the middle.

    A count too large to sum up to gives minus (the count plus that fraction of a step).
    The random fraction depends on the gene's key and the sample's number alone.
    """
    cdef double[:, ::1] out = np.empty((counts.shape[0], counts.shape[1]))
    cdef double[::1] inverse = 1 / np.arange(1.0, SUMMED_UP_TO + 2)
    cdef Py_ssize_t i, j, k
    cdef double fraction, odds, ratio, size, mass, below
    cdef Rng rng
    with nogil:
        for j in range(counts.shape[0]):
            size = 1 / dispersion[j]
            for i in range(counts.shape[1]):
                rng = stream(keys[j], samples[i])
                fraction = uniform(&rng) if randomised[j] else 0.5
                if isnan(counts[j, i]) or counts[j, i] > SUMMED_UP_TO:
                    out[j, i] = -counts[j, i] - fraction
                    continue
                odds = mean[j] * depth[i] * dispersion[j]
                ratio = odds / (1 + odds)
                mass, below = exp(-size * log1p(odds)), 0
                for k in range(<Py_ssize_t>(counts[j, i] + 0.5)):
                    below += mass
                    mass *= (size + k) * ratio * inverse[k]
                out[j, i] = below + fraction * mass
    return np.asarray(out)
