"""Cut a stream of foregrounds into episodes that are short enough to hold in memory."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from gaitsub.silhouettes.parts import Parts, parts_of_runs
from gaitsub.silhouettes.runs import Runs, find_runs
from gaitsub.video.frames import Foreground
from gaitsub.video.looks import Swatch, take_swatch

LONGEST_PAUSE = 0.5  # seconds with nothing in view, after which nobody is followed any further
MOST_FRAMES = 750
MOST_RUNS = 500_000


class Episode(NamedTuple):
    """Consecutive frames of one scene.

    Attributes:
        numbers: The frames' places in the clip, (frames,).
        times: In seconds, (frames,).
        parts: Their foreground.
        swatches: The colours of some of each frame's foreground.
    """

    numbers: np.ndarray
    times: np.ndarray
    parts: Parts
    swatches: list[Swatch]


class _Seen(NamedTuple):
    number: int
    time: float
    runs: Runs
    swatch: Swatch


def find_episodes(foregrounds: Iterable[Foreground]) -> Iterator[Episode]:
    """An episode ends when the view has emptied, at a frame with a fault, or when it is full."""
    held: list[_Seen] = []
    run_count = 0
    last_occupied = 0.0
    size = (0, 0)
    for foreground in foregrounds:
        occupied = not foreground.fault and bool(foreground.mask.any())
        if occupied:
            size = foreground.mask.shape
            runs = find_runs(foreground.mask[None], first_frame=len(held))
            held.append(_Seen(foreground.number, foreground.time, runs, take_swatch(runs, foreground.pixels)))
            run_count += len(runs.row)
            last_occupied = foreground.time
        emptied = foreground.time - last_occupied > LONGEST_PAUSE
        full = len(held) >= MOST_FRAMES or run_count >= MOST_RUNS
        if held and (foreground.fault or emptied or full):
            yield _episode(held, size)
            held = []
            run_count = 0
    if held:
        yield _episode(held, size)


def _episode(held: list[_Seen], size: tuple[int, int]) -> Episode:
    numbers, times, runs, swatches = zip(*held, strict=True)
    parts = parts_of_runs(Runs.joined(runs), np.tile(size, (len(held), 1)))
    return Episode(np.array(numbers), np.array(times), parts, list(swatches))
