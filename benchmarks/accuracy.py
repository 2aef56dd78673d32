"""Directed AUPR of each method, with its seconds on one thread in brackets."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

import numpy as np

import gnet
from benchmarks import known_networks, peers
from benchmarks.common import Row
from benchmarks.known_networks import Known

METHODS: dict[str, Callable[[Known], Any]] = {
    "`ranking()`": lambda k: gnet.dependency_network(
        k.X, knockouts=k.knockouts, threads=1
    ).ranking(),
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
            start = time.perf_counter()
            found = [method(known) for known in sets]
            took = (time.perf_counter() - start) / len(sets)
            areas = [
                gnet.evaluate(f, k.truth, k.directed)["AUPR"]
                for f, k in zip(found, sets, strict=True)
            ]
            row[name] = f"{np.mean(areas):.3f} ({took:.2f})"
        yield row


def published() -> Iterator[Row]:
    return _table(known_networks.published())


def simulated() -> Iterator[Row]:
    return _table(known_networks.simulated())


PARTS = [published, simulated]
