"""Learns a dependency network: one Bayesian regression for each variable."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from gnet._types import FilePath
from gnet.calibration.null import dependent_samples
from gnet.declaration.methods import Method, group
from gnet.dependency.drift import with_trends
from gnet.dependency.hidden import hidden_factors
from gnet.dependency.priors import learned_prior, with_steady_states
from gnet.dependency.problem import Problem
from gnet.dependency.regressions import Regressions, summarise
from gnet.dependency.result import DependencyNetwork
from gnet.errors import LimitWarning, counted
from gnet.notes import Note, announce
from gnet.regression.engine import regress
from gnet.regression.settings import SearchSettings
from gnet.running.batches import Execution


@Method("network", "dependency", after=DependencyNetwork.network)
def dependency_network(
    X: Any,
    regulators: Any = None,
    targets: Any = None,
    covariates: Any = None,
    knockouts: Any = None,
    *,
    time: Any = None,
    series: Any = None,
    controls: Any = None,
    factors: int | str = "auto",
    known_edges: Any = None,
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
        knockouts: Each sample's knocked-out gene or genes, or the column that holds them. A gene's
            own knockouts are left out of its regression, and give direction to its edges.
        controls: The label of a screen's non-targeting guides. Each perturbation in `knockouts` is
            then tested against those cells, and its effects become directed edges.
        time: Each sample's time or pseudotime, or its column; missing for a steady state. Each
            gene's change is then regressed on the others, and the edges are directed.
        series: Which culture, patient or lineage each sample follows, or its column.
        factors: How many hidden factors compete with the regulators. By default those that the
            data show, and 0 for none.
        known_edges: Curated regulons, as a table or file, from which to learn new targets.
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
    problem = Problem.of(arguments, settings.paper)
    design, roles, notes = problem.design, problem.roles, problem.notes
    columns = roles.tested_columns(design, settings)
    wanted = 0 if settings.paper and factors == "auto" else factors
    if roles.course is not None:
        roles, wanted = replace(roles, course=with_trends(roles.course, columns, wanted)), 0
    hidden = hidden_factors(columns, wanted)
    job = roles.regressions_on(design, columns, hidden, settings).fitted_to(execution)
    if client is None:
        job.shared(execution)
    job.stated, null = job.prior, roles.null(columns)
    job.prior = with_steady_states(job, columns, roles, execution)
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
    notes += () if used.any() or roles.course else dependent_samples(columns)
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
        design.notes + notes,
        problem.counts,
    )
    network.remember(execution)
    announce(
        *network.notes, *(() if roles.known is None else network._ranked(execution.local()).notes)
    )
    return network
