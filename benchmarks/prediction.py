"""Prediction on real outcomes, out of fold, beside glmnet on the same folds."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm

import gnet
from benchmarks.common import Row, in_r, outcomes, reference

GLMNET = """suppressMessages(library(glmnet)); set.seed(1)
for (k in 0:4) {{
  train <- fold != k; own <- if ('{family}' == 'gaussian') y[train] else factor(y[train])
  show <- function(fit, s) cat(t(matrix(
    predict(fit, X[!train, ], s = s, type = 'response'), sum(!train))), '\\n')
  for (alpha in c(1, 0.2)) show(suppressWarnings(
    cv.glmnet(X[train, ], own, family = '{family}', alpha = alpha, nfolds = 5, nlambda = 50)
  ), 'lambda.min')
  path <- suppressWarnings(glmnet(X[train, ], own, family = '{family}', dfmax = 30,
    type.multinomial = 'grouped'))
  show(path, path$lambda[max(which(path$df <= 10))])
}}"""
OURS = ("gnet", "Sparse part", "Signature of 10")
PEERS = ("Lasso", "Elastic net", "Lasso at 10")


def _indicators(y: pd.Series) -> Any:
    if y.dtype.kind == "f":
        return y.to_numpy()[:, None]
    table = pd.get_dummies(y).to_numpy(float)
    return table[:, 1:] if table.shape[1] == 2 else table


def _held_out(X: Any, y: Any, folds: Any) -> dict[str, Any]:
    Y = _indicators(y)
    family = "gaussian" if y.dtype.kind == "f" else "multinomial" if Y.shape[1] > 1 else "binomial"
    codes = y if y.dtype.kind == "f" else pd.factorize(y, sort=True)[0]
    theirs = iter(in_r(GLMNET.format(family=family), X=X, y=codes, fold=folds))
    found = {name: np.empty_like(Y) for name in OURS + PEERS}
    for test in (folds == k for k in range(5)):
        fit = gnet.bmss(X[~test], y[~test], threads=1)
        ours = fit.predict(X[test]), fit.predict(X[test], using="sparse")
        for name, values in zip(OURS, (*ours, fit.signature(10).predict(X[test])), strict=True):
            found[name][test] = values.to_numpy().reshape(Y[test].shape)
        for name in PEERS:
            found[name][test] = np.fromiter(theirs, float, Y[test].size).reshape(Y[test].shape)
    return found


def _slope(truth: Any, chance: Any) -> float:
    odds = sm.add_constant(sm.families.links.Logit()(chance.clip(1e-9, 1 - 1e-9)))
    return float(sm.GLM(truth, odds, family=sm.families.Binomial()).fit().params[1])


def skill() -> Iterator[Row]:
    """The share of the squared error that is removed."""
    rows, truth, chances = [], [], []
    for name, (X, y, folds) in outcomes().items():
        found, Y = _held_out(X, y, folds), _indicators(y)
        rows.append({k: 1 - ((Y - v) ** 2).mean() / Y.var(axis=0).mean() for k, v in found.items()})
        yield {"Data": f"`{name}`"} | rows[-1]
        if y.dtype.kind != "f":
            truth.append(Y.ravel())
            chances.append(pd.DataFrame({k: v.ravel() for k, v in found.items()}))
    yield {"Data": "Mean"} | pd.DataFrame(rows).mean().to_dict()
    slopes = pd.concat(chances).apply(lambda own: _slope(np.concatenate(truth), own.to_numpy()))
    yield {"Data": "Calibration slope"} | slopes.to_dict()


def survival() -> Iterator[Row]:
    """`nki70` with its clinical variables, over ten splits into five folds."""
    data = gnet.read_matrix(reference("breast_cohorts/nki70.tsv"), "columns")
    clinical = ["Diam", "N", "ER", "Grade", "Age"]
    for dense in (True, False):
        slopes, added = [], []
        for seed in range(10):
            found = gnet.cross_validate(
                data, ["time", "event"], covariates=clinical, dense=dense, seed=seed
            )
            model = sm.PHReg(data.time, found.predictions, data.event, strata=found.folds[0])
            slopes.append(np.ravel(model.fit().params)[0])
            added.append(found.added_value.loc["concordance"])
        row = {
            "Dense part": dense,
            "Slope": np.mean(slopes),
            "Least": min(slopes),
            "Most": max(slopes),
        }
        yield row | pd.DataFrame(added).mean().iloc[:2].to_dict()


def coverage() -> Iterator[Row]:
    """Of 95% intervals for new observations: 20 runs of 1,000 genes."""
    for samples, true in ((50, 3), (100, 3), (100, 300), (300, 3)):
        row: Row = {"Samples": samples, "True genes": true}
        for r2 in (0.1, 0.5, 0.9, 0.99, 0.9999):
            covered = []
            for rng in map(np.random.default_rng, range(20)):
                X = rng.normal(size=(samples + 300, 1000))
                X[:, :true] += (true > 3) * rng.normal(size=(len(X), 1))
                signal = X[:, :true].sum(axis=1)
                y = signal / signal.std() * r2**0.5 + (1 - r2) ** 0.5 * rng.normal(size=len(X))
                found = gnet.bmss(X[:samples], y[:samples]).predict(X[samples:], 0.95, noise=True)
                covered.append((found.lower <= y[samples:]) & (y[samples:] <= found.upper))
            row[f"R² {r2}"] = float(np.mean(covered))
        yield row


def platforms() -> Iterator[Row]:
    """ER status, fitted on one platform and scored on the other."""
    cohorts = {
        name: (
            gnet.read_matrix(reference(f"breast_cohorts/{name}.tsv.gz"), "columns"),
            gnet.read_samples(reference(f"breast_cohorts/{name}_samples.tsv"))["er"],
        )
        for name in ("affymetrix", "agilent")
    }
    for (name, (X, y)), new in zip(cohorts.items(), reversed(cohorts.values()), strict=True):
        shared = gnet.bmss(X[X.columns.intersection(new[0].columns)], y)
        fits = {
            "All genes": gnet.bmss(X, y),
            "Shared genes": shared,
            "Signature of 10": shared.signature(10),
        }
        yield {"Fitted on": name} | {
            k: v.score(*new, rescale=True)["accuracy"] for k, v in fits.items()
        }


PARTS = [skill, survival, coverage, platforms]
