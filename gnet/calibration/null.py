"""How far the correlation of two independent variables strays by chance.

The t distribution is exact if either is normal and the samples are alike. Two things widen it, and
each variable's part in both is estimated from the data:

- Rare values, such as a count among zeros, coincide more often than normal ones. The correlation's
  skewness and kurtosis under shuffling follow from the two variables' own, and set a gamma tail.
- Samples that are noisy for one gene are noisy for others. That inflates the correlation's variance
  by the covariance of the two genes' squares, of which the part that many genes share is kept.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from gnet._types import Array
from gnet.calibration.ranks import departure, moments
from gnet.columns.protocol import Columns
from gnet.errors import ReliabilityWarning
from gnet.inputs.table import evenly_spaced
from gnet.notes import Note, Notes

REFERENCE_GENES = 128
ABOVE_NOISE = 1.3  # times the largest eigenvalue that noise would give
NEGLIGIBLE, SUGGESTIVE, DECISIVE = 2.5, 3.5, 6.0  # standard scores
FRAGILE = 0.25  # the excess kurtosis of a correlation under shuffling
CLIPPED_SQUARE = 9.0  # beyond three standard deviations, the tail's shape takes over


def gamma_tail(z: Array, skew: Array) -> Array:
    """The normal score with the upper tail probability of z, in a distribution of this skewness."""
    z, found = np.abs(z), np.abs(z)
    if len(skewed := np.flatnonzero((skew > 1e-3) & (z > 1))):
        shape = 4 / skew[skewed] ** 2
        tail = scipy.special.gammaincc(shape, shape + z[skewed] * np.sqrt(shape))
        found[skewed] = np.minimum(z[skewed], -scipy.special.ndtri(np.maximum(tail, 1e-300)))
    return found


def gamma_skewness(skew: Array, kurtosis: Array) -> Array:
    """That of a gamma distribution whose upper tail is as long as these moments make it."""
    beyond = np.maximum(
        kurtosis / 1.5 - skew**2, 0
    )  # its kurtosis is 1.5 times its squared skewness
    return np.asarray(np.sqrt(np.maximum(skew, 0) ** 2 + beyond))


def _squares(rows: Array, free: Array) -> Array:
    """Each row's clipped squares, relative to their mean; `free` is 1 less a sample's leverage."""
    squares = np.minimum(rows**2 / free, CLIPPED_SQUARE)
    return np.asarray(squares / np.maximum(squares @ free / free.sum(), 1e-9)[:, None] - 1)


def _shared_variance(reference: Array, free: Array, rows: Array) -> Array:
    """Rows x reference rows: the covariance of their squares, beyond what correlation gives."""
    products = rows @ reference.T / (free.sum() - 1)
    squares = _squares(rows, free) * free @ _squares(reference, free).T / free.sum()
    return np.where(np.abs(products) > 1 - 1e-6, 0, squares - 2 * products**2)


@dataclass(frozen=True)
class Null:
    shape: Array  # each variable's skewness and excess kurtosis; 0 if the data are normal
    noise: Array  # variables x factors, whose products inflate a pair's variance
    samples: int  # that count

    @property
    def is_normal(self) -> bool:
        return not (self.noise.size or self.shape.any())

    def trusting(self, variables: list[int]) -> "Null":
        """With normal theory for these variables, whose extreme values are by design."""
        kept = ~np.isin(np.arange(len(self.shape)), variables)[:, None]
        return replace(self, shape=self.shape * kept, noise=self.noise * kept)

    @classmethod
    def of(cls, columns: Columns) -> "Null":
        samples, everyone = columns.samples, np.arange(columns.variables)
        free = np.maximum(1 - (columns.basis**2).sum(axis=1) / samples, 1e-6)
        reference = columns.rows(evenly_spaced(everyone, REFERENCE_GENES, samples))
        shared = _shared_variance(reference, free, reference)
        strengths, axes = np.linalg.eigh(shared)
        # Noise has a symmetric spectrum, so its lower end shows where the upper one lies.
        edge = ABOVE_NOISE * max(
            -strengths[0], 4 * np.sqrt((len(shared) + 8) / columns.effective_samples)
        )
        axes = axes[:, strengths > edge] / np.sqrt(strengths[strengths > edge])

        def describe(rows: Array) -> Array:
            if not axes.size:
                return moments(rows)
            return np.hstack([moments(rows), _shared_variance(reference, free, rows) @ axes])

        shape, noise = np.split(columns.each_row(describe), [2], axis=1)
        # On normal data the statistic averages under 1.5, with a standard deviation under 4.
        normal = departure(shape, samples).mean() < 1.5 + 12 / np.sqrt(len(shape))
        return cls(shape * (not normal), noise, columns.effective_samples)

    def _widening(self, z: Array, a: Array | int, b: Array) -> tuple[Array, Array]:
        """The pairs' standard deviation, and the skewness of a gamma tail on the side of z."""
        inflation = np.maximum(1 + (self.noise[a] * self.noise[b]).sum(axis=1), 1)
        least = [-np.inf, 0]
        skew, kurtosis = (np.maximum(self.shape[a], least) * np.maximum(self.shape[b], least)).T
        return np.sqrt(inflation), gamma_skewness(np.sign(z) * skew, kurtosis) / np.sqrt(
            self.samples
        )

    def shrinkage(self, z: Array, a: Array | int, b: Array) -> Array:
        """The factor that makes these pairs' signed standard scores follow normal theory."""
        if self.is_normal:
            return np.ones(len(z))
        spread, skew = self._widening(z, a, b)
        return np.asarray(gamma_tail(z / spread, skew) / np.maximum(abs(z), 1e-300))

    def discount(self, r: Array, a: int, b: Array) -> Array:
        """The factor by which normal theory overstates the Bayes factors of these correlations.

        Past DECISIVE it grows no further, because a regression may use only part of a correlation.
        A few rare variables can fit another exactly, so these count only if they correlate with it.
        """
        n, kurtosis = self.samples, np.maximum(self.shape[:, 1], 0)
        fragile = kurtosis[a] * kurtosis[b] > FRAGILE * n
        found = 1.0 - fragile
        large = np.flatnonzero(r * r * (n - 1) > NEGLIGIBLE**2)
        z, b = r[large] * np.sqrt(n - 1), b[large]
        spread, skew = self._widening(z, a, b)
        decisive = np.full(len(z), DECISIVE)
        tailed = np.flatnonzero((skew > 1e-3) & (abs(z) > spread * DECISIVE))
        shape = 4 / skew[tailed] ** 2
        point = scipy.special.gammainccinv(shape, scipy.special.ndtr(-DECISIVE))
        decisive[tailed] = (point - shape) / np.sqrt(shape)
        z = np.minimum(abs(z), spread * decisive)
        tested = gamma_tail(z / spread, skew)
        left, kept = (np.log1p(-np.minimum(v * v / n, 1 - 1 / n)) for v in (z, tested))
        found[large] = np.exp(np.maximum((n - 1) / 2 * (left - kept), -700))
        found[large] *= (tested > SUGGESTIVE) | ~fragile[large]
        return np.asarray(found)

    def correlations(self, r: Array, a: Array, b: Array) -> Array:
        """The correlations that would be as surprising between normal variables."""
        return np.asarray(r * self.shrinkage(r * np.sqrt(self.samples - 1), a, b))


