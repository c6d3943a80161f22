"""Small operations on series that have one value for each frame."""

from functools import lru_cache

import numpy as np


def median(values: np.ndarray) -> float:
    """As np.median, whose overhead on series this short would be a tenth of preprocessing."""
    ordered = sorted(values.tolist())
    return (ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


def running_median(values: np.ndarray, reach: int) -> np.ndarray:
    """The median of each value and the `reach` values on either side of it."""
    windows = values[_window_places(len(values), reach)]
    windows.sort()
    return windows[:, reach]


@lru_cache(maxsize=256)
def _window_places(count: int, reach: int) -> np.ndarray:
    """The places around each of `count` values, reflected at the ends: (count, 2 * reach + 1)."""
    there_and_back = max(1, 2 * (count - 1))
    places = (np.arange(count)[:, None] + np.arange(-reach, reach + 1)) % there_and_back
    return np.minimum(places, there_and_back - places)


@lru_cache(maxsize=1024)
def spread_places(count: int, wanted: int) -> np.ndarray:
    """The places of `wanted` among `count` values, from the first to the last."""
    return np.linspace(0, count - 1, wanted).astype(int)


def drift(values: np.ndarray) -> float:
    """The change from the first frame to the last, by a straight-line fit."""
    time = np.arange(len(values)) - (len(values) - 1) / 2
    return float(len(values) * (time @ values) / max(time @ time, 1))


def stretches(chosen: np.ndarray) -> list[slice]:
    """The unbroken stretches of true values."""
    changes = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
    return [slice(start, stop) for start, stop in changes.reshape(-1, 2).tolist()]


def reversals(path: np.ndarray, least: float) -> list[int]:
    """The places where a path turns back, having come at least `least` and going back as far."""
    values = path.tolist()
    found = []
    heading = 0  # 1 while rising, -1 while falling, and 0 until the path has moved far enough to say
    lowest = highest = 0
    for place, value in enumerate(values):
        if value < values[lowest]:
            lowest = place
        if value > values[highest]:
            highest = place
        if heading <= 0 and value - values[lowest] >= least:
            if heading:
                found.append(lowest)
            heading = 1
            highest = place
        elif heading >= 0 and values[highest] - value >= least:
            if heading:
                found.append(highest)
            heading = -1
            lowest = place
    return found
