"""The local features of the image-to-class distance (Huang, Xu and Cham, IEEE TCSVT 2010).

A probe's patch may match a gallery patch up to one pixel away. The grid's spacing is at least three,
so no two patches can want the same partner, and each one's nearest solves the paper's assignment.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaitsub.algebra.resample import resize
from gaitsub.methods.base import Method
from gaitsub.methods.parameters import parameter
from gaitsub.methods.tensor.multilinear import matrix_shape
from gaitsub.methods.training_set import TrainingSet


@dataclass(eq=False)
class Patches(Method):
    takes = "averages"
    lazy = True

    height: int = parameter(32, "Taller images are first reduced to this height.", low=1, search=(32, 48))
    patch: int = parameter(7, "The side of a patch, in pixels of the reduced image.", low=1, search=(3, 5, 7))
    spacing: int = parameter(3, "The pixels from one patch to the next.", low=3)

    def learn(self, data: TrainingSet) -> None:
        matrix_shape(data)

    def project(self, block: np.ndarray) -> np.ndarray:
        """A group for each point of the grid: its patch with a rim of one pixel. Outside is background."""
        scale, side = min(1, self.height / block.shape[1]), self.patch + 2
        reduced = resize(block, [max(1, round(size * scale)) for size in block.shape[1:]])
        margins = (side // 2, (side - 1) // 2)
        images = np.pad(reduced, ((0, 0), margins, margins))
        windows = sliding_window_view(images, (side, side), (1, 2))[:, :: self.spacing, :: self.spacing]
        return windows.reshape(len(block), -1, side * side)
