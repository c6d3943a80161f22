"""Geometric changes to stacks of pictures (n, frames, height, width). All frames of a sample move alike."""

from functools import cache

import numpy as np


def tent(distance: np.ndarray) -> np.ndarray:
    return np.maximum(0, 1 - np.abs(distance)).astype(np.float32, copy=False)


def heights(pictures: np.ndarray) -> np.ndarray:
    """Each row's place from 0 at the head to 1 at the feet: (height, 1)."""
    return ((np.arange(pictures.shape[2], dtype=np.float32) + 0.5) / pictures.shape[2])[:, None]


def offsets(pictures: np.ndarray) -> np.ndarray:
    """Each column's distance from the middle, in pixels."""
    return np.arange(pictures.shape[3], dtype=np.float32) - (pictures.shape[3] - 1) / 2


def sample_rows(pictures: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Take each row from the height `places` (n, 1, height, 1)."""
    height = pictures.shape[2]
    return (
        tent(np.arange(height, dtype=np.float32) - np.clip(places * height - 0.5, 0, height - 1)) @ pictures
    )


def sample_columns(pictures: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Take each pixel from the offset `places` (n, 1, height, width) in its own row."""
    width, flat = pictures.shape[3], pictures.ravel()
    places = np.clip(places + (width - 1) / 2, 0, width - 1.001)
    whole = np.floor(places)
    at = whole.astype(np.intp) + np.arange(0, flat.size, width).reshape(*pictures.shape[:3], 1)
    left = flat.take(at)
    return left + (places - whole) * (flat[1:].take(at) - left)


@cache
def gaussian_windows(length: int, sigma: float, stride: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Windows along one axis, one to a row, and each entry's offset from its window's centre."""
    offset = np.arange(length) - (np.arange(length // stride) * stride + (stride - 1) / 2)[:, None]
    window = np.exp(-0.5 * (offset / sigma) ** 2)
    window[window < 1e-4] = 0  # denormal numbers are slow
    return (window / window.sum(1).max()).astype(np.float32), offset.astype(np.float32)


def straighten(pictures: np.ndarray) -> np.ndarray:
    """Give every height of the body the same centre and spread, which removes much of the view."""
    mean, x, window = (
        pictures.mean(1, keepdims=True),
        offsets(pictures),
        gaussian_windows(pictures.shape[2], 4)[0],
    )
    mass = mean.sum(3) @ window + 1e-2
    centre = mean @ x @ window / mass
    spread = np.sqrt(np.maximum(mean @ x**2 @ window / mass - centre**2, 1))
    return sample_columns(pictures, centre[..., None] + x * spread[..., None] / 8)


def reshape_body(pictures: np.ndarray, physique: np.ndarray) -> np.ndarray:
    """Invent a person: `physique`, (n, 8) standard normal, moves the joints and changes the girths."""
    y, waves = heights(pictures).T, np.arange(4, dtype=np.float32)[:, None]
    rows = y + physique[:, :4] @ (0.02 / (waves + 1) * np.sin(np.pi * (waves + 1) * y))
    girth = np.exp(physique[:, 4:] @ (0.07 * np.cos(np.pi * waves * y)))
    return sample_columns(
        sample_rows(pictures, rows[:, None, :, None]), girth[:, None, :, None] * offsets(pictures)
    )
