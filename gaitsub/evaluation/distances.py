"""Distances between samples (n, groups, d), summed over the groups. Smaller is more alike."""

from collections.abc import Callable
from functools import reduce
from math import isqrt
from operator import iadd
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitsub.algebra.eigen import unit
from gaitsub.algebra.stacks import LazyStack, floating
from gaitsub.errors import UsageError
from gaitsub.runtime.threads import thread_map

# Takes the gallery's samples (m, groups, d) and the model's weights, does the work that depends on
# them alone, and returns a function from probe samples (n, groups, d) to distances (m, n).
Measure = Callable[[np.ndarray], Any]  # an array, except from `patches`
Distance = Callable[[np.ndarray, np.ndarray | None], Measure]


def _by_group(features: np.ndarray) -> np.ndarray:
    return floating(features).swapaxes(0, 1)


def _squared_lengths(features: np.ndarray) -> np.ndarray:
    return np.einsum("...d,...d->...", features, features)


def l1(gallery: np.ndarray, weights: np.ndarray | None) -> Measure:
    from scipy.spatial.distance import cdist

    flat = gallery.reshape(len(gallery), -1)
    return lambda probes: cdist(flat, probes.reshape(len(probes), -1), "cityblock")


def l2(gallery: np.ndarray, weights: np.ndarray | None) -> Measure:
    known = _by_group(gallery)
    lengths = _squared_lengths(known)

    def one_group(group: int, probes: np.ndarray) -> np.ndarray:
        squares = known[group] @ (-2 * probes.T)
        squares += lengths[group, :, None]
        squares += _squared_lengths(probes)
        return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)

    return lambda probes: reduce(iadd, map(one_group, range(len(known)), _by_group(probes)))


def cosine(gallery: np.ndarray, weights: np.ndarray | None) -> Measure:
    """Minus the weighted inner product over the product of the plain norms, averaged over groups."""
    known = unit(floating(gallery)).reshape(len(gallery), -1)
    scale = np.asarray((-1 if weights is None else -weights) / gallery.shape[1], known.dtype)
    return lambda probes: known @ (unit(floating(probes)) * scale).reshape(len(probes), -1).T


def angle_weights(eigenvalues: np.ndarray) -> np.ndarray:
    """The weights that make `cosine` MPCA's modified angle distance, times a constant."""
    largest = eigenvalues.max() + 1e-300
    return np.maximum(eigenvalues / largest, 1e-12) ** -0.5


def tanimoto(gallery: np.ndarray, weights: np.ndarray | None) -> Measure:
    """One minus intersection over union, averaged over the groups, which are frames."""
    # Most pixels are never inside a gallery silhouette, and add nothing to an intersection.
    used = np.asarray(gallery.any(0))
    known = [gallery[:, frame].compress(pixels, 1) for frame, pixels in enumerate(used)]

    def similarity(frame: int, probes: np.ndarray) -> np.ndarray:
        ours, theirs = floating(known[frame]), floating(probes[:, frame])
        shared = ours @ theirs.compress(used[frame], 1).T
        union = np.add.outer(_squared_lengths(ours), np.maximum(_squared_lengths(theirs), 1e-30))
        union -= shared
        return np.divide(shared, union, out=shared)

    def measure(probes: np.ndarray) -> np.ndarray:
        frames = thread_map(lambda frame: similarity(frame, probes), range(len(used)))
        return 1 - reduce(np.add, frames) / len(used)

    return measure


def patches(gallery: np.ndarray, weights: np.ndarray | None) -> Measure:
    """Each group is a square window. A probe's patch, the window less its rim, may slide within ours.

    The squared distances stay apart by patch, (m, n, groups), for the rule "image-to-class" alone.
    They are made on demand, because they would fill the memory.
    """
    side = isqrt(gallery.shape[2])
    if side < 3 or side**2 != gallery.shape[2]:
        raise UsageError("the patch distance needs all the features of the method image-to-class")

    def slid(windows: np.ndarray) -> np.ndarray:
        """(groups, n, 3, 3, patch side, patch side)."""
        squares = _by_group(windows).reshape(gallery.shape[1], len(windows), side, side)
        return sliding_window_view(squares, (side - 2, side - 2), (2, 3))

    def measure(probes: np.ndarray) -> LazyStack:
        centres = slid(probes)[:, :, 1, 1].reshape(gallery.shape[1], len(probes), -1)
        lengths = _squared_lengths(centres)
        # The row of ones lets one product add the gallery patches' squared lengths as well.
        sought = np.concatenate([-2 * centres, np.ones_like(centres[..., :1])], 2).swapaxes(1, 2).copy()

        def read(rows: slice | np.ndarray) -> np.ndarray:
            offered = slid(gallery[rows]).reshape(len(centres), -1, centres.shape[2])
            offered = np.concatenate([offered, _squared_lengths(offered)[..., None]], 2)
            nearest = np.empty((len(centres), offered.shape[1] // 9, len(probes)), lengths.dtype)
            for group, out in enumerate(nearest):
                (offered[group] @ sought[group]).reshape(-1, 9, len(probes)).min(1, out=out)
                out += lengths[group]
            return nearest.transpose(1, 2, 0)

        return LazyStack((len(gallery), len(probes), len(centres)), read)

    return measure


DISTANCES: dict[str, Distance] = {
    "l1": l1,
    "l2": l2,
    "cosine": cosine,
    "tanimoto": tanimoto,
    "patches": patches,
}
