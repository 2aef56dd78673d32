"""The test that PCA-CMI, IPCA-CMI and PC share."""
import numpy as np

cimport cython
from libc.math cimport fabs, log, sqrt

from pyx_core.simd cimport loops

cdef enum:
    CACHED_POOL = 512

cdef double EXACT = 1e-11  # a variance this small means an exact linear relation
cdef double LOG_2_PI_E = 2.8378770664093453


cdef inline double over_entropies(double square, int order, double log_dets) noexcept nogil:
    """(CMI / (H(X, Z) + H(Y, Z))) squared, given log det C(X, Z) + log det C(Y, Z)."""
    cdef double entropies = (order + 1) * LOG_2_PI_E + log_dets / 2
    cdef double information = -log(max(1 - square, 1e-16)) / 2
    return (information / entropies) ** 2 if entropies > information else 1


@cython.final
cdef class SubsetTest:
    def __init__(self, Gram gram, int order, int largest_pool, double cut, bint any_separates,
                 bint normalised, Stop stop):
        self.gram, self.order, self.cut, self.stop = gram, order, cut, stop
        self.any_separates, self.normalised = any_separates, normalised
        self.pool = np.zeros(largest_pool + 1, np.intc)
        self.path, self.subset = np.zeros((2, order), np.intc)
        self.xz, self.yz, self.zz, self.factor = np.ones((4, order, largest_pool + 1))
        self.found = np.zeros(largest_pool + 1)
        cached = min(largest_pool, CACHED_POOL) if order > 2 else 0
        self.rows = np.empty((cached, max(cached, 1)))
        self.row_ready = np.zeros(cached, np.uint8)

    cdef void begin(self, long long limit) noexcept nogil:
        self.tests, self.limit, self.settled, self.extreme = 0, limit, False, -1

    cdef double correlate(self, int a, int b) noexcept nogil:
        return self.gram.entry(a, b) * (1 / self.gram.square)

    cdef void run(self, double xy, int size) noexcept nogil:
        cdef int j
        self.size = size
        for j in range(size if size <= self.rows.shape[0] else 0):
            self.row_ready[j] = False
        if size >= self.order:
            self.descend(0, 0, 1, 1, xy, 0)

    cdef void project_out(self, int depth, int member) noexcept nogil:
        cdef Py_ssize_t j, above, size = self.size
        cdef double* row = &self.factor[depth, 0]
        cdef double loading, root = 1 / sqrt(self.zz[depth, member])
        cdef double x = self.xz[depth, member] * root, y = self.yz[depth, member] * root
        cdef bint cached = size <= self.rows.shape[0]
        if cached and self.row_ready[member]:
            for j in range(member + 1, size):
                row[j] = self.rows[member, j]
        else:
            for j in range(member + 1, size):
                row[j] = self.correlate(self.pool[member], self.pool[j])
            if cached:
                self.row_ready[member] = True
                for j in range(member + 1, size):
                    self.rows[member, j] = row[j]
        for above in range(depth):
            loading = self.factor[above, member]
            for j in range(member + 1, size):
                row[j] -= loading * self.factor[above, j]
        for j in range(member + 1, size):
            row[j] *= root
            self.xz[depth + 1, j] = self.xz[depth, j] - x * row[j]
            self.yz[depth + 1, j] = self.yz[depth, j] - y * row[j]
            self.zz[depth + 1, j] = self.zz[depth, j] - row[j] * row[j]

    cdef void descend(self, int depth, int first, double xx, double yy, double xy,
                      double log_det) noexcept nogil:
        cdef int member
        cdef double x, y, z
        if depth == self.order - 1:
            self.try_last(first, xx, yy, xy, log_det)
            return
        for member in range(first, self.size - (self.order - 1 - depth)):
            x, y, z = self.xz[depth, member], self.yz[depth, member], self.zz[depth, member]
            if z > EXACT and min(xx - x * x / z, yy - y * y / z) > EXACT:
                self.path[depth] = member
                self.project_out(depth, member)
                self.descend(depth + 1, member + 1, xx - x * x / z, yy - y * y / z, xy - x * y / z,
                             log_det + log(z) if self.normalised else 0)
            else:
                self.undefined += 1
            if self.settled or self.tests > self.limit or self.stop.raised:
                return

    cdef void try_last(self, int first, double xx, double yy, double xy,
                       double log_det) noexcept nogil:
        cdef int j, chosen = -1, last = self.order - 1
        cdef double value, x, y, z, best = self.extreme
        loops.partial_correlations(&self.xz[last, first], &self.yz[last, first],
                                   &self.zz[last, first], self.size - first, xx, yy, xy,
                                   &self.found[first])
        self.tests += self.size - first
        for j in range(first, self.size):
            value = fabs(self.found[j])
            if value > 1.5:
                self.undefined += 1
                continue
            if self.normalised:
                x, y, z = self.xz[last, j], self.yz[last, j], self.zz[last, j]
                value = over_entropies(value, self.order,
                                       2 * log_det + log((xx * z - x * x) * (yy * z - y * y)))
            if best < 0 or (value < best if self.any_separates else value > best):
                best, chosen = value, j
        if chosen >= 0:
            self.extreme, self.correlation = best, self.found[chosen]
            self.settled = best < self.cut if self.any_separates else best >= self.cut
            self.path[last] = chosen
            for j in range(self.order):
                self.subset[j] = self.pool[self.path[j]]
