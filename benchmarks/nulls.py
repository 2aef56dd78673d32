"""Data in which there is nothing to find. Each maker takes a random generator."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

Rng = np.random.Generator
Case = Callable[[Rng], tuple[Any, dict[str, Any]]]  # the matrix, and the other arguments


def labels(samples: int, levels: int) -> pd.Series:
    return pd.Series([f"L{i % levels}" for i in range(samples)], name="level")


def shifted(rng: Rng, samples: int, genes: int, levels: int, size: float = 1.0) -> Any:
    """Genes that each differ between the levels."""
    shifts = size * rng.normal(size=(levels, genes))
    return rng.normal(size=(samples, genes)) + shifts[np.arange(samples) % levels]


def counts(
    rng: Rng, samples: int, genes: int, level: float, depth_sd: float, dispersion: float = 0.2
) -> Any:
    mean = level * rng.lognormal(size=genes) * rng.lognormal(0, depth_sd, (samples, 1))
    return rng.poisson(mean * rng.gamma(1 / dispersion, dispersion, mean.shape))


def per_ten_thousand(values: Any) -> Any:
    return np.log1p(1e4 * values / values.sum(axis=1, keepdims=True))


def with_sample(values: Any, factor: float, centre: float = 0) -> Any:
    values[0] = centre + factor * (values[0] - centre)
    return values


def survival(rng: Rng, samples: int, risk: Any = 0) -> Any:
    return np.column_stack(
        [rng.exponential(size=samples) / np.exp(risk), rng.random(samples) < 0.7]
    )


def _numbered(rng: Rng, samples: int, levels: int) -> tuple[Any, dict[str, Any]]:
    return shifted(rng, samples, 200, levels), {"covariates": np.arange(samples) % levels + 1}


def _coded_batches(rng: Rng) -> tuple[Any, dict[str, Any]]:
    batch = np.arange(80) % 4
    y = rng.normal(size=80) + 2 * rng.normal(size=4)[batch]
    return shifted(rng, 80, 500, 4), {"y": y, "covariates": batch + 1}


def _swapped(rng: Rng, pairs: int) -> Any:
    return np.append(first := rng.integers(2, size=pairs), 1 - first)


def _ages_as_text(rng: Rng) -> tuple[Any, dict[str, Any]]:
    age = rng.integers(30, 80, 90)
    y, text = survival(rng, 90, age / 30), pd.Series(age.astype(str), name="age")
    return rng.normal(size=(90, 500)), {"y": y, "covariates": text}


def _clinical(rng: Rng, make: Callable[[Any], Any]) -> tuple[Any, dict[str, Any]]:
    clinical = rng.normal(size=(60, 8))
    return rng.normal(size=(60, 500)), {"y": make(clinical[:, 0]), "covariates": clinical}


def _plain(make: Callable[[Rng], Any]) -> Case:
    return lambda rng: (make(rng), {})


SELECTION: dict[str, Case] = {
    "Linear, 28 × 600": lambda r: (r.normal(size=(28, 600)), {"y": r.normal(size=28)}),
    "Linear, 10 × 1,000": lambda r: (r.normal(size=(10, 1000)), {"y": r.normal(size=10)}),
    "Linear, t(3) on both sides": lambda r: (
        r.standard_t(3, (40, 600)),
        {"y": r.standard_t(3, 40)},
    ),
    "Linear, rare mutations, skewed response": lambda r: (
        r.random((80, 600)) < 0.04,
        {"y": r.gamma(2, size=80)},
    ),
    "Linear, four batches coded 1 to 4": _coded_batches,
    "Logistic, 80 × 1,000": lambda r: (r.normal(size=(80, 1000)), {"y": r.random(80) < 0.5}),
    "Logistic, a rare class, skewed genes": lambda r: (
        r.lognormal(size=(80, 500)) - 1,
        {"y": np.arange(80) < 8},
    ),
    "Logistic, 9 centres": lambda r: (
        shifted(r, 90, 800, 9),
        {"y": r.random(90) < 0.5, "covariates": labels(90, 9)},
    ),
    "Logistic, 30 pairs": lambda r: (
        shifted(r, 60, 400, 30),
        {"y": _swapped(r, 30), "covariates": labels(60, 30)},
    ),
    "Logistic, 30 numbered pairs": lambda r: (
        shifted(r, 60, 400, 30),
        {"y": _swapped(r, 30), "covariates": np.arange(60) % 30},
    ),
    "Logistic, 8 covariates of 60 samples": lambda r: _clinical(
        r, lambda x: x + r.logistic(size=60) > 0
    ),
    "Three classes, 12 levels": lambda r: (
        shifted(r, 60, 300, 12),
        {"y": r.choice(list("abc"), 60), "covariates": labels(60, 12)},
    ),
    "Cox, 15 strata": lambda r: (
        shifted(r, 90, 500, 15),
        {"y": survival(r, 90), "covariates": labels(90, 15)},
    ),
    "Cox, age as text": _ages_as_text,
    "Cox, 8 covariates of 60 samples": lambda r: _clinical(r, lambda x: survival(r, 60, x / 2)),
    "Logistic, classes of unequal depth, logged counts": lambda r: (
        np.log2(1 + r.binomial(counts(r, 60, 300, 50, 0.2), np.repeat([[1], [0.4]], 30, axis=0))),
        {"y": np.arange(60) < 30},
    ),
}

NETWORKS: dict[str, Case] = {
    "Gaussian, 12 × 200": _plain(lambda r: r.normal(size=(12, 200))),
    "Gaussian, 30 × 200": _plain(lambda r: r.normal(size=(30, 200))),
    "Gaussian, 200 × 15": _plain(lambda r: r.normal(size=(200, 15))),
    "t(3), 50 × 200": _plain(lambda r: r.standard_t(3, (50, 200))),
    "Gamma(4), 30 × 200": _plain(lambda r: r.gamma(4, size=(30, 200))),
    "95% zeros": _plain(lambda r: r.lognormal(size=(200, 150)) * (r.random((200, 150)) < 0.05)),
    "Rare gains and losses": _plain(
        lambda r: r.choice([-1.5, 0, 1.5], (150, 100), p=[0.03, 0.94, 0.03])
    ),
    "A panel, 5,000 cells × 25": _plain(lambda r: counts(r, 5000, 25, 0.5, 0.4, 1e-6)),
    "A panel, 300 × 10": _plain(lambda r: counts(r, 300, 10, 50, 0.5)),
    "Counts": _plain(lambda r: counts(r, 60, 200, 50, 0.6)),
    "log2(count + 1)": _plain(lambda r: np.log2(1 + counts(r, 100, 200, 20, 0.4))),
    "Estimated counts": _plain(
        lambda r: counts(r, 100, 200, 200, 0.18) * r.uniform(0.99, 1.01, (100, 200))
    ),
    "Estimated shallow counts, logged": _plain(
        lambda r: np.log1p(counts(r, 300, 200, 2, 0.5) * r.uniform(0.8, 1.2, (300, 200)))
    ),
    "Cells as log1p(counts per 10,000)": _plain(
        lambda r: per_ten_thousand(counts(r, 800, 200, 0.5, 0.7))
    ),
    "Cells as FPKM": _plain(
        lambda r: (
            np.expm1(per_ten_thousand(counts(r, 400, 600, 0.5, 0.6)))[:, :150]
            / r.uniform(0.5, 5, 150)
        )
    ),
    "Arrays of uneven level": _plain(
        lambda r: r.normal(8, 1, (100, 200)) + r.normal(0, 0.6, (100, 1))
    ),
    "One sample all zero": _plain(lambda r: with_sample(r.normal(8, 1, (128, 400)), 0)),
    "One sample five times as noisy": _plain(
        lambda r: with_sample(r.normal(8, 1, (128, 400)), 5, 8)
    ),
    "Samples of uneven noise": _plain(
        lambda r: r.normal(size=(100, 200)) * r.lognormal(0, 0.35, (100, 1))
    ),
    "40 samples, each twice": _plain(lambda r: np.tile(r.normal(size=(40, 200)), (2, 1))),
    "18 numbered people, twice each": lambda r: _numbered(r, 36, 18),
    "31 numbered batches": lambda r: _numbered(r, 124, 31),
}
