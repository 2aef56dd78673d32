"""Ranked edges, as arrays and as a table."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.dependency.ranking.known import Trust
from gnet.dependency.roles import KnownEdges
from gnet.errors import ReliabilityWarning, whole
from gnet.notes import Note, Notes

KEPT_PAIRS = 2_000_000  # past this, each target keeps its best regulators


class Arcs(NamedTuple):
    source: Array
    target: Array
    score: Array
    effect: Array  # only its sign is shown
    dense_share: float
    names: pd.Index  # the design's variables, then any regulators that are not measured
    trust: Trust | None = None  # in the known edges

    @property
    def notes(self) -> Notes:
        if self.trust is None or self.trust.informative:
            return ()
        text = "known_edges carried no information about these data, so expression alone was used."
        return (Note(text, ReliabilityWarning),)

    def at(self, rows: Array) -> "Arcs":
        return self._replace(**{name: getattr(self, name)[rows] for name in self._fields[:4]})


def shown(top: int | None) -> slice:
    return slice(None if top is None else whole("top", top, 0))


def as_table(arcs: Arcs, known: KnownEdges | None, rows: slice) -> pd.DataFrame:
    names = arcs.names
    table = pd.DataFrame(
        {
            "source": names.take(arcs.source[rows]),
            "target": names.take(arcs.target[rows]),
            "score": arcs.score[rows].copy(),
            "sign": np.where(arcs.effect[rows] < 0, -1, 1),
        },
        copy=False,
    )
    if known is not None:
        table["known"] = known.lists(arcs.source[rows], arcs.target[rows])
        table.attrs["known_edges"] = str(arcs.trust)
    table.attrs["dense_share"] = arcs.dense_share
    return table
