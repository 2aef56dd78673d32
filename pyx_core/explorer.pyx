"""The posterior over models, as a search sees it."""
import numpy as np

cimport cython
from libc.limits cimport LLONG_MAX
from libc.math cimport INFINITY, log
from libc.stdint cimport uint64_t

from pyx_core.model cimport add, holds
from pyx_core.rng cimport below, mix, stream, uniform
from pyx_core.scorer cimport BARRED
from pyx_core.simd cimport CHUNK, loops

from pyx_core.simd import zeros

# How far under the list's cutoff an estimated score may lie and still be scored exactly.
cdef double ROUNDING_MARGIN = 0.01, SCREENING_MARGIN = 0.5


@cython.final
cdef class Explorer:
    def __init__(self, Scorer scorer, int max_models, double window):
        self.scorer = scorer
        self.models = ModelList(max_models, window)
        self.size_prior = np.zeros(scorer.max_size + 1)
        self.improvements = np.zeros((1024, 2))
        self.found = np.zeros(scorer.width, np.intc)
        self.weight = zeros(scorer.width, np.float32)
        self.chunk_total = np.zeros(scorer.width // CHUNK, np.float32)

    def start(self, uint64_t seed, uint64_t number, const double[::1] sizes, int barred=-1,
              const double[::1] weights=None):
        """Begin afresh. A model's prior follows the product of its members' `weights`.

        `sizes` is the log of each size's total. With None, models count alike whatever their size.
        """
        cdef int j, k, variables = self.scorer.variables
        cdef double weight, share
        with nogil:
            self.rng = stream(seed, number)
            self.models.clear()
            self.evaluations = self.improved = self.candidates = 0
            self.budget = LLONG_MAX
            self.listing = True
            self.size_prior[:] = 0
            self.size_prior[0] = 1
            for j in range(variables):
                weight = 0 if j == barred else 1 if weights is None else weights[j]
                self.scorer.log_weight[j] = BARRED if weight <= 0 else (
                    0 if weight == 1 else log(weight))
                self.candidates += weight > 0
                if weights is not None and sizes is not None and weight > 0:
                    # The mean product over the subsets of each size, one variable at a time.
                    share = 1.0 / self.candidates
                    for k in range(min(self.scorer.max_size, self.candidates), 0, -1):
                        self.size_prior[k] += k * share * (weight * self.size_prior[k - 1]
                                                           - self.size_prior[k])
            self.max_size = min(self.scorer.max_size, self.candidates)
            weight = self.size_prior[0] = 0  # the log of the number of subsets
            for k in range(1, self.max_size + 1):
                weight += log((self.candidates - k + 1.0) / k)
                self.size_prior[k] = 0 if sizes is None else sizes[k] - sizes[0] - weight - (
                    0 if weights is None else log(max(self.size_prior[k], 1e-300)))

    @property
    def trace(self):
        """Rows of (evaluations, best log posterior), one for each improvement."""
        return np.array(self.improvements[:self.improved])

    cdef bint finished(self) noexcept nogil:
        return self.scorer.stop.raised or self.evaluations >= self.budget

    cdef double log_prior(self, const Model* model) noexcept nogil:
        cdef double total = self.size_prior[model.size]
        cdef int i
        for i in range(model.size):
            total += self.scorer.log_weight[model.members[i]]
        return total

    cdef double record(self, const Model* model, double log_marginal) noexcept nogil:
        cdef double value = log_marginal + self.log_prior(model)
        if self.listing and value >= self.models.cutoff() and self.models.find(model.key) == NULL:
            if self.scorer.estimates:
                log_marginal = self.scorer.exact(model)
                value = log_marginal + self.log_prior(model)
            self.models.offer(model, log_marginal, value)
            if not self.improved or value > self.improvements[self.improved - 1, 1] + 1e-6:
                self.improved = min(self.improved + 1, self.improvements.shape[0])
                self.improvements[self.improved - 1, 0] = self.evaluations
                self.improvements[self.improved - 1, 1] = value
        return value

    cdef double visit(self, const Model* model) noexcept nogil:
        self.evaluations += 1
        return self.record(model, self.scorer.score(model))

    cdef double look_beyond(self, const Model* base) noexcept nogil:
        cdef Model larger
        cdef int i, j, count
        cdef double score, value
        cdef double margin = SCREENING_MARGIN if self.scorer.estimates else ROUNDING_MARGIN
        if base.size == self.max_size:
            self.offset, self.top = -INFINITY, BARRED
            return self.visit(base)
        self.evaluations += 1 + self.candidates - base.size
        score = self.scorer.extend(base)
        value = score + self.log_prior(base)
        self.record(base, score)
        self.offset = value + self.size_prior[base.size + 1] - self.size_prior[base.size]
        self.top = loops.largest(&self.scorer.gain[0], self.scorer.width)
        if not self.listing or self.offset + self.top + margin < self.models.cutoff():
            return value
        count = loops.above(&self.scorer.gain[0], self.scorer.width,
                            max(self.models.cutoff() - self.offset - margin,
                                self.top + self.models.log_window - margin, BARRED / 2),
                            &self.found[0])
        for i in range(count):
            j = self.found[i]
            if (self.offset + self.scorer.gain[j] + margin >= self.models.cutoff()
                    and self.models.find(base.key ^ mix(j)) == NULL
                    and not self.scorer.stop.raised):
                larger = base[0]
                add(&larger, j)
                self.record(&larger, score + self.scorer.worth(base, j))
        return value

    cdef double weigh(self) noexcept nogil:
        if self.offset == -INFINITY:
            return -INFINITY
        self.total = loops.softmax(&self.scorer.gain[0], self.scorer.width, self.top,
                                   &self.weight[0], &self.chunk_total[0])
        return self.offset + self.top + log(self.total)

    cdef int draw_addition(self) noexcept nogil:
        cdef double left = self.total * uniform(&self.rng)
        cdef int chunk, j, last = 0
        for chunk in range(self.chunk_total.shape[0]):
            if self.chunk_total[chunk] > 0:
                last = chunk
                if left <= self.chunk_total[chunk]:
                    break
                left -= self.chunk_total[chunk]
        chunk = last
        for j in range(chunk * CHUNK, (chunk + 1) * CHUNK):
            if self.weight[j] > 0:
                last = j
                left -= self.weight[j]
                if left <= 0:
                    break
        return last

    cdef int best_addition(self) noexcept nogil:
        loops.above(&self.scorer.gain[0], self.scorer.width, self.top, &self.found[0])
        return self.found[0]

    cdef int random_outsider(self, const Model* model) noexcept nogil:
        cdef int j = below(&self.rng, self.scorer.variables)
        while self.scorer.log_weight[j] == BARRED or holds(model, j):
            j = below(&self.rng, self.scorer.variables)
        return j
