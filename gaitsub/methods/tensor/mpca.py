"""Multilinear principal component analysis (Lu, Plataniotis and Venetsanopoulos, IEEE TNN 2008)."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from gaitsub.algebra.eigen import energy_count, principal_axes
from gaitsub.algebra.scatter import centred, class_deviations, mode_scatter, mode_scatters
from gaitsub.algebra.stacks import Stack
from gaitsub.evaluation.distances import angle_weights
from gaitsub.methods.parameters import parameter
from gaitsub.methods.tensor.multilinear import Multilinear
from gaitsub.methods.training_set import TrainingSet

Spectrum = tuple[np.ndarray, np.ndarray]  # the kept eigenvalues and eigenvectors of one mode


def truncate_full_projection(deviations: Stack, energy: float) -> list[Spectrum]:
    """The start: as many of each mode's own principal axes as hold the share `energy` of its scatter."""
    spectra = [principal_axes(scatter) for scatter in mode_scatters(deviations)]
    return [_leading(spectrum, energy_count(spectrum[0], energy)) for spectrum in spectra]


def alternate_principal_axes(deviations: Stack, energy: float, sweeps: int) -> list[Spectrum]:
    """Maximise the projected scatter over each mode in turn, with the others fixed."""
    spectra = truncate_full_projection(deviations, energy)
    for _ in range(sweeps):
        for mode, (values, _axes) in enumerate(spectra):
            # A mode that is kept whole is only rotated, which leaves the others' scatter as it is.
            cuts = [axes if len(kept) < len(axes) else None for kept, axes in spectra]
            spectra[mode] = _leading(principal_axes(mode_scatter(deviations, mode, cuts)), len(values))
    return spectra


def _leading(spectrum: Spectrum, count: int) -> Spectrum:
    return spectrum[0][:count], np.ascontiguousarray(spectrum[1][:, :count])


@dataclass(eq=False)
class MPCA(Multilinear):
    takes = "either"
    lazy = True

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
        self.projections_ = [axes for _, axes in spectra]
        self.order_by_scatter(within, between, self.features)
        products = reduce(np.multiply.outer, [values for values, _ in spectra])
        self.eigenvalue_products_ = products.ravel()[self.order_]

    def match_weights(self) -> np.ndarray:
        return angle_weights(self.eigenvalue_products_)
