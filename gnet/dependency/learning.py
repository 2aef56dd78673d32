"""Learns a dependency network: one Bayesian regression for each variable."""

import os
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array, FilePath
from gnet.calibration.null import dependent_samples
from gnet.declaration.methods import Method, group
from gnet.dependency.features import shallow_counts
from gnet.dependency.hidden import hidden_factors
from gnet.dependency.knockouts import knocked_out, samples_by_gene
from gnet.dependency.priors import learned_prior
from gnet.dependency.regressions import Regressions, summarise
from gnet.dependency.result import DependencyNetwork
from gnet.dependency.roles import Roles
from gnet.errors import InputError, InterpretationWarning, LimitWarning, counted
from gnet.inputs.covariates import covariate_table
from gnet.inputs.design import Design
from gnet.inputs.joining import join
from gnet.inputs.names import checked_weights, match_genes
from gnet.inputs.prepare import Preparation, prepare, working_bytes
from gnet.network.reading import as_network
from gnet.notes import Note, Notes, announce
from gnet.readers.edges import is_weighted, unused_numbers
from gnet.readers.gene_lists import read_genes
from gnet.regression.engine import SMALLER, regress
from gnet.regression.settings import SearchSettings
from gnet.running.batches import Execution
from gnet.running.resources import require_memory

LISTED_EDGE_WEIGHT = 10.0  # of prior edges that come without weights


@Method("network", "dependency", after=DependencyNetwork.network)
def dependency_network(
    X: Any,
    regulators: Any = None,
    targets: Any = None,
    covariates: Any = None,
    knockouts: Any = None,
    *,
    factors: int | str = "auto",
    prior_edges: Any = None,
    prior_weights: Any = None,
    candidates: Any = None,
    max_size: int | None = None,
    prior: str = "sparse",
    window: float | None = None,
    max_models: int | None = None,
    stage1: int | None = None,
    stage2: int | None = None,
    restarts: int | None = None,
    sweeps: int | None = None,
    transform: str = "auto",
    top_variable: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    memory: Any = None,
    client: Any = None,
    checkpoint: FilePath | None = None,
) -> DependencyNetwork:
    """Regress every variable on the others with BMSS: linear, logistic or multinomial by its type.

    Args:
        regulators: The only genes that may predict others, or a file of them. By default all.
        targets: The only genes to predict. By default all.
        knockouts: {sample: gene or genes}. A gene's own knockouts are left out of its regression,
            and give direction and strength to its edges.
        factors: How many hidden factors compete with the regulators. By default those that the
            data show, and 0 for none.
        prior_edges: A table or file of source, target and, as `weight`, relative prior odds.
            Other pairs have 1, and 0 forbids an edge. Without odds, listed edges have 10.
        candidates: More variables, such as an outcome. They are never transformed.
        memory: A budget such as "4GB". A job that cannot fit is refused before it starts.
        client: A `distributed.Client` to run on, in place of threads.
        checkpoint: A file in which finished work is kept. Run again to resume.

    The other arguments are those of `bmss`. `max_size` is at most 20 by default.

    Example:
        >>> data = gnet.simulate(genes=30, samples=300)
        >>> learned = gnet.dependency_network(data.X, regulators=data.regulators)
        >>> bool(gnet.evaluate(learned.network(), data.truth, directed=False)["TPR"] > 0.85)
        True
    """
    arguments = locals()
    settings, execution = group(SearchSettings, arguments), group(Execution, arguments)
    joined = join(X, covariates=covariates, candidates=candidates)
    table, lists = joined.table, {}
    for role, names in {"regulators": regulators, "targets": targets}.items():
        if names is not None:
            if (
                isinstance(names, os.PathLike | str)
                and names not in table.names
                and os.path.isfile(names)
            ):
                names = read_genes(names, among=[*table.names, *table.naming.symbols.values()])
            lists[role], notes = match_genes(names, table.names, table.samples, role, table.naming)
            table = table.noting(*notes)
    how = Preparation(
        transform, top_variable, seed, [name for found in lists.values() for name in found]
    )
    how = replace(how, literal=settings.paper, kinds=knocked_out(knockouts, table.samples))
    require_memory(working_bytes(table, how), memory, "This network", SMALLER)
    design = prepare(table, covariate_table(joined.sheets.get("covariates")), how)
    sides = (
        _variables(design, lists.get("regulators"), "regulators"),
        _variables(design, lists.get("targets"), "targets"),
    )
    if len(np.union1d(*sides)) < 2:
        raise InputError(f"A network needs at least two usable genes. {' '.join(design.notes)}")
    knocked, notes = samples_by_gene(knockouts, design)
    favoured, said = _prior_edges(prior_edges, design, sides[0])
    roles = Roles(*sides, knocked, favoured, _prior_weights(prior_weights, design, sides[0]))
    columns = roles.tested_columns(design, settings)
    hidden = hidden_factors(columns, 0 if settings.paper and factors == "auto" else factors)
    job = roles.regressions_on(design, columns, hidden, settings).fitted_to(execution)
    if client is None:
        job.shared(execution)
    job.stated, null = job.prior, roles.null(columns)
    if not (null.is_normal or settings.paper):
        job.prior = replace(job.prior, discount=partial(roles.discount, null))
    job.prior, largest = (
        learned_prior(job, len(hidden), factors == "auto", execution),
        job.effort.max_size - len(hidden),
    )
    used = np.ones(len(hidden), bool) if job.prior.rates is None else job.prior.factor_odds > 0
    alike = roles.prior_weights is None and not roles.prior_edges
    copies = design.copies_among(roles.regulators) if alike else ()
    regressions = Regressions(**regress(job, partial(summarise, copies, used), execution, "Genes"))
    notes += () if used.any() else dependent_samples(columns)
    if largest < len(roles.regulators) - 1 and (binding := int(regressions.binding.sum())):
        text = (
            f"max_size={largest} is binding for {counted(binding, 'target')}. A larger one may "
            "find more regulators."
        )
        notes += (Note(text, LimitWarning),)
    network = DependencyNetwork(
        design,
        roles,
        hidden[used],
        regressions,
        replace(settings, max_size=largest),
        design.notes + notes + said,
        shallow_counts(table.take_samples(design.rows), design),
    )
    network.remember(execution)
    announce(*network.notes)
    return network


