"""Discriminant analysis with tensor representation (Yan et al., CVPR 2005): SBDA's eqs. 5-6."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitsub.algebra.eigen import discriminant_axes, unit_columns, with_ridge
from gaitsub.algebra.scatter import class_deviations, mode_scatter
from gaitsub.algebra.stacks import Stack
from gaitsub.methods.parameters import parameter
from gaitsub.methods.tensor.multilinear import Multilinear, matrix_shape
from gaitsub.methods.training_set import TrainingSet


def alternate_discriminants(
    within: Stack, between: Stack, sizes: Sequence[int | None], sweeps: int, ridge: float
) -> list[np.ndarray]:
    """Solve each mode's LDA in turn with the others fixed. A mode of size None is left as it is."""
    projections = [np.eye(size) for size in within.shape[1:]]
    for _ in range(sweeps):
        for mode, size in enumerate(sizes):
            if size is not None:
                spread = with_ridge(mode_scatter(within, mode, projections), ridge)
                axes = discriminant_axes(mode_scatter(between, mode, projections), spread)[1]
                projections[mode] = unit_columns(axes[:, :size])
    return projections


@dataclass(eq=False)
class DATER(Multilinear):
    rows: int = parameter(
        20, "d1, the columns of U, which projects the height.", low=1, search=(10, 15, 20, 30)
    )
    columns: int = parameter(
        10, "d2, the columns of V, which projects the width.", low=1, search=(5, 10, 15, 20)
    )
    iterations: int = parameter(5, "Sweeps over the two modes.", low=1)
    ridge: float = parameter(
        0.5, "Added to S_W, as a share of its mean eigenvalue.", low=0, search=(0.1, 0.5, 2.0)
    )

    def learn(self, data: TrainingSet) -> None:
        matrix_shape(data)
        within, between, self.mean_ = class_deviations(data.samples, data.labels)
        self.projections_ = alternate_discriminants(
            within, between, (self.rows, self.columns), self.iterations, self.ridge
        )
        self.order_features(data)
