"""Time courses, screens and rewiring: accuracy, error rates and speed."""

import resource
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

import gnet
from benchmarks import peers
from benchmarks.common import Row, reference, seconds


def course(name: str) -> tuple[pd.DataFrame, pd.DataFrame, Callable[[pd.DataFrame], float]]:
    """The genes, the samples, and a ranking's AUPR: for `yeast`, over known genes only."""
    X = gnet.read_matrix(reference(f"time/{name}/expression.tsv.gz"), "columns", row_names=True)
    sheet = pd.read_csv(reference(f"time/{name}/samples.tsv"), sep="\t").set_axis(X.index)
    known = pd.read_csv(reference(f"time/{name}/known.tsv"), sep="\t")
    ends = (known[end].unique() if name == "yeast" else X.columns for end in known)
    pairs = pd.MultiIndex.from_tuples(p for p in pd.MultiIndex.from_product(ends) if p[0] != p[1])

    def aupr(ranking: pd.DataFrame) -> float:
        score = ranking.set_index(["source", "target"])["score"].reindex(pairs, fill_value=-1)
        return float(average_precision_score(pairs.isin(pd.MultiIndex.from_frame(known)), score))

    return X, sheet, aupr


def time_accuracy() -> Iterator[Row]:
    for name in ("dream4_1", "dream4_2", "yeast"):
        X, sheet, aupr = course(name)
        how = {"time": sheet.time, "series": sheet.series, "threads": 1}
        start, theirs = time.perf_counter(), peers.dyngenie3(X, sheet)
        took = time.perf_counter() - start
        yield {
            "Data": f"`{name}`",
            "gnet": aupr(gnet.rank_edges(X, **how)),
            "Without time": aupr(gnet.rank_edges(X)),
            "dynGENIE3": aupr(theirs),
            "Ranking, ratio": took / seconds(lambda X=X, how=how: gnet.rank_edges(X, **how)),
            "With the network": took
            / seconds(lambda X=X, how=how: gnet.dependency_network(X, **how).tables()),
        }


def autoregression(rng: Any, shape: tuple[int, int, int], memory: float = 0.8) -> Any:
    """Series x times x genes."""
    values = rng.normal(size=shape)
    for t in range(1, shape[1]):
        values[:, t] = memory * values[:, t - 1] + np.sqrt(1 - memory**2) * values[:, t]
    return values


def _trend(curve: Callable[[Any, Any], Any], each: bool = False) -> Callable[[Any, Any], Any]:
    def make(rng: Any, shape: tuple[int, int, int]) -> Any:
        t = np.linspace(0, 1, shape[1]) * np.ones((shape[0] if each else 1, 1))
        return curve(rng, t)[..., None] * rng.normal(0, 2, shape[2]) + autoregression(
            rng, shape, 0.3
        )

    return make


NULL_COURSES = {
    "Autocorrelated": autoregression,
    "Random walks": lambda rng, shape: rng.normal(size=shape).cumsum(axis=1),
    "Smooth": lambda rng, shape: autoregression(rng, shape, 0.9).cumsum(axis=1),
    "Measured with noise": lambda rng, shape: (
        autoregression(rng, shape, 0.95) + rng.normal(0, 0.5, shape)
    ),
    "Counts": lambda rng, shape: rng.poisson(
        5 * np.exp(autoregression(rng, shape) + rng.normal(0, 0.5, (*shape[:2], 1)))
    ),
    "A linear trend": _trend(lambda rng, t: 3 * t),
    "A switch": _trend(lambda rng, t: np.tanh(20 * (t - 0.4))),
    "A cycle": _trend(lambda rng, t: np.sin(12 * t)),
    "A random trend": _trend(lambda rng, t: rng.normal(0, 0.3, t.shape).cumsum(axis=1)),
    "One for each series": _trend(lambda rng, t: rng.normal(0, 0.3, t.shape).cumsum(axis=1), True),
}


def has_lagged_edge(kind: str, shape: tuple[int, int, int], seed: int) -> bool:
    values = NULL_COURSES[kind](np.random.default_rng(seed), shape).reshape(-1, shape[2])
    series, times = np.divmod(np.arange(len(values)), shape[1])
    return bool(
        len(gnet.dependency_network(values, time=times, series=series, threads=1).network().edges)
    )


