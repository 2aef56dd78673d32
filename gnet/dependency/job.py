"""The regressions of a dependency network, as batches that threads or a cluster can run."""

import threading
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from gnet import products
from gnet._types import Array
from gnet.inputs.design import Design
from gnet.inputs.prepare import DENSE_BYTES, streamed_bytes
from gnet.running.batches import Execution, span
from gnet.running.resources import require_memory, thread_count
from gnet.selection.engine import Engine, Findings
from gnet.selection.scorers import fixed_columns, laplace_scorer
from gnet.selection.settings import Effort, SearchSettings, for_laplace
from pyx_core.gram import Gram
from pyx_core.laplace import tiles
from pyx_core.linear import LinearScorer
from pyx_core.stop import Stop

SMALLER = "Use regulators=, targets= or top_variable= to make it smaller, or raise memory=."

_building = threading.Lock()


@dataclass
class Shared:
    """What every regression reads. Each process builds it once."""

    candidates: Design
    gram: Gram
    crosses: Array | None  # variables x candidate columns, where it is at hand anyway
    tiles: Array | None


@dataclass
class Job:
    design: Design
    regulators: Array  # variables of the design, ascending; models number them from 0
    targets: Array
    settings: SearchSettings
    effort: Effort
    knockouts: dict[int, Array]
    prior_edges: dict[int, tuple[Array, Array]]  # a target's favoured regulators, and their weights
    prior_weights: Array | None  # a regulator each
    kept: int  # regulators a target
    ridge: float = 1.0
    table_bytes: float = products.MAX_TABLE_BYTES
    built: Shared | None = field(default=None, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"built": None}

    def identity(self) -> tuple[Any, ...]:
        """All that the result depends on, free of the rounding in which processors differ."""
        design = self.design
        values = (
            design.source if design.stored is None else np.rint(design.matrix * 1e4).astype("i4")
        )
        data = values, design.names, design.seed, design.transform.kind, design.covariates
        priors = self.knockouts, self.prior_edges, self.prior_weights, self.ridge
        return data, self.regulators, self.targets, self.settings, vars(self.effort), priors

    @property
    def batch_size(self) -> int:
        """Enough to spread a batch's overhead, and few enough to share out and checkpoint."""
        return int(np.clip(len(self.targets) // 32, 1, 32))

    def fitted_to(self, execution: Execution) -> Self:
        """Refuse a job that cannot fit, and give the stored cross-products what is spare."""
        design, effort = self.design, self.effort
        densify = design.stored is None and not design.discrete.keys().isdisjoint(
            self.targets.tolist()
        )
        if design.source is None or densify:
            data: float = DENSE_BYTES * len(design.names) * len(design.samples)
        else:
            data = streamed_bytes(design.source) + 2 * 8 * len(design.names) ** 2
        models = min(effort.max_models, 1000) * (4 * effort.max_size + 8)
        results = len(self.targets) * (100 * self.kept + 2 * models)
        a_thread = (
            8 * len(self.regulators) * (effort.max_size + 300) + 450 * effort.max_models + 2e7
        )
        needed = data + results + a_thread * thread_count(execution.threads)
        spare = require_memory(needed, execution.memory, "This network", SMALLER)
        design = design.dense() if densify else design
        return replace(self, design=design, table_bytes=min(spare, products.MAX_TABLE_BYTES))

    def shared(self, execution: Execution) -> Shared:
        with _building:
            if self.built is None:
                self.built = self._build(execution)
            return self.built

    def _build(self, execution: Execution) -> Shared:
        design, everyone = self.design, len(self.regulators) == len(self.design.names)
        candidates = design if everyone else design.take(self.regulators)
        if design.stored is None:
            crosses = products.streamed_table(design, execution)
            own = design.encoding.all_columns_of(self.regulators)
            crosses = crosses if everyone else crosses.take(own, axis=1)
            gram = products.from_table(crosses if everyone else crosses[own], design)
            return Shared(candidates, gram, crosses, None)
        # Storing a row pays only if several targets will ask for it.
        worthwhile = len(self.targets) * 50 >= len(self.regulators)
        table = products.stored_rows(candidates, execution, self.table_bytes * worthwhile)
        gram = Gram(candidates.columns, design.effective_samples - 1, table)
        whole = everyone and len(table) == gram.count and table.dtype == np.float64
        screening = tiles(candidates.columns, len(design.samples)) if design.discrete else None
        return Shared(candidates, gram, table if whole else None, screening)

    def crosses(self, targets: Array) -> Array:
        """Each target's products with the candidates' columns."""
        shared = self.shared(Execution())
        if shared.crosses is not None:
            return np.asarray(shared.crosses[targets])
        return np.asarray(self.design.columns[targets] @ shared.candidates.columns.T)

    def place(self, target: int) -> int:
        """The target's own number among the regulators, or -1."""
        place = int(np.searchsorted(self.regulators, target))
        return place if place < len(self.regulators) and self.regulators[place] == target else -1

    def linear_scorer(self, stop: Stop) -> LinearScorer:
        shared = self.shared(Execution())
        extra = shared.candidates.encoding.extra
        return LinearScorer(shared.gram, extra, self.effort.max_size, stop, ridge=self.ridge)

    def turn_to(self, scorer: LinearScorer, target: int, cross: Array) -> float:
        """Set the scorer's response, and return that response's unit in the target's column.

        Leaving samples out is the same as projecting out an indicator of each.
        """
        design, samples = self.design, self.design.effective_samples
        if target not in self.knockouts:
            scorer.respond(cross, samples)
            return 1.0
        rows = self.knockouts[target]
        fixed = fixed_columns(design.basis)[:, rows]
        strengths, axes = np.linalg.eigh(np.eye(len(rows)) - fixed.T @ fixed / len(design.samples))
        whitening = axes[:, strengths > 1e-9] / np.sqrt(strengths[strengths > 1e-9])
        lost = design.block(rows)[:, : len(rows)] @ whitening
        removed = np.ascontiguousarray(lost[design.encoding.all_columns_of(self.regulators)].T)
        left = samples - len(removed)
        unit = np.sqrt(max(samples - 1 - lost[target] @ lost[target], 1e-9) / (left - 1))
        scorer.respond((cross[: removed.shape[1]] - lost[target] @ removed) / unit, left, removed)
        return float(unit)

    def discrete_scorer(self, target: int, stop: Stop) -> Any:
        shared = self.shared(Execution())
        return laplace_scorer(
            shared.candidates,
            self.design.discrete[target],
            self.effort.max_size,
            stop,
            screening=shared.tiles,
            left_out=self.knockouts.get(target),
        )

    def weights(self, target: int) -> Array | None:
        if target not in self.prior_edges:
            return self.prior_weights
        weights = (
            np.ones(len(self.regulators))
            if self.prior_weights is None
            else self.prior_weights.copy()
        )
        places, values = self.prior_edges[target]
        weights[places] *= values
        return weights

    def __call__(self, batch: range, stop: Stop) -> dict[str, Array]:
        targets = self.targets[span(batch)]
        crosses = self.crosses(targets)
        scorer = self.linear_scorer(stop)
        linear = Engine(scorer, self.settings, self.effort)
        found = []
        for target, cross in zip(targets.tolist(), crosses, strict=True):
            if stop.raised:
                raise KeyboardInterrupt
            if target in self.design.discrete:
                effort = for_laplace(self.effort, self.settings, len(self.regulators))
                engine = Engine(self.discrete_scorer(target, stop), self.settings, effort)
            else:
                engine = linear
                self.turn_to(scorer, target, cross)
            found.append(
                engine.run(self.design.seed, target, self.place(target), self.weights(target))
            )
        return self.summarise(targets, crosses, found)

    def summarise(self, targets: Array, crosses: Array, found: list[Findings]) -> dict[str, Array]:
        """The fields of `Regressions` for a run of the targets."""
        candidates = self.shared(Execution()).candidates
        inclusion, effect = np.array([[f.inclusion for f in found], [f.effect for f in found]])
        for group in (
            candidates.copies if not self.prior_edges and self.prior_weights is None else ()
        ):
            outside = ~np.isin(targets, self.regulators[group])
            inclusion[np.ix_(outside, group)] = inclusion[np.ix_(outside, group)].mean(
                1, keepdims=True
            )
        best = np.argpartition(-inclusion, self.kept - 1, axis=1)[:, : self.kept]
        return {
            "regulator": best.astype(np.intc),
            "inclusion": np.take_along_axis(inclusion, best, 1).astype(np.float32),
            "effect": np.take_along_axis(effect, best, 1).astype(np.float32),
            "empty_chance": np.array([f.empty_chance for f in found]),
            "binding": np.array([f.members[0, -1] >= 0 for f in found]),
            "model_counts": np.array([len(f.members) for f in found]),
            "members": np.concatenate([f.members for f in found]),
            "model_weight": np.concatenate([f.weights for f in found]),
        }
