"""Liquid association: pairs whose association changes with a third variable.

Each pair's statistic is studentised, so that all pairs share one null distribution. Pooling it
over the pairs gives fine p-values from few permutations.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gnet._types import Array
from gnet.association import measures
from gnet.association.pairs import measured_samples, simulated
from gnet.association.thinning import evenly_deep
from gnet.calibration.discoveries import discoveries, q_values, screening_level
from gnet.calibration.null import gamma_tail
from gnet.calibration.ranks import normal_scores, tied_share
from gnet.declaration.methods import Method
from gnet.dependency.result import DependencyNetwork
from gnet.errors import InputError, fraction, listing, one_of, whole
from gnet.inputs.containers import code_column
from gnet.inputs.covariates import covariate_table
from gnet.inputs.design import Design
from gnet.inputs.joining import join
from gnet.inputs.prepare import Preparation, prepare
from gnet.inputs.profile import profile_of
from gnet.network.network import Network, why_empty
from gnet.notes import announce
from gnet.running.batches import Execution, ranges, run_batches, span
from gnet.running.resources import require_memory
from pyx_core import kendall
from pyx_core.stop import Stop

LEAST_GROUP, NULL_GROUP = 4, 320
LARGE_TIES = 0.2  # the share of the pairs of samples
BIN_WIDTH, BINS = 1e-3, 20_000  # of the pooled null's histogram
Blocks = tuple[range, range]


def _standard_scores(values: Array) -> Array:
    """Standardised, with n - 1 in the denominator."""
    samples = values.shape[1]
    scores = measures.unit_rows(normal_scores(kendall.ranks(values)[1]))
    return np.asarray(scores * np.sqrt(samples - 1))


@dataclass(frozen=True)
class _Statistic:
    method: str
    values: Array  # what the measure works on
    scores: Array | None  # the genes' normal scores, if the given variable is continuous
    y: Array

    @classmethod
    def of(cls, values: Array, y: Array, method: str) -> "_Statistic":
        if len(np.unique(y)) > 2:
            return cls(
                method,
                measures.scores(values, method),
                _standard_scores(values),
                _standard_scores(y[None])[0],
            )
        # Within each group a gene gets the same mean and spread, so that permuting the groups
        # cannot turn a shift into an association.
        aligned, y = np.empty(values.shape), (y == y.max()).astype(float)
        for group in (y == 0, y == 1):
            own = values[:, group]
            aligned[:, group] = (
                measures.unit_rows(own) * np.sqrt(group.sum())
                if method == "pearson"
                else (kendall.ranks(own)[1] - 0.5) / group.sum() + 1e-12 * group[0]  # no false ties
            )
        # Aligning would split a large tie in two, which permutations then take for association.
        tied = tied_share(kendall.ranks(values)[2], len(y)) > LARGE_TIES
        aligned[tied] = values[tied]
        return cls(method, measures.scores(aligned, method), None, y)

    def blocks(self) -> list[Blocks]:
        return list(measures.block_pairs(len(self.values), len(self.y), self.method))

    def for_null(self, rng: np.random.Generator) -> "_Statistic":
        """Kendall's work grows with the square of the samples, and a standard score's null does
        not change past a few hundred. So large groups are thinned for the permutations."""
        if self.method != "kendall" or self.scores is not None or len(self.y) <= 2 * NULL_GROUP:
            return self
        groups = (np.flatnonzero(self.y == level) for level in (0, 1))
        rows = np.concatenate([rng.permutation(group)[:NULL_GROUP] for group in groups])
        return replace(self, values=kendall.ranks(self.values[:, rows] * 1.0)[0], y=self.y[rows])

    def unskewed(self, score: Array, change: Array, a: Array, b: Array) -> Array:
        """Values rare in one group alone coincide there more often than permutations say."""
        sizes = self.sizes
        low, high = (
            skew[a] * skew[b] / size**2 for skew, size in zip(self.skews, sizes, strict=True)
        )
        return gamma_tail(score, np.sign(change) * (high - low) / (1 / sizes).sum() ** 1.5)

    @cached_property
    def skews(self) -> list[Array]:
        """Each gene's, in each group."""
        parts = (self.values[:, self.y == level].astype(float) for level in (0, 1))
        return [
            profile_of(p if self.method == "pearson" else kendall.ranks(p)[1]).skew for p in parts
        ]

    def by_group(self, blocks: Blocks, ys: Array, stop: Stop) -> Array:
        """The association where y is low, and where it is high: 2 x the rows of ys x pairs."""
        highs = ys > (0 if self.scores is None else np.median(np.unique(self.y)))
        (a, b), pairs = (self.values[span(block)] for block in blocks), _pairs_of(blocks)
        found = np.zeros((2, len(ys), len(pairs)))
        for groups, rows in zip((~highs, highs), found, strict=True):
            for group, row in zip(groups, rows, strict=True):
                if not stop.raised:
                    other = None if blocks[0] == blocks[1] else b.compress(group, 1)
                    block = measures.associations(a.compress(group, 1), other, self.method, stop)
                    row[:] = block.take(pairs)
        return found

    def __call__(self, blocks: Blocks, ys: Array, stop: Stop) -> tuple[Array, Array]:
        """The signed liquid association and its absolute standard score: the rows of ys x pairs."""
        samples = len(self.y)
        if self.scores is not None:
            (a, b), pairs = (self.scores[span(block)] for block in blocks), _pairs_of(blocks)
            total, squares, weighted = (
                np.array([((left * y**power) @ right.T).take(pairs) for y in ys])
                for left, power, right in [(a, 1, b), (a * a, 2, b * b), (a, 2, b)]
            )
            mean = (a @ b.T).take(pairs) / samples
            scatter = squares - 2 * mean * weighted + mean**2 * (samples - 1)
            return total / samples, abs(total) / np.sqrt(np.maximum(scatter, 1e-9))
        return self.difference(*self.by_group(blocks, ys, stop))

    @cached_property
    def sizes(self) -> Array:
        """Of a binary variable's groups."""
        return np.bincount(self.y.astype(int))

    def difference(self, low: Array, high: Array) -> tuple[Array, Array]:
        """Between the two groups' associations, and its absolute standard score."""
        sizes = self.sizes
        limit = 1 - 1 / sizes.min() ** 2  # a perfect association in a small group is no infinity
        change = high - low
        fisher = np.arctanh(np.abs(change) / (1 / limit - limit * high * low))  # z(high) - z(low)
        variance = 0.437 if self.method == "kendall" else 1.0  # Fieller, Hartley and Pearson 1957
        return change, fisher / np.sqrt(variance * (1 / (sizes - 3)).sum())


