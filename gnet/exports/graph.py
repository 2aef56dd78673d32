"""The tables that every export works from."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import InputError
from gnet.inputs.names import symbol_column
from gnet.notes import Notes


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    edges: pd.DataFrame
    nodes: pd.DataFrame
    method: str = "imported"
    parameters: dict[str, Any] = field(default_factory=dict)
    notes: Notes = ()
    details: dict[str, pd.DataFrame] = field(default_factory=dict)

    def labels(self) -> pd.Series:
        """Each gene's label or symbol from the nodes, or else its name."""
        found = self.nodes.index.to_series().astype(str)
        named = [name for name in self.nodes if str(name).lower() == "label"]
        for column in (symbol_column(self.nodes), *(self.nodes[name] for name in named)):
            if column is not None:
                text = column.astype(str)
                found = found.where(column.isna() | (text.str.strip() == ""), text)
        return found.rename("label")

    def _labelled_edges(self) -> pd.DataFrame:
        labels = self.labels()
        if (labels == labels.index.astype(str)).all():
            return self.edges
        ends = zip(("source_label", "target_label"), self.ends(), strict=True)
        return self.edges.assign(**{name: labels.to_numpy()[rows] for name, rows in ends})

    def _connected(self) -> Self:
        """Without the genes that have no edge, unless that would leave nothing."""
        kept = np.bincount(np.concatenate(self.ends()), minlength=len(self.nodes)) > 0
        return replace(self, nodes=self.nodes[kept]) if kept.any() else self

    def _arcs(self) -> pd.DataFrame:
        """The edges, with each undirected one both ways."""
        back = self.edges[~self.edges["directed"]]
        back = back.rename(columns={"source": "target", "target": "source"})
        return pd.concat([self.edges, back]).sort_index(kind="stable")

    def regulons(self) -> pd.DataFrame:
        """Source, target and signed weight, for decoupler. An unknown sign counts as +1."""
        arcs = self._arcs().drop_duplicates(["source", "target"])
        weight = arcs["weight"].abs() * np.where(arcs["sign"] < 0, -1, 1)
        return arcs[["source", "target"]].assign(weight=weight).reset_index(drop=True)

    def ends(self) -> tuple[Array, Array]:
        """The rows of `nodes` at which each edge starts and ends."""
        source, target = (
            self.nodes.index.get_indexer(self.edges[end]) for end in ("source", "target")
        )
        if (source < 0).any() or (target < 0).any():
            raise InputError("An edge names a gene that is not in nodes. Add it, or drop the edge.")
        return source, target

    def tables(self) -> dict[str, Any]:
        return {"edges": self._labelled_edges(), "nodes": self.nodes.reset_index(), **self.details}
