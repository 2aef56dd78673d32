"""Cross-products that all threads share."""
import numpy as np

from pyx_core.simd cimport CHUNK, loops

from pyx_core.simd import empty, padded

cdef struct Projection:
    const float* rounded
    Column columns, onto
    double* out
    Py_ssize_t length


cdef void project(void* given, int first, int last) noexcept nogil:
    cdef Projection* job = <Projection*>given
    if job.rounded != NULL:
        loops.project_single(job.rounded + first * job.length, last - first, job.length, job.onto,
                             job.out + first)
    else:
        loops.project(job.columns + first * job.length, last - first, job.length, job.onto,
                      job.out + first)


cdef class Gram:
    def __init__(self, columns, double square, stored=None, bint rough_rows=False):
        """`columns` is padded, and has no samples at all if `stored` holds every row.

        With `rough_rows`, computed rows have single precision. Entries stay exact.
        """
        self.columns = columns
        rounded = empty(columns.shape if rough_rows else (0, 1), np.float32)
        if rough_rows:
            rounded[:] = columns
        self.rounded = rounded
        self.count = len(columns)
        self.width = padded(self.count, CHUNK)
        self.square = square
        single = stored is not None and stored.dtype == np.float32
        self.compact = stored if single else np.empty((0, 1), np.float32)
        self.table = np.empty((0, 1)) if single or stored is None else stored

    cdef double entry(self, int a, int b) noexcept nogil:
        if a < self.table.shape[0]:
            return self.table[a, b]
        if a < self.compact.shape[0]:
            return self.compact[a, b]
        return loops.dot(&self.columns[a, 0], &self.columns[b, 0], self.columns.shape[1])

    cdef Column row(self, int a, double* buffer, Stop stop) noexcept nogil:
        """The stored row itself, or `buffer` filled with it."""
        cdef Py_ssize_t j
        cdef const float* single
        cdef Projection job
        if a < self.table.shape[0]:
            return &self.table[a, 0]
        if a < self.compact.shape[0]:
            single = &self.compact[a, 0]
            for j in range(self.width):
                buffer[j] = single[j]
            return buffer
        job.rounded = &self.rounded[0, 0] if self.rounded.shape[0] else NULL
        job.columns, job.onto = &self.columns[0, 0], &self.columns[a, 0]
        job.out, job.length = buffer, self.columns.shape[1]
        stop.share_out(project, &job, self.count, CHUNK, <double>self.count * job.length)
        for j in range(self.count, self.width):
            buffer[j] = 0
        return buffer
