"""Scores models by the Laplace approximation.

One Newton step for all candidates at once estimates their gains. The leading ones are then
fitted exactly, from the base model's mode, and their errors correct the other estimates.
"""
import numpy as np

from libc.math cimport sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from pyx_core.cholesky cimport backward, factorise
from pyx_core.families cimport Family
from pyx_core.metropolis cimport run_chain
from pyx_core.model cimport Model, add, read_row
from pyx_core.newton cimport Newton
from pyx_core.rng cimport Rng, stream
from pyx_core.scorer cimport BARRED, Scorer
from pyx_core.simd cimport CHUNK, TILE, Column, loops
from pyx_core.stop cimport Stop

from pyx_core.simd import padded, zeros

cdef enum:
    FIT_ALL_UP_TO = 24  # candidates
    LEADERS = 4  # fitted exactly, if within LEAD of the best estimate
    LEAD = 3
    OVERESTIMATE = 1
    MOST_FITTED = 256
    ENOUGH = 8  # units of information for each column; a logistic sample has at most a quarter
    REMEMBERED_SCORES = 1 << 16
    REMEMBERED_GAIN_BYTES = 1 << 23

# Newton's tolerances. Only the models that enter the list need the finer one.
cdef double EXACT = 1e-13, ROUGH = 3e-3


