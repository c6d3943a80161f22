"""Samples from aligned frames: binary half cycles, or average silhouettes in 255 grey levels."""

import numpy as np

from gaitsub.algebra.resample import interpolation_weights
from gaitsub.walks.packing import WHITE

SIXTEEN_BIT_WHITE = 65535
MOST_OVERSHOOT = 2  # resampling may lift the walker above its level, but not so far


def half_cycles(aligned: np.ndarray, cuts: np.ndarray, frames: int) -> np.ndarray:
    """Each piece between two cuts, interpolated to `frames` and made binary: (n, height, width, frames)."""
    count, height, width = aligned.shape
    pixels = aligned.reshape(count, height * width)
    samples = np.empty((max(0, len(cuts) - 1), height * width, frames), bool)
    times = np.linspace(cuts[:-1], cuts[1:], frames, axis=1).clip(0, count - 1)  # (n, frames)
    firsts = times[:, 0].astype(int)
    lengths = np.minimum(times[:, -1].astype(int) + 2, count) - firsts
    weights = interpolation_weights(lengths.max(initial=1), (times - firsts[:, None]).ravel())
    for number, (first, length) in enumerate(zip(firsts.tolist(), lengths.tolist(), strict=True)):
        own_weights = weights[:length, number * frames : (number + 1) * frames]
        np.greater(pixels[first : first + length].T @ own_weights, 0.5, out=samples[number])
    return samples.reshape(-1, height, width, frames)


def frames_at(aligned: np.ndarray, times: np.ndarray) -> np.ndarray:
    """One binary sample (height, width, frames), from frames at fractional `times` in any order."""
    return np.tensordot(aligned, interpolation_weights(len(aligned), times), (0, 0)) > 0.5


def cycle_averages(aligned: np.ndarray, period: int) -> np.ndarray:
    """The mean of each whole cycle (SBDA, eq. 32): (n, height, width)."""
    count, height, width = aligned.shape
    whole = count // period
    cycles = aligned[: whole * period].reshape(whole, period, height, width)
    return grey_levels(cycles.mean(1))


def white_level(brightest: float) -> int:
    """The level that stands for the walker in grey pictures of this maximum: 1, 255 or 65535."""
    return next((level for level in (1, WHITE) if brightest <= MOST_OVERSHOOT * level), SIXTEEN_BIT_WHITE)


def grey_levels(shares: np.ndarray) -> np.ndarray:
    return np.rint(WHITE * np.clip(shares, 0, 1)).astype(np.uint8)
