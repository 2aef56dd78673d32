"""The skeleton search: start from the correlated pairs, and remove edges order by order."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from gnet._types import Array
from gnet.calibration.discoveries import screening_level
from gnet.calibration.null import Null, dependent_samples, t_test
from gnet.calibration.ranks import normalised
from gnet.columns.products import MAX_TABLE_BYTES
from gnet.errors import CollinearityWarning, InputError, LimitWarning
from gnet.inputs.dependence import COLLINEAR
from gnet.inputs.design import Design
from gnet.notes import Note, Notes
from gnet.running.batches import Execution, ranges, run_batches, span
from gnet.running.resources import memory_budget, size_text
from gnet.skeleton.independence import Test
from pyx_core.gram import Gram
from pyx_core.independence import SubsetTest
from pyx_core.skeleton import Adjacency, EdgeJudge, Rule, Verdict
from pyx_core.stop import Stop

TABLE_UP_TO = 4096  # variables; wider data never get a p x p table
EDGE_BYTES = 250  # what an edge takes on its way to the result
MAX_EDGES = 50_000_000
FIRST_TRY = 20_000  # tests an edge gets before the cost of the rest is counted
PILOT_EDGES = 2000
AUTOMATIC_TESTS, REQUESTED_TESTS = 3e9, 2e10  # an order may take, without and with max_order


@dataclass(frozen=True)
class Skeleton:
    """Edges sorted by (low, high)."""

    low: Array
    high: Array
    correlation: Array
    weakest: Array  # the signed square of the weakest partial correlation that decided for it
    orders: tuple[tuple[int, float, float], ...] = ()  # order, edges left, tests
    separated: tuple[tuple[Array, Array], ...] = ()  # removed pairs, and their separating sets
    notes: Notes = ()

    def pairs(self, nodes: int) -> Array:
        return np.asarray(self.low.astype(np.int64) * nodes + self.high)

    def keeping(self, kept: Array) -> "Skeleton":
        fields = ("low", "high", "correlation", "weakest")
        return replace(self, **{name: getattr(self, name)[kept] for name in fields})

    def adjacency(self, nodes: int) -> Adjacency:
        return Adjacency(nodes, self.low, self.high, self.correlation)


@dataclass
class Search:
    design: Design
    test: Test
    rule: Rule
    max_order: int | None
    max_tests: float | None
    visiting: Array | None  # for removal in place: each variable's turn
    forbidden: Array  # pair numbers, ascending
    required: Array
    execution: Execution
    gram: Gram = field(init=False)

    @property
    def nodes(self) -> int:
        return len(self.design.names)

    @property
    def tested_pairs(self) -> int:
        return self.nodes * (self.nodes - 1) // 2 - len(self.forbidden)

    @property
    def marginal_cut(self) -> float:
        return self.test.marginal_cut(self.design.effective_samples, self.tested_pairs)

    def order_zero(self) -> Skeleton:
        design, nodes, square = self.design, self.nodes, self.design.effective_samples - 1
        columns = normalised(design) if self.test.calibrated else design.columns
        products = columns.products(self.execution, MAX_TABLE_BYTES * (nodes <= TABLE_UP_TO))
        self.gram = products.gram()
        bound = np.sqrt(self.marginal_cut) * square
        most, found = min(MAX_EDGES, memory_budget(self.execution.memory) / EDGE_BYTES), [0]

        def correlated(rows: range, stop: Stop) -> tuple[Array, Array, Array]:
            first = rows.start
            block = products.block(rows, range(first, nodes))
            passes = (block >= bound) | (block <= -bound)
            for pairs, value in ((self.forbidden, False), (self.required, True)):
                own = pairs[slice(*np.searchsorted(pairs, [first * nodes, rows.stop * nodes]))]
                passes[own // nodes - first, own % nodes - first] = value
            passes[:, : len(rows)] &= ~np.tri(len(rows), dtype=bool)
            low, high = np.divmod(np.flatnonzero(passes), passes.shape[1])
            found.append(len(low))
            if sum(found) > most:
                raise InputError(
                    f"More than {most:,.0f} pairs pass order 0, which would take over "
                    f"{size_text(most * EDGE_BYTES)}. Use a stricter threshold or alpha, fewer "
                    "genes (top_variable=), or covariates= if a batch links them all."
                )
            return (
                (low + first).astype(np.intc),
                (high + first).astype(np.intc),
                block[low, high] / square,
            )

        parts = run_batches(correlated, ranges(nodes, 128), self.execution, "Order 0")
        low, high, correlation = map(np.concatenate, zip(*parts, strict=True))
        skeleton = Skeleton(low, high, correlation, correlation * np.abs(correlation))
        if self.test.calibrated and len(low):
            squares = Null.of(columns).correlations(correlation, low, high) ** 2
            least = t_test(np.sqrt(squares.max()), design.effective_samples - 2) * self.tested_pairs
            sound = (squares >= self.marginal_cut) & (least <= screening_level(self.test.level))
            skeleton = skeleton.keeping(sound | np.isin(skeleton.pairs(nodes), self.required))
            skeleton = replace(skeleton, notes=dependent_samples(columns) if sound.any() else ())
        return replace(skeleton, orders=((0, len(skeleton.low), float(self.tested_pairs)),))

    def run(
        self, skeleton: Skeleton, weigh: Callable[[Skeleton, Adjacency], None] | None = None
    ) -> Skeleton:
        """`weigh` sets IPCA-CMI's weights before each order."""
        samples = self.design.effective_samples
        supported = min(
            samples - 4, samples if self.max_order is not None else max(2, samples // 5)
        )
        order = 0
        while order != self.max_order and len(skeleton.low):
            order += 1
            graph = skeleton.adjacency(self.nodes)
            if graph.largest_degree * (2 if self.rule == Rule.WEIGHTED else 1) <= order:
                break
            if order > supported:
                note = (
                    f"The search stopped at order {order - 1}: {samples} samples support no more."
                )
                return replace(skeleton, notes=(*skeleton.notes, Note(note, LimitWarning)))
            if weigh is not None:
                weigh(skeleton, graph)
            before, skeleton = skeleton, _Order(self, skeleton, graph, order).run()
            removed_nothing = len(skeleton.low) == len(before.low)
            if skeleton.orders == before.orders or (weigh is not None and removed_nothing):
                break
        return skeleton


class _Order:
    def __init__(self, search: Search, skeleton: Skeleton, graph: Adjacency, order: int) -> None:
        self.search, self.skeleton, self.graph, self.order = search, skeleton, graph, order
        edges = len(skeleton.low)
        self.verdict = np.zeros(edges, np.uint8)
        self.weakest = skeleton.weakest.copy()
        self.separators = np.zeros((edges * (search.rule == Rule.EITHER), order), np.intc)
        self.cut = search.test.cut(search.design.effective_samples, order, search.tested_pairs)
        automatic = float(np.clip(edges * FIRST_TRY, AUTOMATIC_TESTS / 10, AUTOMATIC_TESTS))
        self.budget = search.max_tests or (
            automatic if search.max_order is None else REQUESTED_TESTS
        )

    def _judge(self, edges: Array, limit: int, batch: int, in_place: bool = False) -> Array:
        """Tests made, tests that may remain, and tests that met an exact relation."""
        search = self.search
        rule, normalised = search.rule, search.test.kind == "entropy"

        def work(part: range, stop: Stop) -> tuple[float, float, int]:
            pool = 2 * self.graph.largest_degree
            test = SubsetTest(
                search.gram, self.order, pool, self.cut, rule == Rule.EITHER, normalised, stop
            )
            judge = EdgeJudge(self.graph, test, rule, in_place)
            return judge.judge(
                edges[span(part)], limit, self.verdict, self.weakest, self.separators
            )

        counts = run_batches(
            work, ranges(len(edges), batch), search.execution, f"Order {self.order}"
        )
        return np.asarray(np.sum([(0, 0, 0), *counts], axis=0))

    def run(self) -> Skeleton:
        search, skeleton = self.search, self.skeleton
        edges = np.arange(len(skeleton.low))
        if len(search.required):
            edges = edges[~np.isin(skeleton.pairs(search.nodes), search.required)]
        if len(edges) > 10 * PILOT_EDGES:
            step = len(edges) // PILOT_EDGES
            if (
                expected := step * self._judge(edges[::step].copy(), FIRST_TRY, 256)[:2].sum()
            ) > self.budget:
                return self._too_costly(expected)
        tests, pending, undefined = self._judge(edges, FIRST_TRY, max(2048, len(edges) // 200))
        if tests + pending > self.budget:
            return self._too_costly(tests + pending)
        if search.visiting is None:
            undecided = np.flatnonzero(self.verdict == Verdict.UNDECIDED)
            tests += self._judge(undecided, 2**62, max(1, len(undecided) // 200))[0]
        else:
            ends = np.sort([search.visiting[skeleton.low], search.visiting[skeleton.high]], axis=0)
            self.weakest = skeleton.weakest.copy()
            tests = self._judge(edges[np.lexsort(ends[::-1, edges])], 2**62, len(edges), True)[0]
        if not tests:
            return skeleton
        removed = self.verdict == Verdict.REMOVED
        separated, notes = skeleton.separated, skeleton.notes
        if len(self.separators):
            separated += ((skeleton.pairs(search.nodes)[removed], self.separators[removed]),)
        said = any(note.category is CollinearityWarning for note in search.design.notes + notes)
        if undefined and not said:
            text = f"{COLLINEAR}. A test given such a set says nothing, and removes no edge."
            notes += (Note(text, CollinearityWarning),)
        orders = (*skeleton.orders, (self.order, int((~removed).sum()), float(tests)))
        return replace(
            skeleton, weakest=self.weakest, orders=orders, separated=separated, notes=notes
        ).keeping(~removed)

    def _too_costly(self, tests: float) -> Skeleton:
        cause = (
            f"Order {self.order} could need {tests:.1e} tests, over the limit {self.budget:.0e}: "
            f"{len(self.skeleton.low):,} edges are left, and up to {self.graph.largest_degree:,} "
            "at one gene."
        )
        remedy = "a stricter threshold or alpha, fewer genes (top_variable=), or a higher max_tests"
        if self.search.max_order is not None:
            raise InputError(f"{cause} Use max_order={self.order - 1}, {remedy}.")
        note = f"The search stopped after order {self.order - 1}. {cause} To go on, use {remedy}."
        return replace(self.skeleton, notes=(*self.skeleton.notes, Note(note, LimitWarning)))
