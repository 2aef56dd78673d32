"""Directed AUPR of each method."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

import numpy as np

import gnet
from benchmarks import known_networks, peers
from benchmarks.common import Row
from benchmarks.known_networks import Known

METHODS: dict[str, Callable[[Known], Any]] = {
    "`rank_edges`": lambda k: gnet.rank_edges(k.X, knockouts=k.knockouts, threads=1),
    "PCA-CMI": lambda k: gnet.pca_cmi(k.X, threads=1),
    "IPCA-CMI": lambda k: gnet.ipca_cmi(k.X, threads=1),
    "PC": lambda k: gnet.pc(k.X, threads=1),
    "Correlation": lambda k: peers.correlation(k.logged()),
    "GENIE3": lambda k: peers.genie3(k.logged()),
    "GRNBoost2": lambda k: peers.grnboost2(k.logged()),
}


def _table(data: Iterable[Known]) -> Iterator[Row]:
    for group, members in groupby(data, lambda known: known.group):
        row, sets = {"Data": group}, list(members)
        for name, method in METHODS.items():
            found = [method(known) for known in sets]
            areas = [
                gnet.evaluate(f, k.truth, k.directed)["AUPR"]
                for f, k in zip(found, sets, strict=True)
            ]
            row[name] = f"{np.mean(areas):.3f}"
        yield row


def published() -> Iterator[Row]:
    return _table(known_networks.published())


def simulated() -> Iterator[Row]:
    return _table(known_networks.simulated())


PARTS = [published, simulated]
