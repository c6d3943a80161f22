"""Han and Bhanu's fusion: `lda` and `lda-sync` side by side, as two groups whose distances are added."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import pdist

from gaitsub.algebra.scatter import class_means
from gaitsub.methods.base import Method
from gaitsub.methods.linear.lda import LDA
from gaitsub.methods.linear.pca import PCA
from gaitsub.methods.parameters import parameter
from gaitsub.methods.stages.cut_feet import CutFeet
from gaitsub.methods.training_set import TrainingSet


@dataclass(eq=False)
class LDAFusion(CutFeet):
    features: int | None = parameter(None, "Discriminants in each group; by default C - 1.", low=1)
    pca_energy: float = parameter(
        0.95, "Share of the variance that PCA keeps.", low=0.01, high=1, search=(0.9, 0.95, 0.99)
    )
    ridge: float = parameter(
        0.1, "Added to S_W, as a share of its mean eigenvalue.", low=0, search=(0.01, 0.1, 1.0)
    )

    def learn(self, data: TrainingSet) -> None:
        super().learn(data)
        means, axes = zip(*map(self._discriminants, (data, super().pass_on(data))), strict=True)
        most = max(each.shape[1] for each in axes)
        self.means_ = list(means)
        self.axes_ = [np.pad(each, ((0, 0), (0, most - each.shape[1]))) for each in axes]

    def _discriminants(self, data: TrainingSet) -> tuple[np.ndarray, np.ndarray]:
        """PCA and LDA as one mean and one matrix, scaled to put the subjects 1 apart on average."""
        pca, lda = PCA(energy=self.pca_energy), LDA(self.features, self.ridge)
        pca.learn(data)
        data = pca.pass_on(data)
        lda.learn(data)
        apart = float(pdist(lda.project(class_means(data.samples, data.labels))).mean())
        return pca.mean_.astype(pca.axes_.dtype), pca.axes_ @ lda.axes_ / (apart or 1)

    pass_on = Method.pass_on

    def project(self, block: np.ndarray) -> np.ndarray:
        branches = zip((block, super().project(block)), self.means_, self.axes_, strict=True)
        return np.stack(
            [(images.reshape(len(block), -1) - mean) @ axes for images, mean, axes in branches], 1
        )
