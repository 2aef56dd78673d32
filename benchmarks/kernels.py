"""How near each hot kernel runs to what this machine's BLAS and caches reach."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import gnet
from benchmarks.common import Row, seconds, selection_problem
from gnet.selection.problem import pose
from pyx_core import kendall, simd
from pyx_core.stop import Stop


def _arithmetic(dtype: type) -> float:
    a = np.ones((1200, 1200), dtype)
    b = a.copy()
    return 2 * 1200**3 / seconds(lambda: a @ b)


def _bandwidth(size: int) -> float:
    """Bytes a second that a dot product reads from a working set of this size."""
    a, b = simd.pad(np.ones((2, size // 16)))
    return 200 * size / seconds(lambda: [a.dot(b) for _ in range(200)])


def _row(kernel: str, achieved: float, unit: str, limit: float, of: str) -> Row:
    return {
        "Kernel": kernel,
        "Reaches": f"{achieved / 1e9:.0f} {unit}",
        "Limit": f"{limit / 1e9:.0f} {unit}, {of}",
        "Share": f"{achieved / limit:.0%}",
    }


def limits() -> Iterator[Row]:
    n, p, k = 150, 4500, 6
    rng = np.random.default_rng(0)
    linear, logistic = (
        pose(dict(zip("Xy", selection_problem(0, binary), strict=False)))
        for binary in (False, True)
    )
    design = linear.design()
    scorer = linear.outcome.scorer(design.columns.dense(), k + 1, Stop())
    search = partial(gnet.sss, *selection_problem(0, False)[:2], 10**8, max_size=k, sweeps=16)
    # For each model: k rows, the variances and covariances twice, and its gain and weight.
    moved = (8 * k + 72) * search().evaluations
    yield _row(
        "Linear neighbourhoods", moved / seconds(search), "GB/s", _bandwidth(2**19), "L2 cache"
    )
    singles = np.arange(p, dtype=np.intc)[:1000, None]
    took = seconds(lambda: [scorer.extensions(base) for base in singles]) / len(singles)
    yield _row(
        "A row of cross-products", 4 * n * p / took, "GB/s", _bandwidth(4 * n * p), "L3 cache"
    )
    models = np.array([rng.choice(p, k, False) for _ in range(10_000)], np.intc)

    def screen() -> None:
        scorer = logistic.outcome.scorer(design.columns.dense(), k + 1, Stop())
        for base in models[:1000]:
            scorer.extensions(base)

    yield _row(
        "Logistic screen and its 5 fits",
        2 * (k + 4) * n * p * 1000 / seconds(screen),
        "GFLOP/s",
        _arithmetic(np.float32),
        "sgemm",
    )
    took = seconds(
        lambda: logistic.outcome.scorer(design.columns.dense(), k, Stop()).scores(models)
    ) / len(models)
    iteration = n * ((k + 1) * (k + 7) + 40)
    yield _row(
        "Newton fit, at 4 iterations",
        4 * iteration / took,
        "GFLOP/s",
        _arithmetic(np.float64),
        "dgemm",
    )
    signs = kendall.Signs(kendall.ranks(rng.normal(size=(128, 250)))[0])
    took = seconds(lambda: signs.tau(signs, Stop()))
    yield _row(
        "Kendall's tau, 250 samples",
        128 * 127 / 2 * 512 * 8 / took,
        "GB/s",
        _bandwidth(2**19),
        "L2 cache",
    )


PARTS = [limits]
