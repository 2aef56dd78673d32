"""Kendall's tau-b between two blocks of variables, from their ranks.

With few samples, each pair of samples is one bit and a population count does the rest. With
many, those n^2 bits cost more than counting inversions with a Fenwick tree.
"""
import numpy as np

from libc.math cimport sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from pyx_core.simd cimport loops
from pyx_core.stop cimport Stop

from pyx_core.simd import empty, padded

PACKED_UP_TO = 2000  # samples


def ranks(const double[:, :] values):
    """For each row: how many values are lower, mid-ranks, and sums over the groups of t ties.

    The sums are of t(t-1), t(t-1)(t-2) and t(t-1)(2t+5).
    """
    cdef Py_ssize_t i, j, start, end, n = values.shape[1]
    cdef const Py_ssize_t[:, :] order = np.argsort(values, axis=1)
    cdef int[:, ::1] lower = np.empty((values.shape[0], n), np.intc)
    cdef double[:, ::1] middle = np.empty((values.shape[0], n))
    cdef double[:, ::1] ties = np.zeros((values.shape[0], 3))
    cdef double t
    with nogil:
        for j in range(values.shape[0]):
            start = 0
            while start < n:
                end = start + 1
                while end < n and values[j, order[j, end]] == values[j, order[j, start]]:
                    end += 1
                for i in range(start, end):
                    lower[j, order[j, i]], middle[j, order[j, i]] = start, (start + end + 1) / 2.0
                t = end - start
                ties[j, 0] += t * (t - 1)
                ties[j, 1] += t * (t - 1) * (t - 2)
                ties[j, 2] += t * (t - 1) * (2 * t + 5)
                start = end
    return np.asarray(lower), np.asarray(middle), np.asarray(ties)


def mid_ranks(const int[:, ::1] ranks):
    """Mid-ranks within each row, of ranks that have gaps."""
    cdef double[:, ::1] out = np.empty((ranks.shape[0], ranks.shape[1]))
    cdef int[::1] below = np.zeros(np.max(ranks) + 2, np.intc)
    cdef Py_ssize_t i, j
    with nogil:
        for j in range(ranks.shape[0]):
            below[:] = 0
            for i in range(ranks.shape[1]):
                below[ranks[j, i] + 1] += 1
            for i in range(1, below.shape[0]):
                below[i] += below[i - 1]
            for i in range(ranks.shape[1]):
                out[j, i] = (below[ranks[j, i]] + below[ranks[j, i] + 1] + 1) / 2.0
    return np.asarray(out)


cdef class Signs:
    """A block of variables, ready for comparison."""
    cdef const int[:, ::1] ranks
    cdef uint64_t[:, :, ::1] bits  # (greater, untied) x variables x words
    cdef double[::1] scale  # one over the root of the number of untied pairs
    cdef int limit  # above every rank
    cdef bint packed, tied

    def __init__(self, const int[:, ::1] ranks, bint alone=False):
        """Ranks count from 0, and may have gaps. `alone` means that it meets no other block."""
        cdef Py_ssize_t i, j, n = ranks.shape[1], count = ranks.shape[0]
        cdef long long ties
        cdef int* seen
        cdef const int* row
        self.limit = np.asarray(ranks).max(initial=0) + 1
        cdef int[::1] work = np.empty(2 * n + 16 + self.limit, np.intc)
        self.ranks, self.packed, self.scale = ranks, n <= PACKED_UP_TO, np.empty(count)
        words = (n // 2 + 31) // 32 * padded(n, 16) // 2 if self.packed else 1
        self.bits = empty((2, count, words), np.uint64)
        with nogil:
            for j in range(count):
                seen, row, ties = &work[2 * n], &ranks[j, 0], 0
                memset(seen, 0, self.limit * sizeof(int))
                for i in range(n):
                    ties += seen[row[i]]
                    seen[row[i]] += 1
                self.tied |= ties > 0
                ties = n * (n - 1) // 2 - ties
                self.scale[j] = 1 / sqrt(ties) if ties else 0
            for j in range(count if self.packed else 0):
                memcpy(&work[0], &ranks[j, 0], n * sizeof(int))
                memcpy(&work[n], &ranks[j, 0], n * sizeof(int))
                loops.pack_signs(&work[0], n, <unsigned int*>&self.bits[0, j, 0],
                                 <unsigned int*>&self.bits[1, j, 0]
                                 if self.tied or not alone else NULL)

    def tau(self, Signs other, Stop stop):
        """Own variables x the other's. Against itself, only the part above the diagonal."""
        cdef Py_ssize_t a, b, n = self.ranks.shape[1]
        cdef double[:, ::1] out = np.zeros((self.ranks.shape[0], other.ranks.shape[0]))
        cdef int[:, ::1] work
        cdef const Py_ssize_t[:, :] order
        cdef double excess, pairs = n * (n - 1) / 2.0
        cdef int words = self.bits.shape[2]
        if not self.packed:
            work, order = np.empty((2, other.limit + 1), np.intc), np.argsort(self.ranks, axis=1)
        with nogil:
            for a in range(out.shape[0]):
                for b in range(a + 1 if other is self else 0, 0 if stop.raised else out.shape[1]):
                    if not self.packed:
                        excess = count_in_order(&self.ranks[a, 0], &other.ranks[b, 0],
                                                &order[a, 0], n, work)
                    elif self.tied or other.tied:
                        excess = loops.concordance(&self.bits[0, a, 0], &self.bits[1, a, 0],
                                                   &other.bits[0, b, 0], &other.bits[1, b, 0],
                                                   words)
                    else:
                        excess = pairs - 2 * loops.differing_bits(&self.bits[0, a, 0],
                                                                  &other.bits[0, b, 0], words)
                    out[a, b] = max(-1.0, min(1.0, excess * self.scale[a] * other.scale[b]))
        return np.asarray(out)


cdef long long count_in_order(const int* x, const int* y, const Py_ssize_t* order, Py_ssize_t n,
                              int[:, ::1] work) noexcept nogil:
    """Concordant minus discordant pairs; `order` sorts x."""
    cdef Py_ssize_t i, node, end, start = 0, size = work.shape[1]
    cdef long long excess = 0
    work[:, :] = 0  # a Fenwick tree of the y seen so far, and their plain counts
    while start < n:
        end = start
        while end < n and x[order[end]] == x[order[start]]:
            node = y[order[end]]
            excess += work[1, node] - start
            while node:
                excess += 2 * work[0, node]
                node &= node - 1
            end += 1
        for i in range(start, end):
            work[1, y[order[i]]] += 1
            node = y[order[i]] + 1
            while node < size:
                work[0, node] += 1
                node += node & -node
        start = end
    return excess
