"""From a table to a design: everything that is learned from the data before a method runs."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gnet._types import Array
from gnet.columns.layout import variable_blocks
from gnet.columns.protocol import DENSE_BYTES
from gnet.errors import (
    CollinearityWarning,
    InputError,
    InterpretationWarning,
    LeftOutWarning,
    counted,
    whole,
)
from gnet.families.classes import Classes
from gnet.inputs import scaling
from gnet.inputs.covariates import Adjustment, covariate_table, many_levels, with_codes_as_labels
from gnet.inputs.dependence import dependence_notes, find_copies
from gnet.inputs.design import Design
from gnet.inputs.filtering import constants, most_variable, usable_in_order
from gnet.inputs.gaps import Gaps, gap_notes
from gnet.inputs.joining import MIN_SAMPLES, join
from gnet.inputs.profile import Profile, profile
from gnet.inputs.response import as_classes
from gnet.inputs.samples import sound_samples, with_one_floor
from gnet.inputs.scaling import learn_columns
from gnet.inputs.sparse import streamed_bytes
from gnet.inputs.table import Table
from gnet.inputs.transforms import Transform, expression_genes, learn_transform, remaining_depth
from gnet.notes import Note, left_out
from gnet.running.batches import span
from gnet.running.resources import require_memory


@dataclass(frozen=True)
class Preparation:
    transform: str = "auto"
    top_variable: int | None = None
    seed: int = 0
    keep: Collection[Any] = ()  # whatever top_variable says
    only: Collection[Any] | None = None  # the other columns serve just to learn the transform
    gaps: Gaps = Gaps.DRAWN
    network: bool = True  # every pair is tested, so what the genes share must not link them
    literal: bool = False  # a published method's own settings, which know no adjustment
    strata: Any = None  # the covariate to condition on; by default, one with many levels
    responses: Array | None = None  # samples that differ in these are no repeats
    kinds: Array | None = None  # of sample, such as classes, each of which must stay


def working_bytes(table: Table, how: Preparation) -> float:
    """The memory that the design takes, with the copies made on the way and by the kernels."""
    variables, samples = table.values.shape
    if how.top_variable is not None:
        variables = min(variables, whole("top_variable", how.top_variable, 1) + len(how.keep))
    if table.is_sparse and variables * samples > scaling.STREAMED_ABOVE:
        return streamed_bytes(table)
    return float(DENSE_BYTES * variables * samples)


def design_of(data: Any, covariates: Any, how: Preparation, memory: Any = None) -> Design:
    joined = join(data, covariates=covariates)
    remedy = "Use fewer genes (top_variable=), or raise memory=."
    require_memory(working_bytes(joined.table, how), memory, "Preparing these data", remedy)
    return prepare(joined.table, covariate_table(joined.sheets.get("covariates")), how)


def _screened(table: Table, how: Preparation) -> tuple[Table, Profile, Array, Array, list[Note]]:
    """The sound samples' table and profile, its usable variables, and those samples' numbers."""
    stats, adjusting = profile(table), how.transform != "none" and not how.literal
    order, notes = usable_in_order(table, stats)
    genes = expression_genes(table, order) if adjusting else order[:0]
    rows, said = sound_samples(table, order, genes, how.responses, how.kinds)
    if len(rows) < MIN_SAMPLES and said:
        raise InputError(f"Too few samples: gnet needs at least {MIN_SAMPLES}. {' '.join(said)}")
    sound = table.take_samples(rows).noting(*said) if said else table
    if how.network and how.transform == "auto":
        sound = with_one_floor(sound, genes)
    if sound is not table:
        stats = profile(sound)
        order, notes = usable_in_order(sound, stats)
    return sound, stats, order, rows, notes


def _adjustment(
    covariates: Table, how: Preparation, blocks: Callable[[], Iterable[Array]]
) -> tuple[Adjustment, Table]:
    covariates = with_codes_as_labels(covariates, blocks)
    strata = many_levels(covariates) if how.strata is None else how.strata
    if how.strata is None and strata is not None and not how.network:
        text = f"The covariate '{strata}' has many levels, so they are taken as strata."
        covariates = covariates.noting(Note(text, InterpretationWarning))
    adjustment = Adjustment.learn(covariates, strata)
    if (
        adjustment.whitening.shape[1]
        < np.count_nonzero(adjustment.whitening.any(axis=1)) - len(adjustment.levels)
        or not adjustment.whitening.size
    ):
        text = "Some covariates are constant or repeat others, and add nothing."
        covariates = covariates.noting(Note(text, CollinearityWarning))
    return adjustment, covariates


def _with_terms(basis: Array, terms: Array) -> Array:
    """The basis, and then what the terms add to it."""
    terms = terms - terms.mean(axis=0)
    axes, strengths, _ = np.linalg.svd(terms - basis @ (basis.T @ terms) / len(basis), False)
    added = axes[:, strengths > 1e-6][:, : max(0, len(basis) - basis.shape[1] - 4)]
    return np.hstack([basis, added * np.sqrt(len(basis))])


def prepare(table: Table, covariates: Table | None, how: Preparation) -> Design:
    seed = whole("seed", how.seed, 0)
    if not len(table.names):
        raise InputError("X has no columns. Give a table of samples x genes.")
    table, stats, order, rows, notes = _screened(table, how)
    drawn = how.gaps.drawn(table, stats)
    notes += [] if how.gaps is Gaps.LEFT else gap_notes(table, stats, order, drawn)
    transform, said = learn_transform(table, stats, order, how.transform, how.network)
    notes += said
    depth, usable = transform.depths(table, fitted=True), order

    def transformed(variables: Array) -> Array:
        everyone = np.arange(len(rows))
        return transform.apply(table.dense(variables), table.names[variables], depth, everyone)

    adjustment, basis = None, np.empty((len(rows), 0))
    if covariates is not None:
        blocks = [usable[span(block)] for block in variable_blocks(len(usable), len(rows))]
        adjustment, covariates = _adjustment(
            covariates.take_samples(rows), how, lambda: map(transformed, blocks)
        )
        basis = adjustment.basis(covariates)
        notes += covariates.notes
    if how.network and how.transform == "auto" and not how.literal:
        terms, said = remaining_depth(table, stats, usable, transform, depth)
        basis = _with_terms(basis, terms) if said else basis
        notes += said
    if how.top_variable is not None:
        order = most_variable(table, stats, order, transform, depth, how.top_variable, how.keep)
        text = f"Kept the {len(order):,} most variable of {len(table.names):,} columns."
        notes.append(Note(text, LeftOutWarning))
    if how.only is not None:
        order = order[table.names[order].isin(list(how.only))]

    columns, encoding, spent = learn_columns(
        table, stats, order, drawn[order], transform, depth, basis, seed
    )
    if len(spent):
        reason = (
            "the covariates explain entirely" if basis.shape[1] else "the transform made constant"
        )
        notes.append(
            left_out(f"{counted(len(spent), 'column')} that {reason}", table.names[order[spent]])
        )
        order = np.delete(order, spent)
    if not len(order) and how.only is None:
        raise InputError(f"No column of X is left to analyse. {' '.join(notes)}")

    design = Design(
        columns=columns,
        encoding=encoding,
        transform=transform,
        adjustment=adjustment,
        covariates=covariates,
        depth=depth,
        discrete=_discrete(table, stats, order, transform),
        copies=(),
        samples=table.samples,
        rows=rows,
        all_names=table.names,
        places=order,
        constants=constants(table, stats),
        notes=(),
        seed=seed,
        naming=table.naming,
    )
    discrete = {v: replace(found, strata=design.strata) for v, found in design.discrete.items()}
    design = replace(
        design,
        discrete=discrete,
        copies=find_copies(design, stats.projection[order], stats.skew[order]),
    )
    return replace(design, notes=(*table.notes, *notes, *dependence_notes(design)))


def _discrete(
    table: Table, stats: Profile, order: Array, transform: Transform
) -> dict[int, Classes]:
    names = table.names[order]
    chosen = stats.two_valued[order] > 0
    if transform.kind != "none":
        chosen &= ~names.isin(transform.genes)
    if table.levels:
        chosen |= names.isin(list(table.levels))
    found = {}
    for variable in np.flatnonzero(chosen).tolist():
        name, place = names[variable], order[variable]
        values = table.dense(slice(place, place + 1))[0]
        levels = table.levels.get(name)
        if levels is None:
            if not stats.whole[place] and (values == stats.high[place]).sum() < 3:
                continue  # a gene seen in a cell or two
            kind = int if stats.whole[place] else float
            levels = (kind(stats.low[place]), kind(stats.high[place]))
            values = (values - levels[0]) / (levels[1] - levels[0])
        codes = np.nan_to_num(values, nan=-1).astype(np.int8)
        found[variable] = as_classes(name, codes, levels)
    return found
