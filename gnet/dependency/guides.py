"""A screen's guides: which cells had which gene perturbed, and which are controls."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from gnet.errors import InputError, InterpretationWarning, LeftOutWarning, counted, listing
from gnet.inputs.names import as_names
from gnet.inputs.table import Table
from gnet.notes import Note, Notes

MOST_PERTURBATIONS = 20_000
NUMBERED = re.compile(r"(?:sg_?)?(.+?)[-_.]?(?:[-_.](?:sg|g)?|sg|g)\d+")  # TP53_1, sgTP53-2, TP53g3


class Guides(NamedTuple):
    names: pd.Index  # of the perturbed genes, which need not be measured
    cells: Any  # cells x perturbations, sparse
    guided: Any  # which cells have any guide, a control too
    notes: Notes


def _controls(labels: pd.Index, controls: Any) -> tuple[pd.Index, Notes]:
    """A name that is no label stands for the labels that start with it."""
    text, found, notes = labels.astype(str), np.zeros(len(labels), bool), []
    for name in map(str, as_names(controls)):
        starting = text.str.lower().str.startswith(name.lower())
        if not (own := text == name).any() and (own := starting).any():
            notes.append(
                Note(f"Took {listing(labels[own])} as the controls.", InterpretationWarning)
            )
        if not own.any():
            usual = listing(
                sorted(text, key=lambda t: not re.search("(?i)non|control|ctrl|^nt", t))
            )
            raise InputError(f"No cell has the control guide '{name}'. Choose from {usual}.")
        found |= own
    return labels[found], tuple(notes)


def _genes(labels: pd.Index, table: Table) -> tuple[pd.Series, Notes]:
    """Each label's gene. Numbered guides are pooled if that makes more of them genes."""

    def genes_for(names: pd.Index) -> pd.Series:
        found = table.naming.genes_for(names.unique(), table.names)
        return pd.Series(found[~found.index.duplicated()][names].to_numpy(), labels)

    plain = genes_for(labels)
    stems = labels.map(lambda name: m[1] if (m := NUMBERED.fullmatch(str(name))) else name)
    pooled = plain.where(plain.isin(table.names), genes_for(stems))
    if pooled.isin(table.names).sum() <= plain.isin(table.names).sum():
        return plain, ()
    text = f"Pooled numbered guides, such as {listing(labels[pooled != plain], 2)}, by their gene."
    return pooled, (Note(text, InterpretationWarning),)


def read_guides(knockouts: pd.Series, controls: Any, table: Table) -> Guides:
    """`knockouts` has a row for each sample and guide. One text may name several, as in A;B."""
    if not table.samples.is_unique:
        raise InputError("knockouts needs unique sample names. Rename the repeated ones.")
    whole = {*table.names, *as_names(controls)}
    parts = {
        label: [label]
        if label in whole or not isinstance(label, str)
        else re.split(r"\s*[;,|+]\s*", label.strip())
        for label in knockouts.unique()
    }
    guides = knockouts.map(parts).explode().loc[lambda labels: labels != ""]
    rows = table.samples.astype(str).get_indexer(guides.index.astype(str))
    if (rows < 0).all():
        raise InputError(
            f"No sample of knockouts ({listing(guides.index, 3)}) is in the data "
            f"({listing(table.samples, 3)}). It maps each sample's name to its guides."
        )
    guides, rows = guides[rows >= 0], rows[rows >= 0]
    labels = pd.Index(guides.unique())
    inert, notes = _controls(labels, controls)
    if len(inert) == len(labels):
        raise InputError("Every guide is a control, so nothing was perturbed. Check controls=.")
    gene_of, said = _genes(labels.drop(inert), table)
    names = pd.Index(sorted(gene_of.unique(), key=str))
    if len(names) > MOST_PERTURBATIONS:
        raise InputError(
            f"knockouts names {len(names):,} perturbations, and the limit is "
            f"{MOST_PERTURBATIONS:,}. Give each guide's gene."
        )
    place = names.get_indexer(guides.map(gene_of))
    ends, shape = (rows[place >= 0], place[place >= 0]), (len(table.samples), len(names))
    cells = (scipy.sparse.csr_array((np.ones(len(ends[0])), ends), shape) > 0).astype(float)
    guided = np.bincount(rows, minlength=len(table.samples)) > 0
    if not guided.all():
        text = (
            f"No effect was estimated from the {counted((~guided).sum(), 'cell')} without a guide."
        )
        said += (Note(text, LeftOutWarning),)
    return Guides(names, cells, guided, notes + said)
