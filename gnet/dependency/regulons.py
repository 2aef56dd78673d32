"""Adds what curated regulons or a screen say to a network from expression."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gnet.calibration.discoveries import longest_list
from gnet.dependency.ranking.arcs import Arcs, as_table
from gnet.dependency.roles import KnownEdges
from gnet.dependency.screen import Screen
from gnet.network.network import Network


def with_regulons(network: Network, arcs: Arcs, known: KnownEdges, fdr: float) -> Network:
    """The given edges and the regulons' new targets join, and give direction to, the others."""
    source, target = (known.names.get_indexer(network.edges[end]) for end in ("source", "target"))
    listed = known.lists(source, target) | known.lists(target, source)
    edges = network.edges.assign(known=listed, evidence="expression")
    if arcs.trust is None or not arcs.trust.informative:
        return replace(network, edges=edges, notes=network.notes + arcs.notes)
    likely = slice(np.count_nonzero(arcs.score >= min(0.5, 1 - fdr)))
    table = as_table(arcs, known, likely).rename(columns={"score": "weight"})
    new = table[~table["known"]]
    new = new.iloc[longest_list(new["weight"].to_numpy(), fdr)].assign(evidence="regulon")
    added = pd.concat([table[table["known"]].assign(evidence="given"), new]).assign(directed=True)
    found = _superseded(replace(network, edges=edges), added)
    return replace(
        found,
        edges=found.edges.sort_values("weight", ascending=False, kind="stable", ignore_index=True),
    )


def with_perturbations(network: Network, screen: Screen, fdr: float) -> Network:
    """A screen's effects come first. A knockout that raises its target shows a repressor."""
    added = screen.table(*screen.discovered(fdr))
    sign = np.where(added["z"] > 0, -1, 1)
    added = added.assign(
        weight=1 - added["q_value"], sign=sign, directed=True, evidence="perturbation"
    )
    if "evidence" not in network.edges:
        network = replace(network, edges=network.edges.assign(evidence="expression"))
    return _superseded(network, added.drop(columns=["z", "cells"]))


def _superseded(network: Network, added: pd.DataFrame) -> Network:
    """With these directed edges in place of any between the same genes."""
    pairs, edges = pd.MultiIndex.from_frame(added[["source", "target"]]), network.edges
    for ends in (["source", "target"], ["target", "source"]):
        edges = edges[~pd.MultiIndex.from_frame(edges[ends]).isin(pairs)]
    columns = list(dict.fromkeys([*edges, *added]))
    edges = pd.concat([part for part in (added, edges) if len(part)] or [added])
    whole = Network.from_edges(edges.reindex(columns=columns), network.nodes)
    if "symbol" in whole.nodes:  # of the regulators that are not measured
        whole.nodes["symbol"] = whole.nodes["symbol"].fillna(whole.nodes.index.to_series())
    return replace(network, edges=whole.edges, nodes=whole.nodes)
