"""R-UMLDA with aggregation."""

from dataclasses import dataclass
from itertools import repeat

import numpy as np

from gaitsub.algebra.contraction import SCIPY_PARTS
from gaitsub.algebra.eigen import unit_columns
from gaitsub.algebra.stacks import floating
from gaitsub.algebra.tensor import rank_one_features
from gaitsub.methods.base import Method
from gaitsub.methods.kinds import EITHER
from gaitsub.methods.parameters import HUGE, parameter
from gaitsub.methods.tensor.rumlda import Emp, EmpSolver
from gaitsub.methods.training_set import TrainingSet
from gaitsub.runtime.threads import scipy_threads, thread_map

SETTLED = 1e-6  # sweeps end when no vector moves this far
UNIFORM_EVERY = 4  # learners, as in the author's code


def learner_start(learner: int, sizes: tuple[int, ...], random: np.random.Generator) -> Emp:
    """Uniform vectors for every fourth learner, and random ones for the rest."""
    if learner % UNIFORM_EVERY == 0:
        return [unit_columns(np.ones(size)) for size in sizes]
    return [unit_columns(random.uniform(-0.5, 0.5, size)) for size in sizes]


@dataclass(eq=False)
class AggregatedRUMLDA(Method):
    """A learners, which differ in their regularisation and their start. Each gives a group of P features.

    mean_ : (I_1, ..., I_N)
    gammas_ : (A,)
    projections_ : for each mode, (I_n, A * P)
        The EMPs of one learner after another.

    Reference: Lu, Plataniotis and Venetsanopoulos, IEEE TNN 20(1), 2009.
    """

    takes = EITHER
    lazy = True

    features: int | None = parameter(
        None, "P, for each learner. By default as many as stay uncorrelated in all of them.", low=1
    )
    learners: int = parameter(20, "A, the learners.", low=1)
    gamma: float = parameter(
        1e-2, "The first learner's scale-free regularisation.", low=0, high=HUGE, search=(1e-3, 1e-2, 1e-1)
    )
    gamma_step: float = parameter(
        0.25,
        "The powers of ten by which gamma falls from each learner to the next.",
        low=0,
        high=HUGE,
        search=(0.1, 0.25),
    )
    iterations: int = parameter(10, "K, the most sweeps over the modes for one feature.", low=1)
    seed: int = parameter(0, "Seeds the random starts, which the first learner does not use.", low=0)

    def idle_parameters(self) -> dict[str, str]:
        if self.learners == 1:
            return {"gamma_step": "with one learner"}
        if self.gamma == 0:
            return {"gamma_step": "when gamma is 0"}
        return {}

    def learn(self, data: TrainingSet) -> None:
        with scipy_threads(*SCIPY_PARTS):
            solver = EmpSolver(data)
            self.mean_ = solver.mean
            self.gammas_ = self.gamma * 10 ** (-self.gamma_step * np.arange(self.learners))
            self.projections_ = self._learn_side_by_side(solver)

    def _learn_side_by_side(self, solver: EmpSolver) -> list[np.ndarray]:
        """For each mode (I_n, A * P), where P is the fewest features that a learner found."""
        random = np.random.default_rng(self.seed)
        starts = [learner_start(learner, solver.sizes, random) for learner in range(self.learners)]

        def learn_one(learner: int) -> list[np.ndarray]:
            etas = solver.scale_free_etas(self.gammas_[learner])
            start = repeat(starts[learner])
            projections, _ = solver.twin().solve(start, etas, self.features, self.iterations, SETTLED)
            return projections

        by_learner = list(thread_map(learn_one, range(self.learners)))
        kept = min(projections[0].shape[1] for projections in by_learner)
        by_mode = zip(*by_learner, strict=True)
        return [np.hstack([matrix[:, :kept] for matrix in matrices]) for matrices in by_mode]

    def project(self, block: np.ndarray) -> np.ndarray:
        """(n, A, P)."""
        features = rank_one_features(floating(block) - self.mean_, self.projections_)
        return features.reshape(len(block), len(self.gammas_), -1)
