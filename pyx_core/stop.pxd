# What Python tells a running kernel. It raises the flag; kernels poll it and return early.
ctypedef void (*Part)(void* job, int first, int last) noexcept nogil

cdef class Stop:
    cdef public bint raised
    cdef public int helpers  # further threads that the kernel may use

    # Calls `part` on ranges that cover `count` items, each a multiple of `unit` but the last.
    # It must give the same whatever the ranges. `values` is how many it reads in all.
    cdef void share_out(self, Part part, void* job, int count, int unit,
                        double values) noexcept nogil
