"""Sparse bilinear discriminant analysis (Lai, Xu, Jin and Zhang, IEEE TCSVT 2014).

Equation numbers are the paper's. Its Table I collapses as printed: with a constant lambda, eq. 22
shrinks U and V to zero, and their columns drift together. So this solver starts from DATER, solves
the constraint (eq. 23) for each column's own multiplier, and keeps columns S_B-orthogonal.
S_D takes the same ridge as S_W: without it, P drifts from its target in the directions where the
training set hardly varies, and the rates fall with every iteration.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import brentq

from gaitsub.algebra.eigen import discriminant_axes, unit_columns, with_ridge
from gaitsub.algebra.elastic_net import elastic_net
from gaitsub.algebra.scatter import class_deviations, mode_scatter
from gaitsub.algebra.stacks import Stack
from gaitsub.methods.parameters import parameter
from gaitsub.methods.tensor.dater import DATER, alternate_discriminants
from gaitsub.methods.tensor.multilinear import matrix_shape
from gaitsub.methods.training_set import TrainingSet

START_SWEEPS = 5


def constrained_column(cost: np.ndarray, pull: np.ndarray, between: np.ndarray, share: float) -> np.ndarray:
    """Eqs. 22-23: minimise v^T cost v - 2 pull^T v, subject to v^T between v = share."""
    gains, axes = discriminant_axes(between, cost)
    pulls = axes.T @ pull
    if gains[0] * share <= 0:
        return axes @ pulls
    slack = 1 - gains / gains[0]

    def weights(gap: float) -> np.ndarray:
        """Eq. 22 on the axes, at lambda = (1 - gap) / gains[0]."""
        return pulls / (slack + gap * (1 - slack))

    def excess(log_gap: float) -> float:
        return float(gains @ weights(np.exp(log_gap)) ** 2 - share)

    if excess(-30) > 0 > excess(30):
        return axes @ weights(np.exp(brentq(excess, -30, 30)))
    # Nothing pulls along the best discriminant, so it takes whatever scatter is left.
    rest = weights(np.exp(-30))
    rest[0] = np.copysign(np.sqrt(max(0, share - gains[1:] @ rest[1:] ** 2) / gains[0]), pulls[0])
    return axes @ rest


@dataclass(eq=False)
class SBDA(DATER):
    iterations: int = parameter(5, "T_max, the most outer iterations.", low=1)
    inner_iterations: int = parameter(2, "T_EN, the elastic-net iterations on each side.", low=1)
    cardinality: int = parameter(
        15, "K, the most non-zero weights in a column.", low=1, search=(2, 3, 5, 7, 10, 15)
    )
    mu: float = parameter(
        0.1, "mu, the weight of J_W against J_D; 1 is DATER.", low=0, high=1, search=(0.01, 0.1, 0.5, 0.9)
    )
    alpha: float = parameter(0.01, "alpha, the weight of the L2 penalty.", low=0)
    sides: Literal["both", "rows", "columns"] = parameter(
        "both", "The sides to project; one alone is the case of section III-B."
    )

    def learn(self, data: TrainingSet) -> None:
        matrix_shape(data)
        within, between, self.mean_ = class_deviations(data.samples, data.labels)
        sizes = (
            None if self.sides == "columns" else self.rows,
            None if self.sides == "rows" else self.columns,
        )
        self.projections_ = alternate_discriminants(within, between, sizes, START_SWEEPS, self.ridge)
        self.objective_ = np.zeros(0)
        if self.mu < 1:
            self._sparsify(within, between, [mode for mode in (1, 0) if sizes[mode]])
        self.order_features(data)

    def _sparsify(self, within: Stack, between: Stack, modes: list[int]) -> None:
        """The outer loop of Table I, on the dense pair (U, V) and the sparse pair (P_U, P_V)."""
        dense = list(self.projections_)
        first = modes[0]
        separation = np.sum(dense[first] * (mode_scatter(between, first, dense) @ dense[first]))
        for mode in modes:  # J_B = 1
            dense[mode] = dense[mode] * (separation or 1) ** (-0.5 / len(modes))
        sparse = [np.zeros_like(side) for side in dense]
        penalties, history = [0.0, 0.0], [np.inf]
        for _ in range(self.iterations):
            for mode in modes:
                gaps = [thin - full for thin, full in zip(sparse, dense, strict=True)]
                dense[mode], sparse[mode], fit, penalties[mode] = self._update_side(
                    dense[mode],
                    with_ridge(mode_scatter(within, mode, dense), self.ridge),
                    mode_scatter(between, mode, dense),
                    with_ridge(mode_scatter(within, mode, gaps), self.ridge),
                )
            if fit + sum(penalties) >= history[-1]:  # step 10
                break
            history.append(fit + sum(penalties))
            for mode in modes:
                self.projections_[mode] = unit_columns(sparse[mode])
        self.objective_ = np.array(history[1:])

    def _update_side(
        self, dense: np.ndarray, within: np.ndarray, between: np.ndarray, divergence: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, float, float]:
        """The inner loop. Returns V, P_V, mu J_W + (1 - mu) J_D, and this side's penalties in eq. 7."""
        dense, sparse = dense.copy(), np.zeros_like(dense)
        shares = np.sum(dense * (between @ dense), 0)
        shares /= shares.sum() or 1
        cost = self.mu * within + (1 - self.mu) * divergence
        betas = np.zeros(len(shares))
        for column, share in enumerate(shares):
            free = null_space((between @ dense[:, :column]).T) if column else np.eye(len(dense))
            for _ in range(self.inner_iterations):
                sparse[:, column], betas[column] = elastic_net(  # eq. 18
                    (1 - self.mu) * divergence, dense[:, column], self.alpha, self.cardinality
                )
                pull = (1 - self.mu) * divergence @ sparse[:, column]
                dense[:, column] = free @ constrained_column(
                    free.T @ cost @ free, free.T @ pull, free.T @ between @ free, share
                )
        gap = sparse - dense
        fit = self.mu * np.sum(dense * (within @ dense)) + (1 - self.mu) * np.sum(gap * (divergence @ gap))
        return dense, sparse, fit, self.alpha * np.sum(sparse**2) + betas @ np.abs(sparse).sum(0)
