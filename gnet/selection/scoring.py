"""Metrics of predictions, with intervals from the Bayesian bootstrap."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gnet._types import Array
from gnet.errors import fraction
from gnet.families.outcome import Folds, Outcome
from gnet.inputs.containers import sheet_of
from gnet.inputs.joining import join
from gnet.inputs.response import coded_like
from gnet.notes import announce

MOST_WEIGHTS = 4_000_000  # many samples get fewer resamples


def resampling_weights(groups: Array, seed: int) -> Array:
    """Resamples x samples. The first counts every sample once; a group's samples go together."""
    count = int(np.clip(MOST_WEIGHTS // len(groups), 200, 1000))
    drawn = np.random.default_rng(seed).exponential(size=(count, groups.max() + 1))
    return np.vstack([np.ones(len(groups)), drawn[:, groups]])


def metrics(outcome: Outcome, by_repeat: Array, folds: Folds, weights: Array) -> pd.DataFrame:
    """Resamples x metrics. `by_repeat` is repeats x samples x classes."""
    pooled = [outcome.pooled_metrics(values, weights) for values in by_repeat]
    means = {name: np.mean([own[name] for own in pooled], axis=0) for name in pooled[0]}
    return pd.DataFrame(means | outcome.ranking_metrics(folds, by_repeat[0], weights))


def with_intervals(resampled: pd.DataFrame, level: float, trials: dict[str, int]) -> pd.DataFrame:
    """A row a metric: value, lower and upper."""
    tail = (1 - level) / 2
    lower, upper = np.quantile(resampled.to_numpy()[1:], [tail, 1 - tail], axis=0)
    # Resampling cannot doubt a perfect score. No share is surer than that is (Clopper-Pearson).
    perfect = [
        tail ** (1 / max(trials[name], 1)) if name in trials else np.inf for name in resampled
    ]
    bounds = {"value": resampled.iloc[0], "lower": np.minimum(lower, perfect), "upper": upper}
    return pd.DataFrame(bounds).rename_axis("metric")


def _columns_named(value: Any, X: Any) -> Any:
    sheet = X if isinstance(X, pd.DataFrame) else sheet_of(X)
    names = [value] if isinstance(value, str) else value
    named = isinstance(names, list) and all(isinstance(n, str) and n in sheet for n in names)
    return sheet[names] if named else value


def score(
    fitted: Outcome, positive: Any, predicted: Any, X: Any, y: Any, strata: Any, interval: Any
) -> Any:
    """The metrics of predictions for X, against y."""
    given = {"response": _columns_named(y, X), "strata": _columns_named(strata, X)}
    table = pd.DataFrame(predicted)
    joined = join(table.set_axis(range(table.shape[1]), axis=1), least=2, **given)
    announce(*joined.table.notes)
    outcome, values = (
        coded_like(fitted, joined.sheets["response"], positive),
        joined.table.dense().T,
    )
    groups = np.arange(len(values))
    if "strata" in joined.sheets:
        outcome = replace(outcome, strata=pd.factorize(joined.sheets["strata"].iloc[:, 0])[0])
    weights = np.ones((1, len(values))) if interval is None else resampling_weights(groups, 0)
    found = metrics(outcome, values[None], [(groups, values)], weights)
    if interval is None:
        return found.iloc[0].rename(None)
    return with_intervals(found, fraction("interval", interval), outcome.trials())
