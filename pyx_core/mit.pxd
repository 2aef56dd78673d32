# The MIT score of one node and its parents (de Campos 2006).
#
# Parents split the samples into groups, so no table of their configurations is ever made.
cdef class Mit:
    cdef const unsigned char[:, ::1] codes
    cdef const int[::1] levels
    cdef const double[::1] quantiles  # chi-squared, by degrees of freedom
    cdef double normal_quantile
    cdef double[::1] xlogx, alone
    cdef int[::1] group, cell, relabel, counts, by_level
    cdef int groups, samples, most_levels

    cdef void split(self, const int* parents, int count) noexcept nogil
    # 2n MI(child; the parents last split by).
    cdef double fit(self, int child) noexcept nogil
    cdef double penalty(self, int child, const int* parents, int count) noexcept nogil
    cdef double score(self, int child, const int* parents, int count) noexcept nogil

    # After `fit`: the same with one parent more.
    cdef double fit_with(self, int child, int parent) noexcept nogil
