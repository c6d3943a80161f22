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


@dataclass(eq=False)
class PCA(Method):
    takes = "averages"
    lazy = True

    features: int | None = parameter(None, "Components to keep; by default the energy decides.", low=1)
    energy: float = parameter(
        0.95, "Share of the variance to keep.", low=0.01, high=1, search=(0.9, 0.95, 0.99)
    )

    def learn(self, data: TrainingSet) -> None:
        count, size = len(data.samples), prod(data.samples.shape[1:])
        flat = LazyStack((count, size), lambda rows: data.samples[rows].reshape(-1, size))
        self.mean_ = sample_mean(flat)
        deviations = centred(flat, self.mean_)
        # The smaller of the two Gram matrices has the same non-zero eigenvalues.
        whole = deviations[:] if count < size else None
        values, axes = principal_axes(mode_scatter(deviations if whole is None else whole.T))
        rank = max(1, int(np.sum(values > 1e-7 * values[0])))
        kept = min(rank, self.features or energy_count(values, self.energy))
        axes = axes[:, :kept].astype(floating(flat[:1]).dtype)
        self.axes_ = axes if whole is None else fix_signs(unit_columns(whole.T @ axes))

    def project(self, block: np.ndarray) -> np.ndarray:
        return (block.reshape(len(block), -1) - self.mean_.astype(self.axes_.dtype)) @ self.axes_
