"""The public searches."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.columns.layout import layout_of
from gnet.declaration.methods import Method, group, public
from gnet.errors import (
    InputError,
    LimitWarning,
)
from gnet.families.laplace import MAX_COEFFICIENTS
from gnet.inputs.design import Design
from gnet.notes import Note, Notes, announce
from gnet.regression.search import Findings
from gnet.regression.settings import Effort
from gnet.running.batches import Execution, allowed_threads, helped, run_batches
from gnet.selection.credible_sets import credible_sets, leading
from gnet.selection.fit import Fit
from gnet.selection.problem import KEPT_GENES, Problem, pose
from pyx_core.stop import Stop

BMSS_ONLY = ("stage1", "stage2", "restarts")


@Method("select", "bmss")
def bmss(
    X: Any,
    y: Any,
    max_size: int | None = None,
    prior: str = "sparse",
    covariates: Any = None,
    *,
    strata: Any = None,
    family: str | None = None,
    positive: Any = None,
    candidates: Any = None,
    prior_weights: Any = None,
    dense: bool | None = None,
    window: float | None = None,
    max_models: int | None = None,
    stage1: int | None = None,
    stage2: int | None = None,
    restarts: int | None = None,
    evaluations: int | None = None,
    sweeps: int | None = None,
    transform: str = "auto",
    top_variable: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    memory: Any = None,
) -> Fit:
    """Find the few columns of X that predict y, by bounded mode stochastic search.

    Args:
        X: Samples x genes: a DataFrame, array, sparse matrix or AnnData.
        y: Numbers, classes, or two columns of survival time and event. It may also name columns
            of X or of an AnnData's `obs`.
        max_size: The most predictors in a model. By default a quarter of the samples, up to 50.
        prior: "sparse" favours small models, and the empty one most. "uniform" is the paper's: the
            same prior for each model, and its prior on a linear model's variance.
        covariates: Numeric or categorical columns that are in every model.
        strata: Each sample's pair, matched set or centre. Genes are compared within these, by
            conditional logistic regression, stratified Cox regression or fixed effects. A covariate
            with many small levels is treated so by default.
        family: "linear", "logistic", "multinomial" or "cox". By default it follows from y.
        positive: The class to predict. Of three or more, it is set against the rest. For
            survival, the value that means the event.
        candidates: More columns to choose from, such as tumour size. They are never transformed.
        prior_weights: A mapping from genes to relative prior odds. Other genes have 1.
        dense: Predict with a dense part, over all genes, beside the sparse models. By default on,
            except with the paper's `prior`, `window` or `max_models`.
        window: The list keeps models with at least this share of the best one's posterior.
        max_models: The list's greatest length. With this or `window` given, predictions average
            over the list alone, as in the paper.
        stage1, stage2: The number of steps in each stage.
        restarts: The number of independent searches.
        evaluations: Restart until this many models are scored.
        sweeps: Gibbs sweeps for `inclusion`. By default they run until it is settled.
        transform: "auto", "none", "log", "log_cpm", "normal_scores" or "counts".
        top_variable: Keep only this many of the most variable genes.
        seed: The same data and seed give the same result.
        threads: By default all allowed cores. One search gains from them on large matrices.
        progress: By default on, for long work in a terminal or notebook.
        memory: A budget such as "4GB". A job that cannot fit is refused.

    Example:
        >>> X = gnet.simulate(genes=200, samples=60, arcs_per_gene=0).X
        >>> fit = gnet.bmss(X, X.G7 - X.G9 + np.sin(np.arange(60)))
        >>> sorted(fit.selected)
        ['G7', 'G9']
    """
    return _select(locals())


@Method("select", "sss", ignores=BMSS_ONLY)
def sss(
    X: Any,
    y: Any,
    evaluations: int | None = None,
    *,
    max_size: int | None = None,
    prior: str = "sparse",
    covariates: Any = None,
    strata: Any = None,
    family: str | None = None,
    positive: Any = None,
    candidates: Any = None,
    prior_weights: Any = None,
    dense: bool | None = None,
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
) -> Fit:
    """Shotgun stochastic search, until `evaluations` models are scored. Arguments as for `bmss`."""
    return _select(locals() | {"method": "sss"})


@Method("select", "mc3", ignores=BMSS_ONLY)
def mc3(
    X: Any,
    y: Any,
    evaluations: int | None = None,
    *,
    max_size: int | None = None,
    prior: str = "sparse",
    covariates: Any = None,
    strata: Any = None,
    family: str | None = None,
    positive: Any = None,
    candidates: Any = None,
    prior_weights: Any = None,
    dense: bool | None = None,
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
) -> Fit:
    """MCMC model composition, for `evaluations` steps. Arguments as for `bmss`."""
    return _select(locals() | {"method": "mc3"})


def _select(arguments: dict[str, Any]) -> Fit:
    execution, problem = group(Execution, arguments), pose(arguments)
    design, threads = problem.design(), allowed_threads()

    def solve(design: Design, stop: Stop) -> Fit:
        with helped(threads, stop):
            return _assemble(problem, design, *problem.solve(design, stop), stop)

    if problem.is_brief(design) and not execution.progress:
        fit = solve(design, Stop())
    else:
        (fit,) = run_batches(solve, [design], execution, "Searching")
    announce(*fit.notes)
    return fit


def _assemble(
    problem: Problem, design: Design, findings: Findings, effort: Effort, notes: Notes, stop: Stop
) -> Fit:
    def over_all(values: Array, name: str) -> pd.Series:
        spread = np.zeros(len(design.all_names))
        spread[design.places] = values
        return pd.Series(spread, design.all_names, name=name, copy=False)

    members, settings = findings.members, problem.settings
    names = design.names.to_numpy()
    models = pd.DataFrame(
        {
            "predictors": np.fromiter((tuple(names[m[m >= 0]].tolist()) for m in members), object),
            "log_marginal": findings.log_marginal,
            "log_posterior": findings.log_posterior,
            "weight": findings.weights,
        },
        copy=False,
    )
    if settings.method == "mc3":
        models["frequency"] = findings.visits / findings.evaluations
    inclusion, in_window = findings.inclusion, np.zeros(len(names))
    np.add.at(in_window, members[members >= 0], findings.weights[np.nonzero(members >= 0)[0]])
    if problem.prior_weights is None:
        inclusion, in_window = map(design.share_among_copies, (inclusion, in_window))
    sets = credible_sets(design, inclusion, findings.states)
    kept = leading(inclusion, min(0.1, np.sort(inclusion)[-KEPT_GENES:][0]))[:1000]
    if wide := [name for found in sets["predictors"] if len(found) > 1 for name in found]:
        kept = np.append(kept, design.names.get_indexer(wide))
    full = members[0, -1] >= 0 or findings.full_chance > 0.5
    binding = bool(full and effort.max_size < len(names))
    limit = Note(
        f"max_size={effort.max_size} is binding: the most probable models are that large. "
        "A larger max_size may find more predictors.",
        LimitWarning,
    )
    used = ("max_size", "window", "max_models") + ("stage1", "stage2") * (settings.method == "bmss")
    average, blend = problem.predictors(design, findings, kept, stop)
    more = {"positive": problem.positive, "top_variable": problem.preparation.top_variable}
    more["prior_weights"] = problem.prior_weights is not None or None
    return Fit(
        models=models,
        inclusion=over_all(inclusion, "inclusion"),
        window_inclusion=over_all(np.minimum(in_window, 1), "window_inclusion"),
        credible_sets=sets,
        restart_bests=findings.restart_bests,
        improvements=findings.trace,
        settings=settings.given()
        | {name: getattr(effort, name) for name in used}
        | {"transform": design.transform.kind, "seed": design.seed, "dense": problem.dense}
        | {name: value for name, value in more.items() if value is not None},
        max_size_binding=binding,
        inclusion_error=findings.error,
        evaluations=findings.evaluations,
        notes=design.notes + notes + (limit,) * binding,
        average=average,
        blend=blend,
    )


@public
def log_marginal_likelihood(
    X: Any,
    y: Any,
    *,
    covariates: Any = None,
    strata: Any = None,
    family: str | None = None,
    positive: Any = None,
    transform: str = "none",
) -> float:
    """The log marginal likelihood of the model with all of X's columns, which may be none.

    It has the paper's priors. It is exact if linear, and otherwise the Laplace approximation.
    """
    problem = pose(locals() | {"prior": "uniform"})
    table = problem.table
    if empty := not len(table.names):  # the kernels need a column, even if it stays out
        filler = np.random.default_rng(0).normal(size=(1, len(table.samples)))
        problem = replace(problem, table=replace(table, values=filler, names=pd.RangeIndex(1)))
    design = problem.design()
    announce(*design.notes)
    columns = len(design.encoding.scale)
    if columns > MAX_COEFFICIENTS:
        raise InputError(f"X has {columns:,} columns. Give only those of one model.")
    # To the kernel, all the columns are one categorical variable.
    one_block = replace(design.columns.dense(), extra=layout_of(np.array([columns - 1])))
    scorer = problem.outcome_in(design).scorer(one_block, 1, Stop())
    return float(scorer.scores(np.array([[-1 if empty else 0]], np.intc))[0])