def _inflation(statistic: _Statistic, basis: Array) -> float:
    """How much more the statistic varies on residuals than its permutations do.

    Covariates tie residuals together: the two samples of a patient mirror each other.
    """
    y, axes = statistic.y, basis / np.sqrt(len(basis))
    free = 1 - (axes**2).sum(axis=1)
    if statistic.scores is None:
        high = y > 0
        plain = np.where(high, 1 / high.sum(), -1 / (~high).sum())
        weights = plain / np.maximum(np.where(high, free[high].mean(), free[~high].mean()), 1e-9)
    else:
        plain, weights = y, y / free.mean()
    variance = weights**2 @ (2 * free - 1) + (((axes.T * weights) @ axes) ** 2).sum()
    return max(1.0, float(variance / (plain @ plain)))


def _pairs_of(blocks: Blocks) -> Array:
    """Where each pair lies in the flattened block."""
    return np.flatnonzero(np.less.outer(blocks[0], blocks[1]))


def _bins(scores: Array) -> Array:
    return np.minimum(scores / BIN_WIDTH, BINS - 1).astype(np.intp)


def _test(
    design: Design,
    statistic: _Statistic,
    shrink: float,
    fdr: float,
    permutations: int,
    execution: Execution,
) -> list[Array]:
    rng = np.random.default_rng(design.seed)
    permuted = statistic.for_null(rng)
    shuffled = rng.permuted(np.tile(permuted.y, (permutations, 1)), axis=1)
    counts = np.zeros(BINS, np.int64)

    def null(batch: tuple[Blocks, range], stop: Stop) -> tuple[Array, Array]:
        histogram = np.bincount(
            _bins(permuted(batch[0], shuffled[span(batch[1])], stop)[1].ravel())
        )
        return np.flatnonzero(histogram).astype(np.int16), histogram[histogram > 0].astype(np.int32)

    batches = [(blocks, part) for blocks in permuted.blocks() for part in ranges(permutations, 20)]
    for bins, found in run_batches(null, batches, execution, "Permutations"):
        counts[bins] += found
    p_of_bin = (counts[::-1].cumsum()[::-1] + 1) / (counts.sum() + 1)

    def observed(blocks: Blocks, stop: Stop) -> tuple[Array, ...]:
        (low,), (high,) = statistic.by_group(blocks, statistic.y[None], stop)
        a, b = np.divmod(_pairs_of(blocks), len(blocks[1]))
        a, b = a + blocks[0].start, b + blocks[1].start
        if statistic.scores is None:
            value, score = statistic.difference(low, high)
            score = statistic.unskewed(score, value, a, b)
        else:
            (value,), (score,) = statistic(blocks, statistic.y[None], stop)
        p = p_of_bin[_bins(shrink * score)]
        columns = a, b, value, low, high, p
        return tuple(column[p <= fdr] for column in columns)

    parts = run_batches(observed, statistic.blocks(), execution, "Pairs")
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


