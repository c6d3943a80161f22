"""Two-dimensional LDA: one matrix projects the width, and every row of the image is kept."""

from dataclasses import dataclass

from gaitsub.algebra.scatter import class_deviations
from gaitsub.methods.kinds import image_shape
from gaitsub.methods.parameters import parameter, ridge_parameter
from gaitsub.methods.tensor.dater import alternate_discriminants
from gaitsub.methods.tensor.multilinear import Multilinear
from gaitsub.methods.training_set import TrainingSet


@dataclass(eq=False)
class LDA2D(Multilinear):
    """Y = X V. The learnt attributes are those of `Multilinear`, with the identity for U.

    Reference: Yang et al., "Two-dimensional discriminant transform for face recognition",
    Pattern Recognition 38(7), 2005.
    """

    columns: int = parameter(10, "The columns of V, which projects the width.", low=1, search=(3, 5, 10, 15))
    ridge: float = ridge_parameter(0.01, search=(0.01, 0.1, 1.0))

    def learn(self, data: TrainingSet) -> None:
        image_shape(data.samples)
        within, between, self.mean_ = class_deviations(data.samples, data.labels)
        sizes = (None, self.columns)
        self.projections_ = alternate_discriminants(within, between, sizes, sweeps=1, ridge=self.ridge)
        self.order_features(within, between)
