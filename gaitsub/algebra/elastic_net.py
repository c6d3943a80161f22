"""The elastic net, stopped at a given number of non-zero weights."""

import warnings

import numpy as np

MOST_STEPS_PER_WEIGHT = 20  # a path that is longer than this is cycling on rounding errors


def elastic_net(
    gram: np.ndarray, target: np.ndarray, ridge: float, cardinality: int
) -> tuple[np.ndarray, float]:
    """Minimise (p - target)^T gram (p - target) + ridge |p|^2 + beta |p|_1, for gram (I, I) and target (I,).

    Returns p and beta, the smallest on the LARS path before p has over `cardinality` non-zeros.
    """
    correlations = gram @ target
    penalised = gram + ridge * np.eye(len(gram))
    # The path's tolerances are absolute, and it stops early on tiny numbers, so both are scaled to 1.
    pull = np.abs(correlations).max()
    curvature = penalised.diagonal().max()
    if pull == 0:
        return np.zeros_like(target), 0.0

    weights, penalty = _last_sparse_point(correlations / pull, penalised / curvature, cardinality)
    # scikit-learn's objective is half of ours.
    return weights * pull / curvature, float(2 * penalty * pull)


def _last_sparse_point(
    correlations: np.ndarray, gram: np.ndarray, cardinality: int
) -> tuple[np.ndarray, float]:
    """Follow the lasso path until it has too many non-zeros. A step can drop one as well as add one."""
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import lars_path_gram

    steps = min(cardinality, len(gram)) + 2
    with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
        warnings.simplefilter("ignore", ConvergenceWarning)
        while True:
            penalties, _, path = lars_path_gram(
                correlations, gram, n_samples=1, max_iter=steps, method="lasso"
            )
            crowded = np.flatnonzero(np.count_nonzero(path, axis=0) > cardinality)
            if len(crowded):
                return path[:, crowded[0] - 1], penalties[crowded[0] - 1]
            ended = path.shape[1] <= steps
            if ended or steps > MOST_STEPS_PER_WEIGHT * len(gram):
                return path[:, -1], penalties[-1]
            steps *= 2
