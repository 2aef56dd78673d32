"""Covariates become an orthogonal basis, which is learned once and applies to new samples."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from gnet._types import Array
from gnet.errors import InputError, InterpretationWarning, listing
from gnet.inputs.containers import as_table
from gnet.inputs.depth import DRAW_SEED
from gnet.inputs.table import Table
from gnet.notes import Note
from gnet.storage.schema import stored

MAX_COVARIATE_LEVELS = 2000
MANY_LEVELS, SMALL_LEVEL = 5, 20  # so many levels, of fewer samples on average, are strata
LABELS_AT = 0.005  # the level of the test that whole numbers are labels


def covariate_table(
    sheet: pd.DataFrame | None, strata: pd.DataFrame | None = None, name: Any = None
) -> Table | None:
    """Strata join the covariates as one categorical column, the last."""
    if strata is not None:
        name = " × ".join(map(str, strata.columns)) if name is None else name
        labels = (
            strata.iloc[:, 0] if strata.shape[1] == 1 else strata.astype(str).agg(" ".join, axis=1)
        )
        sheet = strata.iloc[:, :0] if sheet is None else sheet.drop(columns=name, errors="ignore")
        sheet = pd.concat([sheet, labels.convert_dtypes().astype("category").rename(name)], axis=1)
    return None if sheet is None else as_table(sheet, "covariates", MAX_COVARIATE_LEVELS)


def _shift_genes(numbers: Array, blocks: Iterable[Array]) -> bool:
    """Whether any gene's ranks differ between these numbers by more than a trend: F tests."""
    codes, samples = pd.factorize(numbers)[0], len(numbers)
    sizes, trend = np.bincount(codes), numbers - numbers.mean()
    members = scipy.sparse.csr_array((np.ones(samples), (np.arange(samples), codes)))
    jitter, shares = np.random.default_rng(DRAW_SEED), []
    for rows in blocks:
        shaken = np.nan_to_num(rows) + 1e-9 * np.nanstd(rows) * jitter.random(rows.shape)
        ranks = shaken.argsort(axis=1).argsort(axis=1) - (samples - 1) / 2
        total, linear = (ranks**2).sum(axis=1), (ranks @ trend) ** 2 / (trend @ trend)
        between = (ranks @ members) ** 2 @ (1 / sizes)
        shares.append((total - between) / np.maximum(total - linear, 1e-9))
    freedom = (samples - len(sizes)) / 2, (len(sizes) - 2) / 2
    p = np.sort(scipy.special.betainc(*freedom, np.concatenate(shares).clip(0, 1)))
    return bool((p * len(p) <= LABELS_AT * np.arange(1, len(p) + 1)).any())  # Simes


def as_labels(covariates: Table, names: tuple[Any, ...]) -> Table:
    """These covariates' whole numbers as levels. The table lists them as `clinical`."""
    frame = covariates.frame()
    for name in names:
        frame[name] = frame[name].astype(np.int64).astype("category")
    labelled = as_table(frame, "covariates", MAX_COVARIATE_LEVELS)
    return replace(labelled, clinical=(*covariates.clinical, *names))


def with_codes_as_labels(covariates: Table, blocks: Callable[[], Iterable[Array]]) -> Table:
    """Whole numbers may be ages or may number batches. They are labels if the genes say so."""
    codes = [
        name
        for name, numbers in zip(covariates.names, covariates.dense(), strict=True)
        if name not in covariates.levels
        and not (numbers % 1).any()
        and 2 < len(np.unique(numbers)) <= min(len(numbers) - 4, MAX_COVARIATE_LEVELS)
        and _shift_genes(numbers, blocks())
    ]
    if not codes:
        return covariates
    text = (
        f"The whole numbers of the covariate {listing(codes)} were taken as labels, because the "
        "genes differ between them by more than a trend."
    )
    return as_labels(covariates, tuple(codes)).noting(Note(text, InterpretationWarning))


def many_levels(covariates: Table) -> Any:
    """The name of the covariate to take as strata, or None."""
    seen = {name: covariates.column(name).nunique() for name in covariates.levels}
    name = max(seen, key=seen.__getitem__, default=None)
    many = name is not None and seen[name] >= max(
        MANY_LEVELS, len(covariates.samples) / SMALL_LEVEL
    )
    return name if many else None


def _indicators(values: Array, names: pd.Index, levels: dict[Any, tuple[Any, ...]]) -> list[Array]:
    """For each covariate, samples x columns: a number as it is, or one indicator a level."""
    return [
        (row[:, None] == np.arange(len(levels[name])) if name in levels else row[:, None]) * 1.0
        for name, row in zip(names, values, strict=True)
    ]


@stored
@dataclass(frozen=True, eq=False)
class Adjustment:
    names: pd.Index
    levels: dict[Any, tuple[Any, ...]]
    centre: Array
    whitening: Array  # indicator columns x rank
    strata: Any = None  # the covariate that is conditioned on, which new samples need not have
    numbered: tuple[Any, ...] = ()  # labels that were given as numbers

    @classmethod
    def learn(cls, covariates: Table, strata: Any) -> "Adjustment":
        coded = np.hstack(_indicators(covariates.dense(), covariates.names, covariates.levels))
        centre, varies = coded.mean(axis=0), np.ptp(coded, axis=0) > 0
        inverse_scale = varies / np.where(varies, coded.std(axis=0), 1)
        _, strengths, axes = np.linalg.svd((coded - centre) * inverse_scale, full_matrices=False)
        kept = strengths > 1e-8 * np.sqrt(len(coded))
        if len(coded) - kept.sum() < 4:
            raise InputError(
                f"The covariates ({listing(covariates.names)}) take up {kept.sum()} degrees of "
                f"freedom of {len(coded)} samples. Use fewer, or merge rare levels."
            )
        whitening = inverse_scale[:, None] * axes[kept].T / strengths[kept]
        whitening *= np.sqrt(len(coded))
        return cls(
            covariates.names, covariates.levels, centre, whitening, strata, covariates.clinical
        )

    @property
    def required(self) -> pd.Index:
        return self.names[self.names != self.strata]

    def basis(self, covariates: Table) -> Array:
        """Samples x rank. On the fitted samples the columns are orthogonal, with mean square 1.

        A level without fitted samples counts as the average one; a number, as the trend has it.
        """
        if self.strata is not None and self.strata not in covariates.names:
            unknown = np.full((1, len(covariates.samples)), np.nan)
            covariates = covariates.joined(
                Table(unknown, pd.Index([self.strata]), covariates.samples)
            )
        given = covariates.take_variables(
            np.array([covariates.position(n, "covariate") for n in self.names])
        )
        values = given.recoded(self.levels, (self.strata, *self.numbered))
        blocks = _indicators(values, self.names, self.levels)
        centres = np.split(self.centre, np.cumsum([block.shape[1] for block in blocks])[:-1])
        for name, block, shares in zip(self.names, blocks, centres, strict=True):
            if name in self.levels and (unseen := block @ shares == 0).any():
                block[unseen] = shares
                if name in self.numbered:
                    mean, numbers = shares @ self.levels[name], given.column(name).astype(float)
                    steps = np.subtract(self.levels[name], mean)
                    away = np.nan_to_num(numbers.to_numpy()[unseen] - mean)
                    block[unseen] += np.outer(away, shares * steps / (shares @ steps**2))
        return np.asarray((np.hstack(blocks) - self.centre) @ self.whitening)
