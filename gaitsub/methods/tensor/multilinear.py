"""The base of methods that project each mode onto a matrix: the tensor-to-tensor projection."""

import numpy as np

from gaitsub.algebra.scatter import class_deviations, fisher_ratios
from gaitsub.algebra.stacks import Stack, floating
from gaitsub.algebra.tensor import multi_mode_product
from gaitsub.errors import DataError
from gaitsub.methods.base import Method
from gaitsub.methods.training_set import TrainingSet


class Multilinear(Method):
    """`learn` sets `mean_` and `projections_`, then calls `order_features`."""

    takes = "averages"
    lazy = True

    mean_: np.ndarray
    projections_: list[np.ndarray]

    def core(self, block: np.ndarray) -> np.ndarray:
        """The projected tensors, flattened."""
        return self.core_tensors(block).reshape(len(block), -1)

    def core_tensors(self, block: np.ndarray) -> np.ndarray:
        block = floating(block)
        return multi_mode_product(block - self.mean_.astype(block.dtype), self.projections_)

    def order_features(self, data: TrainingSet, keep: int | None = None) -> None:
        """Sort the entries of the projected tensor by their own Fisher ratio."""
        self.order_by_scatter(*class_deviations(data.samples, data.labels)[:2], keep)

    def order_by_scatter(self, within: Stack, between: Stack, keep: int | None = None) -> None:
        """Projecting the deviations takes one pass, and never holds all the projected tensors."""
        ratios = fisher_ratios(within, between, self.projections_)
        self.order_ = np.argsort(-ratios, kind="stable")[:keep]
        self.scatter_ratios_ = ratios[self.order_]

    def project(self, block: np.ndarray) -> np.ndarray:
        return self.core(block)[:, self.order_]


def matrix_shape(data: TrainingSet) -> tuple[int, int]:
    """The height and width of the samples, for a method that is defined on matrices only."""
    if len(data.samples.shape) != 3:
        raise DataError(f"this method needs samples (n, height, width), not {data.samples.shape}")
    return data.samples.shape[1], data.samples.shape[2]
