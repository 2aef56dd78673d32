"""The conjugate linear model, scored from cross-products alone.

The scorer stands at one model, and keeps each candidate's variance and covariance with
the response given that model. Moving to a neighbour is a rank-one change of the two,
and they give the scores of all additions in one pass.

With `paper` the variance has the inverse gamma prior of Dobra (2009). Otherwise its prior is
1 / variance, under which a Bayes factor averages 1 on noise.
"""
import numpy as np

from libc.math cimport lgamma, log, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from pyx_core.cholesky cimport backward, factorise, forward
from pyx_core.gram cimport Gram
from pyx_core.model cimport Model, add, holds, read_row
from pyx_core.scorer cimport BARRED, Scorer
from pyx_core.simd cimport SAMPLE_PAD, Column, loops
from pyx_core.stop cimport Stop

from pyx_core.simd import empty, zeros

cdef enum:
    MOVES_BEFORE_REFRESH = 300  # so that rounding cannot pile up

cdef class LinearScorer(Scorer):
    cdef Gram gram
    cdef double samples, ridge, response_square
    cdef bint paper
    cdef double least  # residual
    cdef double residual  # of the last model solved
    cdef double[::1] cross, factor, solution, direction, constants
    cdef const double[:, ::1] removed  # the cross-products lose removed' removed
    # Two sides of (variance, covariance). A removal turns to the other side, so it can be undone.
    cdef double[:, :, ::1] given
    cdef int[::1] standing, wanted
    cdef int[::1] place_of  # each column's in `standing`, or -1
    cdef unsigned char[::1] is_wanted
    cdef uint64_t standing_key
    cdef int standing_count, moves, side, last_removed
    # Of the standing model: the inverse of its precision, its coefficients and its fit.
    cdef double[:, ::1] inverse
    cdef double[::1] beta
    cdef double standing_residual, half_log_det
    cdef double pull  # the response along the last move's direction
    cdef size_t[::1] rows
    # Rows that the Gram does not hold ready; the least recently used one makes room.
    cdef double[:, ::1] buffers
    cdef int[::1] buffer_of, column_of
    cdef long long[::1] last_used
    cdef long long clock

    def __init__(self, Gram gram, extra, int max_size, Stop stop, int spare_rows=32,
                 double ridge=1, bint paper=True):
        Scorer.__init__(self, extra, max_size, stop)
        self.gram, self.ridge, self.paper = gram, ridge, paper
        self.least = 1 if paper else 1e-4
        self.cross, self.given = zeros(self.width), zeros((2, 2, self.width))
        self.factor = np.zeros((self.max_columns + 1) ** 2)
        room = self.max_columns + 2 + SAMPLE_PAD
        self.solution, self.direction, self.constants = np.zeros((3, room))
        self.inverse = np.zeros((room, room))
        self.place_of = np.full(self.width, -1, np.intc)
        self.is_wanted = np.zeros(self.width, np.uint8)
        self.beta = np.zeros(self.max_columns + 1)
        self.standing, self.wanted = np.zeros((2, self.max_columns + 1), np.intc)
        self.rows = np.zeros(self.max_columns + 1, np.uintp)
        buffers = min(gram.count, self.max_columns + 1 + spare_rows)
        self.buffers = empty((buffers, self.width))
        self.buffer_of = np.zeros(gram.count, np.intc)
        self.column_of = np.zeros(buffers, np.intc)
        self.last_used = np.zeros(buffers, np.longlong)

    def respond(self, const double[::1] cross, double samples, removed=None):
        """Turn to the response with these cross-products and a sum of squares of samples - 1."""
        cdef int k
        self.cross[:self.gram.count] = cross[:self.gram.count]
        self.samples, self.response_square = samples, samples - 1
        self.removed = np.empty((0, 1)) if removed is None else removed
        for k in range(self.max_columns + 2):
            self.constants[k] = (lgamma(self.shape(k)) - self.paper * lgamma((k + 2) / 2.0)
                                 + k / 2.0 * log(self.ridge))
        self.buffer_of[:] = -1
        self.column_of[:] = -1
        self.last_used[:] = 0
        self.moves, self.standing_key = MOVES_BEFORE_REFRESH, 0

    cdef double shape(self, int k) noexcept nogil:
        """Of the variance's posterior, in a model of k columns."""
        return (self.samples + k + 2) / 2 if self.paper else (self.samples - 1) / 2

    cdef double entry(self, int a, int b) noexcept nogil:
        cdef double value
        cdef Py_ssize_t m
        if not self.gram.rounded.shape[0]:
            if self.buffer_of[a] >= 0:
                return self.buffers[self.buffer_of[a], b]
            if self.buffer_of[b] >= 0:
                return self.buffers[self.buffer_of[b], a]
        value = self.gram.entry(a, b)
        for m in range(self.removed.shape[0]):
            value -= self.removed[m, a] * self.removed[m, b]
        return value

    cdef Column row(self, int column) noexcept nogil:
        cdef Py_ssize_t i, m, slot = self.buffer_of[column]
        cdef double* buffer
        cdef Column source
        if column < self.gram.table.shape[0] and not self.removed.shape[0]:
            return &self.gram.table[column, 0]
        if slot < 0:
            slot = 0
            for i in range(self.last_used.shape[0]):
                if self.last_used[i] < self.last_used[slot]:
                    slot = i
            if self.column_of[slot] >= 0:
                self.buffer_of[self.column_of[slot]] = -1
            self.column_of[slot], self.buffer_of[column] = column, slot
            buffer = &self.buffers[slot, 0]
            source = self.gram.row(column, buffer, self.stop)
            if source != buffer:
                memcpy(buffer, source, self.width * sizeof(double))
            for m in range(self.removed.shape[0]):
                for i in range(self.gram.count):
                    buffer[i] -= self.removed[m, column] * self.removed[m, i]
        self.clock += 1
        self.last_used[slot] = self.clock
        return &self.buffers[slot, 0]

    cdef double solve(self, const int* columns, int k) noexcept nogil:
        """Return the score, and leave the factor L, L^-1 X'y and the residual."""
        cdef int a, b
        cdef double half_log_det
        for a in range(k):
            for b in range(a + 1):
                self.factor[a * k + b] = self.entry(columns[b], columns[a])
            self.factor[a * k + a] += self.ridge
            self.solution[a] = self.cross[columns[a]]
        half_log_det = factorise(&self.factor[0], k, self.ridge)
        self.residual = max(self.least, self.paper + self.response_square
                            - forward(&self.factor[0], k, &self.solution[0]))
        return self.formula(k, half_log_det)

    cdef double formula(self, int k, double half_log_det) noexcept nogil:
        return self.constants[k] - half_log_det - self.shape(k) * log(self.residual)

    cdef double score(self, const Model* model) noexcept nogil:
        return self.solve(&self.chosen[0], self.list_columns(model, &self.chosen[0]))

    cdef void shift_model(self, int k, double sign) noexcept nogil:
        """Add (+1) or remove (-1) the last of k columns, whose `direction` and `pull` are set."""
        cdef Py_ssize_t a
        cdef double* direction = &self.direction[0]
        memset(direction + k, 0, SAMPLE_PAD * sizeof(double))
        loops.add_outer(&self.inverse[0, 0], self.inverse.shape[1], direction, k, sign)
        for a in range(k):
            self.beta[a] += sign * self.pull * direction[a]
        self.place_of[self.standing[k - 1]] = k - 1 if sign > 0 else -1
        self.standing_residual -= sign * self.pull * self.pull
        self.half_log_det -= sign * log(direction[k - 1])
        self.standing_count = k if sign > 0 else k - 1

    cdef void shift_candidates(self, int k, double sign, int before) noexcept nogil:
        cdef int a
        for a in range(k):
            self.rows[a] = <size_t>self.row(self.standing[a])
        loops.rank_one(<Column*>&self.rows[0], &self.direction[0], k, self.width, -sign,
                       -sign * self.pull, &self.given[before, 0, 0], &self.given[self.side, 0, 0])
        self.moves += 1

    cdef void enter(self, int column) noexcept nogil:
        cdef int a, k = self.standing_count
        cdef double variance = self.ridge + self.entry(column, column)
        self.pull = self.cross[column]
        for a in range(k):
            self.solution[a] = self.entry(self.standing[a], column)
            self.rows[a] = <size_t>&self.inverse[a, 0]
        loops.combine(<Column*>&self.rows[0], &self.solution[0], k, k, &self.direction[0])
        for a in range(k):
            variance -= self.direction[a] * self.solution[a]
            self.direction[a] = -self.direction[a]
            self.pull -= self.beta[a] * self.solution[a]
            self.inverse[a, k] = self.inverse[k, a] = 0
        self.inverse[k, k] = self.beta[k] = 0
        self.direction[k] = 1 / sqrt(max(variance, self.ridge))
        for a in range(k):
            self.direction[a] *= self.direction[k]
        self.pull *= self.direction[k]
        self.standing[k], self.last_removed = column, -1
        self.shift_candidates(k + 1, 1, self.side)
        self.shift_model(k + 1, 1)

    cdef void leave(self, int place) noexcept nogil:
        cdef int a, k = self.standing_count, last = k - 1
        cdef double root = 1 / sqrt(self.inverse[place, place])
        self.standing[place], self.standing[last] = self.standing[last], self.standing[place]
        self.place_of[self.standing[place]] = place
        self.beta[place], self.beta[last] = self.beta[last], self.beta[place]
        for a in range(k):
            self.inverse[a, place], self.inverse[a, last] = (self.inverse[a, last],
                                                             self.inverse[a, place])
        for a in range(k):
            self.inverse[place, a], self.inverse[last, a] = (self.inverse[last, a],
                                                             self.inverse[place, a])
            self.direction[a] = self.inverse[last, a] * root
        self.pull, self.last_removed = self.beta[last] * root, self.standing[last]
        self.side = 1 - self.side
        self.shift_candidates(k, -1, 1 - self.side)
        self.shift_model(k, -1)

    cdef void stand_at_empty(self) noexcept nogil:
        cdef Py_ssize_t j, m
        for j in range(self.standing_count):
            self.place_of[self.standing[j]] = -1
        self.standing_count = self.moves = self.side = 0
        self.last_removed = -1
        self.standing_residual, self.half_log_det = self.paper + self.response_square, 0
        for j in range(self.width):
            self.given[0, 0, j] = self.ridge + self.gram.square
            self.given[0, 1, j] = self.cross[j]
        for m in range(self.removed.shape[0]):
            for j in range(self.gram.count):
                self.given[0, 0, j] -= self.removed[m, j] * self.removed[m, j]

    cdef void remove_unwanted(self, int spared) noexcept nogil:
        cdef int a
        for a in range(self.standing_count - 1, -1, -1):
            if not self.is_wanted[self.standing[a]]:
                spared -= 1
                if spared < 0:
                    self.leave(a)

    cdef void move_to(self, const Model* model) noexcept nogil:
        """A removal comes last, because the next move often takes it back."""
        cdef int a, k, shared = 0
        if model.key == self.standing_key:
            return
        k, self.standing_key = self.list_columns(model, &self.wanted[0]), model.key
        for a in range(k):
            self.is_wanted[self.wanted[a]] = True
        if (self.moves < MOVES_BEFORE_REFRESH and self.last_removed >= 0
                and self.is_wanted[self.last_removed]):
            self.shift_model(self.standing_count + 1, 1)
            self.side, self.last_removed = 1 - self.side, -1
        for a in range(self.standing_count):
            shared += self.is_wanted[self.standing[a]]
        if self.moves >= MOVES_BEFORE_REFRESH or 2 * shared + 1 < self.standing_count:
            self.stand_at_empty()
        self.remove_unwanted(1)
        for a in range(k):
            if self.place_of[self.wanted[a]] < 0:
                self.enter(self.wanted[a])
        self.remove_unwanted(0)
        for a in range(k):
            self.is_wanted[self.wanted[a]] = False

    cdef double worth(self, const Model* model, int variable) noexcept nogil:
        cdef double variance, explained, without
        if self.gram.rounded.shape[0] or self.extra[variable + 1] > self.extra[variable]:
            return Scorer.worth(self, model, variable)
        self.move_to(model)
        cdef int k = self.standing_count
        variance = max(self.given[self.side, 0, variable], self.ridge)
        explained = self.given[self.side, 1, variable] ** 2 / variance
        without = max(self.standing_residual, self.least)
        return (self.constants[k + 1] - self.constants[k] - log(variance) / 2
                - self.shape(k + 1) * log(max(without - explained, self.least))
                + self.shape(k) * log(without))

    cdef double extend(self, const Model* base) noexcept nogil:
        cdef Model larger
        cdef int i, j, k
        cdef double score
        self.move_to(base)
        k = self.standing_count
        self.residual = max(self.standing_residual, self.least)
        score = self.formula(k, self.half_log_det)
        loops.linear_gains(&self.given[self.side, 0, 0], &self.given[self.side, 1, 0],
                           &self.log_weight[0], self.width, self.residual, self.least,
                           self.shape(k + 1), self.constants[k + 1] - self.constants[k]
                           - self.paper * log(self.residual) / 2,
                           &self.gain[0], &self.effect[0])
        for i in range(self.blocks.shape[0]):
            j = self.blocks[i]
            if self.log_weight[j] > BARRED and not holds(base, j):
                larger = base[0]
                add(&larger, j)
                self.gain[j] = self.log_weight[j] + self.score(&larger) - score
                self.effect[j] = sqrt(max(0.0, 1 - self.residual / self.standing_residual))
        for i in range(k):
            self.gain[self.standing[i]] = BARRED
            self.effect[self.standing[i]] = 0
        return score

    def posteriors(self, const int[:, ::1] models):
        """Each model's columns (filled up with -1), mean, root, shape and scale.

        The variance is inverse gamma (shape, scale). Given it, the coefficients are the mean
        plus its square root times (standard normals) @ root.
        """
        cdef Model model
        cdef int a, i, k, widest = 1, count = models.shape[0]
        for i in range(count):
            read_row(&model, &models[i, 0], models.shape[1])
            widest = max(widest, self.list_columns(&model, &self.chosen[0]))
        cdef int[:, ::1] columns = np.full((count, widest), -1, np.intc)
        cdef double[:, ::1] mean = np.zeros((count, widest)), variance = np.empty((2, count))
        cdef double[:, :, ::1] root = np.zeros((count, widest, widest))
        for i in range(count):
            read_row(&model, &models[i, 0], models.shape[1])
            k = self.list_columns(&model, &columns[i, 0])
            self.solve(&columns[i, 0], k)
            backward(&self.factor[0], k, &self.solution[0])
            for a in range(k):
                mean[i, a], root[i, a, a] = self.solution[a], 1
                backward(&self.factor[0], k, &root[i, a, 0])
            variance[0, i], variance[1, i] = self.shape(k), self.residual / 2
        return np.asarray(columns), np.asarray(mean), np.asarray(root), *np.asarray(variance)
