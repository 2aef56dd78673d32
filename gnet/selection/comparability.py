"""Whether new samples are on the fitted scale, and how to bring them there."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import InputError, ReliabilityWarning, counted
from gnet.inputs.filtering import usable_in_order
from gnet.inputs.profile import profile, profile_of
from gnet.inputs.table import Table
from gnet.inputs.transforms import Transform, learn_transform
from gnet.notes import Note, announce
from gnet.storage.schema import stored

COHORT = 10  # samples, from which a gene's mean and spread can be told
OUTLYING = 5  # standard deviations; a value counts for no more
# Less than this is not plainly another scale: half a standard deviation, or half as far again.
LEAST_LEVEL, LEAST_DISTANCE = 0.5, np.log(1.5)
REMEDY = "Give them on the fitted scale or, for a cohort from another platform, use rescale=True."


def _positions(standard: Array) -> Array:
    """2 x samples: each one's level over the genes, and its log distance from their means."""
    seen, clipped = (~np.isnan(standard)).sum(axis=0), standard.clip(-OUTLYING, OUTLYING)
    level, distance = (
        np.nansum(v, axis=0)[seen > 0] / seen[seen > 0] for v in (clipped, abs(clipped))
    )
    return np.array([level, np.log(distance + 1e-12)])


def _median_skew(values: Array) -> float:
    return float(np.median(np.nan_to_num(profile_of(values).skew))) if len(values) else 0.0


@stored
@dataclass(frozen=True, eq=False)
class Spread:
    """Of the fitted samples over some genes. The arrays are for (level, log distance)."""

    low: Array
    high: Array
    deviation: Array
    skew: float  # of the median gene

    @classmethod
    def of(cls, standard: Array) -> "Spread":
        """From genes x samples, each gene with mean 0 and variance 1."""
        at = _positions(standard) if len(standard) else np.zeros((2, 1))
        return cls(at.min(axis=1), at.max(axis=1), at.std(axis=1), _median_skew(standard))

    def check(self, standard: Array, expression: bool, narrower: bool = False) -> None:
        """Refuse new samples most of which lie beyond every fitted one.

        A few samples of a few variables, which may not be `expression`, only get a warning.
        `narrower` says that the transform gives new samples less spread than fitted ones.
        """
        at = _positions(standard)
        if not (count := at.shape[1]):
            return
        level, distance = np.median(at, axis=1)
        margin = 3 * self.deviation / np.sqrt(count)
        low, high = self.low - margin, self.high + margin
        varied = count >= COHORT and not narrower and (np.ptp(standard, axis=1) > 0).mean() > 0.5
        if not min(low[0], -LEAST_LEVEL) <= level <= max(high[0], LEAST_LEVEL):
            how = f"{'above' if level > 0 else 'below'} every fitted sample"
        elif distance > max(high[1], LEAST_DISTANCE):
            how = "further from the fitted means than any fitted sample's"
        elif varied and distance < low[1] - LEAST_DISTANCE:
            how = "far closer together than the fitted samples'"
        else:
            return
        text = f"The new data are on another scale: their values lie {how}. {REMEDY}"
        if expression or count >= COHORT:
            raise InputError(f"{text} rescale=False takes them as they are.")
        announce(Note(text, ReliabilityWarning))

    def suiting(self, table: Table, genes: pd.Index) -> Transform:
        """The cohort's own transform, or none: whichever gives these genes the fitted shape."""
        if len(table.samples) < COHORT:
            raise InputError(
                "rescale=True takes each gene's mean and spread from the new cohort, and "
                f"{counted(len(table.samples), 'sample')} are too few. Give at least {COHORT}."
            )
        stats = profile(table)
        own = learn_transform(table, stats, usable_in_order(table, stats)[0], "auto", False)[0]
        values = table.dense(table.names.get_indexer(genes))
        changed = own.apply(values, genes, own.depths(table))
        return own if self.misshapen(changed) <= self.misshapen(values) else Transform()

    def misshapen(self, values: Array) -> float:
        return abs(_median_skew(values) - self.skew)


def standardised(values: Array) -> Array:
    """Each gene by the cohort's own mean and spread. A constant one becomes missing."""
    stats = profile_of(values)
    spread = stats.spread / np.sqrt(np.maximum(values.shape[1] - stats.missing - 1, 1))
    spread[~(stats.high > stats.low)] = np.nan
    return np.asarray((values - stats.mean[:, None]) / spread[:, None])
