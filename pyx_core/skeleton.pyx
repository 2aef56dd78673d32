"""One order of a skeleton search: which conditioning sets each rule tries for an edge."""
import numpy as np

cimport cython
from libc.math cimport fabs

from pyx_core.independence cimport SubsetTest

cpdef enum Rule:
    COMMON  # PCA-CMI: neighbours of both ends
    WEIGHTED  # IPCA-CMI: neighbours of either end that block many paths
    EITHER  # PC: the neighbours of one end, then those of the other

cpdef enum Verdict:
    UNTESTED
    KEPT
    REMOVED
    UNDECIDED  # within the limit


@cython.final
cdef class Adjacency:
    """Each node's neighbours, the most correlated first, with the edges that lead to them."""
    cdef const int[::1] low, high
    cdef readonly const Py_ssize_t[::1] starts
    cdef readonly const int[::1] neighbours, edges
    cdef const double[::1] correlation, along
    cdef public unsigned char[::1] alive
    # IPCA-CMI's: each neighbour's weight, and each node's place in the acyclic order.
    cdef public const int[::1] weights, rank
    cdef readonly int largest_degree

    def __init__(self, int nodes, const int[::1] low, const int[::1] high,
                 const double[::1] correlation):
        degrees = np.bincount(low, minlength=nodes) + np.bincount(high, minlength=nodes)
        self.starts = np.append(0, np.cumsum(degrees))
        # Strength above, the edge's number below: a plain sort is ten times a stable one's speed.
        keys = (~np.abs(correlation, dtype="f4").view("u4")).astype("u8") << np.uint64(32)
        cdef unsigned int[::1] order = np.sort(keys | np.arange(len(keys), dtype="u8")).astype("u4")
        cdef Py_ssize_t[::1] cursor = np.array(self.starts)
        cdef int[:, ::1] lists = np.empty((2, 2 * low.shape[0]), np.intc)
        cdef double[::1] along = np.empty(2 * low.shape[0])
        cdef Py_ssize_t i, edge, at
        cdef int node, other, _end
        with nogil:
            for i in range(order.shape[0]):
                edge = order[i]
                node, other = low[edge], high[edge]
                for _end in range(2):
                    at = cursor[node]
                    cursor[node] += 1
                    lists[0, at], lists[1, at], along[at] = other, edge, correlation[edge]
                    node, other = other, node
        self.low, self.high, self.correlation, self.along = low, high, correlation, along
        self.neighbours, self.edges = lists[0], lists[1]
        self.alive = np.ones(low.shape[0], np.uint8)
        self.largest_degree = degrees.max()


