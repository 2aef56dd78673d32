"""The flag that interrupts kernels."""
cdef class Stop:
    pass
