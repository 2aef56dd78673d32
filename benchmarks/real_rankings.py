"""Edge rankings on real expression data, as average precision over chance."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.stats import gmean
from sklearn.metrics import average_precision_score

import gnet
from benchmarks import peers
from benchmarks.common import Row, reference, seconds
from gnet.dependency.ranking import dense, scores
from gnet.dependency.roles import Roles
from gnet.inputs.prepare import Preparation, design_of

SETS = ("bsubtilis", "ecoli", "saureus", "yeast", "hepatocytes", "blood")
TREE_TARGETS = int(os.environ.get("TREE_TARGETS", "100"))
CHOICES = {
    "The defaults": {},
    "No neighbours": {"BORROWED": 0},
    "Neighbours count 4": {"BORROWED": 4},
    "Negative effects count in full": {"NEGATIVE": 1},
    "Negative effects count three quarters": {"NEGATIVE": 0.75},
    "30 flat components": {"FLAT_COMPONENTS": 30},
    "10 neighbours": {"NEIGHBOURS": 10},
}


@dataclass(frozen=True)
class Real:
    X: pd.DataFrame
    regulators: list[str]
    known: pd.DataFrame  # targets x regulators

    def precision(self, ranking: pd.DataFrame) -> float:
        """Over the known regulators and targets. A pair that is not ranked comes last."""
        score = ranking.pivot_table("score", "target", "source").reindex_like(self.known).fillna(-1)
        others = self.known.index.to_numpy()[:, None] != self.known.columns.to_numpy()
        true = self.known.to_numpy()[others]
        return average_precision_score(true, score.to_numpy()[others])

    def lift(self, ranking: pd.DataFrame) -> float:
        return self.precision(ranking) / self.precision(ranking.head(1).assign(score=-1))

    def ranked(self) -> pd.DataFrame:
        return gnet.rank_edges(self.X, self.regulators, threads=1)


@cache
def real(name: str) -> Real:
    folder = reference(f"networks/{name}")
    X = gnet.read_matrix(folder / "expression.tsv.gz", "columns")
    known = pd.read_csv(folder / "known.tsv", sep="\t")
    regulators = (folder / "regulators.txt").read_text().split()
    return Real(X, regulators, pd.crosstab(known.target, known.source) > 0)


def with_direction(ranking: pd.DataFrame, genes: pd.Index) -> pd.DataFrame:
    """A peer's scores in place of gnet's sparse effects."""
    source, target = (genes.get_indexer(ranking[end]) for end in ("source", "target"))
    (regulators, column), (targets, row) = (
        np.unique(end, return_inverse=True) for end in (source, target)
    )
    effects = csr_array((ranking["score"].to_numpy(np.float32), (row, column)))
    roles = Roles(regulators, targets, {}, {}, None)
    source, target, score, _ = scores.directed(effects, None, 0, roles, len(genes))
    return pd.DataFrame({"source": genes[source], "target": genes[target], "score": score})


def rows_by_set(table: dict[str, list[float]]) -> Iterator[Row]:
    for label, values in table.items():
        yield {"": label, **dict(zip(SETS, values, strict=True)), "Geometric mean": gmean(values)}


def beside_peers() -> Iterator[Row]:
    """The trees run on some known targets, and are scaled by gnet's figure on the same ones."""
    table: dict[str, list[float]] = {}
    for data in map(real, SETS):
        ours, took = data.ranked(), seconds(data.ranked)
        design = design_of(data.X, None, Preparation())
        X = pd.DataFrame(design.matrix.T, columns=design.names)
        regulators = X.columns.intersection(data.regulators)
        known = data.known[data.known.index.isin(X.columns)]
        few = replace(data, known=known.iloc[:: -(-len(known) // TREE_TARGETS)])
        found = {
            "`rank_edges`": data.lift(ours),
            "Correlation, of the values as given": data.lift(
                peers.correlation(data.X, data.regulators)
            ),
        }
        times = {"`rank_edges`, s": took}
        runs: dict[str, Any] = {"GENIE3": peers.genie3, "GRNBoost2": peers.grnboost2}
        for name, peer in ({"Correlation": peers.correlation} | runs).items():
            judged, start = few if name in runs else data, time.perf_counter()
            theirs = peer(X, regulators, few.known.index if name in runs else None)
            if name in runs:
                whole = (time.perf_counter() - start) * X.shape[1] / len(few.known)
                times[f"{name}'s time over gnet's"] = whole / took
            scale = data.lift(ours) / judged.lift(ours)
            found[name] = scale * judged.lift(theirs)
            found[f"{name}, with direction"] = scale * judged.lift(
                with_direction(theirs, X.columns)
            )
        for label, value in (found | {"Dense share": ours.attrs["dense_share"]} | times).items():
            table.setdefault(label, []).append(value)
    return rows_by_set(table)


def choices() -> Iterator[Row]:
    """The last row scores each set with the choice that is best on the other five."""
    table = {}
    for label, constants in CHOICES.items():
        with patch.dict(vars(dense), constants):
            table[label] = [data.lift(data.ranked()) for data in map(real, SETS)]
    logs = np.log(list(table.values()))
    best = (logs.sum(axis=1, keepdims=True) - logs).argmax(axis=0)
    return rows_by_set(
        table | {"Chosen without the set": np.exp(logs[best, range(len(SETS))]).tolist()}
    )


def interferon() -> Iterator[Row]:
    folder = reference("pbmc_interferon")
    counts = gnet.read_matrix(folder)
    treated = (gnet.read_samples(folder / "samples.tsv").condition != "control").to_numpy()
    values = counts.sparse.to_dense()
    scaled = values.div(values.sum(axis=1), axis=0) * 1e4
    induced = scaled[treated].mean() > 4 * scaled[~treated].mean()
    symbols = pd.read_csv(folder / "features.tsv.gz", sep="\t", header=None, index_col=0)[1]
    regulators = symbols.index[symbols.isin((folder / "regulators.txt").read_text().split())]
    irf7, first = symbols.index[symbols == "IRF7"][0], None
    for form, X in {"Counts": counts, "Log-normalised": np.log1p(scaled)}.items():
        learned = gnet.dependency_network(X, regulators)
        ranking, edges = learned.ranking(), learned.network().edges
        pairs = set(zip(edges.source, edges.target, strict=True))
        first = first or pairs
        top = ranking.target[ranking.source == irf7].head(50)
        yield {
            "Form": form,
            "IRF7's top 50 that are induced fourfold": int(induced[top].sum()),
            "Edges": len(pairs),
            "Shared with the counts' network": len(pairs & first),
        }


PARTS = [beside_peers, choices, interferon]
