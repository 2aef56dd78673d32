"""Runs numbered batches on threads or on a cluster. Batches never depend on how they are run."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import Any, TypeVar

from gnet._types import FilePath
from gnet.errors import InputError
from gnet.notes import muted
from gnet.running.blas import one_blas_thread
from gnet.running.checkpoint import Checkpoint
from gnet.running.cluster import on_cluster
from gnet.running.resources import thread_count
from pyx_core.stop import Stop

T = TypeVar("T")
Work = Callable[[Any, Stop], T]
POLL_SECONDS = 0.1  # the caller's thread wakes this often, to notice Ctrl-C
MOST_PARTS = 8  # at a time, since each holds a block
QUIET_SECONDS = 2.0  # shorter work shows no progress bar

_worker = threading.local()


@dataclass(frozen=True)
class Execution:
    """How to run. None of this changes a result."""

    threads: int | None = None
    progress: bool | None = None
    client: Any = None
    checkpoint: FilePath | None = None
    memory: Any = None

    def __post_init__(self) -> None:
        thread_count(self.threads)

    def local(self) -> "Execution":
        return Execution(self.threads, self.progress, memory=self.memory)


@contextmanager
def watched(by_a_person: bool) -> Iterator[None]:
    """For hosts such as R, whose console is not a terminal."""
    _worker.watched = by_a_person
    try:
        yield
    finally:
        _worker.watched = False


@contextmanager
def helped(threads: int | None, stop: Stop | None = None) -> Iterator[None]:
    """Lets `in_parts` and the kernels that get `stop` use these threads, unless within a batch."""
    before = getattr(_worker, "threads", 1)
    if stop is not None or not getattr(_worker, "nested", False):
        _worker.threads = thread_count(threads)
    if stop is not None:
        stop.helpers = _worker.threads - 1
    try:
        yield
    finally:
        _worker.threads = before


def allowed_threads() -> int:
    return int(getattr(_worker, "threads", 1))


def in_parts(work: Callable[[Any], T], parts: Sequence[Any]) -> list[T]:
    """For brief work on arrays, which needs no progress or checkpoint."""
    if min(allowed_threads(), len(parts)) < 2:
        return list(map(work, parts))
    with ThreadPoolExecutor(min(allowed_threads(), MOST_PARTS)) as pool:
        return list(pool.map(work, parts))


def run_one(work: Work[T], batch: Any, stop: Stop) -> T:
    """Run a batch on this thread. Any batches that it starts stay on it, and share its flag."""
    _worker.nested, _worker.stop = True, stop
    try:
        with one_blas_thread(), muted():
            return work(batch, stop)
    finally:
        _worker.nested = False


def _on_threads(
    work: Work[T], batches: dict[int, Any], threads: int
) -> Iterator[tuple[int, T] | None]:
    stop = Stop()
    waiting = list(reversed(batches))
    running: dict[Any, int] = {}
    pool = ThreadPoolExecutor(threads)
    try:
        while waiting or running:
            while waiting and len(running) < 4 * threads:
                number = waiting.pop()
                try:
                    running[pool.submit(run_one, work, batches[number], stop)] = number
                except RuntimeError as error:
                    raise InputError(
                        f"The system has no memory for another thread ({error}). Use fewer, with "
                        "threads=, or raise the job's limits."
                    ) from error
            for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
            yield None
    finally:
        stop.raised = True
        pool.shutdown(cancel_futures=True)


class _Progress:
    def __init__(self, label: str, total: int, done: int, wanted: bool | None) -> None:
        terminal = hasattr(sys.stderr, "isatty") and sys.stderr.isatty()
        watched = terminal or "ipykernel" in sys.modules or getattr(_worker, "watched", False)
        self.delay = 0 if wanted else QUIET_SECONDS if wanted is None and watched else None
        self.label, self.total, self.done, self.start = label, total, done, monotonic()
        self.bar: Any = None
        self.advance(0)

    def advance(self, count: int) -> None:
        self.done += count
        if self.bar is not None:
            self.bar.update(count)
        elif self.delay is not None and monotonic() - self.start >= self.delay:
            from tqdm import tqdm

            self.bar = tqdm(desc=self.label, total=self.total, initial=self.done, miniters=0)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()


def run_batches(
    work: Work[T],
    batches: Sequence[Any],
    execution: Execution,
    label: str,
    identity: Callable[[], Any] | None = None,
) -> list[T]:
    """`work(batch, stop)` for each batch, in order. A range counts as its length in the progress.

    `identity` gives the data and settings that a checkpoint must match.
    """
    if getattr(_worker, "nested", False):
        return [_unless_stopped(work, batch) for batch in batches]
    sizes = [len(batch) if isinstance(batch, range) else 1 for batch in batches]
    results: dict[int, T] = {}
    with ExitStack() as stack:
        journal = None
        if execution.checkpoint is not None and identity is not None:
            journal = stack.enter_context(closing(Checkpoint(execution.checkpoint, identity())))
            results = journal.finished
        left = {number: batch for number, batch in enumerate(batches) if number not in results}
        done = sum(sizes[number] for number in results)
        progress = _Progress(label, sum(sizes), done, execution.progress)
        stack.callback(progress.close)
        finishing: Any
        if execution.client is None:
            finishing = _on_threads(work, left, thread_count(execution.threads))
        else:
            finishing = on_cluster(partial(run_one, work), left, execution.client)
        for finished in stack.enter_context(closing(finishing)):
            if finished is not None:
                results[finished[0]] = finished[1]
                if journal is not None:
                    journal.append(*finished)
            progress.advance(0 if finished is None else sizes[finished[0]])
    return [results[number] for number in range(len(batches))]


def _unless_stopped(work: Work[T], batch: Any) -> T:
    if _worker.stop.raised:
        raise KeyboardInterrupt
    return work(batch, _worker.stop)


def ranges(count: int, size: int) -> list[range]:
    return [range(start, min(start + size, count)) for start in range(0, count, max(size, 1))]


def span(batch: range) -> slice:
    return slice(batch.start, batch.stop)
