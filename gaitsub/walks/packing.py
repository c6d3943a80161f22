"""A sample is kept as one row of bytes: eight binary values to a byte, or one of 255 grey levels."""

from math import prod

import numpy as np

from gaitsub.algebra.stacks import LazyStack, Stack

WHITE = 255


def pack(samples: np.ndarray) -> np.ndarray:
    """Rows (n, bytes), from samples (n, ...) that are boolean or uint8 grey levels."""
    flat = samples.reshape(len(samples), prod(samples.shape[1:]))
    return np.packbits(flat, axis=1) if samples.dtype == bool else flat


def unpack(rows: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Samples (n, *shape) from 0 to 1: uint8 from bits, and float32 from grey levels."""
    size = prod(shape)
    if rows.shape[1] < size:
        return np.unpackbits(rows, axis=1, count=size).reshape(-1, *shape)
    return np.divide(rows, WHITE, dtype=np.float32).reshape(-1, *shape)


def unpacked(rows: Stack, shape: tuple[int, ...]) -> LazyStack:
    """The samples of `rows`, unpacked only as they are read."""
    return LazyStack((len(rows), *shape), lambda part: unpack(rows[part], shape))


def mirror(rows: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The rows of the same samples, with left and right exchanged."""
    binary = rows.shape[1] < prod(shape)
    samples = unpack(rows, shape).view(bool) if binary else rows.reshape(-1, *shape)
    return pack(samples[:, :, ::-1])
