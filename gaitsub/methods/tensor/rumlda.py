"""Regularised uncorrelated multilinear discriminant analysis (Lu, Plataniotis and Venetsanopoulos, 2007).

Equation numbers are the paper's. An EMP (elementary multilinear projection) is one unit vector for
each mode, and gives one feature.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import cycle, islice

import numpy as np
from scipy import linalg, sparse

from gaitsub.algebra.contraction import contraction
from gaitsub.algebra.eigen import discriminant_axes, fix_signs, unit_columns
from gaitsub.algebra.scatter import class_deviations, fisher_ratios, mode_scatters
from gaitsub.algebra.stacks import floating
from gaitsub.algebra.tensor import rank_one_features
from gaitsub.methods.base import Method
from gaitsub.methods.parameters import parameter
from gaitsub.methods.training_set import TrainingSet

CONSTRAINT_RIDGE = 1e-8  # the small term in the inverse of eq. 14, for coordinate vectors of unit length
UNCORRELATED = 5e-5
MOST_FEATURES = 64

Emp = list[np.ndarray]


class EmpSolver:
    """Finds uncorrelated EMPs on one training set, for any regularisation and any start."""

    def __init__(self, data: TrainingSet) -> None:
        within, between, self.mean = class_deviations(data.samples, data.labels)
        self.within, self.between = mode_scatters(within), mode_scatters(between)
        self.contract = contraction(data.samples)
        self.labels, self.sizes = data.labels, data.samples.shape[1:]
        weights = np.bincount(data.labels)[data.labels] ** -0.5
        self.members = sparse.csr_array((weights, (data.labels, np.arange(len(weights)))))

    def scale_free_etas(self, gamma: float) -> list[float]:
        """Gamma times the largest eigenvalue of each mode's unprojected within-class scatter."""
        return [gamma * np.linalg.eigvalsh(scatter)[-1] for scatter in self.within]

    def lda_starts(self) -> Iterator[Emp]:
        """Section 3.3: combinations of each mode's LDA bases, by the product of their eigenvalues."""
        solved = [discriminant_axes(*pair) for pair in zip(self.between, self.within, strict=True)]
        bases = self.labels.max()  # C - 1
        scores = reduce(np.multiply.outer, [values[:bases] for values, _ in solved])
        for place in cycle(np.argsort(-scores, axis=None, kind="stable")):
            picks = np.unravel_index(place, scores.shape)
            yield [unit_columns(axes[:, pick]) for (_, axes), pick in zip(solved, picks, strict=True)]

    def solve(
        self, starts: Iterator[Emp], etas: Sequence[float], count: int | None, sweeps: int, epsilon: float
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """Fig. 1. Returns a matrix (I_n, P) for each mode, and the P scatter ratios.

        With no `count` it stops at the last feature that can be kept uncorrelated.
        """
        most = count or min(MOST_FEATURES, max(self.sizes), len(self.labels) - 1)
        coordinates, emps = np.zeros((most, len(self.labels))), []
        for found, start in enumerate(islice(starts, most)):
            emp, feature = self._alternate(start, coordinates[:found], etas, sweeps, epsilon)
            feature = unit_columns(feature)
            if count is None and found and np.abs(coordinates[:found] @ feature).max() > UNCORRELATED:
                break
            coordinates[found] = feature
            emps.append(emp)
        vectors = [np.column_stack(mode) for mode in zip(*emps, strict=True)]
        return vectors, fisher_ratios(*class_deviations(coordinates[: len(emps)].T, self.labels)[:2])

    def _alternate(
        self, start: Emp, earlier: np.ndarray, etas: Sequence[float], sweeps: int, epsilon: float
    ) -> tuple[Emp, np.ndarray]:
        """One EMP and its coordinate vector.

        Fig. 1 contracts with the previous sweep's vectors, which breaks the constraint; this uses the
        newest. Once the largest mode meets the constraint, a mode that the constraint fills cannot move.
        """
        largest, *others = sorted(range(len(start)), key=lambda mode: -self.sizes[mode])
        free = [largest, *(mode for mode in others if self.sizes[mode] > len(earlier) + 1)]
        emp = list(start)
        for _ in range(sweeps if len(free) > 1 else 1):
            moved = 0.0
            for mode in free:
                partial = self.contract(emp, mode)
                partial -= partial.mean(0)
                vector = self._best_vector(partial, earlier, etas[mode])
                moved = max(moved, float(np.linalg.norm(vector - emp[mode])))
                emp[mode] = vector
            if moved < epsilon:
                break
        return emp, partial @ vector

    def _best_vector(self, partial: np.ndarray, earlier: np.ndarray, eta: float) -> np.ndarray:
        """Eqs. 13-14 in symmetric form.

        With A = Y G and a ridge r in eq. 14, they are exactly S_B u = lambda (S_W + A A^T / r) u.
        """
        class_sums, overlap = self.members @ partial, earlier @ partial
        between = class_sums.T @ class_sums
        spread = partial.T @ partial - between + overlap.T @ overlap / CONSTRAINT_RIDGE
        size = len(spread)
        rounding = 1e-15 * np.trace(spread) + 1e-12 * np.trace(between) + 1e-30
        spread.flat[:: size + 1] += max(eta, rounding)
        vector = linalg.eigh(between, spread, subset_by_index=(size - 1, size - 1), check_finite=False)[1]
        return fix_signs(unit_columns(vector))[:, 0]


@dataclass(eq=False)
class RUMLDA(Method):
    takes = "either"
    lazy = True

    features: int | None = parameter(
        None,
        f"P. By default as many as stay uncorrelated, up to {MOST_FEATURES}; "
        "features past the size of the largest mode are correlated.",
        low=1,
    )
    eta: float | None = parameter(
        None, "eta, added to S_W; 0 is plain UMLDA. By default gamma sets it.", low=0
    )
    gamma: float = parameter(
        3e-4,
        "Scale-free eta: a share of the largest eigenvalue of each mode's within-class scatter.",
        low=0,
        search=(1e-6, 1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2),
    )
    iterations: int = parameter(10, "K, the most sweeps over the modes for one feature.", low=1)
    epsilon: float = parameter(1e-6, "epsilon: sweeps end when no vector moves this far.", low=0)

    def learn(self, data: TrainingSet) -> None:
        solver = EmpSolver(data)
        etas = solver.scale_free_etas(self.gamma) if self.eta is None else [self.eta] * len(solver.sizes)
        self.projections_, self.scatter_ratios_ = solver.solve(
            solver.lda_starts(), etas, self.features, self.iterations, self.epsilon
        )
        self.mean_, self.etas_ = solver.mean, np.array(etas, float)

    def project(self, block: np.ndarray) -> np.ndarray:
        """Eq. 6."""
        return rank_one_features(floating(block) - self.mean_, self.projections_)