def tiles(const double[:, ::1] columns, int samples):
    """The single-precision copy of the columns that screening reads."""
    cdef float[:, :, ::1] out = zeros(
        (padded(columns.shape[0], CHUNK) // TILE, samples, TILE), np.float32)
    cdef Py_ssize_t i, j, lane
    with nogil:
        for j in range(columns.shape[0] // TILE + 1):
            for i in range(samples):
                for lane in range(min(TILE, columns.shape[0] - j * TILE)):
                    out[j, i, lane] = columns[j * TILE + lane, i]
    return np.asarray(out)


cdef struct Screening:
    const float* tiles
    const float* coefs
    const float* weight
    float* fit
    float* penalty
    float* effect
    int samples, groups, step
    float share


cdef void screen(void* given, int first, int last) noexcept nogil:
    cdef Screening* job = <Screening*>given
    loops.screen(job.tiles + <Py_ssize_t>first * job.samples, last - first, job.samples, job.coefs,
                 job.groups, job.step, job.weight, job.share, job.fit + first,
                 job.penalty + first, job.effect + first)


cdef class LaplaceScorer(Scorer):
    cdef Newton newton
    cdef Family family
    cdef const float[:, :, ::1] tiles
    cdef double[:, ::1] warm  # each column's last coefficients, the fixed columns at the end
    cdef double[::1] basis, projected, thinned
    cdef float[:, :, ::1] coefs
    cdef float[::1] weight, fit, penalty
    cdef int[::1] found
    cdef uint64_t[::1] score_keys, gain_keys
    cdef uint64_t fitted_key  # of the model whose mode the solver holds
    cdef double[::1] remembered_score
    cdef float[:, :, ::1] remembered_gain

    def __init__(self, Family family, columns, tiles, fixed, extra, int max_size, Stop stop,
                 bint paper=True):
        Scorer.__init__(self, extra, max_size, stop)
        most = len(fixed) + self.max_columns
        self.family, self.tiles = family, tiles
        self.newton = Newton(family, columns, fixed, self.max_columns, paper)
        self.estimates = self.variables > FIT_ALL_UP_TO
        self.warm = np.zeros((self.width + len(fixed), family.classes))
        self.basis, self.projected = np.zeros(most * most), np.zeros(most)
        self.coefs = zeros((most // 4 + 2, family.samples, 4), np.float32)
        self.thinned = zeros(family.length)
        self.weight = zeros(family.samples, np.float32)
        self.fit, self.penalty = zeros((2, self.width), np.float32)
        self.found = np.zeros(self.width, np.intc)
        self.score_keys = np.zeros(REMEMBERED_SCORES, np.uint64)
        self.remembered_score = np.empty(REMEMBERED_SCORES)
        slots = max(16, min(4096, REMEMBERED_GAIN_BYTES // (8 * self.width)))
        self.gain_keys = np.zeros(slots, np.uint64)
        self.remembered_gain = np.empty((slots, 2, self.width), np.float32)

    cdef double* warm_start(self, int place) noexcept nogil:
        cdef int fixed = self.newton.fixed.shape[0]
        return &self.warm[self.width + place if place < fixed else self.chosen[place - fixed], 0]

    cdef double refit(self, const Model* model, double tolerance) noexcept nogil:
        cdef int place, classes = self.family.classes
        cdef size_t slot = model.key % REMEMBERED_SCORES
        if model.key != self.fitted_key:
            self.newton.choose(&self.chosen[0], self.list_columns(model, &self.chosen[0]))
            for place in range(self.newton.count):
                memcpy(&self.newton.beta[place * classes], self.warm_start(place), 8 * classes)
        self.score_keys[slot] = self.fitted_key = model.key
        self.remembered_score[slot] = self.newton.laplace(tolerance if self.estimates else EXACT)
        return self.remembered_score[slot]

    cdef double exact(self, const Model* model) noexcept nogil:
        return self.refit(model, EXACT) if self.estimates else self.score(model)

    cdef double settle(self, const Model* model) noexcept nogil:
        """Fit the model, and start later fits from its mode."""
        cdef double score = self.refit(model, ROUGH)
        cdef int place, classes = self.family.classes
        for place in range(self.newton.count):
            memcpy(self.warm_start(place), &self.newton.beta[place * classes], 8 * classes)
        return score

    cdef double score(self, const Model* model) noexcept nogil:
        cdef size_t slot = model.key % REMEMBERED_SCORES
        if self.score_keys[slot] == model.key:
            return self.remembered_score[slot]
        return self.refit(model, ROUGH)

    cdef void screen_class(self, int c) noexcept nogil:
        cdef int a, i, step, first, groups, k = self.newton.count
        cdef Column* design = <Column*>&self.newton.design[0]
        cdef Column weight = &self.family.weight[c, 0]
        cdef double* row = &self.family.scratch[0]
        cdef float* out
        cdef Screening job
        cdef double information = 0
        for i in range(self.family.samples):
            information += weight[i]
        # How much of a candidate a large model explains shows in a part of very many samples.
        step = (<int>(information / (ENOUGH * k)) - 1) | 1 if k > 7 else 1
        step = max(step, 1)
        first = 1 if step == 1 else 4
        groups = (first + k + 3) // 4
        for i in range(self.family.samples):
            self.thinned[i] = 0 if step > 1 and i % step else weight[i]
        loops.weighted_gram(design, k, &self.thinned[0], self.family.length, row, &self.basis[0],
                            k, 1)
        memset(&self.coefs[0, 0, 0], 0, self.family.samples * 4 * sizeof(float))
        for a in range(k):
            self.basis[a * k + a] += self.newton.precision[a]
        factorise(&self.basis[0], k, 1e-3)
        memset(&self.coefs[groups - 1, 0, 0], 0, self.family.samples * 4 * sizeof(float))
        for i in range(self.family.samples):
            self.weight[i] = round_off(weight[i])
            self.coefs[0, i, 0] = round_off(self.family.residual[c, i])
        for a in range(k):  # row a of the inverse factor combines the columns
            memset(&self.projected[0], 0, k * sizeof(double))
            self.projected[a] = 1
            backward(&self.basis[0], k, &self.projected[0])
            loops.combine(design, &self.projected[0], a + 1, self.family.length, row)
            out = &self.coefs[(a + first) // 4, 0, (a + first) % 4]
            for i in range(self.family.samples):
                out[4 * i] = self.weight[i] * row[i]
        job.tiles, job.coefs = &self.tiles[0, 0, 0], &self.coefs[0, 0, 0]
        job.fit, job.penalty, job.effect = &self.fit[0], &self.penalty[0], &self.effect[0]
        job.weight, job.share = &self.weight[0], self.family.share
        job.samples, job.groups, job.step = self.family.samples, groups, step
        self.stop.share_out(screen, &job, self.width, CHUNK,
                            <double>self.width * job.samples * groups)

    cdef void estimate_gains(self, const Model* base) noexcept nogil:
        cdef Py_ssize_t c, i, j
        self.fit[:] = 0
        self.penalty[:] = 0
        for c in range(self.family.classes):
            self.screen_class(c)
        for i in range(self.blocks.shape[0]):
            j = self.blocks[i]
            for c in range(self.extra[j], self.extra[j + 1]):
                self.fit[j] += self.fit[c]
                self.penalty[j] += self.penalty[c]
            self.effect[j] = sqrt(2 * self.fit[j] / self.family.samples)
        for j in range(self.width if self.family.classes > 1 else 0):
            self.effect[j] = sqrt(2 * self.fit[j] / self.family.samples)
        for j in range(self.width):
            self.gain[j] = self.log_weight[j] + self.fit[j] - self.penalty[j]
        for i in range(base.size):
            self.gain[base.members[i]] = BARRED

    cdef int choose_leaders(self, float best_exact) noexcept nogil:
        cdef float top = max(best_exact, loops.largest(&self.gain[0], self.width))
        cdef float least = max(top - LEAD, BARRED / 2) if self.estimates else BARRED / 2
        cdef int i, j, count = loops.above(&self.gain[0], self.width, least, &self.found[0])
        if not self.estimates or count <= LEADERS:
            return count
        for i in range(LEADERS):
            for j in range(i + 1, count):
                if self.gain[self.found[j]] > self.gain[self.found[i]]:
                    self.found[i], self.found[j] = self.found[j], self.found[i]
        return LEADERS

    cdef void fit_leaders(self, const Model* base, double base_score) noexcept nogil:
        """A rare value in a surprising sample fools the estimate, so go on while leaders fall."""
        cdef Py_ssize_t i, j, count = 0
        cdef int[MOST_FITTED] fitted
        cdef double[MOST_FITTED] exact
        cdef double error = 0, size = 1e-9
        cdef float drift, best_exact = BARRED
        cdef bint fooled = True
        cdef Model larger
        while fooled and count + FIT_ALL_UP_TO <= MOST_FITTED and not self.stop.raised:
            fooled = False
            for i in range(self.choose_leaders(best_exact)):
                j = fitted[count] = self.found[i]
                larger = base[0]
                add(&larger, j)
                exact[count] = self.log_weight[j] + self.score(&larger) - base_score
                fooled |= self.gain[j] > exact[count] + OVERESTIMATE
                best_exact = max(best_exact, <float>exact[count])
                error += exact[count] - self.gain[j]
                size += self.fit[j] * self.fit[j]
                self.gain[j] = BARRED
                count += 1
        # One step's error grows with the square of the improvement that it promises.
        drift = max(error, 0.0) / size
        for j in range(self.width):
            self.gain[j] += min(drift * self.fit[j] * self.fit[j], self.fit[j])
        for i in range(count):
            self.gain[fitted[i]] = exact[i]

    cdef double extend(self, const Model* base) noexcept nogil:
        cdef size_t slot = base.key % self.gain_keys.shape[0], size = self.width * sizeof(float)
        cdef double score
        if self.gain_keys[slot] == base.key:
            memcpy(&self.gain[0], &self.remembered_gain[slot, 0, 0], size)
            memcpy(&self.effect[0], &self.remembered_gain[slot, 1, 0], size)
            return self.score(base)
        score = self.settle(base)
        self.estimate_gains(base)
        self.fit_leaders(base, score)
        self.gain_keys[slot] = base.key
        memcpy(&self.remembered_gain[slot, 0, 0], &self.gain[0], size)
        memcpy(&self.remembered_gain[slot, 1, 0], &self.effect[0], size)
        return score

    def draw(self, const int[::1] members, int count, uint64_t seed, uint64_t number):
        """The model's columns, its mode, `count` posterior draws, and how many were accepted.

        Coefficients are (the fixed columns, then the model's) x classes.
        """
        cdef Model model
        cdef Rng rng = stream(seed, number)
        cdef int accepted
        read_row(&model, &members[0], members.shape[0])
        self.refit(&model, EXACT)
        shape = (self.newton.count, self.family.classes)
        cdef double[:, ::1] draws = np.empty((count, self.newton.size))
        with nogil:
            accepted = run_chain(self.newton, &rng, count, &draws[0, 0])
        return (np.array(self.chosen)[:self.newton.count - self.newton.fixed.shape[0]],
                np.array(self.newton.beta)[:self.newton.size].reshape(shape),
                np.reshape(draws, (count, *shape)), accepted)


cdef inline double round_off(double value) noexcept nogil:
    """Denormal floats would slow the screen down a hundredfold."""
    return value if value > 1e-12 or value < -1e-12 else 0
