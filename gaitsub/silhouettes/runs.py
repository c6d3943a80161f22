"""Masks as horizontal runs of foreground.

A walker is a few hundred runs however large the frame is, so a whole walk fits in memory and every
later step is one array operation for all its frames.
"""

from typing import NamedTuple

import numpy as np

from gaitsub.walks.spans import span_rows


class Runs(NamedTuple):
    """Sorted by frame, row and column. A run covers the columns from `start` up to `stop`."""

    frame: np.ndarray
    row: np.ndarray
    start: np.ndarray
    stop: np.ndarray

    def where(self, keep: np.ndarray) -> "Runs":
        return self if keep.all() else Runs(*(column[keep] for column in self))


class Boxes(NamedTuple):
    """Bounding boxes. `bottom` and `right` lie just outside."""

    top: np.ndarray
    bottom: np.ndarray
    left: np.ndarray
    right: np.ndarray

    def at(self, places: np.ndarray) -> "Boxes":
        return Boxes(*(side[places] for side in self))

    def merged(self, owners: np.ndarray, count: int) -> "Boxes":
        """The box around each owner's boxes. An owner with none has a negative height."""
        merged = Boxes(*(np.full(count, start) for start in (1 << 20, -1, 1 << 20, -1)))
        for extreme, outer, inner in zip((np.minimum, np.maximum) * 2, merged, self, strict=True):
            extreme.at(outer, owners, inner)
        return merged


def find_runs(masks: np.ndarray, first_frame: int = 0) -> Runs:
    # A walker fills little of a camera frame, so look only where some frame has foreground.
    anywhere = np.asarray(masks.any(0))
    (top, bottom), (left, right) = (_extent(np.flatnonzero(anywhere.any(axis))) for axis in (1, 0))
    padded = np.zeros((len(masks), bottom - top, right - left + 2), bool)
    padded[..., 1:-1] = masks[:, top:bottom, left:right]
    flat = padded.ravel()
    places = np.flatnonzero(flat[1:] != flat[:-1])
    line, start = np.divmod(places[::2], padded.shape[2])
    frame, row = np.divmod(line, padded.shape[1])
    return Runs(frame + first_frame, row + top, start + left, start + left + places[1::2] - places[::2])


def _extent(places: np.ndarray) -> tuple[int, int]:
    return (places[0], places[-1] + 1) if len(places) else (0, 1)


def run_boxes(runs: Runs) -> Boxes:
    return Boxes(runs.row, runs.row + 1, runs.start, runs.stop)


def label_runs(runs: Runs) -> tuple[int, np.ndarray]:
    """The number of 8-connected components in all frames, and each run's component.

    Runs form shallow trees, so this union-find beats SciPy's general search and spares its import.
    """
    stride = runs.stop.max() + 2
    line = (runs.frame * (runs.row.max() + 2) + runs.row) * stride
    starts, stops = line + runs.start, line + runs.stop
    first = np.searchsorted(stops, starts + stride)
    touching = np.searchsorted(starts, stops + stride, "right") - first
    places = np.arange(len(line))
    root, upper, lower = places.copy(), places.repeat(touching), span_rows(first, touching)
    while len(upper):
        root[np.maximum(upper, lower)] = np.minimum(upper, lower)
        while not np.array_equal(higher := root[root], root):
            root = higher
        upper, lower = root[upper], root[lower]
        upper, lower = upper[upper != lower], lower[upper != lower]
    numbers = np.cumsum(root == places)
    return int(numbers[-1]), numbers[root] - 1
