"""Sparse bilinear discriminant analysis: the outer loop of Table I. Equation numbers are the paper's.

With fixed L1 weights eq. 7 falls at every step (Theorem 4), but towards a useless minimum. Eq. 6 holds
only a sum over the columns, so all but one can vanish, and J_D is zero once one side's P equals its dense
matrix, so the other side's P can vanish. The form "paper" shows this, and the other two hold it off.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gaitsub.algebra.eigen import unit_columns
from gaitsub.algebra.scatter import class_deviations, mode_scatter
from gaitsub.algebra.stacks import Stack
from gaitsub.methods.kinds import image_shape
from gaitsub.methods.parameters import HUGE, parameter
from gaitsub.methods.tensor.dater import DATER, alternate_discriminants
from gaitsub.methods.tensor.multilinear import COLUMN_MODE, ROW_MODE
from gaitsub.methods.tensor.sbda_side import Side, SideProblem, column_scatters
from gaitsub.methods.training_set import TrainingSet

START_SWEEPS = 5  # of DATER
WEIGHING_ROUNDS = 2  # V's first betas, chosen while P_U is zero, would later take nearly all its weights
LEAST_SPREAD = 1e-6  # of tr S_B: the floor of tr S_W, which is zero when each class has one sample
INNER_LOOPS = {
    "fixed": SideProblem.solve_fixed,
    "paper": SideProblem.solve_paper,
    "adaptive": SideProblem.solve_adaptive,
}


@dataclass(eq=False)
class SBDA(DATER):
    """Y = P_U^T X P_V, where P_U and P_V are sparse fits to a pair of discriminants U and V (eq. 7).

    It has the learnt attributes of `Multilinear`, with P_U and P_V for `projections_`, and

    objective_ : (iterations,)
        J after each outer iteration, with the terms of the ridge. The form "adaptive" can raise J; it
        drops the first iteration that does, and stops (step 10). The other forms run every iteration.

    Reference: Lai, Xu, Jin and Zhang, "Human gait recognition via sparse discriminant projection
    learning", IEEE TCSVT, 2014.
    """

    iterations: int = parameter(5, "T_max, the outer iterations.", low=1)
    inner_iterations: int = parameter(2, "T_EN, the elastic-net iterations on each side.", low=1)
    cardinality: int = parameter(
        15,
        "K: each column's L1 weight is chosen to leave it this many non-zeros.",
        low=1,
        search=(2, 3, 5, 7, 10, 15),
    )
    mu: float = parameter(
        0.1, "mu, the weight of J_W against J_D; 1 is DATER.", low=0, high=1, search=(0.01, 0.1, 0.5, 0.9)
    )
    alpha: float = parameter(0.01, "alpha, the weight of the L2 penalty.", low=0, high=HUGE)
    sides: Literal["both", "rows", "columns"] = parameter(
        "both", "The sides to project; one alone is the case of section III-B."
    )
    form: Literal["adaptive", "fixed", "paper"] = parameter(
        "adaptive",
        "adaptive: the L1 weights are chosen at every step. fixed: they are chosen once, so the objective "
        "always falls. paper: the same under eq. 6 alone, where the columns collapse.",
    )
    multiplier: float | None = parameter(
        None, "A constant lambda for eq. 22 in the paper's form. By default eq. 23 sets it.", low=0, high=HUGE
    )

    def idle_parameters(self) -> dict[str, str]:
        idle = {}
        if self.form != "paper":
            idle["multiplier"] = "unless the form is paper"
        if self.mu == 1:
            for name in ("form", "multiplier", "iterations", "inner_iterations", "cardinality", "alpha"):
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
        if between.any() and not all(matrix.any() for matrix in self.projections_):
            raise ArithmeticError("the penalties have left one side without any weight")
        self.order_features(within, between)

    def _sparsify(self, within: Stack, between: Stack, modes: list[int]) -> None:
        """The outer loop of Table I, from DATER's U and V and with P_U = P_V = 0."""
        adaptive = self.form == "adaptive"
        start = self._scaled_start(between, modes)
        sides = [Side(dense, np.zeros_like(dense), np.zeros(dense.shape[1])) for dense in start]
        ridges = {}
        if not adaptive:
            # A ridge that followed the scatter would change the objective from one step to the next.
            for mode in modes:
                spread = mode_scatter(within, mode, start)
                separation = mode_scatter(between, mode, start)
                ridges[mode] = self._ridge_for(spread, separation)
            for mode in WEIGHING_ROUNDS * modes:
                problem = self._side_problem(within, between, sides, mode, ridges[mode])
                sides[mode] = problem.choose_betas(sides[mode])

        history: list[float] = []
        for _ in range(self.iterations):
            for mode in modes:
                problem = self._side_problem(within, between, sides, mode, ridges.get(mode))
                sides[mode] = INNER_LOOPS[self.form](problem, sides[mode])

            # Eq. 7. The last side's fit is that of the whole pair, but for the other side's ridge.
            objective = problem.fit(sides[modes[-1]]) + sum(self._penalty(sides[mode]) for mode in modes)
            objective += sum(ridges.get(mode, 0) * self._ridge_term(sides[mode]) for mode in modes[:-1])
            if adaptive and history and objective >= history[-1]:  # step 10
                break
            history.append(objective)
            for mode in modes:
                self.projections_[mode] = unit_columns(sides[mode].sparse)  # step 11
        self.objective_ = np.array(history)

    def _scaled_start(self, between: Stack, modes: list[int]) -> list[np.ndarray]:
        """DATER's U and V, scaled alike so that J_B = 1 (eq. 6)."""
        dense = list(self.projections_)
        first = modes[0]
        separation = column_scatters(dense[first], mode_scatter(between, first, dense)).sum()  # eq. 9
        scale = (separation or 1) ** (-0.5 / len(modes))
        for mode in modes:
            dense[mode] = dense[mode] * scale
        return dense

    def _ridge_for(self, spread: np.ndarray, separation: np.ndarray) -> float:
        """`ridge` times the mean eigenvalue of S_W or S_D, which has a floor beneath it from S_B."""
        return self.ridge * max(np.trace(spread), LEAST_SPREAD * np.trace(separation)) / len(spread)

    def _side_problem(
        self, within: Stack, between: Stack, sides: list[Side], mode: int, fixed_ridge: float | None
    ) -> SideProblem:
        """Steps 2 and 6. S_D takes a ridge too, or P would drift where the training set hardly varies."""
        dense = [side.dense for side in sides]
        gaps = [side.sparse - side.dense for side in sides]
        separation = mode_scatter(between, mode, dense)

        def with_ridge(spread: np.ndarray) -> np.ndarray:
            ridge = self._ridge_for(spread, separation) if fixed_ridge is None else fixed_ridge
            return spread + ridge * np.eye(len(spread))

        return SideProblem(
            within=with_ridge(mode_scatter(within, mode, dense)),
            between=separation,
            divergence=with_ridge(mode_scatter(within, mode, gaps)),
            mu=self.mu,
            alpha=self.alpha,
            cardinality=self.cardinality,
            steps=self.inner_iterations,
            multiplier=self.multiplier,
        )

    def _penalty(self, side: Side) -> float:
        """alpha |P_V|^2 + the sum of beta_r |p_r|_1."""
        return self.alpha * np.sum(side.sparse**2) + np.sum(side.betas * np.abs(side.sparse))

    def _ridge_term(self, side: Side) -> float:
        """What a ridge of 1 on this side's S_W and S_D adds to eq. 7."""
        return self.mu * np.sum(side.dense**2) + (1 - self.mu) * np.sum((side.sparse - side.dense) ** 2)
