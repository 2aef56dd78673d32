"""The part that all scorers share."""
import numpy as np

from pyx_core.model cimport MAX_SIZE, add, read_row
from pyx_core.simd cimport CHUNK

from pyx_core.simd import padded, zeros

LARGEST_MODEL = MAX_SIZE

cdef class Scorer:
    def __init__(self, extra, int max_size, Stop stop):
        if not 1 <= max_size <= MAX_SIZE:
            raise ValueError(f"max_size must lie between 1 and {MAX_SIZE}")
        widths = 1 + np.diff(extra)
        self.extra = extra
        self.variables = len(widths)
        self.blocks = np.flatnonzero(widths > 1).astype(np.intc)
        self.max_size = max_size
        self.max_columns = max_size + np.sort(widths[widths > 1] - 1)[::-1][:max_size].sum()
        self.width = padded(extra[self.variables], CHUNK)
        self.chosen = np.zeros(self.max_columns, np.intc)
        self.log_weight = zeros(self.width, np.float32)
        self.log_weight[self.variables:] = BARRED
        self.gain = zeros(self.width, np.float32)
        self.effect = zeros(self.width, np.float32)
        self.stop = stop

    cdef int list_columns(self, const Model* model, int* out) noexcept nogil:
        cdef int i, column, count = 0
        for i in range(model.size):
            out[count] = model.members[i]
            count += 1
            for column in range(self.extra[model.members[i]], self.extra[model.members[i] + 1]):
                out[count] = column
                count += 1
        return count

    cdef double score(self, const Model* model) noexcept nogil:
        return 0

    cdef double exact(self, const Model* model) noexcept nogil:
        return self.score(model)

    cdef double worth(self, const Model* model, int variable) noexcept nogil:
        cdef Model other = model[0]
        add(&other, variable)
        return self.score(&other) - self.score(model)

    cdef double extend(self, const Model* base) noexcept nogil:
        return 0

    def scores(self, const int[:, ::1] models):
        """The log marginal likelihood of each row of members."""
        cdef double[::1] out = np.empty(models.shape[0])
        cdef Model model
        cdef Py_ssize_t i
        with nogil:
            for i in range(models.shape[0]):
                read_row(&model, &models[i, 0], models.shape[1])
                out[i] = self.exact(&model)
        return np.asarray(out)

    def extensions(self, const int[::1] members):
        """The score of the model with each variable added, as a search sees it."""
        cdef Model model
        read_row(&model, &members[0], members.shape[0])
        return self.extend(&model) + np.asarray(self.gain)[:self.variables].astype(np.float64)
