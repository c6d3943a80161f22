"""Resampling as a matrix, so that it is one mode product for a whole block of samples."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from gaitsub.algebra.tensor import multi_mode_product


def interpolation_weights(size: int, places: np.ndarray, width: float = 1) -> np.ndarray:
    """A matrix (size, places) that interpolates linearly, smoothing over `width` entries."""
    distances = np.abs(np.arange(size)[:, None] - np.clip(places, 0, size - 1))
    weights = np.maximum(0, 1 - distances / width)
    return (weights / weights.sum(axis=0)).astype(np.float32)


@cache
def resize_weights(old: int, new: int) -> np.ndarray:
    """A matrix (old, new) that resizes one mode. When it shrinks, each new entry averages those it covers."""
    centres = (np.arange(new) + 0.5) * old / new - 0.5
    return interpolation_weights(old, centres, width=max(1, old / new))


def reduced_shape(shape: Sequence[int], most_rows: int) -> list[int]:
    """An image's (height, width), in the same proportions but no taller than `most_rows`."""
    scale = min(1, most_rows / shape[0])
    return [max(1, round(size * scale)) for size in shape]


def resize(block: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    """Resize the leading modes of a block of samples, without aliasing."""
    sizes = zip(block.shape[1:], shape, strict=False)
    matrices = [None if old == new else resize_weights(old, new) for old, new in sizes]
    return multi_mode_product(block, matrices)
