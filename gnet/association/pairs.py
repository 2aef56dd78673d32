"""Association networks: the pairs whose correlation differs from zero."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from gnet._types import Array
from gnet.association import adjusted, measures
from gnet.declaration.methods import Method
from gnet.dependency.result import DependencyNetwork
from gnet.dependency.sampling import Schedule, sample
from gnet.errors import InputError, fraction, one_of
from gnet.inputs.design import Design
from gnet.inputs.outliers import sound_edges
from gnet.inputs.prepare import Preparation, design_of
from gnet.inputs.profile import profile_of
from gnet.network.network import Network, why_empty
from gnet.notes import Notes, announce
from gnet.running.batches import Execution, run_batches, span
from gnet.running.resources import memory_budget, require_memory
from pyx_core import kendall
from pyx_core.stop import Stop

DRAWS = 1000  # by default, and at least five times the measured samples
NOTABLE_SKEW = 0.05
SPEARMAN_T_FROM = 30  # with fewer samples, the t approximation's far tail is too thin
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
class _Null:
    """The distribution of a measure between independent variables, given their ties and skew."""

    method: str
    samples: int
    evidence: float  # the observations that count; fewer than the samples for draws
    ties: Array
    skew: Array

    def standard_scores(self, value: Array, a: Array, b: Array) -> Array:
        n, ties = self.samples, self.ties
        if self.method != "kendall":
            return np.asarray(abs(value) * np.sqrt(self.evidence - 1))
        ordered = n * (n - 1.0)
        variance = (
            (ordered * (2 * n + 5) - ties[a, 2] - ties[b, 2]) / 18
            + ties[a, 0] * ties[b, 0] / (2 * ordered)
            + ties[a, 1] * ties[b, 1] / (9 * ordered * (n - 2))
        )
        excess = abs(value) * np.sqrt((ordered - ties[a, 0]) * (ordered - ties[b, 0])) / 2
        return np.asarray(excess * np.sqrt((self.evidence - 1) / (n - 1) / variance))

    def p_values(self, value: Array, a: Array, b: Array) -> Array:
        z, n = self.standard_scores(value, a, b), self.evidence
        if self.method == "pearson" or (self.method == "spearman" and n >= SPEARMAN_T_FROM):
            p = special.betainc((n - 2) / 2, 0.5, 1 - value**2)
        else:
            p = 2 * special.ndtr(-z)
        # Two skewed variables, such as rare mutations, coincide by chance far more often than a
        # normal tail says. A gamma tail with the exact skewness under permutation is near it.
        skew = np.sign(value) * self.skew[a] * self.skew[b] * np.sqrt(n - 1) / (n - 2)
        if len(skewed := np.flatnonzero(skew > NOTABLE_SKEW)):
            shape = 4 / skew[skewed] ** 2
            tail = 2 * special.gammaincc(shape, shape + z[skewed] * np.sqrt(shape))
            p[skewed] = np.maximum(p[skewed], np.minimum(tail, 1))
        return np.asarray(p)


def _significant(
    design: Design, method: str, fdr: float, evidence: int, execution: Execution
) -> tuple[list[Array], str]:
    """Both ends, the association and the p-value of each pair with a p-value of at most fdr;
    and the name of the measure."""
    measure = method
    nodes, samples = len(design.names), len(design.samples)
    products, values, ties = None, np.empty((0, 0)), np.empty((0, 3))
    if method == "pearson":
        products = design.columns.products(execution, 0)
        skew = design.columns.each_row(lambda rows: profile_of(rows).skew)
    else:
        require_memory(28 * nodes * samples, execution.memory, "Ranking", "Set top_variable=.")
        values, method, measure = adjusted.for_measure(design, method)
        shaped = values
        if method != "pearson":
            values, shaped, ties = kendall.ranks(values)
        skew = profile_of(shaped).skew
    null = _Null(method, samples, evidence, ties, skew)
    least = -special.ndtri(fdr / 2) * min(1, 0.95 * np.sqrt(evidence / (evidence + 8)))
    most, found = memory_budget(execution.memory) / EDGE_BYTES, [0]

    def work(blocks: tuple[range, range], stop: Stop) -> tuple[Array, ...]:
        rows, columns = blocks
        if products is None:
            other = None if rows == columns else values[span(columns)]
            block = measures.associations(values[span(rows)], other, method, stop)
        else:
            block = (products.block(rows, columns) / products.square).clip(-1, 1)
        # No measure has a null variance below that of Kendall's tau without ties.
        a, b = np.nonzero(
            abs(block) >= least * (2 / 3 if method == "kendall" else 1) / np.sqrt(evidence)
        )
        value, a, b = (
            block[a, b],
            (a + rows.start).astype(np.intc),
            (b + columns.start).astype(np.intc),
        )
        value, a, b = value[a < b], a[a < b], b[a < b]
        p = null.p_values(value, a, b)
        found.append(int((p <= fdr).sum()))
        if sum(found) > most:
            raise InputError(
                f"More than {most:,.0f} pairs may be associated, too many for the memory. Use a "
                "lower fdr or fewer genes (top_variable=)."
            )
        return tuple(column[p <= fdr] for column in (a, b, value, p))

    parts = run_batches(
        work, list(measures.block_pairs(nodes, samples, method)), execution, "Pairs"
    )
    return [np.concatenate(column) for column in zip(*parts, strict=True)], measure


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
    (a, b, value, p), measure = _significant(design, method, fdr, evidence, execution)
    pairs = len(design.names) * (len(design.names) - 1) // 2
    q = measures.false_discoveries(p, pairs)
    columns = {
        "weight": abs(value),
        "sign": value,
        "association": value,
        "p_value": p,
        "q_value": q,
    }
    kept = q <= fdr
    said: Notes = (adjusted.NO_KENDALL,) * (measure != method)
    if method == "pearson" and fdr < 1:
        sound, said = sound_edges(design, a[kept], b[kept], pairs)
        kept[np.flatnonzero(kept)[~sound]] = False
    columns = {name: column[kept] for name, column in columns.items()}
    notes = (network.notes if network else ()) + said
    notes += (why_empty(design, samples=evidence),) * (not kept.any())
    settings = {"measure": measure, "fdr": fdr, "observations": evidence}
    announce(*design.notes + said)
    found = Network.of(design, a[kept], b[kept], columns, "association_network", settings, notes)
    return (
        found if network is None or outcome is None else found.annotate(network.inclusion(outcome))
    )


def measured_samples(X: Any, design: Design) -> int:
    """Draws remember how many samples stand behind them."""
    return int(
        min(design.effective_samples, getattr(X, "attrs", {}).get("measured_samples", np.inf))
    )
