"""Contract every sample with one vector in each mode but one: the inner loop of rank-one methods."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from math import ceil

import numpy as np

from gaitsub.algebra.outline import Outline
from gaitsub.algebra.stacks import Stack, blocks, floating, map_blocks
from gaitsub.algebra.tensor import multi_mode_product
from gaitsub.runtime.threads import quick_map, thread_map

SPARSE_SHARE = 0.15  # with fewer entries on the outline than this, the sparse product is the faster
SHARD_BLOCKS = 24  # a shard of this many is worth waking a thread for, and its sums stay in the cache
HEIGHT_MODE = 0
SCIPY_PARTS = ("sparse", "linalg")  # for `scipy_threads`: what contractions and `leading_axis` use


class DenseContraction:
    """Called with a vector (I_n,) for each mode and the mode to leave out, it returns (n, I_mode)."""

    def __init__(self, samples: Stack) -> None:
        self.samples = samples if isinstance(samples, np.ndarray) else map_blocks(floating, samples)

    def __call__(self, vectors: Sequence[np.ndarray], mode: int) -> np.ndarray:
        columns = [vector[:, None] for vector in vectors]
        partial = map_blocks(lambda block: multi_mode_product(block, columns, skip=mode), self.samples)
        return partial.reshape(len(partial), -1).astype(np.float64)


class OutlineContraction:
    """The result of `DenseContraction`, from the outline alone.

    A silhouette is almost constant down a column, so its differences along the height are sparse.
    Contracting the height with u equals contracting those differences with the suffix sums of u.

    The last mode is contracted first, and that is kept until its vector changes. So a thread that
    brings vectors of its own needs a `copy.copy`.
    """

    def __init__(self, samples: Stack) -> None:
        parts = list(blocks(samples))
        size = ceil(len(parts) / ceil(len(parts) / SHARD_BLOCKS))
        groups = [parts[start : start + size] for start in range(0, len(parts), size)]
        self.shards = list(thread_map(lambda group: Outline(samples, group), groups))
        self.shape = samples.shape
        self.last_vector = np.zeros(0)
        self.fibre_sums: dict[Outline, np.ndarray] = {}

    def __call__(self, vectors: Sequence[np.ndarray], mode: int) -> np.ndarray:
        *leading, last = vectors
        if not np.array_equal(last, self.last_vector):
            self.last_vector = last.copy()
            self.fibre_sums = {}
        leading[HEIGHT_MODE] = np.cumsum(leading[HEIGHT_MODE][::-1])[::-1]
        if mode < len(leading):
            leading[mode] = np.ones(len(leading[mode]))
        weights = reduce(np.multiply.outer, leading).ravel()  # of each place
        partial = np.empty((self.shape[mode + 1], self.shape[0]))

        def fill(shard: Outline) -> None:
            matrix = shard.by_mode[mode]
            if mode < len(leading):
                if shard not in self.fibre_sums:
                    self.fibre_sums[shard] = shard.fibre_sums(last)
                matrix = shard.with_sums(mode, self.fibre_sums[shard])
            partial[:, shard.rows] = (matrix @ weights).reshape(len(partial), -1)

        quick_map(fill, self.shards)
        if mode == HEIGHT_MODE:  # the result is still in differences; `np.cumsum` is three times slower
            for above, row in pairwise(partial):
                row += above
        return partial.T


def contraction(samples: Stack) -> DenseContraction | OutlineContraction:
    """A function (vectors, mode) -> (n, I_mode), by whichever route is faster for these samples."""
    first_block = samples[next(blocks(samples))]
    if first_block.ndim == 2:
        return DenseContraction(samples)
    on_outline = first_block[:, 1:] != first_block[:, :-1]
    if on_outline.size and on_outline.mean() < SPARSE_SHARE:
        return OutlineContraction(samples)
    return DenseContraction(samples)
