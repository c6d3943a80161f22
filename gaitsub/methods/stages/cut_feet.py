"""Copies of an average silhouette as if the feet had sunk into the ground."""

from dataclasses import dataclass

import numpy as np

from gaitsub.algebra.resample import interpolation_weights
from gaitsub.algebra.stacks import LazyStack, floating
from gaitsub.algebra.tensor import multi_mode_product
from gaitsub.methods.base import Method
from gaitsub.methods.kinds import image_shape
from gaitsub.methods.parameters import parameter
from gaitsub.methods.training_set import TrainingSet


def cut_feet(images: np.ndarray, share: float) -> np.ndarray:
    """Remove a share of the height from the bottom, enlarge the rest to full height, and trim the sides."""
    _, height, width = images.shape
    rows = (np.arange(height) + 0.5) * (1 - share) - 0.5
    columns = (np.arange(width) + 0.5) * (1 - share) - 0.5 + share * width / 2
    matrices = [interpolation_weights(height, rows), interpolation_weights(width, columns)]
    return multi_mode_product(images, matrices)


@dataclass(eq=False)
class CutFeet(Method):
    """The next stage learns from all of a sample's copies, and afterwards is given their mean.

    The paper calls the copies synthetic templates, and the parameters keep its words. It cuts only each
    walk's average, which hides how one step differs from the next. There are no learnt attributes.

    Reference: Han and Bhanu, "Individual recognition using gait energy image", IEEE TPAMI 28(2), 2006.
    """

    lazy = True

    templates: int = parameter(5, "Copies of each sample, from uncut to the deepest cut.", low=2)
    cut: float = parameter(
        0.1, "The deepest cut, as a share of the height.", low=0, high=0.5, search=(0.05, 0.1, 0.15)
    )

    def learn(self, data: TrainingSet) -> None:
        image_shape(data.samples)

    def pass_on(self, data: TrainingSet) -> TrainingSet:
        shares = self._shares()
        # Copy i is the sample sources[i], cut by shares[depths[i]].
        sources, depths = np.divmod(np.arange(len(data.labels) * len(shares)), len(shares))

        def read(rows: slice | np.ndarray) -> np.ndarray:
            images = floating(data.samples[sources[rows]])
            for depth in np.unique(depths[rows]):
                chosen = np.flatnonzero(depths[rows] == depth)
                images[chosen] = cut_feet(images[chosen], shares[depth])
            return images

        copies = LazyStack((len(sources), *data.samples.shape[1:]), read)
        return TrainingSet(copies, data.labels[sources], data.walks[sources])

    def project(self, block: np.ndarray) -> np.ndarray:
        total = sum(cut_feet(block, share) for share in self._shares())
        return np.asarray(total) / self.templates

    def _shares(self) -> np.ndarray:
        return np.linspace(0, self.cut, self.templates)
