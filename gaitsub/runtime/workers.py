"""Run tasks in worker processes. Results come back in order.

The pool is joblib's. It sends closures and the classes of a script by value, and never runs the script
again. `joblib.Parallel` itself is not used, because it lets finished results pile up without limit.
"""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

from gaitsub.errors import DataError
from gaitsub.runtime.process import ONE_BLAS_THREAD
from gaitsub.runtime.signals import leave_signals_to_parent
from gaitsub.runtime.threads import bounded_map, thread_count, threads

T = TypeVar("T")
R = TypeVar("R")

TASKS_AHEAD_PER_WORKER = 8  # tasks differ in length, and one slow task should not idle the other workers

# A forked worker need not import NumPy and SciPy again, which would rival a small job. Windows cannot
# fork, and on macOS the system's libraries do not survive it.
START_METHOD = "fork" if sys.platform == "linux" else "loky"

_for_life = ExitStack()


def process_map(work: Callable[[T], R], tasks: Sequence[T], scheduler: str | None = None) -> Iterator[R]:
    """Like `map`, in a process for each of the job's threads, or on the Dask cluster at `scheduler`."""
    if scheduler:
        from gaitsub.runtime.cluster import cluster_map

        return cluster_map(work, tasks, scheduler)
    count = min(thread_count(), len(tasks))
    if count <= 1:
        return map(work, tasks)
    return _map_in_processes(work, tasks, count)


def _map_in_processes(work: Callable[[T], R], tasks: Sequence[T], count: int) -> Iterator[R]:
    """Each call has workers of its own, which start in the caller's present working folder."""
    from joblib.externals.loky.process_executor import ProcessPoolExecutor, TerminatedWorkerError

    # Nothing is sent through this pipe. It breaks when the parent dies, however that happens.
    workers_end, parents_end = multiprocessing.Pipe(duplex=False)
    pool = ProcessPoolExecutor(
        count,
        context=multiprocessing.get_context(START_METHOD),
        initializer=_start_worker,
        initargs=(workers_end, parents_end),
        env=ONE_BLAS_THREAD,
    )
    with workers_end, parents_end:
        finished = False
        try:
            yield from bounded_map(pool, work, tasks, ahead=TASKS_AHEAD_PER_WORKER * count)
            finished = True
        except TerminatedWorkerError:
            raise DataError(
                "a worker died, perhaps for lack of memory; try again with fewer --jobs"
            ) from None
        finally:
            pool.shutdown(kill_workers=not finished)


def _start_worker(workers_end: Any, parents_end: Any) -> None:
    """Keep to one thread, leave Ctrl-C to the parent, and never outlive it."""
    leave_signals_to_parent()
    _for_life.enter_context(threads(1))
    os.environ.setdefault("PYTHONFAULTHANDLER", "")  # or joblib has a crashing worker dump its stack
    parents_end.close()
    threading.Thread(target=_exit_when_broken, args=(workers_end,), daemon=True).start()


def _exit_when_broken(pipe: Any) -> None:
    with suppress(EOFError, OSError):
        pipe.recv_bytes()
    os._exit(1)
