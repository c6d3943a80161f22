"""Between RGB pictures and full-range planes of Y, Cb and Cr."""

import cv2
import numpy as np

from gaitsub.video.frames import NO_COLOUR, Luma


def to_planes(picture: np.ndarray, luma: Luma) -> np.ndarray:
    """uint8 RGB (height, width, 3) to (3, height, width)."""
    return np.stack(cv2.split(cv2.transform(picture, _from_rgb(luma)[:3])))


def to_picture(planes: np.ndarray, luma: Luma) -> np.ndarray:
    """The inverse of `to_planes`."""
    return cv2.transform(cv2.merge(list(planes)), np.linalg.inv(_from_rgb(luma))[:3])


def _from_rgb(luma: Luma) -> np.ndarray:
    """The affine map, (4, 4)."""
    red, _, blue, one = np.eye(4)
    brightness = np.array([luma.red, 1 - luma.red - luma.blue, luma.blue, 0])
    blueness = (blue - brightness) / (2 * (1 - luma.blue)) + NO_COLOUR * one
    redness = (red - brightness) / (2 * (1 - luma.red)) + NO_COLOUR * one
    return np.array([brightness, blueness, redness, one])
