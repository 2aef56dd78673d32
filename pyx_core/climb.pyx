"""Hill climbing on the MIT score, by adding, deleting and reversing arcs."""
import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint64_t

from pyx_core.mit cimport Mit
from pyx_core.rng cimport Rng, shuffle, stream
from pyx_core.stop cimport Stop

cdef double LEAST_GAIN = 1e-7


@cython.final
cdef class Climber:
    """`gain[child, other]` is the change in score from making or unmaking that parent.

    A move changes one or two rows, and only those are computed again.
    """
    cdef Mit mit
    cdef Stop stop
    cdef int nodes
    cdef int[:, ::1] parents, trial
    cdef int[::1] degree, best_other, stack, seen
    cdef double[:, ::1] gain
    cdef double[::1] score, penalty_by_level
    cdef unsigned char[:, ::1] blocked  # additions that are known to close a cycle
    cdef unsigned char[::1] any_blocked
    cdef int visit

    def __init__(self, Mit mit, int max_parents, Stop stop):
        self.mit, self.stop, self.nodes = mit, stop, mit.levels.shape[0]
        self.parents = np.full((self.nodes, max_parents), -1, np.intc)
        self.trial = np.zeros((1, max_parents + 1), np.intc)
        self.degree, self.best_other, self.stack, self.seen = np.zeros((4, self.nodes), np.intc)
        self.gain = np.empty((self.nodes, self.nodes))
        self.blocked = np.zeros((self.nodes, self.nodes), np.uint8)
        self.any_blocked = np.zeros(self.nodes, np.uint8)
        self.score = np.zeros(self.nodes)
        self.penalty_by_level = np.zeros(mit.most_levels + 1)

    cdef void choose_best(self, int child) noexcept nogil:
        cdef int other, best = child
        for other in range(self.nodes):
            if self.gain[child, other] > self.gain[child, best] and not self.blocked[child, other]:
                best = other
        self.best_other[child] = best

    cdef void refresh(self, int child, int known=0) noexcept nogil:
        """The first `known` nodes have no parents yet, so their gains mirror the child's."""
        cdef int a, other, levels, count = self.degree[child]
        cdef int* trial = &self.trial[0, 0]
        cdef double penalty
        for a in range(count):
            trial[a] = self.parents[child, a]
        self.mit.split(trial, count)
        self.score[child] = self.mit.fit(child) - self.mit.penalty(child, trial, count)
        self.penalty_by_level[:] = -1
        for other in range(self.nodes):
            levels = self.mit.levels[other]
            if self.penalty_by_level[levels] < 0:
                trial[count] = other
                self.penalty_by_level[levels] = self.mit.penalty(child, trial, count + 1)
            penalty = self.penalty_by_level[levels] + self.score[child]
            if other < known:
                self.gain[child, other] = self.gain[other, child]
            elif other == child or count == self.parents.shape[1]:
                self.gain[child, other] = -INFINITY
            else:
                self.gain[child, other] = self.mit.fit_with(child, other) - penalty
        for a in range(count):
            trial[a], trial[0] = trial[0], trial[a]
            self.gain[child, trial[0]] = (self.mit.score(child, trial + 1, count - 1)
                                          - self.score[child])
        self.choose_best(child)

    cdef bint descends(self, int node, int ancestor) noexcept nogil:
        """Whether a path of two or more arcs leads from the ancestor to the node."""
        cdef int a, current, parent, top = 1
        self.visit += 1
        self.stack[0] = node
        while top:
            top -= 1
            current = self.stack[top]
            for a in range(self.degree[current]):
                parent = self.parents[current, a]
                if parent == ancestor:
                    if current != node:
                        return True
                elif self.seen[parent] != self.visit:
                    self.seen[parent], self.stack[top] = self.visit, parent
                    top += 1
        return False

    cdef int place_of(self, int parent, int child) noexcept nogil:
        cdef int a
        for a in range(self.degree[child]):
            if self.parents[child, a] == parent:
                return a
        return -1

    cdef void toggle(self, int parent, int child) noexcept nogil:
        cdef int node, place = self.place_of(parent, child)
        if place < 0:
            self.parents[child, self.degree[child]] = parent
            self.degree[child] += 1
        else:
            self.degree[child] -= 1
            self.parents[child, place] = self.parents[child, self.degree[child]]
            self.parents[child, self.degree[child]] = -1
            for node in range(self.nodes):
                if self.any_blocked[node]:
                    self.blocked[node, :] = False
                    self.any_blocked[node] = False
                    self.choose_best(node)
        self.refresh(child)

    cdef bint step(self) noexcept nogil:
        cdef int a, node, other, parent = -1, child = -1
        cdef double change, best = LEAST_GAIN
        cdef bint reverse = False
        for node in range(self.nodes):
            if self.gain[node, self.best_other[node]] > best + LEAST_GAIN:
                child, parent = node, self.best_other[node]
                best = self.gain[child, parent]
        if child >= 0 and self.place_of(parent, child) < 0 and (
                self.place_of(child, parent) >= 0 or self.descends(parent, child)):
            self.blocked[child, parent] = self.any_blocked[child] = True
            self.choose_best(child)
            return True
        for node in range(self.nodes):
            for a in range(self.degree[node]):
                other = self.parents[node, a]
                change = self.gain[node, other] + self.gain[other, node]
                if change > best + LEAST_GAIN and not self.descends(node, other):
                    child, parent, best, reverse = node, other, change, True
        if child >= 0:
            self.toggle(parent, child)
        if reverse:
            self.toggle(child, parent)
        return child >= 0

    cdef void scramble(self, int[::1] rank, const int[:, ::1] arcs) noexcept nogil:
        """Point the given arcs along a random order."""
        cdef int a, node, low, high
        self.parents[:, :] = -1
        self.degree[:] = 0
        for node in range(self.nodes):
            for a in range(arcs.shape[1]):
                low, high = (node, arcs[node, a])
                if high >= 0:
                    if rank[low] > rank[high]:
                        low, high = high, low
                    if self.degree[high] < self.parents.shape[1]:
                        self.parents[high, self.degree[high]] = low
                        self.degree[high] += 1
        self.blocked[:, :] = False
        for node in range(self.nodes):
            if not self.stop.raised:
                self.refresh(node)

    def run(self, int restarts, uint64_t seed):
        """Climb from the empty graph, then from the best one with its arcs pointed at random.

        Returns each node's parents (filled up with -1), what each adds to the score, and the score.
        """
        cdef int[::1] rank = np.arange(self.nodes, dtype=np.intc)
        cdef int[:, ::1] arcs
        cdef Rng rng = stream(seed, 0)
        cdef int node, restart
        best = -INFINITY
        for restart in range(restarts + 1):
            with nogil:
                if restart:
                    shuffle(&rng, &rank[0], self.nodes)
                    self.scramble(rank, arcs)
                else:
                    for node in range(self.nodes):
                        if not self.stop.raised:
                            self.refresh(node, node)
                while not self.stop.raised and self.step():
                    pass
            if self.stop.raised:
                raise KeyboardInterrupt
            if np.sum(self.score) > best + LEAST_GAIN:
                best, arcs = np.sum(self.score), np.array(self.parents)
                worth = -np.take_along_axis(np.asarray(self.gain), np.asarray(arcs), 1)
        return np.asarray(arcs), worth, float(best)
