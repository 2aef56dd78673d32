"""How much of the evidence is dense: the two terms compete to predict held-out samples."""

from typing import NamedTuple

import numpy as np

from gnet._types import Array
from gnet.columns.protocol import Columns, DenseColumns
from gnet.dependency.hidden import spectrum
from gnet.dependency.ranking.sparse import RIDGE
from gnet.dependency.roles import Roles
from gnet.regression.engine import Job, Prior, Responses, regress
from gnet.regression.search import Findings
from gnet.regression.settings import SearchSettings, ranking_effort
from gnet.running.batches import Execution, run_batches
from pyx_core.stop import Stop

FOLDS = 5
MOST_SHARE = 0.9  # prediction does not reward the sparse term for telling direct from indirect
MOST_SAMPLES = 500
TARGETS_A_FOLD = 40
PENALTIES = 2.0 ** np.arange(-8, 8)  # times the number of genes


def _inclusion(job: Job, targets: Array, crosses: Array, found: list[Findings]) -> dict[str, Array]:
    return {"inclusion": np.array([findings.inclusion for findings in found])}


def sparse_errors(train: Array, test: Array, roles: Roles, targets: Array) -> tuple[Array, float]:
    """Of the model average, with each slope shrunk by its inclusion; and the mean model's size."""
    columns, samples = DenseColumns.of(train), train.shape[1]
    regulators, place = roles.regulators, roles.own_places(len(train))
    prior = Prior(np.arange(len(regulators)), place, ridge=RIDGE)
    effort = ranking_effort(samples, len(regulators), 0.25)
    job = Job(
        Responses(columns, targets), columns.take(regulators), prior, SearchSettings(), effort, 0
    )
    errors, found = test[targets], regress(job, _inclusion, Execution(), "")["inclusion"]
    for row, (target, inclusion) in enumerate(zip(targets, found, strict=True)):
        best = np.argsort(-inclusion)[: min(50, np.count_nonzero(inclusion > 1e-6))]
        used, penalty = train[regulators[best]], RIDGE + samples * (1 / inclusion[best] - 1)
        slopes = np.linalg.solve(used @ used.T + np.diag(penalty), used @ train[target])
        errors[row] -= slopes @ test[regulators[best]]
    return errors, float(found.sum(axis=1).mean())


def dense_errors(train: Array, test: Array, targets: Array) -> Array:
    """Of ridge regression on all the other genes: penalties x targets x samples."""
    squares, axes = spectrum(train, train.shape[1] - 1)
    squares = squares * (train.shape[1] - 1)
    kept = squares / (squares + len(train) * PENALTIES[:, None])
    own = axes.T[targets] * kept[:, None]
    leverage = (own * axes.T[targets]).sum(axis=2, keepdims=True)
    return np.asarray((test[targets] - own @ (axes @ test)) / (1 - leverage))


class Balance(NamedTuple):
    dense_share: float  # by how much the dense term's stacking weight surely exceeds the other's
    regulators: float  # in the mean sparse model


def balance(columns: Columns, roles: Roles, execution: Execution) -> Balance:
    values = columns.at_most(MOST_SAMPLES).matrix
    if values.shape[1] < 2 * FOLDS or len(values) < 3:
        return Balance(0.0, 0.0)
    step = -(-len(roles.targets) // TARGETS_A_FOLD)

    def errors(fold: int, stop: Stop) -> tuple[Array, Array, float]:
        targets = roles.targets[fold * step // FOLDS :: step]
        held = np.arange(values.shape[1]) % FOLDS == fold
        centred = values - values[:, ~held].mean(axis=1, keepdims=True)
        train, test = centred[:, ~held], centred[:, held]
        sparse, size = sparse_errors(train, test, roles, targets)
        return sparse, dense_errors(train, test, targets), size

    folds = run_batches(errors, range(FOLDS), execution.local(), "Balance")
    penalty = np.argmin(sum((dense**2).sum(axis=(1, 2)) for _, dense, _ in folds))
    gain = np.concatenate([(s**2 - d[penalty] ** 2).sum(axis=1) for s, d, _ in folds])
    apart = sum(((s - d[penalty]) ** 2).sum() for s, d, _ in folds)
    sure = gain.sum() - 2 * np.sqrt(len(gain)) * gain.std()  # less two standard errors
    share = MOST_SHARE * np.clip(sure / (apart + 1e-30), 0, 1)
    return Balance(float(share), float(np.mean([size for _, _, size in folds])))
