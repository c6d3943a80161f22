"""Symmetric eigenproblems. Their vectors are columns, largest eigenvalue first, with a fixed sign."""

from math import copysign, sqrt

import numpy as np

TINY = 1e-300  # keeps a quotient finite when the data is all zero

# The floor under the eigenvalues of a singular S_W is the sum of these three.
FLOOR_OF_WITHIN = 1e-7  # a share of its largest: the rounding of single precision
FLOOR_OF_BETWEEN = 1e-10  # a share of tr S_B, for an S_W of zero
FLOOR = 1e-30  # for when both are zero


def fix_signs(vectors: np.ndarray) -> np.ndarray:
    """Make the largest entry of each column positive, so that runs and sweeps can be compared."""
    rows = np.abs(vectors).argmax(axis=0)
    largest = np.take_along_axis(vectors, rows[None], axis=0)
    return np.where(largest < 0, -vectors, vectors)


def squared_lengths(vectors: np.ndarray) -> np.ndarray:
    """Along the last axis, without a copy of the vectors."""
    return np.einsum("...d,...d->...", vectors, vectors)


def unit(vectors: np.ndarray) -> np.ndarray:
    """At unit length along the last axis. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def unit_columns(vectors: np.ndarray) -> np.ndarray:
    """With each column at unit length."""
    return unit(vectors.T).T


def principal_axes(scatter: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues (I,) and orthonormal eigenvectors (I, I) of a symmetric matrix."""
    values, vectors = np.linalg.eigh(scatter)
    return values[::-1].copy(), fix_signs(vectors[:, ::-1])


def leading_axis(scatter: np.ndarray, within: np.ndarray | None = None) -> np.ndarray:
    """The first principal axis (I,), or the first discriminant given a definite S_W, at unit length.

    Rank-one methods ask for thousands, and `scipy.linalg.eigh` spends as long on checks as on a small one.
    """
    from scipy.linalg import lapack

    size = len(scatter)
    if within is None:
        _, vectors, _, _, failed = lapack.dsyevx(scatter, range="I", il=size, iu=size, lower=True)
    else:
        _, vectors, _, _, failed = lapack.dsygvx(scatter, within, range="I", il=size, iu=size)
    if failed:
        raise np.linalg.LinAlgError("an eigenproblem has no solution")
    vector = vectors[:, 0]
    return vector / copysign(sqrt(vector @ vector), vector[np.abs(vector).argmax()])


def energy_count(values: np.ndarray, energy: float, total: float | None = None) -> int:
    """How many leading eigenvalues it takes to hold the share `energy` of their sum, or of `total`."""
    held = np.cumsum(np.maximum(values, 0))
    return int(np.searchsorted(held, energy * (total or held[-1]))) + 1


def with_ridge(scatter: np.ndarray, ridge: float) -> np.ndarray:
    """Add `ridge` times the mean eigenvalue to the diagonal."""
    size = len(scatter)
    return scatter + ridge * np.trace(scatter) / size * np.eye(size)


def discriminant_axes(between: np.ndarray, within: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Solve S_B v = lambda S_W v, with v^T S_W v = 1. Returns the lambdas (I,) and the vectors (I, I).

    An empty border or a class of one sample makes S_W singular, so its eigenvalues have a floor.
    """
    spreads, axes = np.linalg.eigh(within)
    floor = FLOOR_OF_WITHIN * abs(spreads[-1]) + FLOOR_OF_BETWEEN * abs(np.trace(between)) + FLOOR
    whitening = axes / np.sqrt(np.maximum(spreads, floor))
    values, vectors = principal_axes(whitening.T @ between @ whitening)
    return np.maximum(values, 0), fix_signs(whitening @ vectors)
