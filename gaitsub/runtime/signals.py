"""The signals that ask a command to stop, and what is done about them."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

if sys.platform == "win32":
    STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGBREAK)
else:
    STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

SHELL_STATUS_OF_SIGNALS = 128  # a shell reports death by signal N as the status 128 + N


def die_on_stop_signals(clean_up: Callable[[], None]) -> None:
    """On a stop signal, end the workers, call `clean_up` and die.

    The handler raises no exception, which could be swallowed, or wait on other threads.
    """

    def stop(number: int, frame: FrameType | None) -> None:
        _end_workers()
        clean_up()
        _die_by(number)

    for number in STOP_SIGNALS:
        under_nohup = number.name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN
        if not under_nohup:
            signal.signal(number, stop)


def leave_signals_to_parent() -> None:
    """For a worker: Ctrl-C reaches the whole group of processes, and the parent alone should act on it."""
    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # the parent ends its workers with it


def _end_workers() -> None:
    from multiprocessing import active_children

    for child in active_children():
        child.terminate()


def _die_by(number: int) -> None:
    """A shell stops its script only if the command was really killed by the signal."""
    if sys.platform != "win32":
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    os._exit(SHELL_STATUS_OF_SIGNALS + number)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold stop signals back until a few steps that belong together are done."""
    if threading.current_thread() is not threading.main_thread():
        yield  # only the main thread may set handlers
        return

    held: list[int] = []

    def hold(number: int, frame: FrameType | None) -> None:
        held.append(number)

    # A handler that Python did not set is reported as None, and could not be put back.
    numbers = [number for number in STOP_SIGNALS if signal.getsignal(number) is not None]
    handlers = {number: signal.signal(number, hold) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for received in held:
            signal.raise_signal(received)
