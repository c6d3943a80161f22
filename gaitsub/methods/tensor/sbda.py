"""Sparse bilinear discriminant analysis. Equation numbers are the paper's.

Its Table I collapses as printed: with a constant lambda, eq. 22 shrinks U and V to zero, and their
columns drift together. So this solver starts from DATER, solves the constraint (eq. 23) for each
column's own multiplier, and keeps columns S_B-orthogonal. S_D takes the same ridge as S_W: without it,
P drifts from its target in the directions where the training set hardly varies, and the rates fall
with every iteration.

The comments write V and P_V for the side that is being solved. The equations for U mirror them.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import brentq

from gaitsub.algebra.eigen import discriminant_axes, unit_columns, with_ridge
from gaitsub.algebra.elastic_net import elastic_net
from gaitsub.algebra.scatter import class_deviations, mode_scatter
from gaitsub.algebra.stacks import Stack
from gaitsub.methods.kinds import image_shape
from gaitsub.methods.parameters import HUGE, parameter
from gaitsub.methods.tensor.dater import DATER, alternate_discriminants
from gaitsub.methods.tensor.multilinear import COLUMN_MODE, ROW_MODE
from gaitsub.methods.training_set import TrainingSet

START_SWEEPS = 5  # of DATER
LOG_GAP_LIMIT = 30  # the search for lambda covers gaps from e^-30 to e^30, about all that doubles resolve


class Scatters(NamedTuple):
    """One side's scatter matrices (m, m), with the other side projected."""

    within: np.ndarray  # S_W, eq. 11
    between: np.ndarray  # S_B, eq. 12
    divergence: np.ndarray  # S_D, eq. 13


class Side(NamedTuple):
    """One side after its inner loop, with its terms of the objective (eq. 14)."""

    dense: np.ndarray  # V (m, d)
    sparse: np.ndarray  # P_V (m, d)
    fit: float  # mu J_W + (1 - mu) J_D
    penalty: float  # alpha |P_V|^2 + sum of beta_r |p_r|_1


def constrained_column(cost: np.ndarray, pull: np.ndarray, between: np.ndarray, share: float) -> np.ndarray:
    """Eqs. 22-23 for one column v (m,): minimise v^T cost v - 2 pull^T v, subject to v^T S_B v = share.

    `cost` (m, m) is mu S_W + (1 - mu) S_D, and `pull` (m,) is (1 - mu) S_D p. On the axes that make `cost`
    the identity and S_B diagonal, eq. 22 is a division, so eq. 23 is a search for one number.
    """
    gains, axes = discriminant_axes(between, cost)
    pulls = axes.T @ pull
    if gains[0] * share <= 0:  # no scatter to share out, so no constraint
        return axes @ pulls
    slack = 1 - gains / gains[0]

    def weights(log_gap: float) -> np.ndarray:
        """Eq. 22 on the axes, at lambda = (1 - gap) / gains[0]. A minimum needs a positive gap."""
        return pulls / (slack + np.exp(log_gap) * (1 - slack))

    def excess(log_gap: float) -> float:
        """Eq. 23: zero where the column has its share."""
        return float(gains @ weights(log_gap) ** 2 - share)

    if excess(-LOG_GAP_LIMIT) > 0 > excess(LOG_GAP_LIMIT):
        return axes @ weights(brentq(excess, -LOG_GAP_LIMIT, LOG_GAP_LIMIT))

    # Nothing pulls along the best discriminant, so it takes whatever scatter is left.
    solution = weights(-LOG_GAP_LIMIT)
    left = max(0, share - gains[1:] @ solution[1:] ** 2)
    solution[0] = np.copysign(np.sqrt(left / gains[0]), pulls[0])
    return axes @ solution


def _column_scatters(columns: np.ndarray, scatter: np.ndarray) -> np.ndarray:
    """The terms v^T S v whose sum is tr(V^T S V), before they are added up: (m, d)."""
    return columns * (scatter @ columns)


