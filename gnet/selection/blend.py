"""The default prediction: one linear predictor, from the sparse average and the dense part."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy

from gnet._types import Array
from gnet.columns.layout import columns_of, variable_blocks
from gnet.columns.protocol import with_intercept
from gnet.errors import LeftOutWarning, counted, listing
from gnet.inputs.design import Design
from gnet.inputs.encoding import Encoding
from gnet.inputs.table import Table
from gnet.notes import Note, announce
from gnet.selection.averaging import Average
from gnet.selection.cohort import Cohort, lacking, note_gaps
from gnet.selection.dense import FOLDS, fit_dense
from gnet.selection.stacking import left_out_weights, stack
from gnet.storage.schema import stored
from pyx_core.stop import Stop

MOST_ABSENT = 0.5  # of the signal
DRAWN_VALUES = 2**17  # draws times samples: many samples leave the posterior little room


@stored
@dataclass(frozen=True, eq=False)
class Blend:
    """The last axis of each array is the classes."""

    encoding: Encoding
    fixed: Array  # the intercept, and the slopes on the covariates' basis
    slopes: Array  # a row a column
    jackknife: Array  # columns x folds; the squares sum to the dense slopes' variance
    signal: Array  # each column's part in the variance of the genes' prediction
    held_out: Array  # the fitted samples' linear predictors, each made without that sample
    fitted: Array  # the same, made with it
    sparse_weight: float
    probability: float  # that the dense part predicts at all

    @classmethod
    def sparse(cls, average: Average) -> "Blend":
        """The average's posterior mean alone."""
        columns, mean = average.design.columns, average.mean(average.draws, average.weights)
        fixed, slopes = np.split(mean, [len(columns.fixed)])
        genes = average.design.matrix.T @ slopes
        signal = (slopes * (average.design.matrix @ genes)).sum(axis=1) / len(genes)
        eta, no_folds = columns.fixed.T @ fixed + genes, slopes[:, None][:, :0]
        return cls(average.design.encoding, fixed, slopes, no_folds, signal, eta, eta, 1.0, 0.0)

    @classmethod
    def learn(
        cls, design: Design, average: Average, units: Array, prior: Array, stop: Stop
    ) -> "Blend":
        """A unit's samples are left out together. `prior` weighs the design's variables."""
        columns, outcome, own = design.columns.dense(), average.outcome, average.design.matrix
        at, within = outcome.likelihood_at(), outcome.within_strata(columns.basis)
        known = 1 + columns.basis.shape[1]
        draws = average.resampled(int(np.clip(DRAWN_VALUES // columns.samples, 32, 512)))
        mean = average.mean(draws, np.array([len(model.coefficients) for model in draws]))
        on_basis = np.concatenate([m.coefficients[:, 1:known] for m in draws]).swapaxes(1, 2)
        drawn = np.array(
            [
                on_basis @ within @ (columns.basis @ within).T,
                np.concatenate(
                    [m.coefficients[:, known:].swapaxes(1, 2) @ own[m.columns] for m in draws]
                ),
            ]
        )
        offset = mean[0][:, None].repeat(columns.samples, axis=1)
        importance = left_out_weights(at, offset + drawn[0] + drawn[1], units)
        prior = np.append(prior, prior.repeat(np.diff(columns.extra)))
        residual = at(offset[None])[1][0]
        dense = fit_dense(columns, residual, units, outcome.balanced_by(), prior, design.seed, stop)
        parts = np.array([*np.einsum("pdcn,dn->pcn", drawn, importance), dense.held_out])
        weights, shift = stack(at, offset, parts, dense.probability)

        fixed = np.vstack([mean[0] + shift, weights[0] * within @ (within.T @ mean[1:known])])
        fixed[0] *= outcome.has_intercept
        held_out = fixed[0] + np.tensordot(weights, parts, 1).T
        if outcome.strata is not None:
            offsets = outcome.stratum_offsets(held_out)
            fixed, held_out = fixed + columns.fixed @ offsets / columns.samples, held_out + offsets
        in_folds = weights[2] * dense.slopes[:, :FOLDS]
        slopes, sparse = (
            weights[2] * dense.slopes[:, FOLDS].astype(float),
            weights[1] * mean[known:],
        )
        place = columns_of(columns.extra, design.names.get_indexer(average.design.names))
        slopes[place] += sparse
        # In the fitted samples even a gene of noise agrees with the prediction, so use the others.
        genes = np.tensordot(weights[1:], parts[1:], 1).T / columns.samples
        by_fold = (dense.folds[:, None] == np.arange(FOLDS))[..., None] * genes[:, None]
        covariance = np.tensordot(columns.matrix, by_fold, 1)
        signal = np.einsum("jfc,jfc->j", in_folds, covariance)
        signal[place] += np.einsum("jc,jfc->j", sparse, covariance[place])
        jackknife = (in_folds - in_folds.mean(axis=1, keepdims=True)) * np.sqrt(1 - 1 / FOLDS)
        return cls(
            design.encoding,
            fixed,
            slopes,
            jackknife.astype(np.float32),
            signal,
            held_out,
            columns.fixed.T @ fixed + columns.matrix.T @ slopes,
            float(weights[1]),
            dense.probability,
        )

    def by_variable(self, values: Array) -> Array:
        """Sums over each variable's columns."""
        variables = np.arange(len(self.encoding.names))
        owners = np.append(variables, variables.repeat(np.diff(self.encoding.extra)))
        return np.bincount(owners, values)

    @property
    def shares(self) -> pd.Series:
        """Each variable's share of the signal."""
        signal, total = self.by_variable(self.signal), self.signal.sum()
        return pd.Series(signal / total if total > 0 else 0.0, self.encoding.names, name="signal")

    def without_strata(self, eta: Array, design: Design) -> Array:
        """The fitted samples' linear predictors, as if each were of the average stratum."""
        adjustment, covariates = design.adjustment, design.covariates
        if adjustment is None or covariates is None or adjustment.strata is None:
            return eta
        moved = adjustment.basis(covariates.without([adjustment.strata])) - design.basis
        through_genes = self.encoding.slopes.T @ (self.slopes / self.encoding.scale[:, None])
        return np.asarray(eta + moved @ (self.fixed[1:] - through_genes))

    def _gain_for(self, table: Table) -> float:
        """What makes up for absent genes, as far as those present share their signal."""
        shares, sizes = self.shares, self.by_variable((self.slopes**2).sum(axis=1))
        absent = ~shares.index.isin(table.names) & (sizes > 0)
        if not absent.any():
            return 1.0
        lost = float(np.clip(shares[absent].sum(), 0, 1))
        names = shares[absent].sort_values(ascending=False, kind="stable").index
        carried = f"They carried {lost:.0%} of the signal. "
        if lost > MOST_ABSENT and self.probability > 0.5:
            raise lacking(names, shares.index, table, carried)
        text = f"The new data lack {counted(len(names), 'column')} that the fit uses"
        text += f" ({listing(names)}). {carried}The others stand in for them."
        announce(Note(text, LeftOutWarning))
        # The regression of the whole on the part that is present, if genes share one factor.
        whole, own = self.signal.sum(), sizes[~absent].sum()
        common, shared = whole - sizes.sum(), (1 - lost) * whole - own
        return (own + shared) / (own + shared**2 / common) if 0 < shared < common else 1.0

    def linear(self, cohort: Cohort) -> tuple[Array, Array]:
        """Samples x classes, and the jackknife's deviations from that as a last axis."""
        gain, samples = self._gain_for(cohort.table), len(cohort.basis)
        eta, gaps = with_intercept(cohort.basis).T @ self.fixed, 0
        deviations = np.zeros((samples, *self.jackknife.shape[1:]))
        blocks = variable_blocks(len(self.encoding.names), samples)
        for block in map(np.array, blocks):
            encoding = self.encoding.take(block) if len(blocks) > 1 else self.encoding
            values, own = cohort.values(encoding), columns_of(self.encoding.extra, block)
            if (missing := np.isnan(values)).any():
                gaps += int(missing[encoding.names.isin(cohort.table.names)].sum())
            columns = cohort.columns(encoding, values).T
            eta += gain * columns @ self.slopes[own]
            deviations += np.tensordot(columns, self.jackknife[own], 1)
        note_gaps(gaps)
        return eta, deviations.swapaxes(1, 2)

    def predict(
        self, average: Average, cohort: Cohort, interval: float | None = None, noisy: bool = False
    ) -> Any:
        outcome, (eta, deviations) = average.outcome, self.linear(cohort)
        found = outcome.response(eta[..., None])[..., 0]
        if interval is not None:
            rng, count = np.random.default_rng(average.design.seed), len(average.draw_weights)
            normals = rng.standard_normal((deviations.shape[2], count))
            noise = rng.permutation(self._noise(average)) if noisy and outcome.conjugate else None

            def round_the_blend(rows: slice, drawn: Array) -> Array:
                sparse = drawn - (drawn @ average.draw_weights)[..., None]
                if noise is not None:
                    return np.asarray(eta[rows, :, None] + self.sparse_weight * sparse + noise)
                # Sparse models' disagreement also stands for the dense part's unknown bias.
                spread = max(self.sparse_weight, 1) * sparse + deviations[rows] @ normals
                return np.asarray(eta[rows, :, None] + spread)

            bounds = average.summaries(cohort, interval, False, round_the_blend)[
                :, found.shape[1] :
            ]
            found = np.hstack([found, bounds])
        return outcome.prediction_table(found, cohort.table.samples, interval is not None)

    def _noise(self, average: Average) -> Array:
        """A value a draw: with the sparse part's spread, it makes up the error seen out of fold."""
        outcome, count = average.outcome, len(average.draw_weights)
        strata = 1 if outcome.strata is None else outcome.strata.max() + 1
        free = max(len(outcome.values) - strata, 1)
        error = ((outcome.values - self.held_out[:, 0]) ** 2).sum() / free
        rest = max(error - self.sparse_weight**2 * average.fitted_variance(), error / 4)
        return np.asarray(
            np.sqrt(rest) * scipy.special.stdtrit(free, (np.arange(count) + 0.5) / count)
        )
