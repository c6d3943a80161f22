"""Find a walker's own outline in the frames where they have merged with someone else.

Their other steps predict where they are. Foreground that the prediction cannot account for is the other's.
Only near that does the prediction stand in for the outline. Lengths are shares of the body's height.
"""

from typing import NamedTuple

import cv2
import numpy as np

from gaitsub.silhouettes import reasons
from gaitsub.silhouettes.align import UPPER_BODY, centres_above
from gaitsub.silhouettes.runs import Runs, find_runs
from gaitsub.silhouettes.walker import Walker

FURTHEST_CYCLES = 2  # from the crossing, within which frames are used to predict it
WINDOW = np.array([1.2, 1.4])  # the height and width within which a walker is sought
POSSIBLE = 0.2  # the share of the other steps that must cover a pixel, for it to be perhaps the walker's
LIKELY = 0.5  # and for it to be theirs where it cannot be seen
SLACK = 0.02  # by which an outline may stray from the prediction
HIDDEN_REACH = 0.05  # of the other, beyond what is seen of them
LEAST_SHOWN = 0.6  # of the predicted area; if less of it is foreground, the prediction is wrong


class _Place(NamedTuple):
    """Where the walker is in one frame: the row and column (2,) of their middle, and their height."""

    middle: np.ndarray
    height: float

    def corner(self, size: np.ndarray) -> np.ndarray:
        """The first row and column of a window of that size around them."""
        return np.rint(self.middle - size / 2).astype(int)


def own_outlines(
    walker: Walker, foreground: Runs, ticks: np.ndarray, gap: np.ndarray, alone: np.ndarray, period: float
) -> dict[int, Runs]:
    """The walker's runs in each merged frame that can be predicted.

    Args:
        walker: In the frames of one track.
        foreground: All that moves in those frames.
        ticks: Their times, (frames,).
        gap: The frames between two passes.
        alone: The frames of those passes.
        period: The ticks in a cycle.
    """
    merged = gap[walker.faults[gap] == reasons.MERGED]
    if not len(merged):
        return {}
    alone = alone[np.abs(ticks[alone] - ticks[gap].mean()) < FURTHEST_CYCLES * period]
    path = _path(walker, ticks, alone)

    outlines = {}
    for frame in merged.tolist():
        weights = _phase_weights(ticks[alone] - ticks[frame], period)
        if not weights.any():
            continue
        here = path[frame]
        size = np.rint(here.height * WINDOW).astype(int)
        steps = [_moved(walker.runs, source, path[source], here, size) for source in alone[weights > 0]]
        predicted = np.average(steps, axis=0, weights=weights[weights > 0])
        top, left = corner = here.corner(size)
        own = _own_part(_window(foreground, frame, corner, size), predicted, here.height)
        if own.sum() > LEAST_SHOWN * predicted.sum():
            runs = find_runs(own[None], first_frame=frame)
            outlines[frame] = Runs(runs.frame, runs.row + top, runs.start + left, runs.stop + left)
    return outlines


def with_outlines(walker: Walker, outlines: dict[int, Runs]) -> Walker:
    """As if they had been alone in those frames."""
    frames = list(outlines)
    others = walker.runs.where(~np.isin(walker.runs.frame, frames))
    runs = Runs.joined([others, *outlines.values()]).in_frame_order()
    faults = walker.faults.copy()
    faults[frames] = ""
    return walker._replace(runs=runs, boxes=runs.boxes(runs.frame, len(faults)), faults=faults)


def _path(walker: Walker, ticks: np.ndarray, alone: np.ndarray) -> list[_Place]:
    """For each frame, from straight lines. The sway of a step comes with the frames that predict it."""
    boxes = walker.boxes.at(alone)
    rows = (boxes.top + boxes.bottom) / 2
    columns = centres_above(walker.runs.of_frames(alone), boxes.top + UPPER_BODY * boxes.heights)
    slopes, starts = np.polyfit(ticks[alone], np.column_stack([rows, columns, boxes.heights]), 1)
    return [_Place(each[:2], each[2]) for each in starts + np.outer(ticks, slopes)]


def _phase_weights(lags: np.ndarray, period: float) -> np.ndarray:
    """They interpolate between the two frames around each whole number of steps."""
    step = period / 2
    misses = np.abs(lags - step * np.rint(lags / step))
    return np.maximum(1 - misses, 0)


def _moved(runs: Runs, frame: int, there: _Place, here: _Place, size: np.ndarray) -> np.ndarray:
    """The window around `here`, with the walker of a frame in which they were `there`."""
    mask = _window(runs, frame, there.corner(size), size).astype(np.float32)
    scale = here.height / there.height
    down, across = here.middle - here.corner(size) - scale * (there.middle - there.corner(size))
    return cv2.warpAffine(mask, np.array([[scale, 0, across], [0, scale, down]]), mask.shape[::-1])


def _window(runs: Runs, frame: int, corner: np.ndarray, size: np.ndarray) -> np.ndarray:
    """A part of one frame's mask, which may reach beyond the frame."""
    top, left = corner
    height, width = size
    own = runs.of_frames(np.array([frame]))
    own = own.where((own.row >= top) & (own.row < top + height))
    starts, stops = np.maximum([own.start - left, own.stop - left], 0)
    mask = np.zeros((height, width), bool)
    for row, start, stop in zip(own.row - top, starts, stops, strict=True):
        mask[row, start:stop] = True
    return mask


def _own_part(foreground: np.ndarray, predicted: np.ndarray, height: float) -> np.ndarray:
    def grown(mask: np.ndarray, reach: float) -> np.ndarray:
        side = 2 * round(reach * height) + 1
        return cv2.dilate(mask.view(np.uint8), np.ones((side, side), np.uint8)).view(bool)

    other = foreground & ~grown(predicted > POSSIBLE, SLACK)
    shared = grown(other, HIDDEN_REACH)
    return foreground & (~shared | (predicted > LIKELY))
