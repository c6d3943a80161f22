"""Run tasks on a Dask cluster. Results come back in order."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from gaitsub.errors import DataError, UsageError
from gaitsub.runtime.threads import read_ahead, threads

if TYPE_CHECKING:
    from distributed import Client, Future

T = TypeVar("T")
R = TypeVar("R")

PATIENCE = 15  # seconds to wait for the scheduler to answer, and for a worker to join it
CHECK_EVERY = 1  # seconds between checks that a worker is left
TASKS_AHEAD = 512  # their results wait on the cluster, not here


def cluster_map(work: Callable[[T], R], tasks: Iterable[T], scheduler: str) -> Iterator[R]:
    """Like `map`. Dask does a task again if its worker dies."""
    with _connect(scheduler) as client:
        # Bound into the call, a task is not searched by Dask for keys and nested calls.
        calls = (partial(_on_one_thread, work, task) for task in tasks)
        futures = (client.submit(call, pure=False) for call in calls)
        for future in read_ahead(futures, TASKS_AHEAD):
            yield _result(future, client, scheduler)


def _on_one_thread(work: Callable[[T], R], task: T) -> R:
    with threads(1):
        return work(task)


def _connect(scheduler: str) -> "Client":
    try:
        from distributed import Client
    except ImportError:
        raise UsageError(
            "--scheduler needs the dask extra; in the clone, run: pip install '.[dask]'"
        ) from None
    try:
        return Client(scheduler, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError):
        raise UsageError(f"no Dask scheduler answers at {scheduler}") from None


def _result(future: "Future[R]", client: "Client", scheduler: str) -> R:
    from distributed import KilledWorker

    try:
        while not future.done():
            try:
                future.exception(timeout=CHECK_EVERY)  # waits, and leaves the result where it is
            except TimeoutError:
                _wait_for_a_worker(client, scheduler)
        return future.result()
    except KilledWorker:
        raise DataError("one task killed several Dask workers, perhaps for lack of memory") from None
    except CancelledError:
        raise _stopped(scheduler) from None


def _wait_for_a_worker(client: "Client", scheduler: str) -> None:
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError:
        raise DataError(
            f"the Dask scheduler at {scheduler} has no workers; start some with: dask worker {scheduler}"
        ) from None
    except OSError:
        raise _stopped(scheduler) from None


def _stopped(scheduler: str) -> DataError:
    return DataError(f"the Dask scheduler at {scheduler} stopped before the work was done; start it again")
