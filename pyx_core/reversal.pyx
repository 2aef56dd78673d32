"""Orients a skeleton by hill climbing on the MIT score, with reversals as the only move."""
import numpy as np

cimport cython
from libc.math cimport NAN, isnan
from libc.stdint cimport uint64_t

from pyx_core.mit cimport Mit
from pyx_core.rng cimport Rng, shuffle, stream
from pyx_core.stop cimport Stop


@cython.final
cdef class Reverser:
    """The graph is its topological order: every edge points from the earlier end to the later."""
    cdef Mit mit
    cdef Stop stop
    cdef const Py_ssize_t[::1] starts
    cdef const int[::1] neighbours, low, high
    cdef int[::1] order, rank, scratch, stack, seen, turns
    cdef int[::1] between  # for each edge a common neighbour that once lay between its ends
    cdef long long[::1] changed, tried  # clock times, of nodes and of edges
    cdef double[::1] penalty, fit  # a fit is NaN until a decision needs it
    cdef int visit
    cdef long long clock

    def __init__(self, Mit mit, graph, low, high, Stop stop):
        nodes = len(graph.starts) - 1
        self.mit, self.stop, self.low, self.high = mit, stop, low, high
        self.starts, self.neighbours = graph.starts, graph.neighbours
        self.order = np.arange(nodes, dtype=np.intc)
        self.rank, self.scratch, self.stack, self.seen = np.zeros((4, nodes), np.intc)
        self.turns = np.arange(len(low), dtype=np.intc)
        self.between = np.array(low)
        self.changed, self.tried = np.zeros(nodes, np.longlong), np.zeros(len(low), np.longlong)
        self.penalty, self.fit = np.zeros((2, nodes))

    cdef int list_parents(self, int child, int flipped) noexcept nogil:
        """Into `scratch`, as they would be if the edge to `flipped` were reversed."""
        cdef Py_ssize_t at
        cdef int other, count = 0
        for at in range(self.starts[child], self.starts[child + 1]):
            other = self.scratch[count] = self.neighbours[at]
            count += (self.rank[other] < self.rank[child]) != (other == flipped)
        return count

    cdef double penalty_of(self, int child, int flipped) noexcept nogil:
        return self.mit.penalty(child, &self.scratch[0], self.list_parents(child, flipped))

    cdef double fit_of(self, int child, int flipped) noexcept nogil:
        self.mit.split(&self.scratch[0], self.list_parents(child, flipped))
        return self.mit.fit(child)

    cdef double present_fit(self, int child) noexcept nogil:
        if isnan(self.fit[child]):
            self.fit[child] = self.fit_of(child, -1)
        return self.fit[child]

    cdef bint has_shortcut(self, int edge, int tail, int head) noexcept nogil:
        """A path of two arcs: the commonest obstacle to a reversal, and the cheapest to see."""
        cdef Py_ssize_t at
        cdef int other = self.between[edge]
        if self.rank[tail] < self.rank[other] < self.rank[head]:
            return True
        self.visit += 1
        for at in range(self.starts[head], self.starts[head + 1]):
            self.seen[self.neighbours[at]] = self.visit
        for at in range(self.starts[tail], self.starts[tail + 1]):
            other = self.neighbours[at]
            if (self.seen[other] == self.visit
                    and self.rank[tail] < self.rank[other] < self.rank[head]):
                self.between[edge] = other
                return True
        return False

    cdef bint reverse(self, int tail, int head) noexcept nogil:
        """Move the tail and its descendants behind the head, unless the head is one of them."""
        cdef Py_ssize_t at
        cdef int node, other, place, top = 1, first = self.rank[tail], last = self.rank[head]
        self.visit += 1
        self.stack[0], self.seen[tail] = tail, self.visit
        while top:
            top -= 1
            node = self.stack[top]
            for at in range(self.starts[node], self.starts[node + 1]):
                other = self.neighbours[at]
                if other == head and node != tail:
                    return False
                if self.rank[node] < self.rank[other] < last and self.seen[other] != self.visit:
                    self.seen[other], self.stack[top] = self.visit, other
                    top += 1
        for place in range(first, last + 1):
            node = self.order[place]
            if self.seen[node] == self.visit:
                self.stack[top] = node
                top += 1
            else:
                self.order[place - top], self.rank[node] = node, place - top
        for place in range(top):
            node = self.order[last - place] = self.stack[top - 1 - place]
            self.rank[node] = last - place
        return True

    cdef bint improve(self, int edge) noexcept nogil:
        cdef int tail = self.low[edge], head = self.high[edge]
        cdef double tail_penalty, head_penalty, before, gain, tail_fit = NAN, head_fit = NAN
        if self.tried[edge] > max(self.changed[tail], self.changed[head]):
            return False
        if self.rank[tail] > self.rank[head]:
            tail, head = head, tail
        if self.has_shortcut(edge, tail, head):
            return False
        self.clock += 1
        tail_penalty, head_penalty = self.penalty_of(tail, head), self.penalty_of(head, tail)
        before = self.penalty[tail] + self.penalty[head]
        gain = before - tail_penalty - head_penalty - 1e-9 * (before + self.mit.samples)
        # A fit lies between 0 and -alone, so with many parents the penalties decide.
        if self.mit.alone[tail] < gain <= -self.mit.alone[head]:
            tail_fit, head_fit = self.fit_of(tail, head), self.fit_of(head, tail)
            gain += tail_fit + head_fit - self.present_fit(tail) - self.present_fit(head)
        if gain <= 0:
            self.tried[edge] = self.clock
            return False
        if not self.reverse(tail, head):
            return False
        self.penalty[tail], self.penalty[head] = tail_penalty, head_penalty
        self.fit[tail], self.fit[head] = tail_fit, head_fit
        self.changed[tail] = self.changed[head] = self.clock
        return True

    def climb(self, uint64_t seed, uint64_t number):
        """From one random acyclic start: the score, and each node's place in the order."""
        cdef Rng rng = stream(seed, number)
        cdef int i, nodes = self.order.shape[0]
        cdef double score = 0
        cdef bint improved = self.turns.shape[0] > 0
        with nogil:
            self.clock += 1
            for i in range(nodes):
                self.order[i], self.changed[i] = i, self.clock
            shuffle(&rng, &self.order[0], nodes)
            for i in range(nodes):
                self.rank[self.order[i]] = i
            for i in range(nodes):
                self.penalty[i], self.fit[i] = self.penalty_of(i, -1), NAN
            for i in range(self.turns.shape[0]):
                self.turns[i] = i
            if improved:
                shuffle(&rng, &self.turns[0], self.turns.shape[0])
            while improved and not self.stop.raised:
                improved = False
                for i in range(self.turns.shape[0]):
                    improved |= not self.stop.raised and self.improve(self.turns[i])
            for i in range(nodes):
                score += self.present_fit(i) - self.penalty[i]
        return score, np.array(self.rank)
