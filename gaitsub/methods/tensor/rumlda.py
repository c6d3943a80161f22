"""Regularised uncorrelated multilinear discriminant analysis. Equation numbers are the paper's.

An EMP (elementary multilinear projection) is one unit vector for each mode, and gives one feature.
That feature's values on the M training samples are its coordinate vector g (eq. 7).
"""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import reduce
from itertools import cycle, islice
from typing import Self

import numpy as np

from gaitsub.algebra.binary import class_mode_scatters
from gaitsub.algebra.contraction import SCIPY_PARTS, contraction
from gaitsub.algebra.eigen import discriminant_axes, leading_axis, unit_columns
from gaitsub.algebra.scatter import ClassScatters, class_deviations, fisher_ratios
from gaitsub.algebra.stacks import floating
from gaitsub.algebra.tensor import rank_one_features
from gaitsub.methods.base import Method
from gaitsub.methods.kinds import EITHER
from gaitsub.methods.parameters import HUGE, parameter
from gaitsub.methods.training_set import TrainingSet
from gaitsub.runtime.threads import scipy_threads

CONSTRAINT_RIDGE = 1e-8  # the small term in the inverse of eq. 14, for coordinate vectors of unit length
UNCORRELATED = 5e-5  # a feature that correlates more with an earlier one has broken the constraint
MOST_FEATURES = 64  # by default

# With a smaller eta than this share of its trace, rounding could make S_W + A A^T / r indefinite.
ROUNDING_OF_SPREAD = 1e-15

Emp = list[np.ndarray]


