"""Mode products on blocks of tensors (n, I_1, ..., I_N). Modes count from 0, after the sample axis."""

from collections.abc import Sequence
from math import prod

import numpy as np

from gaitsub.algebra.stacks import floating

Projections = Sequence[np.ndarray | None]  # a matrix (I_n, J_n) for each mode, or None to leave it as it is

WIDE_SLAB = 4  # slabs this many times as wide as high keep BLAS busy without a transposed copy


def mode_product(block: np.ndarray, matrix: np.ndarray, mode: int) -> np.ndarray:
    """Project one mode onto the columns of `matrix` (I_n, J_n)."""
    block = floating(block)
    matrix = matrix.astype(block.dtype, copy=False)
    before = block.shape[: mode + 1]
    size = block.shape[mode + 1]
    after = block.shape[mode + 2 :]
    if after:
        product = matrix.T @ block.reshape(prod(before), size, prod(after))
    else:
        product = block.reshape(-1, size) @ matrix
    return product.reshape(*before, matrix.shape[1], *after)


def multi_mode_product(block: np.ndarray, projections: Projections, skip: int | None = None) -> np.ndarray:
    """Project every mode that has a matrix, except `skip`."""
    for mode, matrix in enumerate(projections):
        if matrix is not None and mode != skip:
            block = mode_product(block, matrix, mode)
    return floating(block)


def last_mode_mean(block: np.ndarray) -> np.ndarray:
    """The mean over the last mode, such as the frames. `np.mean` is four times slower on so short an axis."""
    size = block.shape[-1]
    return mode_product(block, np.ones((size, 1)), block.ndim - 2)[..., 0] / size


def mode_gram(block: np.ndarray, mode: int) -> np.ndarray:
    """The sum of x x^T over all the mode's vectors x: (I_n, I_n)."""
    size = block.shape[mode + 1]
    width = prod(block.shape[mode + 2 :])
    slabs = floating(block).reshape(-1, size, width)
    if width >= WIDE_SLAB * size:
        return (slabs @ slabs.swapaxes(1, 2)).sum(axis=0)
    vectors = slabs.swapaxes(1, 2).reshape(-1, size)
    return vectors.T @ vectors


def rank_one_features(block: np.ndarray, vectors: Sequence[np.ndarray]) -> np.ndarray:
    """The tensor-to-vector projection (n, P): column p of each (I_n, P) matrix makes feature p."""
    first, *later = vectors
    count = first.shape[1]
    # The Khatri-Rao product of the later modes, (I_2 ... I_N, P), contracts them all in one product.
    khatri_rao = np.ones((1, count))
    for matrix in later:
        khatri_rao = (khatri_rao[:, None] * matrix).reshape(-1, count)
    block = floating(block)
    partial = block.reshape(-1, len(khatri_rao)) @ khatri_rao.astype(block.dtype)
    partial = partial.reshape(len(block), *first.shape)
    return np.einsum("nip,ip->np", partial, first.astype(block.dtype))
