"""Metropolis-Hastings, proposing independently from a t distribution round the mode."""
from libc.math cimport INFINITY, log, log1p, sqrt
from libc.string cimport memcpy

from pyx_core.cholesky cimport backward
from pyx_core.rng cimport gamma, normal, uniform

cdef enum:
    BURN_IN = 8

cdef int run_chain(Newton newton, Rng* rng, int count, double* out) noexcept nogil:
    cdef int i, step, size = newton.size, accepted = 0
    cdef double freedom = 6 + size  # heavier tails than the normal prior lets the target have
    cdef double* proposal = &newton.step[0]
    cdef double* state = out
    cdef double scale, length, ratio, state_ratio = -INFINITY
    for step in range(-BURN_IN, count):
        if step > 0:
            memcpy(state + size, state, size * sizeof(double))
            state += size
        scale = sqrt(freedom / (2 * gamma(rng, freedom / 2)))
        length = 0
        for i in range(size):
            proposal[i] = scale * normal(rng)
            length += proposal[i] * proposal[i]
        backward(&newton.factor[0], size, proposal)
        for i in range(size):
            proposal[i] += newton.beta[i]
        ratio = newton.log_posterior(proposal) + (freedom + size) / 2 * log1p(length / freedom)
        if log(uniform(rng)) < ratio - state_ratio:
            memcpy(state, proposal, size * sizeof(double))
            state_ratio = ratio
            accepted += step >= 0
    return accepted
