"""Synthetic templates (Han and Bhanu, IEEE TPAMI 2006): an average silhouette as if the feet were hidden."""

from dataclasses import dataclass

import numpy as np

from gaitsub.algebra.resample import interpolation_weights
from gaitsub.algebra.stacks import LazyStack, floating
from gaitsub.algebra.tensor import multi_mode_product
from gaitsub.methods.base import Method
from gaitsub.methods.parameters import parameter
from gaitsub.methods.tensor.multilinear import matrix_shape
from gaitsub.methods.training_set import TrainingSet


def cut_feet(images: np.ndarray, share: float) -> np.ndarray:
    """Remove a share of the height from the bottom, enlarge the rest to full height, and trim the sides."""
    height, width = images.shape[1:]
    rows = (np.arange(height) + 0.5) * (1 - share) - 0.5
    columns = (np.arange(width) + 0.5) * (1 - share) - 0.5 + share * width / 2
    return multi_mode_product(
        images, [interpolation_weights(height, rows), interpolation_weights(width, columns)]
    )


@dataclass(eq=False)
class CutFeet(Method):
    """The next stage learns from all of a sample's templates, and afterwards is given their mean.

    The paper distorts only each walk's average, which hides how one step differs from the next.
    """

    takes = "averages"
    lazy = True

    templates: int = parameter(5, "Templates for each sample, from uncut to the deepest cut.", low=2)
    cut: float = parameter(
        0.1, "The deepest cut, as a share of the height.", low=0, high=0.5, search=(0.05, 0.1, 0.15)
    )

    def learn(self, data: TrainingSet) -> None:
        matrix_shape(data)

    def pass_on(self, data: TrainingSet) -> TrainingSet:
        shares = self._shares()
        sources, depths = np.divmod(np.arange(len(data.labels) * len(shares)), len(shares))

        def read(rows: slice | np.ndarray) -> np.ndarray:
            images = floating(data.samples[sources[rows]])
            for depth in np.unique(depths[rows]):
                chosen = depths[rows] == depth
                images[chosen] = cut_feet(images[chosen], shares[depth])
            return images

        templates = LazyStack((len(sources), *data.samples.shape[1:]), read)
        return TrainingSet(templates, data.labels[sources], data.walks[sources])

    def project(self, block: np.ndarray) -> np.ndarray:
        return np.asarray(sum(cut_feet(block, share) for share in self._shares())) / self.templates

    def _shares(self) -> np.ndarray:
        return np.linspace(0, self.cut, self.templates)
