"""Samples that would mislead any method: repeats, failures and wild ones."""

from dataclasses import replace
from hashlib import sha1

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import TransformWarning, counted
from gnet.inputs.scales import MIN_GENES
from gnet.inputs.table import Table, evenly_spaced
from gnet.notes import Note, Notes, left_out

APART = 10  # columns in which any other sample differs from a true repeat
WILD = 3.0  # times the usual sample's distance from the genes' medians
RARE = 0.05  # of the samples; more are a population, not a mishap
FAILED = 0.05  # of the genes that the usual sample detects


def first_occurrences(table: Table, variables: Array) -> Array:
    """For each sample, the first one with the same values: itself, unless it is a repeat."""
    everyone = np.arange(len(table.samples))
    values = table.values[variables if table.is_sparse else evenly_spaced(variables, 64, 1)]
    weights = np.sqrt(np.arange(2.0, values.shape[0] + 2))
    keys = weights @ values if table.is_sparse else np.nansum(values * weights[:, None], axis=0)
    suspects = np.flatnonzero(pd.Index(np.nan_to_num(keys)).duplicated(keep=False))
    if not len(suspects) or len(variables) < 3:
        return everyone
    values = table.values[variables]
    if table.is_sparse:
        values = values.tocsc()
    dense = (lambda part: part.toarray()) if table.is_sparse else np.asarray
    first, seen = everyone.copy(), dict[bytes, int]()
    for sample in suspects.tolist():
        column = np.nan_to_num(dense(values[:, [sample]]), nan=np.pi) + 0.0
        first[sample] = seen.setdefault(sha1(column.tobytes()).digest(), sample)
    # Among a few discrete variables, samples coincide by chance; then others nearly do.
    others, nearest = dense(values[:, evenly_spaced(everyone, 2000, len(variables))]), []
    for sample in np.unique(first[first != everyone])[:9].tolist():
        differing = (np.abs(others - dense(values[:, [sample]])) > 0).sum(axis=0)
        nearest.append(differing.min(where=differing > 0, initial=len(variables)))
    return first if nearest and np.median(nearest) >= min(APART, len(variables)) else everyone


def _distances(values: Array) -> Array:
    """Each sample's median distance from the genes' medians, relative to the usual sample's."""
    distance = np.abs(values - np.median(values, axis=1, keepdims=True))
    distance = np.median(distance / np.median(distance, axis=1, keepdims=True), axis=0)
    return np.asarray(distance / max(np.median(distance), 1e-9))


def _wild(values: Array) -> Array:
    """Far from the others in most genes, and not merely by its depth."""
    values = values[~np.isnan(values).any(axis=1)]
    squares = (values - values.mean(axis=1, keepdims=True)) ** 2
    share = (squares / np.maximum(squares.mean(axis=1, keepdims=True), 1e-300)).sum(axis=0)
    none = np.zeros(values.shape[1], bool)
    if share.max() <= WILD * np.median(share):  # nearly always, and far quicker than medians
        return none
    values = values[(values == np.median(values, axis=1, keepdims=True)).mean(axis=1) < 0.25]
    if len(values) < MIN_GENES / 2:
        return none
    wild = _distances(values) > WILD
    if wild.any() and values.min() >= 0:
        logs = np.log(values + np.median(values, axis=1, keepdims=True) / 100)
        logs -= np.median(logs, axis=1, keepdims=True)
        wild &= _distances(logs - np.median(logs, axis=0)) > WILD
    return wild if wild.sum() <= max(1, RARE * len(wild)) else none


def _failed(table: Table, genes: Array) -> Array:
    is_gene = np.bincount(genes, minlength=len(table.names)).astype(np.float32)
    detected = is_gene @ (table.values != 0)
    usual = np.median(detected)
    return np.asarray((detected <= FAILED * usual) & (usual >= MIN_GENES))


def sound_samples(
    table: Table, variables: Array, genes: Array, alike: Array | None, kinds: Array | None
) -> tuple[Array, Notes]:
    """The samples to keep. Repeats are judged by `variables`, and the others by `genes`, if any.

    Repeats must also agree in `alike`. No kind of sample in `kinds` loses over a third.
    """
    first = first_occurrences(table, variables)
    repeated = first != np.arange(len(first))
    if alike is not None and repeated.any():
        repeated = pd.DataFrame(np.column_stack([first, alike])).duplicated().to_numpy()
    found = {"repeating another exactly": repeated}
    if len(genes) >= MIN_GENES:
        failed, wild = _failed(table, genes), _wild(table.spaced(genes, 128))
        if kinds is not None:
            wild &= (np.bincount(kinds, wild) <= np.bincount(kinds) / 3)[kinds]
        found["with next to no signal"] = failed & ~repeated
        found["far from the others in most genes"] = wild & ~failed & ~repeated
    notes = tuple(
        left_out(f"{counted(which.sum(), 'sample')} {why}", table.samples[which])
        for why, which in found.items()
        if which.any()
    )
    return np.flatnonzero(~np.any(list(found.values()), axis=0)), notes


def with_one_floor(table: Table, genes: Array) -> Table:
    """Where each sample was clipped at a floor of its own, the floors would link every low gene."""
    if table.is_sparse or len(genes) < MIN_GENES:
        return table
    some = table.spaced(genes, 500)
    if len(np.unique(np.fmin.reduce(some, axis=0))) < 3:  # as for counts, and far quicker
        return table
    values = table.values[genes]
    floors = np.fmin.reduce(values, axis=0)
    at_floor = values == floors
    clipped = at_floor.sum(axis=0) >= max(3, 0.01 * len(genes))
    # Rounded values tie at the bottom too, but as often just above it.
    above = np.fmin.reduce(np.where(at_floor, np.inf, values), axis=0)
    clipped &= at_floor.sum(axis=0) > 2 * (values == above).sum(axis=0)
    if clipped.mean() < 0.5 or len(np.unique(floors[clipped])) < len(floors) / 4:
        return table
    changed = table.values.copy()
    changed[genes] = np.where(at_floor & clipped, floors[clipped].min(), values)
    text = (
        f"Each sample is clipped at a floor of its own. The {(at_floor & clipped).sum():,} values "
        "there were set to the lowest floor. transform='none' leaves them as they are."
    )
    return replace(table, values=changed).noting(Note(text, TransformWarning))
