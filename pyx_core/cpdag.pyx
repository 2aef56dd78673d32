"""Orients a skeleton: colliders first, then Meek's three rules."""
import numpy as np

cimport cython


cdef inline Py_ssize_t find(const long long[::1] keys, long long key) noexcept nogil:
    cdef Py_ssize_t middle, low = 0, high = keys.shape[0]
    while low < high:
        middle = (low + high) // 2
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low if low < keys.shape[0] and keys[low] == key else -1


@cython.final
cdef class Orientation:
    """`heads[edge, 1]` is an arrowhead at the edge's higher end, `heads[edge, 0]` at its lower.

    Colliders that disagree leave both, and the rules then neither use nor change that edge.
    """
    cdef const Py_ssize_t[::1] starts
    cdef const int[::1] neighbours, edges
    cdef const long long[::1] pairs
    cdef long long nodes
    cdef readonly unsigned char[:, ::1] heads

    def __init__(self, graph, pairs):
        """`pairs` is low * nodes + high for each edge, ascending."""
        self.starts, self.neighbours, self.edges = graph.starts, graph.neighbours, graph.edges
        self.pairs, self.nodes = pairs, len(graph.starts) - 1
        self.heads = np.zeros((len(pairs), 2), np.uint8)

    cdef inline long long key(self, int a, int b) noexcept nogil:
        return min(a, b) * self.nodes + max(a, b)

    cdef inline bint points(self, Py_ssize_t edge, int tail, int head) noexcept nogil:
        return self.heads[edge, <int>(head > tail)] and not self.heads[edge, <int>(tail > head)]

    cdef inline bint is_open(self, Py_ssize_t edge) noexcept nogil:
        return not self.heads[edge, 0] and not self.heads[edge, 1]

    def mark_colliders(self, const long long[::1] separated, const int[:, ::1] separators,
                       const long long[::1] forbidden):
        """A missing pair that is in neither sorted list was separated by the empty set."""
        cdef Py_ssize_t a, b, j, row
        cdef int x, y, z
        cdef bint collides
        with nogil:
            for z in range(self.nodes):
                for a in range(self.starts[z], self.starts[z + 1]):
                    for b in range(self.starts[z], a):
                        x, y = self.neighbours[a], self.neighbours[b]
                        if max(find(self.pairs, self.key(x, y)),
                               find(forbidden, self.key(x, y))) >= 0:
                            continue
                        row, collides = find(separated, self.key(x, y)), True
                        for j in range(separators.shape[1] if row >= 0 else 0):
                            collides &= separators[row, j] != z
                        if collides:
                            self.heads[self.edges[a], <int>(z > x)] = True
                            self.heads[self.edges[b], <int>(z > y)] = True

    cdef bint compelled(self, int a, int b) noexcept nogil:
        cdef Py_ssize_t at, other, onward, second
        cdef int c, d
        for at in range(self.starts[a], self.starts[a + 1]):
            c = self.neighbours[at]
            if c == b:
                continue
            onward = find(self.pairs, self.key(c, b))
            if onward < 0:
                if self.points(self.edges[at], c, a):
                    return True
            elif self.points(onward, c, b):
                if self.points(self.edges[at], a, c):
                    return True
                for other in range(self.starts[a], at if self.is_open(self.edges[at]) else 0):
                    d = self.neighbours[other]
                    second = find(self.pairs, self.key(d, b))
                    if (second >= 0 and self.is_open(self.edges[other])
                            and self.points(second, d, b) and find(self.pairs, self.key(c, d)) < 0):
                        return True
        return False

    def propagate(self):
        cdef Py_ssize_t at
        cdef int a, b
        cdef bint changed = True
        with nogil:
            while changed:
                changed = False
                for a in range(self.nodes):
                    for at in range(self.starts[a], self.starts[a + 1]):
                        b = self.neighbours[at]
                        if self.is_open(self.edges[at]) and self.compelled(a, b):
                            self.heads[self.edges[at], <int>(b > a)] = changed = True
