"""Missing values."""

import numpy as np

from gnet._types import Array
from gnet.errors import counted, listing
from gnet.inputs.profile import Profile
from gnet.inputs.table import Table

DRAWN_ABOVE = 0.15  # the share of a variable's values


def drawn_gaps(table: Table, stats: Profile) -> Array:
    """The variables whose gaps a network fills at random.

    Two genes that got their means in the same samples would seem to have been measured there.
    """
    drawn = stats.missing > DRAWN_ABOVE * len(table.samples)
    if blocks := [name for name, levels in table.levels.items() if len(levels) > 2]:
        drawn &= ~table.names.isin(blocks)
    return drawn


def gap_notes(table: Table, stats: Profile, usable: Array, drawn: Array) -> list[str]:
    if not stats.missing.any():
        return []
    gappy = np.sort(usable[stats.missing[usable] > 0])
    ways = {"the column's mean": ~drawn[gappy], "random values of the column": drawn[gappy]}
    return [
        f"Filled {counted(int(stats.missing[gappy[which]].sum()), 'missing value')} in "
        f"{counted(which.sum(), 'column')} ({listing(table.names[gappy[which]])}) with {way}."
        for way, which in ways.items()
        if which.any()
    ]


def expected(row: Array, basis: Array) -> Array:
    """What the covariates predict: the overall mean would carry a batch into the gaps."""
    seen, predictors = ~np.isnan(row), np.column_stack([np.ones(len(basis)), basis])
    mean = row[seen].mean()
    fit = np.linalg.lstsq(predictors[seen], row[seen] - mean, rcond=None)[0]
    return np.asarray(mean + predictors @ fit)


def draw(row: Array, basis: Array, rng: np.random.Generator) -> None:
    """Fill in place with other samples' values, moved to the gaps' covariates."""
    gaps, trend = np.isnan(row), expected(row, basis)
    donors = rng.choice(np.flatnonzero(~gaps), gaps.sum())
    row[gaps] = row[donors] + (trend[gaps] - trend[donors])
