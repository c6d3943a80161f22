"""Distances between samples (n, groups, d), summed over the groups. Smaller is more alike."""

from collections.abc import Callable
from functools import partial, reduce
from operator import iadd
from typing import Any

import numpy as np

from gaitsub.algebra.eigen import TINY, squared_lengths, unit
from gaitsub.algebra.stacks import floating
from gaitsub.errors import DataError
from gaitsub.evaluation.patches import PatchDistances, window_side
from gaitsub.runtime.threads import thread_map

# Takes the gallery's samples (m, groups, d) and the model's weights, does the work that depends on
# them alone, and returns a function from probe samples (n, groups, d) to distances (m, n).
Measure = Callable[[np.ndarray], Any]  # an array, unless one rule alone reads it
Distance = Callable[[np.ndarray, np.ndarray | None], Measure]

SMALLEST_EIGENVALUE = 1e-12  # relative to the largest; below it an eigenvalue is rounding
BEST_SHARE = 0.25  # of the groups, in `best_groups`
LEAST_AREA = 1e-30  # two blank frames have no union
PROBES_AT_ONCE = 32  # where every group's distances are held together
GIVEN = "given"


def _by_group(features: np.ndarray) -> np.ndarray:
    return floating(features).swapaxes(0, 1)


def l1(gallery: np.ndarray, weights: np.ndarray | None) -> Measure:
    """The sum of the absolute differences."""
    from scipy.spatial.distance import cdist

    flat = gallery.reshape(len(gallery), -1)
    return lambda probes: cdist(flat, probes.reshape(len(probes), -1), "cityblock")


def l2(gallery: np.ndarray, weights: np.ndarray | None) -> Measure:
    """The Euclidean distance in each group, summed."""
    known = _by_group(gallery)
    lengths = squared_lengths(known)

    def one_group(group: int, probes: np.ndarray) -> np.ndarray:
        # |a - b|^2 = |a|^2 - 2 a.b + |b|^2, in place because the matrix is large.
        squares = known[group] @ (-2 * probes.T)
        squares += lengths[group, :, None]
        squares += squared_lengths(probes)
        np.maximum(squares, 0, out=squares)
        return np.sqrt(squares, out=squares)

    def measure(probes: np.ndarray) -> np.ndarray:
        by_group = map(one_group, range(len(known)), _by_group(probes))
        return reduce(iadd, by_group)

    return measure


def cosine(gallery: np.ndarray, weights: np.ndarray | None) -> Measure:
    """Minus the weighted inner product over the product of the plain norms, averaged over groups."""
    groups = gallery.shape[1]
    known = unit(floating(gallery)).reshape(len(gallery), -1)
    negated = -1 if weights is None else -weights
    scale = np.asarray(negated / groups, known.dtype)

    def measure(probes: np.ndarray) -> np.ndarray:
        scaled = unit(floating(probes)) * scale
        return known @ scaled.reshape(len(probes), -1).T

    return measure


def angle(gallery: np.ndarray, weights: np.ndarray | None) -> Measure:
    """Minus the cosine of all the groups side by side, so that each counts by its length in both samples."""
    joined_weights = None if weights is None else weights.reshape(1, -1)
    measure = cosine(gallery.reshape(len(gallery), 1, -1), joined_weights)
    return lambda probes: measure(probes.reshape(len(probes), 1, -1))


def best_groups(gallery: np.ndarray, weights: np.ndarray | None) -> Measure:
    """Minus the mean cosine of the quarter of the groups that match best, which a bag or a coat leaves."""
    known = unit(_by_group(gallery)).swapaxes(1, 2)
    kept = max(1, round(BEST_SHARE * len(known)))

    def to_some(probes: np.ndarray) -> np.ndarray:
        cosines = np.moveaxis(unit(_by_group(probes)) @ known, 0, -1).copy()
        cosines.sort(axis=-1)
        return -cosines[..., -kept:].mean(axis=-1).T

    def measure(probes: np.ndarray) -> np.ndarray:
        firsts = range(0, len(probes), PROBES_AT_ONCE)
        return np.hstack([to_some(probes[first : first + PROBES_AT_ONCE]) for first in firsts])

    return measure


def angle_weights(eigenvalues: np.ndarray) -> np.ndarray:
    """The weights that make `cosine` MPCA's modified angle distance, times a constant."""
    largest = eigenvalues.max() + TINY  # all may be zero
    return np.maximum(eigenvalues / largest, SMALLEST_EIGENVALUE) ** -0.5


def tanimoto(gallery: np.ndarray, weights: np.ndarray | None) -> Measure:
    """One minus intersection over union, averaged over the groups, which are frames."""
    # Most pixels are never inside a gallery silhouette, and add nothing to an intersection.
    used = np.asarray(gallery.any(axis=0))
    known = [gallery[:, frame].compress(pixels, axis=1) for frame, pixels in enumerate(used)]

    def similarity(frame: int, probes: np.ndarray) -> np.ndarray:
        ours = floating(known[frame])
        theirs = floating(probes[:, frame])
        shared = ours @ theirs.compress(used[frame], axis=1).T
        their_areas = np.maximum(squared_lengths(theirs), LEAST_AREA)
        union = np.add.outer(squared_lengths(ours), their_areas)
        union -= shared
        return np.divide(shared, union, out=shared)

    def measure(probes: np.ndarray) -> np.ndarray:
        frames = thread_map(lambda frame: similarity(frame, probes), range(len(used)))
        return 1 - reduce(np.add, frames) / len(used)

    return measure


def patches(gallery: np.ndarray, weights: np.ndarray | None) -> Measure:
    """Each group is a square window. A probe's patch, the window less its rim, may slide within ours."""
    window_side(gallery.shape[2])
    return partial(PatchDistances, gallery)


def given(gallery: np.ndarray, matrix: np.ndarray | None) -> Measure:
    """Look the distances up in another program's matrix (probes, gallery), which stands for the weights.

    A sample is a walk's row and column there, and is negative where the walk has none.
    """
    assert matrix is not None
    columns = gallery[:, 0, 1].astype(np.intp)

    def measure(probes: np.ndarray) -> np.ndarray:
        rows = probes[:, 0, 0].astype(np.intp)
        if min(rows.min(), columns.min()) < 0:
            raise DataError("the protocol's probes must be rows of the matrix, and its gallery columns")
        return matrix[np.ix_(rows, columns)].T

    return measure


DISTANCES: dict[str, Distance] = {
    "l1": l1,
    "l2": l2,
    "cosine": cosine,
    "angle": angle,
    "best-groups": best_groups,
    "tanimoto": tanimoto,
    "patches": patches,
    GIVEN: given,
}
