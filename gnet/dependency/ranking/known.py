"""Learns from curated regulons what a regulator's targets look like, and how far to trust them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from gnet._types import Array
from gnet.columns.layout import variable_blocks
from gnet.dependency.roles import KnownEdges
from gnet.inputs.depth import DRAW_SEED
from gnet.running.batches import span

SHARPNESS, PENALTY = 4.0, 0.15  # of the kernel ridge regression
OPPOSED = 0.4  # how alike two genes are if their correlation is -1
MOST_EXAMPLES = 4000  # genes that are learned from
MOST_PAIRS = 100_000  # of each kind, listed or not, in the logistic regression
INFORMATIVE = 4.0  # a z-score


class Trust(NamedTuple):
    """How well the table's own edges are predicted, with each gene held out in turn."""

    precision: float  # average precision
    by_size: float  # the same, from the regulons' sizes alone
    informative: bool

    def __str__(self) -> str:
        found = f"held-out AUPR {self.precision:.3f}; by regulon size alone, {self.by_size:.3f}"
        return found + ("" if self.informative else ". They carried no information")


def kernel(a: Array, b: Array) -> Array:
    alike = SHARPNESS * (a @ b.T)
    return np.asarray(np.exp(alike - SHARPNESS) + OPPOSED * np.exp(-alike - SHARPNESS))


def resemblance(rows: Array, examples: Array, listed: Array) -> Array:
    """Genes x regulators: kernel ridge predictions of `listed`. An example's leaves itself out."""
    sizes, seen = listed.mean(axis=0, dtype=np.float32), rows[examples]
    inverse = np.linalg.inv(
        kernel(seen, seen) + np.float32(PENALTY) * np.eye(len(seen), dtype="f4")
    )
    weights = inverse @ (listed - sizes)
    blocks = variable_blocks(len(rows), len(seen))
    found = sizes + np.vstack([kernel(rows[span(block)], seen) @ weights for block in blocks])
    found[examples] = listed - weights / np.diag(inverse)[:, None]
    return np.asarray(found)


def _features(predicted: Array, size: Array, score: Array) -> Array:
    logs = np.log(np.maximum(predicted, 0) + size / 4), np.log(size), np.log(score + 0.3)
    return np.stack(np.broadcast_arrays(np.float32(1), predicted, *logs), axis=-1)


def _logistic(features: Array, listed: Array, weights: Array) -> Array:
    """Newton's method, with a standard normal prior on the slopes."""
    beta, prior = np.zeros(features.shape[1]), np.diag(np.arange(features.shape[1]) > 0) + 1e-6
    beta[0] = np.log(weights[listed].sum() / weights.sum())
    for _ in range(30):
        chance = expit(features @ beta)
        information = features.T * (weights * chance * (1 - chance)) @ features + prior
        step = np.linalg.solve(
            information, features.T @ (weights * (listed - chance)) - prior @ beta
        )
        beta += step / max(1, np.abs(step).max())
    return beta


def _average_precision(score: Array, listed: Array, weights: Array) -> float:
    level = np.unique(-score, return_inverse=True)[1]
    hits, calls = np.bincount(level, weights * listed), np.bincount(level, weights)
    return float(hits @ (hits.cumsum() / calls.cumsum()) / hits.sum())


def _centred(pairs: Array) -> Array:
    """Without the diagonal, and with rows and columns that sum to 0 (Székely and Rizzo 2014)."""
    np.fill_diagonal(pairs, 0)
    means = pairs.sum(axis=0) / max(len(pairs) - 2, 1)
    pairs -= means + (means - means.sum() / max(len(pairs) - 1, 1))[:, None]
    np.fill_diagonal(pairs, 0)
    return pairs


def specificity(rows: Array, listed: Array) -> float:
    """A z-score for alike genes having the same regulators, and not just as many."""
    counts = listed.sum(axis=1) if listed.any(axis=1).all() else np.ones(len(listed))
    rest = (listed - np.outer(counts, listed.sum(axis=0)) / counts.sum()).astype(np.float32)
    rest /= np.linalg.norm(rest, axis=1, keepdims=True) + 1e-30
    products = _centred(kernel(rows, rows)) * _centred(rest @ rest.T)
    return float(products.sum() / (np.sqrt(2) * np.linalg.norm(products) + 1e-9))


def _examples(listed: Array) -> Array:
    """The genes that the table covers; and others, if these nearly all share a regulator."""
    covered = np.asarray(listed.any(axis=1))
    chosen = np.flatnonzero(covered)
    if listed[chosen].mean(axis=0).max() > 0.8:
        chosen = np.arange(len(listed))
    order = np.random.default_rng(DRAW_SEED).permutation(chosen)
    return np.sort(order[np.argsort(~covered[order], kind="stable")][:MOST_EXAMPLES])


@dataclass(frozen=True)
class Regulons:
    """Genes x the table's regulators."""

    listed: Array
    chance: Array  # that a table which covered the gene would list the edge
    sign: Array
    slopes: Array
    least_size: float
    trust: Trust

    @classmethod
    def learn(cls, known: KnownEdges, rows: Array, score: Array) -> "Regulons":
        """`rows` are the flattened genes, and `score` the evidence of expression alone."""
        listed, signs = np.zeros(score.shape, bool), np.zeros(score.shape, np.float32)
        listed[known.target, known.source] = True
        signs[known.target, known.source] = np.where(known.sign == 0, 1, known.sign)
        examples = _examples(listed)
        predicted = resemblance(rows, examples, listed[examples])
        size = ((listed[examples].sum(axis=0) + 0.5) / len(examples)).astype(np.float32)
        rng, pairs, weights = np.random.default_rng(DRAW_SEED), [], []
        for kind in (np.flatnonzero(listed[examples]), np.flatnonzero(~listed[examples])):
            pairs.append(rng.choice(kind, min(len(kind), MOST_PAIRS), replace=False))
            weights.append(np.full(len(pairs[-1]), len(kind) / max(len(pairs[-1]), 1)))
        row, source = np.divmod(np.concatenate(pairs), len(size))
        at, weight = (examples[row], source), np.concatenate(weights)
        features = _features(predicted[at], size[source], score[at])
        slopes = _logistic(features, listed[at], weight)
        trust = Trust(
            _average_precision(features @ slopes, listed[at], weight),
            _average_precision(size[source], listed[at], weight),
            specificity(rows[examples], listed[examples]) > INFORMATIVE,
        )
        blocks = [span(block) for block in variable_blocks(*score.shape)]
        chance = np.vstack(
            [expit(_features(predicted[b], size, score[b]) @ slopes) for b in blocks]
        )
        # A regulator's activity is the signed sum of its targets; an edge's sign follows it.
        sign = np.sign(rows @ (rows.T @ signs))
        given = known.sign != 0
        sign[known.target[given], known.source[given]] = known.sign[given]
        return cls(listed, chance, sign, slopes, 0.5 / len(examples), trust)

    def chance_of_others(self, score: Array) -> Array:
        """For the edges of regulators that the table lacks."""
        size = np.array(self.least_size)
        return np.asarray(expit(_features(size, size, score) @ self.slopes))
