"""Nested prediction on the same three repeats of five folds, one thread each."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn import linear_model, metrics, model_selection
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import gnet
from benchmarks.common import Row, bcr_abl, riboflavin


def _lasso(X: Any, y: Any, new: Any) -> tuple[Any, int]:
    if y.dtype == bool:
        model = linear_model.LogisticRegressionCV(
            l1_ratios=[1], solver="liblinear", scoring="neg_log_loss", random_state=0
        )
        predicted = make_pipeline(StandardScaler(), model).fit(X, y).predict_proba(new)[:, 1]
    else:
        model = linear_model.LassoCV()
        predicted = make_pipeline(StandardScaler(), model).fit(X, y).predict(new)
    return predicted, np.count_nonzero(model.coef_)


def _bmss(X: Any, y: Any, new: Any) -> tuple[Any, float]:
    fit = gnet.bmss(X, y, threads=1)
    return fit.predict(new), fit.inclusion.sum()


def _real() -> dict[str, tuple[Any, Any]]:
    golub = gnet.datasets.golub()
    return {
        "Golub": (golub.X, golub.y == "AML"),
        "`riboflavin`": riboflavin(),
        "BCR/ABL": bcr_abl(),
    }


def lasso() -> Iterator[Row]:
    for name, (X, y) in _real().items():
        X, y = X.to_numpy(), y.to_numpy()
        row = {"Data": f"{name}, {'AUC' if y.dtype == bool else 'R²'}"}
        splitter = (
            model_selection.RepeatedStratifiedKFold
            if y.dtype == bool
            else model_selection.RepeatedKFold
        )
        folds = list(splitter(n_splits=5, n_repeats=3, random_state=0).split(X, y))
        for label, method in {"gnet": _bmss, "Lasso": _lasso}.items():
            start = time.perf_counter()
            predicted, genes = zip(
                *(method(X[train], y[train], X[test]) for train, test in folds), strict=True
            )
            took, observed = time.perf_counter() - start, [y[test] for _, test in folds]
            if y.dtype == bool:
                score = np.mean(list(map(metrics.roc_auc_score, observed, predicted)))
            else:
                score = metrics.r2_score(np.concatenate(observed), np.concatenate(predicted))
            row |= {
                label: f"{score:.3f}",
                f"{label}: genes": float(np.mean(genes)),
                f"{label}: s": took,
            }
        yield row


PARTS = [lasso]
