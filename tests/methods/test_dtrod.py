from functools import reduce

import numpy as np
import pytest

from gaitsub.methods.tensor.dtrod import DTROD


@pytest.mark.parametrize("shape", [(6,), (6, 5), (6, 5, 3)])
def test_each_feature_is_the_best_of_explicit_residues(labelled, scatters, assert_parallel, shape):
    samples, labels = labelled(*shape)
    model = DTROD(features=3, zeta=0.5).fit(samples, labels)
    between, within = scatters(samples, labels)
    zeta = 0.5 * np.trace(between) / np.trace(within)
    residues = (samples - samples.mean(0)).reshape(len(samples), -1)
    for feature, values in enumerate(model.transform(samples).T):
        vectors = [side[:, feature] for side in model.projections_]
        others = reduce(np.kron, vectors[:-1], np.ones(1))
        between, within = scatters(others @ residues.reshape(len(samples), -1, shape[-1]), labels)
        assert_parallel(vectors[-1], np.linalg.eigh(between - zeta * within)[1][:, -1])
        rank_one = np.kron(others, vectors[-1])
        np.testing.assert_allclose(values, residues @ rank_one, atol=1e-8)
        residues = residues - np.outer(values, rank_one)
