"""Mutual information tests, as a score."""
import numpy as np

cimport cython
from libc.math cimport sqrt

# Near 300 parents the degrees of freedom outgrow a double; each further parent costs this much.
cdef double MOST_FREEDOM = 1e290


@cython.final
cdef class Mit:
    def __init__(self, codes, levels, quantiles, double normal_quantile):
        self.codes, self.levels = codes, levels
        self.quantiles, self.normal_quantile = quantiles, normal_quantile
        self.samples, self.most_levels = codes.shape[1], levels.max()
        sizes = np.arange(self.samples + 1.0)
        self.xlogx = sizes * np.log(np.maximum(sizes, 1))
        self.group, self.cell = np.zeros((2, self.samples), np.intc)
        self.relabel = np.zeros(self.samples * self.most_levels, np.intc)
        self.counts = np.zeros(self.samples * self.most_levels, np.intc)
        self.by_level = np.zeros(self.most_levels + 1, np.intc)
        self.alone = np.zeros(len(levels))
        self.split(NULL, 0)
        for child in range(len(levels)):
            self.alone[child] = self.fit(child)

    cdef void split(self, const int* parents, int count) noexcept nogil:
        cdef int a, i, levels, label, groups = 1, samples = self.samples
        cdef int* group = &self.group[0]
        cdef int* cell = &self.cell[0]
        cdef int* relabel = &self.relabel[0]
        cdef const unsigned char* codes
        self.group[:] = 0
        for a in range(count):
            if groups == samples:
                break
            levels, codes, groups = self.levels[parents[a]], &self.codes[parents[a], 0], 0
            for i in range(samples):
                cell[i] = group[i] * levels + codes[i]
            for i in range(samples):  # without a branch, which could not be predicted
                label = relabel[cell[i]]
                groups += label == 0
                label |= groups & -<int>(label == 0)
                relabel[cell[i]], group[i] = label, label - 1
            for i in range(samples):
                relabel[cell[i]] = 0
        self.groups = groups

    cdef double fit(self, int child) noexcept nogil:
        cdef int i, levels = self.levels[child]
        cdef double total = 0
        for i in range(self.samples):
            self.cell[i] = self.group[i] * levels + self.codes[child, i]
            self.counts[self.cell[i]] += 1
            self.relabel[self.group[i]] += 1
        for i in range(self.samples):
            total += self.xlogx[self.counts[self.cell[i]]] - self.xlogx[self.relabel[self.group[i]]]
            self.counts[self.cell[i]] = self.relabel[self.group[i]] = 0
        return 2 * total - self.alone[child]

    cdef double fit_with(self, int child, int parent) noexcept nogil:
        cdef int own = self.levels[child], levels = self.levels[parent]
        cdef Py_ssize_t i, group, level, size, at, cells = <Py_ssize_t>self.groups * own * levels
        cdef const unsigned char* codes = &self.codes[parent, 0]
        cdef const int* cell = &self.cell[0]
        cdef int* counts
        cdef double total = 0
        if cells > self.counts.shape[0]:  # cells would be nearly empty, so it cannot pay
            return 0
        counts = &self.counts[0]
        for i in range(self.samples):
            counts[cell[i] * levels + codes[i]] += 1
        for group in range(self.groups):
            for level in range(levels):
                size = 0
                for i in range(own):
                    at = (group * own + i) * levels + level
                    size += counts[at]
                    total += self.xlogx[counts[at]]
                    counts[at] = 0
                total -= self.xlogx[size]
        return 2 * total - self.alone[child]

    cdef double penalty(self, int child, const int* parents, int count) noexcept nogil:
        cdef int a, levels, _parent
        cdef double freedom, root, total = 0, z = self.normal_quantile
        cdef double cells = self.levels[child] - 1
        for a in range(count):
            self.by_level[self.levels[parents[a]]] += 1
        for levels in range(self.most_levels, 0, -1):
            for _parent in range(self.by_level[levels]):
                freedom = min(cells * (levels - 1), MOST_FREEDOM)
                cells = min(cells * levels, MOST_FREEDOM)
                if freedom < self.quantiles.shape[0]:
                    total += self.quantiles[<int>freedom]
                elif freedom > 1e34:
                    total += freedom
                else:  # Cornish and Fisher's expansion
                    root = sqrt(2 * freedom)
                    total += (freedom + z * root + 2 * (z * z - 1) / 3
                              + z * (z * z - 7) / (9 * root)
                              - ((6 * z * z + 14) * z * z - 32) / (405 * freedom))
            self.by_level[levels] = 0
        return total

    cdef double score(self, int child, const int* parents, int count) noexcept nogil:
        cdef double penalty = self.penalty(child, parents, count)
        if penalty > 1e25:  # the fit would be lost in rounding
            return -penalty
        self.split(parents, count)
        return self.fit(child) - penalty

    def family_score(self, int child, const int[::1] parents):
        return self.score(child, &parents[0], parents.shape[0])
