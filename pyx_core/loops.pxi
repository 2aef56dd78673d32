# The one source of the vector loops; `simd.pxd` states their padding rules.
from libc.math cimport INFINITY, fabs, log, sqrt, sqrtf

from pyx_core.simd cimport CHUNK, GROUP, TILE, Column, Loops

include "vectors.pxi"


cdef double dot(Column a, Column b, int n) noexcept nogil:
    cdef vdouble even = NO_DOUBLES, odd = NO_DOUBLES
    cdef Py_ssize_t i = 0
    while i + 2 * DOUBLES <= n:
        even += load(a + i) * load(b + i)
        odd += load(a + i + DOUBLES) * load(b + i + DOUBLES)
        i += 2 * DOUBLES
    if i < n:
        even += load(a + i) * load(b + i)
    return lane_sum(even + odd)


cdef inline void four_dots(Column v, const floating* a, const floating* b, const floating* c,
                           const floating* d, int n, double* out, int step) noexcept nogil:
    cdef vdouble x, sa = NO_DOUBLES, sb = NO_DOUBLES, sc = NO_DOUBLES, sd = NO_DOUBLES
    cdef Py_ssize_t i = 0
    while i < n:
        x = load(v + i)
        sa += x * load_any(a + i)
        sb += x * load_any(b + i)
        sc += x * load_any(c + i)
        sd += x * load_any(d + i)
        i += DOUBLES
    out[0] = lane_sum(sa)
    out[step] = lane_sum(sb)
    out[2 * step] = lane_sum(sc)
    out[3 * step] = lane_sum(sd)


cdef void project(const floating* matrix, int rows, int n, Column v, double* out) noexcept nogil:
    """out = matrix @ v"""
    cdef Py_ssize_t j, quarter = rows // 4, gap = quarter * n
    cdef const floating* row
    for j in range(quarter):  # four long streams prefetch better than four adjacent rows
        row = matrix + j * n
        four_dots(v, row, row + gap, row + 2 * gap, row + 3 * gap, n, out + j, quarter)
    for j in range(4 * quarter, rows):
        row = matrix + j * n
        four_dots(v, row, row, row, row, n, out + j, 0)


cdef void combine(Column* columns, Column coefs, int k, int n, double* out) noexcept nogil:
    """out = the sum of coefs[m] * columns[m]"""
    cdef vdouble total
    cdef Py_ssize_t i = 0, m
    while i < n:
        total = NO_DOUBLES
        for m in range(k):
            total += times(coefs[m], load(columns[m] + i))
        store(out + i, total)
        i += DOUBLES


cdef void rank_one(Column* rows, Column coefs, int k, int p, double square_by,
                   double plain_by, Column before, double* after) noexcept nogil:
    """With v the combination of rows: after = before + (square_by * v**2, plain_by * v)"""
    cdef vdouble[4] v
    cdef Py_ssize_t j = 0, m, u, at
    while j < p:
        for u in range(4):
            v[u] = NO_DOUBLES
        for m in range(k):
            for u in range(4):
                v[u] += times(coefs[m], load(rows[m] + j + u * DOUBLES))
        for u in range(4):
            at = j + u * DOUBLES
            store(after + at, load(before + at) + times(square_by, v[u] * v[u]))
            store(after + p + at, load(before + p + at) + times(plain_by, v[u]))
        j += 4 * DOUBLES


cdef void extremes(Column x, int n, OwnDoubles low, OwnDoubles high,
                   OwnDoubles total) noexcept nogil:
    """Of GROUP variables side by side. A NaN reaches only the total."""
    cdef Py_ssize_t i, g
    for g in range(GROUP):
        low[g], high[g], total[g] = INFINITY, -INFINITY, 0
    for i in range(n):
        for g in range(GROUP):
            low[g] = x[i * GROUP + g] if x[i * GROUP + g] < low[g] else low[g]
            high[g] = x[i * GROUP + g] if x[i * GROUP + g] > high[g] else high[g]
            total[g] += x[i * GROUP + g]


cdef void rises(Column x, int bits, int stride, OwnDoubles pattern) noexcept nogil:
    """Of GROUP variables side by side: a bit for whether each stride starts with a rise."""
    cdef Py_ssize_t i, g
    cdef int64_t[GROUP] found
    cdef Column at
    for g in range(GROUP):
        found[g] = 0
    for i in range(bits):
        at = x + i * stride * GROUP
        for g in range(GROUP):
            found[g] = 2 * found[g] + (<float>at[g] < <float>at[GROUP + g])
    for g in range(GROUP):
        pattern[g] = found[g]


