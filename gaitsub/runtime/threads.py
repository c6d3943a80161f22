"""Parallel work whose result does not depend on the number of threads.

BLAS is held to one thread and the work is cut into fixed pieces, so sums always run in one order.
That also stops the thread pools of NumPy and SciPy from fighting over small solves.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

T = TypeVar("T")
R = TypeVar("R")

# None outside `threads`. A pool's own threads start outside it, so nested maps run in place.
_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)


def usable_cores() -> int:
    """The cores that this process may run on, which a batch scheduler may have limited."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count() -> int:
    return _jobs.get() or 1


@contextmanager
def threads(jobs: int | None = None) -> Iterator[None]:
    """Let `thread_map` use `jobs` threads: by default the enclosing number, or else every core."""
    # Freeing one large block teaches glibc to keep freed memory, not to page in every temporary anew.
    np.empty(30 << 20, np.uint8)
    token = _jobs.set(jobs or _jobs.get() or usable_cores())
    try:
        with threadpool_limits(1):
            yield
    finally:
        _jobs.reset(token)


@cache
def _pool(jobs: int, process: int) -> ThreadPoolExecutor:
    """One pool for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(jobs)


def bounded_map(pool: Executor, work: Callable[[T], R], items: Iterable[T], ahead: int) -> Iterator[R]:
    """Results in order, with at most `ahead` of them waiting in memory."""
    pending: deque[Future[R]] = deque()
    for item in items:
        pending.append(pool.submit(work, item))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def thread_map(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    jobs = thread_count()
    return map(work, items) if jobs == 1 else bounded_map(_pool(jobs, os.getpid()), work, items, 2 * jobs)
