"""Kernel discriminant analysis on landmarks, accumulated a few subjects at a time."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from gaitsub.algebra.eigen import unit

WHITENING_RIDGE = 0.5  # in mean eigenvalues
WITHIN_WALK = 0.2  # scatter inside one walk says little about the next, so it counts for less
CHUNK = 1024


class Kernel(NamedTuple):
    """exp(gamma * cosine) to each landmark, after whitening. With no landmarks it is linear."""

    whitening: np.ndarray
    landmarks: np.ndarray  # times gamma

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        directions = unit(vectors @ self.whitening)
        if not len(self.landmarks):
            return directions
        similarities = directions @ self.landmarks.T
        return np.exp(similarities, out=similarities)


def _averaging(groups: np.ndarray) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Matrices that take each group's mean, and that give each row its group's mean back."""
    _, which, counts = np.unique(groups, return_inverse=True, return_counts=True)
    members = sparse.csr_array((np.ones(len(which), np.float32), which, np.arange(len(which) + 1)))
    return sparse.csr_array((members / counts.astype(np.float32)).T), members


def fit_kernel(vectors: np.ndarray, labels: np.ndarray, landmarks: np.ndarray, gamma: float) -> Kernel:
    """Whiten the within-class scatter of `vectors`, and take the rows `landmarks` of them."""
    mean, spread = _averaging(labels)
    residuals = vectors - spread @ (mean @ vectors)
    values, axes = np.linalg.eigh(residuals.T @ residuals / len(vectors))
    whitening = axes / np.sqrt(
        np.maximum(values, 0) + WHITENING_RIDGE * abs(values.mean()) + np.float32(1e-9)
    )
    return Kernel(whitening, gamma * unit(vectors[landmarks] @ whitening))


def subject_chunks(labels: np.ndarray) -> list[np.ndarray]:
    """The rows in runs of about CHUNK that keep each subject whole."""
    order = np.argsort(labels, kind="stable")
    starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
    return np.split(order, starts[np.flatnonzero(np.diff(starts // CHUNK)) + 1])


def fit_discriminant(
    kernel: Kernel,
    vectors: np.ndarray,
    labels: np.ndarray,
    walks: np.ndarray,
    count: int,
    ridge: float,
    gamma: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The centre, axes that whiten the within-class scatter and span the class means, and their ratios."""
    size = len(kernel.landmarks) or vectors.shape[1]
    within, class_means, inside = np.zeros((size, size)), [], np.float32(np.sqrt(WITHIN_WALK))
    for rows in subject_chunks(labels):
        expanded = kernel(vectors[rows])
        (by_subject, to_subject), (by_walk, to_walk) = _averaging(labels[rows]), _averaging(walks[rows])
        class_means.append(by_subject @ expanded)
        residuals = to_walk @ ((1 - inside) * by_walk @ expanded)
        residuals -= to_subject @ class_means[-1]
        residuals += np.multiply(expanded, inside, out=expanded)
        within += residuals.T @ residuals / len(labels)

    # The ridge is on the norm in the kernel's own space.
    penalty = np.exp(kernel.landmarks @ kernel.landmarks.T / gamma) if len(kernel.landmarks) else np.eye(size)
    spread = np.trace(within) + 1e-9
    within += ridge * spread / np.trace(penalty) * penalty
    within.flat[:: size + 1] += 1e-4 * spread / size
    root, means = linalg.cholesky(within, lower=True), np.concatenate(class_means)
    centre = means.mean(0)
    between = linalg.solve_triangular(root, (means - centre).T, lower=True)
    axes, spreads, _ = linalg.svd(between, full_matrices=False)
    kept = min(count, len(means) - 1)
    axes = linalg.solve_triangular(root, axes[:, :kept], lower=True, trans="T")
    return centre, axes.astype(np.float32), spreads[:kept] ** 2 / len(means)
