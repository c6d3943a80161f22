"""R-UMLDA with aggregation (Lu, Plataniotis and Venetsanopoulos, IEEE TNN 2009).

Learners differ in their regularisation and their start. Each gives one group of features.
"""

from dataclasses import dataclass
from itertools import repeat

import numpy as np

from gaitsub.algebra.eigen import unit_columns
from gaitsub.algebra.stacks import floating
from gaitsub.algebra.tensor import rank_one_features
from gaitsub.methods.base import Method
from gaitsub.methods.parameters import parameter
from gaitsub.methods.tensor.rumlda import Emp, EmpSolver
from gaitsub.methods.training_set import TrainingSet

SETTLED = 1e-6


def learner_start(learner: int, sizes: tuple[int, ...], random: np.random.Generator) -> Emp:
    """Uniform vectors for every fourth learner, and random ones for the rest."""
    return [unit_columns(random.uniform(-0.5, 0.5, size) if learner % 4 else np.ones(size)) for size in sizes]


@dataclass(eq=False)
class AggregatedRUMLDA(Method):
    takes = "either"
    lazy = True

    features: int | None = parameter(
        None, "P, for each learner. By default as many as stay uncorrelated in all of them.", low=1
    )
    learners: int = parameter(20, "A, the learners.", low=1)
    gamma: float = parameter(
        1e-2, "The first learner's scale-free regularisation.", low=0, search=(1e-3, 1e-2, 1e-1)
    )
    gamma_step: float = parameter(
        0.25,
        "The powers of ten by which gamma falls from each learner to the next.",
        low=0,
        search=(0.1, 0.25),
    )
    iterations: int = parameter(10, "K, the most sweeps over the modes for one feature.", low=1)
    seed: int = parameter(0, "Seeds the random starts.", low=0)

    def learn(self, data: TrainingSet) -> None:
        solver, random = EmpSolver(data), np.random.default_rng(self.seed)
        self.mean_, self.gammas_ = (
            solver.mean,
            self.gamma * 10 ** (-self.gamma_step * np.arange(self.learners)),
        )
        solved = []
        for learner, gamma in enumerate(self.gammas_):
            starts, etas = repeat(learner_start(learner, solver.sizes, random)), solver.scale_free_etas(gamma)
            solved.append(solver.solve(starts, etas, self.features, self.iterations, SETTLED)[0])
        count = min(vectors[0].shape[1] for vectors in solved)
        self.projections_ = [
            np.hstack([each[:, :count] for each in mode]) for mode in zip(*solved, strict=True)
        ]

    def project(self, block: np.ndarray) -> np.ndarray:
        features = rank_one_features(floating(block) - self.mean_, self.projections_)
        return features.reshape(len(block), len(self.gammas_), -1)
