"""The image Euclidean distance, as a transform."""

from dataclasses import dataclass

import numpy as np

from gaitsub.algebra.eigen import principal_axes
from gaitsub.algebra.scatter import class_deviations
from gaitsub.methods.kinds import image_shape
from gaitsub.methods.parameters import HUGE, parameter
from gaitsub.methods.tensor.multilinear import Multilinear
from gaitsub.methods.training_set import TrainingSet


def gaussian_root(size: int, sigma: float) -> np.ndarray:
    """R (size, size), where R R^T is one mode's factor of G."""
    gaps = np.subtract.outer(np.arange(size), np.arange(size))
    factor = np.exp(-0.5 * (gaps / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))
    values, axes = principal_axes(factor)
    return axes * np.sqrt(np.maximum(values, 0))


@dataclass(eq=False)
class IMED(Multilinear):
    """Features whose squared distance is (x - y)^T G (x - y), with G a Gaussian of the gap between pixels.

    G is a Kronecker product, so the `projections_` of `Multilinear` are a square root of each mode's
    factor. The labels only order the features, which leaves the distance as it is.

    Reference: Wang, Zhang and Feng, "On the Euclidean distance of images", IEEE TPAMI 27(8), 2005.
    """

    sigma: float = parameter(
        1.0, "The width of the Gaussian, in pixels.", low=0.01, high=HUGE, search=(0.5, 1.0, 2.0)
    )

    def learn(self, data: TrainingSet) -> None:
        self.projections_ = [gaussian_root(size, self.sigma) for size in image_shape(data.samples)]
        within, between, self.mean_ = class_deviations(data.samples, data.labels)
        self.order_features(within, between)