@Method("network", "liquid", spelled={"method": "measure"})
def liquid_association_network(
    X: Any,
    given: Any,
    method: str = "kendall",
    fdr: float = 0.05,
    on: str = "data",
    *,
    permutations: int | None = None,
    draws: int | None = None,
    covariates: Any = None,
    transform: str = "auto",
    top_variable: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    memory: Any = None,
) -> Network:
    """The pairs whose association changes with `given`, at a false discovery rate.

    For a binary variable, `weight` is the absolute difference of the association between its
    groups; for a continuous one, the absolute value of Li's statistic. `sign` is +1 if the
    association rises with it. `association_0` and `association_1` are those in the first and
    second group, or in its lower and upper half.

    Args:
        X: A matrix, or a `DependencyNetwork`.
        given: The name of a column, or a value for each sample.
        method: "kendall", "spearman" or "pearson".
        on: For a `DependencyNetwork`, its measured "data" or, as in the paper, its "draws".
        permutations: How many. By default enough for one pair alone to pass.

    The other arguments are those of `association_network`.
    """
    one_of("method", method, measures.METHODS)
    fraction("fdr", fdr, ends=True)
    execution, network = Execution(threads, progress, memory=memory), None
    on_draws = one_of("on", on, ("data", "draws")) == "draws"
    if isinstance(X, DependencyNetwork):
        network, transform = X, "none"
        if on_draws:
            X = simulated(X, draws, execution, seed)
        elif covariates is not None and X.design.covariates is not None:
            raise InputError("The dependency network has its covariates already. Leave them out.")
        else:
            X, own = X.design.measured_frames()
            covariates = covariates if own is None else own
    elif on_draws:
        raise InputError("on='draws' needs a dependency network. Learn one, or use on='data'.")
    if given is None:
        raise InputError("given is missing. Name the column that the associations may change with.")
    joined = join(X, given=given, covariates=covariates)
    column = joined.sheets["given"].iloc[:, 0]
    y, levels = code_column(column)
    distinct, sizes = np.unique(y, return_counts=True)
    if len(levels) > 2 or len(distinct) < 2 or not np.isfinite(distinct).all():
        raise InputError(
            f"given must be binary or continuous, but holds {listing(levels or distinct)}."
        )
    if len(y) < 2 * LEAST_GROUP or (len(distinct) == 2 and sizes.min() < LEAST_GROUP):
        raise InputError(f"Too few samples: each group of '{column.name}' needs {LEAST_GROUP}.")
    how, sheet = Preparation(transform, top_variable, seed), joined.sheets.get("covariates")
    how = replace(how, responses=y[:, None], kinds=(y > np.median(distinct)).astype(int))
    design = prepare(evenly_deep(joined.table, y, transform), covariate_table(sheet), how)
    y = y[design.rows]
    design.require_numbers("an association")
    pairs = max(1, len(design.names) * (len(design.names) - 1) // 2)
    needed = 40 * len(design.names) * len(y) + 100 * fdr * pairs
    require_memory(needed, memory, "Liquid association", "Use fewer genes (top_variable=).")
    if permutations is None:
        permutations = int(min(10_000, max(40, 5000 / pairs, 1 / max(screening_level(fdr), 1e-9))))
    permutations, evidence = (
        whole("permutations", permutations, 1, 10**6),
        measured_samples(X, design),
    )
    values, computed, notes = measures.for_measure(design, method)
    statistic = _Statistic.of(values, y, computed)
    shrink = np.sqrt(evidence / design.effective_samples / _inflation(statistic, design.basis))
    a, b, value, low, high, p = _test(design, statistic, shrink, fdr, permutations, execution)
    q = q_values(p, pairs)
    # A pair beyond every permutation has the least q that they can give.
    kept = discoveries(q, fdr) | ((q <= fdr) & (q.min(initial=1) <= 1 / permutations))
    columns = {"weight": abs(value), "sign": value, "association_0": low, "association_1": high}
    columns = {name: c[kept] for name, c in (columns | {"p_value": p, "q_value": q}).items()}
    settings = {
        "given": str(column.name),
        "measure": "spearman" if notes else method,
        "fdr": fdr,
        "permutations": permutations,
    }
    if len(distinct) == 2:
        settings["groups"] = " and ".join(map(str, levels or distinct))
    announce(*design.notes + notes)
    notes += (why_empty(design, samples=evidence),) * (not kept.any())
    found = Network.of(
        design, a[kept], b[kept], columns, "liquid_association_network", settings, notes
    )
    if network is None:
        return found
    if isinstance(given, str) and given in network.design.names[network.roles.targets]:
        found = found.annotate(network.inclusion(given))
    return replace(found, notes=network.notes + found.notes)
