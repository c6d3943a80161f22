"""Draw runs at another scale, with the exact share of each pixel that they cover."""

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
    row, down = _edge_marks(rows, height)
    column, across = _edge_marks(columns, width)
    row_origins = (frame * (height + 2) + row) * (width + 2)
    places = row_origins[:, None] + column
    weights = down[:, None] * across
    marks = np.bincount(places.ravel(), weights.ravel(), count * (height + 2) * (width + 2))

    # A product with a triangular matrix is a running sum, and is faster than np.cumsum.
    sum_across = np.tri(width, width + 2, dtype=np.float32).T
    sum_down = np.tri(height, height + 2, dtype=np.float32)
    summed = marks.astype(np.float32).reshape(-1, width + 2) @ sum_across
    np.matmul(sum_down, summed.reshape(count, -1, width), out=frames)


def _edge_marks(edges: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Places and weights (4, n) whose running sum is the share of each pixel between two edges (2, n)."""
    edges = np.clip(edges, 0, size)
    whole = edges.astype(np.intp)
    opening, closing = edges - whole
    places = np.concatenate([whole, whole + 1])
    weights = np.stack([1 - opening, closing - 1, opening, -closing])
    return places, weights
