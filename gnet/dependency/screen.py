"""A screen's effects: every gene on all the perturbations at once, against the controls."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy

from gnet._types import Array
from gnet.calibration.discoveries import discoveries, q_values
from gnet.calibration.null import gamma_skewness, gamma_tail, t_test
from gnet.calibration.ranks import moments
from gnet.columns.layout import variable_blocks
from gnet.columns.protocol import with_intercept
from gnet.dependency.guides import Guides
from gnet.errors import InputError, LeftOutWarning, listing
from gnet.inputs.design import Design
from gnet.inputs.table import Table
from gnet.inputs.transforms import DEPTH, UNIT
from gnet.notes import Note, Notes
from gnet.running.batches import Execution, run_batches, span
from gnet.running.resources import require_memory
from gnet.storage.schema import stored
from pyx_core.stop import Stop

LEAST_CONTROLS = 30  # from which their own variance can be told


@stored
@dataclass(frozen=True, eq=False)
class Screen:
    """The arrays are perturbations x targets."""

    names: pd.Index
    cells: Array  # a perturbation each
    targets: pd.Index
    z: Array  # standard normal if there is no effect
    change: Array  # the log2 fold change of counts, or else the difference

    @cached_property
    def q_value(self) -> Array:
        """NaN for a gene's effect on its own RNA, which is no edge."""
        tested = self.names.to_numpy(object)[:, None] != self.targets.to_numpy(object)
        found = np.full(self.z.shape, np.nan)
        found[tested] = q_values(
            2 * scipy.special.ndtr(-abs(self.z[tested].astype(float))), tested.sum()
        )
        return found

    def discovered(self, fdr: float) -> tuple[Array, Array]:
        """Perturbations and targets, the clearest first."""
        rows, columns = np.nonzero(discoveries(np.nan_to_num(self.q_value, nan=2), fdr))
        order = np.argsort(-abs(self.z[rows, columns]), kind="stable")
        return rows[order], columns[order]

    def table(self, rows: Array, columns: Array) -> pd.DataFrame:
        found = {name: getattr(self, name)[rows, columns] for name in ("change", "z", "q_value")}
        ends = {"source": self.names[rows], "target": self.targets[columns]}
        return pd.DataFrame(ends | found | {"cells": self.cells[rows]})


class _Regression:
    """Least squares on the covariates and the perturbations, for any block of genes."""

    def __init__(self, fixed: Array, cells: Any) -> None:
        self.known, self.controls = len(fixed), cells.sum(axis=1) == 0
        self.terms = scipy.sparse.hstack([scipy.sparse.csr_array(fixed.T), cells], format="csr")
        gram = (self.terms.T @ self.terms).toarray()
        lengths = np.sqrt(np.diag(gram))
        # The slight ridge leaves a confounded effect with a variance so large that it tells.
        self.inverse = np.linalg.inv(gram + 1e-9 * np.diag(lengths**2 + 1))
        self.sizes, self.variance = lengths[self.known :] ** 2, np.diag(self.inverse)[self.known :]
        self.confounded = self.variance * self.sizes > 1e6
        self.freedom = len(self.controls) - round(np.einsum("ij,ij", self.inverse, gram))
        # Depth and batches change a gene's variance too, and a guide's cells may differ in them.
        self.to_trend, self.means = np.linalg.pinv(fixed), (cells.T @ fixed.T) / self.sizes[:, None]
        self.baseline = fixed[:, self.controls if self.controls.any() else slice(None)].mean(axis=1)

    def slopes(self, values: Array) -> Array:
        """Terms x genes, from cells x genes."""
        return np.asarray(self.inverse @ (self.terms.T @ values))

    def scores(self, values: Array) -> tuple[Array, Array]:
        """Perturbations x genes: the effects, and their normal scores."""
        slopes = self.slopes(values)
        rest, effects = (values - self.terms @ slopes).T, slopes[self.known :]
        squares, (skew, kurtosis) = rest * rest, moments(rest).T
        pooled, trend = squares.mean(axis=1), (squares @ self.to_trend).T
        base = np.maximum(pooled, self.baseline @ trend)
        if self.controls.sum() >= LEAST_CONTROLS:
            base = np.maximum(base, squares @ self.controls / self.controls.sum())
        # An effect is a mean over the guide's cells, less one over the baseline's worth of cells.
        own = 1 / self.sizes[:, None]
        other = np.maximum(self.variance[:, None] - own, 1e-12)
        variance = own * np.maximum(pooled, self.means @ trend) + other * base
        t = effects / np.sqrt(variance * len(values) / self.freedom + 1e-24)
        z, large = abs(t) * (1 - (1 + t * t) / (4 * self.freedom)).clip(0), abs(t) > 2
        p = t_test(t[large] / np.sqrt(t[large] ** 2 + self.freedom), self.freedom)
        z[large] = np.where(
            p > 1e-250, -scipy.special.ndtri(p / 2 + 1e-300), 34 + np.log1p(abs(t[large]))
        )
        third = np.sign(t) * skew * (own**2 - other**2) / (own + other) ** 1.5
        fourth = np.maximum(kurtosis, 0) * (own**3 + other**3) / (own + other) ** 2
        z[large] = gamma_tail(z[large], gamma_skewness(third[large], fourth[large]))
        return effects, np.copysign(z, t) * ~self.confounded[:, None]


