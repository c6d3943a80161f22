"""Contract every sample with one vector in each mode but one: the inner loop of rank-one methods."""

from collections.abc import Sequence
from functools import reduce
from math import prod

import numpy as np
from scipy import sparse

from gaitsub.algebra.stacks import Stack, blocks, floating, map_blocks
from gaitsub.algebra.tensor import multi_mode_product
from gaitsub.runtime.threads import thread_count, thread_map

SPARSE_SHARE = 0.15
SHARD_BLOCKS = 128


class DenseContraction:
    def __init__(self, samples: Stack) -> None:
        self.samples = samples if isinstance(samples, np.ndarray) else map_blocks(floating, samples)

    def __call__(self, vectors: Sequence[np.ndarray], mode: int) -> np.ndarray:
        columns = [vector[:, None] for vector in vectors]
        partial = map_blocks(lambda block: multi_mode_product(block, columns, skip=mode), self.samples)
        return partial.reshape(len(partial), -1).astype(np.float64)


class OutlineContraction:
    """The same result from the outline alone.

    A silhouette is almost constant down a column, so its differences along the height are sparse.
    Contracting the height with u equals contracting those differences with the suffix sums of u.
    """

    def __init__(self, samples: Stack) -> None:
        self.shape = samples.shape

        def shard(parts: list[slice]) -> list[sparse.csr_array]:
            by_mode = zip(*(_unfoldings(samples[rows]) for rows in parts), strict=True)
            return [sparse.vstack(pieces, format="csr") for pieces in by_mode]

        # Few large shards, at least one for each thread. A row's sum is the same in any shard.
        parts = list(blocks(samples))
        size = min(SHARD_BLOCKS, -(-len(parts) // thread_count()))
        groups = [parts[start : start + size] for start in range(0, len(parts), size)]
        self.shards = list(zip(*thread_map(shard, groups), strict=True))

    def __call__(self, vectors: Sequence[np.ndarray], mode: int) -> np.ndarray:
        others = [np.cumsum(vectors[0][::-1])[::-1], *vectors[1:]]
        del others[mode]
        weights = reduce(np.multiply.outer, others, np.ones(1)).ravel()
        parts = list(thread_map(lambda shard: shard @ weights, self.shards[mode]))
        partial = np.concatenate(parts).reshape(self.shape[0], -1)
        return partial.cumsum(1) if mode == 0 else partial


def contraction(samples: Stack) -> DenseContraction | OutlineContraction:
    """A function (vectors, mode) -> (n, I_mode), by whichever route is faster for these samples."""
    first = samples[next(blocks(samples))]
    outlined = first.ndim > 2 and np.mean(first[:, 1:] != first[:, :-1]) < SPARSE_SHARE
    return OutlineContraction(samples) if outlined else DenseContraction(samples)


def _unfoldings(block: np.ndarray) -> list[sparse.csr_array]:
    """For each mode, the differences with a row for each (sample, index in that mode)."""
    stride = prod(block.shape[2:])
    changed = np.empty(block.shape, bool)
    np.not_equal(block[:, 0], 0, out=changed[:, 0])
    np.not_equal(block[:, 1:], block[:, :-1], out=changed[:, 1:])
    places, values = np.flatnonzero(changed), block.ravel()
    above = np.where(places // stride % block.shape[1] > 0, values[places - stride], 0)
    steps = values[places].astype(np.float64) - above
    sample, within = np.divmod(places.astype(np.int32), prod(block.shape[1:]))

    matrices = []
    for mode, size in enumerate(block.shape[1:]):
        after = prod(block.shape[mode + 2 :])
        head, tail = np.divmod(within, after)
        head, index = np.divmod(head, size)
        shape = (len(block) * size, prod(block.shape[1:]) // size)
        entries = sparse.coo_array((steps, (sample * size + index, head * after + tail)), shape=shape)
        entries.has_canonical_format = True  # no entry repeats, so skip the search for duplicates
        matrices.append(entries.tocsr())
    return matrices
