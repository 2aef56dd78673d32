"""Many regressions of given responses on given predictors, under a given prior."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from gnet._types import Array
from gnet.columns.products import MAX_TABLE_BYTES
from gnet.columns.protocol import DENSE_BYTES, Columns
from gnet.families.classes import Classes
from gnet.regression.search import Findings, Searcher
from gnet.regression.settings import Effort, SearchSettings, for_laplace
from gnet.running.batches import Execution, ranges, run_batches, span
from gnet.running.resources import require_memory, thread_count
from pyx_core.gram import Gram
from pyx_core.laplace import tiles
from pyx_core.linear import LinearScorer
from pyx_core.stop import Stop

SMALLER = "Use regulators=, targets= or top_variable= to make it smaller, or raise memory=."
KEPT_PAIRS = 1_000_000  # a job with no more keeps every source of every response
LEAST_KEPT = 100

_building = threading.Lock()


@dataclass(frozen=True)
class Responses:
    columns: Columns
    variables: Array  # which of them to regress
    discrete: Mapping[int, Classes] = field(default_factory=dict)  # the others are linear
    left_out: Mapping[int, Array] = field(default_factory=dict)  # samples that a response ignores
    # Variables x terms x samples: orthonormal rows, or 0, that each response is already free of.
    given: Array | None = None


@dataclass(frozen=True)
class Prior:
    """Predictors come from sources, as a gene's value, curves and lags come from the gene."""

    source: Array  # of each predictor
    own: Array  # for each variable of the responses, the source that may not predict it, or -1
    weights: Array | None = None  # each source's relative odds
    edges: Mapping[int, tuple[Array, Array]] = field(default_factory=dict)  # sources, and odds
    # With these, a response each, odds are absolute and independent. Otherwise they are relative,
    # within the settings' prior on a model's size.
    rates: Array | None = None
    factor_odds: Array = field(default_factory=lambda: np.empty(0))  # of the last sources
    # From a response and its correlations with the predictors, to a factor on each one's odds.
    discount: Callable[[int, Array], Array] | None = None
    ridge: float = 1.0  # a linear coefficient's prior precision, in samples

    @property
    def sources(self) -> int:
        return int(self.source.max()) + 1

    def odds(self, response: int, correlations: Array) -> tuple[int, Array | None]:
        """A barred predictor or -1, and each predictor's odds unless they are all the same."""
        barred = np.flatnonzero(self.source == self.own[response])
        plain = self.weights is None and self.rates is None and response not in self.edges
        if plain and self.discount is None and len(barred) < 2:
            return int(barred[0]) if len(barred) else -1, None
        odds = np.ones(self.sources) if self.weights is None else self.weights.copy()
        if response in self.edges:
            np.multiply.at(odds, *self.edges[response])
        if self.rates is not None:
            odds *= self.rates[response]
            odds[len(odds) - len(self.factor_odds) :] = self.factor_odds
        odds = odds[self.source] * (self.source != self.own[response])
        if self.discount is not None:
            odds *= self.discount(response, correlations[: len(odds)])
        return -1, odds


@dataclass(frozen=True)
class _Shared:
    """What every regression reads. Each process builds it once."""

    gram: Gram
    crosses: Callable[[Array], Array]
    tiles: Array | None


