# The list L: the best models, within a window of the best one's posterior.
from libc.stdint cimport uint64_t

from pyx_core.model cimport Model
from pyx_core.rng cimport Rng

cdef struct Entry:
    Model model
    double log_marginal, log_posterior
    double weight  # relative to the best; 0 in a free entry
    long long visits
    bint explored

cdef class ModelList:
    cdef unsigned char[::1] memory
    cdef Entry* entries
    cdef int[::1] heap  # entry numbers: `count` in use, worst on top, then the free ones
    cdef int[::1] index  # a hash table of entry numbers, which may be stale
    cdef int capacity, indexed
    cdef readonly int count
    cdef double log_window
    cdef Entry* best

    cdef void clear(self) noexcept nogil
    cdef double cutoff(self) noexcept nogil
    cdef Entry* find(self, uint64_t key) noexcept nogil
    cdef Entry* offer(self, const Model* model, double log_marginal,
                      double log_posterior) noexcept nogil
    cdef void absorb(self, ModelList other) noexcept nogil

    # In proportion to the posterior; NULL if there is none.
    cdef Entry* draw(self, Rng* rng, bint unexplored) noexcept nogil

    cdef Entry* at(self, int place) noexcept nogil
    cdef void drop_worst(self) noexcept nogil
    cdef void enter_in_index(self, int number) noexcept nogil
