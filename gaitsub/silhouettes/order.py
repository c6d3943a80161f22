"""Tell whether a walk's frames are in the order of time, or have been shuffled.

In a walk, how alike two frames are depends on the lag between them: neighbours are alike, and so are frames
a step apart, which still holds at a rate too low for neighbours to be. After a shuffle no lag is special.
Evidence is counted in standard deviations of what a shuffle would give.

Unpadded numbers that were sorted as text (1, 10, 11, ..., 2, 20) misplace too few frames for that to show.
But that order is known, so it can be undone, and the walk is then far smoother.
"""

from functools import lru_cache

import numpy as np

from gaitsub.silhouettes.painting import paint
from gaitsub.silhouettes.runs import Boxes, Runs

LEAST_FRAMES = 32  # with fewer, a walk at a low rate may show no more order than a shuffle
MOST_FRAMES = 128  # that are compared with one another
SIZE = (16, 12)
SMOOTH = 3.0  # evidence from neighbours that settles the order
PATTERNED = 4.0  # and from all lags together
SMOOTHER = 0.6  # of the roughness as given


def are_out_of_order(runs: Runs, boxes: Boxes, usable: np.ndarray) -> bool:
    """Of one walker's frames. `usable` says which of them hold the whole walker, (frames,)."""
    frames = np.flatnonzero(usable)
    if len(frames) < LEAST_FRAMES:
        return False
    return _are_sorted_as_text(boxes, usable) or _are_shuffled(runs, boxes, frames)


def _are_shuffled(runs: Runs, boxes: Boxes, frames: np.ndarray) -> bool:
    if _change_smoothly(boxes.at(frames)):
        return False
    frames = frames[:MOST_FRAMES]
    by_lag = _evidence_by_lag(_small_bodies(runs.of_frames(frames), boxes.at(frames)))
    # The mean square of so many standard normal numbers is 1, with the variance 2 / their number.
    patterned = (np.mean(by_lag**2) - 1) * np.sqrt(len(by_lag) / 2)
    return bool(by_lag[0] < SMOOTH and patterned < PATTERNED)


def _are_sorted_as_text(boxes: Boxes, usable: np.ndarray) -> bool:
    measures = np.column_stack([boxes.centres, boxes.widths, boxes.heights])

    def roughness(order: np.ndarray) -> float:
        series = measures[order[usable[order]]]
        changes = series[1:] - series[:-1]
        return float(np.vdot(changes, changes))

    as_given = roughness(np.arange(len(usable)))
    return any(roughness(_by_number(len(usable), first)) < SMOOTHER * as_given for first in (0, 1))


@lru_cache(maxsize=256)
def _by_number(count: int, first: int) -> np.ndarray:
    """The order that undoes a sort as text of `count` numbers from `first` on."""
    return np.argsort(sorted(range(first, first + count), key=str))


def _change_smoothly(boxes: Boxes) -> bool:
    """Whether the place, width or height follows on from frame to frame. This settles nearly every walk."""
    for series in (boxes.centres, boxes.widths, boxes.heights):
        deviations = series - series.mean()
        carried = deviations[:-1] @ deviations[1:]
        if carried * np.sqrt(len(series)) > SMOOTH * (deviations @ deviations):
            return True
    return False


def _small_bodies(runs: Runs, boxes: Boxes) -> np.ndarray:
    """(frames, pixels). Each is scaled by its own box, since `align` would let neighbours steady it."""
    height, width = SIZE
    count = len(boxes.top)
    scales = (height / boxes.heights)[runs.frame]
    row = runs.row - boxes.top[runs.frame]
    columns = np.array([runs.start, runs.stop]) - boxes.centres[runs.frame]
    bodies = paint(
        runs.frame, np.array([row, row + 1]) * scales, columns * scales + width / 2, (count, *SIZE)
    )
    return bodies.reshape(count, -1)


def _evidence_by_lag(bodies: np.ndarray) -> np.ndarray:
    """How much more alike than any two frames those at each lag are, from 1 to half the walk: (lags,)."""
    count = len(bodies)
    moving = bodies - bodies.mean(0)
    moving /= np.linalg.norm(moving, axis=1, keepdims=True) + 1e-6  # so that one bad mask cannot dominate
    earlier, later = np.triu_indices(count, 1)
    likeness = (moving @ moving.T)[earlier, later]
    likeness = (likeness - likeness.mean()) / (likeness.std() + 1e-6)
    lags = np.arange(1, count // 2 + 1)
    sums = np.bincount(later - earlier, likeness)[lags]
    return sums / np.sqrt(count - lags)
