"""Local descriptions of a silhouette's outline and motion, in rows from head to foot.

Inside, images are laid out (height, width, images), so that every filter is two matrix products.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from gaitsub.algebra.resample import resize_weights
from gaitsub.methods.stages.distortions import as_pictures
from gaitsub.methods.stages.warps import gaussian_windows, offsets, straighten, tent

HEIGHT, WIDTH, ROWS = 64, 44, 16
PHASES = 5
HEAD_AND_CHEST = 0.4
WAVELENGTHS = (6, 11, 20)
STREAMS = ("outline", "motion", "gabor", "straight")


def phase_templates(samples: np.ndarray) -> np.ndarray:
    """Means (n, phases, HEIGHT, WIDTH) of runs of frames, each centred on the head and chest."""
    frames = np.ascontiguousarray(as_pictures(samples)).astype(np.float32, copy=False)
    count, length, height, width = frames.shape
    top = frames[:, :, : round(height * HEAD_AND_CHEST)].sum(2)
    centre = top @ offsets(frames) / (top.sum(2) + 1e-3)
    source = (np.arange(WIDTH, dtype=np.float32) + 0.5) * width / WIDTH - 0.5 + centre[..., None]
    reach = max(1, width / WIDTH)
    frames = frames @ tent((np.arange(width, dtype=np.float32)[:, None] - source[:, :, None]) / reach)
    phases = 1 if samples.ndim == 3 else PHASES
    shares = np.eye(phases, dtype=np.float32).repeat(length, 1).reshape(phases, length, phases).sum(2)
    means = (shares / (length * reach) @ frames.reshape(count, length, -1)).reshape(
        count, phases, height, WIDTH
    )
    return means if height == HEIGHT else resize_weights(height, HEIGHT).T @ means


def edge_histograms(
    images: np.ndarray, sigma: float = 0.6, columns: int = 8, directions: int = 12
) -> np.ndarray:
    """Square roots of local histograms of the signed gradient direction: (ROWS, features, images)."""
    (down, rise), (across, run) = gaussian_windows(HEIGHT, sigma), gaussian_windows(WIDTH, sigma)
    flat = images.reshape(HEIGHT, -1)
    smooth, slope = (down @ flat).reshape(images.shape), (down * rise / sigma @ flat).reshape(images.shape)
    # A gradient votes for a direction by how far its cosine exceeds that of the neighbouring directions.
    angles, cut = np.arange(directions) * 2 * np.pi / directions, np.cos(2 * np.pi / directions)
    bins = (np.stack([np.cos(angles), np.sin(angles), np.full(directions, -cut)], 1) / (1 - cut)).astype(
        np.float32
    )
    derivative, pool = across * run / sigma, resize_weights(WIDTH, columns).T
    gradient = np.empty((3, *images.shape[1:]), np.float32)
    cells = np.empty((HEIGHT, directions, columns, images.shape[2]), np.float32)
    for row, cell in enumerate(cells):  # one row's votes stay in the cache
        np.matmul(derivative, smooth[row], out=gradient[0])
        np.matmul(across, slope[row], out=gradient[1])
        np.sqrt(gradient[0] ** 2 + gradient[1] ** 2, out=gradient[2])
        votes = bins @ gradient.reshape(3, -1)
        np.matmul(pool, np.maximum(votes, 0, out=votes).reshape(directions, WIDTH, -1), out=cell)
    return np.sqrt(resize_weights(HEIGHT, 2 * ROWS).T @ cells.reshape(HEIGHT, -1)).reshape(
        ROWS, -1, images.shape[2]
    )


@cache
def _gabor_bank(wavelength: int, directions: int = 6) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each complex Gabor filter as two real matrices, one for each axis."""
    stride = 2 if wavelength < 10 else 4
    (down, rise), (across, run) = (
        gaussian_windows(size, 0.45 * wavelength, stride) for size in (HEIGHT, WIDTH)
    )
    bank = []
    for angle in np.arange(directions) * np.pi / directions:
        a = down * np.exp(2j * np.pi * np.sin(angle) * rise / wavelength)
        b = across * np.exp(2j * np.pi * np.cos(angle) * run / wavelength)
        pair = (
            np.stack([a.real, a.imag], 1).reshape(-1, HEIGHT),
            np.block([[b.real, -b.imag], [b.imag, b.real]]),
        )
        bank.append((pair[0].astype(np.float32), pair[1].astype(np.float32)))
    return bank


def gabor_magnitudes(images: np.ndarray, columns: int = 11) -> np.ndarray:
    """Square roots of pooled Gabor magnitudes: (ROWS, filters * columns, images)."""
    cells = []
    for down, across in (pair for wavelength in WAVELENGTHS for pair in _gabor_bank(wavelength)):
        height, width = len(down) // 2, len(across) // 2
        power = np.square(across @ (down @ images.reshape(HEIGHT, -1)).reshape(height, 2 * WIDTH, -1))
        pooled = resize_weights(width, columns).T @ np.sqrt(power[:, :width] + power[:, width:])
        cells.append((resize_weights(height, ROWS).T @ pooled.reshape(height, -1)).reshape(ROWS, columns, -1))
    return np.sqrt(np.concatenate(cells, 1))


def as_images(templates: np.ndarray) -> np.ndarray:
    """(HEIGHT, WIDTH, phases, n)."""
    return np.ascontiguousarray(templates.transpose(2, 3, 1, 0))


def describe(templates: np.ndarray, streams: Sequence[str]) -> list[np.ndarray]:
    """An array (ROWS, n, features) for each stream. Averages have no motion stream."""
    count, phases = templates.shape[:2]
    angles = 2 * np.pi * (np.arange(phases) + 0.5) / phases
    harmonics = (
        np.array([np.ones(phases), np.cos(angles), np.sin(angles)][: min(3, phases)], np.float32) / phases
    )

    def edges(pictures: np.ndarray) -> np.ndarray:
        return harmonics @ edge_histograms(as_images(pictures).reshape(HEIGHT, WIDTH, -1)).reshape(
            ROWS, -1, phases, count
        )

    found = {}
    if {"outline", "motion"} & set(streams):
        both = edges(templates)
        found = {"outline": both[:, :, 0]} | ({"motion": both[:, :, 1:]} if phases > 1 else {})
    if "gabor" in streams:
        found["gabor"] = gabor_magnitudes((harmonics @ as_images(templates)).reshape(HEIGHT, WIDTH, -1))
    if "straight" in streams:
        found["straight"] = edges(straighten(templates))[:, :, 0]
    return [found[name].reshape(ROWS, -1, count).swapaxes(1, 2) for name in streams if name in found]
