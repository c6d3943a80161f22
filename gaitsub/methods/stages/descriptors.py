"""Local descriptions of a silhouette's outline and motion, in rows from head to foot.

Inside, images are laid out (height, width, images), so that every filter is two matrix products.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from gaitsub.algebra.resample import resize_weights
from gaitsub.methods.stages.phases import HEIGHT, WIDTH
from gaitsub.methods.stages.warps import gaussian_windows, straighten

ROWS = 16
STREAMS = ("outline", "peak", "motion", "shape", "texture", "gabor", "straight")
NEED_FRAMES = ("peak", "motion")


class Scale(NamedTuple):
    """How finely edges are taken, in pixels."""

    sigma: float  # of the smoothing before the gradient
    stride: int


FINE = Scale(0.6, 1)
COARSE = Scale(2.2, 2)  # blind to the holes and ragged edges of poor masks

EDGE_DIRECTIONS = 12  # over the whole circle, since a body's front and back differ
EDGE_COLUMNS = 8
IMAGE_ROWS_AT_ONCE = 1000
MOST_ROWS_AT_ONCE = 16
EDGE_CELLS_IN_ROW = 2  # one above the other

WAVELENGTHS = (6, 11, 20)  # pixels
GABOR_DIRECTIONS = 6  # over half the circle
GABOR_COLUMNS = 11
GABOR_SIGMA = 0.45  # wavelengths
LONG_WAVELENGTH = 10  # from here on the magnitudes are smooth enough to take at every fourth pixel


def describe(means: np.ndarray, streams: Sequence[str]) -> list[np.ndarray]:
    """An array (ROWS, n, features) for each stream, from phase means (n, phases, HEIGHT, WIDTH).

    A single phase gives none of the streams that need frames.
    """
    count, phases, _, _ = means.shape
    harmonics = _harmonics(phases)
    average = means.mean(axis=1, keepdims=True)

    def edges_of(pictures: np.ndarray) -> np.ndarray:
        """(ROWS, features, phases, n)."""
        histograms = edge_histograms(as_images(pictures).reshape(HEIGHT, WIDTH, -1))
        return histograms.reshape(ROWS, -1, pictures.shape[1], count)

    found = {}
    if {"outline", "peak", "motion"} & set(streams):
        edges = edges_of(means)
        waves = harmonics @ edges
        found["outline"] = waves[:, :, 0]
        if phases > 1:
            found["peak"] = edges.max(axis=2)
            found["motion"] = waves[:, :, 1:]
    if "shape" in streams:
        found["shape"] = edges_of(straighten(average))
    if "texture" in streams:
        found["texture"] = gabor_magnitudes(as_images(average)[:, :, 0])
    if "gabor" in streams:
        images = harmonics @ as_images(means)
        found["gabor"] = gabor_magnitudes(images.reshape(HEIGHT, WIDTH, -1))
    if "straight" in streams:
        found["straight"] = edges_of(straighten(means)).mean(axis=2)
    return [found[name].reshape(ROWS, -1, count).swapaxes(1, 2) for name in streams if name in found]


def as_images(means: np.ndarray) -> np.ndarray:
    """From (n, phases, HEIGHT, WIDTH) to (HEIGHT, WIDTH, phases, n)."""
    return np.ascontiguousarray(means.transpose(2, 3, 1, 0))


def edge_histograms(images: np.ndarray, scale: Scale = FINE) -> np.ndarray:
    """Square roots of local histograms of the signed gradient direction: (ROWS, features, images)."""
    count = images.shape[2]
    down, rise = gaussian_windows(HEIGHT, *scale)
    across, run = gaussian_windows(WIDTH, *scale)
    # The gradient's x is smoothed down and sloped across, and its y the reverse.
    filters_down = np.stack([down, down * rise / scale.sigma], axis=1)
    filters_across = np.stack([across * run / scale.sigma, across])

    # A few rows are taken at once, so that their votes stay in the cache. Half of their columns are
    # background in every image, and have no gradient.
    step = int(np.clip(IMAGE_ROWS_AT_ONCE // count, 1, MOST_ROWS_AT_ONCE))
    firsts = np.arange(0, len(down), step)
    needed_rows = np.logical_or.reduceat(down > 0, firsts)
    occupied = needed_rows @ images.any(axis=2)
    extents = zip(_extents(needed_rows), _extents(occupied), _extents(occupied @ (across.T > 0)), strict=True)

    voting = _voting_weights()
    pooling = resize_weights(len(across), EDGE_COLUMNS).T
    zeros = np.zeros(len(across) * count, np.float32)  # several times faster to compare with than a 0
    cells = np.empty((len(down), EDGE_DIRECTIONS, EDGE_COLUMNS, count), np.float32)
    for first, (rows, columns, reached) in zip(firsts, extents, strict=True):
        own_cells = cells[first : first + step]
        height = len(own_cells)
        strip = images[rows, columns].reshape(rows.stop - rows.start, -1)
        filtered = filters_down[first : first + step, :, rows].reshape(2 * height, -1) @ strip

        gradient = np.empty((height, 3, reached.stop - reached.start, count), np.float32)  # x, y and length
        slopes = gradient[:, :2]
        np.matmul(filters_across[:, reached, columns], filtered.reshape(height, 2, -1, count), out=slopes)
        np.sqrt(np.einsum("rkcn,rkcn->rcn", slopes, slopes), out=gradient[:, 2])
        votes = voting @ gradient.reshape(height, 3, -1)
        np.maximum(votes, zeros[: votes.shape[2]], out=votes)
        np.matmul(pooling[:, reached], votes.reshape(height, EDGE_DIRECTIONS, -1, count), out=own_cells)

    pooled = resize_weights(len(down), EDGE_CELLS_IN_ROW * ROWS).T @ cells.reshape(len(down), -1)
    return np.sqrt(pooled, out=pooled).reshape(ROWS, -1, count)


def _extents(marked: np.ndarray) -> list[slice]:
    """In each row, from the first true entry to the last. A row that has none is taken whole."""
    starts = marked.argmax(axis=1)
    stops = marked.shape[1] - marked[:, ::-1].argmax(axis=1)
    return list(map(slice, starts.tolist(), stops.tolist()))


def gabor_magnitudes(images: np.ndarray) -> np.ndarray:
    """Square roots of pooled Gabor magnitudes: (ROWS, filters * GABOR_COLUMNS, images)."""
    flat = images.reshape(HEIGHT, -1)
    cells = []
    for wavelength in WAVELENGTHS:
        for down, across in _gabor_bank(wavelength):
            height = len(down) // 2
            width = len(across) // 2
            # In each row, the real parts and then the imaginary ones: (height, 2 * width, images).
            squares = np.square(across @ (down @ flat).reshape(height, 2 * WIDTH, -1))
            magnitudes = np.sqrt(squares[:, :width] + squares[:, width:])
            in_columns = resize_weights(width, GABOR_COLUMNS).T @ magnitudes
            in_rows = resize_weights(height, ROWS).T @ in_columns.reshape(height, -1)
            cells.append(in_rows.reshape(ROWS, GABOR_COLUMNS, -1))
    return np.sqrt(np.concatenate(cells, axis=1))


def _harmonics(phases: int) -> np.ndarray:
    """Rows that take the mean over the phases and, of several, the cosine and sine of the first harmonic."""
    angles = 2 * np.pi * (np.arange(phases) + 0.5) / phases
    waves = [np.ones(phases), np.cos(angles), np.sin(angles)]
    return np.array(waves[:phases], np.float32) / phases


def _voting_weights() -> np.ndarray:
    """(EDGE_DIRECTIONS, 3), to apply to a gradient's (x, y, length).

    A gradient votes for a direction by how far its cosine exceeds that of the neighbouring directions.
    """
    angles = np.arange(EDGE_DIRECTIONS) * 2 * np.pi / EDGE_DIRECTIONS
    neighbour_cosine = np.cos(2 * np.pi / EDGE_DIRECTIONS)
    weights = np.column_stack([np.cos(angles), np.sin(angles), np.full(EDGE_DIRECTIONS, -neighbour_cosine)])
    return (weights / (1 - neighbour_cosine)).astype(np.float32)


@cache
def _gabor_bank(wavelength: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each direction's complex filter as two real matrices, one for each axis."""
    stride = 2 if wavelength < LONG_WAVELENGTH else 4
    down, rise = gaussian_windows(HEIGHT, GABOR_SIGMA * wavelength, stride)
    across, run = gaussian_windows(WIDTH, GABOR_SIGMA * wavelength, stride)
    bank = []
    for angle in np.arange(GABOR_DIRECTIONS) * np.pi / GABOR_DIRECTIONS:
        vertical = down * np.exp(2j * np.pi * np.sin(angle) * rise / wavelength)
        horizontal = across * np.exp(2j * np.pi * np.cos(angle) * run / wavelength)
        to_complex = np.stack([vertical.real, vertical.imag], axis=1).reshape(-1, HEIGHT)
        complex_product = np.block([[horizontal.real, -horizontal.imag], [horizontal.imag, horizontal.real]])
        bank.append((to_complex.astype(np.float32), complex_product.astype(np.float32)))
    return bank
