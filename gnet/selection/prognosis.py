"""Survival curves and risk groups."""

from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import InputError, LimitWarning, whole
from gnet.families.survival import Cox
from gnet.notes import Note, announce
from gnet.selection.averaging import Average
from gnet.selection.blend import Blend
from gnet.selection.cohort import Cohort

RISK_NAMES = {2: ("low", "high"), 3: ("low", "intermediate", "high")}


def survival_curves(average: Average, blend: Blend, cohort: Cohort, times: Any) -> pd.DataFrame:
    """A stratum that the fit has not seen gets the baseline hazard of all strata together."""
    outcome = average.outcome
    if not isinstance(outcome, Cox):
        raise InputError(f"The fit is of {outcome.description}. Fit a time and an event first.")
    labels = np.unique(outcome.values[outcome.event > 0]) if times is None else np.ravel(times)
    times = pd.to_numeric(labels, errors="coerce").astype(float)
    if not (times >= 0).all():
        raise InputError("times must be numbers of at least 0, in the units of the fitted times.")
    # The fitted samples' own predictions are too sure, and would distort the baseline.
    pooled = blend.without_strata(blend.held_out, average.design)[:, 0]
    strata = cohort.strata()
    hazard = np.tile(outcome.cumulative_hazard(pooled, times), (len(strata), 1))
    for stratum in np.unique(strata[strata >= 0]):
        rows = np.flatnonzero(outcome.strata == stratum)
        own = outcome.take(rows).cumulative_hazard(blend.held_out[rows, 0], times)
        hazard[strata == stratum] = own
    if np.isnan(hazard).any():
        text = (
            f"Survival after the last follow-up ({outcome.values.max():g}, or the stratum's) is "
            "not known, and is left empty. Are the times in the fitted units?"
        )
        announce(Note(text, LimitWarning))
    chances = np.exp(-hazard * np.exp(blend.linear(cohort)[0]))
    return pd.DataFrame(chances, cohort.table.samples, pd.Index(labels, name="time"))


def risk_groups(risk: Array, reference: Array, groups: Any, samples: pd.Index) -> pd.Series:
    """Cut at the quantiles of the reference. Both are samples x classes."""
    if reference.shape[1] > 1:
        raise InputError("Three or more classes have no one risk. Name a class with positive=.")
    count = whole("groups", groups, 2, 10)
    cuts = np.quantile(reference, np.arange(1, count) / count)
    names = pd.Index(RISK_NAMES.get(count, range(1, count + 1)))
    found = pd.Categorical.from_codes(cuts.searchsorted(risk[:, 0]), names, ordered=True)
    return pd.Series(found, samples, name="risk")
