"""Every data set with a truth."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import gnet
from benchmarks.common import reference


class Known(NamedTuple):
    group: str
    X: pd.DataFrame
    truth: Any
    knockouts: Any = None
    directed: bool = True

    def logged(self) -> pd.DataFrame:
        """Counts as the peers are used to them."""
        if self.X.dtypes.iloc[0].kind == "f":
            return self.X
        totals = self.X.sum(axis=1)
        return np.log1p(self.X.div(totals, axis=0) * totals.median())


def published() -> Iterator[Known]:
    def read(group: str, data: str, truth: str, genes_in: str = "columns") -> Known:
        return Known(
            group, gnet.read_matrix(reference(data), genes_in), gnet.read_network(reference(truth))
        )

    def knocked(known: Known) -> Known:
        genes = known.X.columns
        return known._replace(knockouts=dict(zip(known.X.index[-len(genes) :], genes, strict=True)))

    for i in (1, 2, 3):
        yield read(
            "DREAM4 multifactorial 1–3",
            f"dream4/multifactorial_{i}.tsv",
            f"dream4/multifactorial_{i}_truth.tsv",
        )
    yield read("`ecoli_tf`", "ecoli_tf/expression.csv.gz", "ecoli_tf/truth.tsv", "rows")
    for name in ("ecoli1_100", "yeast1_100", "yeast1_10", "yeast1_50"):
        group = "DREAM3 knockouts, " + ("100 genes" if name.endswith("100") else "10 and 50 genes")
        yield knocked(read(group, f"dream3/{name}_knockouts.tsv", f"dream3/{name}_truth.tsv"))
    for i in (1, 2):
        yield knocked(
            read(
                "DREAM4 knockouts 1–2",
                f"dream4/knockouts_{i}.tsv",
                f"dream4/knockouts_{i}_truth.tsv",
            )
        )
    yield read("SOS, undirected", "sos/expression.tsv", "sos/truth.tsv")._replace(directed=False)


def simulated() -> Iterator[Known]:
    """With seeds that played no part in choosing the defaults."""
    kinds: dict[str, dict[str, Any]] = {
        "linear": {},
        "saturating": {"regulation": "saturating", "noise": 0.5},
        "non-monotone": {"regulation": "nonmonotone", "noise": 0.5},
        "three batches": {"batches": 3},
        "single-cell counts": {"counts": 1, "regulation": "saturating"},
    }
    for kind, options in kinds.items():
        for samples in (50, 500, 5000):
            data = gnet.simulate(40, samples, seed=80_000 + samples + len(kind), **options)
            genes = pd.DataFrame(index=data.X.columns)
            yield Known(
                f"{kind}, {samples:,} samples", data.X, gnet.Network.from_edges(data.truth, genes)
            )
