"""The list of good models that every search keeps."""
import numpy as np

cimport cython
from libc.math cimport INFINITY, exp, log

from pyx_core.model cimport read_row, write_row
from pyx_core.rng cimport uniform


@cython.final
cdef class ModelList:
    def __init__(self, int capacity, double window):
        self.capacity = capacity
        self.log_window = log(window) if window > 0 else -INFINITY
        self.memory = np.zeros(capacity * sizeof(Entry), np.uint8)
        self.entries = <Entry*>&self.memory[0]
        self.heap = np.arange(capacity, dtype=np.intc)
        self.index = np.empty(1 << int(4 * capacity).bit_length(), np.intc)
        self.clear()

    cdef Entry* at(self, int place) noexcept nogil:
        return self.entries + self.heap[place]

    cdef void clear(self) noexcept nogil:
        cdef int place
        for place in range(self.count):
            self.at(place).model.key = 0
        self.count = self.indexed = 0
        self.best = NULL
        self.index[:] = -1

    cdef double cutoff(self) noexcept nogil:
        if self.count == self.capacity:
            return self.at(0).log_posterior
        return self.best.log_posterior + self.log_window if self.count else -INFINITY

    cdef Entry* find(self, uint64_t key) noexcept nogil:
        cdef size_t mask = self.index.shape[0] - 1, slot = key & mask
        while self.index[slot] >= 0:
            if self.entries[self.index[slot]].model.key == key:
                return self.entries + self.index[slot]
            slot = (slot + 1) & mask
        return NULL

    cdef void enter_in_index(self, int number) noexcept nogil:
        cdef size_t mask = self.index.shape[0] - 1, slot = self.entries[number].model.key & mask
        while self.index[slot] >= 0:
            slot = (slot + 1) & mask
        self.index[slot] = number
        self.indexed += 1

    cdef void drop_worst(self) noexcept nogil:
        cdef int child, place = 0
        self.at(0).model.key = 0
        self.count -= 1
        self.heap[0], self.heap[self.count] = self.heap[self.count], self.heap[0]
        while 2 * place + 1 < self.count:
            child = 2 * place + 1
            if child + 1 < self.count:
                child += self.at(child + 1).log_posterior < self.at(child).log_posterior
            if self.at(place).log_posterior <= self.at(child).log_posterior:
                break
            self.heap[place], self.heap[child] = self.heap[child], self.heap[place]
            place = child

    cdef Entry* offer(self, const Model* model, double log_marginal,
                      double log_posterior) noexcept nogil:
        cdef Entry* entry = self.find(model.key)
        cdef int place, parent
        cdef bint leads = not self.count or log_posterior > self.best.log_posterior
        if entry != NULL or not (leads or log_posterior > self.cutoff()):
            return entry
        if self.count == self.capacity:
            self.drop_worst()
        if 2 * self.indexed > self.index.shape[0]:
            self.index[:] = -1
            self.indexed = 0
            for place in range(self.count):
                self.enter_in_index(self.heap[place])
        place = self.count
        self.count += 1
        entry = self.at(place)
        entry.model = model[0]
        entry.log_marginal, entry.log_posterior = log_marginal, log_posterior
        entry.explored, entry.visits = False, 0
        self.enter_in_index(self.heap[place])
        while place and self.at((place - 1) // 2).log_posterior > log_posterior:
            parent = (place - 1) // 2
            self.heap[place], self.heap[parent] = self.heap[parent], self.heap[place]
            place = parent
        if leads:
            self.best = entry
            while self.at(0).log_posterior < log_posterior + self.log_window:
                self.drop_worst()
            for place in range(self.count):
                self.at(place).weight = exp(self.at(place).log_posterior - log_posterior)
        entry.weight = exp(log_posterior - self.best.log_posterior)
        return entry

    cdef void absorb(self, ModelList other) noexcept nogil:
        cdef Entry* source
        cdef Entry* entry
        cdef int place
        for place in range(other.count):
            source = other.at(place)
            entry = self.offer(&source.model, source.log_marginal, source.log_posterior)
            if entry != NULL:
                entry.explored |= source.explored
                entry.visits += source.visits

    cdef Entry* draw(self, Rng* rng, bint unexplored) noexcept nogil:
        cdef Entry* entry
        cdef Entry* chosen = NULL
        cdef double total = 0
        cdef int place
        for place in range(self.count):
            entry = self.at(place)
            if not (unexplored and entry.explored):
                total += entry.weight
        total *= uniform(rng)
        for place in range(self.count):
            entry = self.at(place)
            if not (unexplored and entry.explored):
                chosen = entry
                total -= entry.weight
                if total <= 0:
                    break
        return chosen

    def export(self, int width):
        """Members, log marginals, log posteriors and visits, best first."""
        cdef int[:, ::1] members = np.empty((self.count, width), np.intc)
        cdef double[:, ::1] numbers = np.empty((3, self.count))
        cdef int place
        for place in range(self.count):
            write_row(&self.at(place).model, &members[place, 0], width)
            numbers[0, place] = self.at(place).log_marginal
            numbers[1, place] = self.at(place).log_posterior
            numbers[2, place] = self.at(place).visits
        table = np.asarray(numbers)
        order = np.argsort(-table[1], kind="stable")
        return (np.asarray(members)[order], *table[:, order])

    def lacks(self, const int[:, ::1] models):
        cdef unsigned char[::1] absent = np.empty(models.shape[0], np.uint8)
        cdef Model model
        cdef Py_ssize_t i
        for i in range(models.shape[0]):
            read_row(&model, &models[i, 0], models.shape[1])
            absent[i] = self.find(model.key) == NULL
        return np.asarray(absent).view(bool)
