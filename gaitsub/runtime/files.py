"""Renaming and deleting files that another program may have open, which Windows forbids."""

import errno
import sys
import time
from collections.abc import Callable
from pathlib import Path

PATIENCE = 5.0  # seconds; enough for a virus scanner, or for `identify` to read a gallery
RETRY_AFTER = 0.05
WAITS_FOR_READERS = sys.platform == "win32"


def replace_file(finished: Path, target: Path) -> None:
    _once_closed(lambda: finished.replace(target))


def delete_file(path: Path) -> None:
    _once_closed(lambda: path.unlink(missing_ok=True))


def _once_closed(change: Callable[[], object]) -> None:
    if not WAITS_FOR_READERS:
        change()
        return
    for _ in range(round(PATIENCE / RETRY_AFTER)):
        try:
            change()
            return
        except PermissionError:
            time.sleep(RETRY_AFTER)
    raise PermissionError(errno.EACCES, "it is read-only or open in a program; close it and try again")
