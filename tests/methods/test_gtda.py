import numpy as np

from gaitsub.methods.tensor.gtda import GTDA


def test_sweeps_climb_to_a_maximum_of_the_scatter_difference(labelled, scatters):
    samples, labels = labelled(7, 6)
    between, within = scatters(samples, labels)
    zeta, random = 1.5 * np.trace(between) / np.trace(within), np.random.default_rng(0)

    def difference(left, right):
        between, within = scatters(left.T @ samples @ right, labels)
        return np.trace(between - zeta * within)

    fits = [GTDA(3, 2, 1.5, sweeps).fit(samples, labels).projections_ for sweeps in (1, 2, 3, 50)]
    climb = [difference(*sides) for sides in fits]
    assert climb == sorted(climb)
    for side in fits[-1]:
        np.testing.assert_allclose(side.T @ side, np.eye(side.shape[1]), atol=1e-10)
    for _ in range(30):
        nudged = [np.linalg.qr(side + random.normal(0, 1e-4, side.shape))[0] for side in fits[-1]]
        assert difference(*nudged) < climb[-1]
