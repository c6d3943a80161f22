"""Draw runs at another scale, with the exact share of each pixel that they cover."""

from functools import lru_cache

import numpy as np

from gaitsub.silhouettes.runs import Runs

CHUNK_PIXELS = 1 << 17  # as many frames are painted at once as fit in the processor's cache


def paint(frame: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Frames of `shape` (frames, height, width), from rectangles that do not overlap.

    Args:
        frame: The frame of each rectangle, in rising order, (rectangles,).
        rows: Their upper and lower edges in fractional pixels, (2, rectangles).
        columns: Their left and right edges, (2, rectangles).
    """
    count, height, width = shape
    frames = np.empty(shape, np.float32)
    step = max(1, CHUNK_PIXELS // (height * width))
    for first in range(0, count, step):
        own = slice(*np.searchsorted(frame, [first, first + step]))
        _fill(frames[first : first + step], frame[own] - first, rows[:, own], columns[:, own])
    return frames


def paint_rows(lines: np.ndarray, columns: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """As `paint` but far quicker, for rectangles that are each one whole row high, in reading order.

    Args:
        lines: The row of each rectangle, counted through all frames, (rectangles,).
        columns: Their left and right edges in fractional pixels, (2, rectangles).
    """
    count, height, width = shape
    edges = columns.clip(0, width)
    whole = edges.astype(np.intp)
    places = whole + width * lines

    # Background and foreground take turns between the edges. A spare pixel takes an edge at the very end.
    bounds = np.concatenate([[0], np.column_stack(places).ravel(), [count * height * width + 1]])
    inside = np.zeros(places.size + 1, bool)
    inside[1::2] = True
    pixels = inside.repeat(bounds[1:] - bounds[:-1]).astype(np.float32)

    opening, closing = (edges - whole).astype(np.float32)
    np.subtract.at(pixels, places[0], opening)
    np.add.at(pixels, places[1], closing)
    return pixels[:-1].reshape(shape)


def thumbnails(runs: Runs, sizes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Whole frames of `sizes` (frames, 2), each fitted into the middle of a picture of `size`."""
    scales = np.min(size / sizes, axis=1)
    margins = (size - scales[:, None] * sizes) / 2
    rows = np.stack([runs.row, runs.row + 1]) * scales[runs.frame] + margins[runs.frame, 0]
    columns = np.stack([runs.start, runs.stop]) * scales[runs.frame] + margins[runs.frame, 1]
    return paint(runs.frame, rows, columns, (len(sizes), *size))


def _fill(frames: np.ndarray, frame: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> None:
    """Mark the corners of the rectangles, then take running sums across and down."""
    count, height, width = frames.shape
    marks = _corner_marks(frame, rows, columns, frames.shape).astype(np.float32)
    summed = marks.reshape(-1, width + 2) @ _running_sum(width).T
    np.matmul(_running_sum(height), summed.reshape(count, -1, width), out=frames)


def _corner_marks(
    frame: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, ...]
) -> np.ndarray:
    """The marks of all frames, each with two spare rows and columns, as one flat array."""
    count, height, width = shape
    row, down = _edge_marks(rows, height)
    column, across = _edge_marks(columns, width)
    row_origins = (frame * (height + 2) + row) * (width + 2)
    marks = np.zeros(count * (height + 2) * (width + 2))
    for origins, share in zip(row_origins, down, strict=True):
        np.add.at(marks, (origins + column).ravel(), (share * across).ravel())
    return marks


@lru_cache(maxsize=8)
def _running_sum(size: int) -> np.ndarray:
    """A product with this triangular matrix (size, size + 2) is a running sum, and faster than np.cumsum."""
    return np.tri(size, size + 2, dtype=np.float32)


def _edge_marks(edges: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Places and weights (4, n) whose running sum is the share of each pixel between two edges (2, n)."""
    edges = edges.clip(0, size)
    whole = edges.astype(np.intp)
    opening, closing = edges - whole
    places = np.concatenate([whole, whole + 1])
    weights = np.array([1 - opening, closing - 1, opening, -closing])
    return places, weights