def t_test(r: Array, freedom: Array | float) -> Array:
    """The two-sided p-value of a correlation between normal variables."""
    return np.asarray(scipy.special.betainc(freedom / 2, 0.5, np.maximum(1 - r * r, 0)))


def dependent_samples(columns: Columns) -> Notes:
    """A note if the genes correlate as independent ones would in fewer samples."""
    samples = columns.effective_samples
    rows = columns.rows(evenly_spaced(np.arange(columns.variables), 200, columns.samples))
    if len(rows) < 50:
        return ()
    r = (rows @ rows.T)[np.triu_indices(len(rows), 1)] / (samples - 1)
    worth = 1 + 1 / np.mean(r**2)
    if worth > samples / 1.15 or np.mean(r**4) > 3.3 * np.mean(r**2) ** 2:
        return ()
    # A few strong factors look the same, but then all samples are alike or unlike, not just a few.
    some = rows[:, :500]
    alike = (some.T @ some)[np.triu_indices(some.shape[1], 1)]
    if worth < samples / 4 and moments(alike[None] - alike.mean())[0, 0] < 1.5:
        return ()
    text = (
        f"The {samples:,} samples resemble one another, and behave like {worth:,.0f} independent "
        "ones. If they overlap, as metacells do, the edges overstate the evidence: use the single "
        "cells, or groups that share none. If they share a donor or batch, give it as a covariate."
    )
    return (Note(text, ReliabilityWarning),)
