"""Data makers, and plain versions of the formulas that share no code with gnet."""

import itertools
import os
import subprocess
import sys
from math import comb, lgamma, log

import numpy as np
import pandas as pd
from scipy import optimize, special


def frame(values):
    rows, columns = values.shape
    return pd.DataFrame(values, [f"s{i}" for i in range(rows)], [f"g{j}" for j in range(columns)])


def noise(rng, samples, genes):
    return frame(rng.normal(size=(samples, genes)))


def correlated(rng, samples, genes, r=0.6):
    values = rng.normal(size=(samples, genes))
    for j in range(1, genes):
        values[:, j] = r * values[:, j - 1] + np.sqrt(1 - r * r) * values[:, j]
    return frame(values)


def coin(rng, eta):
    return (rng.random(len(eta)) < special.expit(eta)).astype(int)


def gaussian_network(rng, samples, genes):
    """One or two arcs a gene. Returns the data, the arcs and the conditional-dependence graph."""
    values, arcs, moral = rng.normal(size=(samples, genes)), set(), set()
    for j in range(1, genes):
        parents = rng.choice(j, min(j, rng.integers(1, 3)), replace=False)
        for i in parents:
            values[:, j] += rng.uniform(0.4, 0.9) * rng.choice([-1, 1]) * values[:, i]
            arcs.add(frozenset((f"g{i}", f"g{j}")))
        moral.add(frozenset(f"g{i}" for i in parents))
    return frame(values), arcs, arcs | moral


def pairs(network):
    return set(map(frozenset, zip(network.edges.source, network.edges.target, strict=True)))


def standard(values):
    values = np.asarray(values, float)
    return (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)


def linear_score(X, y, n=None):
    """X and y are standardised."""
    n, k = n or len(y), X.shape[1]
    precision = np.eye(k) + X.T @ X
    rest = 1 + y @ y - y @ X @ np.linalg.solve(precision, X.T @ y)
    shape = (n + k + 2) / 2
    return (
        lgamma(shape)
        - lgamma((k + 2) / 2)
        - np.linalg.slogdet(precision)[1] / 2
        - shape * log(rest)
    )


def default_linear_score(X, y):
    """With the prior 1 / variance, from the covariance of y given the variance."""
    n = len(y)
    covariance = np.eye(n) + X @ X.T
    rest = y @ np.linalg.solve(covariance, y)
    return lgamma((n - 1) / 2) - np.linalg.slogdet(covariance)[1] / 2 - (n - 1) / 2 * log(rest)


def logistic_score(X, y):
    Z = np.column_stack([np.ones(len(y)), X])

    def curvature(beta):
        mu = special.expit(Z @ beta)
        return np.eye(Z.shape[1]) + Z.T * (mu * (1 - mu)) @ Z

    mode = optimize.root(
        lambda beta: beta - Z.T @ (y - special.expit(Z @ beta)), np.zeros(Z.shape[1]), jac=curvature
    ).x
    eta = Z @ mode
    loglik = y @ eta - np.logaddexp(0, eta).sum()
    return loglik - mode @ mode / 2 - np.linalg.slogdet(curvature(mode))[1] / 2


def enumerate_models(X, y, max_size, prior="sparse", weights=None):
    """The exact posterior of every model, best first, and each gene's inclusion."""
    values, p = standard(X), X.shape[1]
    binary = len(set(y)) == 2
    linear = default_linear_score if prior == "sparse" else linear_score
    score, y = (logistic_score, np.asarray(y)) if binary else (linear, standard(y))
    weights = np.ones(p) if weights is None else np.asarray(weights)
    logs = {}
    for k in range(max_size + 1):
        models = [list(model) for model in itertools.combinations(range(p), k)]
        products = np.array([weights[model].prod() for model in models])
        assert len(models) == comb(p, k)
        priors = np.log(
            products / (products.sum() * (2**k if k else 1 / 4) if prior == "sparse" else 1)
        )
        for model, log_prior in zip(models, priors, strict=True):
            logs[frozenset(X.columns[model])] = score(values[:, model], y) + log_prior
    posterior = pd.Series(special.softmax(list(logs.values())), list(logs))
    inclusion = {gene: posterior[[gene in model for model in logs]].sum() for gene in X}
    return posterior.sort_values(ascending=False), pd.Series(inclusion)


def python(code, *arguments, **environment):
    """Start code in a new interpreter."""
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def output_of(code, *arguments, **environment):
    process = python(code, *arguments, **environment)
    out, errors = process.communicate()
    assert process.returncode == 0, errors
    return out


class Fatal:
    """Kills the first worker that receives it."""

    def __init__(self, marker, parent):
        self.marker, self.parent = marker, parent

    def __setstate__(self, state):
        vars(self).update(state)
        if os.getpid() != self.parent and not self.marker.exists():
            self.marker.touch()
            os._exit(1)

    def __call__(self, batch, stop):
        return batch * 2
