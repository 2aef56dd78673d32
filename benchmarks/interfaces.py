"""Each feature through Python, the command line and R."""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import gnet
from benchmarks.common import Row, bcr_abl, in_r, leukaemia, most_variable, run, seconds

SELECT, NETWORK = "select --response", "network --out n.tsv --method"
# The Python call, the command, and the R call.
FEATURES: dict[str, tuple[Any, str, str]] = {
    "bmss, linear": (lambda X, s: gnet.bmss(X, s.y), f"{SELECT} y", "bmss(X, s$y)"),
    "bmss, logistic": (lambda X, s: gnet.bmss(X, s.two), f"{SELECT} two", "bmss(X, s$two)"),
    "bmss, multinomial": (
        lambda X, s: gnet.bmss(X, s.three),
        f"{SELECT} three",
        "bmss(X, s$three)",
    ),
    "bmss, Cox": (
        lambda X, s: gnet.bmss(X, s[["time", "two"]]),
        f"{SELECT} time --event two",
        "bmss(X, s[c('time', 'two')])",
    ),
    "sss": (lambda X, s: gnet.sss(X, s.y), f"{SELECT} y --method sss", "sss(X, s$y)"),
    "mc3": (lambda X, s: gnet.mc3(X, s.y), f"{SELECT} y --method mc3", "mc3(X, s$y)"),
    "cross_validate": (
        lambda X, s: gnet.cross_validate(X, s.two),
        f"{SELECT} two --folds 5",
        "cross_validate(X, s$two)",
    ),
    "dependency_network": (
        lambda X, s: gnet.dependency_network(X).network(),
        f"{NETWORK} dependency",
        "dependency_network(X)",
    ),
    "rank_edges": (
        lambda X, s: gnet.rank_edges(X),
        NETWORK.replace("network", "rank", 1).removesuffix(" --method"),
        "rank_edges(X)",
    ),
    "pca_cmi": (lambda X, s: gnet.pca_cmi(X), f"{NETWORK} pca-cmi", "pca_cmi(X)"),
    "ipca_cmi": (lambda X, s: gnet.ipca_cmi(X), f"{NETWORK} ipca-cmi", "ipca_cmi(X)"),
    "pc": (lambda X, s: gnet.pc(X), f"{NETWORK} pc", "pc(X)"),
    "bootstrap of pc": (
        lambda X, s: gnet.bootstrap(gnet.pc, X, 20),
        f"{NETWORK} pc --bootstrap 20",
        "bootstrap(pc, X, replicates = 20)",
    ),
    "hill_climb": (
        lambda X, s: gnet.hill_climb(gnet.discretize(X, 3)),
        f"{NETWORK} hill-climb --bins 3",
        "hill_climb(discretize(X, bins = 3))",
    ),
    "association": (
        lambda X, s: gnet.association_network(X),
        f"{NETWORK} association",
        "association_network(X)",
    ),
    "liquid association": (
        lambda X, s: gnet.liquid_association_network(X, s.two),
        f"{NETWORK} liquid --given two",
        "liquid_association_network(X, s$two)",
    ),
    "bmss and a signature": (
        lambda X, s: gnet.bmss(X, s.y).signature(10),
        f"{SELECT} y --signature 10 --out fitted",
        "signature(bmss(X, s$y), 10)",
    ),
    "score of a saved fit": (
        lambda X, s: gnet.load(s.attrs["fit"]).score(X, s.y, 0.95),
        "score --response y fit.gnet",
        "score(load_result(saved), X, s$y, 0.95)",
    ),
    "time course": (
        lambda X, s: gnet.dependency_network(X, time=s.time).network(),
        f"{NETWORK} dependency --time time",
        "dependency_network(X, time = s$time)",
    ),
    "screen": (
        lambda X, s: gnet.dependency_network(X, knockouts=s.guide, controls="none").network(),
        f"{NETWORK} dependency --knockouts guide --controls none",
        "dependency_network(X, knockouts = setNames(s$guide, rownames(s)), controls = 'none')",
    ),
    "modules": (lambda X, s: gnet.modules(X), "modules --out modules", "modules(X)"),
    "activities": (
        lambda X, s: gnet.activities(X, s.attrs["regulons"]),
        "activities --out a.tsv {X} regulons.tsv",
        "activities(X, regulons)",
    ),
}
READ_IN_R = """library(gnet); options(warn = -1)
X <- read_matrix('{0}/x.parquet', genes_in = 'columns'); s <- read_samples('{0}/s.csv')
saved <- '{0}/fit.gnet'; regulons <- '{0}/regulons.tsv'
"""


