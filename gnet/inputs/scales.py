"""What kind of numbers a matrix holds. No rule here turns on one value, one column or the units."""

from dataclasses import dataclass

import numpy as np

from gnet._types import Array
from gnet.inputs.depth import rise_together
from gnet.inputs.profile import Profile
from gnet.inputs.table import Table

MIN_GENES = 20  # fewer columns may be anything, such as clinical measurements
MIN_PANEL = 5  # counted genes whose depth can be told, if they all rise together
SMALL_INTEGER = 10  # genotypes, scores and grades end here
MOST = 0.8  # of the columns
LOG_BASES = np.log([2, np.e, 10]).tolist()
# The 99th percentile's distance from the median, over the 90th's: 1.8 for a normal distribution,
# 2.4 for an exponential one, and 3.5 for a log-normal one of deviation 1.
LONG_TAIL = 2.75
RIGHT_SKEW = 0.2  # of the median gene


@dataclass(frozen=True)
class Scale:
    kind: str  # of the transform that suits it
    genes: Array
    log_base: float = 0.0  # see `Transform`
    unit: float = 1.0


def unlogged(values: Array, log_base: float) -> Array:
    return np.expm1(np.minimum(values * log_base, 700)) if log_base else values


def _are_counts(values: Array, most: int = 20) -> bool:
    """Whether the smallest values lie at distinct whole numbers, up to rounding."""
    smallest = np.unique(np.minimum(values[values > 0], 1e4 + 0.5).astype(np.float32))[:most]
    counts = np.rint(smallest)
    distinct = len(counts) > 1 and np.diff(counts, prepend=0).all()
    return bool(distinct and np.abs(smallest - counts).max() < 0.1)


def _are_scaled_counts(samples: Array) -> bool:
    """Whether each sample is counts times a unit of its own, which is its smallest value."""
    units = np.where(samples > 0, samples, np.inf).min(axis=0)
    telling = [c / u for c, u in zip(samples.T, units, strict=True) if len(np.unique(c)) > 3]
    varied = len(np.unique(units)) > len(units) / 4  # else it is only the data's rounding
    passed = sum(_are_counts(counts, 4) for counts in telling)
    return varied and passed > max(0.9 * len(telling), len(units) / 4)


def _hidden_counts(table: Table, genes: Array, some: Array, normalised: bool) -> Scale | None:
    """Counts that were logged or, if `normalised` may be undone, divided by a sample's total."""
    few = some[:32].ravel()[:20_000]
    for base in LOG_BASES:
        if _are_counts(unlogged(few, base)):
            return Scale("counts", genes, base)
    if normalised:
        step = -(-len(table.samples) // 24)
        samples = table.take_samples(slice(None, None, step)).dense(genes)
        if (samples == 0).any():
            for base in (0.0, *LOG_BASES):
                if _are_scaled_counts(np.nan_to_num(unlogged(samples, base))):
                    return Scale("counts", genes, base, 0.0)
    return None


def scale_of(table: Table, stats: Profile, numeric: Array, network: bool) -> Scale:
    """`numeric` lists the genes canonically. A network must be free of depth in any guise."""
    genes = numeric[stats.low[numeric] >= 0]
    if len(genes) < max(MIN_PANEL if network else MIN_GENES, MOST * len(numeric)):
        return Scale("none", genes)
    some = table.spaced(genes[stats.missing[genes] == 0] if not stats.missing.all() else genes, 200)
    skewed = np.median(stats.skew[genes]) > RIGHT_SKEW
    if len(genes) < MIN_GENES and not (skewed and rise_together(np.log1p(some))):
        return Scale("none", genes)
    integers = genes[stats.whole[genes] > 0]
    if len(integers) >= MOST * len(genes):
        whole = some[(some % 1 == 0).all(axis=1)].astype(np.int64)
        unit = max(1, int(np.gcd.reduce(whole, axis=None)))
        high = stats.high[integers] / unit
        top = np.partition(high, -2)[-2]
        # Genotypes and grades reach their top value in most columns; shallow counts thin out.
        counted = top > SMALL_INTEGER or (top > 2 and (high >= top).mean() < 0.25)
        return Scale("counts" if counted else "none", integers, unit=unit)
    if found := _hidden_counts(table, genes, some, network):
        return found
    rest = np.delete(some, np.fmax.reduce(some, axis=1).argmax(), axis=0)
    if skewed and (rest > 0).any():
        median, high, highest = np.quantile(rest[rest > 0], [0.5, 0.9, 0.99])
        if highest - median > LONG_TAIL * (high - median):
            return Scale("log", genes[stats.two_valued[genes] == 0])
    return Scale("none", genes)
