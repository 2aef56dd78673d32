"""How well out-of-fold predictions match the outcome."""

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.inputs.outcome import Outcome


def auc(truth: Array, score: Array) -> float:
    """The chance that a positive outscores a negative; ties count half. NaN for one class."""
    positives, negatives = int(truth.sum()), int((~truth).sum())
    if not positives or not negatives:
        return np.nan
    ranks = pd.Series(score).rank().to_numpy()
    return float((ranks[truth].sum() - positives * (positives + 1) / 2) / (positives * negatives))


def concordance(time: Array, event: Array, risk: Array) -> float:
    """Harrell's C."""
    agreeing = comparable = 0.0
    for i in np.flatnonzero(event):
        later = risk[(time > time[i]) | ((time == time[i]) & (event == 0))]
        agreeing += (later < risk[i]).sum() + (later == risk[i]).sum() / 2
        comparable += len(later)
    return agreeing / comparable if comparable else np.nan


def mean_defined(values: list[float]) -> float:
    defined = [value for value in values if not np.isnan(value)]
    return float(np.mean(defined)) if defined else np.nan


def discrimination(outcome: Outcome, predicted: Array) -> float:
    """The AUC, averaged over the classes if there are several, or Harrell's C."""
    if outcome.event is not None:
        return concordance(outcome.values, outcome.event, predicted[:, 0])
    classes = [1] if outcome.family == "logistic" else range(len(outcome.levels))
    pairs = zip(classes, predicted.T, strict=True)
    return mean_defined([auc(outcome.values == level, score) for level, score in pairs])


def pooled_metrics(outcome: Outcome, predicted: Array) -> dict[str, float]:
    """The measures that can be taken over all folds together. `predicted` has a column a class."""
    y = outcome.values
    if outcome.family == "cox":
        return {}
    if outcome.family == "linear":
        error = float(np.mean((y - predicted[:, 0]) ** 2))
        return {"r2": 1 - error / y.var(), "rmse": error**0.5}
    if outcome.family == "logistic":
        right = (predicted[:, 0] > 0.5) == y
        return {
            "accuracy": right.mean(),
            "sensitivity": right[y == 1].mean(),
            "specificity": right[y == 0].mean(),
            "brier": np.mean((predicted[:, 0] - y) ** 2),
        }
    called, levels = predicted.argmax(axis=1), np.unique(y)
    return {
        "accuracy": (called == y).mean(),
        "sensitivity": np.mean([(called[y == level] == level).mean() for level in levels]),
        "specificity": np.mean([(called[y != level] != level).mean() for level in levels]),
        "brier": ((predicted - np.eye(predicted.shape[1])[y]) ** 2).sum(axis=1).mean(),
    }
