"""Contract every sample with one vector in each mode but one: the inner loop of rank-one methods."""

from collections.abc import Sequence
from functools import reduce
from math import ceil, prod

import numpy as np
from scipy import sparse

from gaitsub.algebra.stacks import Stack, blocks, floating, map_blocks
from gaitsub.algebra.tensor import multi_mode_product
from gaitsub.runtime.threads import thread_count, thread_map

SPARSE_SHARE = 0.15  # with fewer entries on the outline than this, the sparse product is the faster
SHARD_BLOCKS = 128  # the most blocks in one sparse matrix, which bounds the memory that building it takes
HEIGHT_MODE = 0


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
    """

    def __init__(self, samples: Stack) -> None:
        self.count = len(samples)

        def shard(parts: list[slice]) -> list[sparse.csr_array]:
            by_block = [_unfolded_differences(samples[rows]) for rows in parts]
            return [sparse.vstack(pieces, format="csr") for pieces in zip(*by_block, strict=True)]

        # Few large shards, at least one for each thread. A row's sum is the same in any shard.
        parts = list(blocks(samples))
        size = min(SHARD_BLOCKS, ceil(len(parts) / thread_count()))
        groups = [parts[start : start + size] for start in range(0, len(parts), size)]
        self.shards_by_mode = list(zip(*thread_map(shard, groups), strict=True))

    def __call__(self, vectors: Sequence[np.ndarray], mode: int) -> np.ndarray:
        suffix_sums = np.cumsum(vectors[HEIGHT_MODE][::-1])[::-1]
        others = [suffix_sums, *vectors[1:]]
        del others[mode]
        weights = reduce(np.multiply.outer, others, np.ones(1)).ravel()
        parts = list(thread_map(lambda shard: shard @ weights, self.shards_by_mode[mode]))
        partial = np.concatenate(parts).reshape(self.count, -1)
        # Where the height is left out, the result is still in differences.
        return partial.cumsum(axis=1) if mode == HEIGHT_MODE else partial


def contraction(samples: Stack) -> DenseContraction | OutlineContraction:
    """A function (vectors, mode) -> (n, I_mode), by whichever route is faster for these samples."""
    first_block = samples[next(blocks(samples))]
    if first_block.ndim == 2:
        return DenseContraction(samples)
    on_outline = first_block[:, 1:] != first_block[:, :-1]
    if on_outline.size and on_outline.mean() < SPARSE_SHARE:
        return OutlineContraction(samples)
    return DenseContraction(samples)


def _differences(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The entries that differ from the one above, with zeros above the top: flat places, and the steps."""
    height = block.shape[1]
    row_size = prod(block.shape[2:])
    changed = np.empty(block.shape, bool)
    np.not_equal(block[:, 0], 0, out=changed[:, 0])
    np.not_equal(block[:, 1:], block[:, :-1], out=changed[:, 1:])
    places = np.flatnonzero(changed)

    values = block.ravel()
    below_top = places // row_size % height > 0
    above = np.where(below_top, values[places - row_size], 0)
    return places, values[places].astype(np.float64) - above


def _unfolded_differences(block: np.ndarray) -> list[sparse.csr_array]:
    """For each mode, a matrix (n * I_n, the other modes), with a row for each sample and index."""
    places, steps = _differences(block)
    sample_size = prod(block.shape[1:])
    sample, place_in_sample = np.divmod(places.astype(np.int32), sample_size)

    matrices = []
    for mode, size in enumerate(block.shape[1:]):
        later_size = prod(block.shape[mode + 2 :])
        up_to_mode, later = np.divmod(place_in_sample, later_size)
        earlier, index = np.divmod(up_to_mode, size)
        rows = sample * size + index
        columns = earlier * later_size + later
        entries = sparse.coo_array((steps, (rows, columns)), shape=(len(block) * size, sample_size // size))
        entries.has_canonical_format = True  # no entry repeats, so skip the search for duplicates
        matrices.append(entries.tocsr())
    return matrices