def _inputs() -> Iterator[tuple[str, pd.DataFrame]]:
    yield "Golub, 38 × 100", gnet.datasets.golub().X.iloc[:, 1000:1100]
    yield "2,000 × 100 counts", gnet.simulate(100, 2000, counts=5, seed=22).X
    yield "`all_leukemia`, 128 × 1,000", most_variable(leukaemia(), 1000)


def features() -> Iterator[Row]:
    """With the default threads. A command's time includes its start and reading the file."""
    for label, X in _inputs():
        rng = np.random.default_rng(0)
        y = (X.iloc[:, [1, 3]].rank(pct=True) @ [4, -4]) + rng.normal(size=len(X))
        sheet = pd.DataFrame(
            {"y": y, "two": y > 0, "three": pd.qcut(y, 3, list("abc")), "time": np.exp(y)}
        )
        sheet["guide"] = np.resize(["none", X.columns[0], "none", X.columns[2]], len(X))
        with tempfile.TemporaryDirectory() as folder:
            sheet.attrs = {"fit": f"{folder}/fit.gnet", "regulons": f"{folder}/regulons.tsv"}
            gnet.bmss(X, y).save(sheet.attrs["fit"])
            regulons = {"source": np.resize(list("ABCDE"), X.shape[1]), "target": X.columns}
            pd.DataFrame(regulons).to_csv(sheet.attrs["regulons"], sep="\t", index=False)
            X.to_parquet(Path(folder, "x.parquet"))
            sheet.to_csv(Path(folder, "s.csv"), index_label="sample")
            calls = "\n".join(f"seconds({call})" for *_, call in FEATURES.values())
            from_r = in_r(READ_IN_R.format(folder) + calls)
            for (name, (call, command, _)), r in zip(FEATURES.items(), from_r, strict=True):
                words = (command if "{X}" in command else command + " {X}").format(X="x.parquet")
                shell = [sys.executable, "-m", "gnet", *words.split(), "--samples", "s.csv"]
                yield {
                    "Data": label,
                    "Feature": name,
                    "Python, s": seconds(partial(call, X, sheet), 0.3),
                    "Command, s": seconds(partial(run, *shell, cwd=folder), 0.01),
                    "R, s": r,
                }


def r_overhead() -> Iterator[Row]:
    X, y = leukaemia(), leukaemia().index.isin(bcr_abl()[1].loc[lambda y: y].index)
    named = "library(gnet); colnames(X) <- paste0('g', seq_len(ncol(X))); X <- t(X); y <- y[, 1]\n"
    calls = {
        "bmss": (lambda: gnet.bmss(X, y), "bmss(X, y, genes_in = 'rows')"),
        "pc": (lambda: gnet.pc(X), "pc(X, genes_in = 'rows')"),
    }
    from_r = in_r(named + "\n".join(f"seconds({code})" for _, code in calls.values()), X=X, y=y)
    for (name, (call, _)), r in zip(calls.items(), from_r, strict=True):
        yield {"Call": f"`{name}` on 128 × 12,625", "Python, s": seconds(call), "R, s": r}
    ends = pd.DataFrame(
        np.random.default_rng(0).integers(10_000, size=(100_000, 2)), columns=["source", "target"]
    )
    network = gnet.Network.from_edges("g" + ends.astype(str))
    (native,) = in_r(
        "e <- data.frame(source = paste0('g', m[, 1]), target = paste0('g', m[, 2]),"
        " weight = 1, sign = 1L, directed = TRUE)\n"
        "seconds(igraph::graph_from_data_frame(e))",
        m=ends,
    )
    yield {
        "Call": "`to_r()` on 100,000 edges, and that igraph built in R",
        "Python, s": seconds(network.to_r, 3),
        "R, s": native,
    }


PARTS = [features, r_overhead]