def _variables(design: Design, names: pd.Index | None, role: str) -> Array:
    chosen = (
        np.arange(len(design.names)) if names is None else np.flatnonzero(design.names.isin(names))
    )
    if not len(chosen):
        raise InputError(f"All the {role} were left out. {' '.join(design.notes)}")
    return chosen


def _prior_weights(weights: Any, design: Design, regulators: Array) -> Array | None:
    if weights is None:
        return None
    series = checked_weights(weights, design.all_names, design.samples, design.naming)[0]
    return np.asarray(series.reindex(design.names[regulators], fill_value=1.0), float)


def _prior_edges(
    given: Any, design: Design, regulators: Array
) -> tuple[dict[int, tuple[Array, Array]], Notes]:
    if given is None:
        return {}, ()
    network = as_network(given)._in_names_of(design)
    edges, notes = network.edges, Notes()
    signed = (edges["weight"] < 0).any()  # as in CollecTRI: these weights are modes of regulation
    if signed or not is_weighted(edges):
        edges = edges.assign(weight=LISTED_EDGE_WEIGHT)
        if signed or len(unused_numbers(edges)):
            why = "has signed weights" if signed else "has no column named as the weight"
            text = (
                f"prior_edges {why}, so each edge has the odds {LISTED_EDGE_WEIGHT:g}. To choose "
                "a column, use read_network(path, weight=...) or --edge-weight."
            )
            notes = (Note(text, InterpretationWarning),)
    elif not edges["weight"].between(0, 1e9).all():
        raise InputError("The weights of prior_edges are prior odds: numbers from 0 to 1e9.")
    elif (edges["weight"] == 1).all():
        text = "Every weight of prior_edges is 1, as for any other pair. To favour them, drop it."
        notes = (Note(text, InterpretationWarning),)
    known = design.all_names, design.samples, "genes of prior_edges", design.naming
    notes += match_genes(network.nodes.index, *known)[1]
    back = edges[~edges["directed"]].rename(columns={"source": "target", "target": "source"})
    arcs = pd.concat([edges, back])
    arcs = arcs.assign(
        source=design.names[regulators].get_indexer(arcs["source"]),
        target=design.names.get_indexer(arcs["target"]),
    )
    odds = (
        arcs[(arcs["source"] >= 0) & (arcs["target"] >= 0)]
        .groupby(["target", "source"])["weight"]
        .max()
    )
    return {
        int(own.index[0][0]): (own.index.get_level_values(1).to_numpy(), own.to_numpy(float))
        for _, own in odds.groupby(level=0)
    }, notes