def time_nulls(runs: int = 40) -> Iterator[Row]:
    """The runs with any edge, by series x times x genes."""
    for kind in NULL_COURSES:
        yield {"Genes": kind} | {
            " × ".join(map(str, shape)): sum(has_lagged_edge(kind, shape, s) for s in range(runs))
            for shape in ((1, 40, 20), (1, 200, 60), (10, 21, 30), (40, 5, 30), (1, 2000, 20))
        }


def time_planted() -> Iterator[Row]:
    for label, dropped, noise in (
        ("Even steps", 0, 0),
        ("A third missing", 0.33, 0),
        ("Noisy", 0, 0.5),
    ):
        found = []
        for seed, rng in enumerate(map(np.random.default_rng, range(10))):
            data = gnet.simulate(50, 300, series=10, seed=seed)
            X = (data.X + noise * rng.normal(size=data.X.shape)).sample(
                frac=1 - dropped, random_state=0
            )
            edges = (
                gnet.dependency_network(X, time=data.samples.time, series=data.samples.series)
                .network()
                .edges
            )
            arcs, true = (set(zip(t.source, t.target, strict=True)) for t in (edges, data.truth))
            right, wrong = len(arcs & true), len({arc[::-1] for arc in arcs} & true)
            found.append(
                [
                    right / len(true),
                    len(arcs - true) / max(len(arcs), 1),
                    right / max(right + wrong, 1),
                ]
            )
        yield {"Course": label} | dict(
            zip(("Found", "False", "Right way"), np.mean(found, 0), strict=True)
        )


def crispr() -> tuple[pd.DataFrame, pd.Series]:
    X = gnet.read_matrix(reference("crispr/counts.tsv.gz"), "columns")
    return X, gnet.read_samples(reference("crispr/samples.tsv"))["guide"][X.index]


def _effects(X: Any, guides: Any, **options: Any) -> pd.DataFrame:
    edges = gnet.dependency_network(X, knockouts=guides, **options).network().edges
    return edges[edges.directed]


def screens() -> Iterator[Row]:
    X, guides = crispr()
    shuffles = (np.random.default_rng(seed).permutation(guides) for seed in range(100))
    runs = sum(len(_effects(X, own, controls="NonTargeting")) > 0 for own in shuffles)
    yield {"Measure": "`crispr`, guides shuffled: runs of 100 with a directed edge", "Value": runs}
    for counts in (0.1, 2):
        data = gnet.simulate(300, 10_000, guides=60, counts=counts, batches=3, batch_effect=0.3)
        edges = _effects(data.X, data.knockouts, controls="control", covariates=data.samples.batch)
        graph = gnet.Network.from_edges(data.truth).to_igraph()
        below = {
            (g, graph.vs[v]["name"]) for g in graph.vs["name"] for v in graph.subcomponent(g, "out")
        }
        arcs, tested = (
            set(zip(edges.source, edges.target, strict=True)),
            data.truth[data.truth.source.isin(data.samples.knockout)],
        )
        found = np.mean([arc in arcs for arc in zip(tested.source, tested.target, strict=True)])
        yield {"Measure": f"Mean count {counts}: direct targets found", "Value": float(found)}
        yield {
            "Measure": f"Mean count {counts}: edges to no descendant",
            "Value": len(arcs - below) / len(arcs),
        }


def large_screen() -> Iterator[Row]:
    """Run it alone: the peak is that of the process, with the simulation and its data."""
    data = gnet.simulate(5000, 100_000, guides=500, counts=0.1)
    start = time.perf_counter()
    learned = gnet.dependency_network(data.X, knockouts=data.knockouts, controls="control")
    learned.network()
    middle = time.perf_counter()
    learned.ranking(1000)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    yield {
        "Network, s": middle - start,
        "Ranking, s": time.perf_counter() - middle,
        "Peak, GB": peak,
    }


PARTS = [time_accuracy, time_nulls, time_planted, screens, large_screen]
