"""Kernel discriminant analysis on landmarks, accumulated a few subjects at a time."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from gaitsub.algebra.eigen import unit

WHITENING_RIDGE = 0.5  # in mean eigenvalues
WITHIN_WALK = 0.2  # scatter inside one walk says little about the next, so it counts for less
ROUNDING_RIDGE = 1e-4  # in mean eigenvalues: keeps a sum in single precision positive definite
LEAST_SPREAD = 1e-9  # for data that does not vary at all
CHUNK = 1024  # vectors expanded at once


class Kernel(NamedTuple):
    """exp(gamma * cosine) to each landmark, after whitening. With no landmarks it is linear."""

    whitening: np.ndarray  # (D, D)
    landmarks: np.ndarray  # (L, D): whitened unit vectors, times gamma

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        """From (n, D) to (n, L), or to (n, D) with no landmarks."""
        directions = unit(vectors @ self.whitening)
        if not len(self.landmarks):
            return directions
        similarities = directions @ self.landmarks.T
        return np.exp(similarities, out=similarities)


class Discriminant(NamedTuple):
    """Axes that whiten the within-class scatter of the kernel's values, and span the class means."""

    centre: np.ndarray  # (L,): the mean of the class means
    axes: np.ndarray  # (L, d)
    ratios: np.ndarray  # (d,): between-class over within-class scatter


def fit_kernel(vectors: np.ndarray, labels: np.ndarray, landmarks: np.ndarray, gamma: float) -> Kernel:
    """Whiten the within-class scatter of `vectors` (n, D), and take the rows `landmarks` of them."""
    by_subject, to_subject = _averaging(labels)
    residuals = vectors - to_subject @ (by_subject @ vectors)
    values, axes = np.linalg.eigh(residuals.T @ residuals / len(vectors))
    variances = np.maximum(values, 0) + WHITENING_RIDGE * abs(values.mean()) + np.float32(LEAST_SPREAD)
    whitening = axes / np.sqrt(variances)
    return Kernel(whitening, gamma * unit(vectors[landmarks] @ whitening))


def fit_discriminant(
    kernel: Kernel,
    vectors: np.ndarray,
    labels: np.ndarray,
    walks: np.ndarray,
    count: int,
    ridge: float,
    gamma: float,
) -> Discriminant:
    """A regularised LDA of the kernel's values of `vectors` (n, D), with up to `count` axes."""
    within, means = _scatter_and_means(kernel, vectors, labels, walks)
    size = len(within)

    # The ridge is on the norm in the kernel's own space, whose matrix is the kernel between the landmarks.
    penalty = np.exp(kernel.landmarks @ kernel.landmarks.T / gamma) if len(kernel.landmarks) else np.eye(size)
    spread = np.trace(within) + LEAST_SPREAD
    within += ridge * spread / np.trace(penalty) * penalty
    within[np.diag_indices(size)] += ROUNDING_RIDGE * spread / size

    # With S_W = R R^T, the discriminants are R^-T times the principal axes of R^-1 times the class means.
    root = linalg.cholesky(within, lower=True)
    centre = means.mean(axis=0)
    whitened_means = linalg.solve_triangular(root, (means - centre).T, lower=True)
    directions, singular_values, _ = linalg.svd(whitened_means, full_matrices=False)
    kept = min(count, len(means) - 1)
    axes = linalg.solve_triangular(root, directions[:, :kept], lower=True, trans="T")
    return Discriminant(centre, axes.astype(np.float32), singular_values[:kept] ** 2 / len(means))


def _scatter_and_means(
    kernel: Kernel, vectors: np.ndarray, labels: np.ndarray, walks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """S_W (L, L) and the class means (C, L) of the kernel's values.

    A residual is (walk mean - class mean) + sqrt(WITHIN_WALK) (value - walk mean). It is summed in place.
    """
    size = len(kernel.landmarks) or vectors.shape[1]
    inside_walk = np.float32(np.sqrt(WITHIN_WALK))
    within = np.zeros((size, size))
    means = []
    for rows in _subject_chunks(labels):
        values = kernel(vectors[rows])
        by_subject, to_subject = _averaging(labels[rows])
        by_walk, to_walk = _averaging(walks[rows])
        subject_means = by_subject @ values
        residuals = to_walk @ ((1 - inside_walk) * by_walk @ values)
        residuals -= to_subject @ subject_means
        values *= inside_walk
        residuals += values
        within += residuals.T @ residuals / len(labels)
        means.append(subject_means)
    return within, np.concatenate(means)


def _averaging(groups: np.ndarray) -> tuple[sparse.csr_array, sparse.csr_array]:
    """A matrix (groups, n) that takes each group's mean, and one (n, groups) that gives each row its own."""
    _, group_of_row, counts = np.unique(groups, return_inverse=True, return_counts=True)
    ones = np.ones(len(groups), np.float32)
    members = sparse.csr_array((ones, group_of_row, np.arange(len(groups) + 1)))
    shares = members / counts.astype(np.float32)
    return sparse.csr_array(shares.T), members


def _subject_chunks(labels: np.ndarray) -> list[np.ndarray]:
    """The rows in runs of about CHUNK that keep each subject whole."""
    order = np.argsort(labels, kind="stable")
    subject_starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
    chunk_of_subject = subject_starts // CHUNK
    first_subjects = np.flatnonzero(np.diff(chunk_of_subject)) + 1
    return np.split(order, subject_starts[first_subjects])
