"""Adds what curated regulons say to a network from expression."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gnet.calibration.discoveries import longest_list
from gnet.dependency.ranking.scores import Arcs, as_table
from gnet.dependency.roles import KnownEdges
from gnet.network.network import Network


def with_regulons(network: Network, arcs: Arcs, known: KnownEdges, fdr: float) -> Network:
    """The given edges and the regulons' new targets join, and give direction to, the others."""
    source, target = (known.names.get_indexer(network.edges[end]) for end in ("source", "target"))
    listed = known.lists(source, target) | known.lists(target, source)
    edges = network.edges.assign(known=listed, evidence="expression")
    if arcs.trust is None or not arcs.trust.informative:
        return replace(network, edges=edges, notes=network.notes + arcs.notes)
    likely = slice(np.count_nonzero(arcs.score >= min(0.5, 1 - fdr)))
    table = as_table(arcs, known.names, known, likely).rename(columns={"score": "weight"})
    new = table[~table["known"]]
    new = new.iloc[longest_list(new["weight"].to_numpy(), fdr)].assign(evidence="regulon")
    added = pd.concat([table[table["known"]].assign(evidence="given"), new]).assign(directed=True)
    pairs = pd.MultiIndex.from_frame(added[["source", "target"]])
    for ends in (["source", "target"], ["target", "source"]):
        edges = edges[~pd.MultiIndex.from_frame(edges[ends]).isin(pairs)]
    edges = pd.concat([added, edges] if len(edges) else [added.assign(effect=np.nan)])
    edges = edges.sort_values("weight", ascending=False, kind="stable")
    whole = Network.from_edges(edges, network.nodes)
    if "symbol" in whole.nodes:  # of the regulators that are not measured
        whole.nodes["symbol"] = whole.nodes["symbol"].fillna(whole.nodes.index.to_series())
    notes = tuple(note for note in network.notes if len(network.edges) or note != network.notes[-1])
    return replace(network, edges=whole.edges, nodes=whole.nodes, notes=notes)
