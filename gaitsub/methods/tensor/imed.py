"""The image Euclidean distance (Wang, Zhang and Feng, IEEE TPAMI 2005), as a transform.

The squared distance is (x - y)^T G (x - y), where G is a Gaussian of the distance between two pixels.
G is a Kronecker product, so a square root of each mode's factor makes it a plain Euclidean distance.
"""

from dataclasses import dataclass

import numpy as np

from gaitsub.algebra.eigen import principal_axes
from gaitsub.algebra.scatter import class_deviations
from gaitsub.methods.parameters import parameter
from gaitsub.methods.tensor.multilinear import Multilinear, matrix_shape
from gaitsub.methods.training_set import TrainingSet


def gaussian_root(size: int, sigma: float) -> np.ndarray:
    """R, where R R^T is one mode's factor of G."""
    gaps = np.subtract.outer(np.arange(size), np.arange(size))
    values, axes = principal_axes(np.exp(-0.5 * (gaps / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi)))
    return axes * np.sqrt(np.maximum(values, 0))


@dataclass(eq=False)
class IMED(Multilinear):
    sigma: float = parameter(1.0, "The width of the Gaussian, in pixels.", low=0.01, search=(0.5, 1.0, 2.0))

    def learn(self, data: TrainingSet) -> None:
        """The labels only order the features, which leaves the distance as it is."""
        self.projections_ = [gaussian_root(size, self.sigma) for size in matrix_shape(data)]
        within, between, self.mean_ = class_deviations(data.samples, data.labels)
        self.order_by_scatter(within, between)