@dataclass
class Job:
    responses: Responses
    predictors: Columns
    prior: Prior
    settings: SearchSettings
    effort: Effort
    seed: int
    stated: Prior | None = None  # the one given, if `prior` was learned from it and the data
    table_bytes: float = MAX_TABLE_BYTES
    built: _Shared | None = field(default=None, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"built": None}

    def identity(self) -> tuple[Any, ...]:
        """All that the result depends on."""
        responses = vars(self.responses) | {"columns": self.responses.columns.fingerprint()}
        same = self.predictors is self.responses.columns
        predictors = None if same else self.predictors.fingerprint()
        return (
            responses,
            predictors,
            vars(self.stated or self.prior),
            self.settings,
            vars(self.effort),
            self.seed,
        )

    @property
    def kept(self) -> int:
        """The sources that a response's summary has room for."""
        return min(self.prior.sources, max(LEAST_KEPT, KEPT_PAIRS // len(self.responses.variables)))

    @property
    def has_discrete(self) -> bool:
        return not self.responses.discrete.keys().isdisjoint(self.responses.variables.tolist())

    def fitted_to(self, execution: Execution) -> Self:
        """Refuse a job that cannot fit, and give the stored cross-products what is spare."""
        predictors, effort = self.predictors, self.effort
        data = max(
            self.responses.columns.working_bytes(),
            predictors.working_bytes(self.responses.columns.variables),
        )
        if self.has_discrete:  # their fits read the columns themselves
            data = max(data, DENSE_BYTES * predictors.count * predictors.samples)
        models = min(effort.max_models, 1000) * (4 * effort.max_size + 8)
        results = len(self.responses.variables) * (100 * self.kept + 2 * models)
        a_thread = 8 * predictors.count * (effort.max_size + 300) + 450 * effort.max_models + 2e7
        needed = data + results + a_thread * thread_count(execution.threads)
        spare = require_memory(needed, execution.memory, "This network", SMALLER)
        predictors = predictors.dense() if self.has_discrete else predictors
        return replace(self, predictors=predictors, table_bytes=min(spare, self.table_bytes))

    def shared(self, execution: Execution | None = None) -> _Shared:
        with _building:
            if self.built is None:
                self.built = self._build(execution or Execution())
            return self.built

    def _build(self, execution: Execution) -> _Shared:
        predictors, responses = self.predictors, self.responses
        # Storing a row pays only if several responses will ask for it.
        worthwhile = len(responses.variables) * 50 >= predictors.variables
        products = predictors.products(execution, self.table_bytes * worthwhile)
        table = products.table
        at_hand = len(table) == predictors.count and table.dtype == np.float64
        return _Shared(
            products.gram(),
            table.__getitem__
            if at_hand and predictors is responses.columns
            else predictors.crosses(responses.columns, execution),
            tiles(predictors.dense().padded, predictors.samples) if self.has_discrete else None,
        )

    def linear_scorer(self, stop: Stop) -> LinearScorer:
        gram, extra = self.shared().gram, self.predictors.extra
        return LinearScorer(
            gram,
            extra,
            self.effort.max_size,
            stop,
            ridge=self.prior.ridge,
            paper=self.settings.paper,
        )

    def turn_to(self, scorer: LinearScorer, response: int, cross: Array) -> float:
        """Set the scorer's response, and return that response's unit in its own column.

        Leaving samples out is the same as projecting out an indicator of each.
        """
        predictors, samples = self.predictors, self.predictors.effective_samples
        if self.responses.given is not None:
            own = self.responses.given[response]
            left = samples - int(own.any(axis=1).sum())
            unit = np.sqrt((samples - 1) / (left - 1))
            scorer.respond(cross / unit, left, own @ predictors.dense().matrix.T)
            return float(unit)
        if (rows := self.responses.left_out.get(response)) is None:
            scorer.respond(cross, samples)
            return 1.0
        fixed = predictors.fixed[:, rows]
        strengths, axes = np.linalg.eigh(np.eye(len(rows)) - fixed.T @ fixed / predictors.samples)
        whitening = axes[:, strengths > 1e-9] / np.sqrt(strengths[strengths > 1e-9])
        removed = np.ascontiguousarray((predictors.block(rows) @ whitening).T)
        lost = self.responses.columns.rows(np.array([response]))[0, rows] @ whitening
        left = samples - len(removed)
        unit = np.sqrt(max(samples - 1 - lost @ lost, 1e-9) / (left - 1))
        scorer.respond((cross[: predictors.count] - lost @ removed) / unit, left, removed)
        return float(unit)

    def outcome(self, response: int) -> Classes:
        outcome = replace(self.responses.discrete[response], paper=self.settings.paper)
        rows = self.responses.left_out.get(response)
        return outcome if rows is None else outcome.without(rows)

    def run(self, responses: Array, crosses: Array, stop: Stop) -> list[Findings]:
        scorer, found = self.linear_scorer(stop), []
        by_size = self.prior.rates is None
        linear = Searcher(scorer, self.settings, self.effort, by_size)
        for response, cross in zip(responses.tolist(), crosses, strict=True):
            if stop.raised:
                raise KeyboardInterrupt
            if response in self.responses.discrete:
                effort = for_laplace(self.effort, self.settings, self.predictors.variables)
                shared = self.predictors.dense(), effort.max_size, stop, self.shared().tiles
                searcher = Searcher(
                    self.outcome(response).scorer(*shared), self.settings, effort, by_size
                )
            else:
                searcher = linear
                self.turn_to(scorer, response, cross)
            found.append(
                searcher.run(
                    self.seed,
                    response,
                    *self.prior.odds(response, cross / (self.predictors.effective_samples - 1)),
                )
            )
        return found


# From the job, some responses, their products with the predictors and their findings, to what is
# worth keeping. Each array runs over the responses.
Summariser = Callable[[Job, Array, Array, list[Findings]], dict[str, Array]]


@dataclass(frozen=True)
class _Batch:
    job: Job
    summarise: Summariser

    def __call__(self, batch: range, stop: Stop) -> dict[str, Array]:
        responses = self.job.responses.variables[span(batch)]
        crosses = self.job.shared().crosses(responses)
        return self.summarise(self.job, responses, crosses, self.job.run(responses, crosses, stop))


def regress(job: Job, summarise: Summariser, execution: Execution, label: str) -> dict[str, Array]:
    """Run every regression, on threads or a cluster, and join their summaries."""
    job = job.fitted_to(execution)
    if execution.client is None:
        job.shared(execution)
    count = len(job.responses.variables)
    # Enough to spread a batch's overhead, and few enough to share out and checkpoint.
    batches = ranges(count, int(np.clip(count // 32, 1, 32)))
    parts = run_batches(_Batch(job, summarise), batches, execution, label, job.identity)
    return {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
