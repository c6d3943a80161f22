"""A sketch of a walk: how it was filmed and segmented, whatever a method makes of it.

Methods learn to ignore the view and the clothes, so features cannot tell which walks are alike in those.
"""

import numpy as np

from gaitsub.algebra.resample import resize
from gaitsub.algebra.stacks import Stack, map_blocks
from gaitsub.algebra.tensor import last_mode_mean
from gaitsub.walks.spans import reduce_spans

ROWS = 16
COLUMNS = 11
EDGE_ROWS = 32
EDGE_WEIGHT = 10  # makes ragged masks about as far from smooth ones as one view is from the next
GRAINS = 5
LEAST_GRAIN = 2e-4  # added to each density, since the rarest are often zero
FRAME_STEP = 4  # edges are counted in these frames only
BLOCK_VALUES = 1 << 17  # a block has many temporary copies, and they should stay in the cache

# The parts of a sketch.
OUTLINE = slice(ROWS * COLUMNS)  # a small average silhouette
CHEST = slice(2 * COLUMNS, 6 * COLUMNS)
TRUNK = slice(2 * COLUMNS, 10 * COLUMNS)
LEGS = slice(11 * COLUMNS, ROWS * COLUMNS)
SHAPE = slice(OUTLINE.stop + 2 * EDGE_ROWS)  # the outline, and the density of edges at each height
GRAIN = slice(SHAPE.stop, SHAPE.stop + GRAINS)  # the logarithms of the densities of the finest patterns
SKETCH_SIZE = GRAIN.stop


def sketch_walks(samples: Stack, counts: np.ndarray) -> np.ndarray:
    """(walks, SKETCH_SIZE), from samples that lie end to end, `counts` to a walk."""
    sketches = reduce_spans(map_blocks(_sketch, samples, BLOCK_VALUES), counts, np.mean)
    sketches[:, GRAIN] = np.log(sketches[:, GRAIN] + LEAST_GRAIN)
    return sketches


def _sketch(block: np.ndarray) -> np.ndarray:
    frames = block.reshape(*block.shape[:3], -1)  # an average is one frame
    outline = resize(last_mode_mean(frames), (ROWS, COLUMNS))

    some = np.ascontiguousarray(frames[..., ::FRAME_STEP], np.int8 if frames.dtype == np.uint8 else None)
    downwards = np.diff(some, axis=1)
    across = np.diff(some, axis=2)
    corners = np.diff(downwards, axis=2)
    thin_rows = np.abs(np.diff(downwards, axis=1)) > 1
    thin_columns = np.abs(np.diff(across, axis=2)) > 1
    by_height = [_row_densities(each) for each in (downwards, across, corners, thin_rows, thin_columns)]

    edges = [EDGE_WEIGHT * resize(densities, (EDGE_ROWS,)) for densities in by_height[:2]]
    grain = [densities.mean(axis=1) for densities in by_height]
    return np.column_stack([outline.reshape(len(block), -1), *edges, *grain])


def _row_densities(pattern: np.ndarray) -> np.ndarray:
    """(n, height), from (n, height, width, frames)."""
    return np.abs(pattern).reshape(*pattern.shape[:2], -1).mean(axis=2, dtype=np.float32)


def sketch_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The root mean square difference of each pair of sketches: (first, second)."""
    first = first.astype(float)
    second = second.astype(float)
    squares = np.add.outer((first**2).sum(axis=1), (second**2).sum(axis=1)) - 2 * first @ second.T
    return np.sqrt(np.maximum(squares, 0) / first.shape[1])
