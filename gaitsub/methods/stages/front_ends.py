"""The default method's distortions and Gabor features, as optional first stages of R-UMLDA and SBDA."""

from dataclasses import dataclass

import numpy as np

from gaitsub.methods.base import Method
from gaitsub.methods.parameters import parameter
from gaitsub.methods.stages.descriptors import ROWS, WAVELENGTHS, as_images, gabor_magnitudes, phase_templates
from gaitsub.methods.stages.distortions import distorted_copies
from gaitsub.methods.training_set import TrainingSet


@dataclass(eq=False)
class Distort(Method):
    takes = "either"
    lazy = True

    distortions: int = parameter(0, "Also train on this many distorted copies of each sample.", low=0)
    seed: int = parameter(0, "Seeds the distortions.", low=0)

    def project(self, block: np.ndarray) -> np.ndarray:
        return block

    def pass_on(self, data: TrainingSet) -> TrainingSet:
        if not self.distortions:
            return data
        samples = np.concatenate(
            [data.samples[:], distorted_copies(data.samples, self.distortions, self.seed)]
        )
        return TrainingSet(
            samples, np.tile(data.labels, self.distortions + 1), np.tile(data.walks, self.distortions + 1)
        )


@dataclass(eq=False)
class Gabor(Method):
    takes = "either"
    lazy = True

    gabor: bool = parameter(False, "Learn from Gabor magnitudes of the average silhouette.")

    def project(self, block: np.ndarray) -> np.ndarray:
        """A matrix of tiles, with a row of them for each scale and a column for each direction."""
        if not self.gabor:
            return block
        magnitudes = gabor_magnitudes(as_images(phase_templates(block).mean(1, keepdims=True))[:, :, 0])
        tiles = magnitudes.reshape(ROWS, len(WAVELENGTHS), -1, len(block)).transpose(3, 1, 0, 2)
        return tiles.reshape(len(block), len(WAVELENGTHS) * ROWS, -1)

    def pass_on(self, data: TrainingSet) -> TrainingSet:
        return super().pass_on(data) if self.gabor else data
