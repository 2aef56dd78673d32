# What a search needs from a family of regressions.
#
# Variable j owns column j. A categorical one also owns columns extra[j] to
# extra[j + 1], which follow the first columns of all the variables.
from pyx_core.model cimport Model
from pyx_core.stop cimport Stop

cdef extern from *:
    """
    #define BARRED (-1e30f)
    """
    const float BARRED  # the log weight of a variable that may not enter

cdef class Scorer:
    cdef readonly int variables, max_size
    cdef int width, max_columns
    cdef const int[::1] extra
    cdef int[::1] blocks  # the variables with more than one column
    cdef int[::1] chosen  # the columns of the model being scored
    cdef float[::1] log_weight  # each variable's log prior weight
    cdef float[::1] gain, effect
    cdef bint estimates  # whether `gain` is only an estimate for some candidates
    cdef Stop stop

    cdef int list_columns(self, const Model* model, int* out) noexcept nogil

    # The log marginal likelihood. With `estimates` it may be off by a hundredth, unless `exact`.
    cdef double score(self, const Model* model) noexcept nogil
    cdef double exact(self, const Model* model) noexcept nogil
    # What a variable that is not in the model would add to its score.
    cdef double worth(self, const Model* model, int variable) noexcept nogil

    # Returns score(base) up to rounding. Fills in, for each variable that could be added,
    # `gain` (the change in score, plus its log weight) and `effect` (a strength, with a sign
    # unless either side has three or more categories).
    cdef double extend(self, const Model* base) noexcept nogil
