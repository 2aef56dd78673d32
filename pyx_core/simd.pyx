"""Chooses the build of the vector loops, and allocates arrays that suit them."""
from importlib import import_module
from importlib.util import find_spec

import numpy as np

cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GNUC__)
    #define HAS(feature) __builtin_cpu_supports(feature)
    #else
    #define HAS(feature) 0
    #endif
    #define RUNS_AVX2 (HAS("avx2") && HAS("fma") && HAS("bmi2") && HAS("popcnt"))
    #define RUNS_AVX512 (RUNS_AVX2 && HAS("avx512f") && HAS("avx512vl") \\
                         && HAS("avx512dq") && HAS("avx512bw") && HAS("avx512vpopcntdq"))
    """
    bint RUNS_AVX2, RUNS_AVX512

SAMPLE_MULTIPLE = SAMPLE_PAD
CANDIDATE_MULTIPLE = CHUNK


def variants():
    """The builds that this machine runs, narrowest first."""
    runs = {"baseline": True, "avx2": RUNS_AVX2, "avx512": RUNS_AVX512}
    return [name for name, ok in runs.items() if ok and find_spec(f"pyx_core.loops_{name}")]


def use(name):
    global loops
    if name not in variants():
        raise ValueError(f"this machine runs {variants()}, not {name!r}")
    loops = <Loops*><size_t>import_module(f"pyx_core.loops_{name}").address()


def padded(count, multiple):
    return -(-count // multiple) * multiple


def zeros(shape, dtype=np.float64):
    """Like `numpy.zeros`, starting on a cache line."""
    return _aligned(np.zeros, shape, dtype)


def empty(shape, dtype=np.float64):
    return _aligned(np.empty, shape, dtype)


def _aligned(allocate, shape, dtype):
    shape = shape if isinstance(shape, tuple) else (shape,)
    size = np.dtype(dtype).itemsize
    for length in shape:
        size *= length
    raw = allocate(size + 64, np.uint8)
    start = -raw.__array_interface__["data"][0] % 64
    return raw[start:start + size].view(dtype).reshape(shape)


def pad(values, multiple=SAMPLE_MULTIPLE):
    """An aligned copy whose last axis is filled up with zeros."""
    values = np.asarray(values)
    *leading, length = values.shape
    out = zeros((*leading, padded(length, multiple)))
    out[..., :length] = values
    return out


use(variants().pop())
