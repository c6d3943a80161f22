"""The local features of the image-to-class distance."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitsub.algebra.resample import reduced_shape, resize
from gaitsub.methods.base import Method
from gaitsub.methods.kinds import image_shape
from gaitsub.methods.parameters import parameter
from gaitsub.methods.training_set import TrainingSet

RIM = 1  # pixels around each patch, within which the matcher may shift it
LARGEST_PATCH = 256  # far past any reduced silhouette; the features grow with its square


@dataclass(eq=False)
class Patches(Method):
    """Cuts an average silhouette into a grid of patches. It has no learnt attributes.

    A probe's patch may match a gallery patch up to one pixel away. The grid's spacing is at least three,
    so no two patches can want the same partner, and each one's nearest solves the paper's assignment.

    Reference: Huang, Xu and Cham, "Face and human gait recognition using image-to-class distance",
    IEEE TCSVT 20(3), 2010.
    """

    lazy = True

    height: int = parameter(32, "Taller images are first reduced to this height.", low=1, search=(32, 48))
    patch: int = parameter(
        7, "The side of a patch, in pixels of the reduced image.", low=1, high=LARGEST_PATCH, search=(3, 5, 7)
    )
    spacing: int = parameter(3, "The pixels from one patch to the next.", low=2 * RIM + 1)

    def learn(self, data: TrainingSet) -> None:
        image_shape(data.samples)

    def project(self, block: np.ndarray) -> np.ndarray:
        """A group for each point of the grid, which holds its patch and rim. Outside is background."""
        reduced = resize(block, reduced_shape(block.shape[1:], self.height))
        side = self.patch + 2 * RIM
        margins = (side // 2, (side - 1) // 2)
        padded = np.pad(reduced, ((0, 0), margins, margins))
        windows = sliding_window_view(padded, (side, side), axis=(1, 2))
        on_grid = windows[:, :: self.spacing, :: self.spacing]
        return on_grid.reshape(len(block), -1, side * side)
