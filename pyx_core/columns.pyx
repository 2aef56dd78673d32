"""One pass over each variable of a matrix, whatever its memory layout."""
import numpy as np

from libc.math cimport INFINITY, fabs, isnan, sqrt

from pyx_core.simd cimport SAMPLE_PAD, loops

from pyx_core.simd import pad, padded, zeros

STATISTICS = ("missing", "low", "high", "two_valued", "whole", "mean", "spread", "skew",
              "pattern", "projection")

cdef enum:
    PATTERN_BITS = 48


cdef inline bint is_whole(double value) noexcept nogil:
    return fabs(value) < 1e15 and <long long>value == value


def describe(const double[:, :] values, probe):
    """The STATISTICS of each row, ignoring NaN. `spread` is the root of the sum of squares.

    `pattern` says where the row rises, and `projection` is its correlation with `probe`.
    Both see the values in single precision, so a float32 copy gives the same.
    """
    cdef Py_ssize_t i, j, n = values.shape[1], length = padded(n, SAMPLE_PAD)
    cdef Py_ssize_t stride = max(1, (n - 1) // PATTERN_BITS)
    cdef double[:, ::1] out = np.empty((len(STATISTICS), values.shape[0]))
    cdef double[::1] x = zeros(length)
    cdef const double[::1] used = pad(np.ones(n)), direction = pad(probe)
    cdef double[5] found
    cdef double low, high, total, value
    cdef long long pattern
    cdef int missing
    with nogil:
        for j in range(values.shape[0]):
            low, high, total, missing, pattern = INFINITY, -INFINITY, 0, 0, 0
            for i in range(n):
                x[i] = value = values[j, i]
                low = value if value < low else low
                high = value if value > high else high
                total += value
            i = 0
            while i < n and (x[i] == low or x[i] == high or isnan(x[i])):
                i += 1
            out[3, j] = i == n
            i = 0
            while i < n and (is_whole(x[i]) or isnan(x[i])):
                i += 1
            out[4, j] = i == n
            if isnan(total):
                total = 0
                for i in range(n):
                    missing += isnan(x[i])
                    total += 0 if isnan(x[i]) else x[i]
                for i in range(n):
                    x[i] = total / max(n - missing, 1) if isnan(x[i]) else x[i]
            for i in range(min(PATTERN_BITS, n - 1)):
                pattern = 2 * pattern + (<float>x[i * stride] < <float>x[i * stride + 1])
            loops.moments(&x[0], length, &used[0], &direction[0], found)
            out[0, j], out[1, j], out[2, j], out[5, j] = missing, low, high, found[0]
            out[6, j], out[8, j] = sqrt(found[1]), pattern
            out[7, j] = sqrt(n) * found[2] / max(found[1] * out[6, j], 1e-300)
            out[9, j] = found[3] / sqrt(max(found[4], 1e-300))
    return np.asarray(out)


def standardise(const double[:, :] values, const Py_ssize_t[::1] rows, const double[::1] centre,
                const double[::1] scale, double[:, ::1] out):
    """out[j] = (values[rows[j]] - centre[j]) / scale[j], and 0 where a value is missing."""
    cdef Py_ssize_t i, j, row
    cdef Py_ssize_t[::1] place = np.full(values.shape[0], -1, np.intp)
    cdef double factor, mean, value
    cdef double* target
    with nogil:
        for j in range(rows.shape[0]):
            place[rows[j]] = j
        for row in range(values.shape[0]):  # in memory order
            j = place[row]
            if j >= 0:
                factor, mean, target = 1 / scale[j], centre[j], &out[j, 0]
                for i in range(values.shape[1]):
                    value = (values[row, i] - mean) * factor
                    target[i] = 0 if isnan(value) else value
