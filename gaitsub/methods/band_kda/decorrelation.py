"""Shrink the directions along which the features of many groups vary together.

Each group is learnt alone, so a trait that shows in all of them, such as girth, is counted many times over
and drowns the details that tell look-alikes apart.
"""

import numpy as np
import scipy


def fit_decorrelation(features: np.ndarray, count: int) -> np.ndarray:
    """Axes (groups * d, count) for `decorrelated`, from features (n, groups, d).

    The `count` widest directions are brought down to the spread of the next one.
    """
    flat = features.reshape(len(features), -1)
    size = flat.shape[1]
    count = min(count, size - 1, len(flat) - 1)
    variances, axes = scipy.linalg.eigh(flat.T @ flat, subset_by_index=(size - count - 1, size - 1))
    variances = np.maximum(variances, np.finfo(flat.dtype).tiny)
    kept_shares = np.sqrt(variances[0] / variances[1:])
    return axes[:, 1:] * np.sqrt(1 - kept_shares)


def decorrelated(features: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """(n, groups, d), in which each group still stands mostly for its own band."""
    flat = features.reshape(len(features), -1)
    return (flat - flat @ axes @ axes.T).reshape(features.shape)
