"""Association networks: the pairs whose correlation differs from zero."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import special

from gnet._types import Array
from gnet.association import measures
from gnet.calibration.discoveries import discoveries, q_values
from gnet.calibration.null import Null, dependent_samples, t_test
from gnet.calibration.ranks import normalised
from gnet.columns.protocol import Columns, DenseColumns
from gnet.declaration.methods import Method
from gnet.dependency.result import DependencyNetwork
from gnet.dependency.sampling import Schedule, sample
from gnet.errors import InputError, fraction, one_of
from gnet.inputs.design import Design
from gnet.inputs.prepare import Preparation, design_of
from gnet.network.network import Network, why_empty
from gnet.notes import Notes, announce
from gnet.running.batches import Execution, in_parts, run_batches, span
from gnet.running.resources import memory_budget, require_memory
from pyx_core import kendall, simd
from pyx_core.stop import Stop

DRAWS = 1000  # by default, and at least five times the measured samples
SPEARMAN_T_FROM = 75  # with fewer samples, the t approximation's far tail is too thin
EDGE_BYTES = 150


def simulated(
    network: DependencyNetwork, draws: int | None, execution: Execution, seed: int
) -> Any:
    """Draws on the scale on which the network was learned, with the covariates' part left out."""
    count = max(DRAWS, 5 * len(network.design.samples)) if draws is None else draws
    return sample(
        network.design,
        network.job(),
        network.regressions,
        Schedule.of(count, None, None, None, 10),
        None,
        seed,
        execution,
        raw=True,
    )


@dataclass(frozen=True)
class _Measure:
    """Gives blocks of associations, and tests them."""

    method: str
    tested: Callable[[range, range, Stop], Array]
    reported: Callable[[range, range, Stop], Array]  # Pearson's r is tested on normal scores
    null: Null
    ties: Array
    samples: int
    evidence: float  # the observations that count; fewer than the samples for draws

    @classmethod
    def of(cls, design: Design, method: str, evidence: int, how: Execution) -> tuple[Self, Notes]:
        samples, columns, notes = len(design.samples), design.columns, Notes()
        if method == "pearson":
            scores = normalised(design)
            tested = _correlations(scores, how)
            reported = tested if scores is columns else _correlations(columns, how)
            return cls(
                method, tested, reported, Null.of(scores), np.empty(0), samples, evidence
            ), notes
        require_memory(28 * columns.count * samples, how.memory, "Ranking", "Set top_variable=.")
        values, method, notes = measures.for_measure(design, method)
        ranks, ties = values, np.empty(0)
        if method != "pearson":
            values, ranks, ties = kendall.ranks(values)

        def block(rows: range, others: range, stop: Stop) -> Array:
            other = None if rows == others else values[span(others)]
            return measures.associations(values[span(rows)], other, method, stop)

        null = Null.of(
            DenseColumns(columns.extra, columns.basis, simd.pad(columns.standardised(ranks)))
        )
        return cls(method, block, block, null, ties, samples, evidence), notes

    def p_values(self, value: Array, a: Array, b: Array) -> Array:
        n: float = self.samples
        ties = self.ties
        z = value * np.sqrt(self.evidence - 1)
        if self.method == "kendall":
            ordered = n * (n - 1.0)
            variance = (
                (ordered * (2 * n + 5) - ties[a, 2] - ties[b, 2]) / 18
                + ties[a, 0] * ties[b, 0] / (2 * ordered)
                + ties[a, 1] * ties[b, 1] / (9 * ordered * (n - 2))
            )
            untied = (ordered - ties[a, 0]) * (ordered - ties[b, 0])
            z *= np.sqrt(untied / (n - 1) / variance) / 2
        shrinkage = self.null.shrinkage(z, a, b)
        if self.method == "kendall":
            return np.asarray(2 * special.ndtr(-abs(z * shrinkage)))
        n, freedom = self.evidence, self.evidence - 2
        if self.method == "spearman" and n < SPEARMAN_T_FROM:  # match its exact kurtosis
            kurtosis = 3 * (25 * n**3 - 38 * n**2 - 35 * n + 72) / (25 * n * (n * n - 1))
            freedom = 6 / (3 - kurtosis) - 3
        return t_test(z * shrinkage / np.sqrt(freedom + 1), freedom)


def _correlations(columns: Columns, execution: Execution) -> Callable[[range, range, Stop], Array]:
    products = columns.products(execution, 0)
    return lambda rows, others, _: (products.block(rows, others) / products.square).clip(-1, 1)


