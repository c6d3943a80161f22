"""The scatter difference criterion: maximise tr U^T (S_B - zeta S_W) U over orthonormal U."""

import numpy as np

from gaitsub.algebra.eigen import TINY, principal_axes
from gaitsub.algebra.stacks import Stack, sum_blocks

LEAST_SPREAD = 1e-9  # of tr S_B: the floor of tr S_W, which is zero when each class has one sample


def balancing_zeta(within: Stack, between: Stack) -> float:
    """tr S_B / tr S_W. Up to this zeta, some direction gains more than an always-empty border does."""
    spread = _total_scatter(within)
    separation = _total_scatter(between)
    return separation / max(spread, LEAST_SPREAD * separation + TINY)


def difference_axes(between: np.ndarray, within: np.ndarray, zeta: float, count: int) -> np.ndarray:
    """U (I, count): the leading eigenvectors of S_B - zeta S_W."""
    _, axes = principal_axes(between - zeta * within)
    return np.ascontiguousarray(axes[:, :count])


def _total_scatter(deviations: Stack) -> float:
    return sum_blocks(lambda block: np.square(block).sum(keepdims=True), deviations).item()