cdef void moments(Column x, int n, Column mean, Column probe, OwnDoubles out) noexcept nogil:
    """Of GROUP variables side by side: the central sums of squares and cubes; then, of the values
    in single precision less the first, the product with `probe`, the sum and the sum of squares.
    """
    cdef Py_ssize_t i, g
    cdef double central, single
    for g in range(5 * GROUP):
        out[g] = 0
    for i in range(n):
        for g in range(GROUP):
            central = x[i * GROUP + g] - mean[g]
            single = <double><float>x[i * GROUP + g] - <double><float>x[g]
            out[g] += central * central
            out[GROUP + g] += central * central * central
            out[2 * GROUP + g] += single * probe[i]
            out[3 * GROUP + g] += single
            out[4 * GROUP + g] += single * single


cdef void weighted_gram(Column* columns, int k, Column weight, int n, double* scratch,
                        double* out, int row_step, int column_step) noexcept nogil:
    """The lower triangle of columns' diag(weight) columns."""
    cdef Py_ssize_t a, b, i
    for a in range(k):
        for i in range(n // DOUBLES):
            store(scratch + i * DOUBLES,
                  load(weight + i * DOUBLES) * load(columns[a] + i * DOUBLES))
        b = 0
        while b + 3 <= a:
            four_dots(scratch, columns[b], columns[b + 1], columns[b + 2], columns[b + 3], n,
                      out + a * row_step + b * column_step, column_step)
            b += 4
        while b <= a:
            out[a * row_step + b * column_step] = dot(scratch, columns[b], n)
            b += 1


cdef double factorise(double* a, int k, double least_pivot, OwnDoubles column) noexcept nogil:
    """As in `cholesky.pxd`, for larger matrices. `a` and `column` need a vector's room to spare."""
    cdef Py_ssize_t i, j, m
    cdef double pivot, product = 1, logs = 0
    store(column + k, NO_DOUBLES)
    for j in range(k):
        pivot = max(a[j * k + j], least_pivot)
        product *= pivot
        if not 1e-200 < product < 1e200:
            logs += log(product)
            product = 1
        a[j * k + j] = pivot = 1 / sqrt(pivot)
        for i in range(j + 1, k):
            column[i] = a[i * k + j] = a[i * k + j] * pivot
        for i in range(j + 1, k):
            m = j + 1
            while m <= i:  # past the diagonal nothing is read, and past the row 0 is taken off
                store(a + i * k + m, load(a + i * k + m) - times(column[i], load(column + m)))
                m += DOUBLES
    return 0.5 * (logs + log(product))


cdef void add_outer(double* a, int stride, Column v, int k, double scale) noexcept nogil:
    """a += scale * v v'. Both are padded past k, v with zeros."""
    cdef Py_ssize_t i, m
    for i in range(k):
        m = 0
        while m < k:
            store(a + i * stride + m, load(a + i * stride + m) + times(scale * v[i], load(v + m)))
            m += DOUBLES


cdef void exponentials(Column x, int n, double* out) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] = exp_double(x[i])