def _significant(measure: _Measure, nodes: int, fdr: float, execution: Execution) -> list[Array]:
    """Both ends, the association and the p-value of each pair with a p-value of at most fdr."""
    evidence = measure.evidence
    least = -special.ndtri(fdr / 2) * min(1, 0.95 * np.sqrt(evidence / (evidence + 8)))
    # No measure has a null variance below that of Kendall's tau without ties.
    least *= (2 / 3 if measure.method == "kendall" else 1) / np.sqrt(evidence)
    most, found = memory_budget(execution.memory) / EDGE_BYTES, [0]

    def work(blocks: tuple[range, range], stop: Stop) -> tuple[Array, ...]:
        rows, others = blocks
        block = measure.tested(rows, others, stop)
        large = abs(block) >= least
        i, j = np.nonzero(np.triu(large, 1) if rows == others else large)
        a, b = (i + rows.start).astype(np.intc), (j + others.start).astype(np.intc)
        p = measure.p_values(block[i, j], a, b)
        found.append(int((p <= fdr).sum()))
        if sum(found) > most:
            raise InputError(
                f"More than {most:,.0f} pairs may be associated, too many for the memory. Use a "
                "lower fdr or fewer genes (top_variable=)."
            )
        if measure.reported is not measure.tested:
            block = measure.reported(rows, others, stop)
        return tuple(column[p <= fdr] for column in (a, b, block[i, j], p))

    blocks = list(measures.block_pairs(nodes, measure.samples, measure.method))
    parts = run_batches(work, blocks, execution, "Pairs")
    return in_parts(np.concatenate, list(zip(*parts, strict=True)))


@Method("network", "association", spelled={"method": "measure"})
def association_network(
    X: Any,
    method: str = "kendall",
    fdr: float = 0.05,
    *,
    draws: int | None = None,
    outcome: Any = None,
    covariates: Any = None,
    transform: str = "auto",
    top_variable: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    memory: Any = None,
) -> Network:
    """The pairs whose association differs from zero, at a false discovery rate.

    Edges have `association`, `p_value` and `q_value`; `weight` is the absolute association.

    Args:
        X: A matrix; or a `DependencyNetwork`, or its draws. The test never counts more
            observations than were measured.
        method: "kendall" (tau-b), "spearman" or "pearson".
        fdr: The share of the edges that may be false.
        draws: How many to take from a `DependencyNetwork`.
        outcome: A variable of that network; the nodes gain their inclusion in its regression.

    The other arguments are those of `bmss`.

    Example:
        >>> X = gnet.simulate(genes=50, samples=80, arcs_per_gene=0).X
        >>> edges = gnet.association_network(X.assign(G2=X.G2 - X.G1)).edges
        >>> sorted(edges.loc[0, ["source", "target"]]), int(edges.sign[0])
        (['G1', 'G2'], -1)
    """
    one_of("method", method, measures.METHODS)
    fraction("fdr", fdr, ends=True)
    execution, network = Execution(threads, progress, memory=memory), None
    if isinstance(X, DependencyNetwork):
        if covariates is not None:
            raise InputError("Draws have no covariates. Give them to dependency_network.")
        network, X, transform = X, simulated(X, draws, execution, seed), "none"
    elif draws is not None or outcome is not None:
        raise InputError("draws and outcome need a dependency network. Use net.annotate(fit).")
    design = design_of(X, covariates, Preparation(transform, top_variable, seed), memory)
    design.require_numbers("an association")
    evidence = measured_samples(X, design)
    measure, said = _Measure.of(design, method, evidence, execution)
    a, b, value, p = _significant(measure, len(design.names), fdr, execution)
    q = q_values(p, len(design.names) * (len(design.names) - 1) // 2)
    kept, method = discoveries(q, fdr), "spearman" if said else method
    a, b, value, p, q = in_parts(lambda column: column[kept], [a, b, value, p, q])
    columns = {
        "weight": abs(value),
        "sign": value,
        "association": value,
        "p_value": p,
        "q_value": q,
    }
    said += dependent_samples(design.columns) if kept.any() and network is None else ()
    notes = (network.notes if network else ()) + said
    notes += (why_empty(design, samples=evidence),) * (not kept.any())
    settings = {"measure": method, "fdr": fdr, "observations": evidence}
    announce(*design.notes + said)
    found = Network.of(design, a, b, columns, "association_network", settings, notes)
    return (
        found if network is None or outcome is None else found.annotate(network.inclusion(outcome))
    )


def measured_samples(X: Any, design: Design) -> int:
    """Draws remember how many samples stand behind them."""
    return int(
        min(design.effective_samples, getattr(X, "attrs", {}).get("measured_samples", np.inf))
    )
