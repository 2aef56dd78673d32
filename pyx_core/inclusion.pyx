"""Inclusion probabilities over all models, by Rao-Blackwellised Gibbs sampling.

A sweep lays the model out in seats: one for each member, and a Poisson(1) number of empty
ones. Each seat in turn is refilled, given the others, with nobody or with any candidate,
in proportion to the posterior. The candidates' chances, summed over the seats, estimate
inclusion without bias, and near-duplicates trade places in a single step.

Members that are all but certain keep their seats, except in the first sweep of a batch.
Chains start apart, and the standard error comes from their disagreement, so it also covers a chain
that is stuck in one mode.
"""
import numpy as np

cimport cython
from libc.math cimport exp, log, sqrt

from pyx_core.explorer cimport Explorer
from pyx_core.model cimport MAX_SIZE, Model, add, drop, make_empty, write_row
from pyx_core.model_list cimport Entry
from pyx_core.rng cimport shuffle, uniform
from pyx_core.simd cimport loops

from pyx_core.simd import zeros

cdef enum:
    MAX_CHAINS = 32
    FIRST_CHAINS = 4
    MAX_EMPTY_SEATS = 12
    BATCH = 4  # sweeps
    BURN_IN = 2  # sweeps
    NEW_MODE = 4  # logs by which a model must be better to count as another mode

# The inclusion past which a member keeps its seat: over two batches or more, and at one look.
cdef double CERTAIN = 0.998, OVERWHELMING = 0.99999