cdef double logistic(Column eta, Column y, Column used, int n,
                     OwnDoubles residual, OwnDoubles weight) noexcept nogil:
    """The log likelihood, with each sample's residual and variance."""
    cdef double[256] factor, linear
    cdef double[DOUBLES] lanes
    cdef double tail, share, product, total = 0
    cdef vdouble products, sums
    cdef Py_ssize_t i, count, start = 0
    while start < n:
        count = min(256, n - start)
        for i in range(count):
            tail = exp_double(-fabs(eta[start + i]))
            share = 1 / (1 + tail)
            product = tail * share
            weight[start + i] = used[start + i] * product * share
            share = share if eta[start + i] > 0 else product
            residual[start + i] = used[start + i] * (y[start + i] - share)
            factor[i] = 1 + used[start + i] * tail
            linear[i] = used[start + i] * (y[start + i] * eta[start + i]
                                           - max(eta[start + i], 0.0))
        # The factors lie in [1, 2], so one log serves all 256.
        products, sums = load(factor), load(linear)
        for i in range(1, count // DOUBLES):
            products *= load(factor + i * DOUBLES)
            sums += load(linear + i * DOUBLES)
        store(lanes, products)
        product = 1
        for i in range(DOUBLES):
            product *= lanes[i]
        total += lane_sum(sums) - log(product)
        start += count
    return total


cdef void linear_gains(Column variance, Column covariance, const float* offset, int p,
                       double residual, double least_residual, float exponent, float constant,
                       OwnFloats gain, OwnFloats effect) noexcept nogil:
    """The change in a linear model's score from each candidate, and its partial correlation."""
    cdef Py_ssize_t j
    cdef double scale = 1 / residual
    cdef float left, inverse, one = 1, half = 0.5, least = least_residual * scale
    cdef float root = sqrtf(scale)
    for j in range(p):
        inverse = one / <float>variance[j]
        left = <float>(variance[j] - covariance[j] * covariance[j] * scale) * inverse
        gain[j] = (offset[j] + constant + half * log_float(inverse)
                   - exponent * log_float(max(left, least)))
        effect[j] = <float>covariance[j] * root * sqrtf(inverse)


cdef inline void screen_group(const float* x, int n, int step, const float* coefs,
                              const float* weight, bint with_squares, float* out) noexcept nogil:
    """Products of two vectors of candidates with four rows, then their weighted squares."""
    cdef vfloat[10] sums
    cdef vfloat left, right
    cdef Py_ssize_t i = -step, m
    for m in range(10):
        sums[m] = NO_FLOATS
    while i + step < n:
        i += step
        left, right = loadf(x + i * TILE), loadf(x + i * TILE + FLOATS)
        for m in range(4):
            sums[2 * m] += timesf(coefs[4 * i + m], left)
            sums[2 * m + 1] += timesf(coefs[4 * i + m], right)
        if with_squares:
            sums[8] += timesf(weight[i], left * left)
            sums[9] += timesf(weight[i], right * right)
    for m in range(10):
        storef(out + m * FLOATS, sums[m])


cdef void screen(const float* tiles, int p, int n, const float* coefs, int groups, int step,
                 const float* weight, float share, OwnFloats fit, OwnFloats penalty,
                 OwnFloats effect) noexcept nogil:
    """One Newton step for every candidate at once, added to `fit` and `penalty`.

    `coefs` is (groups, n, 4): the residuals, then an orthonormal basis of the weighted model.
    With a `step` above 1, that basis starts in the second group, and is of every step-th sample.
    """
    cdef float[10 * FLOATS] sums
    cdef float[2 * FLOATS] slope, curvature, whole, part
    cdef const float* x
    cdef float one = 1, half = 0.5 * share, level, spread = 1.0 / sqrtf(n)
    cdef Py_ssize_t j = 0, group, lane, m, width = 2 * FLOATS
    while j < p:
        x = tiles + (j // TILE) * n * TILE + j % TILE
        screen_group(x, n, 1, coefs, weight, True, sums)
        for lane in range(width):
            slope[lane] = sums[lane]
            curvature[lane] = one + sums[4 * width + lane]
            sums[lane] = 0
        for group in range(groups):
            if group == 1 and step > 1:
                screen_group(x, n, step, coefs + n * 4, weight, True, sums)
                for lane in range(width):
                    whole[lane] = curvature[lane]
                    curvature[lane] = part[lane] = one + sums[4 * width + lane]
            elif group:
                screen_group(x, n, step, coefs + group * n * 4, weight, False, sums)
            for m in range(4):
                for lane in range(width):
                    curvature[lane] -= sums[m * width + lane] * sums[m * width + lane]
        for lane in range(width if step > 1 else 0):
            curvature[lane] *= whole[lane] / part[lane]
        for lane in range(width):
            level = max(curvature[lane], one)
            fit[j + lane] += half * slope[lane] * slope[lane] / level
            penalty[j + lane] += half * log_float(level)
            effect[j + lane] = spread * slope[lane] / sqrtf(level)
        j += width


cdef float largest(const float* x, int p) noexcept nogil:
    cdef int32_t bits, best = -0x7fffffff
    cdef float value
    cdef Py_ssize_t j
    for j in range(p):  # as ordered integers, whose maximum vectorises without fast-math
        memcpy(&bits, x + j, 4)
        best = max(best, bits ^ ((bits >> 31) & 0x7fffffff))
    best ^= (best >> 31) & 0x7fffffff
    memcpy(&value, &best, 4)
    return value


cdef double softmax(const float* gain, int p, float top, OwnFloats weight,
                    OwnFloats chunk_total) noexcept nogil:
    """weight = exp(gain - top), with the sum of each chunk and of all."""
    cdef Py_ssize_t j, chunk
    cdef vfloat sums
    cdef double total = 0
    for j in range(p):
        weight[j] = exp_float(gain[j] - top)
    for chunk in range(p // CHUNK):
        sums = NO_FLOATS
        for j in range(CHUNK // FLOATS):
            sums += loadf(weight + chunk * CHUNK + j * FLOATS)
        chunk_total[chunk] = lane_sumf(sums)
        total += chunk_total[chunk]
    return total


cdef int above(const float* x, int p, float threshold, int* found) noexcept nogil:
    """List the places where x reaches the threshold."""
    cdef Py_ssize_t j, chunk
    cdef int hits, count = 0
    for chunk in range(p // CHUNK):
        hits = 0
        for j in range(CHUNK):
            hits += x[chunk * CHUNK + j] >= threshold
        j = chunk * CHUNK
        hits += count
        while count < hits:
            found[count] = j
            count += x[j] >= threshold
            j += 1
    return count


cdef void accumulate(const float* weight, const float* effect, int p, float scale,
                     OwnFloats total, OwnFloats signed_total) noexcept nogil:
    cdef Py_ssize_t j
    for j in range(p):
        total[j] += scale * weight[j]
        signed_total[j] += scale * weight[j] * effect[j]


cdef void partial_correlations(Column xz, Column yz, Column zz, int m, double xx, double yy,
                               double xy, OwnDoubles out) noexcept nogil:
    """The signed square of the correlation of x and y given each z; 2 where it is undefined."""
    cdef Py_ssize_t j
    cdef double x_left, y_left, shared, value, least
    for j in range(m):
        x_left = xx * zz[j] - xz[j] * xz[j]
        y_left = yy * zz[j] - yz[j] * yz[j]
        shared = xy * zz[j] - xz[j] * yz[j]
        value = shared * fabs(shared) / (x_left * y_left)
        least = min(min(x_left, y_left) - 1e-11 * zz[j], zz[j] - 1e-11)
        out[j] = value if least > 0 else 2.0


cdef inline void pack(const int* ranks, int n, bint unequal, OwnBits bits) noexcept nogil:
    cdef Py_ssize_t group, block, lag, i, last, width = (n + 15) // 16 * 16
    cdef vint own, later, word
    for group in range((n // 2 + 31) // 32):
        last = min(32 * group + 32, n // 2)
        for block in range(width // FLOATS):
            own, word = loadi(ranks + block * FLOATS), NO_INTS
            for lag in range(32 * group + 1, last + 1):
                later = loadi(ranks + block * FLOATS + lag)
                word = word + word - (differ(own, later) if unequal else exceed(own, later))
            (<vint*>(bits + block * FLOATS))[0] = word
        for i in range(n, width):
            bits[i] = 0
        if 2 * last == n:  # the second half would repeat the pairs at this lag
            for i in range(last, n):
                bits[i] &= ~1u
        bits += width


cdef void pack_signs(const int* ranks, int n, OwnBits greater, OwnBits untied) noexcept nogil:
    """One bit for each pair of samples. `ranks` runs round twice.

    Pair (i, i + lag) covers every pair once for lags up to n / 2. A word takes 32 lags of one i.
    """
    pack(ranks, n, False, greater)
    if untied != NULL:
        pack(ranks, n, True, untied)


cdef long long differing_bits(const uint64_t* a, const uint64_t* b, int words) noexcept nogil:
    cdef long long total = 0
    cdef Py_ssize_t w
    for w in range(words):
        total += popcount(a[w] ^ b[w])
    return total


cdef long long concordance(const uint64_t* a, const uint64_t* a_untied, const uint64_t* b,
                           const uint64_t* b_untied, int words) noexcept nogil:
    """Concordant minus discordant pairs."""
    cdef long long total = 0
    cdef uint64_t both
    cdef Py_ssize_t w
    for w in range(words):
        both = a_untied[w] & b_untied[w]
        total += popcount(both) - 2 * popcount((a[w] ^ b[w]) & both)
    return total


cdef Loops table
table.dot = dot
table.project = project[double]
table.project_single = project[float]
table.combine = combine
table.rank_one = rank_one
table.extremes = extremes
table.rises = rises
table.moments = moments
table.weighted_gram = weighted_gram
table.factorise = factorise
table.add_outer = add_outer
table.exponentials = exponentials
table.logistic = logistic
table.linear_gains = linear_gains
table.screen = screen
table.largest = largest
table.softmax = softmax
table.above = above
table.accumulate = accumulate
table.partial_correlations = partial_correlations
table.pack_signs = pack_signs
table.differing_bits = differing_bits
table.concordance = concordance


def address():
    return <size_t>&table
