"""Learning from known regulons, activities beside decoupler, and modules beside WGCNA."""

import tracemalloc
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import adjusted_rand_score, roc_auc_score

import gnet
from benchmarks.common import Row, in_r, leukaemia, most_variable, ratio, reference, seconds
from benchmarks.real_rankings import SETS, Real, real, rows_by_set


def _edges(known: pd.DataFrame) -> pd.DataFrame:
    target, source = np.nonzero(known.to_numpy())
    return pd.DataFrame({"source": known.columns[source], "target": known.index[target]})


def halves(data: Real) -> tuple[pd.DataFrame, Real]:
    """The given edges, and the rest. Alternate runs of 25 genes keep operons whole."""
    genes = data.X.columns.sort_values()
    hidden = data.known.index.isin(genes[np.arange(len(genes)) // 25 % 2 == 1])
    return _edges(data.known[~hidden]), replace(data, known=data.known[hidden])


def known_edges() -> Iterator[Row]:
    table: dict[str, list[float]] = {}
    for data in map(real, SETS):
        given, hidden = halves(data)
        ranking = gnet.rank_edges(data.X, data.regulators, known_edges=given)
        sizes = ranking.assign(score=ranking.source.map(given.source.value_counts()).fillna(0))
        shuffled = _edges(data.known)
        shuffled["target"] = np.random.default_rng(0).permutation(shuffled.target)
        misled = gnet.rank_edges(data.X, data.regulators, known_edges=shuffled)
        likely = ranking[ranking.target.isin(hidden.known.index) & (ranking.score > 0.5)]
        true = likely.merge(_edges(hidden.known))
        found = {
            "AUPR with `known_edges`": hidden.precision(ranking),
            "By regulon size alone": hidden.precision(sizes),
            "From expression alone": hidden.precision(data.ranked()),
            "New edges above 0.5": len(likely),
            "Their stated probability": likely.score.mean(),
            "The share that are true": len(true) / max(len(likely), 1),
            "A shuffled table, over none": data.lift(misled) / data.lift(data.ranked()),
        }
        for label, value in found.items():
            table.setdefault(label, []).append(value)
    return rows_by_set(table)


def activities() -> Iterator[Row]:
    from anndata import AnnData
    from decoupler import run_ulm

    folder = reference("pbmc_interferon")
    counts, regulons = gnet.read_matrix(folder), gnet.read_network(folder / "dorothea.csv")
    treated = gnet.read_samples(folder / "samples.tsv").condition != "control"
    found = gnet.activities(counts, regulons)
    best = found.apply(lambda values: roc_auc_score(treated, values)).nlargest(5).index
    yield {"The five activities that best separate the stimulated cells": ", ".join(best)}
    symbols = gnet.read_annotation(folder).symbol.drop_duplicates()
    logs = sparse.csr_matrix(counts[symbols.index].sparse.to_coo(), dtype=np.float32).log1p()
    edges = regulons.regulons()
    for copies in (1, 100):
        cells = AnnData(sparse.vstack([logs] * copies), var=pd.DataFrame(index=symbols.array))

        def ours(cells: Any = cells) -> Any:
            return gnet.activities(cells, edges, transform="none", threads=1)

        took = seconds(ours)
        tracemalloc.start()
        found, peak = ours(), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        theirs = seconds(lambda cells=cells: run_ulm(cells, edges, use_raw=False))
        yield ratio(f"{len(cells):,} cells", took, "decoupler", theirs) | {
            "Largest difference": float((found - cells.obsm["ulm_estimate"]).abs().max(axis=None)),
            "GB, with the data": (peak + 8 * cells.X.nnz) / 1e9,
        }


def planted(
    rng: np.random.Generator, samples: int, sizes: list[int], loose: int
) -> tuple[Any, Any]:
    labels = np.repeat([*range(1, len(sizes) + 1), 0], [*sizes, loose])
    r = rng.uniform(0.5, 0.9, len(labels)) * rng.choice([1, 1, 1, -1], len(labels)) * (labels > 0)
    factors = rng.normal(size=(samples, len(sizes) + 1))
    return factors[:, labels] * r + rng.normal(size=(samples, len(r))) * np.sqrt(1 - r**2), labels


def _wgcna(X: pd.DataFrame) -> tuple[float, list[float]]:
    code = (
        "invisible(capture.output(suppressMessages(library(WGCNA)))); t <- system.time("
        "invisible(capture.output(m <- blockwiseModules(X, power = 6, numericLabels = TRUE))))\n"
        "cat(t[['elapsed']], m$colors)"
    )
    took, *labels = in_r(code, X=X)
    return took, labels


def modules() -> Iterator[Row]:
    sizes, rngs = [20, 30, 50, 100, 200, 400], list(map(np.random.default_rng, range(10)))
    for samples in (50, 100, 500):
        cases = (planted(rng, samples, sizes, 1200) for rng in rngs)
        found = [adjusted_rand_score(labels, gnet.modules(X).membership) for X, labels in cases]
        yield {
            "Planted, samples": samples,
            "Adjusted Rand index": np.mean(found),
            "Worst": min(found),
        }
    X = most_variable(leukaemia(), 5000)
    lineage = gnet.read_samples(reference("all_leukemia/samples.csv"))["BT"].str[0] == "T"
    sides = X.iloc[::2], X.iloc[1::2]
    ours = [
        (seconds(lambda s=s: gnet.modules(s, threads=1)), gnet.modules(s).membership) for s in sides
    ]
    for name, (first, second) in {"gnet": ours, "WGCNA": list(map(_wgcna, sides))}.items():
        both = (np.array(first[1]) > 0) & (np.array(second[1]) > 0)
        yield {
            "Two halves of `all_leukemia`": name,
            "Seconds each": (first[0] + second[0]) / 2,
            "Adjusted Rand index": adjusted_rand_score(first[1], second[1]),
            "Genes assigned in both": int(both.sum()),
            "The index on these": adjusted_rand_score(
                *(np.array(s[1])[both] for s in (first, second))
            ),
        }
    areas = gnet.modules(X).eigengenes.apply(lambda values: roc_auc_score(lineage[X.index], values))
    yield {
        "The best eigengene's AUC for T against B lineage": float(
            np.maximum(areas, 1 - areas).max()
        )
    }


PARTS = [known_edges, activities, modules]
