# SplitMix64. A kernel owns its state, so threads share nothing.
from libc.math cimport exp, log, sqrt
from libc.stdint cimport uint64_t

ctypedef uint64_t Rng


cdef inline uint64_t mix(uint64_t z) noexcept nogil:
    z += 0x9e3779b97f4a7c15ULL
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL
    return z ^ (z >> 31)


cdef inline Rng stream(uint64_t seed, uint64_t number) noexcept nogil:
    return mix(mix(seed) + number)


cdef inline double uniform(Rng* rng) noexcept nogil:
    """Strictly between 0 and 1."""
    rng[0] += 0x9e3779b97f4a7c15ULL
    return (<long long>(mix(rng[0]) >> 12) + 0.5) * (1.0 / 4503599627370496.0)


cdef inline int below(Rng* rng, int count) noexcept nogil:
    return <int>(uniform(rng) * count)


cdef inline void shuffle(Rng* rng, int* items, int count) noexcept nogil:
    cdef int i, j
    for i in range(1, count):
        j = below(rng, i + 1)
        items[i], items[j] = items[j], items[i]


cdef inline double in_disc(Rng* rng, double* x) noexcept nogil:
    """A point of the unit disc: sets its x, and returns its squared radius."""
    cdef double y, radius = 1
    while radius >= 1:
        x[0], y = 2 * uniform(rng) - 1, 2 * uniform(rng) - 1
        radius = x[0] * x[0] + y * y
    return radius


cdef inline double normal(Rng* rng) noexcept nogil:
    """Marsaglia's polar method."""
    cdef double x, radius = in_disc(rng, &x)
    return x * sqrt(-2 * log(radius) / radius)


cdef inline double student(Rng* rng, double freedom) noexcept nogil:
    """Bailey's polar method."""
    cdef double x, radius = in_disc(rng, &x)
    return x * sqrt(freedom * (exp(-2 / freedom * log(radius)) - 1) / radius)


cdef inline double gamma(Rng* rng, double shape) noexcept nogil:
    """Marsaglia and Tsang's method, for a shape of at least 1."""
    cdef double d = shape - 1 / 3.0, x, v, u
    while True:
        x = normal(rng)
        v = 1 + x / sqrt(9 * d)
        if v > 0:
            v = v * v * v
            u = uniform(rng)
            if u < 1 - 0.0331 * x * x * x * x or log(u) < 0.5 * x * x + d * (1 - v + log(v)):
                return d * v
