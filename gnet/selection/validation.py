"""Cross-validation that repeats, inside each fold, everything that is learned from the data."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array, FilePath
from gnet.declaration.methods import group, public
from gnet.errors import (
    InputError,
    InterpretationWarning,
    LimitWarning,
    ReliabilityWarning,
    listing,
    whole,
)
from gnet.families.outcome import Outcome
from gnet.inputs.names import as_names
from gnet.inputs.samples import first_occurrences
from gnet.notes import Note, announce
from gnet.running.batches import Execution, run_batches
from gnet.selection import folds as splitting
from gnet.selection import scoring
from gnet.selection.averaging import Average
from gnet.selection.blend import Blend
from gnet.selection.cohort import Cohort
from gnet.selection.out_of_fold import OPTIMISTIC, CrossValidation
from gnet.selection.problem import KEPT_GENES, Problem, pose
from gnet.selection.projection import project
from pyx_core.stop import Stop

Listed = tuple[list[pd.Index], Array]  # models by their genes, and their log priors
LEVEL = 0.95


def _fold(
    problem: Problem, listed: Listed | None, sizes: list[int], test: Array, stop: Stop
) -> tuple[list[Any], list[Any]]:
    """The held-out samples' predictions, and the genes selected without them.

    The predictions are the fit's, each signature's, and those of any covariates alone.
    """
    training = problem.take(np.delete(np.arange(len(problem.table.samples)), test))
    if len(training.table.samples) < 3:
        raise InputError("A fold leaves too few different samples to train on. Use more folds.")
    design = training.design()
    if listed is None:
        findings = training.solve(design, stop)[0]
        pool = np.argsort(-findings.inclusion, kind="stable")[: max([KEPT_GENES, *sizes])]
        average, blend = training.predictors(design, findings, pool, stop)
        chosen = design.names[findings.inclusion > 0.5]
    else:
        members = np.full((len(listed[0]), max(1, *map(len, listed[0]))), -1, np.intc)
        for row, genes in zip(members, listed[0], strict=True):
            row[: len(genes)] = design.names.get_indexer(genes)
        columns, outcome = design.columns.dense(), training.outcome_in(design)
        outcome.check(columns)
        scores = outcome.scorer(columns, members.shape[1], stop).scores(members)
        average = Average.of(design, outcome, members, scores).reweighted(scores + listed[1])
        blend, chosen = None, design.names[:0]
    table, covariates = (new := problem.take(test)).table, new.covariates
    cohort = Cohort.of(average.design, table, covariates)
    found = [average.predict(cohort) if blend is None else blend.predict(average, cohort)]
    if sizes:
        both = table if covariates is None else table.joined(covariates)
        shorter = project(average, blend or Blend.sparse(average), sizes, None)
        found += [signature.predict_table(both, False) for signature in shorter]
    if design.adjustment is not None and len(design.adjustment.required):
        found.append(average.of_covariates().predict(cohort))
    return found, chosen.tolist()


def _tests(assignment: Array) -> list[Array]:
    return [np.flatnonzero(assignment == fold) for fold in np.unique(assignment)]


def _ranking_folds(outcome: Outcome, groups: Array, tests: list[Array], seed: int) -> list[Array]:
    """More folds for the AUC, if none holds two classes: the smallest that do."""
    if not outcome.levels or any(len(set(outcome.values[test])) > 1 for test in tests):
        return []
    rarest = min(len(set(groups[outcome.values == level])) for level in set(outcome.values))
    return _tests(
        splitting.stratified(outcome, groups, max(2, rarest), np.random.default_rng(seed))
    )


def _validate(
    problem: Problem,
    folds: Any,
    repeats: int,
    execution: Execution,
    listed: Listed | None = None,
    sizes: list[int] | None = None,
) -> CrossValidation:
    samples, seed, design = problem.table.samples, problem.preparation.seed, problem.design()
    notes = list(design.notes) + [OPTIMISTIC] * (listed is not None)
    problem, strata = problem.with_roles_of(design)
    outcome = replace(problem.outcome, strata=strata)
    ties = [problem.groups, strata, first_occurrences(problem.table, np.sort(design.places))]
    groups = splitting.joined_groups([labels for labels in ties if labels is not None])
    folds = folds if problem.folds is None else problem.folds
    if (
        strata is not None
        and np.ndim(folds) == 0
        and not isinstance(folds, str)
        and 1 < groups.max() + 1 < folds
    ):
        folds = groups.max() + 1
        notes.append(Note(f"Each stratum stays in one fold, so there are {folds}.", LimitWarning))
    assignments = splitting.assign(folds, outcome, groups, repeats, seed)
    tests = [test for assignment in assignments for test in _tests(assignment)]
    counts = np.bincount(outcome.values) if outcome.levels else ()
    if rare := [level for level, count in zip(outcome.levels, counts, strict=True) if count < 3]:
        text = f"The class {listing(rare)} has under three samples, so its metrics mean little."
        notes.append(Note(text, ReliabilityWarning))
    extra = _ranking_folds(outcome, groups, tests, int(seed))
    if extra:
        text = (
            f"No fold holds two classes, so the AUC comes from {len(extra)} further folds that "
            "do. Pooling the folds would bias it downwards."
        )
        notes.append(Note(text, InterpretationWarning))
    batches, sizes = tests + extra, sizes or []
    results = run_batches(
        partial(_fold, problem, listed, sizes),
        batches,
        execution,
        "Folds",
        lambda: (problem.identity(), batches, listed, sizes),
    )
    rows, weights = np.concatenate(tests), scoring.resampling_weights(groups, int(seed))
    rows += np.arange(len(rows)) // len(samples) * len(samples)

    def assessed(which: int) -> tuple[Array, pd.DataFrame]:
        predicted = [own[which].to_numpy().reshape(len(own[0]), -1) for own, _ in results]
        stacked = np.vstack(predicted[: len(tests)])[np.argsort(rows)]
        by_repeat = stacked.reshape(len(assignments), len(samples), -1)
        within = list(zip(batches, predicted, strict=True))
        return by_repeat.mean(axis=0), scoring.metrics(outcome, by_repeat, within, weights)

    def bounded(resampled: pd.DataFrame) -> pd.DataFrame:
        return scoring.with_intervals(resampled, LEVEL, outcome.trials())

    first, (mean, metrics), added = results[0][0][0], assessed(0), None
    by_size = {size: bounded(assessed(place)[1]) for place, size in enumerate(sizes, 1)}
    if len(results[0][0]) > 1 + len(sizes):
        alone = assessed(-1)[1]
        added = scoring.with_intervals(metrics - alone, LEVEL, {}).rename(
            columns={"value": "difference"}
        )
        added.insert(0, "with_genes", metrics.iloc[0])
        added.insert(0, "covariates_alone", alone.iloc[0])
    events = outcome.as_numbers()[:, 1:]
    chosen = pd.Series([name for _, names in results[: len(tests)] for name in names], dtype=object)
    return CrossValidation(
        predictions=pd.Series(mean[:, 0], samples, name=first.name)
        if first.ndim == 1
        else pd.DataFrame(mean, samples, first.columns),
        observed=pd.Series(outcome.labels(), samples, name=outcome.name),
        metrics=metrics.iloc[0].rename(None),
        folds=pd.DataFrame(np.transpose(assignments), samples),
        selection_frequency=(chosen.value_counts() / len(tests)).rename("frequency"),
        notes=tuple(notes),
        intervals=bounded(metrics),
        added_value=added,
        signatures=pd.concat(by_size, names=["genes"]) if sizes else None,
        event=pd.Series(events[:, 0] > 0, samples, name="event") if events.size else None,
        naming=design.naming.of_genes(chosen),
    )


@public
def cross_validate(
    X: Any,
    y: Any,
    folds: Any = 5,
    *,
    groups: Any = None,
    repeats: int = 1,
    signatures: Any = None,
    method: str = "bmss",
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
    evaluations: int | None = None,
    sweeps: int | None = None,
    transform: str = "auto",
    top_variable: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    memory: Any = None,
    client: Any = None,
    checkpoint: FilePath | None = None,
) -> CrossValidation:
    """How well the whole procedure predicts samples that it has not seen.

    Each fold repeats the transform, filtering, imputation, scaling and search.

    Args:
        folds: A number of stratified folds, "loo" for leave-one-out, or each sample's fold
            (or the column that holds it).
        groups: Samples of one group, such as a patient, stay in one fold. So do those of a
            stratum, and exact repeats.
        repeats: Average over this many random splits.
        signatures: Also validate `Fit.signature` for these numbers of genes, such as [1, 3, 10].
        client, checkpoint: As for `dependency_network`.
        method: The search: "bmss", "sss" or "mc3".

    The other arguments are those of `bmss`.

    Example:
        >>> X, y, _ = gnet.datasets.golub()
        >>> bool(gnet.cross_validate(X, y, folds=3).metrics["auc"] > 0.9)
        True
    """
    arguments = locals()
    sizes = sorted(
        {
            whole("Each of signatures", k, 1)
            for k in as_names([] if signatures is None else signatures)
        }
    )
    result = _validate(pose(arguments), folds, repeats, group(Execution, arguments), None, sizes)
    announce(*result.notes)
    return result


@public
def optimistic_cross_validate(
    X: Any,
    y: Any,
    folds: Any = 5,
    *,
    groups: Any = None,
    method: str = "bmss",
    max_size: int | None = None,
    prior: str = "sparse",
    covariates: Any = None,
    strata: Any = None,
    family: str | None = None,
    positive: Any = None,
    candidates: Any = None,
    prior_weights: Any = None,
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
) -> CrossValidation:
    """The paper's scheme: search once on all samples, and only reweight the models in each fold.

    It reports high accuracy on pure noise. Use it to compare with the paper, not as evidence.

    Arguments as for `cross_validate`.
    """
    problem, execution = pose(locals()), Execution(threads, progress)
    design = problem.design()
    ((found, _, _),) = run_batches(problem.solve, [design], execution, "Searching")
    genes = [design.names[row[row >= 0]] for row in found.members]
    listed = genes, found.log_posterior - found.log_marginal
    result = _validate(problem, folds, 1, execution, listed)
    announce(*result.notes)
    return result


@public
def choose_max_size(
    X: Any,
    y: Any,
    sizes: Iterable[int] = range(1, 16),
    folds: Any = 5,
    *,
    repeats: int = 1,
    groups: Any = None,
    method: str = "bmss",
    prior: str = "sparse",
    covariates: Any = None,
    strata: Any = None,
    family: str | None = None,
    positive: Any = None,
    candidates: Any = None,
    prior_weights: Any = None,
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
) -> pd.DataFrame:
    """For each `max_size`, the length of the list, its genes, and the sparse models' metrics.

    `chosen` marks the smallest size within 2% of the best error. That row's metrics are a little
    optimistic, because they took part in the choice. Others as for `cross_validate`.

    Args:
        sizes: The values of `max_size` to try.
    """
    problem, execution = pose(locals() | {"dense": False}), Execution(threads, progress)
    design = problem.design()
    sized = [
        replace(problem.settings, max_size=size)
        for size in np.unique(list(as_names(sizes))).tolist()
    ]
    if not sized:
        raise InputError(
            "sizes is empty. Give the values of max_size to try, such as range(1, 16)."
        )

    def assess(settings: Any, stop: Stop) -> dict[str, Any]:
        limited = replace(problem, settings=settings)
        members = limited.solve(design, stop)[0].members
        counts = {"variables": len(np.unique(members[members >= 0])), "models": len(members)}
        metrics = _validate(limited, folds, repeats, execution).metrics.to_dict()
        return {"max_size": settings.max_size, **counts, **metrics}

    table = pd.DataFrame(run_batches(assess, sized, execution, "Sizes")).set_index("max_size")
    measure = next(name for name in ("brier", "rmse", "concordance") if name in table)
    error = 1 - table[measure] if measure == "concordance" else table[measure]
    table["chosen"] = table.index == (error <= 1.02 * error.min()).idxmax()
    announce(*design.notes)
    return table
