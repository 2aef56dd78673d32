"""Batches on a dask.distributed cluster. The job, with its data, is sent once."""

import pickle
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from time import monotonic, sleep
from typing import Any

from gnet.errors import InputError, optional
from pyx_core.stop import Stop

POLL_SECONDS = 0.05
RESENDS = 5  # of the batches that the scheduler gave up on
PATIENCE = 3600  # seconds without any worker; a batch queue can take long


def _run_remotely(work: Callable[[Any, Stop], Any], batch: Any) -> Any:
    return work(batch, Stop())


def on_cluster(
    work: Callable[[Any, Stop], Any], batches: dict[int, Any], client: Any
) -> Iterator[tuple[int, Any] | None]:
    distributed = optional("distributed", "dask")
    if not isinstance(client, distributed.Client):
        raise InputError(f"client must be a distributed.Client, not {type(client).__name__}.")
    left = dict(batches)
    for _ in range(RESENDS):
        if not left:
            return
        # A task, unlike scattered data, makes an adaptive cluster grow, and outlives any worker.
        # As bytes, a job that a worker cannot read fails like any task.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            job = client.submit(
                pickle.loads, optional("cloudpickle", "dask").dumps(work), pure=False
            )
        numbers = {client.submit(_run_remotely, job, left[n], pure=False): n for n in left}
        finishing, staffed = distributed.as_completed(numbers), monotonic()
        try:
            while not finishing.is_empty():
                for future in finishing.next_batch(block=False):
                    try:
                        finished = numbers[future], future.result()
                    except (CancelledError, distributed.KilledWorker):
                        continue
                    del left[finished[0]]
                    yield finished
                if client.nthreads():
                    staffed = monotonic()
                elif monotonic() - staffed > PATIENCE:
                    raise InputError(
                        f"The cluster has had no worker for {PATIENCE / 60:.0f} minutes. Start "
                        "some, with cluster.scale or cluster.adapt, and run again."
                    )
                sleep(POLL_SECONDS)
                yield None
        finally:
            client.cancel([*numbers, job])
    if left:
        raise InputError(
            f"Workers died {RESENDS} times with {len(left)} batches unfinished, most likely for "
            "lack of memory. Give each worker more, or set memory= to what one has."
        )
