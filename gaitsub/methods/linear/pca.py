"""Principal component analysis of flattened samples."""

from dataclasses import dataclass
from math import prod

import numpy as np

from gaitsub.algebra.eigen import energy_count, fix_signs, principal_axes, unit_columns
from gaitsub.algebra.scatter import centred, mode_scatter, sample_mean
from gaitsub.algebra.stacks import LazyStack, floating
from gaitsub.methods.base import Method
from gaitsub.methods.parameters import parameter
from gaitsub.methods.training_set import TrainingSet

ROUNDING = 1e-7  # of the largest eigenvalue: smaller ones are the noise of single precision


@dataclass(eq=False)
class PCA(Method):
    """The directions in which the samples, as vectors of D pixels, vary most.

    mean_ : (D,)
    axes_ : (D, d)
        Orthonormal, by falling variance.

    Reference: Turk and Pentland, "Eigenfaces for recognition", J. Cognitive Neuroscience 3(1), 1991.
    """

    lazy = True

    features: int | None = parameter(None, "Components to keep; by default the energy decides.", low=1)
    energy: float = parameter(
        0.95, "Share of the variance to keep.", low=0.01, high=1, search=(0.9, 0.95, 0.99)
    )

    def idle_parameters(self) -> dict[str, str]:
        return {"energy": "when the number of components is given"} if self.features else {}

    def learn(self, data: TrainingSet) -> None:
        count = len(data.samples)
        size = prod(data.samples.shape[1:])
        vectors = LazyStack((count, size), lambda rows: data.samples[rows].reshape(-1, size))
        precision = floating(vectors[:1]).dtype
        self.mean_ = sample_mean(vectors)
        deviations = centred(vectors, self.mean_)
        if count >= size:
            self.axes_ = self._leading_axes(mode_scatter(deviations)).astype(precision)
        else:
            # X X^T is the smaller matrix, and X^T maps its eigenvectors to those of X^T X.
            columns = deviations[:].T
            mixtures = self._leading_axes(mode_scatter(columns)).astype(precision)
            self.axes_ = fix_signs(unit_columns(columns @ mixtures))

    def _leading_axes(self, scatter: np.ndarray) -> np.ndarray:
        values, axes = principal_axes(scatter)
        rank = max(1, np.count_nonzero(values > ROUNDING * values[0]))
        wanted = self.features or energy_count(values, self.energy)
        return axes[:, : min(rank, wanted)]

    def project(self, block: np.ndarray) -> np.ndarray:
        vectors = block.reshape(len(block), -1)
        return (vectors - self.mean_.astype(self.axes_.dtype)) @ self.axes_
