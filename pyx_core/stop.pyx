"""The flag that interrupts kernels, and the threads that one kernel may use."""

cdef extern from "<pthread.h>" nogil:
    ctypedef struct pthread_t:
        pass
    int pthread_create(pthread_t*, void*, void* (*)(void*) noexcept nogil, void*)
    int pthread_join(pthread_t, void**)

cdef enum:
    MOST_SHARES = 16
    LEAST_VALUES = 1 << 20  # of a share; starting a thread takes as long as reading a third of it

cdef struct Share:
    Part part
    void* job
    int first, last
    bint apart
    pthread_t thread


cdef void* work(void* given) noexcept nogil:
    cdef Share* share = <Share*>given
    share.part(share.job, share.first, share.last)
    return NULL


cdef class Stop:
    cdef void share_out(self, Part part, void* job, int count, int unit,
                        double values) noexcept nogil:
        cdef Share[MOST_SHARES] shares
        cdef int i, many = <int>max(1, min(self.helpers + 1, MOST_SHARES, values / LEAST_VALUES))
        cdef int size = (count + many * unit - 1) // (many * unit) * unit
        for i in range(many):
            shares[i].part, shares[i].job = part, job
            shares[i].first, shares[i].last = min(i * size, count), min((i + 1) * size, count)
            shares[i].apart = i and not pthread_create(&shares[i].thread, NULL, work, &shares[i])
        for i in range(many):
            if shares[i].apart:
                pthread_join(shares[i].thread, NULL)
            else:
                work(&shares[i])