@cython.final
cdef class InclusionSampler:
    cdef Explorer explorer
    cdef float[::1] batch, signed_batch
    cdef float[::1] sure_effect  # of a member whose last look was overwhelming; otherwise 0
    cdef double[::1] total, signed_total
    cdef float[:, ::1] chain_total
    cdef int[:, ::1] states
    cdef Model[MAX_CHAINS] chains
    cdef double[MAX_CHAINS] values  # log posteriors
    cdef int batches, opened
    cdef long long steps
    # Of the base that was last opened.
    cdef unsigned long long open_key
    cdef double open_value, filled_chance

    def __init__(self, Explorer explorer, int max_sweeps):
        self.explorer = explorer
        self.batch, self.signed_batch, self.sure_effect = zeros((3, explorer.scorer.width),
                                                                np.float32)
        self.total, self.signed_total = np.zeros((2, explorer.scorer.width))
        self.chain_total = np.zeros((MAX_CHAINS, explorer.scorer.width), np.float32)
        self.states = np.empty((max_sweeps + BATCH * MAX_CHAINS, explorer.scorer.max_size),
                               np.intc)

    cdef void open_seat(self, const Model* base) noexcept nogil:
        if base.key != self.open_key:
            self.open_key = base.key
            self.open_value = self.explorer.look_beyond(base)
            self.filled_chance = 1 / (1 + exp(self.open_value - self.explorer.weigh()))
            self.steps += 1

    cdef void count_chances(self) noexcept nogil:
        if self.filled_chance > 1e-12:
            loops.accumulate(&self.explorer.weight[0], &self.explorer.scorer.effect[0],
                             self.batch.shape[0], self.filled_chance / self.explorer.total,
                             &self.batch[0], &self.signed_batch[0])

    cdef void refill(self, Model* model, double* value, int sitting) noexcept nogil:
        cdef Model proposal = model[0]
        cdef double proposed, error = 0
        cdef int entering = -1
        if sitting >= 0:
            drop(&proposal, sitting)
        self.open_seat(&proposal)
        if sitting >= 0:
            self.count_chances()
            self.sure_effect[sitting] = self.explorer.scorer.effect[sitting] * (
                self.filled_chance * self.explorer.weight[sitting]
                > OVERWHELMING * self.explorer.total)
        proposed = self.open_value
        if uniform(&self.explorer.rng) < self.filled_chance:
            entering = self.explorer.draw_addition()
            add(&proposal, entering)
            proposed = self.explorer.offset + self.explorer.scorer.gain[entering]
        if entering == sitting:
            return
        if self.explorer.scorer.estimates:  # Metropolis-Hastings makes up for their error
            if entering >= 0:
                error = -proposed
                proposed = self.explorer.visit(&proposal)
                error += proposed
            if sitting >= 0:
                error -= value[0] - self.explorer.offset - self.explorer.scorer.gain[sitting]
            if log(uniform(&self.explorer.rng)) > error:
                return
        model[0], value[0] = proposal, proposed

    cdef void sweep(self, int chain, bint thorough) noexcept nogil:
        cdef Model* model = &self.chains[chain]
        cdef int[MAX_SIZE + MAX_EMPTY_SEATS] seats
        cdef int i, j, count = 0
        cdef double product = uniform(&self.explorer.rng)
        for i in range(model.size):
            j = model.members[i]
            if not thorough and self.batches < 2 and self.sure_effect[j]:
                self.batch[j] += 1
                self.signed_batch[j] += self.sure_effect[j]
            elif not thorough and self.batches >= 2 and self.total[j] >= CERTAIN * self.batches:
                self.batch[j] += 1
                self.signed_batch[j] += self.signed_total[j] / self.batches
            else:
                seats[count] = j
                count += 1
        while product > exp(-1) and count < model.size + MAX_EMPTY_SEATS:
            seats[count] = -1
            count += 1
            product *= uniform(&self.explorer.rng)
        shuffle(&self.explorer.rng, seats, count)
        # One seat is empty on average; counting exactly one takes out the Poisson noise.
        self.open_seat(model)
        self.count_chances()
        for i in range(count):
            if not self.explorer.scorer.stop.raised:
                self.refill(model, &self.values[chain], seats[i])

    cdef void start_apart(self, int chain) noexcept nogil:
        """Grow a model at random, so that chains can settle in different modes.

        One that stays clearly worse than the best model, for its size, is given up.
        """
        cdef Model* model = &self.chains[chain]
        cdef Entry* best = self.explorer.models.best
        cdef int _sweep
        make_empty(model)
        while model.size < best.model.size and not self.explorer.scorer.stop.raised:
            self.open_seat(model)
            add(model, self.explorer.draw_addition())
        self.values[chain] = self.explorer.visit(model)
        for _sweep in range(BURN_IN):
            self.sweep(chain, True)
        best = self.explorer.models.best
        if model.size < best.model.size and self.values[chain] < best.log_posterior - NEW_MODE:
            self.start_listed(chain)

    cdef void start_listed(self, int chain) noexcept nogil:
        self.chains[chain] = self.explorer.models.draw(&self.explorer.rng, False).model
        self.values[chain] = self.explorer.visit(&self.chains[chain])
        self.sweep(chain, False)

    cdef void forget(self) noexcept nogil:
        self.batches = self.opened = 0
        self.sure_effect[:] = 0
        self.total[:] = 0
        self.signed_total[:] = 0

    cdef void run_round(self, int chains, bint apart) noexcept nogil:
        """Double the chains until there are enough, and then lengthen them."""
        cdef int chain, first = self.opened if self.opened < chains else 0
        cdef bint opening = self.opened < chains
        self.opened = min(chains, max(FIRST_CHAINS, 2 * self.opened))
        for chain in range(first, self.opened):
            if opening:
                self.chain_total[chain, :] = 0
                if chain and apart:
                    self.start_apart(chain)
                else:
                    self.start_listed(chain)
            self.run_batch(chain)

    cdef void run_batch(self, int chain) noexcept nogil:
        cdef Py_ssize_t j
        self.batch[:] = 0
        self.signed_batch[:] = 0
        for j in range(BATCH):
            self.sweep(chain, j == 0)
            write_row(&self.chains[chain], &self.states[self.batches * BATCH + j, 0],
                      self.states.shape[1])
        self.batches += 1
        for j in range(self.total.shape[0]):
            self.total[j] += self.batch[j] / BATCH
            self.chain_total[chain, j] += self.batch[j] / BATCH
            self.signed_total[j] += self.signed_batch[j] / BATCH

    cdef double largest_error(self, double threshold, double* decisive) noexcept nogil:
        """Of all variables, and of those that could lie on either side of `threshold`."""
        cdef Py_ssize_t j, chain, chains = self.opened
        cdef double mean, gap, error, worst = 0
        decisive[0] = 0
        for j in range(self.total.shape[0]):
            mean, error = self.total[j] / self.batches, 0
            if mean > min(worst, threshold / 4):  # no standard error exceeds its mean
                for chain in range(chains):
                    gap = self.chain_total[chain, j] * chains / self.batches - mean
                    error += gap * gap
                error = sqrt(error / chains / (chains - 1))
                worst = max(worst, error)
                if abs(mean - threshold) < 2.5 * error:
                    decisive[0] = max(decisive[0], error)
        return worst

    def run(self, int chains, int min_sweeps, long long max_steps, double tolerance,
            double threshold, double decisive_tolerance, bint apart, bint listing):
        """Sweep until every standard error is within `tolerance`, and within `decisive_tolerance`
        where it could carry an inclusion across `threshold`; or until the steps are spent.

        Chains start from the list, or `apart` if the posterior may have several modes.
        Returns inclusion, the mean signed effect, the largest standard error, and the model
        after each sweep.
        """
        cdef double best, error = 0, decisive
        chains = min(chains, MAX_CHAINS)
        with nogil:
            self.explorer.listing = listing
            self.open_key = self.steps = 0
            best = self.explorer.models.best.log_posterior
            self.forget()
            while True:
                self.run_round(chains, apart)
                if self.explorer.scorer.stop.raised:
                    break
                if self.explorer.models.best.log_posterior > best + NEW_MODE and (
                        not apart or 2 * self.steps < max_steps):
                    apart, best = True, self.explorer.models.best.log_posterior
                    self.forget()
                    continue
                error = self.largest_error(threshold, &decisive)
                if (self.steps >= max_steps
                        or (self.batches + chains) * BATCH > self.states.shape[0]
                        or self.batches * BATCH >= min_sweeps and error <= tolerance
                        and decisive <= decisive_tolerance):
                    break
        count = self.explorer.scorer.variables
        return (np.minimum(np.asarray(self.total)[:count] / self.batches, 1),
                np.asarray(self.signed_total)[:count] / self.batches, error,
                np.array(self.states[:self.batches * BATCH]))
