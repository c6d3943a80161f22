"""Run tasks in local processes or on a Dask cluster. Results come back in order."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import TypeVar

from gaitsub.errors import DataError, UsageError
from gaitsub.runtime.threads import bounded_map, thread_count, threads

T = TypeVar("T")
R = TypeVar("R")

_for_life = ExitStack()


def process_map(work: Callable[[T], R], tasks: Sequence[T], scheduler: str | None = None) -> Iterator[R]:
    """With a process for each of the job's threads, or on the Dask cluster at the address `scheduler`."""
    if scheduler:
        return _on_dask(partial(_on_one_thread, work), tasks, scheduler)
    count = min(thread_count(), len(tasks))
    return _in_processes(work, tasks, count) if count > 1 else map(work, tasks)


def _on_one_thread(work: Callable[[T], R], task: T) -> R:
    with threads(1):
        return work(task)


def _start_worker() -> None:
    """Keep to one thread, leave Ctrl-C to the parent, and never outlive it."""

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    _for_life.enter_context(threads(1))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    threading.Thread(target=follow_parent, daemon=True).start()


def _in_processes(work: Callable[[T], R], tasks: Sequence[T], count: int) -> Iterator[R]:
    # Forked workers need no second import of NumPy and SciPy, which would rival a small job.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    pool = ProcessPoolExecutor(count, context, _start_worker)
    try:
        yield from bounded_map(pool, work, tasks, 8 * count)
    except BrokenExecutor:
        raise DataError("a worker died, perhaps for lack of memory; try again with fewer --jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _on_dask(work: Callable[[T], R], tasks: Sequence[T], scheduler: str) -> Iterator[R]:
    try:
        from distributed import Client, KilledWorker
        from joblib import Parallel, delayed, parallel_config
    except ImportError:
        raise UsageError(
            "--scheduler needs the dask extra; in the clone, run: pip install '.[dask]'"
        ) from None
    try:
        client = Client(scheduler, timeout=15)
    except (OSError, ValueError):
        raise UsageError(f"no Dask scheduler answers at {scheduler}") from None
    try:
        with client, parallel_config(backend="dask"):
            # Bound into the call, a task is not scattered, so Dask can redo it when a worker dies.
            calls = (delayed(partial(work, task))() for task in tasks)
            yield from Parallel(n_jobs=-1, return_as="generator", batch_size=1)(calls)
    except KilledWorker:
        raise DataError("one task killed several Dask workers, perhaps for lack of memory") from None


def progress(items: Iterable[T], total: int, unit: str) -> Iterable[T]:
    """A bar, if a person is watching."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, total=total, unit=f" {unit}", leave=False, delay=0.5)