@cython.final
cdef class EdgeJudge:
    cdef Adjacency graph
    cdef SubsetTest test
    cdef Rule rule
    cdef bint in_place
    cdef int marked  # the node whose neighbours `place` holds
    cdef Py_ssize_t[::1] place  # in the adjacency lists; stale unless it lies in that node's
    cdef int[::1] heavy, weight_of, tally
    cdef long long[::1] taken
    cdef long long round

    def __init__(self, Adjacency graph, SubsetTest test, Rule rule, bint in_place):
        """With `in_place`, a removal counts at once; otherwise the graph is only read."""
        self.graph, self.test, self.rule, self.in_place = graph, test, rule, in_place
        self.marked = -1
        self.place = np.full(graph.starts.shape[0], -1, np.intp)
        self.taken = np.zeros(graph.starts.shape[0], np.longlong)
        self.heavy, self.weight_of = np.zeros((2, graph.starts.shape[0]), np.intc)
        self.tally = np.zeros(2 * graph.largest_degree + 2, np.intc)

    cdef inline bint stands(self, Py_ssize_t at) noexcept nogil:
        return not self.in_place or self.graph.alive[self.graph.edges[at]]

    cdef inline void enlist(self, int member, int z, double xz, double yz) noexcept nogil:
        self.test.pool[member], self.test.xz[0, member], self.test.yz[0, member] = z, xz, yz

    cdef int pool_common(self, int x, int y, int most) noexcept nogil:
        """The weakest neighbours come first: they are the likeliest to leave the edge standing."""
        cdef Py_ssize_t at, other, start = self.graph.starts[x], end = self.graph.starts[x + 1]
        cdef int size = 0
        if self.marked != x:
            self.marked = x
            for at in range(start, end):
                self.place[self.graph.neighbours[at]] = at
        for at in range(self.graph.starts[y + 1] - 1, self.graph.starts[y] - 1, -1):
            other = self.place[self.graph.neighbours[at]]
            if start <= other < end and self.stands(at) and self.stands(other):
                self.enlist(size, self.graph.neighbours[at], self.graph.along[other],
                            self.graph.along[at])
                size += 1
                if size == most:
                    break
        return size

    cdef int pool_side(self, int x, int y, int most) noexcept nogil:
        cdef Py_ssize_t at
        cdef int z, size = 0
        for at in range(self.graph.starts[x], self.graph.starts[x + 1]):
            z = self.graph.neighbours[at]
            if z != y and size < most and self.stands(at):
                self.enlist(size, z, self.graph.along[at], self.test.correlate(y, z))
                size += 1
            elif size == most:
                break
        return size

    cdef int weigh_neighbours(self, int x, int y) noexcept nogil:
        """List the other neighbours of x and y whose weight reaches the median of them all.

        A common neighbour counts once, by its lower weight, and not for the path through it
        between x and y themselves.
        """
        cdef Py_ssize_t at
        cdef int i, z, _end, kept = 0, count = 0, node = x
        cdef int median
        self.round += 1
        for _end in range(2):
            for at in range(self.graph.starts[node + 1] - 1, self.graph.starts[node] - 1, -1):
                z = self.graph.neighbours[at]
                if z == x or z == y or not self.stands(at):
                    continue
                if self.taken[z] != self.round:
                    self.taken[z], self.weight_of[z] = self.round, self.graph.weights[at]
                    self.heavy[count] = z
                    count += 1
                else:
                    self.weight_of[z] = min(self.weight_of[z], self.graph.weights[at]) + (
                        1 if self.graph.rank[z] > max(self.graph.rank[x], self.graph.rank[y])
                        else -1)
            node = y
        if not count:
            return 0
        for i in range(count):
            self.tally[self.weight_of[self.heavy[i]] + self.graph.largest_degree] += 1
        # No weight lies between the two middle ones, so the upper stands for their mean.
        median = -self.graph.largest_degree
        for i in range(self.tally.shape[0]):
            kept += self.tally[i]
            self.tally[i] = 0
            median += kept <= count // 2
        kept = 0
        for i in range(count):
            self.heavy[kept] = self.heavy[i]
            kept += self.weight_of[self.heavy[i]] >= median
        return kept

    cdef int pool_heavy(self, int x, int y, int size) noexcept nogil:
        cdef int i
        for i in range(size):
            self.enlist(i, self.heavy[i], self.test.correlate(x, self.heavy[i]),
                        self.test.correlate(y, self.heavy[i]))
        return size

    cdef double search(self, int edge) noexcept nogil:
        """Try small pools first, which settle most edges. Returns the subsets that there are."""
        cdef int x = self.graph.low[edge], y = self.graph.high[edge], order = self.test.order
        cdef int side, size, most = order + 3, sides = 2 if self.rule == EITHER else 1
        cdef bint[2] exhausted = [False, sides == 1]
        cdef int heavy = self.weigh_neighbours(x, y) if self.rule == WEIGHTED else 0
        cdef double subsets = 0
        while not (exhausted[0] and exhausted[1]):
            for side in range(sides):
                if exhausted[side]:
                    continue
                if self.rule == COMMON:
                    size = self.pool_common(x, y, most)
                elif self.rule == WEIGHTED:
                    size = self.pool_heavy(x, y, min(most, heavy))
                else:
                    size = self.pool_side(y if side else x, x if side else y, most)
                if self.test.tests <= self.test.limit:
                    self.test.run(self.graph.correlation[edge], size)
                if self.test.settled:
                    return 1
                if size < most:
                    exhausted[side] = True
                    subsets += choose(size, order)
            most *= 6 if order == 1 else 3
        return subsets

    def judge(self, const Py_ssize_t[::1] edges, long long limit, unsigned char[::1] verdict,
              double[::1] correlation, int[:, ::1] separators):
        """Fill in each edge's verdict, deciding partial correlation (signed square) and, if
        there is room, separating set.

        Returns the tests made, the most that the undecided edges could need, and how many tests
        met an exact linear relation.
        """
        cdef Py_ssize_t i, j, edge
        cdef double subsets, tests = 0, pending = 0
        with nogil:
            for i in range(edges.shape[0]):
                if self.test.stop.raised:
                    break
                edge = edges[i]
                self.test.begin(limit)
                subsets = self.search(edge)
                tests += self.test.tests
                if not self.test.settled and self.test.tests > limit:
                    verdict[edge] = UNDECIDED
                    pending += subsets
                elif self.test.extreme < 0:
                    verdict[edge] = UNTESTED
                elif self.test.settled != self.test.any_separates:
                    verdict[edge] = KEPT
                    if fabs(self.test.correlation) < fabs(correlation[edge]):
                        correlation[edge] = self.test.correlation
                else:
                    verdict[edge] = REMOVED
                    if self.in_place:
                        self.graph.alive[edge] = False
                    for j in range(self.test.order if separators.shape[0] else 0):
                        separators[edge, j] = self.test.subset[j]
        return tests, pending, self.test.undefined


cdef inline double choose(int n, int k) noexcept nogil:
    cdef double count = n >= k
    cdef int i
    for i in range(k if n >= k else 0):
        count = count * (n - i) / (i + 1)
    return count