class EmpSolver:
    """Finds uncorrelated EMPs on one training set, for any regularisation and any start."""

    def __init__(self, data: TrainingSet) -> None:
        self.within_scatters, self.between_scatters, self.mean = class_mode_scatters(
            data.samples, data.labels
        )
        self.contract = contraction(data.samples)
        self.class_scatters = ClassScatters(data.labels)
        self.labels = data.labels
        self.sizes = data.samples.shape[1:]

    def twin(self) -> Self:
        """A solver on the same data, which another thread may use meanwhile."""
        twin = copy(self)
        twin.contract = copy(self.contract)
        return twin

    def scale_free_etas(self, gamma: float) -> list[float]:
        """Gamma times the largest eigenvalue of each mode's unprojected within-class scatter."""
        return [gamma * np.linalg.eigvalsh(scatter).max() for scatter in self.within_scatters]

    def lda_starts(self) -> Iterator[Emp]:
        """Section 3.3: combinations of each mode's LDA bases, by the product of their eigenvalues."""
        rank = self.labels.max()  # C - 1
        eigenvalues = []
        bases = []
        for between, within in zip(self.between_scatters, self.within_scatters, strict=True):
            values, axes = discriminant_axes(between, within)
            eigenvalues.append(values[:rank])
            bases.append(axes)
        products = reduce(np.multiply.outer, eigenvalues)
        best_first = np.argsort(-products, axis=None, kind="stable")
        for place in cycle(best_first):
            columns = np.unravel_index(place, products.shape)
            yield [unit_columns(axes[:, column]) for axes, column in zip(bases, columns, strict=True)]

    def solve(
        self, starts: Iterator[Emp], etas: Sequence[float], count: int | None, sweeps: int, epsilon: float
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """Fig. 1. Returns a matrix (I_n, P) for each mode, and the scatter ratios (P,) of eq. 8.

        With no `count` it stops at the last feature that can be kept uncorrelated.
        """
        sample_count = len(self.labels)
        most = count or min(MOST_FEATURES, max(self.sizes), sample_count - 1)
        coordinates = np.zeros((most, sample_count))  # G^T, eq. 15
        emps: list[Emp] = []
        for start in islice(starts, most):
            earlier = coordinates[: len(emps)]
            emp, values = self._alternate(start, earlier, etas, sweeps, epsilon)
            coordinate = unit_columns(values)
            if count is None and np.abs(earlier @ coordinate).max(initial=0) > UNCORRELATED:
                break
            coordinates[len(emps)] = coordinate
            emps.append(emp)

        projections = [np.column_stack(vectors) for vectors in zip(*emps, strict=True)]
        within, between, _ = class_deviations(coordinates[: len(emps)].T, self.labels)
        return projections, fisher_ratios(within, between)

    def _alternate(
        self, start: Emp, earlier: np.ndarray, etas: Sequence[float], sweeps: int, epsilon: float
    ) -> tuple[Emp, np.ndarray]:
        """One EMP and its coordinate vector (M,), given the `earlier` coordinate vectors (p - 1, M).

        Fig. 1 contracts with the previous sweep's vectors, which breaks the constraint; this uses the
        newest. Once the largest mode meets the constraint, a mode that the constraint fills cannot move.
        """
        largest, *others = sorted(range(len(start)), key=lambda mode: -self.sizes[mode])
        free_modes = [largest, *(mode for mode in others if self.sizes[mode] > len(earlier) + 1)]
        if len(free_modes) == 1:
            sweeps = 1
        emp = list(start)
        for _ in range(sweeps):
            moved = 0.0
            for mode in free_modes:
                partial = self.contract(emp, mode)
                vector = self._best_vector(partial, earlier, etas[mode])
                moved = max(moved, float(np.linalg.norm(vector - emp[mode])))
                emp[mode] = vector
            if moved < epsilon:
                break
        values = partial @ vector
        return emp, values - values.mean()

    def _best_vector(self, partial: np.ndarray, earlier: np.ndarray, eta: float) -> np.ndarray:
        """The u (I_n,) of eq. 12, where `partial` (M, I_n) is Y^T, the samples contracted in the other modes.

        With A = Y G and a ridge r in eq. 14, eq. 13 is exactly S_B u = lambda (S_W + A A^T / r) u,
        which is symmetric.
        """
        between, within, rounding = self.class_scatters(partial)  # eqs. 9 and 10
        constraints = earlier @ partial  # A^T, the rows of eq. 11; G is centred, so Y need not be
        spread = within + constraints.T @ constraints / CONSTRAINT_RIDGE
        least_eta = ROUNDING_OF_SPREAD * spread.trace() + rounding
        spread.flat[:: len(spread) + 1] += max(eta, least_eta)  # on the diagonal
        return leading_axis(between, spread)


@dataclass(eq=False)
class RUMLDA(Method):
    """P rank-one projections, each with the best scatter ratio that is uncorrelated with the earlier ones.

    projections_ : for each mode, (I_n, P)
        Column p of every mode is the EMP of feature p.
    scatter_ratios_ : (P,)
    mean_ : (I_1, ..., I_N)
    etas_ : (N,)
        What was added to the diagonal of each mode's S_W.

    Reference: Lu, Plataniotis and Venetsanopoulos, "Uncorrelated multilinear discriminant analysis with
    regularization for gait recognition", 2007.
    """

    takes = EITHER
    lazy = True

    features: int | None = parameter(
        None,
        f"P. By default as many as stay uncorrelated, up to {MOST_FEATURES}; "
        "features past the size of the largest mode are correlated.",
        low=1,
    )
    eta: float | None = parameter(
        None, "eta, added to S_W; 0 is plain UMLDA. By default gamma sets it.", low=0, high=HUGE
    )
    gamma: float = parameter(
        3e-4,
        "Scale-free eta: a share of the largest eigenvalue of each mode's within-class scatter.",
        low=0,
        high=HUGE,
        search=(1e-6, 1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2),
    )
    iterations: int = parameter(10, "K, the most sweeps over the modes for one feature.", low=1)
    epsilon: float = parameter(1e-6, "epsilon: sweeps end when no vector moves this far.", low=0, high=HUGE)

    def idle_parameters(self) -> dict[str, str]:
        idle = {}
        if self.eta is not None:
            idle["gamma"] = "when eta is given"
        if self.iterations == 1:
            idle["epsilon"] = "with one iteration"
        return idle

    def learn(self, data: TrainingSet) -> None:
        with scipy_threads(*SCIPY_PARTS):
            solver = EmpSolver(data)
            etas = solver.scale_free_etas(self.gamma) if self.eta is None else [self.eta] * len(solver.sizes)
            self.projections_, self.scatter_ratios_ = solver.solve(
                solver.lda_starts(), etas, self.features, self.iterations, self.epsilon
            )
        self.mean_ = solver.mean
        self.etas_ = np.array(etas, float)

    def project(self, block: np.ndarray) -> np.ndarray:
        """Eq. 6."""
        return rank_one_features(floating(block) - self.mean_, self.projections_)
