# Python raises the flag; kernels poll it and return early.
cdef class Stop:
    cdef public bint raised
