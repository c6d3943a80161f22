"""A sketch of a walk: how it was filmed and segmented, whatever a method makes of it.

Methods learn to ignore the view and the clothes, so features cannot tell which walks are alike in those.
"""

import numpy as np

from gaitsub.algebra.resample import resize
from gaitsub.algebra.stacks import Stack, map_blocks
from gaitsub.walks.spans import reduce_spans

ROWS = 16
COLUMNS = 11
EDGE_ROWS = 32
EDGE_WEIGHT = 10  # makes ragged masks about as far from smooth ones as one view is from the next
SKETCH_SIZE = ROWS * COLUMNS + 2 * EDGE_ROWS

# Parts of a sketch.
OUTLINE = slice(ROWS * COLUMNS)
TRUNK = slice(2 * COLUMNS, 10 * COLUMNS)
LEGS = slice(11 * COLUMNS, ROWS * COLUMNS)


def sketch_walks(samples: Stack, counts: np.ndarray) -> np.ndarray:
    """(walks, SKETCH_SIZE): a small average silhouette, then the density of edges at each height."""
    return reduce_spans(map_blocks(_sketch, samples), counts, np.mean)


def _sketch(block: np.ndarray) -> np.ndarray:
    frames = block.reshape(*block.shape[:3], -1)  # an average is one frame
    parts = [resize(frames.mean(axis=3, dtype=np.float32), (ROWS, COLUMNS))]
    signed = frames.view(np.int8) if frames.dtype == np.uint8 else frames
    for axis in (1, 2):
        edges = np.abs(np.diff(signed, axis=axis))
        by_height = edges.reshape(*edges.shape[:2], -1).mean(axis=2, dtype=np.float32)
        parts.append(EDGE_WEIGHT * resize(by_height, (EDGE_ROWS,)))
    return np.hstack([part.reshape(len(block), -1) for part in parts])


def sketch_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The root mean square difference of each pair of sketches: (first, second)."""
    first = first.astype(float)
    second = second.astype(float)
    squares = np.add.outer((first**2).sum(axis=1), (second**2).sum(axis=1)) - 2 * first @ second.T
    return np.sqrt(np.maximum(squares, 0) / first.shape[1])
