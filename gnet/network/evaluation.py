"""Scores a network or a ranking against a known truth."""

from dataclasses import replace
from math import exp, lgamma
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.declaration.methods import public
from gnet.errors import InputError, InterpretationWarning, listing
from gnet.inputs.names import explain_mismatch
from gnet.network.network import Network
from gnet.network.reading import as_network
from gnet.notes import Note, announce
from gnet.readers.edges import is_weighted, possible_weights


def _pairs(
    network: Network, names: pd.Index, genes: pd.Index, directed: bool
) -> tuple[Array, Array]:
    """Each pair's number and its greatest weight."""
    place = genes.get_indexer(names).astype(np.int64)
    source, target = (place[end] for end in network.ends())
    weight = network.edges["weight"].to_numpy(float)
    if np.isnan(weight).any():
        raise InputError("An edge has no weight. Give every edge a number, or drop it.")
    if directed:
        both = ~network.edges["directed"].to_numpy(bool)
        source, target = np.append(source, target[both]), np.append(target, source[both])
        weight = np.append(weight, weight[both])
    else:
        source, target = np.minimum(source, target), np.maximum(source, target)
    order = np.argsort(-weight, kind="stable")
    order = order[(source != target)[order]]
    pairs, first = np.unique((source * len(genes) + target)[order], return_index=True)
    return pairs, weight[order[first]]


def _ordered(network: Network) -> Network:
    """A ranking whose one column of numbers has another name than score is ordered by it."""
    numbers = possible_weights(network.edges)
    if is_weighted(network.edges) or not numbers.shape[1]:
        return network
    if numbers.shape[1] > 1:
        raise InputError(
            f"Any of {listing(numbers.columns)} could order the edges. Call one 'score', or choose "
            "it with read_network(path, weight=...) or --edge-weight."
        )
    announce(Note(f"The edges are ordered by '{numbers.columns[0]}'.", InterpretationWarning))
    return replace(network, edges=network.edges.assign(weight=numbers.iloc[:, 0]))


def labelled(truth: Network) -> Network:
    """A truth's column of 1 and 0 says which edges hold, whatever it is called."""
    numbers = possible_weights(truth.edges)
    labels = [
        name
        for name, column in numbers.items()
        if column.isin([0, 1]).all() and not str(name).startswith(("is_", "consensus_"))
    ]
    if is_weighted(truth.edges) or not labels:
        return truth
    return replace(truth, edges=truth.edges.assign(weight=numbers[labels[0]]))


def judge(network: Any, truth: Any, directed: bool | None) -> tuple[Array, Array, int, int]:
    """The judged edges' weights and whether each is true; the numbers of true and of all pairs."""
    found, known = _ordered(as_network(network)), labelled(as_network(truth))
    ours, theirs = found.nodes.index.astype(str), known.nodes.index.astype(str)
    if "symbol" in found.nodes and not ours.isin(theirs).any():
        ours = pd.Index(found.nodes["symbol"].fillna(found.nodes.index.to_series()).astype(str))
    if len(ours) and len(theirs) and not ours.isin(theirs).any():
        why = explain_mismatch(theirs, ours, ours[:0])
        raise InputError(f"No gene of the truth is in the network. {why}")
    if directed is None:
        directed = all(len(n.edges) and n.edges["directed"].all() for n in (found, known))
    genes = theirs.union(ours.unique())
    pairs, weight = _pairs(found, ours, genes, directed)
    listed, label = _pairs(known, theirs, genes, directed)
    true = listed[label != 0]
    if not len(true):
        raise InputError("The truth has no edge. List at least one true edge.")
    possible = len(genes) * (len(genes) - 1) // (1 if directed else 2)
    if (label == 0).any():  # a truth that lists non-edges knows nothing of the other pairs
        judged = np.isin(pairs, listed)
        pairs, weight, possible = pairs[judged], weight[judged], len(listed)
    return weight, np.isin(pairs, true), len(true), possible


def curve(weight: Array, hit: Array, true: int, possible: int) -> tuple[Array, Array]:
    """True and all edges at or above each threshold. Pairs that are not listed tie for last."""
    order = np.argsort(-weight, kind="stable")
    last_of_tie = np.flatnonzero(np.diff(weight[order], append=-np.inf) != 0)
    return np.append(np.cumsum(hit[order])[last_of_tie], true), np.append(last_of_tie + 1, possible)


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


@public
def evaluate(network: Any, truth: Any, directed: bool | None = None) -> pd.Series:
    """Compare a network or a ranking with the truth.

    Gives TP, FP, TN, FN, ACC, FPR, FDR, PPV, F, MCC, TPR and `probability` (of exactly TP hits by
    chance), which count every listed edge; and AUPR, AUROC and `early_precision` (among as many
    top edges as are true), which use their order.

    Args:
        network: A `Network`, a table of source, target and score, or a file.
        truth: The same, with 1 or 0 as any third column. If it lists non-edges, only the pairs
            that it lists are judged.
        directed: By default, only if all edges of both are directed.
    """
    weight, hit, true, possible = judge(network, truth, directed)
    tp, fp = int(hit.sum()), int((~hit).sum())
    fn, false = true - tp, possible - true
    tn = false - fp
    hits, calls = (np.insert(counts, 0, 0) for counts in curve(weight, hit, true, possible))
    margins = float(tp + fp) * true * false * (tn + fn)
    chance = _log_choose(true, tp) + _log_choose(false, fp) - _log_choose(possible, tp + fp)
    return pd.Series(
        {
            "TP": tp,
            "FP": fp,
            "TN": tn,
            "FN": fn,
            "ACC": (tp + tn) / possible,
            "FPR": _ratio(fp, false),
            "FDR": _ratio(fp, tp + fp),
            "PPV": _ratio(tp, tp + fp),
            "F": 2 * tp / (2 * tp + fp + fn),
            "MCC": _ratio(tp * tn - fp * fn, margins**0.5),
            "TPR": tp / true,
            "probability": exp(chance),
            "AUPR": np.diff(hits) @ (hits[1:] / calls[1:]) / true,
            "AUROC": _ratio(np.diff(calls - hits) @ ((hits[1:] + hits[:-1]) / 2), true * false),
            "early_precision": np.interp(true, calls, hits) / true,
        }
    )
