# Cholesky algebra for matrices so small that a LAPACK call costs more than the work.
# Matrices are row-major lower triangles; a factor's diagonal holds reciprocals.
from libc.math cimport log, sqrt


cdef inline double factorise(double* a, int k, double least_pivot) noexcept nogil:
    """Factorise in place and return half the log determinant.

    A ridge bounds every pivot from below, so `least_pivot` only undoes rounding.
    """
    cdef int i, j, m
    cdef double total = 0, product = 1, logs = 0
    for i in range(k):
        for j in range(i + 1):
            total = a[i * k + j]
            for m in range(j):
                total -= a[i * k + m] * a[j * k + m]
            if j < i:
                a[i * k + j] = total * a[j * k + j]
        total = max(total, least_pivot)
        a[i * k + i] = 1 / sqrt(total)
        product *= total
        if not 1e-200 < product < 1e200:
            logs += log(product)
            product = 1
    return 0.5 * (logs + log(product))


cdef inline double forward(const double* factor, int k, double* x) noexcept nogil:
    """x = L^-1 x; returns its squared length."""
    cdef int i, m
    cdef double total, length = 0
    for i in range(k):
        total = x[i]
        for m in range(i):
            total -= factor[i * k + m] * x[m]
        x[i] = total * factor[i * k + i]
        length += x[i] * x[i]
    return length


cdef inline void backward(const double* factor, int k, double* x) noexcept nogil:
    """x = L^-T x"""
    cdef int i, m
    for i in range(k - 1, -1, -1):
        x[i] *= factor[i * k + i]
        for m in range(i):
            x[m] -= factor[i * k + m] * x[i]
