from pyx_core.newton cimport Newton
from pyx_core.rng cimport Rng

# Draws from the posterior of the model that `newton` has just fitted, into
# out (count x coefficients). Returns how many proposals were accepted.
cdef int run_chain(Newton newton, Rng* rng, int count, double* out) noexcept nogil
