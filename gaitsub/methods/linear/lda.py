"""Linear discriminant analysis of feature vectors: the second stage of the compound methods."""

from dataclasses import dataclass

import numpy as np

from gaitsub.algebra.eigen import discriminant_axes, unit_columns, with_ridge
from gaitsub.algebra.scatter import class_deviations, mode_scatter
from gaitsub.evaluation.distances import angle_weights
from gaitsub.methods.base import Method
from gaitsub.methods.kinds import EITHER
from gaitsub.methods.parameters import parameter, ridge_parameter
from gaitsub.methods.training_set import TrainingSet


@dataclass(eq=False)
class LDA(Method):
    """The leading solutions of S_B v = lambda S_W v, for vectors of D features.

    mean_ : (D,)
    axes_ : (D, d)
    scatter_ratios_ : (d,)
        The lambda of each axis.

    Reference: Belhumeur, Hespanha and Kriegman, "Eigenfaces vs. Fisherfaces", IEEE TPAMI 19(7), 1997.
    """

    takes = EITHER
    lazy = True

    features: int | None = parameter(None, "Discriminants to keep; at most, and by default, C - 1.", low=1)
    ridge: float = ridge_parameter(0.1, search=(0.01, 0.1, 0.3, 1.0, 3.0))
    whiten: bool = parameter(True, "Scale the axes to equal within-class scatter, not to unit length.")
    weighted: bool = parameter(
        False, "Weigh the cosine distance by 1 / sqrt(eigenvalue), as MPCA+LDA does. No other uses weights."
    )

    def learn(self, data: TrainingSet) -> None:
        vectors = data.samples[:].reshape(len(data.labels), -1)
        within, between, self.mean_ = class_deviations(vectors, data.labels)
        separation = mode_scatter(between)
        spread = with_ridge(mode_scatter(within), self.ridge)
        ratios, axes = discriminant_axes(separation, spread)
        # S_W is a sum over the samples, so this factor gives each feature a within-class variance of 1.
        axes = axes * np.sqrt(len(vectors)) if self.whiten else unit_columns(axes)

        most = len(between) - 1  # the rank of S_B
        kept = min(most, self.features or most)
        self.axes_ = axes[:, :kept].astype(self.mean_.dtype)
        self.scatter_ratios_ = ratios[:kept]

    def project(self, block: np.ndarray) -> np.ndarray:
        return (block.reshape(len(block), -1) - self.mean_) @ self.axes_

    def match_weights(self) -> np.ndarray | None:
        return angle_weights(self.scatter_ratios_) if self.weighted else None
