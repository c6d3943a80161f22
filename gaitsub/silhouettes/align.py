"""Scale the walker to one height and centre the upper body. A walker who travels right is mirrored."""

from typing import NamedTuple

import numpy as np

from gaitsub.silhouettes.painting import paint, paint_rows
from gaitsub.silhouettes.runs import Boxes, Runs
from gaitsub.silhouettes.series import drift, median, running_median

UPPER_BODY = 0.5  # bags and swinging legs move the centroid of the whole body
LEAST_TRAVEL = 0.4  # in body heights; a walker who faces the camera drifts less
MOST_GROWTH = 0.06  # of the height, for each height travelled
LARGEST_BOB = 0.08  # of the height; a head or foot that jumps further is a flaw of the mask
NEIGHBOURS = 3  # frames on either side that say where the head and feet should be


class Aligned(NamedTuple):
    """One pass at a fixed size.

    Attributes:
        frames: The share of each pixel that the walker covers, (frames, height, width).
        mirrored: Whether they were mirrored, because the walker drifts to the right.
        travel: How far right the walker goes from the middle of the frame, in body heights.
    """

    frames: np.ndarray
    mirrored: bool
    travel: float


def align(runs: Runs, boxes: Boxes, frame_widths: np.ndarray, size: tuple[int, int]) -> Aligned:
    """Frames are numbered from 0, and none is empty. `boxes` and `frame_widths` have the shape (frames,)."""
    height, width = size
    usual_heights = running_median(boxes.heights, NEIGHBOURS)
    tops = _steady(boxes.top, usual_heights)
    heights = np.maximum(_steady(boxes.bottom, usual_heights) - tops, 1)
    centres = centres_above(runs, tops + UPPER_BODY * heights)

    stature = median(heights)
    mirrored = drift(centres) > LEAST_TRAVEL * stature

    shape = (len(heights), height, width)
    row = runs.row - tops[runs.frame]
    columns = np.array([runs.start, runs.stop]) - centres[runs.frame]
    # The pickles of the large data sets have the full height already, and need only be centred.
    full_height = (heights == height) & (boxes.heights == height) & (boxes.top == tops)
    in_rows = row.min() >= 0 and row.max() < height  # a video's steadied boxes may not hold all of the body
    if full_height.all() and in_rows and not mirrored:
        frames = paint_rows(runs.frame * height + row, columns + width / 2, shape)
    else:
        if mirrored:
            columns = -columns[::-1]
        scales = (height / heights)[runs.frame]
        frames = paint(runs.frame, np.array([row, row + 1]) * scales, columns * scales + width / 2, shape)
    # Measured from the middle, a crop that grows with its walker shows no travel.
    return Aligned(frames, mirrored, drift(centres - frame_widths / 2) / stature)


def crosses_the_view(boxes: Boxes) -> bool:
    """Whether the walker travels across the frame at a steady size, and so is seen from the side."""
    travel = abs(drift(boxes.centres))
    growth = abs(drift(boxes.heights))
    return travel > LEAST_TRAVEL * boxes.heights.mean() and growth < MOST_GROWTH * travel


def _steady(edges: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Where the head or feet are missing, or a blob has joined them, follow the neighbouring frames."""
    usual = running_median(edges, NEIGHBOURS)
    jumps = np.abs(edges - usual) > LARGEST_BOB * heights
    return np.where(jumps, usual, edges)


def centres_above(runs: Runs, waists: np.ndarray) -> np.ndarray:
    """The centroid's column in each frame, of what lies above the fractional rows `waists` (frames,)."""
    shares = (waists[runs.frame] - runs.row).clip(1e-6, 1)  # never 0, in case nothing lies above
    areas = shares * runs.lengths
    moments = areas * (runs.start + runs.stop) / 2
    return np.bincount(runs.frame, moments) / np.bincount(runs.frame, areas)
