"""From a table to a design: everything that is learned from the data before a method runs."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gnet._types import Array
from gnet.columns.protocol import DENSE_BYTES
from gnet.errors import (
    CollinearityWarning,
    InputError,
    LeftOutWarning,
    ReliabilityWarning,
    counted,
    listing,
    whole,
)
from gnet.families.classes import Classes
from gnet.inputs import scaling
from gnet.inputs.covariates import Adjustment, covariate_table, noting_codes, with_codes_as_labels
from gnet.inputs.dependence import dependence_notes, find_copies
from gnet.inputs.design import Design
from gnet.inputs.filtering import constants, most_variable, usable_in_order
from gnet.inputs.gaps import Gaps, gap_notes
from gnet.inputs.joining import join
from gnet.inputs.profile import Profile, profile
from gnet.inputs.response import as_classes
from gnet.inputs.scaling import learn_columns
from gnet.inputs.sparse import streamed_bytes
from gnet.inputs.table import Table
from gnet.inputs.transforms import Transform, learn_transform
from gnet.notes import Note, left_out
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


def prepare(table: Table, covariates: Table | None, how: Preparation) -> Design:
    seed, samples = whole("seed", how.seed, 0), len(table.samples)
    if not len(table.names):
        raise InputError("X has no columns. Give a table of samples x genes.")
    stats = profile(table)
    order, notes = usable_in_order(table, stats)
    drawn = how.gaps.drawn(table, stats)
    notes += [] if how.gaps is Gaps.LEFT else gap_notes(table, stats, order, drawn)
    transform, said = learn_transform(table, stats, order, how.transform)
    notes += said
    depth = transform.depths(table)
    if transform.kind != "none" and len(empty := table.samples[depth < 1e-3 * np.median(depth)]):
        text = f"Samples with next to no counts add only noise; leave out {listing(empty)}."
        notes.append(Note(text, ReliabilityWarning))
    if how.top_variable is not None:
        order = most_variable(table, stats, order, transform, depth, how.top_variable, how.keep)
        text = f"Kept the {len(order):,} most variable of {len(table.names):,} columns."
        notes.append(Note(text, LeftOutWarning))
    if how.only is not None:
        order = order[table.names[order].isin(list(how.only))]
    if covariates is not None:
        covariates = with_codes_as_labels(covariates) if how.network else noting_codes(covariates)
        notes += covariates.notes
    adjustment = None if covariates is None else Adjustment.learn(covariates)
    basis = np.empty((samples, 0))
    if adjustment is not None and covariates is not None:
        basis = adjustment.basis(covariates)
        if basis.shape[1] < len(adjustment.centre) - len(adjustment.levels):
            text = "Some covariates are constant or repeat others, and add nothing."
            notes.append(Note(text, CollinearityWarning))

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
        all_names=table.names,
        places=order,
        constants=constants(table, stats),
        notes=(),
        seed=seed,
    )
    design = replace(design, copies=find_copies(design, stats.projection[order], stats.skew[order]))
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
