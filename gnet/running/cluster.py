"""Batches on a dask.distributed cluster. The job, with its data, is sent once."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from time import sleep
from typing import Any

from gnet.errors import InputError, optional
from pyx_core.stop import Stop

POLL_SECONDS = 0.02
RESENDS = 5  # the job is sent again only if every worker that held it has died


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
        client.wait_for_workers(1)
        (job,) = client.scatter([work], broadcast=True, hash=False)
        numbers = {client.submit(_run_remotely, job, left[n], pure=False): n for n in left}
        finishing = distributed.as_completed(numbers)
        try:
            while not finishing.is_empty():
                for future in finishing.next_batch(block=False):
                    try:
                        finished = numbers[future], future.result()
                    except (CancelledError, distributed.KilledWorker):
                        continue
                    del left[finished[0]]
                    yield finished
                sleep(POLL_SECONDS)
                yield None
        finally:
            client.cancel([*numbers, job])
    if left:
        raise RuntimeError(
            f"Workers died {RESENDS} times with {len(left)} batches unfinished, most likely for "
            "lack of memory. Give each worker more, or set memory= to what one has."
        )
