# The posterior mode and the Laplace approximation, for any family.
from pyx_core.families cimport Family
from pyx_core.simd cimport Column

cdef class Newton:
    cdef Family family
    cdef const double[:, ::1] columns, fixed
    cdef double[::1] precision  # of each column's prior, the fixed ones first
    cdef size_t[::1] design
    cdef int count  # columns in the design
    cdef int conditioned  # covariates
    cdef int size  # coefficients
    cdef double[::1] beta, step, factor, class_beta, spare
    cdef double[:, ::1] eta

    # The design becomes the fixed columns and these.
    cdef void choose(self, const int* columns, int count) noexcept nogil
    cdef double log_posterior(self, const double* beta) noexcept nogil

    # Starts from `beta`. Leaves the mode there, and the Hessian's factor in `factor`.
    # It stops when another step promises to gain less than half of `tolerance`.
    cdef double laplace(self, double tolerance) noexcept nogil
