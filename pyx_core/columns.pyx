"""One pass over each variable of a matrix, whatever its memory layout."""
import numpy as np

from libc.math cimport INFINITY, NAN, fabs, isnan, sqrt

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
    cdef double[::1] x = zeros(length), work = zeros(length)
    cdef const double[::1] ones = pad(np.ones(n)), direction = pad(probe)
    cdef double low, high, mean, squares, pattern
    cdef int missing
    with nogil:
        for j in range(values.shape[0]):
            low, high, missing = INFINITY, -INFINITY, 0
            for i in range(n):
                x[i] = values[j, i]
                low = x[i] if x[i] < low else low
                high = x[i] if x[i] > high else high
            mean = loops.dot(&x[0], &ones[0], length) / n
            i = 0
            while i < n and (x[i] == low or x[i] == high or isnan(x[i])):
                i += 1
            out[3, j] = i == n
            i = 0
            while i < n and (is_whole(x[i]) or isnan(x[i])):
                i += 1
            out[4, j] = i == n
            if isnan(mean):
                mean = 0
                for i in range(n):
                    missing += isnan(x[i])
                    mean += 0 if isnan(x[i]) else x[i]
                mean = mean / (n - missing) if missing < n else NAN
                for i in range(n):
                    x[i] = mean if isnan(x[i]) else x[i]
            pattern = 0
            for i in range(min(PATTERN_BITS, n - 1)):
                pattern = 2 * pattern + (<float>x[i * stride] < <float>x[i * stride + 1])
            for i in range(n):
                work[i] = <double><float>x[i] - <double><float>x[0]
            squares = loops.dot(&work[0], &ones[0], length)
            squares = loops.dot(&work[0], &work[0], length) - squares * squares / n
            out[9, j] = loops.dot(&work[0], &direction[0], length) / sqrt(max(squares, 1e-300))
            for i in range(n):
                x[i] -= mean
                work[i] = x[i] * x[i]
            squares = loops.dot(&x[0], &x[0], length)
            out[0, j], out[1, j], out[2, j], out[5, j] = missing, low, high, mean
            out[6, j], out[8, j] = sqrt(squares), pattern
            out[7, j] = sqrt(n) * loops.dot(&work[0], &x[0], length) / max(
                squares * sqrt(squares), 1e-300)
    return np.asarray(out)


def standardise(const double[:, :] values, const Py_ssize_t[::1] rows, const double[::1] centre,
                const double[::1] scale, double[:, ::1] out):
    """out[j] = (values[rows[j]] - centre[j]) / scale[j], and 0 where a value is missing."""
    cdef Py_ssize_t i, j, row
    cdef Py_ssize_t[::1] order = np.argsort(rows)  # read in memory order
    cdef double factor, value
    with nogil:
        for row in range(rows.shape[0]):
            j = order[row]
            factor = 1 / scale[j]
            for i in range(values.shape[1]):
                value = (values[rows[j], i] - centre[j]) * factor
                out[j, i] = 0 if isnan(value) else value
