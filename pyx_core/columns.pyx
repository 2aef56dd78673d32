"""One pass over each variable of a matrix, whatever its memory layout."""
import numpy as np

from libc.math cimport fabs, isnan, sqrt
from libc.string cimport memcpy

from pyx_core.simd cimport GROUP, loops

from pyx_core.simd import empty, padded

STATISTICS = ("missing", "low", "high", "two_valued", "whole", "mean", "spread", "skew",
              "pattern", "projection")

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void*) noexcept nogil

cdef enum:
    PATTERN_BITS = 48


cdef inline bint is_whole(double value) noexcept nogil:
    return fabs(value) < 1e15 and <long long>value == value


cdef void gather(const double[:, :] values, Py_ssize_t first, double* x) noexcept nogil:
    """GROUP rows side by side. Past the end, the last row is repeated."""
    cdef Py_ssize_t i, g, row
    if values.strides[0] == sizeof(double) and first + GROUP <= values.shape[0]:
        for i in range(values.shape[1]):
            prefetch(&values[first, i] + GROUP)
            prefetch(&values[first, i] + 2 * GROUP - 1)
            memcpy(x + i * GROUP, &values[first, i], GROUP * sizeof(double))
        return
    for g in range(GROUP):
        row = min(first + g, values.shape[0] - 1)
        for i in range(values.shape[1]):
            x[i * GROUP + g] = values[row, i]


cdef bint all_among(const double* x, Py_ssize_t n, double low, double high) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        if low < x[i * GROUP] < high:
            return False
    return True


cdef bint all_whole(const double* x, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        if not (is_whole(x[i * GROUP]) or isnan(x[i * GROUP])):
            return False
    return True


cdef Py_ssize_t fill_gaps(double* x, Py_ssize_t n, double* mean) noexcept nogil:
    """With the mean of the other values. Returns how many there were."""
    cdef Py_ssize_t i, missing = 0
    cdef double total = 0
    for i in range(n):
        missing += isnan(x[i * GROUP])
        total += 0 if isnan(x[i * GROUP]) else x[i * GROUP]
    mean[0] = total / max(n - missing, 1)
    for i in range(n):
        if isnan(x[i * GROUP]):
            x[i * GROUP] = mean[0]
    return missing


def describe(const double[:, :] values, const double[::1] probe):
    """The STATISTICS of each row, ignoring NaN. `spread` is the root of the sum of squares.

    `pattern` says where the row rises, and `projection` is its correlation with `probe`.
    Both see the values in single precision, so a float32 copy gives the same.
    """
    cdef Py_ssize_t j, g, first = 0, n = values.shape[1]
    cdef double[:, ::1] out = np.zeros((len(STATISTICS), padded(values.shape[0], GROUP)))
    cdef double[::1] x = empty(n * GROUP)
    cdef double[5][GROUP] sums
    with nogil:
        while first < values.shape[0]:
            gather(values, first, &x[0])
            loops.extremes(&x[0], n, &out[1, first], &out[2, first], &out[5, first])
            for g in range(GROUP):
                j = first + g
                out[3, j] = all_among(&x[g], n, out[1, j], out[2, j])
                out[4, j] = all_whole(&x[g], n)
                out[5, j] /= n
                if isnan(out[5, j]):
                    out[0, j] = fill_gaps(&x[g], n, &out[5, j])
            loops.rises(&x[0], min(PATTERN_BITS, n - 1), max(1, (n - 1) // PATTERN_BITS),
                        &out[8, first])
            loops.moments(&x[0], n, &out[5, first], &probe[0], &sums[0][0])
            for g in range(GROUP):
                j = first + g
                out[6, j] = sqrt(sums[0][g])
                out[7, j] = sqrt(n) * sums[1][g] / max(sums[0][g] * out[6, j], 1e-300)
                out[9, j] = sums[2][g] / sqrt(max(sums[4][g] - sums[3][g] * sums[3][g] / n, 1e-300))
            first += GROUP
    return np.asarray(out)[:, :values.shape[0]]


def standardise(const double[:, :] values, const Py_ssize_t[::1] rows, const double[::1] centre,
                const double[::1] scale, double[:, ::1] out, Py_ssize_t first, Py_ssize_t last):
    """out[j] = (values[rows[j]] - centre[j]) / scale[j], and 0 where a value is missing.

    Only for the rows of `values` from `first` up to `last`.
    """
    cdef Py_ssize_t i, j, row
    cdef Py_ssize_t[::1] place = np.full(values.shape[0], -1, np.intp)
    cdef double factor, mean, value
    cdef double* target
    with nogil:
        for j in range(rows.shape[0]):
            place[rows[j]] = j
        for row in range(first, last):  # in memory order
            j = place[row]
            if j >= 0:
                factor, mean, target = 1 / scale[j], centre[j], &out[j, 0]
                if row % 8 == 0 and values.strides[0] == sizeof(double):
                    for i in range(values.shape[1]):
                        prefetch(&values[row, i] + GROUP)
                for i in range(values.shape[1]):
                    value = (values[row, i] - mean) * factor
                    target[i] = 0 if isnan(value) else value
