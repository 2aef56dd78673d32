"""How well out-of-fold predictions match the outcome."""

import numpy as np
import pandas as pd

from gnet._types import Array


def auc(truth: Array, score: Array) -> float:
    """The chance that a positive outscores a negative; ties count half. NaN for one class."""
    positives, negatives = int(truth.sum()), int((~truth).sum())
    if not positives or not negatives:
        return np.nan
    ranks = pd.Series(score).rank().to_numpy()
    return float((ranks[truth].sum() - positives * (positives + 1) / 2) / (positives * negatives))


def concordance(time: Array, event: Array, risk: Array, strata: Array | None) -> float:
    """Harrell's C, over the pairs within a stratum."""
    strata = np.zeros(len(time)) if strata is None else strata
    agreeing = comparable = 0.0
    for i in np.flatnonzero(event):
        later = risk[
            ((time > time[i]) | ((time == time[i]) & (event == 0))) & (strata == strata[i])
        ]
        agreeing += (later < risk[i]).sum() + (later == risk[i]).sum() / 2
        comparable += len(later)
    return agreeing / comparable if comparable else np.nan


def mean_defined(values: list[float]) -> float:
    defined = [value for value in values if not np.isnan(value)]
    return float(np.mean(defined)) if defined else np.nan
