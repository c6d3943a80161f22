"""The base of methods that project each mode onto a matrix: the tensor-to-tensor projection."""

import numpy as np

from gaitsub.algebra.scatter import fisher_ratios
from gaitsub.algebra.stacks import Stack, floating
from gaitsub.algebra.tensor import multi_mode_product
from gaitsub.methods.base import Method

ROW_MODE = 0  # the height, which U projects
COLUMN_MODE = 1  # the width, which V projects


class Multilinear(Method):
    """Features are the entries of the projected tensor, best first. For a matrix X it is U^T (X - M) V.

    A subclass's `learn` sets the first two of these attributes, and calls `order_features` for the others.

    mean_ : (I_1, ..., I_N)
    projections_ : for each mode, (I_n, J_n)
    order_ : (d,)
        The places of the features in the flattened, projected tensor.
    scatter_ratios_ : (d,)
        The Fisher ratio of each.
    """

    lazy = True

    mean_: np.ndarray
    projections_: list[np.ndarray]

    def core_tensors(self, block: np.ndarray) -> np.ndarray:
        """The projected samples: (n, J_1, ..., J_N)."""
        block = floating(block)
        return multi_mode_product(block - self.mean_.astype(block.dtype), self.projections_)

    def order_features(self, within: Stack, between: Stack, keep: int | None = None) -> None:
        """Sort the entries by their own Fisher ratio, from the deviations that `class_deviations` gives."""
        ratios = fisher_ratios(within, between, self.projections_)
        self.order_ = np.argsort(-ratios, kind="stable")[:keep]
        self.scatter_ratios_ = ratios[self.order_]

    def project(self, block: np.ndarray) -> np.ndarray:
        entries = self.core_tensors(block).reshape(len(block), -1)
        return entries[:, self.order_]
