# A scorer, a prior and a model list: the moves that all searches are made of.
from pyx_core.model cimport Model
from pyx_core.model_list cimport ModelList
from pyx_core.rng cimport Rng
from pyx_core.scorer cimport Scorer

cdef class Explorer:
    cdef readonly Scorer scorer
    cdef readonly ModelList models
    cdef readonly long long evaluations
    cdef public long long budget  # of evaluations
    cdef Rng rng
    cdef int candidates, max_size
    cdef double[::1] size_prior
    cdef double[:, ::1] improvements  # evaluations, best log posterior
    cdef int improved
    cdef bint listing  # whether scored models are offered to the list
    cdef int[::1] found

    # Set by `look_beyond`: base + j has log posterior offset + scorer.gain[j].
    cdef double offset
    cdef float top  # the largest gain
    # Set by `weigh`.
    cdef float[::1] weight, chunk_total
    cdef double total

    cdef bint finished(self) noexcept nogil
    cdef double log_prior(self, const Model* model) noexcept nogil
    cdef double record(self, const Model* model, double log_marginal) noexcept nogil

    # Score a model and offer it to the list. Both return its log posterior.
    cdef double visit(self, const Model* model) noexcept nogil
    # The same for `base` and everything with one variable more.
    cdef double look_beyond(self, const Model* base) noexcept nogil

    # The log of the summed posteriors of those larger models.
    cdef double weigh(self) noexcept nogil
    cdef int draw_addition(self) noexcept nogil
    cdef int best_addition(self) noexcept nogil
    cdef int random_outsider(self, const Model* model) noexcept nogil