@dataclass(eq=False)
class SBDA(DATER):
    """Y = P_U^T X P_V, where P_U and P_V are sparse fits to a pair of discriminants U and V (eq. 7).

    It has the learnt attributes of `Multilinear`, with P_U and P_V for `projections_`, and

    objective_ : (iterations kept,)
        J after each outer iteration. The first one that does not lower it is dropped and ends the
        solver (step 10), so this list falls whether or not the iteration would converge.

    Reference: Lai, Xu, Jin and Zhang, "Human gait recognition via sparse discriminant projection
    learning", IEEE TCSVT, 2014.
    """

    iterations: int = parameter(5, "T_max, the most outer iterations.", low=1)
    inner_iterations: int = parameter(2, "T_EN, the elastic-net iterations on each side.", low=1)
    cardinality: int = parameter(
        15, "K, the most non-zero weights in a column.", low=1, search=(2, 3, 5, 7, 10, 15)
    )
    mu: float = parameter(
        0.1, "mu, the weight of J_W against J_D; 1 is DATER.", low=0, high=1, search=(0.01, 0.1, 0.5, 0.9)
    )
    alpha: float = parameter(0.01, "alpha, the weight of the L2 penalty.", low=0, high=HUGE)
    sides: Literal["both", "rows", "columns"] = parameter(
        "both", "The sides to project; one alone is the case of section III-B."
    )

    def idle_parameters(self) -> dict[str, str]:
        idle = {}
        if self.mu == 1:
            for name in ("iterations", "inner_iterations", "cardinality", "alpha"):
                idle[name] = "when mu is 1, which is DATER"
        if self.sides == "rows":
            idle["columns"] = "when only the rows are projected"
        if self.sides == "columns":
            idle["rows"] = "when only the columns are projected"
        return idle

    def learn(self, data: TrainingSet) -> None:
        image_shape(data.samples)
        within, between, self.mean_ = class_deviations(data.samples, data.labels)
        sizes = (
            None if self.sides == "columns" else self.rows,
            None if self.sides == "rows" else self.columns,
        )
        self.projections_ = alternate_discriminants(within, between, sizes, START_SWEEPS, self.ridge)
        self.objective_ = np.zeros(0)
        if self.mu < 1:
            modes = [mode for mode in (COLUMN_MODE, ROW_MODE) if sizes[mode]]  # V first, as in Table I
            self._sparsify(within, between, modes)
        self.order_features(within, between)

    def _sparsify(self, within: Stack, between: Stack, modes: list[int]) -> None:
        """The outer loop of Table I, on the dense pair (U, V) and the sparse pair (P_U, P_V)."""
        dense = self._scaled_start(between, modes)
        sparse = [np.zeros_like(matrix) for matrix in dense]
        history: list[float] = []
        for _ in range(self.iterations):
            penalties = 0.0
            for mode in modes:
                gaps = [thin - full for thin, full in zip(sparse, dense, strict=True)]
                scatters = Scatters(
                    within=with_ridge(mode_scatter(within, mode, dense), self.ridge),
                    between=mode_scatter(between, mode, dense),
                    divergence=with_ridge(mode_scatter(within, mode, gaps), self.ridge),
                )
                side = self.solve_side(dense[mode], scatters)
                dense[mode] = side.dense
                sparse[mode] = side.sparse
                penalties += side.penalty

            objective = side.fit + penalties  # eq. 7: the last side's fit is that of the whole pair
            if history and objective >= history[-1]:  # step 10
                break
            history.append(objective)
            for mode in modes:
                self.projections_[mode] = unit_columns(sparse[mode])  # step 11
        self.objective_ = np.array(history)

    def _scaled_start(self, between: Stack, modes: list[int]) -> list[np.ndarray]:
        """DATER's U and V, scaled alike so that J_B = 1 (eq. 6)."""
        dense = list(self.projections_)
        first = modes[0]
        separation = np.sum(_column_scatters(dense[first], mode_scatter(between, first, dense)))  # eq. 9
        scale = (separation or 1) ** (-0.5 / len(modes))
        for mode in modes:
            dense[mode] = dense[mode] * scale
        return dense

    def solve_side(self, start: np.ndarray, scatters: Scatters) -> Side:
        """The inner loop (step 5): eq. 14, a column at a time, from the V (m, d) of `start`."""
        within, between, divergence = scatters
        dense = start.copy()
        sparse = np.zeros_like(dense)
        # Eq. 15 is split among the columns in the proportions that they have now.
        shares = np.sum(_column_scatters(dense, between), axis=0)
        shares /= shares.sum() or 1
        gram = (1 - self.mu) * divergence
        cost = self.mu * within + gram
        betas = np.zeros(len(shares))

        for column, share in enumerate(shares):
            # The directions that are S_B-orthogonal to the earlier columns.
            free = null_space((between @ dense[:, :column]).T) if column else np.eye(len(dense))
            free_cost = free.T @ cost @ free
            free_between = free.T @ between @ free
            for _ in range(self.inner_iterations):
                # Eq. 18, times 1 - mu.
                sparse[:, column], betas[column] = elastic_net(
                    gram, dense[:, column], self.alpha, self.cardinality
                )
                pull = gram @ sparse[:, column]
                dense[:, column] = free @ constrained_column(free_cost, free.T @ pull, free_between, share)

        within_value = np.sum(_column_scatters(dense, within))  # J_W, eq. 8
        divergence_value = np.sum(_column_scatters(sparse - dense, divergence))  # J_D, eq. 10
        fit = self.mu * within_value + (1 - self.mu) * divergence_value
        penalty = self.alpha * np.sum(sparse**2) + betas @ np.abs(sparse).sum(axis=0)
        return Side(dense, sparse, fit, penalty)
