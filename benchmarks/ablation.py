"""Mean AUPR of the ranking with each step left out in turn."""

from collections.abc import Iterator

import pandas as pd

import gnet
from benchmarks import known_networks
from benchmarks.common import Row
from gnet.dependency.ranking import STEPS, scores
from gnet.running.batches import Execution


def steps() -> Iterator[Row]:
    data = [k for k in known_networks.published() if k.X.shape[1] >= 100]
    data += [k._replace(group="Simulations") for k in known_networks.simulated()]
    learned = [gnet.dependency_network(k.X, knockouts=k.knockouts) for k in data]
    for without in ("nothing", *STEPS):
        areas = []
        for known, network in zip(data, learned, strict=True):
            source, target, score, _ = scores(
                network.design,
                network.roles,
                network.regressions,
                network.counts,
                Execution(),
                tuple(set(STEPS) - {without}),
            )
            names = network.design.names
            ranking = pd.DataFrame(
                {"source": names[source], "target": names[target], "score": score}
            )
            areas.append(gnet.evaluate(ranking, known.truth)["AUPR"])
        means = pd.Series(areas).groupby([k.group for k in data], sort=False).mean()
        yield {"Left out": without, **means.map("{:.3f}".format).to_dict()}


PARTS = [steps]
