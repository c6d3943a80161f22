"""Samples from aligned frames: binary half cycles, or average silhouettes in 255 grey levels."""

from itertools import pairwise

import numpy as np

from gaitsub.algebra.resample import interpolation_weights
from gaitsub.walks.packing import WHITE


def half_cycles(aligned: np.ndarray, cuts: np.ndarray, frames: int) -> np.ndarray:
    """Each piece between two cuts, interpolated to `frames` and made binary: (n, height, width, frames)."""
    count, height, width = aligned.shape
    pixels = aligned.reshape(count, height * width)
    samples = np.empty((max(0, len(cuts) - 1), height * width, frames), bool)
    for sample, (start, stop) in zip(samples, pairwise(cuts), strict=True):
        first = max(0, int(start))
        piece = pixels[first : int(stop) + 2]
        times = np.linspace(start, stop, frames) - first
        np.greater(piece.T @ interpolation_weights(len(piece), times), 0.5, out=sample)
    return samples.reshape(-1, height, width, frames)


def cycle_averages(aligned: np.ndarray, period: int) -> np.ndarray:
    """The mean of each whole cycle (SBDA, eq. 32): (n, height, width)."""
    count, height, width = aligned.shape
    whole = count // period
    cycles = aligned[: whole * period].reshape(whole, period, height, width)
    return grey_levels(cycles.mean(1))


def grey_levels(shares: np.ndarray) -> np.ndarray:
    return np.rint(WHITE * np.clip(shares, 0, 1)).astype(np.uint8)
