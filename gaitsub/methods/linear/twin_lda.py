"""`lda` and `lda-sync` side by side, as two groups of features whose distances are added: `lda-fusion`."""

from dataclasses import dataclass

import numpy as np
import scipy

from gaitsub.algebra.scatter import class_means
from gaitsub.methods.base import Method
from gaitsub.methods.linear.lda import LDA
from gaitsub.methods.linear.pca import PCA
from gaitsub.methods.parameters import parameter, ridge_parameter
from gaitsub.methods.stages.cut_feet import CutFeet
from gaitsub.methods.training_set import TrainingSet


@dataclass(eq=False)
class TwinLDA(CutFeet):
    """One discriminant of the averages as they are, and one of their copies with the feet cut off.

    means_ : two arrays (D,)
    axes_ : two arrays (D, d)
        PCA and LDA as one matrix. The narrower of the two is padded with zeros.

    Reference: Han and Bhanu, "Individual recognition using gait energy image", IEEE TPAMI 28(2), 2006.
    """

    features: int | None = parameter(None, "Discriminants in each group; by default C - 1.", low=1)
    pca_energy: float = parameter(
        0.95, "Share of the variance that PCA keeps.", low=0.01, high=1, search=(0.9, 0.95, 0.99)
    )
    ridge: float = ridge_parameter(0.1, search=(0.01, 0.1, 1.0))

    def learn(self, data: TrainingSet) -> None:
        super().learn(data)
        whole_mean, whole_axes = self._discriminants(data)
        cut_mean, cut_axes = self._discriminants(super().pass_on(data))
        width = max(whole_axes.shape[1], cut_axes.shape[1])
        self.means_ = [whole_mean, cut_mean]
        self.axes_ = [np.pad(axes, ((0, 0), (0, width - axes.shape[1]))) for axes in (whole_axes, cut_axes)]

    def _discriminants(self, data: TrainingSet) -> tuple[np.ndarray, np.ndarray]:
        """A mean and a matrix, scaled to put the subjects 1 apart on average."""
        pca = PCA(energy=self.pca_energy)
        pca.learn(data)
        reduced = pca.pass_on(data)
        lda = LDA(self.features, self.ridge)
        lda.learn(reduced)
        subjects = lda.project(class_means(reduced.samples, reduced.labels))
        apart = float(scipy.spatial.distance.pdist(subjects).mean())
        return pca.mean_.astype(pca.axes_.dtype), pca.axes_ @ lda.axes_ / (apart or 1)

    def pass_on(self, data: TrainingSet) -> TrainingSet:
        """Its features, and not the copies that `CutFeet` would pass on."""
        return Method.pass_on(self, data)

    def project(self, block: np.ndarray) -> np.ndarray:
        """(n, 2, d)."""
        groups = []
        for images, mean, axes in zip((block, super().project(block)), self.means_, self.axes_, strict=True):
            groups.append((images.reshape(len(block), -1) - mean) @ axes)
        return np.stack(groups, axis=1)
