"""Discriminative locality alignment, of feature vectors."""

from dataclasses import dataclass

import numpy as np

from gaitsub.algebra.eigen import principal_axes
from gaitsub.algebra.stacks import floating
from gaitsub.methods.base import Method
from gaitsub.methods.graphs import adjacency, edge_scatter, nearest_outside, nearest_within
from gaitsub.methods.parameters import parameter
from gaitsub.methods.training_set import TrainingSet


@dataclass(eq=False)
class DLA(Method):
    """The orthonormal axes that minimise the sum, over every sample's patch of neighbours, of

        the squared distances to k1 of its own subject - beta * the squared distances to k2 of others.

    axes_ : (D, d)
    margins_ : (d,)
        Minus each axis's share of that sum.

    Reference: Zhang, Tao and Yang, "Discriminative locality alignment", ECCV 2008.
    """

    lazy = True

    features: int = parameter(80, "Axes to keep.", low=1, search=(40, 80, 120))
    neighbours: int = parameter(8, "k1, the same-subject neighbours of a sample.", low=1, search=(2, 4, 8))
    rivals: int = parameter(8, "k2, the neighbours of other subjects.", low=1, search=(2, 4, 8, 16))
    beta: float = parameter(0.5, "The weight of the other subjects.", low=0, high=1, search=(0.3, 0.5, 1.0))

    def learn(self, data: TrainingSet) -> None:
        vectors = floating(data.samples[:]).reshape(len(data.labels), -1)
        own = adjacency(nearest_within(vectors, data.labels, self.neighbours), len(vectors))
        others = adjacency(nearest_outside(vectors, data.labels, self.rivals), len(vectors))
        gain = self.beta * edge_scatter(vectors, others) - edge_scatter(vectors, own)
        margins, axes = principal_axes(gain)
        self.axes_ = axes[:, : self.features].astype(vectors.dtype)
        self.margins_ = margins[: self.features]

    def project(self, block: np.ndarray) -> np.ndarray:
        return block.reshape(len(block), -1) @ self.axes_
