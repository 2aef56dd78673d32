# A set of predictors, kept sorted, with a hash that follows each change.
from libc.stdint cimport uint64_t

from pyx_core.rng cimport mix

cdef enum:
    MAX_SIZE = 100

cdef struct Model:
    uint64_t key
    int size
    int[MAX_SIZE] members


cdef inline void make_empty(Model* model) noexcept nogil:
    model.size = 0
    model.key = 1


cdef inline bint holds(const Model* model, int variable) noexcept nogil:
    cdef int i
    for i in range(model.size):
        if model.members[i] == variable:
            return True
    return False


cdef inline void add(Model* model, int variable) noexcept nogil:
    cdef int i = model.size
    while i and model.members[i - 1] > variable:
        model.members[i] = model.members[i - 1]
        i -= 1
    model.members[i] = variable
    model.size += 1
    model.key ^= mix(variable)


cdef inline void drop(Model* model, int variable) noexcept nogil:
    cdef int i
    model.size -= 1
    for i in range(model.size):
        if model.members[i] >= variable:
            model.members[i] = model.members[i + 1]
    model.key ^= mix(variable)


cdef inline void write_row(const Model* model, int* row, int width) noexcept nogil:
    """Python sees a model as a row of members, filled up with -1."""
    cdef int i
    for i in range(width):
        row[i] = model.members[i] if i < model.size else -1


cdef inline void read_row(Model* model, const int* row, int width) noexcept nogil:
    cdef int i
    make_empty(model)
    for i in range(width):
        if row[i] >= 0:
            add(model, row[i])
