"""What another camera or segmenter does to everyone's samples alike.

Samples are (n, height, width, frames). Lengths are in pixels of a sample FULL_HEIGHT high.
"""

from collections.abc import Callable

import numpy as np

FULL_HEIGHT = 64
HOLE_SIDE = 4
SHADOW_WIDTH = 30
CHEST = 0.25  # of the height: a lean turns about it, since frames are centred there


def thickened(samples: np.ndarray, pixels: float) -> np.ndarray:
    """A negative number of pixels thins them."""
    extreme = np.maximum if pixels > 0 else np.minimum
    reach = abs(pixels) * _pixel(samples) / 2
    moved = [_from_columns(samples, _columns(samples) + shift) for shift in (-reach, reach)]
    return extreme.reduce([samples, *moved])


def with_shadow(samples: np.ndarray, rows: float) -> np.ndarray:
    _, height, width, _ = samples.shape
    low = _rows(samples) >= height - rows * _pixel(samples)
    near = abs(_columns(samples) - width / 2) < SHADOW_WIDTH * _pixel(samples) / 2
    return np.maximum(samples, low & near)


def with_holes(samples: np.ndarray, share: float) -> np.ndarray:
    count, height, width, frames = samples.shape
    side = HOLE_SIDE * _pixel(samples)
    rows, columns = ((np.arange(length) // side).astype(int) for length in (height, width))
    kept = np.random.default_rng(0).random((count, rows[-1] + 1, columns[-1] + 1, frames)) > share
    return samples * kept[:, rows][:, :, columns]


def without_feet(samples: np.ndarray, share: float) -> np.ndarray:
    return _from_rows(samples, _rows(samples) * (1 - share))


def without_hair(samples: np.ndarray, share: float) -> np.ndarray:
    return _from_rows(samples, share * samples.shape[1] + _rows(samples) * (1 - share))


def foreshortened(samples: np.ndarray, shift: float) -> np.ndarray:
    """As from a higher or a lower camera: the waist moves by this share of the height."""
    rows = _rows(samples)
    return _from_rows(samples, rows + 4 * shift * rows * (1 - rows / samples.shape[1]))


def widened(samples: np.ndarray, factor: float) -> np.ndarray:
    """As where the pixels are not square."""
    middle = (samples.shape[2] - 1) / 2
    return _from_columns(samples, middle + (_columns(samples) - middle) / factor)


def leaning(samples: np.ndarray, slope: float) -> np.ndarray:
    """As from a camera that is not level."""
    below_chest = _rows(samples) - CHEST * samples.shape[1]
    return _from_columns(samples, _columns(samples) + slope * below_chest)


def coarse(samples: np.ndarray, factor: float) -> np.ndarray:
    """As from further away. The walker moves over the camera's pixels, so each frame has its own grid."""
    down, across = np.floor(factor * _frame_noise(samples, 2))
    samples = _from_rows(samples, (_rows(samples) + down) // factor * factor)
    return _from_columns(samples, (_columns(samples) + across) // factor * factor)


# Each flaw, with some strengths that are met.
FLAWS: dict[Callable[[np.ndarray, float], np.ndarray], tuple[float, ...]] = {
    thickened: (-2, -1, 1, 2, 3),
    with_shadow: (1, 2, 4),
    with_holes: (0.02, 0.05, 0.1),
    without_feet: (0.02, 0.04, 0.07),
    without_hair: (0.02, 0.04),
    foreshortened: (-0.03, -0.015, 0.015, 0.03),
    widened: (0.9, 0.95, 1.05, 1.1),
    leaning: (-0.06, -0.03, 0.03, 0.06),
    coarse: (2,),
}


def _pixel(samples: np.ndarray) -> float:
    return samples.shape[1] / FULL_HEIGHT


def _rows(samples: np.ndarray) -> np.ndarray:
    return np.arange(samples.shape[1])[:, None, None]


def _columns(samples: np.ndarray) -> np.ndarray:
    return np.arange(samples.shape[2])[:, None]


def _frame_noise(samples: np.ndarray, count: int) -> np.ndarray:
    """So many numbers under 1 for each frame: (count, n, 1, 1, frames)."""
    return np.random.default_rng(0).random((count, len(samples), 1, 1, samples.shape[3]))


def _from_rows(samples: np.ndarray, places: np.ndarray) -> np.ndarray:
    return _resampled(samples, places, axis=1)


def _from_columns(samples: np.ndarray, places: np.ndarray) -> np.ndarray:
    return _resampled(samples, places, axis=2)


def _resampled(samples: np.ndarray, places: np.ndarray, axis: int) -> np.ndarray:
    """Each frame rounds the places its own way. One rounding would leave marks that no camera does."""
    [rounding] = _frame_noise(samples, 1)
    sources = np.clip(places + rounding, 0, samples.shape[axis] - 1).astype(np.intp)
    return np.take_along_axis(samples, sources, axis)
