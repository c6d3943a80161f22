"""The default method's distortions and Gabor features, as optional first stages of R-UMLDA and SBDA."""

from dataclasses import dataclass

import numpy as np

from gaitsub.methods.base import Method
from gaitsub.methods.kinds import EITHER
from gaitsub.methods.parameters import parameter
from gaitsub.methods.stages.descriptors import ROWS, WAVELENGTHS, as_images, gabor_magnitudes
from gaitsub.methods.stages.distortions import distorted_copies
from gaitsub.methods.stages.phases import phase_means
from gaitsub.methods.training_set import TrainingSet


@dataclass(eq=False)
class Distort(Method):
    """Adds distorted copies to the training set, and leaves other samples alone. It learns nothing."""

    takes = EITHER
    lazy = True

    distortions: int = parameter(0, "Also train on this many distorted copies of each sample.", low=0)
    seed: int = parameter(0, "Seeds the distortions, if there are any.", low=0)

    def project(self, block: np.ndarray) -> np.ndarray:
        return block

    def pass_on(self, data: TrainingSet) -> TrainingSet:
        if not self.distortions:
            return data
        copies = distorted_copies(data.samples, self.distortions, self.seed)
        samples = np.concatenate([data.samples[:], copies])
        versions = 1 + self.distortions
        return TrainingSet(samples, np.tile(data.labels, versions), np.tile(data.walks, versions))


@dataclass(eq=False)
class Gabor(Method):
    """Replaces each sample with the Gabor magnitudes of its average, if asked to. It learns nothing."""

    takes = EITHER
    lazy = True

    gabor: bool = parameter(False, "Learn from Gabor magnitudes of the average silhouette.")

    def project(self, block: np.ndarray) -> np.ndarray:
        """A matrix of tiles, with a row of them for each scale and a column for each direction."""
        if not self.gabor:
            return block
        count = len(block)
        averages = phase_means(block).mean(axis=1, keepdims=True)
        magnitudes = gabor_magnitudes(as_images(averages)[:, :, 0])
        tiles = magnitudes.reshape(ROWS, len(WAVELENGTHS), -1, count).transpose(3, 1, 0, 2)
        return tiles.reshape(count, len(WAVELENGTHS) * ROWS, -1)

    def pass_on(self, data: TrainingSet) -> TrainingSet:
        return super().pass_on(data) if self.gabor else data