def screen_effects(
    table: Table,
    covariates: Table | None,
    guides: Guides,
    design: Design,
    targets: Array,
    execution: Execution,
) -> tuple[Screen, Notes]:
    """Over all of the table's cells. The design may hold only some, and gives the transform."""
    rows, transform, names = np.flatnonzero(guides.guided), design.transform, design.names[targets]
    depths, fixed = transform.depths(table)[rows], np.ones((1, len(rows)))
    if covariates is not None and design.adjustment is not None:
        fixed = with_intercept(design.adjustment.basis(covariates.take_samples(rows)))
    depth = np.maximum(depths[:, DEPTH], 0.05 * np.median(depths[:, DEPTH]))
    if (logs := np.log(depth)).std() > 1e-9:
        degrees = np.arange(1, 2 + min(2, len(rows) // 100))[:, None]
        fixed = np.vstack([fixed, ((logs - logs.mean()) / logs.std()) ** degrees])
    count = len(guides.names)
    needed = 32 * (count + len(fixed)) ** 2 + 60 * count * len(names)
    require_memory(needed, execution.memory, "This screen", "Use targets= or top_variable=.")
    regression = _Regression(fixed, guides.cells[rows])
    if regression.freedom < 4:
        raise InputError(
            f"{len(rows):,} samples are too few for {count:,} perturbations: a screen needs "
            "replicates. For single knockouts, leave controls out."
        )
    places = table.names.get_indexer(names)

    def test(block: range, stop: Stop) -> tuple[Array, Array]:
        own, values = names[span(block)], table.dense(places[span(block)])
        values = values if len(rows) == values.shape[1] else values[:, rows]
        counted = own.isin(transform.genes) & (transform.kind == "counts")
        if transform.kind == "counts":
            values[counted] = transform.as_counts(values[counted], depths[:, UNIT]) / depth
        else:
            values = transform.apply(values, own, depths)
        if (gaps := np.isnan(values)).any():
            values = np.where(gaps, np.nanmean(values, axis=1, keepdims=True), values)
        values = np.ascontiguousarray(values.T)
        rates = regression.slopes(values)[:, counted]
        change, z = regression.scores(np.log1p(values, out=values, where=counted))
        # Half a count in each group keeps the ratio finite.
        usual, least = (
            np.maximum(regression.baseline @ rates[: len(fixed)], 0),
            0.5 / regression.sizes[:, None],
        )
        change[:, counted] = np.log2(
            (np.maximum(usual + rates[len(fixed) :], 0) + least) / (usual + least)
        )
        return z.astype(np.float32), change.astype(np.float32)

    blocks = variable_blocks(len(names), 2 * len(table.samples))
    z, change = map(
        np.hstack, zip(*run_batches(test, blocks, execution.local(), "Effects"), strict=True)
    )
    change[regression.confounded], notes = np.nan, Notes()
    if regression.confounded.any():
        text = (
            f"The effects of {listing(guides.names[regression.confounded])} cannot be told from a "
            "covariate's or another guide's, and were not tested. Each batch needs controls."
        )
        notes = (Note(text, LeftOutWarning),)
    return Screen(guides.names, regression.sizes.round().astype(int), names, z, change), notes
