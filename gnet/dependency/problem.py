"""From a user's arguments to the data and roles that a network or a ranking works on."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.declaration.methods import BY_SAMPLE, group
from gnet.dependency.course import Course, read_times
from gnet.dependency.guides import read_guides
from gnet.dependency.knockouts import by_sample, knocked_out, samples_by_gene
from gnet.dependency.ranking.features import shallow_counts
from gnet.dependency.roles import KnownEdges, Roles
from gnet.dependency.screen import screen_effects
from gnet.errors import InputError, InterpretationWarning, LimitWarning
from gnet.inputs.covariates import covariate_table
from gnet.inputs.depth import DRAW_SEED
from gnet.inputs.design import Design
from gnet.inputs.joining import join
from gnet.inputs.names import checked_weights, match_genes
from gnet.inputs.prepare import Preparation, prepare, working_bytes
from gnet.inputs.table import Table
from gnet.network.network import Network
from gnet.network.reading import as_network
from gnet.notes import Note, Notes
from gnet.readers.edges import is_weighted, unused_numbers
from gnet.readers.gene_lists import read_genes
from gnet.regression.engine import SMALLER
from gnet.running.batches import Execution
from gnet.running.resources import require_memory

LISTED_EDGE_WEIGHT = 10.0  # of prior edges that come without weights
SCREEN_CELLS, SCREEN_VALUES = 5000, 2**24  # whichever allows more


@dataclass(frozen=True)
class Problem:
    design: Design
    roles: Roles
    counts: Table | None  # if they are shallow, because the ranking transforms them anew
    notes: Notes  # beyond the design's

    @classmethod
    def of(cls, given: Mapping[str, Any], literal: bool) -> "Problem":
        """`given` holds the public function's arguments."""
        data, knockouts = by_sample(given["knockouts"], given["X"])
        joined = join(data, **{role: given[role] for role in BY_SAMPLE if role in given})
        table, lists = joined.table, {}
        for role in ("regulators", "targets"):
            table, lists[role] = named_genes(given[role], table, role)
        known = None if given["known_edges"] is None else as_network(given["known_edges"])
        named = [name for found in lists.values() if found is not None for name in found]
        how = Preparation(given["transform"], given["top_variable"], given["seed"], named)
        how, covariates = (
            replace(how, literal=literal),
            covariate_table(joined.sheets.get("covariates")),
        )
        times = read_times(joined.sheets) if joined.sheets.keys() & {"time", "series"} else None
        guides, every_cell = None, (table, covariates)
        if given["controls"] is not None:
            if knockouts is None:
                raise InputError("controls= needs knockouts= too. Give each cell's guides.")
            guides, knockouts = read_guides(knockouts, given["controls"], table), None
            table, covariates = _enough_cells(table.noting(*guides.notes), covariates)
        elif knockouts is not None:
            how = replace(how, kinds=knocked_out(knockouts, table.samples))
        if times is not None:
            if given["knockouts"] is not None:
                raise InputError("Give time= or knockouts=, and learn a network from each.")
            # Series may start from the same sample, and a moment may be unlike all others.
            how = replace(how, responses=times, kinds=pd.factorize(np.nan_to_num(times[:, 1]))[0])
        require_memory(working_bytes(table, how), given["memory"], "This network", SMALLER)
        design = prepare(table, covariates, how)
        regulators, targets = (
            _variables(design, lists.get(r), r) for r in ("regulators", "targets")
        )
        if len(np.union1d(regulators, targets)) < 2:
            raise InputError(f"A network needs at least two usable genes. {' '.join(design.notes)}")
        knocked, notes = samples_by_gene(knockouts, design)
        curated = None
        if known is not None:
            curated, said = _known_edges(known, design)
            measured = curated.regulators[curated.regulators < len(design.names)]
            regulators, notes = np.union1d(regulators, measured), notes + said
        favoured, said = _prior_edges(given["prior_edges"], design, regulators)
        weights = _prior_weights(given["prior_weights"], design, regulators)
        roles = Roles(regulators, targets, knocked, favoured, weights, curated)
        notes += said
        if times is not None:
            design.require_numbers("a time course")
            course, said = Course.of(times[design.rows], design.columns)
            roles, notes = replace(roles, course=course), notes + said
        if guides is not None:
            screen, said = screen_effects(
                *every_cell, guides, design, targets, group(Execution, given)
            )
            roles, notes = replace(roles, screen=screen), notes + said
        return cls(design, roles, shallow_counts(table.take_samples(design.rows), design), notes)


def named_genes(names: Any, table: Table, role: str) -> tuple[Table, pd.Index | None]:
    """From a list or a file. The table gains a note on those that it lacks."""
    if names is None:
        return table, None
    if isinstance(names, os.PathLike | str) and names not in table.names and os.path.isfile(names):
        names = read_genes(names, among=[*table.names, *table.naming.symbols.values()])
    found, notes = match_genes(names, table.names, table.samples, role, table.naming)
    return table.noting(*notes), found


def _enough_cells(table: Table, covariates: Table | None) -> tuple[Table, Table | None]:
    """A large screen's evidence is its perturbations. Its correlations need far fewer cells."""
    cells, most = len(table.samples), max(SCREEN_CELLS, SCREEN_VALUES // len(table.names))
    if cells <= most:
        return table, covariates
    rows = np.random.default_rng(DRAW_SEED).permutation(cells)[:most]
    for name in () if covariates is None else covariates.levels:  # every batch must be among them
        assert covariates is not None
        rows = np.append(rows, np.unique(covariates.column(name).cat.codes, return_index=True)[1])
    rows = np.unique(rows)
    text = (
        f"Perturbations were tested in all {cells:,} cells. The edges that rest on correlation "
        f"were learned from a random {len(rows):,}."
    )
    some = table.take_samples(rows).noting(Note(text, LimitWarning))
    return some, None if covariates is None else covariates.take_samples(rows)


def _variables(design: Design, names: pd.Index | None, role: str) -> Array:
    chosen = (
        np.arange(len(design.names)) if names is None else np.flatnonzero(design.names.isin(names))
    )
    if not len(chosen):
        raise InputError(f"All the {role} were left out. {' '.join(design.notes)}")
    return chosen


def _known_edges(network: Network, design: Design) -> tuple[KnownEdges, Notes]:
    edges = network._in_names_of(design)._arcs()
    edges = edges[(edges["weight"] != 0) & (edges["source"] != edges["target"])]
    where = design.all_names, design.samples, "targets of known_edges", design.naming
    notes = match_genes(edges["target"], *where)[1]
    edges = edges[edges["target"].isin(design.names)]
    if not len(edges):
        raise InputError(f"All the targets of known_edges were left out. {' '.join(design.notes)}")
    signs = edges.groupby(["source", "target"], sort=False)["sign"].sum()
    source, target = (signs.index.get_level_values(end) for end in (0, 1))
    unmeasured = sorted(source.unique().difference(design.names, sort=False), key=str)
    names = design.names.append(pd.Index(unmeasured)) if unmeasured else design.names
    regulators, place = np.unique(names.get_indexer(source), return_inverse=True)
    sign = np.sign(signs.to_numpy())
    return KnownEdges(names, regulators, place, names.get_indexer(target), sign), notes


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
    arcs = replace(network, edges=edges)._arcs()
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
