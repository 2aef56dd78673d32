"""The network peers, and the plain NumPy versions that gnet is measured against."""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import seconds


def _ranking(weights: pd.DataFrame) -> pd.DataFrame:
    """From regulators x targets."""
    table = weights.stack().rename_axis(["source", "target"]).reset_index(name="score")
    return table[table.source != table.target]


def _columns(X: pd.DataFrame, names: Any) -> pd.DataFrame:
    return X if names is None else X[names]


def correlation(X: pd.DataFrame, regulators: Any = None, targets: Any = None) -> pd.DataFrame:
    X = ((X - X.mean()) / X.std()).fillna(0)
    return _ranking(
        (_columns(X, regulators).T @ _columns(X, targets) / (len(X) - 1)).abs().round(12)
    )


def genie3(X: pd.DataFrame, regulators: Any = None, targets: Any = None) -> pd.DataFrame:
    """Random forests with sqrt features: 1,000 trees, fewer past 100 samples, 100 on real sets."""
    from sklearn.ensemble import RandomForestRegressor

    X, weights = (X / X.std()).fillna(0), {}
    trees = 100 if targets is not None else int(np.clip(100_000 / len(X), 50, 1000))
    for target, values in _columns(X, targets).items():
        others = _columns(X, regulators).drop(columns=target, errors="ignore")
        forest = RandomForestRegressor(trees, max_features="sqrt", random_state=0)
        weights[target] = pd.Series(forest.fit(others, values).feature_importances_, others.columns)
    return _ranking(pd.DataFrame(weights).fillna(0))


def dyngenie3(X: pd.DataFrame, sheet: pd.DataFrame) -> pd.DataFrame:
    """Forests of 150 trees, for each gene's rate of change plus its decay, on the last values."""
    from sklearn.ensemble import RandomForestRegressor

    sheet = sheet.sort_values(["series", "time"])
    values, time = X.loc[sheet.index].to_numpy(), sheet["time"].to_numpy()
    starts, weights = np.flatnonzero(np.diff(pd.factorize(sheet["series"])[0]) == 0), {}
    for target, own in zip(X, values.T, strict=True):
        apart = abs(time[own.argmax()] - time[own.argmin()]) or np.ptp(time)
        decay = np.log(own.max() / max(own.min(), 1e-6)) / apart
        rate = np.diff(own)[starts] / np.diff(time)[starts] + decay * own[starts]
        forest = RandomForestRegressor(150, max_features="sqrt", random_state=0)
        found = pd.Series(forest.fit(values[starts], rate).feature_importances_, X.columns)
        weights[target] = found / found.drop(target).sum()
    return _ranking(pd.DataFrame(weights))


def grnboost2(X: pd.DataFrame, regulators: Any = None, targets: Any = None) -> pd.DataFrame:
    """arboreto's own routine for one target; its Dask entry point no longer runs."""
    from arboreto.core import SGBM_KWARGS, infer_partial_network

    sources = _columns(X, regulators)
    values, names = sources.to_numpy(float), list(sources)
    parts = [
        infer_partial_network(
            "GBM", SGBM_KWARGS, values, names, gene, X[gene].to_numpy(float), seed=0
        )
        for gene in _columns(X, targets)
    ]
    return pd.concat(parts).set_axis(["source", "target", "score"], axis=1)


def grnboost2_seconds(X: pd.DataFrame, sampled: int) -> float:
    """For all targets, from evenly spaced ones."""
    targets = X.columns[:: X.shape[1] // sampled]
    return seconds(lambda: grnboost2(X, None, targets)) / len(targets) * X.shape[1]


def numpy_kendall(values: Any) -> Any:
    first, second = np.triu_indices(len(values), 1)
    signs = np.sign(values[first] - values[second]).astype(np.float32)
    return signs.T @ signs / len(first)


def numpy_liquid(values: Any, group: Any, permutations: int) -> Any:
    rng = np.random.default_rng(0)
    labels = [group, *(rng.permutation(group) for _ in range(permutations))]
    scores = np.array(
        [np.abs(numpy_kendall(values[y]) - numpy_kendall(values[~y])) for y in labels]
    )
    return ((scores[1:] >= scores[0]).sum(axis=0) + 1) / (permutations + 1)


def numpy_gibbs(learned: Any, X: pd.DataFrame, sweeps: int) -> Any:
    """Returns a function that runs the sweeps; the posteriors are worked out beforehand."""
    values, rng, conditionals = ((X - X.mean()) / X.std()).to_numpy(), np.random.default_rng(0), []
    for j, gene in enumerate(X):
        models, posteriors = learned.models(gene), []
        for predictors in models["predictors"]:
            columns = X.columns.get_indexer(list(predictors))
            own = values[:, columns]
            covariance = np.linalg.inv(np.eye(len(columns)) + own.T @ own)
            mean = covariance @ own.T @ values[:, j]
            scale = (len(X) - mean @ own.T @ values[:, j]) / 2
            posteriors.append((columns, mean, np.linalg.cholesky(covariance), scale))
        conditionals.append((models["weight"].cumsum().to_numpy()[:-1], posteriors))

    def run() -> None:
        state = values[0].copy()
        for _ in range(sweeps):
            for j, (cumulative, posteriors) in enumerate(conditionals):
                columns, mean, root, scale = posteriors[cumulative.searchsorted(rng.random())]
                sigma = np.sqrt(scale / rng.gamma((len(X) + len(columns) + 2) / 2))
                beta = mean + sigma * root @ rng.standard_normal(len(columns))
                state[j] = rng.normal(state[columns] @ beta, sigma)

    return run
