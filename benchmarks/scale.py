"""Large jobs, each in a process of its own so that its peak memory is its own."""

import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

import gnet
from benchmarks.common import ROOT, Row, leukaemia, most_variable, run, seconds

MEASURE = """
import gnet, re, time
from benchmarks.scale import *
X = {data}
start = time.perf_counter()
found = {call}
# Not getrusage, whose peak starts at the parent's.
peak = int(re.search("VmHWM: *(.*) kB", open("/proc/self/status").read().expandtabs())[1]) / 976_562
print(time.perf_counter() - start, peak, len(found.edges))
"""
NETWORK = "gnet.dependency_network(X{}).network()"


def single_cells(cells: int, genes: int) -> Any:
    """Sparse counts, about a tenth of them not zero, in independent modules of 100 genes."""
    from scipy import sparse

    rng, parts = np.random.default_rng(0), []
    depth = rng.lognormal(0, 0.5, (cells, 1))
    for module in range(genes // 100):
        latent = gnet.simulate(100, cells, seed=module).X.to_numpy()
        counts = rng.poisson(0.04 * depth * rng.lognormal(0, 1.2, 100) * np.exp(0.7 * latent))
        parts.append(sparse.csc_array(counts.astype(np.float32)))
    return sparse.hstack(parts, "csr")


def _measure(job: str, data: str, call: str) -> Row:
    took, peak, edges = run(
        sys.executable, "-c", MEASURE.format(data=data, call=call), cwd=ROOT
    ).split()
    return {"Job": job, "Seconds": float(took), "Peak GB": float(peak), "Edges": f"{int(edges):,}"}


def genomes() -> Iterator[Row]:
    for tenths in (1, 10):
        yield _measure(
            f"500 × {2000 * tenths:,}, all against all",
            f"gnet.simulate({2000 * tenths}, 500).X",
            NETWORK.format(""),
        )
    for tenths in (1, 10):
        data = f"(s := gnet.simulate({6000 * tenths}, 200, regulators=0.025)).X"
        yield _measure(
            f"200 × {6000 * tenths:,}, {150 * tenths:,} regulators",
            data,
            NETWORK.format(", s.regulators"),
        )
    for tenths in (1, 10):
        yield _measure(
            f"Sparse, {5000 * tenths:,} cells × 5,000",
            f"single_cells({5000 * tenths}, 5000)",
            NETWORK.format(""),
        )


def skeletons() -> Iterator[Row]:
    for method in ("pc", "pca_cmi"):
        yield _measure(f"`{method}`, all 12,625 probes", "leukaemia()", f"gnet.{method}(X)")
    yield _measure(
        "`ipca_cmi`, the 2,000 most variable",
        "most_variable(leukaemia(), 2000)",
        "gnet.ipca_cmi(X)",
    )


def threads() -> Iterator[Row]:
    X = most_variable(leukaemia(), 2000)
    tall, few = np.random.default_rng(0).normal(size=(1000, 20_000)), X.iloc[:, :600]
    classes = tall[:, :20].sum(axis=1) + np.random.default_rng(1).logistic(size=1000) > 0
    for job, call in {
        "`bmss`, logistic, 1,000 × 20,000": lambda t: gnet.bmss(tall, classes, threads=t),
        "Dependency network, 600 genes": lambda t: gnet.dependency_network(few, threads=t),
        "`rank_edges`": lambda t: gnet.rank_edges(X, threads=t),
        "`pc`, alpha 0.01": lambda t: gnet.pc(X, 0.01, threads=t),
        "`pca_cmi`": lambda t: gnet.pca_cmi(X, threads=t),
        "`ipca_cmi`, 600 genes": lambda t: gnet.ipca_cmi(few, threads=t),
        "Kendall network": lambda t: gnet.association_network(X, threads=t),
        "Liquid association, 600 genes": lambda t: gnet.liquid_association_network(
            few, np.arange(128) % 2, threads=t
        ),
    }.items():
        one, two = (seconds(lambda t=t, call=call: call(t), 0.5) for t in (1, 2))
        yield {"Job": job, "One thread, s": one, "Two, s": two, "Gain": one / two}


def dask() -> Iterator[Row]:
    from distributed import Client, LocalCluster

    X, times = leukaemia(), []
    with (
        LocalCluster(2, 1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        for how in ({"threads": 2}, {"client": client}):
            start = time.perf_counter()
            gnet.dependency_network(X, **how)
            times.append(time.perf_counter() - start)
    yield {
        "Job": "128 × 12,625",
        "Two threads, s": times[0],
        "Two workers, s": times[1],
        "Overhead": f"{times[1] / times[0] - 1:.0%}",
    }


PARTS = [genomes, skeletons, threads, dask]
