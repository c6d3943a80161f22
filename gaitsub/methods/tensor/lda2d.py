"""Two-dimensional LDA: one matrix projects the width, and every row of the image is kept."""

from dataclasses import dataclass

from gaitsub.algebra.scatter import class_deviations
from gaitsub.methods.parameters import parameter
from gaitsub.methods.tensor.dater import alternate_discriminants
from gaitsub.methods.tensor.multilinear import Multilinear, matrix_shape
from gaitsub.methods.training_set import TrainingSet


@dataclass(eq=False)
class LDA2D(Multilinear):
    columns: int = parameter(10, "The columns of V, which projects the width.", low=1, search=(3, 5, 10, 15))
    ridge: float = parameter(
        0.01, "Added to S_W, as a share of its mean eigenvalue.", low=0, search=(0.01, 0.1, 1.0)
    )

    def learn(self, data: TrainingSet) -> None:
        matrix_shape(data)
        within, between, self.mean_ = class_deviations(data.samples, data.labels)
        self.projections_ = alternate_discriminants(within, between, (None, self.columns), 1, self.ridge)
        self.order_by_scatter(within, between)
