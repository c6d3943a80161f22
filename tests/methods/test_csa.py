import numpy as np

from gaitsub import make_method
from gaitsub.methods.tensor.csa import CSA
from gaitsub.methods.tensor.dater import DATER


def test_no_nearby_pair_of_subspaces_reconstructs_better(labelled):
    samples, labels = labelled(7, 6)
    sides = CSA(energy=0.6, iterations=50).fit(samples, labels).projections_
    centred, random = samples - samples.mean(0), np.random.default_rng(0)

    def error(left, right):
        return np.sum((centred - left @ left.T @ centred @ right @ right.T) ** 2)

    assert error(*sides) > 1  # something was cut
    for _ in range(200):
        nudged = [np.linalg.qr(side + random.normal(0, 1e-3, side.shape))[0] for side in sides]
        assert error(*nudged) > error(*sides)


def test_dater_learns_from_the_reduced_matrices(labelled):
    samples, labels = labelled(7, 6)
    model = make_method("csa-dater", csa_energy=0.6).fit(samples, labels)
    left, right = model.stages["csa"].projections_
    expected = DATER().fit_transform(left.T @ samples @ right, labels)
    np.testing.assert_allclose(model.transform(samples), expected, atol=1e-8)
