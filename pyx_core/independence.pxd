# Gaussian conditional independence of one pair, given the subsets of a pool.
#
# Subsets are walked depth first. Each member is projected out once for all the
# subsets that share it, and the last member is tried for the whole pool in one pass.
from pyx_core.gram cimport Gram
from pyx_core.stop cimport Stop

cdef class SubsetTest:
    cdef Gram gram
    cdef Stop stop
    cdef int order
    cdef double cut  # the least squared statistic that means dependence
    cdef bint any_separates  # the PC rule; otherwise one dependent subset keeps the edge
    cdef bint normalised  # the statistic is CMI over the entropies, not the partial correlation

    cdef int[::1] pool, path
    cdef int size
    cdef double[:, ::1] xz, yz, zz, factor  # a row for each depth
    cdef double[::1] found
    cdef double[:, ::1] rows  # correlations within a small pool
    cdef unsigned char[::1] row_ready

    # What the tests since `begin` found.
    cdef long long tests, limit
    cdef bint settled
    cdef int undefined
    cdef double extreme  # the statistic that came nearest to settling; -1 if none was defined
    cdef double correlation  # the signed square of its partial correlation
    cdef int[::1] subset

    cdef void begin(self, long long limit) noexcept nogil
    cdef double correlate(self, int a, int b) noexcept nogil

    # Tests the first `size` members of `pool`, whose correlations with the pair are in
    # xz[0] and yz[0], until the edge is settled or the limit is passed.
    cdef void run(self, double xy, int size) noexcept nogil

    cdef void descend(self, int depth, int first, double xx, double yy, double xy,
                      double log_det) noexcept nogil
    cdef void project_out(self, int depth, int member) noexcept nogil
    cdef void try_last(self, int first, double xx, double yy, double xy,
                       double log_det) noexcept nogil
