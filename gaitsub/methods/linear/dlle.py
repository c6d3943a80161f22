"""The linear form of discriminant locally linear embedding, DLLE/L, on feature vectors."""

from dataclasses import dataclass

import numpy as np

from gaitsub.algebra.eigen import discriminant_axes, unit_columns, with_ridge
from gaitsub.algebra.scatter import mode_scatter
from gaitsub.algebra.stacks import floating
from gaitsub.methods.base import Method
from gaitsub.methods.graphs import adjacency, edge_scatter, nearest_outside, nearest_within
from gaitsub.methods.parameters import parameter, ridge_parameter
from gaitsub.methods.training_set import TrainingSet

GRAM_RIDGE = 1e-3  # of a local Gram matrix's trace, which is singular if neighbours repeat or are many


def reconstruction_errors(vectors: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """What is left (n, D) of each vector after the best mixture of its neighbours, as in LLE.

    The mixture's weights add up to 1. `edges` are those of `nearest_within`. A lone vector leaves nothing.
    """
    errors = np.zeros_like(vectors)
    starts, ends = edges.T
    degrees = np.bincount(starts, minlength=len(vectors))
    for degree in np.unique(degrees[starts]):  # vectors with equally many neighbours are solved together
        alike = degrees[starts] == degree
        centres = starts[alike][::degree]
        offsets = vectors[centres, None] - vectors[ends[alike].reshape(-1, degree)]  # (centres, degree, D)
        grams = (offsets @ offsets.swapaxes(1, 2)).astype(np.float64)
        traces = np.trace(grams, axis1=1, axis2=2)
        grams += np.where(traces > 0, GRAM_RIDGE * traces, 1)[:, None, None] * np.eye(degree)
        weights = np.linalg.solve(grams, np.ones(degree))
        weights /= weights.sum(axis=1, keepdims=True)
        errors[centres] = np.einsum("nk,nkd->nd", weights, offsets)
    return errors


@dataclass(eq=False)
class DLLE(Method):
    """Axes on which a sample is still the same mixture of its subject's neighbours, and far from others'.

    They maximise the squared distances to the k2 nearest of other subjects, over the squared errors of
    the mixtures.

    axes_ : (D, d), of unit length
    scatter_ratios_ : (d,)
        That quotient for each axis.

    Reference: Li, Lin, Yan and Xu, "Discriminant locally linear embedding with high-order tensor data",
    IEEE TSMC-B 38(2), 2008.
    """

    lazy = True

    features: int = parameter(60, "Axes to keep.", low=1, search=(30, 60, 90))
    neighbours: int = parameter(4, "k1, the same-subject neighbours of a sample.", low=1, search=(2, 4, 8))
    rivals: int = parameter(32, "k2, the neighbours of other subjects.", low=1, search=(8, 32, 64))
    ridge: float = ridge_parameter(0.1, search=(0.01, 0.1, 1.0))

    def learn(self, data: TrainingSet) -> None:
        vectors = floating(data.samples[:]).reshape(len(data.labels), -1)
        errors = reconstruction_errors(vectors, nearest_within(vectors, data.labels, self.neighbours))
        others = adjacency(nearest_outside(vectors, data.labels, self.rivals), len(vectors))
        margins = edge_scatter(vectors, others)
        ratios, axes = discriminant_axes(margins, with_ridge(mode_scatter(errors), self.ridge))
        self.axes_ = unit_columns(axes[:, : self.features]).astype(vectors.dtype)
        self.scatter_ratios_ = ratios[: self.features]

    def project(self, block: np.ndarray) -> np.ndarray:
        return block.reshape(len(block), -1) @ self.axes_
