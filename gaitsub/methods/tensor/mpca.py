"""Multilinear principal component analysis."""

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from gaitsub.algebra.eigen import energy_count, principal_axes
from gaitsub.algebra.scatter import centred, class_deviations, mode_scatter, mode_scatters
from gaitsub.algebra.stacks import Stack
from gaitsub.evaluation.distances import angle_weights
from gaitsub.methods.kinds import EITHER
from gaitsub.methods.parameters import parameter
from gaitsub.methods.tensor.multilinear import Multilinear
from gaitsub.methods.training_set import TrainingSet


class Spectrum(NamedTuple):
    """The kept eigenvalues and eigenvectors of one mode's scatter."""

    values: np.ndarray  # (J_n,)
    axes: np.ndarray  # (I_n, J_n)

    def leading(self, count: int) -> "Spectrum":
        return Spectrum(self.values[:count], np.ascontiguousarray(self.axes[:, :count]))

    def is_whole(self) -> bool:
        return len(self.values) == len(self.axes)


def truncate_full_projection(deviations: Stack, energy: float) -> list[Spectrum]:
    """The start: as many of each mode's own principal axes as hold the share `energy` of its scatter."""
    spectra = [Spectrum(*principal_axes(scatter)) for scatter in mode_scatters(deviations)]
    return [spectrum.leading(energy_count(spectrum.values, energy)) for spectrum in spectra]


def alternate_principal_axes(deviations: Stack, energy: float, sweeps: int) -> list[Spectrum]:
    """Maximise the projected scatter over each mode in turn, with the others fixed."""
    spectra = truncate_full_projection(deviations, energy)
    sizes = [len(spectrum.values) for spectrum in spectra]
    for _ in range(sweeps):
        for mode, size in enumerate(sizes):
            # A mode that is kept whole is only rotated, which leaves the others' scatter as it is.
            projections = [None if spectrum.is_whole() else spectrum.axes for spectrum in spectra]
            scatter = mode_scatter(deviations, mode, projections)
            spectra[mode] = Spectrum(*principal_axes(scatter)).leading(size)
    return spectra


@dataclass(eq=False)
class MPCA(Multilinear):
    """The orthonormal projections that keep the most scatter, and the entries that tell subjects apart best.

    It has the learnt attributes of `Multilinear`, and

    eigenvalue_products_ : (d,)
        For each feature, the product of its modes' eigenvalues, which weighs it in the distance.

    Reference: Lu, Plataniotis and Venetsanopoulos, "MPCA: Multilinear principal component analysis of
    tensor objects", IEEE TNN, 2008.
    """

    takes = EITHER

    features: int = parameter(
        600, "Features to keep, by their Fisher ratio.", low=1, search=(100, 150, 200, 300, 600)
    )
    energy: float = parameter(
        0.97, "Q, the share of each mode's scatter to keep.", low=0.01, high=1, search=(0.9, 0.97, 0.99)
    )
    iterations: int = parameter(1, "K, the sweeps over the modes.", low=0)

    def learn(self, data: TrainingSet) -> None:
        within, between, self.mean_ = class_deviations(data.samples, data.labels)
        spectra = alternate_principal_axes(centred(data.samples, self.mean_), self.energy, self.iterations)
        self.projections_ = [spectrum.axes for spectrum in spectra]
        self.order_features(within, between, keep=self.features)
        products = reduce(np.multiply.outer, [spectrum.values for spectrum in spectra])
        self.eigenvalue_products_ = products.ravel()[self.order_]

    def match_weights(self) -> np.ndarray:
        return angle_weights(self.eigenvalue_products_)
