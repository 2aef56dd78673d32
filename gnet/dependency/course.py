"""Time courses: each gene's next value, given its own past, on the others' last values."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from gnet._types import Array
from gnet.columns.layout import layout_of
from gnet.columns.protocol import Columns, DenseColumns
from gnet.errors import InputError, InterpretationWarning, counted, listing
from gnet.inputs.table import evenly_spaced
from gnet.notes import Note, Notes
from gnet.storage.schema import stored
from pyx_core import simd

LEAST_STEPS = 10
LEAST_WINDOWS = 60  # of the longest series, when cells along a pseudotime are pooled
MOST_TIMES = 200  # that get a term each


def read_times(sheets: dict[str, pd.DataFrame]) -> Array:
    """Samples x (series, time). A sample without a time is in a steady state."""
    if "time" not in sheets:
        raise InputError("series= needs time= too. Give each sample's time.")
    if sheets["time"].shape[1] > 1:
        raise InputError("time must be one column. Give the others as series=.")
    column = sheets["time"].iloc[:, 0]
    if column.dtype.kind in "mM":
        column = (column - column.min()).dt.total_seconds()
    time = pd.to_numeric(column.astype(object), errors="coerce").astype(float)
    if (bad := column.notna() & ~np.isfinite(time)).any():
        raise InputError(
            f"time holds {listing(column[bad].unique())}. Give numbers in one unit, and leave "
            "a steady-state sample's empty."
        )
    series = sheets.get("series", time.to_frame().assign(all=0)[["all"]])
    if (unnamed := series.isna().any(axis=1) & time.notna()).any():
        raise InputError(f"{listing(series.index[unnamed])} has a time but no series. Name it.")
    labels = series.astype(str).groupby(list(series.columns)).ngroup()
    return np.column_stack([labels, time])


class Lags(NamedTuple):
    """A column a step. Both sides have all the variables."""

    last: DenseColumns
    change: DenseColumns  # what the variable's own past leaves unexplained
    own: Array  # see `Responses.given`

    def overlap(self, targets: Array, predictors: Array) -> Array:
        """Targets x rows of predictors: the share of a row that the target's own past explains."""
        explained = (np.tensordot(self.own[targets], predictors, (2, 1)) ** 2).sum(axis=1)
        return np.asarray(np.minimum(explained / (self.last.effective_samples - 1), 1 - 1e-6))


