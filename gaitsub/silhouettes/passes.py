"""Divide a walk into passes: unbroken stretches in which one person walks one way."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gaitsub.silhouettes import reasons
from gaitsub.silhouettes.align import align, crosses_the_view
from gaitsub.silhouettes.cycles import find_period
from gaitsub.silhouettes.direction import foot_slides, needs_turning, turns_in_gait, turns_in_travel
from gaitsub.silhouettes.series import stretches
from gaitsub.silhouettes.standing import are_standing
from gaitsub.silhouettes.walker import Walker

LONGEST_GAP = 4  # in frames; shorter gaps are interpolated, and no cycle spans a longer one
LONGEST_PASS = 1000  # longer ones are divided, since the pace drifts
LONGEST_JUMP = 1.0  # in body heights; whoever is this far off in the next frame is someone else


class Pass(NamedTuple):
    """An unbroken stretch of a walk.

    Attributes:
        members: The places of its frames in the walk.
        aligned: Those frames and the ones interpolated between them, (n, height, width).
        period: The frames in one cycle, or None if it shows no cycle.
        needs_turning: Whether the gait shows that `aligned` must be mirrored to walk left.
        mirrored: Whether `aligned` was mirrored already, for its travel.
    """

    members: np.ndarray
    aligned: np.ndarray
    period: float | None
    needs_turning: bool
    mirrored: bool


def find_passes(walker: Walker, times: np.ndarray, size: tuple[int, int]) -> tuple[list[Pass], np.ndarray]:
    """The passes, and the walker's faults with those of standing and turning added.

    `times` (frames,) are in units of the usual interval between frames, and need not be whole.
    """
    faults = walker.faults.copy()
    passes = []
    waiting = list(_unbroken(walker, times))
    while waiting:
        members = waiting.pop(0)
        found = _examine(walker, members, times[members] - times[members[0]], size)
        if isinstance(found, Pass):
            passes.append(found)
            continue
        faults[members[found.frames]] = found.reason
        waiting[:0] = [members[rest] for rest in stretches(~found.frames)]
    return passes, faults


class _Interruption(NamedTuple):
    frames: np.ndarray  # which of the stretch's frames to leave out
    reason: str


def _examine(
    walker: Walker, members: np.ndarray, times: np.ndarray, size: tuple[int, int]
) -> Pass | _Interruption:
    """The stretch as a pass, or the first thing found that interrupts it. Its `times` begin at 0."""
    boxes = walker.boxes.at(members)
    if not walker.cropped:
        turning = turns_in_travel(boxes)
        if turning.any():
            return _Interruption(turning, reasons.TURNING)

    runs = walker.runs if len(members) == len(walker.faults) else walker.runs.of_frames(members)
    aligned = align(runs, boxes, walker.sizes[members, 1], size)
    frames = _fill_gaps(aligned.frames, times)
    places = times.astype(int)
    standing = are_standing(frames)[places]
    if standing.any():
        return _Interruption(standing, reasons.STANDING)

    slides = foot_slides(frames)
    turning = turns_in_gait(slides)[places]
    if turning.any():
        return _Interruption(turning, reasons.TURNING)

    period = find_period(frames, side_on=crosses_the_view(boxes))
    return Pass(members, frames, period, needs_turning(aligned, slides, walker.cropped), aligned.mirrored)


def whole_times(numbers: np.ndarray) -> np.ndarray:
    """Whole times for the frames. One unit is the usual rise in number, and a fall is a long gap."""
    rises = numbers[1:] - numbers[:-1]
    if (rises == 1).all():
        return np.arange(len(numbers))
    forwards = np.sort(rises[rises > 0])
    unit = forwards[len(forwards) // 2] if len(forwards) else 1
    steps = np.clip(np.rint(rises / unit), 1, LONGEST_GAP + 1)
    steps[rises < 0] = LONGEST_GAP + 1
    return np.r_[0, np.cumsum(steps)].astype(int)


def _unbroken(walker: Walker, times: np.ndarray) -> Iterator[np.ndarray]:
    """The places of the usable frames, in stretches with no long gap and no jump."""
    usable = np.flatnonzero(walker.faults == "")
    if not len(usable):
        return
    boxes = walker.boxes.at(usable)
    gaps = np.diff(times[usable]) > LONGEST_GAP
    jumps = np.abs(np.diff(boxes.centres)) > LONGEST_JUMP * np.maximum(boxes.heights[1:], boxes.heights[:-1])
    (breaks,) = (gaps | jumps).nonzero()
    for start, stop in pairwise([0, *(breaks + 1), len(usable)]):
        stretch = usable[start:stop]
        duration = times[stretch[-1]] - times[stretch[0]]
        if duration < LONGEST_PASS:
            yield stretch
        else:
            yield from np.array_split(stretch, 1 + int(duration) // LONGEST_PASS)


def _fill_gaps(frames: np.ndarray, times: np.ndarray) -> np.ndarray:
    """A frame for every whole time, interpolated between those at `times`."""
    if np.array_equal(times, np.arange(len(times))):
        return frames
    places = np.interp(np.arange(int(times[-1]) + 1), times, np.arange(len(times)))
    filled = frames[places.astype(int)]
    for time in np.flatnonzero(places % 1):
        earlier = int(places[time])
        share = np.float32(places[time] % 1)
        filled[time] = (1 - share) * frames[earlier] + share * frames[earlier + 1]
    return filled
