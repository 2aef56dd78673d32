# Vector types as wide as the build's registers, and elementary functions made of
# plain arithmetic, because compilers do not vectorise calls into libm.
from cython cimport floating
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy

cdef extern from *:
    """
    #if defined(__AVX512F__)
    #define VECTOR_BYTES 64
    #elif defined(__AVX2__)
    #define VECTOR_BYTES 32
    #else
    #define VECTOR_BYTES 16
    #endif
    #define VECTOR __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias))
    typedef double vdouble VECTOR;
    typedef float vfloat VECTOR;
    typedef unsigned int vint VECTOR;
    typedef float vhalf __attribute__((vector_size(VECTOR_BYTES / 2), aligned(4), may_alias));
    #if defined(__AVX512F__)  /* GCC splits the portable conversion in two */
    #include <immintrin.h>
    #define WIDENED(at) ((vdouble)_mm512_cvtps_pd(_mm256_loadu_ps(at)))
    #elif defined(__AVX2__)
    #include <immintrin.h>
    #define WIDENED(at) ((vdouble)_mm256_cvtps_pd(_mm_loadu_ps(at)))
    #else
    #define WIDENED(at) __builtin_convertvector(*(const vhalf*)(at), vdouble)
    #endif
    #define DOUBLES (VECTOR_BYTES / 8)
    #define FLOATS (VECTOR_BYTES / 4)
    #define NO_DOUBLES ((vdouble){0})
    #define NO_FLOATS ((vfloat){0})
    #define NO_INTS ((vint){0})
    #define EXCEED(a, b) ((vint)((a) > (b)))  /* all ones, which is -1, where true */
    #define DIFFER(a, b) ((vint)((a) != (b)))
    #define SCALED(scalar, vector) ((scalar) * (vector))
    """
    ctypedef double vdouble
    ctypedef float vfloat
    ctypedef unsigned int vint
    ctypedef double* OwnDoubles "double *__restrict"
    ctypedef float* OwnFloats "float *__restrict"
    ctypedef unsigned int* OwnBits "unsigned int *__restrict"
    enum:
        DOUBLES, FLOATS
    vdouble NO_DOUBLES
    vfloat NO_FLOATS
    vint NO_INTS
    vint exceed "EXCEED"(vint, vint) noexcept nogil
    vint differ "DIFFER"(vint, vint) noexcept nogil
    vdouble times "SCALED"(double, vdouble) noexcept nogil
    vfloat timesf "SCALED"(float, vfloat) noexcept nogil
    vdouble widened "WIDENED"(const float*) noexcept nogil
    int popcount "__builtin_popcountll"(uint64_t) noexcept nogil


cdef inline vdouble load(const double* at) noexcept nogil:
    return (<const vdouble*>at)[0]


cdef inline vdouble load_any(const floating* at) noexcept nogil:
    if floating is float:
        return widened(at)
    else:
        return load(at)


cdef inline void store(double* at, vdouble value) noexcept nogil:
    (<vdouble*>at)[0] = value


cdef inline vfloat loadf(const float* at) noexcept nogil:
    return (<const vfloat*>at)[0]


cdef inline vint loadi(const int* at) noexcept nogil:
    return (<const vint*>at)[0]


cdef inline void storef(float* at, vfloat value) noexcept nogil:
    (<vfloat*>at)[0] = value


cdef inline double lane_sum(vdouble value) noexcept nogil:
    cdef double[DOUBLES] lanes
    cdef double total = 0
    cdef int i
    store(lanes, value)
    for i in range(DOUBLES // 2):
        total += lanes[i] + lanes[i + DOUBLES // 2]
    return total


cdef inline float lane_sumf(vfloat value) noexcept nogil:
    cdef float[FLOATS] lanes
    cdef float total = 0
    cdef int i
    storef(lanes, value)
    for i in range(FLOATS // 4):
        total += ((lanes[i] + lanes[i + FLOATS // 2])
                  + (lanes[i + FLOATS // 4] + lanes[i + 3 * FLOATS // 4]))
    return total


cdef inline double exp_double(double x) noexcept nogil:
    """exp(x) to 1e-15, for x up to 700; it never falls below exp(-700)."""
    cdef double rounder = 6755399441055744.0  # adding it leaves an integer in the low bits
    cdef double shifted, r, series, scale
    cdef uint64_t bits
    x = max(x, -700.0)
    shifted = x * 1.4426950408889634 + rounder
    memcpy(&bits, &shifted, 8)
    shifted -= rounder
    r = x - shifted * 0.6931471803691238 - shifted * 1.9082149292705877e-10
    series = 1 / 39916800.0 + r * (1 / 479001600.0)
    series = 1 / 40320.0 + r * (1 / 362880.0 + r * (1 / 3628800.0 + r * series))
    series = 1 / 120.0 + r * (1 / 720.0 + r * (1 / 5040.0 + r * series))
    series = 1 + r * (1 + r * (0.5 + r * (1 / 6.0 + r * (1 / 24.0 + r * series))))
    bits = (bits + 1023) << 52
    memcpy(&scale, &bits, 8)
    return series * scale


cdef inline float exp_float(float x) noexcept nogil:
    """exp(x) to 1e-5, for x up to 80; zero below -60, which keeps denormals out."""
    cdef float rounder = 12582912, floor = -60, one = 1, zero = 0
    cdef float shifted = max(x, floor) * <float>1.442695041 + rounder
    cdef float r = max(x, floor) - (shifted - rounder) * <float>0.6931471806
    cdef float series = <float>(1 / 6.0) + r * (<float>(1 / 24.0) + r * <float>(1 / 120.0))
    cdef float scale
    cdef unsigned int bits
    memcpy(&bits, &shifted, 4)
    bits = (bits + 127) << 23
    memcpy(&scale, &bits, 4)
    scale *= one + r * (one + r * (<float>0.5 + r * series))
    return scale if x > floor else zero


cdef inline float log_float(float x) noexcept nogil:
    """log(x) to float precision, for positive x."""
    cdef int32_t bits, exponent
    cdef float mantissa, s, z, one = 1, two = 2
    memcpy(&bits, &x, 4)
    exponent = (bits - 0x3f3504f3) >> 23  # the mantissa lands between sqrt(1/2) and sqrt(2)
    bits -= exponent * 0x800000
    memcpy(&mantissa, &bits, 4)
    s = (mantissa - one) / (mantissa + one)
    z = s * s
    return (<float>exponent * <float>0.6931471806
            + s * (two + z * (<float>(2 / 3.0) + z * (<float>0.4 + z * <float>(2 / 7.0)))))
