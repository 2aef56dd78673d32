"""Which samples have which genes knocked out."""

from collections import defaultdict
from collections.abc import Sized
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.columns.layout import variable_blocks
from gnet.errors import InputError, LeftOutWarning, listing
from gnet.inputs.containers import as_table
from gnet.inputs.design import Design
from gnet.inputs.joining import join
from gnet.inputs.names import match_genes
from gnet.notes import Note, Notes
from gnet.running.batches import span


def by_sample(knockouts: Any, data: Any) -> tuple[Any, pd.Series | None]:
    """The data without any column that `knockouts` names, and a row for each sample and gene."""
    if knockouts is None:
        return data, None
    if isinstance(knockouts, str) and isinstance(data, pd.DataFrame) and knockouts in data:
        data, knockouts = data.drop(columns=knockouts), data[knockouts]
    elif isinstance(knockouts, str | pd.DataFrame):
        knockouts = join(data, knockouts=knockouts).sheets["knockouts"].iloc[:, 0]
    elif not hasattr(knockouts, "items"):
        samples = as_table(data).samples
        if not isinstance(knockouts, Sized) or len(knockouts) != len(samples):
            raise InputError("knockouts must map each sample to its knocked-out gene or genes.")
        knockouts = pd.Series(list(cast("Any", knockouts)), samples)
    genes = pd.Series(knockouts, dtype=object).explode().dropna()
    return data, genes[genes != ""]


def knocked_out(knockouts: pd.Series, samples: pd.Index) -> Array:
    """A kind of its own for each sample with a knockout, so that none is left out as extreme."""
    named = samples.astype(str).isin(knockouts.index.astype(str))
    return np.asarray(named * np.arange(1, len(samples) + 1))


def samples_by_gene(knockouts: pd.Series | None, design: Design) -> tuple[dict[int, Array], Notes]:
    """Each knocked-out variable's sample numbers."""
    if knockouts is None or not len(knockouts):
        return {}, ()
    samples, genes = knockouts.index, pd.Index(knockouts.tolist())
    if not design.samples.is_unique:
        raise InputError("knockouts needs unique sample names. Rename the repeated ones.")
    rows = design.samples.astype(str).get_indexer(samples.astype(str))
    if (rows < 0).all():
        raise InputError(
            f"No sample of knockouts ({listing(samples, 3)}) is in the data "
            f"({listing(design.samples, 3)}). It maps each sample's name to its gene."
        )
    notes = match_genes(
        genes, design.all_names, design.samples, "knocked-out genes", design.naming
    )[1]
    named = design.naming.genes_for(genes.unique(), design.all_names)
    genes = pd.Index(named[~named.index.duplicated()][genes])
    if (rows < 0).any():
        text = f"Samples of knockouts that are not in the data: {listing(samples[rows < 0])}."
        notes += (Note(text, LeftOutWarning),)
    found = defaultdict(list)
    for row, variable in zip(rows.tolist(), design.names.get_indexer(genes).tolist(), strict=True):
        if row >= 0 and variable >= 0:
            found[variable].append(row)
    for variable, own in found.items():
        if design.effective_samples - len(own) < 4:
            raise InputError(
                f"'{design.names[variable]}' is knocked out in nearly every sample, so nothing is "
                "left to learn its regulators from. Add samples, or leave the gene out."
            )
    return {variable: np.unique(found[variable]) for variable in sorted(found)}, notes


@dataclass(frozen=True)
class KnockoutResponse:
    """How far each gene moves when another is knocked out, as a z-score."""

    row_of: Array  # for each variable its row of `z`, or -1
    z: Array  # knocked-out genes x variables
    clarity: float  # from 0 to 1: how far the largest responses stand out from noise

    @classmethod
    def of(cls, design: Design, knockouts: dict[int, Array]) -> "KnockoutResponse":
        """Against the gene's median and standard deviation, without its own knockouts."""
        count = len(design.names)
        row_of = np.full(count, -1)
        row_of[list(knockouts)] = np.arange(len(knockouts))
        z = np.empty((len(knockouts), count), np.float32)
        for block in variable_blocks(count, len(design.samples)):
            values = design.columns.rows(np.array(block))
            usual = values.copy()
            for gene in knockouts.keys() & block:
                usual[gene - block.start, knockouts[gene]] = np.nan
            values -= np.nanmedian(usual, axis=1, keepdims=True)
            values /= np.maximum(np.nanstd(usual, axis=1, keepdims=True), 1e-6)
            for row, samples in enumerate(knockouts.values()):
                z[row, span(block)] = values[:, samples].sum(axis=1) / np.sqrt(len(samples))
        z[np.arange(len(z)), list(knockouts)] = 0
        fourth_moment = float(np.mean(z.astype(float) ** 4))  # 3 for pure noise
        return cls(row_of, z, float(np.clip((fourth_moment - 3) / 6, 0.1, 1)))

    def at(self, source: Array, target: Array) -> Array:
        """NaN where the source was never knocked out."""
        return np.where(self.row_of[source] >= 0, self.z[self.row_of[source], target], np.nan)
