"""Logistic, multinomial and Cox likelihoods."""
import numpy as np

from libc.math cimport log
from libc.string cimport memcpy

from pyx_core.simd cimport loops

from pyx_core.simd import pad, zeros

cdef class Family:
    def __init__(self, used, int classes):
        self.samples, self.classes = len(used), classes
        self.used = pad(used)
        self.length = self.used.shape[0]
        self.share = 1
        self.residual, self.weight = zeros((2, classes, self.length))
        self.scratch = zeros(self.length)

    cdef double evaluate(self, Column eta) noexcept nogil:
        return 0

    cdef void information(self, Column* columns, int k, double* out) noexcept nogil:
        loops.weighted_gram(columns, k, &self.weight[0, 0], self.length, &self.scratch[0],
                            out, k, 1)

    cdef int reserve(self, int columns) except -1:
        return 0

    def at(self, eta):
        """The log likelihoods and residuals at linear predictors, draws x classes x samples."""
        cdef double[:, :, ::1] rows = zeros((len(eta), self.classes, self.length))
        cdef double[::1] values = np.empty(len(eta))
        cdef Py_ssize_t d
        residuals = np.asarray(rows)[..., :self.samples]
        residuals[:] = eta
        with nogil:
            for d in range(rows.shape[0]):
                values[d] = self.evaluate(&rows[d, 0, 0])
                memcpy(&rows[d, 0, 0], &self.residual[0, 0], 8 * self.classes * self.length)
        return np.asarray(values), residuals


cdef class Logistic(Family):
    cdef const double[::1] y

    def __init__(self, y, used):
        Family.__init__(self, used, 1)
        self.y = pad(y)

    cdef double evaluate(self, Column eta) noexcept nogil:
        return loops.logistic(eta, &self.y[0], &self.used[0], self.length,
                              &self.residual[0, 0], &self.weight[0, 0])


cdef class Multinomial(Family):
    """Softmax with no reference class."""
    cdef const int[::1] y
    cdef double[:, ::1] chance
    cdef double[::1] pair_weight

    def __init__(self, y, used, int classes):
        Family.__init__(self, used, classes)
        self.y = np.asarray(y, np.intc)
        self.share = (classes - 1.0) / classes
        self.chance = zeros((classes, self.length))
        self.pair_weight = zeros(self.length)

    cdef double evaluate(self, Column eta) noexcept nogil:
        cdef Py_ssize_t i, c
        cdef double top, total, loglik = 0, product = 1
        for i in range(self.samples):
            top = eta[i]
            for c in range(1, self.classes):
                top = max(top, eta[c * self.length + i])
            for c in range(self.classes):
                self.residual[c, i] = eta[c * self.length + i] - top
            loglik += self.used[i] * self.residual[self.y[i], i]
        loops.exponentials(&self.residual[0, 0], self.classes * self.length, &self.chance[0, 0])
        for i in range(self.samples):
            total = 0
            for c in range(self.classes):
                total += self.chance[c, i]
            product *= total if self.used[i] else 1
            if product > 1e200:
                loglik -= log(product)
                product = 1
            total = self.used[i] / total
            for c in range(self.classes):
                self.chance[c, i] *= total
                self.residual[c, i] = -self.chance[c, i]
                self.weight[c, i] = self.chance[c, i] * (1 - self.chance[c, i])
            self.residual[self.y[i], i] += self.used[i]
        return loglik - log(product)

    cdef void information(self, Column* columns, int k, double* out) noexcept nogil:
        cdef int a, b, c, d, i, classes = self.classes, size = k * classes
        for c in range(classes):
            for d in range(c + 1):
                for i in range(self.samples):
                    self.pair_weight[i] = self.chance[c, i] * ((c == d) - self.chance[d, i])
                loops.weighted_gram(columns, k, &self.pair_weight[0], self.length,
                                    &self.scratch[0], out + c * size + d, classes * size, classes)
                for a in range(k):
                    for b in range(a):
                        out[(a * classes + d) * size + b * classes + c] = (
                            out[(a * classes + c) * size + b * classes + d])


cdef class Cox(Family):
    """The partial likelihood within strata, with Breslow's rule for tied times."""
    cdef const double[::1] event
    cdef const int[::1] order  # by stratum, and then latest time first
    cdef const unsigned char[::1] opens  # whether a place is the first of its stratum
    cdef double[::1] deaths  # at the last place of each run of tied times, else 0
    cdef double[::1] risk, mean_weight, correction
    cdef double[:, ::1] running
    cdef size_t[::1] running_columns

    def __init__(self, time, event, strata=None):
        Family.__init__(self, np.ones(len(time)), 1)
        strata = np.zeros(len(time), int) if strata is None else strata
        order = np.lexsort((-time, strata))
        opens = np.append(True, np.diff(strata[order]) != 0)
        runs = np.cumsum(opens | np.append(True, np.diff(time[order]) != 0))
        last = np.searchsorted(runs, runs, side="right") - 1
        self.opens = opens.view(np.uint8)
        self.order, self.event = order.astype(np.intc), pad(event)
        self.deaths = np.bincount(last, np.asarray(event, np.float64)[order], len(time))
        self.risk, self.mean_weight = zeros((2, self.length))

    cdef int reserve(self, int columns) except -1:
        self.running = zeros((columns, self.length))
        self.correction = np.zeros(columns * columns)
        self.running_columns = np.array(
            [<size_t>&self.running[a, 0] for a in range(columns)], np.uintp)
        return 0

    cdef double evaluate(self, Column eta) noexcept nogil:
        cdef Py_ssize_t place, i
        cdef double top = eta[0], at_risk = 0, hazard = 0, loglik = 0
        for i in range(self.samples):
            top = max(top, eta[i])
        for i in range(self.samples):
            self.scratch[i] = max(eta[i] - top, -300.0)
            loglik += self.event[i] * self.scratch[i]
        loops.exponentials(&self.scratch[0], self.length, &self.risk[0])
        for place in range(self.samples):
            at_risk = self.risk[self.order[place]] + (0 if self.opens[place] else at_risk)
            self.scratch[place] = self.deaths[place] / at_risk
            self.mean_weight[place] = self.scratch[place] / at_risk
            if self.deaths[place]:
                loglik -= self.deaths[place] * log(at_risk)
        for place in range(self.samples - 1, -1, -1):
            i = self.order[place]
            hazard += self.scratch[place]
            self.weight[0, i] = self.risk[i] * hazard
            self.residual[0, i] = self.event[i] - self.weight[0, i]
            if self.opens[place]:
                hazard = 0
        return loglik

    cdef void information(self, Column* columns, int k, double* out) noexcept nogil:
        cdef Py_ssize_t a, b, place
        cdef double total = 0
        Family.information(self, columns, k, out)
        for a in range(k):
            for place in range(self.samples):
                if self.opens[place]:
                    total = 0
                total += self.risk[self.order[place]] * columns[a][self.order[place]]
                self.running[a, place] = total
        loops.weighted_gram(<Column*>&self.running_columns[0], k, &self.mean_weight[0],
                            self.length, &self.scratch[0], &self.correction[0], k, 1)
        for a in range(k):
            for b in range(a + 1):
                out[a * k + b] -= self.correction[a * k + b]
