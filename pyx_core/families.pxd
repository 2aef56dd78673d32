# Likelihoods that have no conjugate prior. Each has `classes` linear predictors.
# Coefficient number column * classes + class belongs to that column and class.
from pyx_core.simd cimport Column

cdef class Family:
    cdef readonly int classes, samples
    cdef int length  # samples, padded
    cdef double share  # what the classes' separate screens count for
    cdef const double[::1] used  # 1 for a sample that counts
    cdef double[:, ::1] residual, weight
    cdef double[::1] scratch

    # The log likelihood at eta (classes x length). Fills `residual` and `weight`.
    cdef double evaluate(self, Column eta) noexcept nogil

    # The lower triangle of the information matrix at the last eta.
    cdef void information(self, Column* columns, int k, double* out) noexcept nogil

    cdef int reserve(self, int columns) except -1
