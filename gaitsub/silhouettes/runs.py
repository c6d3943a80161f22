"""Masks as horizontal runs of foreground.

A walker is a few hundred runs however large the frame is, so a whole walk fits in memory and every
later step is one array operation for all its frames.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitsub.walks.spans import span_rows

BEYOND_ANY_FRAME = 1 << 20


class Runs(NamedTuple):
    """Four arrays (runs,), sorted by frame and row. A run covers the columns from `start` up to `stop`."""

    frame: np.ndarray
    row: np.ndarray
    start: np.ndarray
    stop: np.ndarray

    @classmethod
    def joined(cls, pieces: Sequence["Runs"]) -> "Runs":
        """The pieces end to end. There may be none."""
        nothing = np.zeros((4, 0), np.intp)
        return cls(*(np.concatenate(columns) for columns in zip(nothing, *pieces, strict=True)))

    @property
    def lengths(self) -> np.ndarray:
        return self.stop - self.start

    def where(self, keep: np.ndarray) -> "Runs":
        if keep.all():
            return self
        return self.at(keep)

    def at(self, places: np.ndarray | slice) -> "Runs":
        return Runs(*(column[places] for column in self))

    def in_frame_order(self) -> "Runs":
        return self.at(np.argsort(self.frame, kind="stable"))

    def of_frames(self, frames: np.ndarray) -> "Runs":
        """The runs of some frames, which are numbered anew from 0."""
        firsts = np.searchsorted(self.frame, frames)
        counts = np.searchsorted(self.frame, frames, "right") - firsts
        chosen = self.at(span_rows(firsts, counts))
        return chosen._replace(frame=np.arange(len(frames)).repeat(counts))

    def areas(self, frames: int) -> np.ndarray:
        """The foreground of each frame, in pixels."""
        return np.bincount(self.frame, self.lengths, frames)

    def boxes(self, owners: np.ndarray, count: int) -> "Boxes":
        """The box around the runs of each of `count` owners, such as frames or parts."""
        return Boxes(self.row, self.row + 1, self.start, self.stop).merged(owners, count)


class Boxes(NamedTuple):
    """Bounding boxes, as four arrays (boxes,). `bottom` and `right` lie just outside."""

    top: np.ndarray
    bottom: np.ndarray
    left: np.ndarray
    right: np.ndarray

    @property
    def heights(self) -> np.ndarray:
        return self.bottom - self.top

    @property
    def widths(self) -> np.ndarray:
        return self.right - self.left

    @property
    def centres(self) -> np.ndarray:
        """Midway between left and right."""
        return (self.left + self.right) / 2

    def at(self, places: np.ndarray) -> "Boxes":
        return Boxes(*(side[places] for side in self))

    def merged(self, owners: np.ndarray, count: int) -> "Boxes":
        """The box around each owner's boxes. An owner with none has a negative height."""
        top, left = np.full((2, count), BEYOND_ANY_FRAME)
        bottom, right = np.full((2, count), -1)
        np.minimum.at(top, owners, self.top)
        np.maximum.at(bottom, owners, self.bottom)
        np.minimum.at(left, owners, self.left)
        np.maximum.at(right, owners, self.right)
        return Boxes(top, bottom, left, right)


def find_runs(masks: np.ndarray, first_frame: int = 0) -> Runs:
    """The runs of boolean masks (frames, height, width)."""
    # A walker fills little of a camera frame, so look only where some frame has foreground.
    anywhere = np.asarray(masks.any(0))
    rows = _extent(np.asarray(anywhere.any(1)))
    columns = _extent(np.asarray(anywhere.any(0)))
    occupied = masks[:, rows, columns]

    # With background at both ends of every row, the changes along the flat array come in pairs.
    count, height, width = occupied.shape
    padded = np.zeros((count, height, width + 2), bool)
    padded[..., 1:-1] = occupied
    flat = padded.ravel()
    changes = np.flatnonzero(flat[1:] != flat[:-1])
    lengths = changes[1::2] - changes[::2]
    line, start = np.divmod(changes[::2], width + 2)
    frame, row = np.divmod(line, height)
    start += columns.start
    return Runs(frame + first_frame, row + rows.start, start, start + lengths)


def _extent(occupied: np.ndarray) -> slice:
    places = np.flatnonzero(occupied)
    if not len(places):
        return slice(0, 1)
    return slice(places[0], places[-1] + 1)


def label_runs(runs: Runs) -> tuple[int, np.ndarray]:
    """The number of 8-connected parts in all frames, and each run's part. Each row must be in order."""
    # Lay all rows on one line, with a spare row between frames. The row below is then `stride` further on.
    stride = runs.stop.max() + 2
    row_origins = (runs.frame * (runs.row.max() + 2) + runs.row) * stride
    starts = row_origins + runs.start
    stops = row_origins + runs.stop
    first_below = np.searchsorted(stops, starts + stride)
    count_below = np.searchsorted(starts, stops + stride, "right") - first_below

    upper = np.arange(len(starts)).repeat(count_below)
    lower = span_rows(first_below, count_below)
    return _components(len(starts), upper, lower)


def _components(count: int, ones: np.ndarray, others: np.ndarray) -> tuple[int, np.ndarray]:
    """The number of components among `count` nodes, and each node's. Edges join `ones` to `others`.

    This union-find is as quick as SciPy's search, whose import would add half to a worker's memory.
    """
    nodes = np.arange(count)
    roots = nodes.copy()
    while len(ones):
        roots[np.maximum(ones, others)] = np.minimum(ones, others)
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
        ones = roots[ones]
        others = roots[others]
        apart = ones != others
        ones = ones[apart]
        others = others[apart]
    numbers = np.cumsum(roots == nodes)
    return int(numbers[-1]), numbers[roots] - 1
