"""Geometric changes to stacks of pictures (n, frames, height, width). All frames of a sample move alike."""

from functools import cache

import numpy as np

INSIDE_LAST_COLUMN = 1.001  # the width less this is the last place that has a right-hand neighbour
FAINTEST_WEIGHT = 1e-4  # a window's tails are cut here, because denormal numbers are slow

STRAIGHTENING_SIGMA = 4  # rows over which the body's centre and spread are smoothed
STRAIGHT_SPREAD = 8  # pixels: the standard deviation of every row afterwards
EMPTY_MASS = 1e-2  # added to a row's mass, so that an empty one has a centre

WAVES = 4  # along the body, for the heights of an invented person's joints and again for their girths
PHYSIQUE_SIZE = 2 * WAVES
JOINT_DEVIATION = 0.02  # of the height, in the longest wave
GIRTH_DEVIATION = 0.07  # of the logarithm of the width, in each wave


def tent(distance: np.ndarray) -> np.ndarray:
    """The weights of linear interpolation."""
    return np.maximum(0, 1 - np.abs(distance)).astype(np.float32, copy=False)


def heights(pictures: np.ndarray) -> np.ndarray:
    """Each row's place from 0 at the head to 1 at the feet: (height, 1)."""
    height = pictures.shape[2]
    return ((np.arange(height, dtype=np.float32) + 0.5) / height)[:, None]


def offsets(pictures: np.ndarray) -> np.ndarray:
    """Each column's distance from the middle, in pixels: (width,)."""
    width = pictures.shape[3]
    return np.arange(width, dtype=np.float32) - (width - 1) / 2


def sample_rows(pictures: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Take each row from the height `places` (n, 1, height, 1)."""
    height = pictures.shape[2]
    sources = np.clip(places * height - 0.5, 0, height - 1)
    return tent(np.arange(height, dtype=np.float32) - sources) @ pictures


def sample_columns(pictures: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Take each pixel from the offset `places` (n, 1, height, width) in its own row."""
    width = pictures.shape[3]
    sources = np.clip(places + (width - 1) / 2, 0, width - INSIDE_LAST_COLUMN)
    columns = np.floor(sources)
    flat = pictures.ravel()
    row_starts = np.arange(0, flat.size, width).reshape(*pictures.shape[:3], 1)
    at = columns.astype(np.intp) + row_starts
    left = flat.take(at)
    to_right = flat[1:].take(at) - left
    return left + (sources - columns) * to_right


@cache
def gaussian_windows(length: int, sigma: float, stride: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Windows along one axis, (length // stride, length), and each entry's offset from their centre."""
    centres = np.arange(length // stride) * stride + (stride - 1) / 2
    offset = np.arange(length) - centres[:, None]
    windows = np.exp(-0.5 * (offset / sigma) ** 2)
    windows[windows < FAINTEST_WEIGHT] = 0
    windows /= windows.sum(axis=1).max()
    return windows.astype(np.float32), offset.astype(np.float32)


def straighten(pictures: np.ndarray) -> np.ndarray:
    """Give every height of the body the same centre and spread, which removes much of the view."""
    mean = pictures.mean(axis=1, keepdims=True)
    x = offsets(pictures)
    smoothing, _ = gaussian_windows(pictures.shape[2], STRAIGHTENING_SIGMA)
    mass = mean.sum(axis=3) @ smoothing + EMPTY_MASS
    centre = mean @ x @ smoothing / mass
    variance = mean @ x**2 @ smoothing / mass - centre**2
    spread = np.sqrt(np.maximum(variance, 1))
    return sample_columns(pictures, centre[..., None] + x * spread[..., None] / STRAIGHT_SPREAD)


def reshape_body(pictures: np.ndarray, physique: np.ndarray) -> np.ndarray:
    """Invent a person: `physique`, (n, PHYSIQUE_SIZE) standard normal, moves the joints and the girths."""
    y = heights(pictures).T
    waves = np.arange(WAVES, dtype=np.float32)[:, None]
    joint_waves = JOINT_DEVIATION / (waves + 1) * np.sin(np.pi * (waves + 1) * y)  # the head and feet stay
    girth_waves = GIRTH_DEVIATION * np.cos(np.pi * waves * y)
    rows = y + physique[:, :WAVES] @ joint_waves
    girths = np.exp(physique[:, WAVES:] @ girth_waves)
    moved = sample_rows(pictures, rows[:, None, :, None])
    return sample_columns(moved, girths[:, None, :, None] * offsets(pictures))
