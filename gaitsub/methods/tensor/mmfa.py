"""Matrix-based marginal Fisher analysis: DATER on the differences along the edges of two neighbour graphs."""

from dataclasses import dataclass

import numpy as np

from gaitsub.algebra.scatter import centred, class_deviations, sample_mean
from gaitsub.algebra.tensor import multi_mode_product
from gaitsub.methods.graphs import adjacency, closest_pairs, edge_scatter, nearest_within
from gaitsub.methods.kinds import image_shape
from gaitsub.methods.parameters import parameter
from gaitsub.methods.tensor.dater import DATER, mode_discriminants
from gaitsub.methods.training_set import TrainingSet


@dataclass(eq=False)
class MMFA(DATER):
    """U and V that draw neighbours of one subject together, and part the closest pairs of different ones.

    The learnt attributes are those of `DATER`.

    Reference: Xu, Yan, Tao, Lin and Zhang, "Marginal Fisher analysis and its variants for human gait
    recognition and content-based image retrieval", IEEE TIP 16(11), 2007.
    """

    neighbours: int = parameter(3, "k1, the same-subject neighbours of each sample.", low=1, search=(1, 3, 5))
    pairs: int = parameter(
        640, "k2, the closest pairs across each subject's margin.", low=1, search=(40, 160, 640)
    )

    def learn(self, data: TrainingSet) -> None:
        self.projections_ = [np.eye(size) for size in image_shape(data.samples)]
        self.mean_ = sample_mean(data.samples)
        samples = centred(data.samples, self.mean_)[:]
        # A pair counts once, even if it was found from both ends.
        intrinsic = adjacency(nearest_within(samples, data.labels, self.neighbours), len(samples)).sign()
        penalty = adjacency(closest_pairs(samples, data.labels, self.pairs), len(samples)).sign()
        for _ in range(self.iterations):
            for mode, size in enumerate((self.rows, self.columns)):
                projected = multi_mode_product(samples, self.projections_, skip=mode)
                separation = edge_scatter(projected, penalty, mode)
                spread = edge_scatter(projected, intrinsic, mode)
                self.projections_[mode] = mode_discriminants(separation, spread, size, self.ridge)

        within, between, _ = class_deviations(data.samples, data.labels)
        self.order_features(within, between)
