"""Missing values."""

from enum import Enum, auto

import numpy as np

from gnet._types import Array
from gnet.errors import (
    MissingValuesWarning,
    counted,
    listing,
)
from gnet.inputs.profile import Profile
from gnet.inputs.table import Table
from gnet.notes import Note

DRAWN_ABOVE = 0.15  # the share of a variable's values


class Gaps(Enum):
    """Two genes that got their means in the same samples would seem to be linked, so networks
    fill heavy gaps with random values of the gene."""

    MEAN = auto()
    DRAWN = auto()
    LEFT = auto()  # to a method that fills them itself, and says so

    def drawn(self, table: Table, stats: Profile) -> Array:
        """Which variables are filled at random."""
        drawn = (stats.missing > DRAWN_ABOVE * len(table.samples)) & (self is Gaps.DRAWN)
        if blocks := [name for name, levels in table.levels.items() if len(levels) > 2]:
            drawn &= ~table.names.isin(blocks)
        return drawn


def gap_notes(table: Table, stats: Profile, usable: Array, drawn: Array) -> list[Note]:
    if not stats.missing.any():
        return []
    gappy = np.sort(usable[stats.missing[usable] > 0])
    ways = {"the column's mean": ~drawn[gappy], "random values of the column": drawn[gappy]}
    return [
        Note(
            f"Filled {counted(int(stats.missing[gappy[which]].sum()), 'missing value')} in "
            f"{counted(which.sum(), 'column')} ({listing(table.names[gappy[which]])}) with {way}.",
            MissingValuesWarning,
        )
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
