"""How often each edge comes back when the samples change."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import FilePath
from gnet.declaration.methods import BY_SAMPLE, check_arguments, declaration_of, parameters, public
from gnet.dependency import knockouts
from gnet.dependency.result import DependencyNetwork
from gnet.errors import InputError, fraction, listing, whole
from gnet.inputs.joining import MIN_SAMPLES, Joined, join
from gnet.inputs.prepare import Preparation, prepare
from gnet.network.network import Network
from gnet.notes import Notes, announce, muted
from gnet.resampling.fingerprint import fingerprint
from gnet.running.batches import Execution, run_batches
from pyx_core.stop import Stop


@dataclass(frozen=True)
class _Replicate:
    method: Callable[..., Any]
    joined: Joined
    options: dict[str, Any]
    size: int
    seed: int

    def __call__(self, number: int, stop: Stop) -> tuple[pd.DataFrame, Notes]:
        table = self.joined.table
        rng = np.random.default_rng([self.seed, number])
        rows = np.sort(rng.choice(len(table.samples), self.size, replace=False))
        part = table.take_samples(rows)
        options = self.options | {role: s.iloc[rows] for role, s in self.joined.sheets.items()}
        declared = declaration_of(self.method)
        if declared and "seed" in parameters(self.method):
            options["seed"] = int(rng.integers(2**31))
        if options.get("knockouts") is not None:
            given, left_out = options["knockouts"], table.samples.delete(rows).astype(str)
            options["knockouts"] = given[~given.index.astype(str).isin(left_out)]
        later = {name: options.pop(name) for name in _after(self.method) & options.keys()}
        network = self.method(part if declared else part.frame(), **options)
        if declared and declared.after:
            network = declared.after(network, **later)
        elif isinstance(network, DependencyNetwork):  # from the user's own function
            network = network.network()
        if not isinstance(network, Network):
            raise InputError("bootstrap needs a method that returns a network, such as gnet.pc.")
        if len(unknown := network.nodes.index.difference(table.names, sort=False)):
            raise InputError(f"The method's network has {listing(unknown)}, which X does not.")
        return network.edges[["source", "target", "sign", "directed"]], network.notes


def _after(method: Any) -> set[str]:
    """The arguments of the step that turns a declared method's result into a network."""
    declared = declaration_of(method)
    return set(list(parameters(declared.after))[1:]) if declared and declared.after else set()


def tally(edges: pd.DataFrame, names: pd.Index, runs: int) -> tuple[Any, Any, dict[str, Any]]:
    """The pairs in stacked networks, and their columns. Majorities set sign and arrow."""
    a, b = (names.get_indexer(edges[end]).astype(np.int64) for end in ("source", "target"))
    pairs, which, count = np.unique(
        np.minimum(a, b) * len(names) + np.maximum(a, b), return_inverse=True, return_counts=True
    )
    low, high = np.divmod(pairs, len(names))
    arrows = edges["directed"].to_numpy(bool)
    up, down = (np.bincount(which, arrows & way, len(pairs)) > count / 2 for way in (a < b, a > b))
    columns = {
        "weight": np.minimum(count / runs, 1),
        "sign": np.bincount(which, edges["sign"].to_numpy(float), len(pairs)),
        "directed": up | down,
    }
    return np.where(down, high, low), np.where(down, low, high), columns


@public
def bootstrap(
    method: Callable[..., Any],
    /,
    X: Any,
    replicates: int = 100,
    *,
    share: float = 0.8,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    client: Any = None,
    checkpoint: FilePath | None = None,
    **options: Any,
) -> Network:
    """Run a network method on many random subsets of the samples; weight is an edge's frequency.

    Subsets are drawn without replacement. Repeated samples would count as new evidence in every
    test, and fill a network of pure noise with edges.

    Args:
        replicates: How many subsets.
        method: Such as `gnet.pca_cmi`, or any function from a DataFrame to a network.
        share: The share of the samples in each subset.
        client, checkpoint: As for `dependency_network`.
        options: For `method`; for `dependency_network` also `fdr`.

    Example:
        >>> X = gnet.simulate(genes=10, samples=100, arcs_per_gene=0).X
        >>> float(gnet.bootstrap(gnet.pc, X.assign(G2=X.G1 + X.G2), 10).edges.weight[0])
        1.0
    """
    if not callable(method):
        raise InputError("The first argument of bootstrap is the method, such as gnet.pca_cmi.")
    if declaration_of(method):
        check_arguments(
            "bootstrap",
            options,
            {*parameters(method), *_after(method), *parameters(bootstrap)} - {"options"},
        )
    execution = Execution(threads, progress, client, checkpoint)
    replicates, seed = whole("replicates", replicates, 1, 1_000_000), whole("seed", seed, 0)
    if options.get("knockouts") is not None:
        X, options["knockouts"] = knockouts.by_sample(options["knockouts"], X)
    by_sample = {role: options.pop(role, None) for role in BY_SAMPLE}
    joined = join(X, least=MIN_SAMPLES + 1, **by_sample)
    design = prepare(joined.table, None, Preparation("none", seed=seed))
    samples = len(joined.table.samples)
    size = min(samples - 1, max(MIN_SAMPLES, round(fraction("share", share) * samples)))
    name = getattr(method, "__name__", type(method).__name__)

    work = _Replicate(method, joined, options, size, seed)

    def identity() -> Any:
        # What the user's function reads from files or the environment shows only in its result.
        with muted():
            first = None if declaration_of(method) else work(0, Stop())[0]
        return fingerprint([method, options]), first, joined.table, joined.sheets, size, seed

    found = run_batches(work, range(replicates), execution, "Replicates", identity)
    plain = {k: v for k, v in options.items() if isinstance(v, str | int | float)}
    settings = {"of": name, "replicates": replicates, "share": share} | plain
    edges = pd.concat([part for part, _ in found if len(part)] or [found[0][0]])
    always = tuple(
        note
        for note in found[0][1]
        if note not in design.notes and all(note in notes for _, notes in found)
    )
    network = Network.of(
        design, *tally(edges, design.names, replicates), "bootstrap", settings, always
    )
    announce(*network.notes)
    return replace(network, parameters=settings | {"seed": seed})
