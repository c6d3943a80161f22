"""Discriminant tensor rank-one decomposition: greedy rank-one projections of the samples' residues.

The residues are never formed. Each is a sample less a sum of rank-one tensors, so its contraction
is the sample's, less a small correction.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from gaitsub.algebra.contraction import SCIPY_PARTS, contraction
from gaitsub.algebra.difference import balancing_zeta
from gaitsub.algebra.eigen import leading_axis
from gaitsub.algebra.scatter import ClassScatters, class_deviations
from gaitsub.algebra.stacks import floating
from gaitsub.algebra.tensor import rank_one_features
from gaitsub.methods.base import Method
from gaitsub.methods.kinds import EITHER
from gaitsub.methods.parameters import HUGE, parameter
from gaitsub.methods.training_set import TrainingSet
from gaitsub.runtime.threads import scipy_threads

SETTLED = 1e-6  # sweeps end when the vectors move less than this


@dataclass(eq=False)
class DTROD(Method):
    """Each feature is the rank-one projection with the best S_B - zeta S_W on what the earlier ones left.

    mean_ : (I_1, ..., I_N)
    zeta_ : float
        The weight of S_W, in the data's own units.
    projections_ : for each mode, (I_n, R)
    deflation_ : (R, R)
        Turns a sample's projections into those of its successive residues.

    Reference: as Lu, Plataniotis and Venetsanopoulos describe it in their R-UMLDA paper of 2007.
    """

    takes = EITHER
    lazy = True

    features: int = parameter(70, "R, the rank-one projections.", low=1, search=(30, 70, 150))
    zeta: float = parameter(
        2.0, "The weight of S_W, in units of tr S_B / tr S_W.", low=0, high=HUGE, search=(0.5, 1.0, 2.0, 3.0)
    )
    iterations: int = parameter(10, "The most sweeps over the modes for one feature.", low=1)

    def learn(self, data: TrainingSet) -> None:
        within, between, self.mean_ = class_deviations(data.samples, data.labels)
        self.zeta_ = self.zeta * balancing_zeta(within, between)
        with scipy_threads(*SCIPY_PARTS):
            self._find_projections(data)

        # A sample's projection r is its coefficient r plus the earlier ones times their terms' overlaps.
        term_overlaps = np.prod([found.T @ found for found in self.projections_], axis=0)
        self.deflation_ = np.linalg.inv(np.triu(term_overlaps))

    def _find_projections(self, data: TrainingSet) -> None:
        """Fill `projections_`, a column at a time."""
        contract = contraction(data.samples)
        class_scatters = ClassScatters(data.labels)
        count = min(self.features, self.mean_.size)
        self.projections_ = [np.zeros((size, count)) for size in self.mean_.shape]
        coefficients = np.zeros((count, len(data.labels)))

        def contract_residues(vectors: Sequence[np.ndarray], mode: int) -> np.ndarray:
            overlaps = [vector @ found for vector, found in zip(vectors, self.projections_, strict=True)]
            del overlaps[mode]
            contracted_terms = prod(overlaps) * self.projections_[mode]  # (I_mode, R)
            terms = contracted_terms[:, :feature] @ coefficients[:feature]  # of the features found so far
            return contract(vectors, mode) - terms.T

        for feature in range(count):
            vectors, values = self._alternate(contract_residues, class_scatters)
            coefficients[feature] = values
            for found, vector in zip(self.projections_, vectors, strict=True):
                found[:, feature] = vector

    def _alternate(
        self, contract: Callable[[Sequence[np.ndarray], int], np.ndarray], class_scatters: ClassScatters
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """One unit vector (I_n,) for each mode, from a uniform start, and the residues' coefficients (n,)."""
        vectors = [np.full(size, size**-0.5) for size in self.mean_.shape]
        for _ in range(self.iterations):
            before = np.concatenate(vectors)
            for mode in range(len(vectors)):
                partial = contract(vectors, mode)
                between, within, _ = class_scatters(partial)
                vectors[mode] = leading_axis(between - self.zeta_ * within)
            if np.linalg.norm(np.concatenate(vectors) - before) < SETTLED:
                break
        values = partial @ vectors[-1]
        return vectors, values - values.mean()

    def project(self, block: np.ndarray) -> np.ndarray:
        plain = rank_one_features(floating(block) - self.mean_, self.projections_)
        return plain @ self.deflation_.astype(plain.dtype)
