# Cross-products of the columns. The first rows may be stored, in double or in
# single precision; the others are computed from the columns when asked for.
from pyx_core.simd cimport Column
from pyx_core.stop cimport Stop

cdef class Gram:
    cdef const double[:, ::1] columns
    cdef const float[:, ::1] rounded  # if given, rows come from it, which halves the reading
    cdef const double[:, ::1] table
    cdef const float[:, ::1] compact
    cdef readonly int count, width
    cdef readonly double square  # every column's sum of squares

    cdef double entry(self, int a, int b) noexcept nogil
    cdef Column row(self, int a, double* buffer, Stop stop) noexcept nogil
