import numpy as np
import pytest
from scipy.linalg import eigh

from gaitsub.errors import DataError
from gaitsub.methods.tensor.dater import DATER


def test_a_sweep_solves_each_sides_lda_with_the_other_fixed(labelled, scatters, assert_parallel):
    samples, labels = labelled(6, 5)
    model = DATER(rows=3, columns=2, iterations=2, ridge=0.0).fit(samples, labels)

    def discriminants(matrices, count):
        axes = eigh(*scatters(matrices, labels))[1][:, ::-1][:, :count]
        return axes / np.linalg.norm(axes, axis=0)

    right = np.eye(5)
    for _ in range(2):
        left = discriminants(samples @ right, 3)
        right = discriminants(samples.swapaxes(1, 2) @ left, 2)
    assert_parallel(model.projections_[0], left)
    assert_parallel(model.projections_[1], right)


def test_features_come_in_the_order_of_their_fisher_ratios(labelled, scatters):
    samples, labels = labelled(6, 5)
    model = DATER(rows=3, columns=2)
    between, within = scatters(model.fit_transform(samples, labels), labels)
    np.testing.assert_allclose(model.scatter_ratios_, sorted(between.diagonal() / within.diagonal())[::-1])
    np.testing.assert_allclose(model.scatter_ratios_, between.diagonal() / within.diagonal())


def test_vectors_are_refused(labelled):
    with pytest.raises(DataError, match="height, width"):
        DATER().fit(*labelled(6))
