"""The ordered Gibbs sampler of a dependency network.

The state is one row of the design. A variable's turn draws one of its regressions, then that
regression's coefficients, then the value. The coefficients' posterior does not depend on the
state, so those without a closed form are drawn beforehand by Metropolis-Hastings, into a pool.
"""
import numpy as np

from libc.math cimport INFINITY, exp, fabs, sqrt
from libc.stdint cimport uint64_t

from pyx_core.rng cimport Rng, below, stream, student, uniform
from pyx_core.stop cimport Stop

cdef enum:
    MAX_CLASSES = 64

cdef struct Conditional:
    int variable, models, width
    const double* cumulative  # of the models' weights
    const int* columns  # models x width, filled up with -1
    # Linear: see LinearScorer.posteriors.
    const double* mean
    const double* root
    const double* shape
    const double* scale
    # Discrete.
    int levels, classes, pool_size, own_count
    const double* pool  # models x pool_size x (fixed + width) x classes
    const int* own_columns
    const double* coding  # levels x own_count


cdef const double* doubles(list keep, values) except NULL:
    cdef const double[::1] flat = np.ascontiguousarray(values, np.float64).ravel()
    keep.append(flat)
    return &flat[0]


cdef const int* integers(list keep, values) except NULL:
    cdef const int[::1] flat = np.ascontiguousarray(values, np.intc).ravel()
    keep.append(flat)
    return &flat[0]


cdef inline double draw_number(const Conditional* c, int model, const double* state,
                               Rng* rng) noexcept nogil:
    """Drawing the variance, the coefficients and the noise comes to one t deviate."""
    cdef const int* columns = c.columns + model * c.width
    cdef const double* root = c.root + model * c.width * c.width
    cdef double centre = 0, spread = 1, total
    cdef int a, b
    for a in range(c.width):
        if columns[a] < 0:
            break
        centre += c.mean[model * c.width + a] * state[columns[a]]
        total = 0
        for b in range(a + 1):
            total += root[a * c.width + b] * state[columns[b]]
        spread += total * total
    return centre + student(rng, 2 * c.shape[model]) * sqrt(spread * c.scale[model]
                                                            / c.shape[model])


cdef inline int draw_level(const Conditional* c, int model, const double* state,
                           const double* fixed, int fixed_count, Rng* rng) noexcept nogil:
    cdef const int* columns = c.columns + model * c.width
    cdef const double* beta = c.pool + (<Py_ssize_t>model * c.pool_size + below(rng, c.pool_size)
                                        ) * (fixed_count + c.width) * c.classes
    cdef double[MAX_CLASSES] eta
    cdef double top = -INFINITY, total = 0
    cdef int a, level
    for level in range(c.classes):
        eta[level] = 0
        for a in range(fixed_count):
            eta[level] += beta[a * c.classes + level] * fixed[a]
        for a in range(c.width):
            if columns[a] >= 0:
                eta[level] += beta[(fixed_count + a) * c.classes + level] * state[columns[a]]
        top = max(top, eta[level])
    if c.classes == 1:
        return uniform(rng) * (1 + exp(-eta[0])) < 1
    for level in range(c.classes):
        total += exp(eta[level] - top)
        eta[level] = total
    total *= uniform(rng)
    level = 0
    while eta[level] < total:
        level += 1
    return level


cdef class GibbsSampler:
    cdef unsigned char[::1] memory
    cdef Conditional* conditionals
    cdef int count
    cdef list arrays

    def __init__(self, int variables):
        self.memory = np.zeros((variables + 1) * sizeof(Conditional), np.uint8)
        self.conditionals = <Conditional*>&self.memory[0]
        self.arrays = []

    cdef Conditional* append(self, int variable, weights, columns) except NULL:
        cdef Conditional* c = self.conditionals + self.count
        self.count += 1
        c.variable = variable
        c.models, c.width = columns.shape
        c.cumulative = doubles(self.arrays, np.cumsum(weights) / np.sum(weights))
        c.columns = integers(self.arrays, columns)
        return c

    def add_linear(self, int variable, weights, columns, mean, root, shape, scale):
        cdef Conditional* c = self.append(variable, weights, columns)
        c.mean, c.root = doubles(self.arrays, mean), doubles(self.arrays, root)
        c.shape, c.scale = doubles(self.arrays, shape), doubles(self.arrays, scale)

    def add_discrete(self, int variable, weights, columns, pool, own_columns, coding):
        cdef Conditional* c = self.append(variable, weights, columns)
        c.pool_size, c.classes = pool.shape[1], pool.shape[3]
        c.levels, c.own_count = coding.shape
        c.pool, c.coding = doubles(self.arrays, pool), doubles(self.arrays, coding)
        c.own_columns = integers(self.arrays, own_columns)

    def run(self, double[:, ::1] states, const double[:, ::1] fixed, const double[:, ::1] offsets,
            int burn_in, int thin, int draws, double bound, uint64_t seed, uint64_t first,
            Stop stop):
        """Run a chain from each row of `states`, in place.

        A row of `fixed` is that chain's intercept and covariates, and one of `offsets` what the
        covariates take from each column. Returns chains x draws x columns, and the chain in which
        a value passed `bound`, or -1.
        """
        cdef double[:, :, ::1] out = np.zeros((states.shape[0], draws, states.shape[1]))
        cdef const Conditional* c
        cdef double* state
        cdef Py_ssize_t chain, sweep, turn, a
        cdef int model, level, diverged = -1
        cdef double pick
        cdef Rng rng
        with nogil:
            for chain in range(states.shape[0]):
                rng, state = stream(seed, first + chain), &states[chain, 0]
                for sweep in range(1 - burn_in, <Py_ssize_t>thin * draws + 1):
                    if stop.raised or diverged >= 0:
                        break
                    for turn in range(self.count):
                        c = self.conditionals + turn
                        model, pick = 0, uniform(&rng)
                        while model < c.models - 1 and c.cumulative[model] < pick:
                            model += 1
                        if c.levels:
                            level = draw_level(c, model, state, &fixed[chain, 0], fixed.shape[1],
                                               &rng)
                            for a in range(c.own_count):
                                state[c.own_columns[a]] = (c.coding[level * c.own_count + a]
                                                           - offsets[chain, c.own_columns[a]])
                        else:
                            state[c.variable] = draw_number(c, model, state, &rng)
                            if not fabs(state[c.variable]) < bound:
                                diverged = chain
                    if sweep > 0 and sweep % thin == 0:
                        for a in range(states.shape[1]):
                            out[chain, sweep // thin - 1, a] = state[a]
        return np.asarray(out), diverged
