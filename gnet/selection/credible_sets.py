"""Sets of correlated genes of which at least one is in the model."""

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.inputs.dependence import EXACT
from gnet.inputs.design import Design

COVERAGE = 0.95
PURITY = 0.5  # the least absolute correlation within a set, as in susieR
DOUBT = 8.0  # twice the relative error of a small probability, times the root of the sweeps
SLIGHT = 0.05  # of the leading gene's inclusion; which lesser genes join would be left to chance
MOST_CONSIDERED, MOST_LEADS = 1000, 150


def leading(inclusion: Array, least: float) -> Array:
    above = np.flatnonzero(inclusion >= least)
    return above[np.argsort(-inclusion[above], kind="stable")]


def _coverage(chosen: list[int], inclusion: Array, states: Array) -> float:
    """The summed inclusion, less what it counts twice when members are in the model together."""
    together = np.isin(states, chosen).sum(axis=1)
    return float(inclusion[chosen].sum() - np.maximum(together - 1, 0).mean())


def credible_sets(design: Design, inclusion: Array, states: Array) -> pd.DataFrame:
    """Grow a set from each leading gene, by the most probable genes that keep it pure."""
    # A set is chosen for its estimated coverage, so what it misses must be small beyond doubt.
    needed = 1 - (1 - COVERAGE) / (1 + DOUBT / np.sqrt(len(states)))
    ranked = leading(inclusion, 5e-4)[:MOST_CONSIDERED]
    columns = design.columns.rows(ranked) / np.sqrt(design.effective_samples - 1)
    leads = np.abs(columns[: min(MOST_LEADS, (inclusion > 0.005).sum())] @ columns.T)
    names = design.names.to_numpy()[ranked]
    free = np.ones(len(ranked), bool)
    rows = []
    for lead in np.flatnonzero((leads >= PURITY) @ inclusion[ranked] >= needed).tolist():
        if not free[lead]:
            continue
        places, purity = [lead], 1.0
        nearest = leads[lead] * free
        nearest[: lead + 1] = 0
        nearest[inclusion[ranked] < SLIGHT * inclusion[ranked[lead]]] = 0
        coverage = inclusion[ranked[lead]]
        while coverage < needed <= coverage + inclusion[ranked[nearest >= PURITY]].sum():
            place = int(np.argmax(nearest >= PURITY))
            purity = min(purity, nearest[place])
            nearest = np.minimum(nearest, np.abs(columns @ columns[place]))
            nearest[place] = 0
            wider = _coverage(ranked[[*places, place]].tolist(), inclusion, states)
            if wider - coverage > inclusion[ranked[place]] / 4:  # else it is a signal of its own
                places, coverage = [*places, place], wider
        if coverage >= needed:
            # Nothing tells exact copies apart, so a set that has one has all.
            if design.copies:
                copies = np.abs(columns[places] @ columns.T).max(axis=0) > 1 - EXACT
                places = list(dict.fromkeys([*places, *np.flatnonzero(copies & free).tolist()]))
            free[places] = False
            rows.append((tuple(names[places].tolist()), min(coverage, 1.0), purity))
    numbers = np.array([row[1:] for row in rows]).reshape(-1, 2).T
    genes = np.fromiter((row[0] for row in rows), object)
    found = {"predictors": genes, "coverage": numbers[0], "purity": numbers[1]}
    return pd.DataFrame(found, copy=False)
