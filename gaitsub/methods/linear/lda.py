"""Linear discriminant analysis of feature vectors: the second stage of the compound methods."""

from dataclasses import dataclass

import numpy as np

from gaitsub.algebra.eigen import discriminant_axes, unit_columns, with_ridge
from gaitsub.algebra.scatter import class_deviations, mode_scatter
from gaitsub.evaluation.distances import angle_weights
from gaitsub.methods.base import Method
from gaitsub.methods.parameters import parameter
from gaitsub.methods.training_set import TrainingSet


@dataclass(eq=False)
class LDA(Method):
    takes = "either"
    lazy = True

    features: int | None = parameter(None, "Discriminants to keep; at most, and by default, C - 1.", low=1)
    ridge: float = parameter(
        0.1, "Added to S_W, as a share of its mean eigenvalue.", low=0, search=(0.01, 0.1, 0.3, 1.0, 3.0)
    )
    whiten: bool = parameter(True, "Scale the axes to equal within-class scatter, not to unit length.")
    weighted: bool = parameter(False, "Weigh the cosine distance by 1 / sqrt(eigenvalue), as MPCA+LDA does.")

    def learn(self, data: TrainingSet) -> None:
        vectors = data.samples[:].reshape(len(data.labels), -1)
        within, between, self.mean_ = class_deviations(vectors, data.labels)
        ratios, axes = discriminant_axes(mode_scatter(between), with_ridge(mode_scatter(within), self.ridge))
        kept = min(len(between) - 1, self.features or len(between))
        axes = axes * np.sqrt(len(vectors)) if self.whiten else unit_columns(axes)
        self.axes_, self.scatter_ratios_ = axes[:, :kept].astype(self.mean_.dtype), ratios[:kept]

    def project(self, block: np.ndarray) -> np.ndarray:
        return (block.reshape(len(block), -1) - self.mean_) @ self.axes_

    def match_weights(self) -> np.ndarray | None:
        return angle_weights(self.scatter_ratios_) if self.weighted else None
