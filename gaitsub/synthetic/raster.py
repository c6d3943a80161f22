"""From outlines to pixels. A convex outline covers one stretch of each row, so no pixel is ever tested."""

from typing import NamedTuple

import numpy as np

from gaitsub.silhouettes.runs import Runs
from gaitsub.synthetic.camera import CORNERS, Outlines
from gaitsub.walks.spans import span_rows

HOLE_WEIGHT = 1000  # more than the solids that can overlap
COVER_CHANGES = np.array([1, -1, -HOLE_WEIGHT, HOLE_WEIGHT])  # where a solid opens and closes, and a hole
PART_CODES = 256  # a pixel's code is its nearness times this, plus its part
RIGHT_SIDE = np.arange(CORNERS // 2 + 1)
LEFT_SIDE = -RIGHT_SIDE


class Stretches(NamedTuple):
    """What each solid covers of each row, as arrays (stretches,). Columns are fractional."""

    frame: np.ndarray
    solid: np.ndarray
    row: np.ndarray
    left: np.ndarray
    right: np.ndarray

    def pixels(self, width: int) -> tuple[np.ndarray, np.ndarray]:
        """The first column, and the one after the last."""
        start = np.rint(self.left).clip(0, width).astype(np.intp)
        stop = np.rint(self.right).clip(start, width).astype(np.intp)
        return start, stop


def scan(outlines: Outlines, height: int) -> Stretches:
    rows = outlines.rows.reshape(-1, CORNERS)
    columns = outlines.columns.reshape(-1, CORNERS)
    firsts = np.ceil(rows[:, 0] - 0.5).clip(0, height).astype(np.intp)
    stops = np.ceil(rows[:, CORNERS // 2] - 0.5).clip(firsts, height).astype(np.intp)
    polygon = np.arange(len(rows)).repeat(stops - firsts)
    row = span_rows(firsts, stops - firsts)

    # With the polygons laid one below another, a single interpolation serves them all.
    origins = np.arange(len(rows)) * (float(np.ptp(rows)) + 1)
    wanted = origins[polygon] + row + 0.5
    left, right = (
        np.interp(wanted, (origins[:, None] + rows[:, side]).ravel(), columns[:, side].ravel())
        for side in (LEFT_SIDE, RIGHT_SIDE)
    )
    frame, solid = np.divmod(polygon, outlines.rows.shape[1])
    return Stretches(frame, solid, row, left, right)


def union(stretches: Stretches, holes: np.ndarray, size: tuple[int, int]) -> Runs:
    """What any solid covers, but for those that `holes` (solids,) marks, which take away."""
    height, width = size
    start, stop = stretches.pixels(width)
    line = (stretches.frame * height + stretches.row) * (width + 1)
    is_hole = holes[stretches.solid]

    # An edge is its place and, in two bits, its kind, since sorting is faster than finding an order.
    openings = 4 * (line + start) + 2 * is_hole
    closings = 4 * (line + stop) + 2 * is_hole + 1
    edges = np.sort(np.concatenate([openings, closings]))
    cover = np.cumsum(COVER_CHANGES[edges & 3])
    places = edges >> 2
    is_last_at_place = np.diff(places, append=-1) != 0
    is_covered = cover[is_last_at_place] > 0
    changes = places[is_last_at_place][np.diff(is_covered, prepend=False)]
    line, start = np.divmod(changes[::2], width + 1)
    frame, row = np.divmod(line, height)
    return Runs(frame, row, start, start + changes[1::2] - changes[::2])


def fill(runs: Runs, shape: tuple[int, int, int]) -> np.ndarray:
    """Boolean frames of `shape` (frames, height, width)."""
    frames = np.zeros(shape, bool)
    starts = np.ravel_multi_index((runs.frame, runs.row, runs.start), shape)
    frames.ravel()[span_rows(starts, runs.lengths)] = True
    return frames


def nearest_parts(
    stretches: Stretches, parts: np.ndarray, depths: np.ndarray, shape: tuple[int, int, int]
) -> np.ndarray:
    """Frames of `shape` that hold the part (solids,) of the solid with the least depth (frames, solids)."""
    _, height, width = shape
    start, stop = stretches.pixels(width)
    nearness = 1 + np.argsort(np.argsort(-depths, axis=1), axis=1)
    codes = (PART_CODES * nearness + parts).astype(np.uint16)[stretches.frame, stretches.solid]
    starts = (stretches.frame * height + stretches.row) * width + start
    frames = np.zeros(shape, np.uint16)
    np.maximum.at(frames.ravel(), span_rows(starts, stop - start), codes.repeat(stop - start))
    return (frames % PART_CODES).astype(np.uint8)
