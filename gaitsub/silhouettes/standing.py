"""Find the frames in which someone stands still, however their outline flickers.

Flicker is small, and new in every frame. The movement of legs is large, or carries over to the next frame.
"""

import numpy as np

from gaitsub.algebra.resample import resize
from gaitsub.silhouettes.cycles import LEAST_FRAMES, find_period
from gaitsub.silhouettes.series import stretches

LEGS_SIZE = (8, 11)  # coarse enough to average flicker away
LEAST_WINDOW = 16  # frames
WINDOW = 0.6  # of the period, so that it holds a whole step at any frame rate
MOST_PAUSES = 2  # one before a walk and one after it

# Variances of a coarse pixel of the legs. Walking gives about 0.035 from the side and 0.003 from the front.
MOST_FLICKER = 0.005
LEAST_MOVEMENT = 0.0003  # of the variance that carries over
LEAST_CARRIED_SHARE = 0.1


def are_standing(frames: np.ndarray) -> np.ndarray:
    """Which aligned frames (n, height, width) lie in a stretch where the legs keep still: (n,)."""
    count, height, _ = frames.shape
    if count < LEAST_FRAMES:
        return np.zeros(count, bool)
    legs = resize(frames[:, height // 2 :], LEGS_SIZE).reshape(count, -1).astype(np.float64)
    standing = _in_still_windows(legs, LEAST_WINDOW)
    if not standing.any():
        return standing

    # At a high frame rate, so short a window may only have caught a slow moment of a step.
    period = _walking_period(frames, standing)
    if period and WINDOW * period > LEAST_WINDOW:
        standing = _in_still_windows(legs, round(WINDOW * period))
    for stir in stretches(~standing):
        if stir.stop - stir.start < LEAST_FRAMES:
            standing[stir] = True
    return standing


def _walking_period(frames: np.ndarray, standing: np.ndarray) -> float | None:
    """A long pause would distort the period, but pauses that come with every step are part of it."""
    if standing.all() or len(stretches(standing)) > MOST_PAUSES:
        return find_period(frames)
    longest = max(stretches(~standing), key=lambda each: each.stop - each.start)
    return find_period(frames[longest])


def _in_still_windows(legs: np.ndarray, window: int) -> np.ndarray:
    """Which frames of `legs` (n, pixels) belong to any still stretch of `window` frames."""
    window = min(window, len(legs))
    variances = _window_means(_mean_squares(legs), window) - _mean_squares(_window_means(legs, window))
    # Half the squared change between neighbours is the variance that does not carry over.
    changes = _mean_squares(legs[1:] - legs[:-1])
    carried = variances - _window_means(changes, window - 1) / 2

    moving = carried > np.maximum(LEAST_MOVEMENT, LEAST_CARRIED_SHARE * variances)
    still = ~moving & (variances < MOST_FLICKER)
    return np.convolve(still, np.ones(window)) > 0


def _mean_squares(rows: np.ndarray) -> np.ndarray:
    return np.vecdot(rows, rows) / rows.shape[1]


def _window_means(values: np.ndarray, window: int) -> np.ndarray:
    """The mean of every `window` consecutive rows."""
    sums = np.zeros((len(values) + 1, *values.shape[1:]))
    values.cumsum(axis=0, out=sums[1:])
    return (sums[window:] - sums[:-window]) / window