@stored
@dataclass(frozen=True, eq=False)
class Course:
    """A point is the mean of the samples at one time of one series, or in one window."""

    point: Array  # each sample's, in order of series and time; -1 for a steady state
    series: Array  # a point each
    time: Array
    factors: Array  # hidden ones x samples; every regression is given their past

    @classmethod
    def of(cls, times: Array, columns: Columns) -> tuple["Course", Notes]:
        table = pd.DataFrame(times, columns=["series", "time"])
        timed = (table.groupby("series")["time"].transform("nunique") > 1) & table["time"].notna()
        distinct, inverse = np.unique(times[timed], axis=0, return_inverse=True)
        point = np.full(len(times), -1)
        point[timed] = inverse.ravel()
        plain = cls(
            point, pd.factorize(distinct[:, 0])[0], distinct[:, 1], np.empty((0, len(times)))
        )
        if len(plain.starts) < LEAST_STEPS:
            raise InputError(
                f"The time course has {counted(len(plain.starts), 'step')} from one time to the "
                f"next, and needs {LEAST_STEPS}. Samples at one time are averaged: if they follow "
                "separate cultures or patients, name those with series=."
            )
        rows = columns.rows(evenly_spaced(np.arange(columns.variables), 200, columns.samples))
        widths = 2 ** np.arange(max(np.log2(np.bincount(plain.series).max() / LEAST_WINDOWS), 0.5))
        # Pooling averages out the noise of single cells, but forgets fast changes.
        course = max((plain._pooled(int(w)) for w in widths), key=lambda c: c._memory(rows).mean())
        said = []
        if len(course.time) < timed.sum():
            where = "at the same time" if len(course.time) == len(plain.time) else "close in time"
            said.append(f"Samples {where} were averaged, which gives {len(course.time):,} points.")
        if not timed.all():
            said.append(
                f"Took {counted((~timed).sum(), 'sample')} outside any series as steady states."
            )
        return course, tuple(Note(text, InterpretationWarning) for text in said)

    def _pooled(self, width: int) -> "Course":
        place = np.arange(len(self.series)) - self.series.searchsorted(self.series)
        window = np.cumsum(opens := place % width == 0) - 1
        time = np.bincount(window, self.time) / np.bincount(window)
        return replace(
            self, point=np.append(window, -1)[self.point], series=self.series[opens], time=time
        )

    @cached_property
    def starts(self) -> Array:
        """The points that another follows."""
        return np.flatnonzero(np.diff(self.series) == 0)

    @property
    def steady(self) -> Array:
        return np.flatnonzero(self.point < 0)

    def _at_points(self, rows: Array) -> Array:
        timed = np.flatnonzero(self.point >= 0)
        point = self.point[timed]
        shape = len(self.point), len(self.time)
        return np.asarray(
            rows @ scipy.sparse.csr_array((1 / np.bincount(point)[point], (timed, point)), shape)
        )

    def _memory(self, rows: Array) -> Array:
        """Each row's correlation from one point to the next."""
        values = self._at_points(rows)
        before, after = (DenseColumns.of(values[:, self.starts + k]).matrix for k in (0, 1))
        return np.asarray((before * after).sum(axis=1) / (len(self.starts) - 1))

    def _trends(self) -> Array:
        """Steps x terms: the course that all series share, and the hidden factors' past.

        A term of one series' own would mix its future into its past, and so reverse edges.
        """
        time, hidden = self.time[self.starts + 1], self._at_points(self.factors)
        distinct, codes = np.unique(time, return_inverse=True)
        few = len(distinct) <= min(len(time) / 4, MOST_TIMES)
        shared = np.eye(len(distinct))[codes] if few else DenseColumns.of(time[None]).matrix.T
        pasts = np.stack([hidden[:, self.starts], *self._pasts(hidden)], 1).reshape(-1, len(time))
        # A series' first steps have less of a past, and would stand out in every gene.
        early = (self.starts - self.series.searchsorted(self.series)[self.starts])[:, None] == [
            0,
            1,
        ]
        return np.hstack([shared, pasts[: len(time) // 5].T, early])

    def _pasts(self, values: Array) -> list[Array]:
        """Before each step's start: the two points before it, and the mean of all so far."""
        starts, first = self.starts, self.series.searchsorted(self.series)[self.starts]
        sums = values.cumsum(axis=1)
        mean = (sums[:, starts] - sums[:, first] + values[:, first]) / (starts - first + 1)
        return [*(values[:, np.maximum(starts - lag, first)] for lag in (1, 2)), mean]

    def lagged(self, columns: Columns, ahead: float = 0.0, detrended: bool = True) -> Lags:
        """Predictors are read this share of the way `ahead` into each step.

        Over a step of length t a gene keeps exp(-rate t) of its level and takes the rest from its
        regulators, so each step is weighted by its length.
        """
        starts, count = self.starts, columns.variables
        rows = columns.rows(evenly_spaced(np.arange(count), 200, columns.samples))
        values, length = columns.each_row(self._at_points), np.diff(self.time)[starts]
        rate = -np.log(np.clip(np.median(self._memory(rows)), 0.1, 0.98))
        length = (length / np.median(length)).round(9)
        kept = np.exp(-rate * length)
        last, later = values[:, starts], values[:, starts + 1]
        weight = _precision(((later - kept * last) ** 2).mean(axis=0), 1 - kept**2)
        shapes = np.array([kept, 1 - kept, length * kept]) * weight
        terms = np.hstack([shapes.T, self._trends() * weight[:, None]]) if detrended else shapes.T
        axes, strengths, _ = np.linalg.svd(terms - terms.mean(axis=0), full_matrices=False)
        basis = axes[:, strengths > 1e-7] * np.sqrt(len(starts))
        frame = DenseColumns(layout_of(np.zeros(count, int)), basis, values)
        if frame.effective_samples < 9:
            raise InputError(
                f"{len(starts)} steps are too few to tell regulation from a trend. Add times or "
                "series, or use rank_edges."
            )
        own = np.zeros((count, 6, len(starts)))
        for place, past in enumerate(
            [*(last * shape for shape in shapes), *(v * weight for v in self._pasts(values))]
        ):
            rest = _free_of(own, frame.standardised(past))
            own[:, place] = frame.standardised(rest) * (abs(rest).max(axis=1) > 1e-5)[:, None]
            own[:, place] /= np.sqrt(frame.effective_samples - 1)
        change = frame.standardised(_free_of(own, frame.standardised(later * weight)))
        predictors = frame.standardised((last + ahead * (later - last)) * shapes[1])
        sides = (DenseColumns(frame.extra, basis, simd.pad(side)) for side in (predictors, change))
        return Lags(next(sides), next(sides), own[:, own.any(axis=(0, 2))])


def _precision(squares: Array, growth: Array) -> Array:
    """One over each step's noise: a part from measuring, and a part that grows with its length."""
    slope = max(np.polyfit(growth, squares, 1)[0], 0) if np.ptp(growth) > 1e-6 else 0
    floor = max(squares.mean() - slope * growth.mean(), 0.1 * squares.mean()) + 1e-12
    return np.asarray((1 + slope / floor * growth) ** -0.5)


def _free_of(own: Array, rows: Array) -> Array:
    return np.asarray(rows - np.einsum("gk,gkn->gn", np.einsum("gkn,gn->gk", own, rows), own))
