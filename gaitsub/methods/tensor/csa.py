"""Coupled subspace analysis: the pair of projections that best reconstructs the matrices."""

from dataclasses import dataclass

import numpy as np

from gaitsub.algebra.scatter import centred, sample_mean
from gaitsub.methods.parameters import parameter
from gaitsub.methods.tensor.mpca import alternate_principal_axes
from gaitsub.methods.tensor.multilinear import Multilinear
from gaitsub.methods.training_set import TrainingSet


@dataclass(eq=False)
class CSA(Multilinear):
    """Passes on smaller matrices, not vectors, so that a bilinear method can follow.

    mean_ : (height, width)
    projections_ : U (height, J_1) and V (width, J_2), both orthonormal

    Reference: Xu et al., "Human gait recognition with matrix representation", IEEE TCSVT 16(7), 2006.
    """

    energy: float = parameter(
        0.97, "Share of each mode's scatter to keep.", low=0.01, high=1, search=(0.9, 0.95, 0.97, 0.99)
    )
    iterations: int = parameter(5, "Sweeps over the two modes.", low=1)

    def learn(self, data: TrainingSet) -> None:
        self.mean_ = sample_mean(data.samples)
        deviations = centred(data.samples, self.mean_)
        spectra = alternate_principal_axes(deviations, self.energy, self.iterations)
        self.projections_ = [spectrum.axes for spectrum in spectra]

    def project(self, block: np.ndarray) -> np.ndarray:
        """(n, J_1, J_2)."""
        return self.core_tensors(block)
