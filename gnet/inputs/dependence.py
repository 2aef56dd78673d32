"""Finds columns that are copies or exact sums of others."""

import numpy as np

from gnet._types import Array
from gnet.errors import (
    CollinearityWarning,
    counted,
    listing,
)
from gnet.inputs.design import Design
from gnet.notes import Note
from gnet.running.batches import Execution

COLLINEAR = "Some columns are collinear, exact sums of one another"
EXACT = 1e-9  # the share of a variance that rounding can leave
MAX_CHECKED_FOR_SUMS = 200  # wider data are checked by the methods, as they meet the sums


def find_copies(design: Design, projection: Array, skew: Array) -> tuple[Array, ...]:
    """Copies have the same projection and skew up to sign, so only near ties need comparing."""
    order = np.argsort(np.abs(projection))
    close = np.diff(np.abs(projection[order])) < 1e-7
    close &= np.abs(np.diff(np.abs(skew[order]))) < 1e-4
    if not close.any():
        return ()
    suspect = np.append(close, False) | np.insert(close, 0, False)
    runs = np.insert(np.cumsum(~close), 0, 0)[suspect]
    suspects = order[suspect]
    plain = np.diff(design.encoding.extra)[suspects] == 0
    if not plain.any():
        return ()
    suspects, runs = suspects[plain], runs[plain]
    columns = design.columns.rows(suspects) / np.sqrt(design.effective_samples - 1)
    groups = []
    for run in np.split(np.arange(len(runs)), np.flatnonzero(np.diff(runs)) + 1):
        while len(run) > 1:
            same = np.abs(columns[run] @ columns[run[0]]) > 1 - EXACT
            same[0] = True
            if same.sum() > 1:
                groups.append(np.sort(suspects[run[same]]))
            run = run[~same]
    return tuple(groups)


def dependence_notes(design: Design) -> list[Note]:
    notes = []
    if design.copies:
        groups = sorted(sorted(map(str, design.names[group])) for group in design.copies)
        text = (
            f"Found {counted(len(groups), 'group')} of duplicate columns, which share their "
            f"evidence: {listing((' = '.join(group[:5]) for group in groups), 3)}."
        )
        notes.append(Note(text, CollinearityWarning))
    distinct = np.delete(np.arange(len(design.names)), [v for g in design.copies for v in g[1:]])
    small = 2 < len(distinct) <= min(design.effective_samples - 2, MAX_CHECKED_FOR_SUMS)
    if small:
        columns, everyone = design.columns.take(distinct), range(len(distinct))
        products = columns.products(Execution(1), 0)
        strengths, axes = np.linalg.eigh(products.block(everyone, everyone) / products.square)
        involved = (np.abs(axes[:, strengths < EXACT]) > 1e-4).any(axis=1)
        if involved.any():
            names = listing(sorted(design.names[distinct[involved]], key=str))
            text = f"{COLLINEAR} ({names}). The data cannot tell which of them acts."
            notes.append(Note(text, CollinearityWarning))
    return notes
