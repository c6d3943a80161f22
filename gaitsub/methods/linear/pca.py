"""Principal component analysis of flattened samples."""

from dataclasses import dataclass
from math import prod

import numpy as np

from gaitsub.algebra.eigen import energy_count, fix_signs, principal_axes, unit_columns
from gaitsub.algebra.lanczos import leading_axes
from gaitsub.algebra.scatter import centred, mode_scatter, sample_mean
from gaitsub.algebra.stacks import LazyStack, floating, sum_blocks
from gaitsub.methods.base import Method
from gaitsub.methods.parameters import parameter
from gaitsub.methods.training_set import TrainingSet

ROUNDING = 1e-7  # of the largest eigenvalue: smaller ones are the noise of single precision
MOST_DECOMPOSED = 1500  # rows of a matrix; past this, finding only the leading axes is faster
MOST_SCATTERED = 3000  # pixels; past this, forming their scatter costs more than all the products with it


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
        axes = self._by_iteration(deviations) if min(count, size) > MOST_DECOMPOSED else None
        if axes is None:
            axes = self._by_decomposition(deviations)
        self.axes_ = axes.astype(precision)

    def _by_decomposition(self, deviations: LazyStack) -> np.ndarray:
        """The axes, at a cost that grows with the cube of the fewer of the samples and the pixels."""
        count, size = deviations.shape
        if count >= size:
            values, axes = principal_axes(mode_scatter(deviations))
            return axes[:, : self._wanted(values)]

        # With few samples X X^T is the smaller matrix, and X^T maps its eigenvectors to those of X^T X.
        columns = deviations[:].T
        values, mixtures = principal_axes(mode_scatter(columns))
        mixtures = mixtures[:, : self._wanted(values)].astype(columns.dtype)
        return fix_signs(unit_columns(columns @ mixtures))

    def _by_iteration(self, deviations: LazyStack) -> np.ndarray | None:
        """The same axes without the others, or None if so many are wanted that this is no faster."""
        count, size = deviations.shape
        total = sum_blocks(lambda block: np.vecdot(block, block).sum(keepdims=True), deviations).item()

        def through_samples(vectors: np.ndarray) -> np.ndarray:
            cast = vectors.astype(deviations[:1].dtype)
            return sum_blocks(lambda block: block.T @ (block @ cast), deviations)

        multiply = mode_scatter(deviations).dot if size <= min(count, MOST_SCATTERED) else through_samples
        largest_basis = min(count, size) // 2  # with more, the decomposition is as fast
        return leading_axes(multiply, size, lambda values: self._wanted(values, total), largest_basis)

    def _wanted(self, values: np.ndarray, total: float | None = None) -> int:
        """The number of axes to keep, given all the eigenvalues, or the leading ones and the `total`."""
        wanted = self.features or energy_count(values, self.energy, total)
        rank = max(1, int(np.count_nonzero(values > ROUNDING * values[0])))
        return wanted if rank == len(values) else min(rank, wanted)

    def project(self, block: np.ndarray) -> np.ndarray:
        vectors = block.reshape(len(block), -1)
        return (vectors - self.mean_.astype(self.axes_.dtype)) @ self.axes_
