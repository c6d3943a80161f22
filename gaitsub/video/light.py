"""Bring a picture of a scene to the exposure, light and colour balance of another."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from gaitsub.video.shake import trust

FITTED_PIXELS = 1200
ROUNDS = 4
RIDGE = 1e-4  # settles the terms that a plain scene cannot tell apart
WHITE = 255
MIDDLE_GREY = 128
CLIPPED = 3  # levels from black or white
LEAST_TELLING = 0.28  # of the picture. Less may be just a walker before a white wall


class Light(NamedTuple):
    """A change of light.

    Attributes:
        gain: Of the luma, at each pixel of a thumbnail. It is a quadratic, too smooth to fit a walker.
        offsets: Added to Y, Cb and Cr after the gain.
    """

    gain: np.ndarray
    offsets: np.ndarray

    def on(self, planes: np.ndarray) -> np.ndarray:
        """Relight float32 planes (3, height, width) that cover what `gain` covers."""
        gain = cv2.resize(self.gain, planes.shape[:0:-1])
        relit = planes + self.offsets[:, None, None]
        relit[0] += (gain - 1) * planes[0]
        return relit.clip(0, WHITE, out=relit)


@lru_cache(maxsize=2)
def _surfaces(height: int, width: int) -> np.ndarray:
    down, across = np.meshgrid(np.linspace(-1, 1, height), np.linspace(-1, 1, width), indexing="ij")
    return np.array([np.ones_like(down), across, down, across**2, down**2, across * down], np.float32)


def light_between(source: np.ndarray, target: np.ndarray) -> Light:
    """What makes one thumbnail look like another that is aligned with it, whoever walks in either."""
    step = max(round((source[0].size / FITTED_PIXELS) ** 0.5), 1)
    grid = (slice(None), slice(step // 2, None, step), slice(step // 2, None, step))
    surfaces = _surfaces(*source.shape[1:])
    before = source[grid].reshape(len(source), -1)
    change = target[grid].reshape(len(source), -1) - before
    # Black bars and a burnt-out sky stay as they are in any light.
    telling = (np.abs(before[0] - WHITE / 2) < WHITE / 2 - CLIPPED) | (np.abs(change[0]) > CLIPPED)
    if telling.mean() < LEAST_TELLING:
        telling[:] = True
    change = change[:, telling]
    level = before[0, telling] / MIDDLE_GREY
    effects = np.vstack([np.ones_like(level), level * surfaces[grid].reshape(len(surfaces), -1)[:, telling]])

    residuals = change[0] - level * np.median(change[0] / np.maximum(level, 1 / MIDDLE_GREY))
    for _ in range(ROUNDS):
        weights = trust(residuals)
        weighted = effects * weights
        normal = weighted @ effects.T + RIDGE * len(level) * np.eye(len(effects))
        solution = np.linalg.solve(normal, weighted @ change[0]).astype(np.float32)
        residuals = change[0] - solution @ effects
    gain = 1 + np.tensordot(solution[1:] / MIDDLE_GREY, surfaces, 1)
    tints = change[1:] @ weights / weights.sum()
    return Light(gain, np.array([solution[0], *tints], np.float32))
