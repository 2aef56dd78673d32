"""One result of each kind. Run this file to store the fixtures of a new format version."""

from pathlib import Path

import numpy as np

import gnet
from gnet.running import checkpoint
from gnet.storage import schema


def examples():
    simulation = gnet.simulate(24, 40, counts=30, batches=2)
    X = simulation.X.assign(kind=list("abcd") * 10)
    batch, y = simulation.samples.batch, np.log(X.G1 + 1).rename("y")
    return X.assign(batch=batch), {
        "fit": gnet.bmss(X, y, covariates=batch, max_models=5),
        "survival": (survival := gnet.bmss(X, np.column_stack([y + 1, np.arange(40) % 3 > 0]))),
        "signature": survival.signature(3),
        "validation": gnet.cross_validate(X, y > y.median(), 2),
        "dependency": gnet.dependency_network(X, knockouts={"S1": "G2"}, max_models=3),
        "network": gnet.pc(simulation.X, 0.05).annotate(symbol={"G1": "TP53"}),
        "simulation": simulation,
        "regulons": gnet.dependency_network(X, known_edges=simulation.truth, max_models=3),
        "course": gnet.dependency_network(simulation.X, time=np.arange(40), max_models=3),
        "screen": gnet.dependency_network(
            simulation.X, knockouts=X.kind, controls="a", max_models=3
        ),
        "modules": gnet.modules(simulation.X, y, min_size=3),
    }


def checkpointed(path):
    """Its data are exact in floating point, so that any machine reads the same checkpoint."""
    X = (np.arange(1, 161).reshape(20, 8) ** 2 % 101) / 8
    return gnet.bootstrap(gnet.pc, X, 4, alpha=0.3, checkpoint=path, threads=1)


if __name__ == "__main__":
    fixtures = Path(__file__).parent / "fixtures"
    if not (path := fixtures / f"checkpoint-v{checkpoint.FORMAT_VERSION}").exists():
        checkpointed(path)
    if not (folder := fixtures / f"results-v{schema.FORMAT_VERSION}").exists():
        folder.mkdir()
        data, results = examples()
        data.assign(predicted=results["fit"].predict(data)).to_csv(folder / "data.tsv", sep="\t")
        for name, result in results.items():
            result.save(folder / f"{name}.gnet")
