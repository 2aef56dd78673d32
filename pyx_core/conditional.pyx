"""The likelihood of the classes given how many of each a stratum holds.

Labelling a stratum's samples in turn is a path through the lattice of class counts. A pass
forwards and one backwards sum over all paths, and so over all labellings with those counts.
"""
import numpy as np

from libc.math cimport exp, log
from libc.string cimport memset

from pyx_core.families cimport Family
from pyx_core.simd cimport Column


cdef class Conditional(Family):
    """Two levels have one linear predictor, as in conditional logistic regression."""
    cdef int levels, first  # the first level that has a linear predictor
    cdef const int[::1] y, order
    cdef const int[::1] sample_starts, point_starts  # of each stratum
    cdef const int[::1] sample_at  # for each point, the sample that a step into it labels
    cdef const int[:, ::1] before  # for each point and level, where that step starts, or -1
    cdef double[:, ::1] odds, chance  # samples x levels
    cdef double[::1] forward, backward, level_mean
    cdef double[:, ::1] partial  # the mean sufficient statistic of the paths into a point
    cdef double[:, ::1] earlier  # the same, of the paths that give a sample a level

    def __init__(self, y, int levels, strata):
        """Each stratum's lattice has the product of (a level's count + 1) points."""
        self.levels, self.first = levels, levels == 2
        Family.__init__(self, np.ones(len(y)), levels - self.first)
        self.share = 1 if self.first else (levels - 1.0) / levels
        order = np.argsort(strata, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(strata[order])) + 1)
        before, sample_at, point_starts = [], [], [0]
        for group in groups:
            shape = np.bincount(y[group], minlength=levels) + 1
            strides = np.cumprod(shape) // shape
            points = np.arange(shape.prod())[:, None]
            counts = points // strides % shape
            before.append(np.where(counts > 0, point_starts[len(before)] + points - strides, -1))
            sample_at.append(group[counts.sum(axis=1) - 1])
            point_starts.append(point_starts[len(sample_at) - 1] + len(points))
        self.y, self.order = y.astype(np.intc), order.astype(np.intc)
        self.sample_starts = np.cumsum([0, *map(len, groups)], dtype=np.intc)
        self.point_starts = np.array(point_starts, np.intc)
        self.before = np.concatenate(before).astype(np.intc)
        self.sample_at = np.concatenate(sample_at).astype(np.intc)
        self.odds, self.chance = np.zeros((2, len(y), levels))
        self.forward, self.backward = np.zeros((2, self.sample_at.shape[0]))
        self.level_mean = np.zeros(levels)

    cdef int reserve(self, int columns) except -1:
        self.partial = np.zeros((np.diff(self.point_starts).max(), columns * self.classes))
        self.earlier = np.zeros((self.samples * self.levels, columns * self.classes))
        return 0

    cdef double set_odds(self, Column eta, int stratum) noexcept nogil:
        """Centred, so that no sum leaves a double's range. Returns the observed path's log."""
        cdef int c, i, place, start = self.sample_starts[stratum]
        cdef int end = self.sample_starts[stratum + 1]
        cdef double top, observed = 0
        for c in range(self.first, self.levels):
            self.level_mean[c] = 0
            for place in range(start, end):
                self.level_mean[c] += eta[(c - self.first) * self.length + self.order[place]]
            self.level_mean[c] /= end - start
        for place in range(start, end):
            i = self.order[place]
            self.odds[i, 0] = top = 0
            for c in range(self.first, self.levels):
                self.odds[i, c] = eta[(c - self.first) * self.length + i] - self.level_mean[c]
                top = max(top, self.odds[i, c])
            observed += self.odds[i, self.y[i]] - top
            for c in range(self.levels):
                self.odds[i, c], self.chance[i, c] = exp(self.odds[i, c] - top), 0
        return observed

    cdef double evaluate(self, Column eta) noexcept nogil:
        cdef int c, i, place, point, source, stratum, start, last, size
        cdef double flow, loglik = 0
        for stratum in range(self.point_starts.shape[0] - 1):
            loglik += self.set_odds(eta, stratum)
            start, last = self.point_starts[stratum], self.point_starts[stratum + 1] - 1
            self.forward[start], self.backward[start] = 1, 0
            for point in range(start + 1, last + 1):
                flow, self.backward[point] = 1e-280, 0
                for c in range(self.levels):
                    source = self.before[point, c]
                    if source >= 0:
                        flow += self.forward[source] * self.odds[self.sample_at[point], c]
                self.forward[point] = flow
            loglik -= log(self.forward[last])
            self.backward[last] = 1 / self.forward[last]
            for point in range(last, start, -1):
                i = self.sample_at[point]
                for c in range(self.levels):
                    source = self.before[point, c]
                    if source >= 0:
                        flow = self.backward[point] * self.odds[i, c]
                        self.backward[source] += flow
                        self.chance[i, c] += flow * self.forward[source]
            size = self.sample_starts[stratum + 1] - self.sample_starts[stratum]
            for place in range(self.sample_starts[stratum], self.sample_starts[stratum + 1]):
                i = self.order[place]
                for c in range(self.first, self.levels):
                    flow = self.chance[i, c]
                    self.residual[c - self.first, i] = (self.y[i] == c) - flow
                    # Hajek's approximation, for screening columns that are centred in each stratum.
                    self.weight[c - self.first, i] = flow * (1 - flow) * size / max(size - 1, 1)
        return loglik

    cdef void follow_paths(self, Column* columns, int k, int stratum) noexcept nogil:
        cdef int a, c, i, point, source, size = k * self.classes
        cdef int start = self.point_starts[stratum]
        cdef double share, flow
        cdef double* into
        cdef double* seen
        cdef const double* past
        memset(&self.partial[0, 0], 0, size * sizeof(double))
        for point in range(start + 1, self.point_starts[stratum + 1]):
            i, into = self.sample_at[point], &self.partial[point - start, 0]
            memset(into, 0, size * sizeof(double))
            for c in range(self.levels):
                source = self.before[point, c]
                if source < 0:
                    continue
                flow = self.forward[source] * self.odds[i, c]
                share, flow = flow / self.forward[point], flow * self.backward[point]
                past, seen = &self.partial[source - start, 0], &self.earlier[i * self.levels + c, 0]
                for a in range(size):
                    into[a] += share * past[a]
                    seen[a] += flow * past[a]
                if c >= self.first:
                    for a in range(k):
                        into[a * self.classes + c - self.first] += share * columns[a][i]

    cdef void information(self, Column* columns, int k, double* out) noexcept nogil:
        """The covariance of the sufficient statistic."""
        cdef int a, b, c, i, row, stratum, size = k * self.classes
        cdef const double* mean
        cdef double* seen
        memset(out, 0, size * size * sizeof(double))
        for i in range(self.earlier.shape[0]):
            memset(&self.earlier[i, 0], 0, size * sizeof(double))
        for stratum in range(self.point_starts.shape[0] - 1):
            self.follow_paths(columns, k, stratum)
            mean = &self.partial[self.point_starts[stratum + 1] - self.point_starts[stratum] - 1, 0]
            for a in range(size):
                for b in range(size):
                    out[a * size + b] -= mean[a] * mean[b] / 2
        for i in range(self.samples):  # half of each term here, and the transpose below
            for c in range(self.classes):
                seen = &self.earlier[i * self.levels + c + self.first, 0]
                for a in range(k):
                    seen[a * self.classes + c] += self.chance[i, c + self.first] * columns[a][i] / 2
                for a in range(k):
                    row = (a * self.classes + c) * size
                    for b in range(size):
                        out[row + b] += columns[a][i] * seen[b]
        for a in range(size):
            for b in range(a + 1):
                out[a * size + b] += out[b * size + a]
