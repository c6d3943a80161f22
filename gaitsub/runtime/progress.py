"""Progress bars."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

QUIET_SECONDS = 0.5  # a job shorter than this shows no bar


def progress(items: Iterable[T], total: int, unit: str) -> Iterable[T]:
    """The items, with a bar on standard error if a person is watching."""
    if sys.stderr is None or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, total=total, unit=f" {unit}", leave=False, delay=QUIET_SECONDS)
