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
        if len(pieces) == 1:
            return pieces[0]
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
        firsts = self.frame.searchsorted(frames)
        counts = self.frame.searchsorted(frames, "right") - firsts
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
    (changes,) = (flat[1:] != flat[:-1]).nonzero()
    openings = changes[::2]
    closings = changes[1::2]
    line = openings // (width + 2)
    frame = line // height
    row = line - frame * height + rows.start
    origins = line * (width + 2) - columns.start
    return Runs(frame + first_frame, row, openings - origins, closings - origins)


def _extent(occupied: np.ndarray) -> slice:
    (places,) = occupied.nonzero()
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
    first_above = stops.searchsorted(starts - stride)

    reaches = stops - stride

    # Each run hangs from the first one that it touches in the row above. The few that touch more join trees.
    parents = np.where(starts[first_above] <= reaches, first_above, np.arange(len(starts)))
    (joining,) = (starts.take(first_above + 1, mode="clip") <= reaches).nonzero()
    second_above = first_above[joining] + 1
    counts = starts.searchsorted(reaches[joining], "right") - second_above
    return _components(parents, joining.repeat(counts), span_rows(second_above, counts))


def _components(parents: np.ndarray, ones: np.ndarray, others: np.ndarray) -> tuple[int, np.ndarray]:
    """The number of components, and each node's, in a forest whose further edges join `ones` to `others`.

    No node has a parent after it. This union-find is quicker than SciPy's search, whose import would
    add half to a worker's memory.
    """
    count, labels = _trees(parents)
    while (apart := labels[ones] != labels[others]).any():
        ones = ones[apart]
        others = others[apart]
        ends = np.array([labels[ones], labels[others]])
        parents = np.arange(count)
        parents[ends.max(0)] = ends.min(0)
        count, merged = _trees(parents)
        labels = merged[labels]
    return count, labels


def _trees(parents: np.ndarray) -> tuple[int, np.ndarray]:
    """The number of trees in a forest, and each node's. A root is its own parent."""
    numbers = (parents == np.arange(len(parents))).cumsum()
    roots = parents
    while ((higher := roots.take(roots)) != roots).any():
        roots = higher.take(higher)
    return int(numbers[-1]), numbers[roots] - 1
