# The vector loops. `loops.pxi` is compiled once for each instruction set, and
# `loops` points at the widest build that the processor runs.
#
# Callers pad with zeros: samples to a multiple of SAMPLE_PAD, candidates to a
# multiple of CHUNK. No loop has a tail, and sums do not depend on addresses.
from libc.stdint cimport uint64_t

cdef enum:
    SAMPLE_PAD = 8
    CHUNK = 64
    GROUP = 16  # variables side by side while they are described
    TILE = 32  # candidates side by side in the float copy that `screen` reads

ctypedef const double* Column

cdef struct Loops:
    double (*dot)(Column a, Column b, int n) noexcept nogil
    void (*project)(Column matrix, int rows, int n, Column v, double* out) noexcept nogil
    void (*project_single)(const float* matrix, int rows, int n, Column v,
                           double* out) noexcept nogil
    void (*combine)(Column* columns, Column coefs, int k, int n, double* out) noexcept nogil
    void (*rank_one)(Column* rows, Column coefs, int k, int p, double square_by,
                     double plain_by, Column before, double* after) noexcept nogil
    void (*extremes)(Column x, int n, double* low, double* high, double* total) noexcept nogil
    void (*rises)(Column x, int bits, int stride, double* pattern) noexcept nogil
    void (*moments)(Column x, int n, Column mean, Column probe, double* out) noexcept nogil
    void (*weighted_gram)(Column* columns, int k, Column weight, int n, double* scratch,
                          double* out, int row_step, int column_step) noexcept nogil
    double (*factorise)(double* a, int k, double least_pivot, double* column) noexcept nogil
    void (*add_outer)(double* a, int stride, Column v, int k, double scale) noexcept nogil
    void (*exponentials)(Column x, int n, double* out) noexcept nogil
    double (*logistic)(Column eta, Column y, Column used, int n,
                       double* residual, double* weight) noexcept nogil
    void (*linear_gains)(Column variance, Column covariance, const float* offset, int p,
                         double residual, double least_residual, float exponent, float constant,
                         float* gain, float* effect) noexcept nogil
    void (*screen)(const float* tiles, int p, int n, const float* coefs, int groups, int step,
                   const float* weight, float share, float* fit, float* penalty,
                   float* effect) noexcept nogil
    float (*largest)(const float* x, int p) noexcept nogil
    double (*softmax)(const float* gain, int p, float top, float* weight,
                      float* chunk_total) noexcept nogil
    int (*above)(const float* x, int p, float threshold, int* found) noexcept nogil
    void (*accumulate)(const float* weight, const float* effect, int p, float scale,
                       float* total, float* signed_total) noexcept nogil
    void (*partial_correlations)(Column xz, Column yz, Column zz, int m, double xx, double yy,
                                 double xy, double* out) noexcept nogil
    void (*pack_signs)(const int* ranks, int n, unsigned int* greater,
                       unsigned int* untied) noexcept nogil
    long long (*differing_bits)(const uint64_t* a, const uint64_t* b, int words) noexcept nogil
    long long (*concordance)(const uint64_t* a, const uint64_t* a_untied, const uint64_t* b,
                             const uint64_t* b_untied, int words) noexcept nogil

cdef Loops* loops
